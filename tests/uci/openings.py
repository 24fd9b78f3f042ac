"""As White the engine opens 1.e3, and wins every game after each proved reply."""

import random
import sys

import antitb
import chess
from chess.engine import Limit
from chess.variant import AntichessBoard

import games


def careful_player(engine: games.Player, rng: random.Random) -> games.Player:
    """An engine's defence, with the odd random move so that the games differ."""
    chance = games.random_player(rng)
    return lambda board: (chance if rng.random() < 0.1 else engine)(board)


def main() -> int:
    parser = games.arguments(__doc__)
    parser.add_argument("--games", type=int, default=20, help="for each reply and defender")
    args = parser.parse_args()
    rng, repertoire = random.Random(args.seed), antitb.Proof.repertoire()
    proved, failures, played = set(), 0, 0
    with games.start_antitb(args) as white, games.start_antitb(args) as black:
        player = games.engine_player(white, Limit(time=0.1))
        black.configure({"OwnBook": False})
        searching = careful_player(games.engine_player(black, Limit(nodes=5000)), rng)
        start = AntichessBoard()
        start.push(player(start))
        assert start.peek().uci() == "e2e3", start.peek()
        for reply in start.legal_moves:
            line = start.copy()
            line.push(reply)
            if repertoire.winning_move(line) is None:
                continue
            proved.add(start.san(reply))
            for defender in [searching, games.random_player(rng)] * args.games:
                board = line.copy()
                played += 1
                if games.play_out(board, chess.WHITE, player, defender) < 1:
                    failures += 1
                    print("FAILED:", games.describe(board))
    print(f"won {played - failures} of {played} games after {' '.join(sorted(proved))}")
    return failures > 0 or not proved


if __name__ == "__main__":
    sys.exit(main())
