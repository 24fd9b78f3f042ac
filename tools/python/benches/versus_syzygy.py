"""Compares antitb with python-chess's Syzygy reader on the same boards, and times both."""

import argparse
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import chess
import chess.syzygy
from chess.variant import AntichessBoard, SuicideBoard

import antitb

Probe = Callable[[SuicideBoard], int]
VARIANTS: dict[str, type[SuicideBoard]] = {"lichess": AntichessBoard, "fics": SuicideBoard}
TIMED_BOARDS = 4000


def random_board(variant: type[SuicideBoard], material: str, rng: random.Random) -> SuicideBoard:
    white, black = rng.sample(material.split("v"), 2)
    men = white + black.lower()
    while True:
        board = variant(None)
        for man, square in zip(men, rng.sample(chess.SQUARES, len(men)), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(man))
        board.turn = rng.random() < 0.5
        if not board.pawns & chess.BB_BACKRANKS:
            return board


def microseconds(probe: Probe, boards: list[SuicideBoard]) -> float:
    start = time.perf_counter()
    for board in boards:
        probe(board)
    return (time.perf_counter() - start) * 1e6 / len(boards)


def agree(ours: antitb.Tablebase, theirs: chess.syzygy.Tablebase, board: SuicideBoard) -> bool:
    """That reader can be 2 off at 5 and below, and above 100."""
    dtz = ours.probe_dtz(board)
    slack = 0 if 5 < abs(dtz) <= 100 else 2
    same_result = ours.probe_wdl(board) == theirs.probe_wdl(board)
    return same_result and abs(dtz - theirs.probe_dtz(board)) <= slack


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("syzygy", type=Path, help="a directory of Syzygy's files")
    parser.add_argument("names", nargs="*", help="these tables, in place of random ones")
    parser.add_argument("--rules", choices=VARIANTS, default="lichess")
    parser.add_argument("--men", type=int, default=4)
    parser.add_argument("--materials", type=int, default=20)
    parser.add_argument("--boards", type=int, default=TIMED_BOARDS)
    args = parser.parse_args()

    variant, rng = VARIANTS[args.rules], random.Random(1)
    ours = antitb.open_tablebase(args.tables, rules=args.rules)
    theirs = chess.syzygy.open_tablebase(args.syzygy, VariantBoard=variant, max_fds=None)
    of_this_size = [name for name in ours.tables() if len(name) == args.men + 1]
    names = args.names or rng.sample(of_this_size, args.materials)
    boards, differing = [], 0
    # This pass also opens every file, on both sides.
    for number in range(args.boards):
        board = random_board(variant, rng.choice(names), rng)
        if number < TIMED_BOARDS:
            boards.append(board)
        if not agree(ours, theirs, board):
            differing += 1
            print("differs:", board.fen())
    print(f"{differing} of {args.boards} boards differ")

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
