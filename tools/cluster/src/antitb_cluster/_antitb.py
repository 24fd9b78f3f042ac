"""Running the `antitb` command."""

import json
import signal
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import _process
from ._errors import ClusterError, UsageError
from ._graph import Graph, Table

_ERROR_LINES = 5


@dataclass(frozen=True, kw_only=True)
class Antitb:
    """How to run antitb, on the driver and on every worker."""

    program: str = "antitb"
    rules: str = "lichess"
    threads: int = 1
    """Threads for each table, or each job of a search."""
    sample: int = 10_000
    """Positions that are verified in each table before others may use it."""

    def plan(self, materials: Sequence[str] = (), *, men: int | None = None) -> Graph:
        """These tables and all of up to `men` men, with whatever they depend on."""
        wanted = [] if men is None else ["--men", str(men)]
        with tempfile.TemporaryDirectory() as empty:
            output = self._run(
                Path(empty), "generate", "--dry-run", "--json", *wanted, "--", *materials
            )
        rows = (json.loads(line) for line in output.splitlines())
        return Graph(
            Table(
                material=row["material"],
                dependencies=tuple(row["dependencies"]),
                seconds=row["seconds"],
                memory_bytes=row["memory_bytes"],
                disk_bytes=row["disk_bytes"],
            )
            for row in rows
            if "material" in row
        )

    def _build(self, table: Table, folder: Path, memory: int) -> None:
        self._run(folder, "generate", table.material, "--memory", str(memory))

    def _unsound(self, table: Table, folder: Path) -> set[str]:
        """Which of a table and its dependencies are missing from `folder`, or damaged."""
        output = self._run(folder, "generate", "--dry-run", "--json", table.material)
        return {row["material"] for row in map(json.loads, output.splitlines()) if not row["sound"]}

    def _verify(self, table: Table, folder: Path) -> None:
        self._run(folder, "verify", table.material, "--sample", str(self.sample))

    def _cannot_run(self, error: OSError) -> UsageError:
        return UsageError(
            f"cannot run {self.program}: {error}; install it, or name it with --antitb"
        )

    def _run(self, folder: Path, command: str, *arguments: str, answers: Sequence[int] = ()) -> str:
        """Gives its output. An exit code among `answers` is no failure if it has printed one."""
        options = ["--tables", str(folder), "--rules", self.rules, "--threads", str(self.threads)]
        try:
            done = _process.run([self.program, command, *options, *arguments])
        except OSError as error:
            raise self._cannot_run(error) from error
        if done.returncode == 0 or (done.returncode in answers and done.stdout):
            return done.stdout
        if done.returncode < 0:
            ending = f"was ended by a signal ({signal.strsignal(-done.returncode)})"
        else:
            ending = f"exited with {done.returncode}"
        said = [
            *done.stdout.splitlines()[-_ERROR_LINES:],
            *done.stderr.splitlines()[-_ERROR_LINES:],
        ]
        kind = UsageError if done.returncode == 2 else ClusterError
        raise kind("\n".join([f"antitb {command} {ending}", *said]))
