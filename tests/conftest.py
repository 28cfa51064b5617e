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


@pytest.fixture(scope="session")
def current_mesa(root, build_dir):
    """Builds current Mesa's anv, and returns the folder that holds it and its compilers."""
    done = subprocess.run([root / "scripts/with-anv", "--mesa", "current", "true"],
                          capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip(done.stderr.splitlines()[-1])
    assert done.returncode == 0, done.stderr
    return build_dir / "anv-current"


@pytest.fixture(params=["25.0", "current"])
def mesa(request):
    """Each value of --mesa."""
    if request.param == "current":
        request.getfixturevalue("current_mesa")
    return request.param
