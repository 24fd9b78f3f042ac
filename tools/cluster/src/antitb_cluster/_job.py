"""What a worker does for one job of a search."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from distributed import get_worker

from ._antitb import Antitb
from ._errors import ClusterError, describe

_VERDICT_EXITS = (1, 3)


@dataclass(frozen=True, kw_only=True)
class Request:
    """A position at clock 0, as the leading `antitb solve` hands it out."""

    fen: str
    winner: str
    nodes: int
    guide: str


@dataclass(frozen=True)
class Answer:
    verdict: str
    nodes: int
    proof: bytes | None
    """It has passed the checker."""


def run(antitb: Antitb, tables: Path, request: Request, memory: int) -> Answer | str:
    """Returns the job's answer, or what went wrong."""
    worker = get_worker()
    try:
        with tempfile.TemporaryDirectory(dir=worker.local_directory) as folder:
            return _solve(antitb, tables, request, memory, Path(folder))
    except (ClusterError, OSError) as error:
        return f"on {worker.name}: {describe(error)}"


def _solve(antitb: Antitb, tables: Path, request: Request, memory: int, folder: Path) -> Answer:
    guide, proof = folder / "guide", folder / "proof"
    guide.write_text(request.guide)
    output = antitb._run(
        tables,
        "solve",
        *["--fen", request.fen, "--for", request.winner, "--guide", str(guide), "--json"],
        *["--nodes", str(request.nodes), "--memory", str(memory), "--out", str(proof), "--once"],
        answers=_VERDICT_EXITS,
    )
    result = json.loads(output)
    is_proved = result["verdict"] == "proved"
    return Answer(result["verdict"], result["nodes"], proof.read_bytes() if is_proved else None)
