"""A scheduler, three workers and a MinIO server, each in a process of its own on loopback.

`ANTITB_CLUSTER_SET="--men 4"` builds a larger set than the default.
"""

import json
import os
import secrets
import signal
import subprocess
import sys
import urllib.request

import fsspec
import psutil
import pytest
from harness import ANTITB, PATIENCE, Gate, assert_same_tables, free_ports, wait_for

from antitb_cluster import Antitb
from antitb_cluster._cli import main

WANTED = os.environ.get("ANTITB_CLUSTER_SET", "KRvBN KPvR").split()
INTERRUPTED = "KRvBN"
STORE = "s3://antitb/tables"
DASK = [sys.executable, "-m", "dask"]


@pytest.fixture
def start(tmp_path):
    """Starts a process that logs to a file and ends with the test."""
    processes = []

    def start(name, *command, **options):
        with (tmp_path / f"{name}.log").open("w") as log:
            processes.append(subprocess.Popen(command, **{"stdout": log, **options}, stderr=log))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def bucket(start, tmp_path, monkeypatch):
    (port,) = free_ports(1)
    url, key, secret = f"http://127.0.0.1:{port}", "antitb", secrets.token_hex()
    settings = {
        "MINIO_ROOT_USER": key,
        "MINIO_ROOT_PASSWORD": secret,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": url,
        "FSSPEC_S3_ENDPOINT_URL": url,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    folders = ["--certs-dir", tmp_path / "certs", tmp_path / "objects"]
    server = start("minio", "minio", "server", "--address", f"127.0.0.1:{port}", *folders)

    def ready():
        assert server.poll() is None
        try:
            return urllib.request.urlopen(f"{url}/minio/health/cluster").close() is None
        except OSError:
            return False

    wait_for(ready, "MinIO")
    # fsspec has already read this process's environment.
    monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": url})
    files = fsspec.filesystem("s3", use_listings_cache=False)
    files.mkdir("antitb")
    return files


@pytest.fixture
def cluster(start, bucket, tmp_path, monkeypatch):
    """The scheduler's address, and the workers by process id."""
    # On a busy machine, silence is no sign of death. A killed worker closes its connection.
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL", "1h")
    (port,) = free_ports(1)
    address = f"tcp://127.0.0.1:{port}"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start("scheduler", *DASK, "scheduler", "--port", str(port), *loopback)
    size = ["--no-nanny", "--nthreads", "1", "--resources", "MEMORY=4e9"]
    names = [f"worker-{number}" for number in range(3)]
    workers = [
        start(
            name, *DASK, "worker", address, *loopback, *size, "--local-directory", tmp_path / name
        )
        for name in names
    ]
    logs = [tmp_path / f"{name}.log" for name in names]
    wait_for(lambda: all("Registered to" in log.read_text() for log in logs), "the workers")
    return address, {worker.pid: worker for worker in workers}


def test_a_mistyped_bucket_is_refused_and_not_created(bucket, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    before = set(tmp_path.iterdir())
    for store, cause in {
        "s3://antibt/tables": "cannot find the bucket antibt",
        "s3://antibt": "cannot find the bucket antibt",
        "s3:///tables": "cannot find the bucket tables",
        "s3://": "names no bucket",
        "s3:/antitb/tables": "should start with s3://",
        "s3//antitb/tables": "should start with s3://",
    }.items():
        assert main(["generate", "KvN", "--antitb", ANTITB, "--tables", store]) == 2
        assert cause in capsys.readouterr().err
    assert bucket.ls("") == ["antitb"]
    assert set(tmp_path.iterdir()) == before


def test_a_set_survives_a_killed_worker_and_a_killed_driver(
    start, bucket, cluster, spy, reference, tmp_path
):
    address, workers = cluster
    command = [sys.executable, "-m", "antitb_cluster", "generate", *WANTED, "--json"]
    command += ["--scheduler", address, "--tables", STORE, "--antitb", spy.program]
    men = int(WANTED[1]) if WANTED[0] == "--men" else None
    graph = Antitb(program=ANTITB).plan([] if men else WANTED, men=men)
    materials = {table.material for table in graph.tables}

    def finished():
        receipts = bucket.ls(f"{STORE}/receipts/lichess")
        return {path.rpartition("/")[2].removesuffix(".json") for path in receipts}

    patience = PATIENCE + 10 * sum(table.seconds for table in graph.tables) + len(materials)
    gate = Gate(spy, [INTERRUPTED])
    driver = start("driver-1", *command)
    first = psutil.Process(gate.arrival(patience).process)
    (worker,) = workers.keys() & {parent.pid for parent in first.parents()}
    workers[worker].kill()

    gate.arrival()
    driver.kill()
    assert driver.wait() == -signal.SIGKILL
    early = finished()
    assert graph.closure(INTERRUPTED) <= early < materials

    driver = start("driver-2", *command, stdout=subprocess.PIPE)
    gate.open()
    report = json.loads(driver.communicate(timeout=3600)[0])
    assert (driver.returncode, report["failed"]) == (0, {})
    assert early <= set(report["skipped"])
    assert sorted(report["built"] + report["skipped"]) == sorted(materials)

    counts = spy.counts()
    print(f"{len(materials)} tables, {len(early)} before the restart, {counts.total()} builds")
    assert {counts[material] for material in early} == {1}
    assert counts[INTERRUPTED] == 2
    for material, present in spy.builds():
        assert present == graph.closure(material)
    stored = bucket.cat(f"{STORE}/*v*.???")
    files = {path.rpartition("/")[2]: data for path, data in stored.items()}
    assert_same_tables(files, reference(*WANTED), materials)
