"""Handing tables to a Dask cluster as they become ready."""

import hashlib
import os
import queue
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from dask.utils import format_bytes
from distributed import Client, Future, fire_and_forget

from . import _task
from ._antitb import Antitb
from ._errors import describe
from ._graph import Frontier, Graph, Table
from ._store import Receipt, Store, file_names

MEMORY = "MEMORY"
"""The Dask resource in which a worker offers memory, in bytes."""

_POLL_SECONDS = 1.0
_CENSUS_SECONDS = 5.0

EventKind = Literal["built", "retrying", "failed", "waiting"]


@dataclass(kw_only=True)
class Report:
    """What became of each table."""

    built: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Finished before this run."""
    failed: dict[str, str] = field(default_factory=dict)
    """With the error of the last attempt."""
    blocked: dict[str, list[str]] = field(default_factory=dict)
    """Not tried, with the failed tables that each depends on."""


@dataclass(frozen=True, kw_only=True)
class Event:
    """A step of a run. While the cluster has no workers there is one `waiting`, with no table."""

    kind: EventKind
    material: str | None
    error: str | None
    finished: int
    total: int


def generate(
    client: Client,
    graph: Graph,
    tables: str | os.PathLike[str],
    *,
    antitb: Antitb,
    scratch: str | None = None,
    attempts: int = 3,
    progress: Callable[[Event], None] = lambda _: None,
) -> Report:
    """Builds the unfinished tables of `graph` into `tables`, a shared folder or an fsspec URL."""
    store = Store(os.fspath(tables), antitb.rules)
    store.prepare()
    return _Run(client, graph, store, antitb, scratch, attempts, progress).complete()


def _capacity(client: Client) -> tuple[int, float]:
    """How many tasks the cluster runs at once, and the most memory that a worker offers."""
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    memory = max((worker["resources"].get(MEMORY, 0) for worker in workers), default=0)
    return sum(worker["nthreads"] for worker in workers), memory


class _Run:
    def __init__(
        self,
        client: Client,
        graph: Graph,
        store: Store,
        antitb: Antitb,
        scratch: str | None,
        attempts: int,
        progress: Callable[[Event], None],
    ) -> None:
        self._client = client
        self._graph = graph
        self._store = store
        self._antitb = antitb
        self._scratch = scratch
        self._attempts = attempts
        self._progress = progress

        self._stored = store.sizes()
        self._receipts = store.finished(self._stored)
        self._frontier = Frontier(graph, self._receipts)
        self._report = Report(
            skipped=[table.material for table in graph.tables if table.material in self._receipts]
        )
        self._failures: Counter[str] = Counter()
        self._running: dict[Future[Receipt | str], str] = {}
        self._ended: queue.Queue[Future[Receipt | str]] = queue.Queue()

    def complete(self) -> Report:
        had_workers = True
        next_census = 0.0
        while self._frontier or self._running:
            if not self._running or time.monotonic() >= next_census:
                slots, memory = _capacity(self._client)
                next_census = time.monotonic() + _CENSUS_SECONDS
                self._recall_stranded(slots, memory)
            if had_workers and not slots:
                self._tell("waiting")
            had_workers = slots > 0
            self._fill(slots, memory)
            if self._running or not slots:
                self._collect()
        for table in self._graph.tables:
            if table.material not in self._receipts and table.material not in self._report.failed:
                causes = self._graph.closure(table.material) & self._report.failed.keys()
                self._report.blocked[table.material] = sorted(causes)
        self._store.sweep(self._receipts.keys() | self._report.failed.keys())
        return self._report

    def _recall_stranded(self, slots: int, memory: float) -> None:
        """Dask would hold a task for ever once the last worker with enough memory has gone."""
        if slots:
            needs = {table.material: table.memory_bytes for table in self._graph.tables}
            for future, material in self._running.items():
                if needs[material] > memory:
                    self._client.cancel(future, force=True, reason="its worker has gone")

    def _fill(self, slots: int, memory: float) -> None:
        # Dask would spread a backlog over the workers at once and lose its order, so it gets none.
        too_large = []
        while self._frontier and len(self._running) < slots:
            table = self._frontier.take()
            if table.memory_bytes <= memory:
                self._submit(table)
            else:
                too_large.append(table)
        for table in too_large:
            if self._running:
                # A larger worker may yet join.
                self._frontier.put_back(table.material)
            else:
                self._fail(
                    table.material,
                    f"it needs {format_bytes(table.memory_bytes)} of memory, and no worker offers "
                    f"more than {format_bytes(int(memory))}; raise --memory, or start workers "
                    f"with --resources {MEMORY}=BYTES",
                )

    def _submit(self, table: Table) -> None:
        material = table.material
        needed = sorted(self._graph.closure(material))
        task = _task.Task(
            antitb=self._antitb,
            table=table,
            location=self._store.location,
            scratch=self._scratch,
            needs=tuple(file for other in needed for file in self._receipts[other]),
            leftovers=tuple(name for name in file_names(material) if name in self._stored),
        )
        # The key is the same in every driver, so a new one joins a task that is still running.
        token = hashlib.sha256(repr((task, self._failures[material])).encode()).hexdigest()[:16]
        future = self._client.submit(
            partial(_task.run, task),
            key=f"antitb-{material}-{token}",
            resources={MEMORY: table.memory_bytes},
            priority=round(1000 * self._graph.chain_seconds(material)),
        )
        fire_and_forget(future)
        self._running[future] = material
        future.add_done_callback(self._ended.put)

    def _collect(self) -> None:
        """Settles every task that has ended, waiting a moment for the first."""
        try:
            self._settle(self._ended.get(timeout=_POLL_SECONDS))
            while True:
                self._settle(self._ended.get_nowait())
        except queue.Empty:
            return

    def _settle(self, future: "Future[Receipt | str]") -> None:
        material = self._running.pop(future)
        try:
            result = future.result()
        # Dask's own verdicts, such as that the task has killed several workers.
        except Exception as error:
            result = describe(error)
        future.release()
        if not isinstance(result, str):
            self._receipts[material] = result
            self._report.built.append(material)
            self._frontier.finish(material)
            self._tell("built", material)
            return
        self._failures[material] += 1
        if self._failures[material] < self._attempts:
            self._frontier.put_back(material)
            self._tell("retrying", material, result)
        else:
            self._fail(material, result)

    def _fail(self, material: str, error: str) -> None:
        self._report.failed[material] = error
        self._tell("failed", material, error)

    def _tell(self, kind: EventKind, material: str | None = None, error: str | None = None) -> None:
        finished = len(self._report.built) + len(self._report.skipped)
        total = len(self._graph.tables)
        self._progress(
            Event(kind=kind, material=material, error=error, finished=finished, total=total)
        )
