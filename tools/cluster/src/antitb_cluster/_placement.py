"""Which waiting jobs start on which workers, and with how much memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import inf


@dataclass(frozen=True)
class Worker:
    address: str
    slots: int
    """How many jobs it runs at once."""
    memory: int
    reserved: tuple[int, ...] = ()
    """The memory of each job that it is running."""


@dataclass(frozen=True)
class Placement:
    job: int
    """An index into the floors that were given to `place`."""
    address: str
    memory: int


def place(floors: Sequence[int], workers: Iterable[Worker]) -> list[Placement]:
    """Places jobs that need at least these bytes, the most urgent first, where they start now."""
    rooms = [_Room(worker) for worker in workers]
    free_slots = sum(room.slots for room in rooms)
    hopeless = inf
    for job, floor in enumerate(floors):
        if not free_slots:
            break
        if floor >= hopeless:
            continue
        if fitting := [room for room in rooms if room.slots and floor <= room.free]:
            # Large workers are kept for the jobs that only they can run.
            min(fitting, key=lambda room: (room.worker.memory, -room.free)).admit(job, floor)
            free_slots -= 1
        elif large := [room for room in rooms if floor <= room.worker.memory and not room.held]:
            max(large, key=lambda room: room.free + room.largest).hold(floor)
        else:
            hopeless = floor
    return [placement for room in rooms for placement in room.share_out()]


class _Room:
    """What is left of a worker as jobs are admitted to it."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.slots = max(0, worker.slots - len(worker.reserved))
        self.free = max(0, worker.memory - sum(worker.reserved))
        self.largest = max(worker.reserved, default=0)
        self.held = False
        self._admitted: list[tuple[int, int]] = []

    def admit(self, job: int, floor: int) -> None:
        self._admitted.append((floor, job))
        self.slots -= 1
        self.free -= floor
        self.largest = max(self.largest, floor)

    def hold(self, floor: int) -> None:
        """Keeps back what a waiting job needs to start when the largest running one ends.

        Otherwise a stream of small jobs would keep a large one waiting for ever.
        """
        self.free = max(0, self.free - max(0, floor - self.largest))
        self.held = True

    def share_out(self) -> Iterator[Placement]:
        """Raises each admitted job to an equal share, leaving as much for each slot still free."""
        memory = self.free + sum(floor for floor, _ in self._admitted)
        slots = self.slots + len(self._admitted)
        # The largest floors go first, so a share never takes what a later floor needs.
        for floor, job in sorted(self._admitted, reverse=True):
            # A job above its usual share would pass that on, through its slot, to the next.
            share = min(memory // slots, self.worker.memory // self.worker.slots)
            placement = Placement(job, self.worker.address, max(floor, share))
            memory -= placement.memory
            slots -= 1
            yield placement
