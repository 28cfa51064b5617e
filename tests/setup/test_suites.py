# SPDX-License-Identifier: MIT
"""scripts/test, in a checkout whose build has left out every test program."""

import shutil
import subprocess
import sys

import pytest

PROJECT = """
root={root} build_dir={root}/build python={python}
say() {{ echo "$*" >&2; }}
build() {{ :; }}
install_packages() {{ :; }}
"""
PROGRAMS = {"meson.build": "test('a', program, suite : 'area')\n"}
PYTEST = {"test_a.py": "def test_a():\n    pass\n"}


@pytest.fixture
def run_suite(root, tmp_path):
    shutil.copytree(root / "scripts", tmp_path / "scripts")
    (tmp_path / "scripts/lib/project.sh").write_text(
        PROJECT.format(root=tmp_path, python=sys.executable))
    for folder in "build/meson-info", "tests/area":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "build/meson-info/intro-tests.json").write_text("[]")

    def run(files):
        for name, text in files.items():
            (tmp_path / "tests/area" / name).write_text(text)
        return subprocess.run([tmp_path / "scripts/test", "area"], capture_output=True, text=True)
    return run


@pytest.mark.parametrize("files", [PROGRAMS, PROGRAMS | PYTEST, {"meson.build": ""}],
                         ids=["programs", "programs and pytest", "nothing"])
def test_a_suite_without_its_programs_fails(run_suite, files):
    done = run_suite(files)
    assert done.returncode == 1 and "suite 'area' has no programs" in done.stderr


def test_a_suite_of_pytest_files_needs_none(run_suite):
    done = run_suite(PYTEST)
    assert done.returncode == 0 and done.stdout.endswith("1 passed, 0 failed\n")
