"""Uses a build of the command as a newcomer would: generate, probe, solve, UCI and the server.

python3 tools/release/main_job.py wine antitb.exe
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

ROOK_WINS = "8/8/8/3K4/8/8/8/5r2 b - - 0 1"
PATIENCE_SECONDS = 600


class Command:
    def __init__(self, words: list[str], folder: Path) -> None:
        self.words, self.folder = words, folder

    @contextmanager
    def start(self, *arguments: str) -> Iterator[tuple[subprocess.Popen[str], IO[str], IO[str]]]:
        words, pipe = [*self.words, *arguments, "--tables", "Ann's täbles"], subprocess.PIPE
        process = subprocess.Popen(words, cwd=self.folder, stdin=pipe, stdout=pipe, encoding="utf8")
        assert process.stdin and process.stdout
        with process:
            try:
                yield process, process.stdin, process.stdout
            finally:
                process.kill()

    def run(self, *arguments: str) -> str:
        with self.start(*arguments) as (process, _, _):
            output = process.communicate(timeout=PATIENCE_SECONDS)[0]
            assert process.returncode == 0, (arguments, process.returncode, output)
        return output


def build_and_probe(antitb: Command) -> None:
    antitb.run("generate", "--men", "3", "--dtw")
    verified = antitb.run("verify", "--sample", "100", "--json").splitlines()
    assert [json.loads(row)["digest_known"] for row in verified] == [True] * 147
    assert json.loads(antitb.run("probe", ROOK_WINS, "--json"))["dtz"] == 32


def solve(antitb: Command) -> None:
    for line in "e3 d5", "e3 d6":
        antitb.run("solve", "--line", line, "--out", "e3.proof")
    assert antitb.run("verify", "--proof", "e3.proof").count("White wins") == 2


def play(antitb: Command) -> None:
    with antitb.start("uci") as (process, commands, replies):
        print("uci\nposition startpos moves e2e3 d7d5\ngo depth 1", file=commands, flush=True)
        assert next(row for row in replies if row.startswith("bestmove")).split()[1] == "d1g4"
        print("quit", file=commands, flush=True)
        assert process.wait(PATIENCE_SECONDS) == 0


def serve(antitb: Command) -> None:
    with antitb.start("serve", "--bind", "127.0.0.1:0", "--json") as (process, _, output):
        url = json.loads(output.readline())["url"]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        assert b"<title>" in fetch(url).read()
        probe = f"{url}antichess?fen={urllib.parse.quote(ROOK_WINS)}"
        assert json.load(fetch(probe))["dtw"] == 32

        # A table is built again while the server has its old file open.
        (antitb.folder / "Ann's täbles/KvR.dtz").unlink()
        antitb.run("generate", "KvR")
        assert json.load(fetch(probe))["dtz"] == 32

        # On Windows itself, a Ctrl-C would reach every program of this console.
        if os.name != "nt":
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE_SECONDS) == 0


def main_job(words: list[str]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for step in build_and_probe, solve, play, serve:
            step(Command(words, Path(folder)))
            print(step.__name__, "passed", flush=True)


if __name__ == "__main__":
    main_job([*sys.argv[1:-1], os.path.abspath(sys.argv[-1])])
