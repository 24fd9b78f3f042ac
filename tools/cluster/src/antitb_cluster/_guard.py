"""A script that runs a command, and kills it and its descendants when standard input closes.

However a process dies, the system closes its pipes. That makes this the one way to follow a
parent's death that Linux, macOS and Windows share.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

# The exit codes are a shell's.
CANNOT_RUN = 127
SIGNALLED = 128


def _kill_when_orphaned(killing: threading.Lock) -> None:
    os.read(sys.stdin.fileno(), 1)
    # Importing it takes longer than building a small table.
    import psutil

    with killing:
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()


def _guard(command: list[str]) -> int:
    try:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    except OSError as error:
        print(error.strerror, file=sys.stderr, flush=True)
        return CANNOT_RUN
    # Whatever stops every Python process must not stop this one before the command.
    for number in [signal.SIGINT, signal.SIGTERM]:
        signal.signal(number, signal.SIG_IGN)
    killing = threading.Lock()
    threading.Thread(target=_kill_when_orphaned, args=[killing]).start()
    code = child.wait()
    # The command may have died first of several.
    killing.acquire()
    return SIGNALLED - code if code < 0 else min(code, 255)


if __name__ == "__main__":
    # An ordinary exit would wait for the thread.
    os._exit(_guard(sys.argv[1:]))
