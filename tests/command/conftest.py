# SPDX-License-Identifier: MIT

import json
import subprocess

import pytest


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content)
        return path
    return write_file


@pytest.fixture
def build(grl, write):
    """Builds a mesh of that name and content. Returns the .as file and the report."""
    def build_mesh(name, content, *options):
        mesh = write(name, content)
        output = mesh.with_suffix(".as")
        return output, json.loads(grl("build", mesh, "-o", output, "--json", *options).stdout)
    return build_mesh


@pytest.fixture
def refused(grl):
    """Checks for exit status 1 and one message that has the file and the cause."""
    def check(*arguments, file, cause, **options):
        done = grl(*arguments, status=1, **options)
        assert done.stdout == ""
        assert done.stderr.count("\n") == 1
        assert str(file) in done.stderr and cause in done.stderr
    return check


@pytest.fixture
def count_triangles(build_dir):
    return lambda *arguments: subprocess.run(
        [build_dir / "tests/command/count_triangles", *arguments], capture_output=True, text=True,
        errors="replace")
