"""Plays a match against Fairy-Stockfish at equal time. Run it again to resume.

The player is antitb (own), Fairy-Stockfish behind antitb's tables and proofs (fronted), or
Fairy-Stockfish alone (plain). A game during which this process was suspended is played again.
"""

import argparse
import json
import logging
import math
import random
import signal
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import chess
from chess.engine import EngineError, Limit, SimpleEngine
from chess.variant import AntichessBoard

import games

Record = dict[str, Any]

# Beside 1.e3, the first moves that are not known to lose.
FIRST_MOVES = ["a2a4", "b2b3", "c2c4", "g2g3", "g2g4", "b1a3", "g1h3"]
# Its own defaults would leave it almost no time to think in games this short.
FAIRY_OPTIONS = {"Hash": 16, "Move Overhead": 10, "Minimum Thinking Time": 5}
HANG_SECONDS = 60


class Takeovers(logging.Handler):
    """Hears, in all that python-chess logs, when antitb's search stands in for the other engine."""

    heard: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if "takes over" in record.getMessage():
            self.heard = record.getMessage()


def openings(seed: int) -> list[list[str]]:
    """A hundred openings of two plies: every reply to 1.e3, and eighty others."""

    def lines(first: str) -> list[list[str]]:
        board = AntichessBoard()
        board.push_uci(first)
        return [[first, reply] for reply in sorted(move.uci() for move in board.legal_moves)]

    rng = random.Random(seed)
    chosen = lines("e2e3") + rng.sample([line for m in FIRST_MOVES for line in lines(m)], 80)
    rng.shuffle(chosen)
    return chosen


def start_engines(args: argparse.Namespace, stack: ExitStack) -> list[SimpleEngine]:
    """The player, then the opponent."""

    def fairy() -> SimpleEngine:
        engine = stack.enter_context(SimpleEngine.popen_uci(args.fairy, timeout=None))
        engine.configure({k: v for k, v in FAIRY_OPTIONS.items() if k in engine.options})
        return engine

    if args.player == "plain":
        return [fairy(), fairy()]
    player = stack.enter_context(games.start_antitb(args))
    player.configure({"Hash": 16, "Move Overhead": args.overhead})
    if args.player == "fronted":
        options = ";".join(f"{name}={value}" for name, value in FAIRY_OPTIONS.items())
        player.configure({"Engine": args.fairy, "EngineOptions": options})
    player.configure(dict(option.split("=", 1) for option in args.option))
    return [player, fairy()]


def play(engines: dict[chess.Color, SimpleEngine], line: list[str], time_control: str) -> Record:
    base, increment = map(float, time_control.split("+"))
    board, game = AntichessBoard(), object()
    clocks = dict.fromkeys(chess.COLORS, base)
    least, fault = dict(clocks), None
    for uci in line:
        board.push_uci(uci)
    for engine in engines.values():
        # python-chess sends ucinewgame with a game's first search, so that one is off the clock.
        engine.play(board, Limit(depth=1), game=game)
    while not fault and (outcome := games.result(board)) is None:
        side = board.turn
        limit = Limit(
            white_clock=clocks[chess.WHITE],
            black_clock=clocks[chess.BLACK],
            white_inc=increment,
            black_inc=increment,
        )
        watchdog = threading.Timer(clocks[side] + HANG_SECONDS, engines[side].close)
        watchdog.start()
        start = time.perf_counter()
        try:
            answer = engines[side].play(board, limit, game=game)
            clocks[side] -= time.perf_counter() - start
            least[side] = min(least[side], clocks[side])
            if clocks[side] < 0:
                raise EngineError("lost on time")
            if not answer.move:
                raise EngineError("no move")
            board.push(answer.move)
            clocks[side] += increment
        except EngineError as error:
            fault = f"{chess.COLOR_NAMES[side]}: {error}"
            outcome = "0-1" if side == chess.WHITE else "1-0"
        finally:
            watchdog.cancel()
    return {
        "result": outcome,
        "fault": fault,
        "least_clock": {chess.COLOR_NAMES[side]: round(least[side], 3) for side in chess.COLORS},
        "moves": " ".join(move.uci() for move in board.move_stack),
    }


def score(records: list[Record]) -> str:
    points = [games.points(r["result"], r["number"] % 2 == 0) for r in records]
    mean = sum(points) / len(points)
    margin = 1.96 * math.sqrt(sum((p - mean) ** 2 for p in points)) / len(points)
    tally = f"+{points.count(1)} ={points.count(0.5)} -{points.count(0)}"
    return f"{tally}, {mean:.1%} ± {margin:.1%}"


def report(records: list[Record]) -> bool:
    """Prints the standing, and says whether any game had a fault."""
    counted = [r for r in records if not r["suspended"]]
    print(f"{len(counted)} games; {len(records) - len(counted)} more were suspended and replayed")
    for name, part in {
        "all": counted,
        "1.e3": [r for r in counted if r["moves"].startswith("e2e3")],
        "other first moves": [r for r in counted if not r["moves"].startswith("e2e3")],
    }.items():
        if part:
            print(f"{name}: {score(part)}")
    faults = [r for r in counted if r["fault"]]
    for record in faults:
        side = chess.COLOR_NAMES[record["number"] % 2 == 0]
        print(f"FAULT in game {record['number']}, where the player has {side}: {record['fault']}")
    return bool(faults)


def main() -> int:
    parser = games.arguments(__doc__)
    parser.add_argument("player", choices=["own", "fronted", "plain"])
    parser.add_argument("log", type=Path, help="gets one JSON line for each game")
    parser.add_argument("--fairy", default="fairy-stockfish")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--time", default="10+0.1", help="seconds for the game + for each move")
    parser.add_argument("--overhead", type=int, default=30, help="antitb's Move Overhead")
    parser.add_argument("--option", action="append", default=[], help="NAME=VALUE for antitb")
    args = parser.parse_args()

    if not any(Path(args.tables).glob("*.wdl")):
        parser.error(f"no tables in {args.tables}")
    takeovers = Takeovers()
    logging.getLogger("chess.engine").addHandler(takeovers)
    logging.getLogger("chess.engine").setLevel(logging.DEBUG)

    setup = [args.player, args.time, args.seed, args.overhead, args.option]
    rows = args.log.read_text().splitlines() if args.log.exists() else []
    records: list[Record] = [json.loads(row) for row in rows]
    if any(record["setup"] != setup for record in records):
        parser.error(f"{args.log} holds a match with other settings")

    suspended = threading.Event()
    signal.signal(signal.SIGCONT, lambda *_: suspended.set())
    lines = openings(args.seed)
    with ExitStack() as stack:
        engines = start_engines(args, stack)
        while (number := sum(not record["suspended"] for record in records)) < args.games:
            suspended.clear()
            sides = {number % 2 == 0: engines[0], number % 2 == 1: engines[1]}
            record = play(sides, lines[number // 2 % len(lines)], args.time)
            record |= {"number": number, "suspended": suspended.is_set(), "setup": setup}
            record["fault"], takeovers.heard = record["fault"] or takeovers.heard, None
            records.append(record)
            with args.log.open("a") as log:
                log.write(json.dumps(record) + "\n")
            if record["fault"] and "lost on time" not in record["fault"]:
                stack.close()
                engines = start_engines(args, stack)
    return report(records)


if __name__ == "__main__":
    sys.exit(main())
