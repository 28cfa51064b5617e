# SPDX-License-Identifier: MIT
"""Intel's own OpenCL compiler takes every kernel, as `--device opencl` would give it to that."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
FOLDERS = [SOURCE / part / folder for part in ("intel/vulkan/grl", "render")
           for folder in ("gpu", "include")]
FILES = sorted(path for folder in FOLDERS for path in folder.glob("*.cl"))

pytestmark = pytest.mark.skipif(not shutil.which("ocloc"),
                                reason="no ocloc, which is in Debian 12's intel-opencl-icd")


def intel_standard():
    program = (SOURCE / "intel/sim/opencl/program.c").read_text()
    return re.search(r'VENDOR_INTEL \? "(CL[\d.]+)"', program)[1]


def ocloc(path, standard, folder, *more):
    options = " ".join([f"-cl-std={standard}", *(f'-I "{include}"' for include in FOLDERS)])
    return subprocess.run(["ocloc", "compile", "-file", path, "-device", "dg2-g10", "-options",
                           options, *more], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_compiles(path, tmp_path):
    done = ocloc(path, intel_standard(), tmp_path)
    if path.name == "refit.cl" and (done.returncode, done.stdout + done.stderr) == (1, ""):
        assert ocloc(path, intel_standard(), tmp_path, "-spv_only").returncode == 0
        pytest.skip("the back end exits without a word, though it takes each kernel alone")
    assert done.returncode == 0, done.stdout + done.stderr


def test_opencl_c_1_2_would_not_do(tmp_path):
    done = ocloc(FOLDERS[0] / "plan.cl", "CL1.2", tmp_path)
    assert done.returncode != 0 and "atomic_work_item_fence" in done.stdout
