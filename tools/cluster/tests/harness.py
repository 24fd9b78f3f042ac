import os
import select
import shlex
import socket
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

ANTITB = os.environ.get("ANTITB") or str(Path(__file__).parents[3] / "target/release/antitb")
PATIENCE = 120
"""Seconds after which a test that would hang fails."""


class Spy:
    """Stands in front of antitb, notes each build, and runs a hook for a chosen step."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.program = folder / "antitb"
        self._log = folder / "builds"
        self._log.touch()
        # The driver's arguments: COMMAND --tables DIR --rules R --threads N MATERIAL ...
        self.program.write_text(f"""#!/bin/sh
antitb={shlex.quote(ANTITB)}
here={shlex.quote(str(folder))}
if [ "$1" = generate ] && [ "$8" != --dry-run ]; then
    (cd "$3" && echo "$8" *.wdl) >> "$here/builds"
fi
if [ -e "$here/$1-$8" ]; then . "$here/$1-$8"; fi
exec "$antitb" "$@"
""")
        self.program.chmod(0o755)

    def hook(self, command, material, script):
        path = self.folder / f"{command}-{material}"
        path.write_text(script)
        return path

    def builds(self):
        """Each build in order: its table, and the other tables that were in its folder."""
        rows = (line.replace(".wdl", "").split() for line in self._log.read_text().splitlines())
        return [(table, set(present) - {"*", table}) for table, *present in rows]

    def counts(self):
        return Counter(table for table, _ in self.builds())


class Build(NamedTuple):
    material: str
    memory: int
    process: int


class Gate:
    """Holds the builds of some tables until the test opens it."""

    def __init__(self, spy, materials):
        self._folder = spy.folder
        self._arrivals = self._open("arrivals")
        self._passes = [self._open(f"pass-{material}") for material in materials]
        script = 'echo "$8 ${10} $$" > "$here/arrivals"; read -r _ < "$here/pass-$8"'
        self._hooks = [spy.hook("generate", material, script) for material in materials]

    def arrival(self, patience=PATIENCE):
        """Waits for the next build to start."""
        wait_to_read(self._arrivals, "a build to start", patience)
        material, memory, process = self._arrivals.readline().decode().split()
        return Build(material, int(memory), int(process))

    def open(self):
        """Lets every build go on, now and later."""
        for hook in self._hooks:
            hook.write_text("")
        for pipe in self._passes:
            pipe.write(b"\n")

    def _open(self, name):
        os.mkfifo(self._folder / name)
        return (self._folder / name).open("r+b", buffering=0)


def wait_to_read(pipe, what, patience=PATIENCE):
    assert select.select([pipe], [], [], patience)[0], f"gave up waiting for {what}"


def wait_for(condition, what, seconds=1800):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [server.getsockname()[1] for server in sockets]
    for server in sockets:
        server.close()
    return ports


def table_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*v*.???")}


def assert_same_tables(files, reference, materials):
    assert files.keys() == {f"{name}.{kind}" for name in materials for kind in ["wdl", "dtz"]}
    assert [name for name in files if files[name] != (reference / name).read_bytes()] == []
