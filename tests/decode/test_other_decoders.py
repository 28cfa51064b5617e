# SPDX-License-Identifier: MIT
"""The dump of a real build, in igt's decoder, in Mesa's and in ours."""

import os
import re
import subprocess

import pytest
from dumps import i915, listed_commands, read_buffers, xe


def output_of(*command, **environment):
    return subprocess.run(command, check=True, capture_output=True, text=True,
                          env={**os.environ, **environment}).stdout


def mesa_commands(text):
    """The address and name of each command that aubinator_error_decode printed, but for no-ops."""
    found = re.findall(r"^0x(\w+)(?: \(ACTHD\))?:  0x\w{8}:  (\w+)", text, re.MULTILINE)
    return {(int(address, 16), name) for address, name in found if name != "MI_NOOP"}


@pytest.fixture(scope="session")
def aubinator(root):
    """Builds Mesa's aubinator_error_decode, the first time."""
    script = 'source "$0"; need_mesa; need_mesa_target src/intel/tools/aubinator_error_decode'
    return output_of("bash", "-c", script, root / "scripts/lib/mesa.sh").strip()


@pytest.fixture(scope="session")
def listing(grl, build_dump):
    return grl("decode", build_dump).stdout


@pytest.fixture(scope="session")
def our_commands(listing):
    found = listed_commands(listing)
    commands = dict(found)
    assert len(commands) == len(found)
    assert {"COMPUTE_WALKER", "MI_MATH", "MI_BATCH_BUFFER_START"} <= set(commands.values())
    return commands


def test_every_walker_has_its_kernel_and_its_line(root, listing):
    assert listing.startswith("No hang")
    assert "UNKNOWN" not in listing and "not in the dump" not in listing

    walkers = re.findall(r"// (\S+):(\d+): (.*)\n(?:(?!   //).*\n)*?.*COMPUTE_WALKER +(\w+)\(",
                         listing)
    assert len(walkers) == listing.count("COMPUTE_WALKER") > 3
    for file, line, text, kernel in walkers:
        source = (root / "src/intel/vulkan/grl/gpu" / file).read_text().splitlines()
        assert source[int(line) - 1].strip() == text
        assert "dispatch" in text and kernel in "".join(source)


def test_kernels_are_known_by_their_code_alone(decode, build_dump, listing):
    """As in a dump of anv: no names, and no STATE_BASE_ADDRESS."""
    buffers = read_buffers(build_dump.read_text())
    batch = next(iter(buffers.values()))
    start = next(i for i, dword in enumerate(batch) if dword >> 16 == 0x6101)
    length = (batch[start] & 0xFF) + 2
    batch[start:start + length] = [0] * length

    def kernels(text):
        return re.findall(r"COMPUTE_WALKER +([\w ]+)\(", text)

    assert kernels(decode(i915(buffers))) == kernels(listing)


def test_stock_intel_error_decode_reads_the_dump(build_dump, our_commands):
    text = output_of("intel_error_decode", build_dump)
    assert "Detected GEN12 chipset" in text
    first = next(iter(our_commands))
    assert f"batch (rcs0) at 0x{first >> 32:08x}_{first & 0xFFFFFFFF:08x}" in text
    assert "MI_LOAD_REGISTER_IMM" in text and "decode failed" not in text


def test_the_preload_keeps_intel_error_decode_in_sync(root, build_dump, our_commands):
    text = output_of(root / "scripts/intel_error_decode", build_dump)
    assert not re.search("UNKNOWN|bad length|cut short", text, re.IGNORECASE)

    found = re.findall(r"^0x(\w{8}): .... 0x\w{8}: (\w+)", text, re.MULTILINE)
    assert {int(address, 16): name for address, name in found if name != "MI_NOOP"} == {
        address & 0xFFFFFFFF: name for address, name in our_commands.items() if name != "MI_NOOP"}


@pytest.mark.parametrize("form", ["ours", "xe"])
def test_mesa_agrees_on_every_command_that_it_reaches(aubinator, build_dump, our_commands, tmp_path,
                                                      form):
    if form == "xe":
        (tmp_path / "xe").write_text(xe(read_buffers(build_dump.read_text())))
    text = output_of(aubinator, build_dump if form == "ours" else tmp_path / "xe",
                     INTEL_DECODE="-full")
    assert "unknown instruction" not in text

    theirs = mesa_commands(text)
    assert "COMPUTE_WALKER" in {name for _, name in theirs}
    assert theirs <= our_commands.items()


def test_mesa_reads_the_coredump_of_a_platform_under_xe(aubinator, grl, xe_build_dump):
    text = output_of(aubinator, xe_build_dump, INTEL_DECODE="-full")
    assert "Detected GFX ver 200" in text and "**** Batch buffers ****" in text
    assert not re.search("unknown instruction|Failed to parse|Not expected", text)

    theirs = mesa_commands(text)
    assert "COMPUTE_WALKER" in {name for _, name in theirs}
    assert theirs <= set(listed_commands(grl("decode", xe_build_dump).stdout))


def test_an_unwritable_error_state_is_refused(grl, build_dump):
    error = grl("build", build_dump.parent / "mesh.obj", "--error-state", "/nonexistent/error",
                status=1).stderr
    assert "/nonexistent/error: " in error
