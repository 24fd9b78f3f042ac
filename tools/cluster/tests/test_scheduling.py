"""A scheduler with workers of several sizes, all in this process, and tables of given sizes."""

import json
import os
import queue
import signal
import threading
from concurrent.futures import Future
from dataclasses import replace

import proclimits
import pytest
from distributed import Client, LocalCluster, Worker
from harness import PATIENCE, Gate

from antitb_cluster import Antitb, ClusterError, Graph, generate
from antitb_cluster._cli import main

MB = 1 << 20


class Cluster:
    """Takes workers one by one, and runs drivers in the background."""

    def __init__(self, local, spy, tables):
        self.address = local.scheduler_address
        self.workers = []
        self.events = queue.Queue()
        self._local = local
        self._antitb = Antitb(program=str(spy.program))
        self._tables = tables

    def join(self, slots, megabytes):
        async def start():
            resources = {"MEMORY": megabytes * MB}
            options = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
            return await Worker(self.address, nthreads=slots, resources=resources, **options)

        self.workers.append(self._local.sync(start))
        return self.workers[-1]

    def leave(self, worker):
        self._local.sync(worker.close, executor_wait=False)

    def drive(self, megabytes, **options):
        """Starts to build tables with these floors, the first most urgently."""
        planned = {table.material: table for table in self._antitb.plan(list(megabytes)).tables}
        graph = Graph(
            replace(planned[material], memory_bytes=floor * MB, seconds=100 - rank)
            for rank, (material, floor) in enumerate(megabytes.items())
        )
        options |= {"antitb": self._antitb, "progress": self.events.put}
        report = Future()

        def run():
            try:
                with Client(self.address, set_as_default=False) as client:
                    report.set_result(generate(client, graph, self._tables, **options))
            except Exception as error:
                report.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return report


@pytest.fixture
def cluster(spy, tmp_path):
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=0, processes=False, protocol="tcp://", host="127.0.0.1", scheduler_kwargs=loopback
    ) as local:
        cluster = Cluster(local, spy, tmp_path / "tables")
        yield cluster
        for worker in cluster.workers:
            cluster.leave(worker)


@pytest.fixture
def gate(spy, cluster):
    gate = Gate(spy, ["KvN", "QvN", "RvN"])
    yield gate
    gate.open()


def built(report):
    return sorted(report.result(PATIENCE).built)


def test_no_table_is_queued_on_one_worker_while_another_has_room(cluster, gate):
    cluster.join(slots=8, megabytes=300)
    cluster.join(slots=2, megabytes=400)
    report = cluster.drive({"KvN": 200, "QvN": 200, "RvN": 200})
    assert {gate.arrival().material for _ in range(3)} == {"KvN", "QvN", "RvN"}
    gate.open()
    assert built(report) == ["KvN", "QvN", "RvN"]


def test_a_table_that_waits_for_memory_leaves_no_worker_idle(cluster, gate):
    cluster.join(slots=1, megabytes=400)
    cluster.join(slots=1, megabytes=100)
    report = cluster.drive({"KvN": 300, "QvN": 300, "RvN": 100})
    assert {gate.arrival().material for _ in range(2)} == {"KvN", "RvN"}
    gate.open()
    assert built(report) == ["KvN", "QvN", "RvN"]


def test_antitb_is_given_all_the_memory_that_is_reserved_for_it(cluster, gate):
    worker = cluster.join(slots=2, megabytes=600)
    report = cluster.drive({"KvN": 400, "QvN": 100})
    given = {build.material: build.memory for build in [gate.arrival(), gate.arrival()]}
    assert given == {"KvN": 400 * MB, "QvN": 200 * MB}
    assert worker.state.available_resources == {"MEMORY": 0}
    gate.open()
    assert built(report) == ["KvN", "QvN"]


def test_a_second_driver_joins_running_tables_and_avoids_their_workers(cluster, gate, spy):
    cluster.join(slots=8, megabytes=300)
    first = cluster.drive({"KvN": 200, "QvN": 100})
    assert {gate.arrival().material for _ in range(2)} == {"KvN", "QvN"}
    cluster.join(slots=1, megabytes=400)
    second = cluster.drive({"KvN": 200, "RvN": 200})
    assert gate.arrival().material == "RvN"
    gate.open()
    assert (built(first), built(second)) == (["KvN", "QvN"], ["KvN", "RvN"])
    assert spy.counts()["KvN"] == 1


