"""The options of `antitb-cluster`."""

import argparse
import math
import os
import re
from importlib.metadata import version

from ._antitb import Antitb
from ._driver import WAIT_SECONDS
from ._solve import JOB_NODES


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is no positive whole number")
    return int(text)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d+)?|inf", text):
        raise argparse.ArgumentTypeError(f"{text!r} is no number of seconds, such as 0, 90 or inf")
    return float(text)


def _size(text: str) -> int:
    found = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) *([KMGT]?)(?:I?B)?", text.strip().upper())
    if not found:
        raise argparse.ArgumentTypeError(f"{text!r} is no size, such as 512M or 12G")
    return math.ceil(float(found[1]) * (1 << 10 * ["", "K", "M", "G", "T"].index(found[2])))


def _add_tables(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("materials", nargs="*", metavar="MATERIAL", help="a table, such as KRvN")
    add("--men", type=_count, metavar="N", help="all tables of up to N men")


def _add_shared(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--rules", choices=["lichess", "fics"], default=Antitb.rules, help="(default: %(default)s)")
    add("--threads", type=_count, default=1, metavar="N", help="cores for each job (default: 1)")
    add(
        "--antitb",
        default=Antitb.program,
        metavar="PROGRAM",
        help="the antitb command, here and on every worker (default: from PATH)",
    )
    add("--json", action="store_true", help="print the result as JSON")


def _add_cluster(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scheduler", metavar="ADDRESS", help="join this Dask scheduler, not a local cluster")
    add("--jobs", type=_count, metavar="N", help="jobs at once (default: fill the cores)")
    add(
        "--memory",
        type=_size,
        metavar="SIZE",
        help="for all local jobs (default: 80%% of the memory limit)",
    )
    add("--attempts", type=_count, default=3, metavar="N", help="for each job (default: 3)")
    add(
        "--wait",
        type=_seconds,
        metavar="SECONDS",
        help="for a larger worker to join, when no job that is left fits any "
        f"(default: {WAIT_SECONDS} with --scheduler)",
    )


def _add_generate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--tables",
        default=os.environ.get("ANTITB_TABLES") or "tables",
        metavar="DIR|URL",
        help="a folder that all workers share, or an object store such as s3://bucket/tables "
        "(default: ANTITB_TABLES, or ./tables)",
    )
    add(
        "--scratch",
        metavar="DIR",
        help="where each worker builds (default: in a shared store, or else Dask's folder)",
    )
    add(
        "--sample",
        type=_count,
        default=Antitb.sample,
        metavar="N",
        help="positions to verify in each table (default: %(default)s)",
    )


def _add_solve(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--tables",
        default=os.environ.get("ANTITB_TABLES") or "tables",
        metavar="DIR",
        help="the same folder here and on every worker (default: ANTITB_TABLES, or ./tables)",
    )
    add(
        "--job-nodes",
        type=_count,
        default=JOB_NODES,
        metavar="N",
        help="after so many, a job is split (default: %(default)s)",
    )
    add(
        "--leader-memory",
        default="2G",
        metavar="SIZE",
        help="for the search above the jobs, on this machine (default: %(default)s)",
    )


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="antitb-cluster", description="Build antichess tables and proofs on a Dask cluster."
    )
    parser.add_argument("--version", action="version", version=version("antitb-cluster"))
    commands = parser.add_subparsers(dest="command", required=True)

    generate = commands.add_parser("generate", help="build tables and all that they depend on")
    _add_tables(generate)
    _add_shared(generate)
    _add_cluster(generate)
    _add_generate(generate)

    estimate = commands.add_parser("estimate", help="simulate what building them would cost")
    _add_tables(estimate)
    _add_shared(estimate)
    estimate.add_argument(
        "--workers",
        type=_count,
        nargs="+",
        default=[10, 100, 1000],
        metavar="N",
        help="sizes of cluster to simulate (default: 10 100 1000)",
    )

    solve = commands.add_parser(
        "solve",
        help="search for a proof",
        epilog="Other options, such as --line and --out, are those of antitb solve.",
        allow_abbrev=False,
    )
    _add_shared(solve)
    _add_cluster(solve)
    _add_solve(solve)

    options, others = parser.parse_known_args(arguments)
    command = commands.choices[options.command]
    if command is solve:
        options.others = others
        if options.scheduler and options.memory:
            command.error("--memory sizes a local cluster, so it doesn't go with --scheduler")
        return options
    if others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if not options.materials and options.men is None:
        command.error("name some tables, or give --men")
    if command is generate and options.scheduler and (options.jobs or options.memory):
        command.error("--jobs and --memory size a local cluster, so they don't go with --scheduler")
    return options
