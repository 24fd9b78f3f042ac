"""Plays a match against Fairy-Stockfish at equal time. Run it again to resume.

The player is antitb (own), Fairy-Stockfish behind antitb's tables and proofs (fronted), or
Fairy-Stockfish alone (plain). A game during which this process was suspended is played again.
"""

import argparse
import itertools
import json
import logging
import math
import random
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import chess
from chess.engine import EngineError, InfoDict, Limit, SimpleEngine
from chess.variant import AntichessBoard

import games

Record = dict[str, Any]

# The first moves that are not known to lose, nor to win as 1.e3 does.
FIRST_MOVES = ["a2a4", "b2b3", "c2c4", "g2g3", "g2g4", "g1h3"]
# The replies that players choose, to those moves and to 1.e3.
REPLIES = ["b7b6", "c7c5", "b7b5", "e7e6", "g7g5", "g7g6", "g8h6"]
# The replies to 1.e3 that the repertoire lacks, where the player has its book at most.
HARD_REPLIES = ["b8c6", "g8h6", "g7g5", "e7e6", "b7b5", "c7c5", "b7b6"]
# After those the peer makes its first few choices at random, among its best few moves that lie
# within so many centipawns of the best. It also gets up to half as much time again.
VARIED_CHOICES = 2
VARIED_MOVES = 4
VARIED_SCORE = 100
VARIED_NODES = 100_000
VARIED_ODDS = 1.5
# Its own defaults would leave it almost no time to think in games this short.
FAIRY_OPTIONS = {"Hash": 16, "Move Overhead": 10, "Minimum Thinking Time": 5}
HANG_SECONDS = 60
OPENING_PLIES = 4
# An opening is kept if a search of so many nodes by the peer scores it within so many centipawns.
OPENING_NODES = 20_000
OPENING_SCORE = 200


class Overheard(logging.Handler):
    """Picks two things out of all that python-chess logs."""

    takeover: str | None = None
    uses_network = False

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if "takes over" in message:
            self.takeover = message
        self.uses_network |= "NNUE evaluation using" in message


def fairy_options(args: argparse.Namespace) -> dict[str, str | int]:
    return {**FAIRY_OPTIONS, **({"EvalFile": args.network} if args.network else {})}


def start_fairy(args: argparse.Namespace) -> SimpleEngine:
    engine = SimpleEngine.popen_uci(args.fairy, timeout=None)
    engine.configure({k: v for k, v in fairy_options(args).items() if k in engine.options})
    return engine


def start_player(args: argparse.Namespace) -> SimpleEngine:
    if args.player == "plain":
        return start_fairy(args)
    player = games.start_antitb(args)
    player.configure({"Move Overhead": args.overhead})
    if args.player == "fronted":
        options = ";".join(f"{name}={value}" for name, value in fairy_options(args).items())
        player.configure({"Engine": args.fairy, "EngineOptions": options})
    player.configure(dict(option.split("=", 1) for option in args.option))
    return player


def usual_openings(count: int) -> list[list[str]]:
    """Each first move that is not known to lose with each usual reply, over and over."""
    lines = itertools.product(REPLIES, ["e2e3", *FIRST_MOVES])
    return [[first, reply] for reply, first in itertools.islice(itertools.cycle(lines), count)]


def hard_openings(count: int) -> list[list[str]]:
    return [["e2e3", reply] for reply in itertools.islice(itertools.cycle(HARD_REPLIES), count)]


def centipawns(info: InfoDict) -> int:
    return info["score"].relative.score(mate_score=100_000)


def random_openings(fairy: SimpleEngine, seed: int, count: int) -> list[list[str]]:
    """Random lines that the peer takes to be even, each to another position."""
    rng = random.Random(seed)
    lines: dict[str, list[str]] = {}
    while len(lines) < count:
        board = AntichessBoard()
        board.push_uci(rng.choice(FIRST_MOVES))
        while board.ply() < OPENING_PLIES:
            board.push_uci(rng.choice(sorted(move.uci() for move in board.legal_moves)))
        info = fairy.analyse(board, Limit(nodes=OPENING_NODES), game=object())
        if abs(centipawns(info)) <= OPENING_SCORE:
            lines.setdefault(board.epd(), [move.uci() for move in board.move_stack])
    return list(lines.values())


def good_moves(fairy: SimpleEngine, board: AntichessBoard, game: object) -> list[chess.Move]:
    # Each of the moves gets about the nodes of a usual search.
    limit = Limit(nodes=VARIED_MOVES * VARIED_NODES)
    infos = fairy.analyse(board, limit, multipv=VARIED_MOVES, game=game)
    least = centipawns(infos[0]) - VARIED_SCORE
    return [info["pv"][0] for info in infos if centipawns(info) >= least]