def test_a_large_table_waits_for_a_large_worker_to_join(cluster):
    cluster.join(slots=1, megabytes=100)
    report = cluster.drive({"KvN": 200})
    event = cluster.events.get(timeout=PATIENCE)
    assert event.kind == "waiting"
    assert "KvN needs 200.00 MiB of memory" in event.error
    cluster.join(slots=1, megabytes=200)
    assert built(report) == ["KvN"]


def test_a_large_table_fails_when_no_large_worker_joins_in_time(cluster, spy, tmp_path, capsys):
    cluster.join(slots=1, megabytes=1)
    options = ["--antitb", str(spy.program), "--tables", str(tmp_path / "tables"), "--json"]
    assert main(["generate", "KvN", "--scheduler", cluster.address, "--wait", "0.1", *options]) == 1
    assert "more than 1.00 MiB" in json.loads(capsys.readouterr().out)["failed"]["KvN"]


def test_a_table_that_keeps_losing_its_worker_fails(cluster, gate, monkeypatch):
    monkeypatch.setattr("antitb_cluster._pool._POLL_SECONDS", 0.01)
    report = cluster.drive({"KvN": 100}, attempts=1)
    for _ in range(4):
        worker = cluster.join(slots=1, megabytes=100)
        build = gate.arrival()
        cluster.leave(worker)
        # The worker's process is this one, and lives on.
        os.kill(build.process, signal.SIGKILL)
    assert "4 workers died" in report.result(PATIENCE).failed["KvN"]


def test_a_worker_that_cannot_run_the_package_is_named(cluster, monkeypatch):
    worker = cluster.join(slots=1, megabytes=100)
    monkeypatch.delattr(proclimits, "describe")
    with pytest.raises(ClusterError, match=f"{worker.address} cannot run jobs"):
        cluster.drive({"KvN": 100}).result(PATIENCE)


V1_NONE = 2**63 - 4096
CGROUPS = {
    "v1": ("4:memory:", "cgroup cgroup rw,memory", "limit_in_bytes", "usage_in_bytes", V1_NONE),
    "v2": ("0::", "cgroup2 cgroup2 rw", "max", "current", "max"),
}


@pytest.fixture(params=CGROUPS)
def cgroup(request, tmp_path, monkeypatch):
    """Shows this process a cgroup without a limit, below one of 500 MiB, as Slurm makes them."""
    entry, mount, limit, usage, unlimited = CGROUPS[request.param]
    top = tmp_path / "cgroup"
    for folder, value in [(top, unlimited), (top / "job", 500 * MB), (top / "job/step", unlimited)]:
        folder.mkdir()
        (folder / f"memory.{limit}").write_text(f"{value}\n")
        (folder / f"memory.{usage}").write_text("0\n")
    files = {"CGROUP": f"{entry}/job/step\n", "MOUNTINFO": f"1 0 0:1 / {top} rw - {mount}\n"}
    for name, text in files.items():
        (tmp_path / f"{name}.txt").write_text(text)
        monkeypatch.setattr(f"proclimits._cgroup._PROC_SELF_{name}", tmp_path / f"{name}.txt")
    proclimits.clear_cache()
    yield
    proclimits.clear_cache()


def test_a_worker_that_offers_more_than_its_cgroup_allows_is_held_to_it(cgroup, cluster):
    cluster.join(slots=1, megabytes=1000)
    report = cluster.drive({"KvN": 401, "QvN": 400}, wait=0).result(PATIENCE)
    assert report.built == ["QvN"]
    assert "no worker offers more than 400.00 MiB" in report.failed["KvN"]


def test_a_local_cluster_keeps_within_its_cgroup(cgroup, spy, tmp_path):
    spy.hook("generate", "KvN", 'echo "${10}" > "$here/memory"')
    options = ["--antitb", str(spy.program), "--tables", str(tmp_path / "tables")]
    assert main(["generate", "KvN", "--jobs", "1", *options]) == 0
    assert int((spy.folder / "memory").read_text()) == 400 * MB
