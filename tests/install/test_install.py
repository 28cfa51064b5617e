# SPDX-License-Identifier: MIT
"""Installs the build into a temporary directory, and uses only what is there."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

MESH = "/usr/share/glmark2/models/cube.3ds"
GROFF = ["groff", "-ww", "-man", "-Tascii", "-P-cbou", "-rLL=500n"]

KERNEL = """#include "portable.h"
KERNEL(16) fill(global uint *to, uint value) { to[local_id()] = value; }
"""
METAKERNEL = """module mine;
kernel_module kernels ("mine.cl") { kernel fill; }
metakernel fill(qword to) { dispatch fill(1, 1, 1) args(to, 7); }
"""


class Installation:
    def __init__(self, root, build_dir, destdir):
        subprocess.run([root / "scripts/meson", "install", "-C", build_dir, "--no-rebuild",
                        "--quiet", "--strip", "--destdir", destdir], check=True)
        options = json.loads((build_dir / "meson-info/intro-buildoptions.json").read_text())
        value = {option["name"]: option["value"] for option in options}
        self.destdir = destdir
        self.bin, self.lib, self.man, self.data = (
            Path(f"{destdir}{Path(value['prefix'], value[name])}")
            for name in ("bindir", "libdir", "mandir", "datadir"))

    def run(self, *command, cwd=None, **variables):
        environment = {
            "PATH": f"{self.bin}:/usr/bin:/bin", "HOME": self.destdir, "LD_LIBRARY_PATH": self.lib,
            "PKG_CONFIG_PATH": self.lib / "pkgconfig", "PKG_CONFIG_SYSROOT_DIR": self.destdir,
            **variables,
        }
        done = subprocess.run(command, env=environment, cwd=cwd or self.destdir, text=True,
                              capture_output=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def compile(self, package, *arguments, cwd):
        flags = shlex.split(self.run("pkg-config", "--cflags", "--libs", package))
        self.run("cc", "-Wall", "-Werror", *arguments, *flags, cwd=cwd)


@pytest.fixture(scope="module")
def installed(root, build_dir, tmp_path_factory):
    return Installation(root, build_dir, tmp_path_factory.mktemp("destdir"))


def test_grl_builds_a_mesh(installed, tmp_path):
    installed.run("grl", "build", MESH, "-o", tmp_path / "cube.as")
    report = json.loads(installed.run("grl", "info", tmp_path / "cube.as", "--json"))
    assert (report["valid"], report["triangles"]) == (True, 12)


def test_the_example_builds_a_structure(installed, tmp_path):
    installed.compile("grl-runner", installed.data / "doc/grl/examples/tetrahedron.c", cwd=tmp_path)
    installed.run(tmp_path / "a.out", tmp_path / "out.as")
    report = json.loads(installed.run("grl", "info", tmp_path / "out.as", "--json"))
    assert (report["valid"], report["triangles"]) == (True, 4)


def test_the_library_needs_nothing_of_mesa(installed, tmp_path):
    (tmp_path / "empty.c").write_text("#include <grl.h>\nint main(void) { return 0; }\n")
    installed.compile("grl", "empty.c", "-Wl,--whole-archive", "-lgrl", "-Wl,--no-whole-archive",
                      cwd=tmp_path)


def test_the_runner_keeps_its_mesa_to_itself(installed):
    symbols = installed.run("nm", "-Dj", "--defined-only", installed.lib / "libgrl_runner.so")
    assert {name.split("_")[0] for name in symbols.split()} == {"opencl", "runner", "sim"}


def test_grlc_compiles_kernels_and_writes_c_that_compiles(installed, tmp_path):
    (tmp_path / "mine.cl").write_text(KERNEL)
    (tmp_path / "mine.grl").write_text(METAKERNEL)
    installed.run("grlc", "mine.grl", "--compile-kernels", "-o", ".", cwd=tmp_path)
    installed.compile("grl", "-c", "mine.grl.c", cwd=tmp_path)
    assert "grl_mine_fill" in installed.run("nm", tmp_path / "mine.grl.o")


def test_the_shims_pose_as_a_gpu(installed):
    script = "import os; print(os.major(os.fstat(os.open('/dev/dri/renderD128', 2)).st_rdev))"
    assert installed.run("python3", "-c", script, LD_LIBRARY_PATH=installed.lib / "grl",
                         LD_PRELOAD="libgrl_drm_shim.so:libintel_noop_drm_shim.so",
                         INTEL_STUB_GPU_PLATFORM="dg2") == "226\n"


def test_vulkaninfo_runs_under_the_script_and_as_the_shims_page_says(installed, root, build_dir):
    """It creates a device with every feature that the driver offers."""
    command = ["vulkaninfo", "--summary"]
    assert "(DG2)" in subprocess.check_output([root / "scripts/with-anv", *command], text=True)

    page = installed.run(*GROFF, installed.man / "man7/grl-drm-shim.7")
    synopsis = re.search(r"SYNOPSIS(.*)DESCRIPTION", page, re.DOTALL)[1]
    script = synopsis.replace("icd.json program", '"$0" "$@" 2>&1')
    assert "(DG2)" in installed.run("sh", "-c", script, build_dir / "anv/icd.json", *command)


def test_nothing_names_the_checkout(installed, root):
    checkout = re.escape(os.fsencode(root))
    absolute_path = re.compile(checkout + rb"/(?<![\w.]" + checkout + b"/)")
    for path in installed.destdir.rglob("*"):
        assert path.resolve().is_relative_to(installed.destdir)
        # Meson keeps a static library's debugging information.
        if path.is_file() and path.suffix != ".a":
            assert not absolute_path.search(path.read_bytes()), path


def test_manual_pages_format_cleanly_and_have_every_option(installed):
    pages = {page.name: installed.run(*GROFF, page) for page in installed.man.glob("man?/*")}
    assert sorted(pages) == ["grl-drm-shim.7", "grl.1", "grlc.1", "libgrl.3"]

    commands = re.findall(r"^  (\w+)", installed.run("grl", "--help"), re.MULTILINE)
    assert "build" in commands
    for command in [["grlc"], *(["grl", name] for name in commands)]:
        page = pages[f"{command[0]}.1"]
        assert " ".join(command) in page
        usage = installed.run(*command, "--help")
        for option in re.findall(r"--[\w-]+", usage):
            assert option in page
        for option in re.findall(r"^ +(-[\w-]+)", usage, re.MULTILINE):
            assert re.search(f"^ +{option}", page, re.MULTILINE), f"{option} has no entry"
