# SPDX-License-Identifier: MIT
"""The back end for current Mesa. The suite grl_clc runs the code that it makes."""

import json
import os
import re
import subprocess
import sys

import pytest
from grlc_harness import GRL_DIR

KERNEL = """#include "portable.h"
%s
KERNEL(32)
put(const global uint *in, global uint *out, uint index)
{
   %s
}
"""


@pytest.fixture
def compile_kernel(current_mesa, tmp_path):
    """Returns the generated C, or the messages of a failure."""
    def run(body, *options, before="", status=0):
        (tmp_path / "k.cl").write_text(KERNEL % (before, body))
        done = subprocess.run(
            [sys.executable, GRL_DIR / "compile_kernels.py", tmp_path / "k.cl", "-o", tmp_path,
             "--mesa-clc", current_mesa / "mesa_clc", "--grl-clc", current_mesa / "grl_clc",
             *options], capture_output=True, text=True)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done.stderr if status else (tmp_path / "k.cl.c").read_text()
    return run


def test_each_platform_gets_its_binary(compile_kernel, tmp_path):
    platforms = ["dg2", "mtl", "lnl", "bmg", "ptl"]
    c_text = compile_kernel("out[index] = in[lane_id()];", "--lanes=32",
                            *(f"--platform={name}" for name in platforms))
    hashes = dict(re.findall(r'GRL_PLATFORM_(\w+)\] = \{\s*"put", "k.cl", "(\w+)"', c_text))
    assert list(hashes) == [name.upper() for name in platforms]
    assert len({hashes["DG2"], hashes["LNL"], hashes["PTL"]}) == 3
    assert c_text.count(".lanes = 32,") == c_text.count("{{32, 8}, {40, 8}, {48, 4}}") == 5
    described = json.loads((tmp_path / "k.cl.json").read_text())["kernels"]["put"]
    assert described["argument_sizes_B"] == [8, 8, 4]


def test_nested_structs_stay_in_registers(compile_kernel):
    """From version 17, LLVM reaches their first members by casts."""
    before = """struct box { float low[3], high[3]; };
                struct node { struct box box; uint count; };
                INLINE void grow(struct node *n, uint x) { n->box.low[0] += x; n->count++; }"""
    body = """struct node n = *(const global struct node *)in;
              for (uint i = 0; i < index; i++) grow(&n, in[i]);
              *(global struct node *)out = n;"""
    assert ".scratch_B = 0," in compile_kernel(body, before=before)


def test_a_struct_passed_by_value_stays_in_registers(compile_kernel):
    """Mesa casts its pointer to uint64_t, which is also the type of its first member."""
    before = """struct job { ulong out; uint value; };
KERNEL(32)
by_value(struct job job) { *(global uint *)job.out = job.value; }"""
    assert compile_kernel("", before=before).count(".scratch_B = 0,") == 2


def test_stores_stay_on_their_side_of_a_barrier(current_mesa, tmp_path):
    def messages(between):
        (tmp_path / "k.cl").write_text(f"""
            kernel __attribute__((reqd_work_group_size(64, 1, 1))) void put(global uint2 *out) {{
               global uint *own = (global uint *)&out[get_local_id(0)];
               own[0] = 1; {between} own[1] = 2;
            }}""")
        subprocess.run([current_mesa / "mesa_clc", "k.cl", "-o", "k.spv", "--", "-cl-std=cl2.0"],
                       cwd=tmp_path, check=True)
        listing = subprocess.run([current_mesa / "grl_clc", "k.spv", "put", "dg2"], cwd=tmp_path,
                                 env={**os.environ, "INTEL_DEBUG": "cs"}, capture_output=True,
                                 text=True, check=True).stderr.rpartition("Native code")[2]
        return re.findall(r"(?<=\( )store|barrier", listing)

    assert messages("") == ["store"]
    assert messages("barrier(CLK_GLOBAL_MEM_FENCE);") == ["store", "barrier", "store"]


@pytest.mark.parametrize("before, body, expected", [
    ("", "uint unused;", "k.cl:6:9: error: unused variable"),
    ("uint absent(uint);", "*out = absent(index);", "function 'absent' is not defined"),
    ("", "*out = cbrt((float)index);", "There is no libclc"),
    ("", "uint a[300]; for (uint i = 0; i < index; i++) a[i] = in[i]; *out = a[*in];",
     "keeps a private array in scratch memory"),
])
def test_bad_kernel(compile_kernel, before, body, expected):
    assert expected in compile_kernel(body, before=before, status=1)
