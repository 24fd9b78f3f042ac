"""Running jobs of any kind on a Dask cluster, each on a worker that has room for it.

Dask compares a task's resources with a worker's total, not with what is free, and so would queue
large jobs on one worker while another idles. The pool chooses each job's worker itself.
"""

import re
import threading
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from dask.utils import format_bytes
from distributed import Client, Future, fire_and_forget

from ._census import MEMORY, Census
from ._errors import describe
from ._placement import Worker, place

T = TypeVar("T")

_POLL_SECONDS = 1.0
_WORKERS_PER_SECOND = 250
"""A census costs the scheduler time for each worker, so large clusters get one less often."""
_LOSSES = 3
"""The workers that a job may lose before it is taken for the cause. It is Dask's default."""
_KEY = re.compile(r"antitb-(?P<identity>.+)-(?P<memory>\d+)-[0-9a-f]+")


@dataclass(frozen=True, kw_only=True)
class Job(Generic[T]):
    name: str
    digest: str
    """The same in every driver that asks for the same work."""
    priority: float
    floor: int
    """The least memory that it can run in."""
    run: Callable[[int], T]
    """Called on a worker, with the memory that is reserved for it."""

    @property
    def identity(self) -> str:
        return f"{self.name}-{self.digest}"


@dataclass(frozen=True)
class Finished(Generic[T]):
    name: str
    result: T


@dataclass(frozen=True)
class Failed:
    name: str
    error: str


@dataclass(frozen=True)
class TooLarge:
    """No worker for this job has joined in time."""

    name: str
    error: str


@dataclass(frozen=True)
class Stalled:
    """Nothing can run until a worker joins. There is no cause if there are no workers at all."""

    cause: str | None


@dataclass(frozen=True)
class _Reservation:
    """A job's memory on a worker. Its Dask key tells any other driver the same."""

    key: str
    address: str
    memory: int


@dataclass(frozen=True)
class _Running(Generic[T]):
    job: Job[T]
    reservation: _Reservation
    future: "Future[T]"


