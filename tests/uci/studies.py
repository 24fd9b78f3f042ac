"""Reads what antitb writes for people to learn from with python-chess, and tests each claim in it.

`puzzles` reviews some games, and tests that each move of a solver is the only one that wins. `endings`
exports random won endings, and compares every move, mark and verdict with the tables.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import chess
import chess.pgn

import games
from analysis import read_games, run_antitb

# For each move that the tables do not settle. A review's own searches are far shorter.
PROOF_SECONDS = "60"
VERDICTS = {1: "White wins", 0: "a draw", -1: "Black wins"}


def after(board: chess.Board, move: chess.Move) -> chess.Board:
    later = board.copy(stack=False)
    later.push(move)
    return later


def require(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"it is false that {claim}")


def check(args: argparse.Namespace, board: chess.Board, side: chess.Color, time: str) -> Any:
    """What `check` says of a position, once the forced captures are made."""
    while len(captures := list(board.legal_moves)) == 1 and board.is_capture(captures[0]):
        board = after(board, captures[0])
    words = ["check", "--fen", board.fen(), "--line", "", "--for", chess.COLOR_NAMES[side]]
    command = [args.antitb, *words, "--time", time, "--tables", args.tables, "--json"]
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    return json.loads(said.splitlines()[0])["verdict"]


def slips(args: argparse.Namespace) -> Iterator[str]:
    """Endings in which only one move wins, each with another move."""
    draw = f"find --men {args.men} --random {args.count} --category win --only-move".split()
    for row in run_antitb(args, *draw, "--seed", str(args.seed)):
        [*_, worst] = run_antitb(args, "probe", row["fen"])[0]["moves"]
        yield f"{row['fen']} {worst['uci']}\n"


def puzzles(args: argparse.Namespace, out: Path) -> Counter[str]:
    text = "" if args.pgn else "".join(slips(args))
    words = "review", str(args.pgn or "-"), "--time", args.time, "--puzzles", str(out)
    run_antitb(args, *words, text=text)
    counts: Counter[str] = Counter()
    for puzzle in read_games(out):
        solver, nodes = puzzle.turn(), list(puzzle.mainline())
        first = puzzle.board().fen()
        require(len(nodes) % 2 and puzzle.board().legal_moves.count() > 1, f"{first} has a choice")
        verdict = check(args, nodes[0].board(), solver, PROOF_SECONDS)
        require(verdict == "proved", f"the first move wins in {first}")
        for node in nodes[::2]:
            board = node.parent.board()
            for other in (move for move in board.legal_moves if move != node.move):
                fails = (
                    check(args, after(board, other), solver, "0") == "refuted"
                    or check(args, after(board, other), not solver, PROOF_SECONDS) == "proved"
                )
                require(fails, f"{other} is proved to fail in {board.fen()}")
                counts["other moves"] += 1
            counts["solver's moves"] += 1
        counts["puzzles"] += 1
    return counts


def choices(node: chess.pgn.GameNode) -> Iterator[chess.pgn.GameNode]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        waiting.extend(node.variations)
        if node.variations:
            yield node


def results(args: argparse.Namespace, boards: list[chess.Board]) -> dict[str, int]:
    """By FEN: 1 if White wins at that clock, -1 if Black does, and else 0."""
    fens = {board.fen(): board.turn for board in boards}
    rows = run_antitb(args, "probe", "--batch", "-", "--no-moves", text="\n".join(fens))
    return {
        fen: {"win": 1, "loss": -1}.get(row["category"], 0) * (1 if turn else -1)
        for (fen, turn), row in zip(fens.items(), rows, strict=True)
    }


def test_study(args: argparse.Namespace, study: chess.pgn.Game) -> Counter[str]:
    nodes = [(node, node.board()) for node in choices(study)]
    later = [after(board, move) for _, board in nodes for move in board.legal_moves]
    result = results(args, [board for _, board in nodes] + later)
    outcome = study.end().board().result()
    require(outcome == study.headers["Result"] != "*", f"{study.headers['FEN']} is played out")
    counts = Counter(studies=1)
    for node, board in nodes:
        by_move = {move: result[after(board, move).fen()] for move in board.legal_moves}
        keeping = [move for move in by_move if by_move[move] == result[board.fen()]]
        best, *tries = node.variations
        is_only = len(keeping) == 1 < len(by_move)
        require(best.move in keeping, f"{best.move} keeps the result of {board.fen()}")
        require(best.nags == ({1} if is_only else set()), f"{board.fen()} is marked rightly")
        for tried in tries:
            fails = tried.move not in keeping and tried.nags == {4}
            is_told = tried.comments[0].startswith(VERDICTS[by_move[tried.move]])
            is_shown = tried.variations or tried.board().is_game_over()
            require(fails and is_told and is_shown, f"{tried.move} fails so in {board.fen()}")
        counts.update({"moves": 1, "only moves": is_only, "refutations": len(tries)})
    return counts


def endings(args: argparse.Namespace, out: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    # Most random wins are over at once, so half are longer ones.
    for dtz, count in [("1..", args.count // 2), ("6..", args.count - args.count // 2)]:
        draw = f"find --men {args.men} --random {count} --category win --dtz {dtz}".split()
        for row in run_antitb(args, *draw, "--seed", str(args.seed)):
            run_antitb(args, "export", "pgn", "tables", "--fen", row["fen"], "--out", str(out))
            [study] = read_games(out)
            counts += test_study(args, study)
    return counts


def main() -> None:
    parser = games.arguments(__doc__)
    parser.add_argument("job", choices=["puzzles", "endings"])
    parser.add_argument(
        "pgn", type=Path, nargs="?", help="games for puzzles, if not random endings"
    )
    parser.add_argument("--time", default="2", help="for the review of a game")
    parser.add_argument("--count", type=int, default=200, help="endings")
    parser.add_argument("--men", type=int, default=4, help="in each ending")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        counts = {"puzzles": puzzles, "endings": endings}[args.job](args, Path(folder) / "out.pgn")
    require(counts, "there was anything to test")
    print("all hold:", ", ".join(f"{count} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
