# SPDX-License-Identifier: MIT
"""scripts/grlc on whole files: ours, Mesa's old ones, and damaged ones."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from grlc_harness import GENERATIONS, MEMORY, CompileError, compile_file

EXAMPLE = Path(__file__).parent / "gpu/example.grl"


@pytest.fixture(scope="module")
def old_files(mesa_dir):
    """As unpacked from Mesa's tarball."""
    return {path.name: path for path in (mesa_dir / "source/src/intel/vulkan/grl").rglob("*.grl")}


def test_old_files_are_accepted(grlc, old_files):
    assert len(old_files) == 19
    warnings = "".join(grlc("--check", "--library", old_files["libraries.grl"], path).stderr
                       for path in old_files.values())
    assert re.findall(r"(\w+\.grl:\d+):\d+: warning: (this \w+)", warnings) == [
        ("new_sah_builder.grl:606", "this load")]
    assert warnings.count("warning:") == 1


@pytest.mark.parametrize("platform", GENERATIONS)
def test_old_builder_keeps_its_post_syncs_and_semaphores(harness, old_files, tmp_path, platform):
    compiled = compile_file(old_files["new_sah_builder.grl"], None, [old_files["libraries.grl"]])
    calls = """
        void record(struct grl_batch *batch, uint64_t address) {
           grl_new_sah_builder_single_pass_binsah(batch, 0, 0, 0, 0, 0);
           grl_new_sah_builder_new_sah_build(
              batch, (struct grl_new_sah_builder_SAHBuildArgs){.p_scheduler = address});
           grl_new_sah_builder_new_sah_build_batchable(
              batch, (struct grl_new_sah_builder_SAHBuildArgsBatchable){.p_scheduler = address});
        }"""
    library = harness.load(compiled.c_text + calls, tmp_path)
    commands = harness.batch(platform).record(library.record, MEMORY).decode(tmp_path)
    assert sum(command.name == "MI_SEMAPHORE_WAIT" for command in commands) == 13
    assert sum(command.name == "COMPUTE_WALKER" and command.field("Operation") == "1"
               for command in commands) == 13


def test_our_files_have_no_warnings(grlc, root, build_dir):
    paths = [*(root / "src").rglob("*.grl"), EXAMPLE]
    for path in paths:
        folder = path.parent.parent
        grlc("--check", "--werror", "--compiled-kernels", build_dir / folder.relative_to(root),
             "-I", folder / "include", path)


def test_example_of_the_reference_is_the_tested_one(root):
    example = EXAMPLE.read_text()
    assert example[example.index("module"):example.index("\nmetakernel record_if")] in (
        root / "docs/language.md").read_text()


def test_output_is_written_whole_or_not_at_all(grlc, tmp_path):
    source = tmp_path / "m.grl"
    source.write_text("module m; metakernel f() { REG0 = 1; }")
    grlc("-o", tmp_path, source)
    before = {path: path.read_bytes() for path in tmp_path.glob("m.grl.*")}
    assert len(before) == 2

    source.write_text("module m; metakernel g() { } metakernel f() { REG0 = x; }")
    grlc("-o", tmp_path, source, status=1)
    source.write_text("module m; metakernel g() { }")
    assert "cannot write" in grlc("-o", tmp_path, "--depfile", tmp_path / "absent/m.d", source,
                                  status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path != source} == before


def test_output_never_replaces_a_special_file(grlc, tmp_path):
    source, pipe = tmp_path / "m.grl", tmp_path / "pipe"
    source.write_text("module m;")
    os.mkfifo(pipe)
    assert "not a regular file" in grlc("-o", tmp_path, "--depfile", pipe, source, status=1).stderr
    assert pipe.is_fifo() and set(tmp_path.iterdir()) == {source, pipe}


def test_full_standard_output_is_a_failure(root):
    with open("/dev/full", "w") as full:
        done = subprocess.run([root / "scripts/grlc", "/dev/stdin"], input="module m;", stdout=full,
                              stderr=subprocess.PIPE, text=True,
                              env={**os.environ, "PYTHONUNBUFFERED": ""})
    assert (done.returncode, done.stderr) == (1, "grlc: error: No space left on device\n")


def test_printed_c_names_a_header_by_the_bytes_of_its_path(root, tmp_path):
    directory = tmp_path / os.fsdecode(b"caf\xe9")
    directory.mkdir()
    (directory / "a.h").touch()
    (directory / "m.grl").write_text('module m; import "a.h";')
    assert bytes(directory / "a.h") in subprocess.check_output(
        [root / "scripts/grlc", directory / "m.grl"],
        env={**os.environ, "PYTHONIOENCODING": "utf-8:strict"})


def test_bad_invocations(grlc, tmp_path):
    assert "absent.grl: error: No such file" in grlc(tmp_path / "absent.grl", status=1).stderr
    assert "error: Is a directory" in grlc(tmp_path, status=1).stderr
    assert "usage: grlc" in grlc(status=2).stderr

    source = tmp_path / 'a"b.grl'
    source.write_text("module m; metakernel f(qword a) { semaphore_wait while (*a != 1); }")
    assert "C cannot include" in grlc("-o", tmp_path, source, status=1).stderr
    assert "--werror forbids warnings" in grlc("--werror", source, status=1).stderr


def test_file_from_a_windows_editor_gives_the_same_c(grlc, tmp_path):
    for name in ("example.grl", "example.h"):
        shutil.copy(EXAMPLE.with_name(name), tmp_path)
    clean = grlc(tmp_path / "example.grl").stdout
    for path in tmp_path.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert "grl_example_sum" in clean and grlc(tmp_path / "example.grl").stdout == clean


def test_damaged_files_get_a_diagnostic_or_compile(old_files, tmp_path):
    shutil.copy(EXAMPLE.with_name("example.h"), tmp_path)
    samples = [re.findall(r'//.*\n|"[^"]*"|\w+|[<>=!]=|<<|>>|\S', path.read_text())
               for path in (EXAMPLE, old_files["copy.grl"])]
    vocabulary = sum(samples, "atomic atomic_return goto not else sizeof [ ] ? : . ~ \0 é".split())
    rng = random.Random(1)
    refused = 0
    for _ in range(400):
        tokens = list(rng.choice(samples))
        start = rng.randrange(len(tokens))
        tokens[start:start + rng.randrange(3)] = rng.sample(vocabulary, rng.randrange(3))
        (tmp_path / "m.grl").write_text(" ".join(tokens))
        try:
            compile_file(tmp_path / "m.grl", None, [old_files["libraries.grl"]])
        except CompileError as error:
            assert re.search(r"m\.grl:\d+:\d+: error: ", str(error))
            refused += 1
    assert 0 < refused < 400
