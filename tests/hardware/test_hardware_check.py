# SPDX-License-Identifier: MIT
"""scripts/hardware-check, on the software GPU and on made-up trees of sysfs."""

import gzip
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from common import Error
from hardware_check import run_limited
from hardware_machine import PLATFORMS, Gpu, KernelDumps, choose_gpu, intel_gpus
from hardware_report import Result, compare_hits


@pytest.fixture
def check(root, tmp_path):
    """Returns the finished process, and the report or None."""
    def run(*arguments, before=(), **variables):
        done = subprocess.run([*before, root / "scripts/hardware-check", *arguments], cwd=tmp_path,
                              env={**os.environ, **variables}, capture_output=True, text=True)
        report = tmp_path / "grl-hardware-report.txt"
        return done, report.read_text() if report.exists() else None
    return run


@pytest.fixture
def probe_names(build_dir):
    program = build_dir / "tests/hardware/probes-dg2"
    return subprocess.check_output([program, "--list"], text=True).split()


def only(*patterns):
    return [f"--only={pattern}" for pattern in patterns]


def statuses(report):
    lines = report.split("\n\n")[2].splitlines()
    return {line.split()[1].removesuffix(":"): line.split()[0] for line in lines}


def test_it_reports_a_hang_and_a_fault_and_goes_on(check, build_dir, tmp_path, current_mesa):
    planted = shlex.quote(str(build_dir / "tests/hardware/planted"))
    done, report = check("--model=bmg", f"--run={planted} bmg hang", f"--run={planted} bmg fault",
                         "--run=exit 3", "--run=test -d ../" + shlex.quote(tmp_path.name),
                         *only("run/*", "probe/compute/quad_delta", "test/plain/conditional",
                               "time/tlas/grl"))
    assert done.returncode == 1, done.stderr
    assert "SOFTWARE GPU posing as bmg" in report.splitlines()[0]
    assert statuses(report) == {
        "device": "passed", "probe/compute/quad_delta": "passed",
        "test/plain/conditional": "passed",
        "run/1": "HANG", "run/2": "FAULT", "run/3": "FAILED", "run/4": "passed",
        "time/tlas/grl": "passed"}

    assert re.search(r"planted.grl:\d+: semaphore_wait while \(\*sync != 7\)", report)
    assert re.search("Fault: .*0xdead0000000", report)
    assert re.search(r"^tlas +update +grl +\d", report, re.M)
    dumps = sorted(tmp_path.glob("*.gz"))
    assert [path.name in report for path in dumps] == [True, True]
    assert b"Xe Device Coredump" in gzip.decompress(dumps[0].read_bytes())


def test_the_path_for_real_gpus_with_a_shim_for_the_kernel(check, root):
    done, report = check("--mesa=25.0", *only("probe/graphics/leaf_mask"),
                         before=[root / "scripts/with-anv"])
    assert done.returncode == 0, done.stderr
    assert "SOFTWARE GPU posing as dg2" in report.splitlines()[0]
    assert "DRIVER=i915" in report


