"""The `antitb-cluster` command."""

import json
import logging
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from dask.system import CPU_COUNT
from distributed import Client, LocalCluster

from . import _arguments
from ._antitb import Antitb
from ._census import MEMORY, Census, memory_limit, usable_memory
from ._driver import WAIT_SECONDS, Event, Report, generate
from ._errors import UsageError, describe
from ._estimate import as_markdown, estimate
from ._graph import Graph
from ._solve import MAX_JOBS, solve


def main(arguments: list[str] | None = None) -> int:
    options = _arguments.parse(arguments)
    # A relative path must mean the same on workers that were started elsewhere.
    path = Path(options.antitb)
    program = options.antitb if path.name == options.antitb else str(path.absolute())
    antitb = Antitb(program=program, rules=options.rules, threads=options.threads)
    try:
        if options.command == "solve":
            return _solve(options, antitb)
        graph = antitb.plan(options.materials, men=options.men)
        if not graph.tables:
            raise UsageError("a table has at least two men")
        if options.command == "generate":
            return _generate(options, replace(antitb, sample=options.sample), graph)
        cost = estimate(graph, options.workers, options.threads)
        print(json.dumps(asdict(cost)) if options.json else as_markdown(cost))
        return 0
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    # Dask and each store's library have errors of their own.
    except Exception as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1


def _generate(options: Namespace, antitb: Antitb, graph: Graph) -> int:
    with _connect(options) as client:
        report = generate(
            client,
            graph,
            options.tables,
            antitb=antitb,
            scratch=options.scratch,
            attempts=options.attempts,
            wait=options.wait,
            progress=_show,
        )
    print(json.dumps(asdict(report)) if options.json else _summary(report))
    return 1 if report.failed else 0


def _solve(options: Namespace, antitb: Antitb) -> int:
    def tell(news: str) -> None:
        print(news, file=sys.stderr)

    arguments = [*options.others, "--memory", options.leader_memory, *["--json"] * options.json]
    with _connect(options) as client:
        if not Census(client).workers():
            tell("waiting for workers")
            client.wait_for_workers(1)
        slots = sum(worker.slots for worker in Census(client).workers())
        return solve(
            client,
            arguments,
            Path(options.tables).absolute(),
            antitb=antitb,
            jobs=options.jobs or min(max(1, slots), MAX_JOBS),
            job_nodes=options.job_nodes,
            attempts=options.attempts,
            wait=WAIT_SECONDS * bool(options.scheduler) if options.wait is None else options.wait,
            tell=tell,
        )


@contextmanager
def _connect(options: Namespace) -> Iterator[Client]:
    if options.scheduler:
        with Client(options.scheduler) as client:
            yield client
        return
    # The work is done in antitb's processes, so one worker is enough, and can lend all the memory
    # to one large table.
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=options.jobs or max(1, CPU_COUNT // options.threads),
            resources={MEMORY: options.memory or usable_memory(memory_limit())},
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def _show(event: Event) -> None:
    what = f"{event.kind} {event.material or 'for workers'}"
    why = f": {event.error}" if event.error else ""
    print(f"[{event.finished}/{event.total}] {what}{why}", file=sys.stderr)


def _summary(report: Report) -> str:
    blocks = Counter(cause for causes in report.blocked.values() for cause in causes)
    lines = [
        f"{material} failed (tables that wait for it: {blocks[material]}): {error}"
        for material, error in report.failed.items()
    ]
    lines.append(
        f"{len(report.built)} built, {len(report.skipped)} finished earlier, "
        f"{len(report.failed)} failed, {len(report.blocked)} blocked"
    )
    return "\n".join(lines)
