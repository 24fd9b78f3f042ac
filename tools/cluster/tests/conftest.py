"""The tests run the real antitb: `$ANTITB`, or else the workspace's release build."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import ANTITB, Spy


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """Returns a folder in which one antitb process has built what is asked for."""
    folder = Path(os.environ.get("ANTITB_TABLES") or tmp_path_factory.mktemp("reference"))

    def build(*wanted):
        subprocess.run([ANTITB, "generate", "--tables", folder, *wanted], check=True)
        return folder

    return build


@pytest.fixture
def spy(tmp_path):
    return Spy(tmp_path / "spy")