def play(
    engines: dict[chess.Color, SimpleEngine], line: list[str], number: int, args: argparse.Namespace
) -> Record:
    base, has_clock, increment = args.time.partition("+")
    board, game, fault = AntichessBoard(), object(), None
    clocks = dict.fromkeys(chess.COLORS, float(base))
    rng, choices_to_vary = random.Random(f"{args.seed} {number}"), 0
    if args.openings == "hard":
        clocks[chess.BLACK] *= rng.uniform(1, VARIED_ODDS)
        choices_to_vary = VARIED_CHOICES
    spent = dict.fromkeys(chess.COLORS, 0.0)
    for uci in line:
        board.push_uci(uci)
    for engine in engines.values():
        # python-chess sends ucinewgame with a game's first search, so that one is off the clock.
        engine.play(board, Limit(depth=1), game=game)
    while not fault and (outcome := games.result(board)) is None:
        side, limit = board.turn, Limit(time=clocks[board.turn])
        if choices_to_vary and side == chess.BLACK and board.legal_moves.count() > 1:
            board.push(rng.choice(good_moves(engines[side], board, game)))
            choices_to_vary -= 1
            continue
        if has_clock:
            limit = Limit(white_clock=clocks[chess.WHITE], black_clock=clocks[chess.BLACK])
            limit.white_inc = limit.black_inc = float(increment)
        watchdog = threading.Timer(clocks[side] + HANG_SECONDS, engines[side].close)
        watchdog.start()
        start = time.perf_counter()
        try:
            answer = engines[side].play(board, limit, game=game)
            seconds = time.perf_counter() - start
            spent[side] += seconds
            if has_clock:
                seconds += args.lag / 1000
                if seconds > clocks[side]:
                    raise EngineError("lost on time")
                clocks[side] += float(increment) - seconds
            if not answer.move:
                raise EngineError("no move")
            board.push(answer.move)
        except EngineError as error:
            fault = f"{chess.COLOR_NAMES[side]}: {error}"
            outcome = "0-1" if side == chess.WHITE else "1-0"
        finally:
            watchdog.cancel()
    return {
        "result": outcome,
        "fault": fault,
        "seconds": {chess.COLOR_NAMES[side]: round(spent[side], 3) for side in chess.COLORS},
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
    player, opponent = (
        sum(r["seconds"][chess.COLOR_NAMES[r["number"] % 2 == parity]] for r in records)
        for parity in (0, 1)
    )
    print(f"{len(records)} games: {score(records)}, in {player:.0f} s against {opponent:.0f} s")
    faults = [r for r in records if r["fault"]]
    for record in faults:
        side = chess.COLOR_NAMES[record["number"] % 2 == 0]
        print(f"FAULT in game {record['number']}, where the player has {side}: {record['fault']}")
    return bool(faults)


def main() -> int:
    parser = games.arguments(__doc__)
    parser.add_argument("player", choices=["own", "fronted", "plain"])
    parser.add_argument("log", type=Path, help="gets one JSON line for each game")
    parser.add_argument("--fairy", default="fairy-stockfish")
    parser.add_argument("--network", help="its NNUE file")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--time", default="0.1", help="seconds for a move, or GAME+INCREMENT")
    parser.add_argument("--lag", type=int, default=0, help="milliseconds off the clock for a move")
    parser.add_argument("--openings", choices=["random", "usual", "hard"], default="random")
    parser.add_argument("--jobs", type=int, default=1, help="games at a time")
    parser.add_argument("--overhead", type=int, default=0, help="antitb's Move Overhead")
    parser.add_argument("--option", action="append", default=[], help="NAME=VALUE for antitb")
    args = parser.parse_args()

    if not any(Path(args.tables).glob("*.wdl")):
        parser.error(f"no tables in {args.tables}")
    if args.lag and "+" not in args.time:
        parser.error("--lag needs a clock, such as --time 10+0.1")
    overheard = Overheard()
    logging.getLogger("chess.engine").addHandler(overheard)
    logging.getLogger("chess.engine").setLevel(logging.DEBUG)

    setup = [args.player, args.time, args.seed, args.overhead, args.option, args.network]
    setup += [args.lag, args.openings]
    rows = args.log.read_text().splitlines() if args.log.exists() else []
    records: list[Record] = [json.loads(row) for row in rows]
    if any(record["setup"] != setup for record in records):
        parser.error(f"{args.log} holds a match with other settings")
    # The player has White in the games with even numbers, and two games in a row share an opening.
    numbers = range(0, 2 * args.games, 2) if args.openings == "hard" else range(args.games)
    with start_fairy(args) as fairy:
        count = numbers[-1] // 2 + 1 if numbers else 0
        if args.openings == "random":
            lines = random_openings(fairy, args.seed, count)
        else:
            lines = hard_openings(count) if args.openings == "hard" else usual_openings(count)
        # It names its network only once it searches.
        fairy.analyse(AntichessBoard(), Limit(depth=1))
    # It plays on without a word if the file is wrong, and far more weakly.
    if args.network and not overheard.uses_network:
        parser.error(f"{args.fairy} does not use {args.network}")

    resumptions: list[int] = []
    signal.signal(signal.SIGCONT, lambda number, _: resumptions.append(number))
    unplayed = sorted(set(numbers) - {record["number"] for record in records})
    lock = threading.Lock()

    def work(queue: Iterator[int]) -> None:
        with ExitStack() as stack:
            engines: list[SimpleEngine] = []
            for number in queue:
                engines = engines or [
                    stack.enter_context(start(args)) for start in (start_player, start_fairy)
                ]
                sides = {number % 2 == 0: engines[0], number % 2 == 1: engines[1]}
                before = -1
                while before != len(resumptions):
                    before = len(resumptions)
                    record = play(sides, lines[number // 2], number, args)
                with lock, args.log.open("a") as log:
                    fault, overheard.takeover = record["fault"] or overheard.takeover, None
                    records.append(record | {"number": number, "fault": fault, "setup": setup})
                    log.write(json.dumps(records[-1]) + "\n")
                if fault and "lost on time" not in fault:
                    stack.close()
                    engines = []

    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(work, [iter(unplayed)] * args.jobs))
    if args.openings == "hard":
        for line in hard_openings(len(HARD_REPLIES)):
            if after := [r for r in records if r["moves"].split()[:2] == line]:
                print(f"{' '.join(line)}: {score(after)}")
    return report(records)


if __name__ == "__main__":
    sys.exit(main())
