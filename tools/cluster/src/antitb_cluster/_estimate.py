"""What a set of tables would cost, by simulating the driver on antitb's estimates."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

from dask.utils import format_bytes

from ._graph import Frontier, Graph


@dataclass(frozen=True)
class Estimate:
    tables: int
    threads: int
    core_seconds: float
    longest_chain_seconds: float
    memory_bytes: int
    """The most that one table needs."""
    disk_bytes: int
    fetch_bytes: int
    """The most that one table depends on."""
    wall_seconds: dict[int, float]
    """By the number of workers."""


def wall_seconds(graph: Graph, workers: int) -> float:
    """The time that this many one-core workers take, if moving tables costs nothing."""
    frontier = Frontier(graph)
    running: list[tuple[float, str]] = []
    now = 0.0
    while frontier or running:
        while frontier and len(running) < workers:
            table = frontier.take()
            heapq.heappush(running, (now + table.seconds, table.material))
        now, material = heapq.heappop(running)
        frontier.finish(material)
    return now


def estimate(graph: Graph, workers: Iterable[int], threads: int) -> Estimate:
    disk = {table.material: table.disk_bytes for table in graph.tables}
    # The largest closure belongs to a table on which no other depends.
    tops = disk.keys() - {other for table in graph.tables for other in table.dependencies}
    return Estimate(
        tables=len(disk),
        threads=threads,
        core_seconds=sum(table.seconds for table in graph.tables),
        longest_chain_seconds=max(map(graph.chain_seconds, disk)) / threads,
        memory_bytes=max(table.memory_bytes for table in graph.tables),
        disk_bytes=sum(disk.values()),
        fetch_bytes=max(sum(disk[other] for other in graph.closure(top)) for top in tops),
        wall_seconds={count: wall_seconds(graph, count) / threads for count in workers},
    )


def as_markdown(cost: Estimate) -> str:
    cores = "one core" if cost.threads == 1 else f"{cost.threads} cores"
    rows = [
        ("Tables", f"{cost.tables:,}"),
        ("Core-hours", _rounded(cost.core_seconds / 3600)),
        ("Memory for the largest table", format_bytes(cost.memory_bytes)),
        ("Disk for all tables", format_bytes(cost.disk_bytes)),
        ("Most that one table depends on", format_bytes(cost.fetch_bytes)),
        *(
            (f"Wall time on {count:,} workers of {cores}", _duration(seconds))
            for count, seconds in cost.wall_seconds.items()
        ),
        ("Wall time on any number (the longest chain)", _duration(cost.longest_chain_seconds)),
    ]
    return "\n".join(["| Cost | Estimate |", "|---|---|", *(f"| {a} | {b} |" for a, b in rows)])


def _rounded(number: float) -> str:
    """Two digits, which is all that an estimate deserves."""
    return f"{float(f'{number:.2g}'):,.10g}"


def _duration(seconds: float) -> str:
    for unit, length in [("days", 86400), ("hours", 3600), ("minutes", 60)]:
        if seconds >= 2 * length:
            return f"{_rounded(seconds / length)} {unit}"
    return f"{_rounded(seconds)} seconds"
