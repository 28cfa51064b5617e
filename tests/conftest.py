# SPDX-License-Identifier: MIT
"""Fixtures for every suite. scripts/test has built what they name."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build_dir(root):
    return Path(os.environ.get("GRL_BUILD_DIR", root / "build"))


@pytest.fixture(scope="session")
def grl(build_dir):
    """Runs the command, checks its exit status, and returns the finished process."""
    def run(*arguments, status=0, **options):
        command = [build_dir / "src/intel/tools/grl", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
        assert done.returncode == status, done.stderr
        return done
    return run
