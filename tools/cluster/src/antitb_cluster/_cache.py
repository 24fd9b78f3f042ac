"""A worker's copies of tables from an object store."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ._store import File


class Cache:
    """Files by their hash. They are lent as hard links, so eviction never harms a build."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def lend(self, file: File, folder: Path) -> bool:
        """Puts the file into `folder`, if there is a copy."""
        try:
            (folder / file.name).hardlink_to(self._path(file))
        except FileNotFoundError:
            return False
        return True

    def keep(self, file: File, folder: Path) -> None:
        with suppress(FileExistsError):
            self._path(file).hardlink_to(folder / file.name)

    def forget(self, file: File) -> None:
        self._path(file).unlink(missing_ok=True)

    def make_room(self, size: int) -> None:
        """Deletes idle copies, the longest unused first, until `size` bytes are free."""
        lacking = size - shutil.disk_usage(self._folder).free
        if lacking <= 0:
            return
        copies: list[tuple[os.stat_result, Path]] = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                copies.append((path.stat(), path))
        # Making or removing a link sets a file's ctime.
        for status, path in sorted(copies, key=lambda copy: copy[0].st_ctime_ns):
            if lacking > 0 and status.st_nlink == 1:
                path.unlink(missing_ok=True)
                lacking -= status.st_size

    def _path(self, file: File) -> Path:
        return self._folder / f"{file.name}.{file.sha256}"
