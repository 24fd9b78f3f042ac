"""Where finished tables are kept: a shared folder, or an object store.

Tables lie at the top, as antitb reads them. A table is *finished* once it has a receipt,
`receipts/RULES/MATERIAL.json`, which is written after the table was checked and both files stored.
"""

import hashlib
import json
import re
import shutil
import uuid
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import fsspec
from fsspec.implementations.local import LocalFileSystem

from ._errors import ClusterError, UsageError

_PARALLEL_READS = 8
_PARTIAL = re.compile(r"(?P<material>\w+)\.(wdl|dtz)\.[0-9a-f]{32}\.partial")


def file_names(material: str) -> tuple[str, str]:
    return f"{material}.wdl", f"{material}.dtz"


@dataclass(frozen=True)
class File:
    name: str
    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return cls(path.name, path.stat().st_size, digest)

    @property
    def material(self) -> str:
        return self.name.partition(".")[0]


Receipt = tuple[File, ...]


def _parse_receipt(material: str, text: bytes) -> Receipt | None:
    """A receipt that can't be read counts as none, so that its table is checked again."""
    try:
        files = json.loads(text)["files"]
        receipt = tuple(File(file["name"], file["size"], file["sha256"]) for file in files)
        named = tuple(file.name for file in receipt) == file_names(material)
        return receipt if named and all(file.sha256.isalnum() for file in receipt) else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


class Store:
    """One set of tables, on any file system that fsspec knows."""

    def __init__(self, location: str, rules: str) -> None:
        # fsspec would take `s3:/bucket`, which is what `Path` makes of a URL, for a local folder.
        mistyped = re.match(r"(?!file:|local:)(\w+)(:(?!:|//)|//)", location)
        if mistyped and mistyped[1] in fsspec.available_protocols():
            raise UsageError(f"{location} is no URL; it should start with {mistyped[1]}://")
        try:
            self._fs, root = fsspec.core.url_to_fs(location, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise UsageError(f"cannot open {location}: {error}") from error
        self._root: str = root.rstrip("/")
        self._rules = rules
        self.folder = Path(root) if isinstance(self._fs, LocalFileSystem) else None
        """The store as a path, if it is a shared folder."""
        self.location = str(self.folder or location)
        """A name that means the same on every worker."""

    def prepare(self) -> None:
        """Makes room for receipts, and refuses a store that was filled under other rules."""
        for rules in self._list(f"{self._root}/receipts"):
            if rules != self._rules and self._list(f"{self._root}/receipts/{rules}"):
                raise ClusterError(f"{self.location} holds tables for {rules} rules")
        self._require_bucket()
        self._fs.makedirs(f"{self._root}/receipts/{self._rules}", exist_ok=True)

    def require_prepared(self) -> None:
        """Keeps a worker that lacks the shared folder from making one of its own."""
        if self.folder and not (self.folder / "receipts" / self._rules).is_dir():
            raise ClusterError(f"{self.folder} is not shared with this worker")

    def sizes(self) -> dict[str, int]:
        """The size of each file at the top."""
        return self._list(self._root)

    def finished(self, sizes: dict[str, int]) -> dict[str, Receipt]:
        """The tables that have a receipt and, going by `sizes`, the files that it describes."""
        names = self._list(f"{self._root}/receipts/{self._rules}")
        materials = [name.removesuffix(".json") for name in names if name.endswith(".json")]
        with ThreadPoolExecutor(_PARALLEL_READS) as pool:
            receipts = zip(materials, pool.map(self._read_receipt, materials), strict=True)
            return {
                material: receipt
                for material, receipt in receipts
                if receipt and all(sizes.get(file.name) == file.size for file in receipt)
            }

    def receipt(self, material: str) -> Receipt | None:
        """The receipt of one table, if it is finished."""
        receipt = self._read_receipt(material) or ()
        try:
            whole = all(self._fs.size(f"{self._root}/{f.name}") == f.size for f in receipt)
        except FileNotFoundError:
            return None
        return receipt if receipt and whole else None

    def withdraw(self, material: str) -> None:
        """Removes a table's receipt, so that the next run checks the table and mends it."""
        with suppress(FileNotFoundError):
            self._fs.rm_file(self._receipt_path(material))

    def fetch(self, name: str, target: Path) -> None:
        """Makes a file readable at `target`: by a link if it can, or else by a download."""
        if self.folder:
            target.symlink_to((self.folder / name).resolve(strict=True))
        else:
            self._fs.get_file(f"{self._root}/{name}", str(target))

    def publish(self, material: str, folder: Path) -> Receipt:
        """Stores a checked table from `folder`, and then its receipt."""
        receipt = tuple(File.of(folder / name) for name in file_names(material))
        # The WDL file goes last, because it is what shows a prober that the table is there.
        for file in reversed(receipt):
            if not (folder / file.name).is_symlink():
                self._put(folder / file.name, f"{self._root}/{file.name}")
        text = json.dumps({"files": [asdict(file) for file in receipt]})
        self._fs.pipe_file(self._receipt_path(material), f"{text}\n".encode())
        return receipt

    def sweep(self, materials: Container[str]) -> None:
        """Removes what killed workers had half stored of these tables, which nobody is building."""
        for name in self.sizes():
            if (partial := _PARTIAL.fullmatch(name)) and partial["material"] in materials:
                with suppress(FileNotFoundError):
                    self._fs.rm_file(f"{self._root}/{name}")

    def _require_bucket(self) -> None:
        """An object store's `makedirs` would create the bucket. Its paths have no root marker."""
        if self._fs.root_marker:
            return
        bucket = re.match(r"/*[^/]+", self._root)
        if not bucket:
            raise UsageError(f"{self.location} names no bucket")
        if not self._fs.exists(bucket[0]):
            raise UsageError(
                f"cannot find the bucket {bucket[0].lstrip('/')} of {self.location}; "
                "check its name and your access to it, or create it first"
            )

    def _put(self, source: Path, target: str) -> None:
        if self.folder:
            # Readers must never see half a file, and a move between file systems is a copy.
            partial = Path(f"{target}.{uuid.uuid4().hex}.partial")
            try:
                shutil.move(source, partial)
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
        else:
            self._fs.put_file(str(source), target)

    def _read_receipt(self, material: str) -> Receipt | None:
        try:
            return _parse_receipt(material, self._fs.cat_file(self._receipt_path(material)))
        except FileNotFoundError:
            return None

    def _receipt_path(self, material: str) -> str:
        return f"{self._root}/receipts/{self._rules}/{material}.json"

    def _list(self, path: str) -> dict[str, int]:
        try:
            entries = self._fs.ls(path, detail=True)
        except FileNotFoundError:
            return {}
        sizes = {entry["name"].rstrip("/").rpartition("/")[2]: entry["size"] for entry in entries}
        return {name: size for name, size in sizes.items() if not name.startswith(".")}
