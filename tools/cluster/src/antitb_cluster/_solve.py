"""Running the jobs that one `antitb solve` hands out, and passing their answers back to it."""

import json
import subprocess
import tempfile
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from distributed import Client

from . import _job
from ._antitb import Antitb
from ._errors import ClusterError
from ._job import Answer, Request
from ._pool import Failed, Finished, Job, Pool, Stalled, TooLarge

JOB_NODES = 8_000_000
"""Half a minute on one core: long beside the start of a job, and little to lose."""
_JOB_FLOOR = 64 << 20
_JOB_ROW = "job "
_NEEDLESS_ROW = "needless "
MAX_JOBS = 1024
"""The leader has a thread for each, and takes no more."""


def solve(
    client: Client,
    arguments: Sequence[str],
    tables: Path,
    *,
    antitb: Antitb,
    jobs: int,
    job_nodes: int,
    attempts: int,
    wait: float,
    tell: Callable[[str], None],
) -> int:
    """Runs `antitb solve` with `arguments`, and gives its exit code. It prints as it does alone."""
    command = [antitb.program, "solve", "--tables", str(tables), "--rules", antitb.rules]
    command += ["--jobs", str(jobs), "--job-nodes", str(job_nodes), *arguments]
    try:
        leader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    except OSError as error:
        raise antitb._cannot_run(error) from error
    assert leader.stdin and leader.stdout
    with tempfile.TemporaryDirectory() as folder:
        work = partial(_job.run, antitb, tables)
        relay = _Relay(Pool(client, wait), work, leader.stdin, Path(folder), attempts, tell)
        reader = threading.Thread(target=relay.read, args=[leader.stdout])
        reader.start()
        try:
            relay.complete()
        finally:
            # The end of its input makes the leader save its search and stop.
            with suppress(BrokenPipeError):
                leader.stdin.close()
            leader.wait()
            reader.join()
    if leader.returncode < 0:
        raise ClusterError("antitb solve was ended by a signal; the same command goes on")
    return leader.returncode


class _Relay:
    def __init__(
        self,
        pool: Pool[Answer | str],
        work: Callable[[Request, int], Answer | str],
        answers: IO[str],
        folder: Path,
        attempts: int,
        tell: Callable[[str], None],
    ) -> None:
        self._pool = pool
        self._work = work
        self._answers = answers
        self._folder = folder
        self._attempts = attempts
        self._tell = tell

        self._rows: SimpleQueue[str | None] = SimpleQueue()
        self._digest = uuid.uuid4().hex
        self._jobs: dict[str, Job[Answer | str]] = {}
        self._failures: Counter[str] = Counter()
        self._verdicts: Counter[str] = Counter()

    def read(self, output: IO[str]) -> None:
        """Takes the leader's jobs until it ends, and prints all else that it says."""
        try:
            for row in output:
                if row.startswith((_JOB_ROW, _NEEDLESS_ROW)):
                    self._rows.put(row)
                    self._pool.wake()
                else:
                    print(row, end="", flush=True)
        finally:
            self._rows.put(None)
            self._pool.wake()

    def complete(self) -> None:
        for news in self._pool.run(goes_on=self._add_jobs):
            match news:
                case Finished(name, Answer() as answer):
                    self._pass_on(name, answer)
                case Finished(name, str(error)) | Failed(name, error):
                    self._retry(name, error)
                case TooLarge(name, error):
                    raise ClusterError(f"job {name} cannot run: {error}")
                case Stalled(cause):
                    self._tell("waiting for workers" + (f": job {cause}" if cause else ""))
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self._verdicts.most_common())
        self._tell(f"jobs: {counts or 'none'}")

    def _add_jobs(self) -> bool:
        """Says whether the leader is still there."""
        while not self._rows.empty():
            if (row := self._rows.get()) is None:
                return False
            if row.startswith(_NEEDLESS_ROW):
                self._pool.withdraw(row.split()[1])
                continue
            asked = json.loads(row.removeprefix(_JOB_ROW))
            request = Request(
                fen=asked["fen"], winner=asked["for"], nodes=asked["nodes"], guide=asked["guide"]
            )
            job = Job(
                name=str(asked["job"]),
                digest=self._digest,
                priority=-asked["job"],
                floor=_JOB_FLOOR,
                run=partial(self._work, request),
            )
            self._jobs[job.name] = job
            self._pool.add(job)
        return True

    def _pass_on(self, name: str, answer: Answer) -> None:
        del self._jobs[name]
        self._verdicts[answer.verdict] += 1
        reply = {"job": int(name), "verdict": answer.verdict, "nodes": answer.nodes}
        if answer.proof is not None:
            (self._folder / name).write_bytes(answer.proof)
            reply["proof"] = str(self._folder / name)
        with suppress(BrokenPipeError):
            print(json.dumps(reply), file=self._answers, flush=True)

    def _retry(self, name: str, error: str) -> None:
        self._failures[name] += 1
        if self._failures[name] >= self._attempts:
            raise ClusterError(f"job {name} failed: {error}")
        self._tell(f"retrying job {name}: {error}")
        self._pool.add(self._jobs[name])
