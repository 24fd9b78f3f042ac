"""The engine wins every won table position, and never loses a drawn one."""

import random
import sys
from collections.abc import Iterator
from itertools import islice

import antitb
import chess
from chess.engine import Limit
from chess.variant import AntichessBoard

import games

# Most random placements end at once, so each position is the deepest of this many.
CANDIDATES = 60


def placements(material: str, rng: random.Random) -> Iterator[AntichessBoard]:
    sides = material.split("v")
    rng.shuffle(sides)
    men = sides[0] + sides[1].lower()
    for _ in range(CANDIDATES):
        board = AntichessBoard(None)
        for man, square in zip(men, rng.sample(chess.SQUARES, len(men)), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(man))
        board.turn = rng.random() < 0.5
        if not board.pawns & chess.BB_BACKRANKS:
            yield board


def won_positions(tables: antitb.Tablebase, rng: random.Random) -> Iterator[AntichessBoard]:
    """Every third one is at the last clock that still wins."""
    names, count = tables.tables(), 0
    while True:
        boards = placements(rng.choice(names), rng)
        wins = [(dtz, board) for board in boards if 0 < (dtz := tables.probe_dtz(board)) <= 100]
        if wins:
            dtz, board = max(wins, key=lambda win: win[0])
            board.halfmove_clock = 0 if count % 3 else 100 - dtz
            count += 1
            yield board


def drawn_positions(tables: antitb.Tablebase, rng: random.Random) -> Iterator[AntichessBoard]:
    """True draws, and in turn losses at the first clock that saves them."""
    names, count = tables.tables(), 0
    while True:
        for board in placements(rng.choice(names), rng):
            dtz = tables.probe_dtz(board)
            if (-100 <= dtz < -8 if count % 2 else dtz == 0) and not games.result(board):
                board.halfmove_clock = 101 + dtz if dtz else 0
                count += 1
                yield board
                break


def best_player(tables: antitb.Tablebase, rng: random.Random) -> games.Player:
    def choose(board: AntichessBoard) -> chess.Move:
        moves = tables.root_moves(board)
        best = (moves[0].category, moves[0].dtz, moves[0].dtw)
        equal = [m for m in moves if (m.category, m.dtz, m.dtw) == best]
        return board.parse_uci(rng.choice(equal).uci)

    return choose


def main() -> int:
    parser = games.arguments(__doc__)
    parser.add_argument("--won", type=int, default=1000)
    parser.add_argument("--drawn", type=int, default=200)
    args = parser.parse_args()
    rng, failures = random.Random(args.seed), 0
    with antitb.open_tablebase(args.tables) as tables, games.start_antitb(args) as engine:
        if not tables.tables():
            parser.error(f"no tables in {args.tables}")
        player = games.engine_player(engine, Limit(time=1))
        opponents = {"best": best_player(tables, rng), "random": games.random_player(rng)}
        for kind, needed, boards in [
            ("won", 1.0, list(islice(won_positions(tables, rng), args.won))),
            ("drawn", 0.5, list(islice(drawn_positions(tables, rng), args.drawn))),
        ]:
            for name, opponent in opponents.items():
                scores, plies = [], 0
                for start in boards:
                    board = start.copy()
                    scores.append(games.play_out(board, board.turn, player, opponent))
                    plies += len(board.move_stack)
                    if scores[-1] < needed:
                        failures += 1
                        print("FAILED:", games.describe(board))
                tally = f"+{scores.count(1)} ={scores.count(0.5)} -{scores.count(0)}"
                print(f"{kind} positions, {name} opponent: {tally}, {plies} plies", flush=True)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
