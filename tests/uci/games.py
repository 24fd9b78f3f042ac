"""Whole games, with python-chess as the UCI client and the arbiter."""

import argparse
import os
import random
from collections.abc import Callable

import chess
from chess.engine import Limit, SimpleEngine
from chess.variant import AntichessBoard

Player = Callable[[AntichessBoard], chess.Move]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--antitb", default=os.environ.get("ANTITB", "target/release/antitb"))
    parser.add_argument("--tables", default=os.environ.get("ANTITB_TABLES") or "tables")
    parser.add_argument("--seed", type=int, default=1)
    return parser


def start_antitb(args: argparse.Namespace) -> SimpleEngine:
    return SimpleEngine.popen_uci([args.antitb, "uci", "--tables", args.tables], timeout=600)


def result(board: AntichessBoard) -> str | None:
    """The result once the game is over, with draws as lichess calls them."""
    outcome = board.outcome()
    if outcome:
        return outcome.result()
    return "1/2-1/2" if board.halfmove_clock >= 100 or board.is_repetition(3) else None


def points(outcome: str, side: chess.Color) -> float:
    white = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}[outcome]
    return white if side == chess.WHITE else 1 - white


def play_out(board: AntichessBoard, side: chess.Color, player: Player, opponent: Player) -> float:
    """Plays to the end, and gives the points of `player`, who has `side`."""
    while (outcome := result(board)) is None:
        board.push((player if board.turn == side else opponent)(board))
    return points(outcome, side)


def engine_player(engine: SimpleEngine, limit: Limit) -> Player:
    def choose(board: AntichessBoard) -> chess.Move:
        # python-chess raises an error on an illegal move, but lets a null move through.
        move = engine.play(board, limit).move
        if not move:
            raise chess.engine.EngineError(f"no move in {board.fen()}")
        return move

    return choose


def random_player(rng: random.Random) -> Player:
    return lambda board: rng.choice(list(board.legal_moves))


def describe(board: AntichessBoard) -> str:
    return f"{board.root().fen()} moves {' '.join(move.uci() for move in board.move_stack)}"