class Pool(Generic[T]):
    """Runs jobs by priority. It gives a worker `wait` seconds to join for those that fit none."""

    def __init__(self, client: Client, wait: float) -> None:
        self._client = client
        self._wait = wait
        self._census = Census(client)
        self._next_census = 0.0
        self._workers: dict[str, Worker] = {}
        self._of_other_drivers: dict[str, _Reservation] = {}
        self._waiting: dict[str, Job[T]] = {}
        self._running: dict[str, _Running[T]] = {}
        self._losses: Counter[str] = Counter()
        self._stall: Stalled | None = None
        self._stalled_since = 0.0
        self._some_ended = threading.Event()

    def add(self, job: Job[T]) -> None:
        self._waiting[job.name] = job

    def withdraw(self, name: str) -> None:
        """Drops a job, unless it has started."""
        self._waiting.pop(name, None)

    def wake(self) -> None:
        """Ends a wait in `run`. Any thread may call it."""
        self._some_ended.set()

    def run(
        self, goes_on: Callable[[], bool] | None = None
    ) -> Iterator[Finished[T] | Failed | TooLarge | Stalled]:
        """Says what happens while it `goes_on`, or else until no job is left.

        More jobs may be added meanwhile.
        """
        while goes_on() if goes_on else self._waiting or self._running:
            if time.monotonic() >= self._next_census:
                self._take_census()
                yield from self._recall_stranded()
            self._join_other_drivers()
            self._start_jobs()
            yield from self._check_for_stall()
            if goes_on or self._waiting or self._running:
                yield from self._collect()

    def _take_census(self) -> None:
        self._workers = {worker.address: worker for worker in self._census.workers()}
        own = {running.reservation.key for running in self._running.values()}
        self._of_other_drivers = {
            found["identity"]: _Reservation(key, address, int(found["memory"]))
            for address, keys in self._client.processing().items()
            for key in keys
            if key not in own and (found := _KEY.fullmatch(str(key)))
        }
        pause = _POLL_SECONDS + len(self._workers) / _WORKERS_PER_SECOND
        self._next_census = time.monotonic() + pause

    def _stands(self, reservation: _Reservation) -> bool:
        worker = self._workers.get(reservation.address)
        return worker is not None and reservation.memory <= worker.memory

    def _recall_stranded(self) -> Iterator[Failed]:
        """Dask would hold a task for ever once the worker that it is tied to has gone."""
        for name, running in list(self._running.items()):
            if self._stands(running.reservation):
                continue
            self._client.cancel(running.future, force=True, reason="its worker has gone")
            del self._running[name]
            self._losses[name] += 1
            if self._losses[name] <= _LOSSES:
                self.add(running.job)
            else:
                losses, last = self._losses.pop(name), running.reservation.address
                yield Failed(name, f"{losses} workers died while running it, the last at {last}")

    def _join_other_drivers(self) -> None:
        """Takes over the jobs that are already running, such as those of a killed driver."""
        for job in list(self._waiting.values()):
            reservation = self._of_other_drivers.get(job.identity)
            if reservation and self._stands(reservation):
                self._submit(job, self._of_other_drivers.pop(job.identity))

    def _start_jobs(self) -> None:
        reserved: defaultdict[str, list[int]] = defaultdict(list)
        own = (running.reservation for running in self._running.values())
        for reservation in [*own, *self._of_other_drivers.values()]:
            reserved[reservation.address].append(reservation.memory)
        workers = (
            replace(worker, reserved=tuple(reserved[worker.address]))
            for worker in self._workers.values()
            if worker.slots
        )
        jobs = sorted(self._waiting.values(), key=lambda job: (-job.priority, job.name))
        for placement in place([job.floor for job in jobs], workers):
            job = jobs[placement.job]
            # Under a key that it knows, Dask would keep the earlier result, or the earlier worker.
            key = f"antitb-{job.identity}-{placement.memory}-{uuid.uuid4().hex}"
            self._submit(job, _Reservation(key, placement.address, placement.memory))

    def _submit(self, job: Job[T], reservation: _Reservation) -> None:
        future = self._client.submit(
            job.run,
            reservation.memory,
            key=reservation.key,
            workers=[reservation.address],
            resources={MEMORY: reservation.memory},
        )
        fire_and_forget(future)
        future.add_done_callback(lambda _: self._some_ended.set())
        self._running[job.name] = _Running(self._waiting.pop(job.name), reservation, future)

    def _check_for_stall(self) -> Iterator[TooLarge | Stalled]:
        most = max((worker.memory for worker in self._workers.values()), default=0)
        least = min(self._waiting.values(), key=lambda job: job.floor, default=None)
        if self._running or not least or least.floor <= most:
            self._stall = None
            return
        stall = Stalled(f"{least.name} {_shortage(least, most)}" if self._workers else None)
        is_new = stall != self._stall
        if is_new:
            self._stall, self._stalled_since = stall, time.monotonic()
        if self._workers and time.monotonic() - self._stalled_since >= self._wait:
            for job in list(self._waiting.values()):
                del self._waiting[job.name]
                yield TooLarge(job.name, f"it {_shortage(job, most)}")
        elif is_new:
            yield stall

    def _collect(self) -> Iterator[Finished[T] | Failed]:
        """Settles every job that has ended, waiting a moment for the first."""
        self._some_ended.wait(_POLL_SECONDS)
        self._some_ended.clear()
        for name, running in list(self._running.items()):
            if running.future.done() and (outcome := _outcome(name, running.future)):
                del self._running[name]
                running.future.release()
                yield outcome


def _outcome(name: str, future: "Future[T]") -> Finished[T] | Failed | None:
    try:
        # A result that has just died with its worker never comes. The census finds that out.
        return Finished(name, future.result(timeout=30 * _POLL_SECONDS))
    # The job's own errors, and Dask's.
    except Exception as error:
        if isinstance(error, TimeoutError) and future.status != "error":
            return None
        return Failed(name, describe(error))


def _shortage(job: Job[T], most: int) -> str:
    return (
        f"needs {format_bytes(job.floor)} of memory, and no worker offers more than "
        f"{format_bytes(most)} within its memory limit; raise --memory, or start workers with "
        f"--resources {MEMORY}=BYTES"
    )
