"""What a worker does for one table: fetch, build, check, publish."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import locket
from distributed import get_worker

from ._antitb import Antitb
from ._cache import Cache
from ._errors import ClusterError, describe
from ._graph import Table
from ._store import File, Receipt, Store


@dataclass(frozen=True)
class Task:
    antitb: Antitb
    table: Table
    location: str
    scratch: str | None
    needs: tuple[File, ...]
    """The files of every table that this one depends on."""
    leftovers: tuple[str, ...]
    """This table's files that are in the store without a valid receipt. Sound ones are kept."""


def run(task: Task, memory: int) -> Receipt | str:
    """Returns the table's receipt, or what went wrong."""
    worker = get_worker()
    try:
        store = Store(task.location, task.antitb.rules)
        store.require_prepared()
        default = store.folder / "scratch" if store.folder else worker.local_directory
        return _finish(task, store, Path(task.scratch or default).absolute(), memory)
    # Each store's library has errors of its own.
    except Exception as error:
        return f"on {worker.name}: {describe(error)}"


def _finish(task: Task, store: Store, scratch: Path, memory: int) -> Receipt:
    material = task.table.material
    # The name is fixed, so that another attempt finds antitb's checkpoints.
    folder = scratch / task.antitb.rules / material
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locket.lock_file(folder.with_suffix(".lock")):
        # A task of an earlier driver, or of a worker given up for dead, may have got there first.
        if receipt := store.receipt(material):
            shutil.rmtree(folder, ignore_errors=True)
            return receipt
        folder.mkdir(exist_ok=True)
        cache = None if store.folder else Cache(scratch / "cache")
        try:
            _gather(task, store, cache, folder)
            _build(task, store, cache, folder, memory)
            try:
                task.antitb._verify(task.table, folder)
            except ClusterError:
                shutil.rmtree(folder)
                raise
            receipt = store.publish(material, folder)
            if cache:
                for file in receipt:
                    cache.keep(file, folder)
        finally:
            _clear(task, folder)
        shutil.rmtree(folder)
        return receipt


def _build(task: Task, store: Store, cache: Cache | None, folder: Path, memory: int) -> None:
    before = {file: _identity(folder / file.name) for file in task.needs}
    failure, unsound = None, set()
    try:
        task.antitb._build(task.table, folder, memory)
    except ClusterError as error:
        # Mending a dependency may take more memory than this task has.
        failure, unsound = error, task.antitb._unsound(task.table, folder)
    # antitb replaces any dependency that fails its checksums.
    damaged = [
        file
        for file in task.needs
        if file.material in unsound or _identity(folder / file.name) != before[file]
    ]
    if damaged:
        raise _withdraw(damaged, store, cache)
    if failure:
        raise failure


def _gather(task: Task, store: Store, cache: Cache | None, folder: Path) -> None:
    _clear(task, folder)
    missing = [file for file in task.needs if not (cache and cache.lend(file, folder))]
    if cache:
        cache.make_room(task.table.disk_bytes + sum(file.size for file in missing))
    for file in missing:
        store.fetch(file.name, folder / file.name)
        if cache:
            if File.of(folder / file.name) != file:
                raise _withdraw([file], store, cache)
            cache.keep(file, folder)
    for name in task.leftovers:
        (folder / name).unlink(missing_ok=True)
        store.fetch(name, folder / name)


def _clear(task: Task, folder: Path) -> None:
    """Removes what came from the store, and leaves antitb's own work."""
    for name in [*(file.name for file in task.needs), *task.leftovers]:
        (folder / name).unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_ino, status.st_mtime_ns


def _withdraw(files: list[File], store: Store, cache: Cache | None) -> ClusterError:
    for file in files:
        store.withdraw(file.material)
        if cache:
            cache.forget(file)
    return ClusterError(f"{files[0].name} is damaged; run again, and it will be rebuilt")
