"""`antitb-cluster solve`, on workers that are processes of their own."""

import json
import subprocess
import sys

import pytest
from distributed import LocalCluster
from harness import ANTITB, PATIENCE

SMALL_JOBS = ["--job-nodes", "40000", "--leader-memory", "64M", "--json"]
# The hook runs under a guard, whose parent is the worker.
KILL_ONE_WORKER = 'if mkdir "$here/killed"; then kill -9 $(ps -o ppid= -p $PPID); sleep 100; fi'


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        resources={"MEMORY": 256e6},
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        yield ["--scheduler", cluster.scheduler_address]


def solve(*arguments):
    command = [sys.executable, "-m", "antitb_cluster", "solve", *SMALL_JOBS, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


def test_a_proof_is_whole_though_a_worker_dies_in_its_job(scheduler, reference, spy, tmp_path):
    tables, out = reference("--men", "3"), tmp_path / "Na6.proof"
    spy.hook("solve", "--fen", KILL_ONE_WORKER)
    done = solve(
        *scheduler, "--antitb", spy.program, "--tables", tables, "--line", "e3 Na6", "--out", out
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["verdict"] == "proved"
    assert (spy.folder / "killed").exists() and " proved" in done.stderr
    subprocess.run([ANTITB, "verify", "--tables", tables, "--proof", out], check=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Na6.proof", "spy"]


def test_the_workers_proofs_go_into_a_book(scheduler, reference, tmp_path):
    tables, book = reference("--men", "3"), tmp_path / "Na6.book"
    done = solve(
        *scheduler, "--antitb", ANTITB, "--tables", tables, "--line", "e3 Na6", "--book", book
    )
    assert done.returncode == 0 and " proved" in done.stderr, done.stderr
    subprocess.run([ANTITB, "verify", "--tables", tables, "--book", book], check=True)
    assert list(tmp_path.iterdir()) == [book]


def test_a_job_that_keeps_failing_ends_the_search_and_saves_it(scheduler, spy, tmp_path):
    spy.hook("solve", "--fen", "echo the disk is full >&2; exit 1")
    done = solve(*scheduler, "--antitb", spy.program, "--line", "e3 g6", "--out", tmp_path / "x")
    assert done.returncode == 1
    assert "retrying job" in done.stderr and "the disk is full" in done.stderr.splitlines()[-1]
    assert list(tmp_path.glob("x.*.checkpoint"))


def test_the_leader_s_own_errors_and_exit_codes_come_through(tmp_path):
    local = ["--antitb", ANTITB, "--jobs", "1", "--memory", "256M", "--out", tmp_path / "x"]
    done = solve(*local, "--line", "e3 b5 a3")
    assert done.returncode == 1 and "Bxb5 is compulsory" in done.stderr
