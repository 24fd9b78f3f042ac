"""Clients as they start an engine: with no arguments, and on boards of other games."""

import os
import pty
import random
import subprocess
from collections.abc import Iterator

import chess
import pytest
from chess.engine import INFO_ALL, Limit, SimpleEngine
from chess.variant import AntichessBoard, GiveawayBoard, SuicideBoard

ANTITB = os.environ.get("ANTITB", "target/release/antitb")
QUICK = Limit(depth=1)


@pytest.fixture
def engine() -> Iterator[SimpleEngine]:
    with SimpleEngine.popen_uci([ANTITB, "uci"], timeout=600) as started:
        yield started


def test_a_trial_on_a_chess_board_gets_a_move_and_antichess_follows(engine: SimpleEngine) -> None:
    result = engine.play(chess.Board(), Limit(time=0.1), info=INFO_ALL)
    assert result.move and "does not play chess" in result.info["string"]
    assert "score" not in result.info
    board = AntichessBoard()
    board.push_san("e4")
    assert engine.play(board, QUICK).move == board.parse_san("b5")


@pytest.mark.parametrize("chess960", [False, True])
def test_every_move_in_games_of_chess_is_legal(engine: SimpleEngine, chess960: bool) -> None:
    rng = random.Random(1)
    for _ in range(5):
        board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
        while board.ply() < 120 and (moves := list(board.legal_moves)):
            assert engine.play(board, QUICK).move in moves
            board.push(rng.choice([move for move in moves if board.is_castling(move)] or moves))


def test_a_mated_side_has_no_move(engine: SimpleEngine) -> None:
    assert engine.play(chess.Board("R5k1/5ppp/8/8/8/8/8/K7 b - - 0 1"), QUICK).move is None


@pytest.mark.parametrize(("chess960", "move"), [("false", "e1g1"), ("true", "e1h1")])
def test_castling_is_written_as_the_option_asks_whenever_it_is_set(
    chess960: str, move: str
) -> None:
    script = f"""position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1
        setoption name UCI_Variant value chess
        setoption name UCI_Chess960 value {chess960}
        go depth 1 searchmoves {move}"""
    said = subprocess.check_output([ANTITB, "uci"], input=script, text=True)
    assert said.splitlines()[-1] == f"bestmove {move}"


@pytest.mark.parametrize("variant", [AntichessBoard, GiveawayBoard, SuicideBoard])
def test_a_shuffled_start_is_played(engine: SimpleEngine, variant: type[chess.Board]) -> None:
    board = variant(chess960=True)
    board.set_chess960_pos(0)
    while board.ply() < 6:
        move = engine.play(board, QUICK).move
        assert move is not None and move in board.legal_moves
        board.push(move)


@pytest.mark.parametrize("variant", [GiveawayBoard, SuicideBoard])
@pytest.mark.parametrize(
    ("fen", "chess960", "castling", "capture"),
    [
        ("5r2/8/8/8/8/8/P6P/4K2R w K - 0 1", False, "O-O", "f8f1"),
        ("5r2/8/8/8/8/8/P6P/4K2R w K - 0 1", True, "O-O", "f8f1"),
        ("r3k3/p7/8/8/8/8/8/3R4 b q - 0 1", False, "O-O-O", "d1d8"),
        ("3r4/8/8/8/8/8/PP6/RK6 w A - 0 1", True, "O-O-O", "d8d1"),
    ],
)
def test_play_goes_on_after_the_opponent_castles(
    engine: SimpleEngine,
    variant: type[chess.Board],
    fen: str,
    chess960: bool,
    castling: str,
    capture: str,
) -> None:
    board = variant(fen, chess960=chess960)
    board.push_san(castling)
    assert engine.play(board, QUICK).move == chess.Move.from_uci(capture)


def test_giveaway_is_told_that_scores_ignore_castling(engine: SimpleEngine) -> None:
    board = GiveawayBoard()
    board.push_san("g3")
    assert "never castles" in engine.analyse(board, QUICK)["string"]


@pytest.mark.parametrize("options", [[], ["--tables=none"]])
def test_without_a_command_it_speaks_uci_to_a_pipe(options: list[str]) -> None:
    with SimpleEngine.popen_uci([ANTITB, *options], timeout=600) as engine:
        assert engine.play(AntichessBoard(), QUICK).move


def test_without_a_command_it_gives_its_help_to_a_terminal() -> None:
    keyboard, terminal = pty.openpty()
    with open(keyboard), open(terminal) as stdin:
        run = subprocess.run([ANTITB], stdin=stdin, capture_output=True, timeout=600, check=False)
    assert run.returncode == 2 and b"Commands:" in run.stderr
