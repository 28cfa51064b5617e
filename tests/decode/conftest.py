# SPDX-License-Identifier: MIT

import json
import os
import random
import subprocess

import pytest


@pytest.fixture
def decode(grl, tmp_path):
    """Returns what grl decode prints for a dump, or its message if status is not 0."""
    def run(dump, *sources, status=0):
        path = tmp_path / "error"
        path.write_bytes(dump.encode() if isinstance(dump, str) else dump)
        done = grl("decode", path, *sources, status=status)
        return done.stderr if status else done.stdout
    return run


@pytest.fixture
def decode_json(decode):
    return lambda dump, *sources: json.loads(decode(dump, *sources, "--json"))


@pytest.fixture(scope="session")
def planted(build_dir):
    """Returns the model's error state for a metakernel of planted.grl."""
    def run(bug, debug="lines"):
        return subprocess.run([build_dir / "tests/decode/planted", bug], check=True, text=True,
                              capture_output=True, env={**os.environ, "GRL_DEBUG": debug}).stdout
    return run


@pytest.fixture(scope="session")
def xe_build_dump(root, build_dump):
    """The coredump of the same build on BMG."""
    path = build_dump.with_name("coredump")
    subprocess.run([root / "scripts/grl", "build", build_dump.with_name("mesh.obj"), "--device",
                    "model:bmg", "--error-state", path], check=True, capture_output=True)
    return path


@pytest.fixture(scope="session")
def build_dump(grl, tmp_path_factory):
    """The error state of a real build, large enough to loop."""
    folder = tmp_path_factory.mktemp("build")
    numbers = random.Random(1)
    lines = []
    for _ in range(700):
        centre = [numbers.uniform(0, 20) for _ in range(3)]
        lines += ["v " + " ".join(f"{c + numbers.random():.3f}" for c in centre) for _ in range(3)]
        lines += ["f -3 -2 -1"]
    (folder / "mesh.obj").write_text("\n".join(lines) + "\n")
    grl("build", folder / "mesh.obj", "--error-state", folder / "error")
    return folder / "error"
