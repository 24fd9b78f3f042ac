"""Times antitb and python-chess's Syzygy reader on the same boards, and compares their WDL."""

import argparse
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import chess
import chess.syzygy
from chess.variant import AntichessBoard

import antitb

Probe = Callable[[AntichessBoard], int]


def random_board(material: str, rng: random.Random) -> AntichessBoard:
    white, black = material.split("v")
    men = white + black.lower()
    while True:
        board = AntichessBoard(None)
        for man, square in zip(men, rng.sample(chess.SQUARES, len(men)), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(man))
        board.turn = rng.random() < 0.5
        if not board.pawns & chess.BB_BACKRANKS:
            return board


def microseconds(probe: Probe, boards: list[AntichessBoard]) -> float:
    start = time.perf_counter()
    for board in boards:
        probe(board)
    return (time.perf_counter() - start) * 1e6 / len(boards)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("syzygy", type=Path, help="a directory of .gtbw and .gtbz files")
    parser.add_argument("--men", type=int, default=4)
    parser.add_argument("--materials", type=int, default=20)
    parser.add_argument("--boards", type=int, default=4000)
    args = parser.parse_args()

    ours = antitb.open_tablebase(args.tables)
    theirs = chess.syzygy.open_tablebase(args.syzygy, VariantBoard=AntichessBoard, max_fds=None)
    rng = random.Random(1)
    names = rng.sample([n for n in ours.tables() if len(n) == args.men + 1], args.materials)
    boards = [random_board(rng.choice(names), rng) for _ in range(args.boards)]
    # This pass also opens every file, on both sides.
    differing = [board for board in boards if ours.probe_wdl(board) != theirs.probe_wdl(board)]
    for board in differing:
        print("WDL differs:", board.fen())

    pairs: dict[str, tuple[Probe, Probe]] = {
        "probe_wdl": (ours.probe_wdl, theirs.probe_wdl),
        "probe_dtz": (ours.probe_dtz, theirs.probe_dtz),
    }
    for name, probes in pairs.items():
        mine, other = (min(microseconds(probe, boards) for _ in range(2)) for probe in probes)
        print(f"{name}: antitb {mine:.2f} µs, python-chess {other:.0f} µs, {other / mine:.0f}x")
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
