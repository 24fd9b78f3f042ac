"""Running a command that does not outlive this process."""

import os
import signal
import subprocess
import sys

from . import _guard


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    """Like `subprocess.run`, with the output captured."""
    reading, writing = os.pipe()
    try:
        done = subprocess.run(
            # -P keeps this package's modules from hiding the standard library's.
            [sys.executable, "-P", _guard.__file__, *command],
            stdin=reading,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    finally:
        os.close(reading)
        os.close(writing)
    if done.returncode == _guard.CANNOT_RUN:
        raise OSError(done.stderr.strip())
    if done.returncode - _guard.SIGNALLED in signal.valid_signals():
        done.returncode = _guard.SIGNALLED - done.returncode
    return done
