# SPDX-License-Identifier: MIT
"""A constant of the kernels that is changed too far fails to compile, with the reason."""

import re
import shutil
import subprocess
import sys

import pytest
from grlc_harness import GRL_DIR


@pytest.mark.parametrize("file, name, value, kernels, reason", [
    ("gpu/sah_segment.h", "BINS", 8, "sah_subtree.cl", "three bins must fit"),
    ("gpu/sah_subtree.cl", "GROUP", 32, "sah_subtree.cl", "places taken has a thread"),
    ("include/grl_sah.h", "GRL_SUBTREE_LEAVES", 1024, "sah_subtree.cl", "local memory"),
    ("gpu/sah_cells.h", "MOST_AXIS_BITS", 5, "sah_top.cl", "slabs must fit"),
    ("include/grl_sah.h", "GRL_CHUNK_LEAVES", 512, "sah_top.cl", "the records must fit"),
    ("include/grl_sort.h", "GRL_SORT_DIGIT_BITS", 7, "sort.cl", "the last pass must write"),
    ("include/grl_job.h", "GRL_FLAT_GROUP", 192, "leaves.cl", "power of two of rows"),
    ("include/grl_job.h", "GRL_TIERS", 3, "collapse.cl", "must hold the largest tree"),
    ("gpu/hploc.cl", "RADIUS", 16, "hploc.cl", "four bits for its distance"),
])
def test_a_changed_constant(mesa_dir, tmp_path, file, name, value, kernels, reason):
    folder = shutil.copytree(GRL_DIR, tmp_path / "grl")
    text, changes = re.subn(rf"(?m)^#define {name} .*", f"#define {name} {value}",
                            (folder / file).read_text())
    assert changes == 1
    (folder / file).write_text(text)

    done = subprocess.run(
        [sys.executable, folder / "compile_kernels.py", folder / "gpu" / kernels, "-o", tmp_path,
         "--intel-clc", mesa_dir / "build/src/intel/compiler/intel_clc"],
        capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search(f"error: static.assert.* failed.*{reason}", done.stderr), done.stderr
