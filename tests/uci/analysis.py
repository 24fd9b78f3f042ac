"""Tests analysis on games that the engine plays against itself.

`play` writes the games. `scores` compares the estimates of their positions with the points that were
then scored. `reviews` looks for proved outcomes that contradict each other or the tables.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess
import chess.pgn
from chess.engine import Limit
from chess.variant import AntichessBoard

import games

RANDOM_PLIES = 4
# The most by which the points of a tenth of the scale may differ from its mean estimate.
TOLERANCE = 0.1
WHITE_POINTS = {"white": 1.0, "draw": 0.5, "black": 0.0}


def run_antitb(args: argparse.Namespace, *words: str, text: str = "") -> list[dict[str, Any]]:
    command = [args.antitb, *words, "--tables", args.tables, "--json"]
    said = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(row) for row in said.splitlines()]


def read_games(path: Path) -> Iterator[chess.pgn.Game]:
    with path.open() as file:
        while game := chess.pgn.read_game(file):
            if game.errors:
                sys.exit(f"{path}: {game.errors}")
            yield game


def play(args: argparse.Namespace) -> None:
    rng = random.Random(args.seed)
    with games.start_antitb(args) as engine, args.pgn.open("w") as file:
        best, slip = games.engine_player(engine, Limit(time=args.time)), games.random_player(rng)

        def player(board: AntichessBoard) -> chess.Move:
            return (slip if args.slips and rng.random() < args.slips else best)(board)

        for _ in range(args.count):
            board = AntichessBoard()
            for _ in range(RANDOM_PLIES):
                board.push(games.random_player(rng)(board))
            games.play_out(board, chess.WHITE, player, player)
            game = chess.pgn.Game.from_board(board)
            game.headers["Result"] = games.result(board) or "*"
            print(game, end="\n\n", file=file, flush=True)


def estimates(args: argparse.Namespace) -> Iterator[tuple[float, float]]:
    """The estimates of random positions that are not proved, each with White's points."""
    nodes = [
        node
        for game in read_games(args.pgn)
        for node in game.mainline()
        if node.ply() >= RANDOM_PLIES and node.board().occupied.bit_count() > 4
    ]
    random.Random(args.seed).shuffle(nodes)
    for node in nodes:
        words = "analyse", node.board().fen(), "--time", str(args.time), "--threads", "1"
        [analysis] = run_antitb(args, *words)
        if analysis["outcome"] is None:
            yield analysis["score"], games.points(node.game().headers["Result"], chess.WHITE)


def best_power(samples: list[tuple[float, float]]) -> float:
    """The power of the estimates' odds that makes the points likeliest."""

    def loss(power: float) -> float:
        odds = [((score / (1 - score)) ** power, points) for score, points in samples]
        return sum(math.log1p(odd) - points * math.log(odd) for odd, points in odds)

    return min((step / 50 for step in range(10, 200)), key=loss)


def scores(args: argparse.Namespace) -> None:
    samples = [sample for _, sample in zip(range(args.count), estimates(args), strict=False)]
    worst = 0.0
    for tenth in range(10):
        if inside := [sample for sample in samples if int(10 * sample[0]) == tenth]:
            score, points = (sum(column) / len(inside) for column in zip(*inside, strict=True))
            worst = max(worst, abs(score - points))
            print(f"{tenth / 10:.1f}: {len(inside):5} positions, {score:.3f} for {points:.3f}")
    print(f"{len(samples)} positions; the worst tenth is {worst:.3f} off")
    print(f"best power of the odds {best_power(samples)}")
    sys.exit(worst > TOLERANCE or len(samples) < args.count)


def contradictions(args: argparse.Namespace, game: chess.pgn.Game, plies: Any) -> Iterator[str]:
    boards = [node.board() for node in game.mainline()]
    for board, before, after in zip(boards, plies, plies[1:], strict=False):
        if before["outcome"] and after["outcome"]:
            gain = WHITE_POINTS[after["outcome"]] - WHITE_POINTS[before["outcome"]]
            is_forced = board.legal_moves.count() == 1
            if (gain if board.turn else -gain) > 0 or (is_forced and gain):
                yield f"{after['san']} changes {before['outcome']} to {after['outcome']}"
    # A FEN has no history, so the tables speak only for positions at clock 0.
    small = [
        (board, ply)
        for board, ply in zip(boards, plies, strict=True)
        if board.occupied.bit_count() <= 4 and board.halfmove_clock == 0
    ]
    rows = "".join(f"{board.fen()}\n" for board, _ in small)
    values = run_antitb(args, "probe", "--no-moves", "--batch", "-", text=rows) if small else []
    for (board, ply), value in zip(small, values, strict=True):
        points = {2: 1.0, -2: 0.0}.get(value["wdl"], 0.5)
        if WHITE_POINTS.get(ply["outcome"]) != (points if board.turn else 1 - points):
            yield f"{board.fen()} is not {ply['outcome']}"
    # Another search, of all moves and with no later ply to go by, at each proved run's first ply.
    for board, before, ply in zip(boards, [{"outcome": None}, *plies], plies, strict=False):
        if ply["outcome"] not in (None, before["outcome"]):
            line = " ".join(move.uci() for move in board.move_stack)
            [again] = run_antitb(args, "analyse", "--line", line, "--time", str(args.time / 10))
            if again["outcome"] not in (None, ply["outcome"]):
                yield f"analyse says {again['outcome']} after {line}"


def reviews(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "reviewed.pgn")
        said = run_antitb(
            args, "review", str(args.pgn), "--time", str(args.time), "--pgn", str(out)
        )
        reviewed = list(zip(read_games(out), said, strict=True))
    faults = [
        f"game {review['game']}: {fault}"
        for game, review in reviewed
        for fault in contradictions(args, game, review["plies"])
    ]
    for game, review in reviewed:
        evaluated = sum(node.eval() is not None for node in game.mainline())
        if evaluated < len(review["plies"]) - 1:
            faults.append(f"game {review['game']}: only {evaluated} plies have an evaluation")
    plies = [ply for review in said for ply in review["plies"]]
    proved = sum(ply["outcome"] is not None for ply in plies)
    print(*faults, f"{len(said)} games, {proved} of {len(plies)} plies proved", sep="\n")
    sys.exit(bool(faults) or not proved)


def main() -> None:
    parser = games.arguments(__doc__)
    parser.add_argument("job", choices=["play", "scores", "reviews"])
    parser.add_argument("pgn", type=Path)
    parser.add_argument("--count", type=int, default=100, help="games to play, or positions")
    parser.add_argument("--time", type=float, default=0.05, help="for a move, position or review")
    parser.add_argument("--slips", type=float, default=0, help="the share of moves made at random")
    args = parser.parse_args()
    {"play": play, "scores": scores, "reviews": reviews}[args.job](args)


if __name__ == "__main__":
    main()
