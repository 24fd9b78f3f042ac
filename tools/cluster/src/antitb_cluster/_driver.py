"""Making a job of each table as it becomes ready, and reporting what became of it."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from distributed import Client, LocalCluster

from . import _task
from ._antitb import Antitb
from ._graph import Frontier, Graph, Table
from ._pool import Failed, Finished, Job, Pool, Stalled, TooLarge
from ._store import Receipt, Store, file_names

WAIT_SECONDS = 600
"""Enough for machines that were started together to join, and short beside a large table."""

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
    """A step of a run.

    While the cluster has no workers there is one `waiting`, with no table. While its workers are
    all too small there is another, whose `error` says what is lacking.
    """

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
    wait: float | None = None,
    progress: Callable[[Event], None] = lambda _: None,
) -> Report:
    """Builds the unfinished tables of `graph` into `tables`, a shared folder or an fsspec URL.

    `graph` should come from `antitb.plan`, because a table's memory depends on the threads. When
    only tables that fit no worker are left, a larger one has `wait` seconds to join: by default
    ten minutes, or none for a `LocalCluster`.
    """
    if wait is None:
        wait = 0 if isinstance(client.cluster, LocalCluster) else WAIT_SECONDS
    store = Store(os.fspath(tables), antitb.rules)
    store.prepare()
    return _Run(Pool(client, wait), graph, store, antitb, scratch, attempts, progress).complete()


class _Run:
    def __init__(
        self,
        pool: Pool[Receipt | str],
        graph: Graph,
        store: Store,
        antitb: Antitb,
        scratch: str | None,
        attempts: int,
        progress: Callable[[Event], None],
    ) -> None:
        self._pool = pool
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

    def complete(self) -> Report:
        self._add_ready()
        for news in self._pool.run():
            match news:
                case Finished(material, str(error)) | Failed(material, error):
                    self._retry(material, error)
                case Finished(material, tuple(receipt)):
                    self._finish(material, receipt)
                case TooLarge(material, error):
                    self._fail(material, error)
                case Stalled(cause):
                    self._tell("waiting", error=cause)
            self._add_ready()
        for table in self._graph.tables:
            if table.material not in self._receipts and table.material not in self._report.failed:
                causes = self._graph.closure(table.material) & self._report.failed.keys()
                self._report.blocked[table.material] = sorted(causes)
        self._store.sweep(self._receipts.keys() | self._report.failed.keys())
        return self._report

    def _add_ready(self) -> None:
        while self._frontier:
            self._pool.add(self._job(self._frontier.take()))

    def _job(self, table: Table) -> Job[Receipt | str]:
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
        return Job(
            name=material,
            digest=hashlib.sha256(repr(task).encode()).hexdigest()[:16],
            priority=self._graph.chain_seconds(material),
            floor=table.memory_bytes,
            run=partial(_task.run, task),
        )

    def _finish(self, material: str, receipt: Receipt) -> None:
        self._receipts[material] = receipt
        self._report.built.append(material)
        self._frontier.finish(material)
        self._tell("built", material)

    def _retry(self, material: str, error: str) -> None:
        self._failures[material] += 1
        if self._failures[material] < self._attempts:
            self._frontier.put_back(material)
            self._tell("retrying", material, error)
        else:
            self._fail(material, error)

    def _fail(self, material: str, error: str) -> None:
        self._report.failed[material] = error
        self._tell("failed", material, error)

    def _tell(self, kind: EventKind, material: str | None = None, error: str | None = None) -> None:
        finished = len(self._report.built) + len(self._report.skipped)
        total = len(self._graph.tables)
        self._progress(
            Event(kind=kind, material=material, error=error, finished=finished, total=total)
        )
