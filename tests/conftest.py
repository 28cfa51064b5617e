# SPDX-License-Identifier: MIT
"""Fixtures for every suite. scripts/test has built what they name."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def build_dir(root):
    return Path(os.environ.get("GRL_BUILD_DIR", root / "build"))


@pytest.fixture(scope="session")
def grl_program(build_dir):
    return build_dir / "src/intel/tools/grl"


@pytest.fixture(scope="session")
def grl(grl_program):
    """Runs the command, checks its exit status, and returns the finished process."""
    def run(*arguments, status=0, **options):
        command = [grl_program, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
        assert done.returncode == status, done.stderr
        return done
    return run


@pytest.fixture(scope="session")
def on_device():
    """The command's options for the device under test."""
    return "--device", os.environ.get("GRL_TEST_DEVICE", "model")


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def render(grl, on_device, tmp_path):
    """Runs 'grl render' with race checks, and returns its report with the pixels added."""
    def run(path, *options):
        output = tmp_path / "picture.png"
        done = grl("render", path, "-o", output, "--json", *on_device, *options,
                   env={"GRL_MODEL_RACES": "fault", **os.environ})
        with Image.open(output) as picture:
            return {**json.loads(done.stdout), "pixels": np.array(picture).astype(int)}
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
