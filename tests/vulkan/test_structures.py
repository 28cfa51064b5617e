# SPDX-License-Identifier: MIT
"""The program in structures/, on each Mesa's anv with our folder."""

import json
import os
import re
import shutil
import subprocess

import pytest


@pytest.fixture
def structures(root, build_dir, tmp_path, mesa):
    """Runs the program's tests that match a pattern, and returns its standard output and error."""
    def run(pattern, *options, **environment):
        command = [root / "scripts/with-anv", "--mesa", mesa, *options,
                   build_dir / "tests/vulkan/structures/structures", pattern]
        variables = {"GRL_MODEL_RACES": "fault", **os.environ, **environment}
        done = subprocess.run(command, env=variables, cwd=tmp_path, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0, done.stdout[-4000:]
        assert "[       OK ]" in done.stdout and "SKIPPED" not in done.stdout
        return done.stdout
    return run


@pytest.fixture
def work_of(structures, tmp_path):
    """Runs tests, and returns the model's counters summed over all submissions."""
    def run(pattern, **environment):
        path = tmp_path / "counters"
        structures(pattern, GRL_MODEL_COUNTERS=str(path), **environment)
        submissions = [json.loads(line) for line in path.read_text().splitlines()]
        path.unlink()
        return {name: sum(each[name] for each in submissions) for name in ("walkers", "stalls")}
    return run


@pytest.mark.parametrize("group", ["build", "update", "copy", "serialize", "secondary", "batch",
                                   "conditional", "resubmission", "running_out_of_memory",
                                   "calls", "pipeline", "image", "swapchain", "fence", "queue",
                                   "sparse"])
def test_group(structures, group):
    structures(group + "_*")


@pytest.mark.parametrize("platform", ["mtl", "lnl", "bmg", "ptl"])
@pytest.mark.parametrize("group", ["update", "serialize", "pipeline", "image"])
def test_group_on_another_platform(structures, platform, group):
    structures(group + "_*", "--platform", platform)


def test_sparse_buffers_on_xe(structures):
    structures("sparse_*", "--platform", "bmg")


@pytest.mark.parametrize("platform, kernel_driver", [("dg2", "i915"), ("bmg", "xe")])
def test_a_fault_loses_the_device_and_says_why(structures, grl, tmp_path, platform, kernel_driver):
    output = structures("lost_device_*", "--platform", platform, TMPDIR=str(tmp_path))
    message = re.search("the software GPU stopped: (.*)", output)[1]
    assert "in the application's compute shader of the pipeline 'ray queries'" in output
    error_state = re.search("see 'grl decode (.*)'", output)[1]
    assert grl("decode", error_state).stdout.startswith(f"Fault: {message}\n   the dispatch at ")
    with open(error_state) as file:
        assert ("Xe Device Coredump" in file.readline()) == (kernel_driver == "xe")


@pytest.mark.parametrize("mesa", ["25.0"])
def test_secondaries_that_anv_would_copy(structures):
    """Current anv has no switch for this."""
    structures("secondary_*", ANV_DISABLE_SECONDARY_CMD_BUFFER_CALLS="true")


@pytest.mark.parametrize("platform", ["dg2", "mtl", "lnl", "bmg", "ptl"])
@pytest.mark.parametrize("queues", ["gc=1", "gc=0,c=1"])
def test_recording_and_submitting(structures, platform, queues):
    batches = structures("recording_*", "--no-op", platform, INTEL_DEBUG="bat",
                         INTEL_DECODE="-full", ANV_QUEUE_OVERRIDE=queues)
    assert "COMPUTE_WALKER" in batches and "unknown instruction" not in batches


def test_dumps_are_files_that_grl_reads(structures, grl, tmp_path):
    """The test submits one command buffer twice: three builds and an update of 200 triangles."""
    structures("resubmission_*", INTEL_DEBUG="bvh_blas")
    files = sorted((tmp_path / "bvh_dump").iterdir(), key=lambda path: int(path.stem[5:]))
    reports = [json.loads(grl("info", "--json", path).stdout) for path in files]
    assert [report["triangles"] for report in reports] == [200] + [30, 1500, 1500, 200] * 2
    assert files[1].read_bytes() != files[5].read_bytes()


def test_top_levels_are_dumped_on_request(structures, grl, tmp_path):
    structures("build_instances_from_pointers", INTEL_DEBUG="bvh_tlas")
    assert [path.name for path in (tmp_path / "bvh_dump").iterdir()] == ["tlas_0.as"]
    grl("info", tmp_path / "bvh_dump/tlas_0.as")


def test_a_builder_can_be_forced(work_of):
    walkers = {switch: work_of("copy_compacts", GRL_DEBUG=switch)["walkers"]
               for switch in ("", "sah", "fast")}
    assert walkers["sah"] != walkers["fast"] and walkers[""] in (walkers["sah"], walkers["fast"])


def test_calls_without_barriers_share_their_walkers(work_of):
    """A dump makes each call a recording of its own."""
    apart = work_of("calls_without_barriers_*", INTEL_DEBUG="bvh_tlas")["walkers"]
    assert work_of("calls_without_barriers_*")["walkers"] < apart / 2


def test_safe_waits_stall_more(work_of):
    assert (work_of("secondary_builds", GRL_DEBUG="safe-waits")["stalls"] >
            work_of("secondary_builds")["stalls"])


@pytest.mark.skipif(not shutil.which("gfxrecon-replay"), reason="Debian 13 has no gfxreconstruct")
def test_gfxreconstruct_replays_the_same_work(structures, root, tmp_path, mesa):
    """With one host thread, equal counts of instructions, bytes and blocks mean the same rays
    through the same structures."""
    captured, replayed, capture = (tmp_path / name for name in ("captured", "replayed", "c.gfxr"))
    output = structures("update_*", GRL_MODEL_THREADS="1", GRL_MODEL_COUNTERS=str(captured),
                        VK_INSTANCE_LAYERS="VK_LAYER_LUNARG_gfxreconstruct",
                        GFXRECON_CAPTURE_FILE=str(capture), GFXRECON_CAPTURE_FILE_TIMESTAMP="false",
                        GFXRECON_MEMORY_TRACKING_MODE="unassisted")
    output += subprocess.check_output(
        [root / "scripts/with-anv", "--mesa", mesa, "gfxrecon-replay", capture], text=True,
        env={"GRL_MODEL_RACES": "fault", **os.environ, "GRL_MODEL_THREADS": "1",
             "GRL_MODEL_COUNTERS": str(replayed)})
    assert "WARNING" not in output
    assert replayed.read_text() == captured.read_text()
    assert sum(json.loads(line)["rays"] for line in replayed.read_text().splitlines()) > 1000