def test_a_step_that_never_ends_is_ended_with_its_children(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert run_limited(["sh", "-c", "sleep 1000 >pipe & wait"], os.environ, tmp_path, 1)[0] is None

    # This would block for as long as the child lived.
    os.set_blocking(reader, True)
    assert os.read(reader, 1) == b""


@pytest.mark.parametrize("platform, mesa", [("dg2", "25.0"), ("ptl", "current")], indirect=["mesa"])
def test_every_probe_passes(root, build_dir, probe_names, platform, mesa):
    program = f"tests/hardware/probes-{platform}"
    subprocess.run(["bash", "-c", 'source scripts/lib/project.sh; build "$0"', program], cwd=root,
                   check=True)
    subprocess.run([root / "scripts/with-anv", "--mesa", mesa, "--platform", platform,
                    build_dir / program, *probe_names],
                   env={**os.environ, "GRL_MODEL_RACES": "fault"}, check=True)


def test_every_probe_fails_on_a_gpu_that_does_nothing(root, build_dir, probe_names):
    script = 'for probe; do "$0" "$probe" || echo "$probe: $?"; done'
    done = subprocess.run([root / "scripts/with-anv", "--no-op", "dg2", "sh", "-c", script,
                           build_dir / "tests/hardware/probes-dg2", *probe_names],
                          capture_output=True, text=True)
    assert done.stdout.splitlines() == [f"{name}: 1" for name in probe_names]


def test_the_manual_lists_the_probes(root, probe_names):
    page = (root / "docs/hardware.md").read_text().partition("## Assumptions")[2]
    assert re.findall(r"^\| `(\w+)` \|", page, re.M) == probe_names


def test_other_gpus_are_hidden(root, build_dir):
    script = 'LD_PRELOAD=libgrl_one_gpu.so:$LD_PRELOAD GRL_RENDER_NODE=/dev/dri/renderD191 "$0"'
    done = subprocess.run([root / "scripts/with-anv", "sh", "-c", script,
                           build_dir / "tests/hardware/probes-dg2"], capture_output=True, text=True,
                          env={**os.environ, "LD_LIBRARY_PATH": build_dir / "tests/hardware"})
    assert done.returncode == 1 and "no Vulkan device" in done.stderr


@pytest.mark.parametrize("arguments, status, message", [
    (["--gpu=/dev/null"], 1, "no Intel GPU that traces rays at /dev/null"),
    (["--model=bmg", "-o", "no/report"], 1, "no/report: cannot write"),
    (["--model=bmg", "-o", "."], 1, "not a plain file"),
    (["--model=bmg", "--deqp", "deqp-vk"], 1, "deqp-vk: there is no such file"),
    (["--model=skl"], 2, "invalid choice"),
    (["--timeout=0"], 2, "--timeout must be"),
])
def test_it_refuses_before_building(check, tmp_path, arguments, status, message):
    done, _ = check(*arguments, GRL_BUILD_DIR=tmp_path / "build", GRL_CACHE=tmp_path / "cache")
    assert done.returncode == status and message in done.stderr
    assert list(tmp_path.iterdir()) == []


def machine(folder, *ids):
    """Nodes are links to /dev/null and its kin, each of which has a number of its own."""
    for index, (name, (vendor, device)) in enumerate(zip(["null", "zero", "full"], ids)):
        node = folder / f"renderD{128 + index}"
        node.symlink_to(f"/dev/{name}")
        number = node.stat().st_rdev
        sysfs = folder / f"{os.major(number)}:{os.minor(number)}/device"
        sysfs.mkdir(parents=True)
        (sysfs / "vendor").write_text(f"{vendor:#06x}\n")
        (sysfs / "device").write_text(f"{device:#06x}\n")
    return intel_gpus(folder, folder)


def test_a_card_is_chosen_over_the_processors_gpu(tmp_path):
    gpus = machine(tmp_path, (0x8086, 0x7d67), (0x1002, 0x56a0), (0x8086, 0xe223))
    assert choose_gpu(gpus, None).node.name == "renderD130"
    assert choose_gpu(gpus, tmp_path / "renderD128").platform == "mtl"


def test_an_older_gpu_is_named_and_refused(tmp_path):
    with pytest.raises(Error, match="no Intel GPU that traces rays.*8086:a780"):
        choose_gpu(machine(tmp_path, (0x8086, 0xa780)), None)


def test_platforms_are_mesas(root):
    mesa = subprocess.check_output([root / "scripts/setup", "--mesa"], text=True).strip()
    chips = re.findall(r"^CHIPSET\((\w+), *([a-z0-9]+)",
                       Path(mesa, "source/include/pci_ids/iris_pci_ids.h").read_text(), re.M)
    assert len(chips) > 200
    for pci_id, family in chips:
        family = {"atsm": "dg2", "arl": "mtl"}.get(family, family)
        assert Gpu(Path(), Path(), int(pci_id, 16)).platform == (
            family if family in PLATFORMS.values() else None), pci_id


@pytest.mark.parametrize("name, at_first", [("drm/card1/error", b"No error state collected\n"),
                                            ("devcoredump/data", None),
                                            ("devcoredump/data", b"another program's")])
def test_a_dump_of_the_kernel_is_taken_once_and_left_there(tmp_path, name, at_first):
    path = tmp_path / name
    path.parent.mkdir(parents=True)
    if at_first:
        path.write_bytes(at_first)
    dumps = KernelDumps(Gpu(Path(), tmp_path, 0xe20b))
    assert dumps.take_new()[0] == []

    path.write_bytes(b"a hang")
    assert dumps.take_new() == ([b"a hang"], [])
    found, notes = dumps.take_new()
    assert found == [] and f"sudo tee {path}" in notes[0]
    assert path.read_bytes() == b"a hang"


@pytest.mark.parametrize("hits, status", [(5001, "passed"), (5100, "FAILED")])
def test_the_drivers_must_agree_on_hits(hits, status):
    results = [Result(f"time/bunny/{driver}", "passed",
                      json.dumps({"work": "sah", "primary": {"count": 10000, "hits": count}}))
               for driver, count in [("grl", 5000), ("stock", hits)]]
    assert [result.status for result in compare_hits(results)] == [status]
