# SPDX-License-Identifier: MIT

import json
import subprocess
from pathlib import Path

import pytest
from grlc_harness import Harness, compile_file


@pytest.fixture(scope="session")
def mesa_dir(build_dir):
    options = json.loads((build_dir / "meson-info/intro-buildoptions.json").read_text())
    return Path(next(option["value"] for option in options if option["name"] == "mesa"))


@pytest.fixture(scope="session")
def harness(build_dir, mesa_dir):
    return Harness(build_dir, mesa_dir)


@pytest.fixture
def metakernels(harness, tmp_path):
    """Compiles and loads the text of module m."""
    def load(text, argument_sizes_B=None, c_flags=()):
        path = tmp_path / "m.grl"
        path.write_text(f'module m; kernel k <source="k.cl">\n{text}')
        return harness.load(compile_file(path, argument_sizes_B).c_text, tmp_path,
                            argument_sizes_B, c_flags)
    return load


@pytest.fixture(scope="session")
def grlc(root):
    """Runs scripts/grlc, checks its exit status, and returns the finished process."""
    def run(*arguments, status=0):
        done = subprocess.run([root / "scripts/grlc", *arguments], capture_output=True, text=True)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done
    return run
