# SPDX-License-Identifier: MIT
"""Kernels through intel_clc, and dispatches checked against them."""

import re
import subprocess
import sys

import pytest
from grlc_harness import GRL_DIR

KERNEL = """#include "portable.h"
KERNEL(32)
put(const global uint *in, global uint *out, uint index)
{
   %s
}
"""
COPY = "out[index] = in[lane_id()];"
PRIVATE_ARRAY = "uint a[300]; for (uint i = 0; i < index; i++) a[i] = in[i]; *out = a[*in];"
DECLARATION = 'module m; kernel_module x ("k.cl") { kernel put; }\n'


@pytest.fixture
def compile_kernels(mesa_dir, tmp_path):
    """Returns the messages."""
    def run(text, *options, status=0):
        (tmp_path / "k.cl").write_text(text)
        done = subprocess.run(
            [sys.executable, GRL_DIR / "compile_kernels.py", tmp_path / "k.cl", "-o", tmp_path,
             "--intel-clc", mesa_dir / "build/src/intel/compiler/intel_clc",
             "--cache", mesa_dir / "clc-cache", *options], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        assert (tmp_path / "k.cl.c").exists() == (status == 0)
        return done.stderr
    return run


def test_each_platform_gets_its_binary(compile_kernels, tmp_path):
    platforms = ["dg2", "mtl", "lnl", "bmg", "ptl"]
    assert compile_kernels(KERNEL % COPY, *(f"--platform={name}" for name in platforms)) == ""
    hashes = dict(re.findall(r'GRL_PLATFORM_(\w+)\] = \{\s*"put", "k.cl", "(\w+)"',
                             (tmp_path / "k.cl.c").read_text()))
    assert list(hashes) == [name.upper() for name in platforms]
    assert len({hashes["DG2"], hashes["LNL"], hashes["PTL"]}) == 3


def test_lanes_choose_the_simd_width_and_headers_are_dependencies(compile_kernels, tmp_path):
    compile_kernels(KERNEL % COPY, "--lanes=32", "--depfile", tmp_path / "k.d")
    assert ".lanes = 32," in (tmp_path / "k.cl.c").read_text()
    assert re.findall(r"\w+\.h\b", (tmp_path / "k.d").read_text()) == ["portable.h", "grl_shared.h"]


@pytest.mark.parametrize("platform, values, lanes",
                         [("dg2", 1, 16), ("bmg", 1, 32), ("bmg", 80, 16)])
def test_wide_kernel_has_32_lanes_from_xe2_unless_it_spills(compile_kernels, tmp_path, platform,
                                                            values, lanes):
    body = "".join(f"uint v{i} = atomic_inc(out + lane_id() + {i});" for i in range(values))
    body += "".join(f"atomic_add(out + lane_id(), v{i});" for i in range(values))
    assert compile_kernels(KERNEL % body, "--wide", "--platform", platform) == ""
    assert f".lanes = {lanes}," in (tmp_path / "k.cl.c").read_text()


@pytest.mark.parametrize("function, reads", [
    ("get_global_id(0)", False), ("get_global_size(0)", True), ("get_global_linear_id()", True)])
def test_kernel_that_needs_the_group_counts_is_given_them(grlc, tmp_path, function, reads):
    (tmp_path / "k.cl").write_text(KERNEL % f"*out = {function};")
    (tmp_path / "m.grl").write_text(
        DECLARATION + "metakernel f(qword a) { dispatch put(load_dword(a), 2, 1) args(a, a, 0); }")
    c_text = grlc("--compile-kernels", tmp_path / "m.grl").stdout
    assert (".reads_group_counts = true" in c_text) == reads


def test_scratch_needs_a_reason(compile_kernels):
    message = compile_kernels(KERNEL % PRIVATE_ARRAY, status=1)
    assert re.search(r"k.cl:3:1: error: kernel 'put' .* in scratch memory on dg2", message)
    compile_kernels(KERNEL % PRIVATE_ARRAY, "--allow-scratch", "put", "it sorts in private")


@pytest.mark.parametrize("probe_status, lanes, severity",
                         [(0, 16, "error"), (1, 16, "warning"), (0, 32, "warning")])
def test_spill_is_an_error_only_with_the_tuned_clang_and_lanes(compile_kernels, mesa_dir, tmp_path,
                                                               probe_status, lanes, severity):
    """The wrapper answers the probe for clang's version, and reports any scratch as a spill."""
    wrapper = tmp_path / "intel_clc"
    wrapper.write_text(f"""#!/bin/sh
        [ "$4" = put ] || [ {probe_status} = 0 ] || exit 1
        sed -i /^#error/d "$8"
        '{mesa_dir}/build/src/intel/compiler/intel_clc' "$@" | sed 's/spilled = 0/spilled = 2/'""")
    wrapper.chmod(0o755)
    assert f"k.cl:3:1: {severity}: kernel 'put' spills" in compile_kernels(
        KERNEL % PRIVATE_ARRAY, "--intel-clc", wrapper, f"--lanes={lanes}",
        status=int(severity == "error"))


def test_the_cache_spares_only_what_has_not_changed(compile_kernels, mesa_dir, tmp_path):
    wrapper, log = tmp_path / "intel_clc", tmp_path / "log"

    def runs(text, *options):
        log.write_text("")
        compile_kernels(text, "--intel-clc", wrapper, *options)
        return len(log.read_text()), (tmp_path / "k.cl.c").read_text()

    script = f"""#!/bin/sh
        echo >>'{log}'
        exec '{mesa_dir}/build/src/intel/compiler/intel_clc' "$@"\n"""
    wrapper.write_text(script)
    wrapper.chmod(0o755)
    count, first = runs(KERNEL % COPY)
    assert count == 1 and runs(KERNEL % COPY) == (0, first)
    for changed in runs(KERNEL % "*out = index;"), runs(KERNEL % COPY, "--lanes=32"):
        assert changed[0] == 1 and changed[1] != first
    wrapper.write_text(script + "# Another build.\n")
    assert runs(KERNEL % COPY) == (1, first)


@pytest.mark.parametrize("text, expected", [
    (KERNEL % "uint unused;", "k.cl:5:9: error: unused variable"),
    ("void helper(void) { }", "no line starts a kernel"),
    ('#include "k.cl"', "k.cl:1:1: error: k.cl includes itself"),
    ('\n#include "absent.h"', "k.cl:2:1: error: cannot find 'absent.h'"),
])
def test_bad_kernel_file(compile_kernels, text, expected):
    assert expected in compile_kernels(text, status=1)


def test_dispatch_is_checked_against_the_build(compile_kernels, grlc, tmp_path):
    def check(text, status):
        (tmp_path / "m.grl").write_text(text)
        return grlc("--check", "--compiled-kernels", tmp_path, "--library", tmp_path / "l.grl",
                    tmp_path / "m.grl", status=status).stderr

    (tmp_path / "l.grl").write_text('library l { default "l.cl"; }')
    assert "m.grl:1:45: error: k.cl has not been compiled" in check(DECLARATION, 1)
    compile_kernels(KERNEL % COPY)
    assert "k.cl has no kernel 'get'" in check(DECLARATION.replace("put", "get"), 1)
    assert "compiled without --link" in check(DECLARATION.replace("}", "links l; }"), 1)

    body = DECLARATION + ("metakernel f(qword a, qword b) { dispatch put(1, 1, 1) args(a, b, %s);"
                          "%s }")
    assert "m.grl:2:67: error: kernel 'put' takes 4 bytes" in check(body % ("a", ""), 1)
    assert "this load depends" in check(body % (1, "REG0 = load_dword(b);"), 0)
    assert check(body % (1, "REG0 = load_dword(a);"), 0) == ""


def test_kernels_are_compiled_with_their_library_on_request(grlc, tmp_path):
    (tmp_path / "l.grl").write_text('library l { default "absent.cl"; fallback "l.cl"; }')
    (tmp_path / "l.cl").write_text("uint twice(uint x) { return 2 * x; }")
    (tmp_path / "k.cl").write_text(KERNEL % "*out = twice(index);")
    (tmp_path / "m.grl").write_text(DECLARATION.replace("}", "links l; }")
                                    + "metakernel f(qword a) { dispatch put(1, 1, 1) args(a); }")
    assert "takes 3 arguments, not 1" in grlc("--compile-kernels", "--library", tmp_path / "l.grl",
                                              tmp_path / "m.grl", status=1).stderr


def test_the_debug_compiler_adds_lines_to_the_same_code(compile_kernels, build_dir, tmp_path):
    """One cache serves both compilers, so each gets a text of its own."""
    text = (GRL_DIR / "gpu/collapse.cl").read_text()
    outputs = []
    for options in [], ["--debug-clc", build_dir / "src/intel/tools/debug_clc/debug_clc"]:
        compile_kernels(f"{text}/* {len(options)} */\n", *options)
        outputs.append((tmp_path / "k.cl.c").read_text())
    assert re.sub(r" *\.lines = .*\n", "", outputs[1]) == outputs[0]
    assert re.search(r"\.lines = .* \w+\.h:\d+ < k\.cl:\d+\\012", outputs[1])


def test_only_the_debug_compiler_takes_printf(compile_kernels, build_dir, tmp_path):
    text = KERNEL % 'printf("%u", index);'
    compile_kernels(text, "--debug-clc", build_dir / "src/intel/tools/debug_clc/debug_clc")
    (tmp_path / "k.cl.c").unlink()
    assert "printf() cannot be used" in compile_kernels(text, status=1)
