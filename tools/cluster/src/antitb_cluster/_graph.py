"""The tables to build, and the order in which to build them."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter


@dataclass(frozen=True)
class Table:
    """A table, its direct dependencies, and what antitb expects it to cost."""

    material: str
    dependencies: tuple[str, ...]
    seconds: float
    memory_bytes: int
    """The least that antitb builds it in, with the threads that it was planned for."""
    disk_bytes: int


class Graph:
    """Some tables and all that they depend on, from `Antitb.plan`."""

    def __init__(self, tables: Iterable[Table]) -> None:
        self._tables = {table.material: table for table in tables}
        self._edges = {name: table.dependencies for name, table in self._tables.items()}
        order = list(TopologicalSorter(self._edges).static_order())
        self._chains = dict.fromkeys(order, 0.0)
        for name in reversed(order):
            self._chains[name] += self._tables[name].seconds
            for dependency in self._edges[name]:
                self._chains[dependency] = max(self._chains[dependency], self._chains[name])

    @property
    def tables(self) -> list[Table]:
        return list(self._tables.values())

    def chain_seconds(self, material: str) -> float:
        """The work in the longest chain of tables that starts with this one."""
        return self._chains[material]

    def closure(self, material: str) -> set[str]:
        """Every table that must be at hand to build this one."""
        found: set[str] = set()
        layer = {material}
        while layer:
            layer = {other for name in layer for other in self._edges[name]} - found
            found |= layer
        return found


class Frontier:
    """Hands out tables whose dependencies are finished, the longest chain first."""

    def __init__(self, graph: Graph, finished: Iterable[str] = ()) -> None:
        self._graph = graph
        self._tables = {table.material: table for table in graph.tables}
        self._finished = set(finished)
        self._sorter = TopologicalSorter({t.material: t.dependencies for t in graph.tables})
        self._sorter.prepare()
        self._ready: list[tuple[float, str]] = []
        self._advance()

    def __bool__(self) -> bool:
        return bool(self._ready)

    def take(self) -> Table:
        return self._tables[heapq.heappop(self._ready)[1]]

    def put_back(self, material: str) -> None:
        heapq.heappush(self._ready, (-self._graph.chain_seconds(material), material))

    def finish(self, material: str) -> None:
        self._sorter.done(material)
        self._advance()

    def _advance(self) -> None:
        # Finished tables pass through the sorter too, as one beneath them may have gone missing.
        while ready := self._sorter.get_ready():
            for material in ready:
                if material in self._finished:
                    self._sorter.done(material)
                else:
                    self.put_back(material)
