"""antitb ends with the process that started it."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from harness import wait_to_read

from antitb_cluster import Antitb, ClusterError


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM], ids=lambda number: number.name)
def test_a_killed_worker_ends_antitb_and_its_descendants(number, spy, tmp_path):
    # The pipe reaches its end when the wrapper and the process below it have both gone.
    os.mkfifo(spy.folder / "alive")
    alive = os.open(spy.folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
    spy.hook("generate", "KvN", 'exec 3> "$here/alive"; sleep 3600 & echo >&3; wait')
    # A local cluster's worker is in the command's own process.
    command = [sys.executable, "-m", "antitb_cluster", "generate", "KvN"]
    worker = subprocess.Popen([*command, "--antitb", spy.program, "--tables", tmp_path / "tables"])
    descendants = []
    try:
        wait_to_read(alive, "antitb to start")
        assert os.read(alive, 1) == b"\n"
        descendants = psutil.Process(worker.pid).children(recursive=True)
        worker.send_signal(number)
        wait_to_read(alive, "antitb to end")
        assert os.read(alive, 1) == b""
    finally:
        for process in [worker, *descendants]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        worker.wait()
        os.close(alive)


def test_the_signal_that_ended_antitb_is_named(spy):
    spy.hook("generate", "--dry-run", "kill -KILL $$")
    with pytest.raises(ClusterError, match=r"ended by a signal \(Killed"):
        Antitb(program=str(spy.program)).plan(["KvN"])
