# SPDX-License-Identifier: MIT
"""scripts/with-anv's command line."""

import re
import subprocess

import pytest


@pytest.mark.parametrize("arguments, message", [
    ([], "no command"),
    (["--driver"], "--driver needs a value"),
    (["--driver", "radv", "true"], "unknown driver radv"),
    (["--no-op", "skl", "true"], "unknown platform skl"),
    (["--driver", "old-grl", "--no-op", "lnl", "true"], "for dg2 only"),
    (["--platform", "dg2 mtl", "true"], "unknown platform dg2 mtl"),
    (["--mesa", "26.1", "true"], "unknown Mesa 26.1"),
    (["--mesa", "current", "--driver", "old-grl", "true"], "in Mesa 25.0 only"),
    (["--fast", "true"], "unknown option --fast"),
])
def test_wrong_usage(root, arguments, message):
    done = subprocess.run([root / "scripts/with-anv", *arguments], capture_output=True, text=True)
    assert done.returncode == 2 and message in done.stderr


def test_the_command_gets_its_arguments_and_gives_the_status(root):
    done = subprocess.run([root / "scripts/with-anv", "sh", "-c", 'echo "$0"; exit 7', "a  b"],
                          capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (7, "a  b\n"), done.stderr


def test_each_mesa_gives_its_own_driver(root, mesa):
    done = subprocess.run([root / "scripts/with-anv", "--mesa", mesa, "vulkaninfo"],
                          capture_output=True, text=True)
    version = {"25.0": "25.0.", "current": "26."}[mesa]
    assert re.search(rf"driverInfo += Mesa {re.escape(version)}", done.stdout), done.stderr
    assert re.search(r"accelerationStructureIndirectBuild += true", done.stdout)
    assert "VK_KHR_xcb_surface" in done.stdout


def test_a_chip_without_kernels_keeps_current_mesas_builder(root, build_dir, current_mesa):
    """NVL-U traces rays, and only our builder has indirect builds."""
    command = [root / "scripts/with-anv", "--mesa", "current", "--no-op", "ptl", "env",
               "INTEL_STUB_GPU_DEVICE_ID=d741", "INTEL_FORCE_PROBE=d741"]
    features = subprocess.run([*command, "vulkaninfo"], capture_output=True, text=True).stdout
    assert re.search(r"accelerationStructure += true", features)
    assert re.search(r"accelerationStructureIndirectBuild += false", features)
    done = subprocess.run([*command, build_dir / "tests/vulkan/structures/structures",
                           "recording_*"], capture_output=True, text=True)
    assert done.returncode == 0 and "[       OK ]" in done.stdout, done.stdout + done.stderr
