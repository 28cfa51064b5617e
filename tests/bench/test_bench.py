# SPDX-License-Identifier: MIT
"""`grl bench` and bench/compare_drivers.py, on the model."""

import json
import math
import os
import subprocess

import pytest

QUICK = ["--device", "model", "--runs", "1"]
FRAMES = ["--inputs", "frame,frame-calls", "--shrink", "40"]

# Up to 512 triangles, every build takes the SAH builder.
SIDE = 24


@pytest.fixture
def hills(tmp_path):
    lines = [f"v {x} {3 * math.sin(x * z / 20)} {z}" for z in range(SIDE) for x in range(SIDE)]
    for first in (z * SIDE + x + 1 for z in range(SIDE - 1) for x in range(SIDE - 1)):
        lines += [f"f {first} {first + 1} {first + SIDE}",
                  f"f {first + 1} {first + SIDE + 1} {first + SIDE}"]
    path = tmp_path / "hills.obj"
    path.write_text("\n".join(lines))
    return path


def test_rows_are_the_builds_that_grl_build_makes(grl, hills):
    report = json.loads(grl("bench", hills, *QUICK, "--no-vulkan", "--profile", "--json").stdout)
    rows = {row["work"]: row for row in report["rows"]}
    assert list(rows) == ["sah", "fast", "update", "best", "fast-update"]

    for row in rows.values():
        assert row["valid"] and row["primitives"] == 2 * (SIDE - 1) ** 2
        assert sum(kernel["walkers"] for kernel in row["kernels"].values()) == row["walkers"]
    for builder in "best", "sah", "fast":
        built = json.loads(grl("build", hills, "--builder", builder, "--json").stdout)
        assert rows[builder]["cost"] == pytest.approx(built["cost"], rel=0.02)
        assert rows[builder]["reserved_bytes"] == built["reserved_bytes"]
    for update, build in ("update", "sah"), ("fast-update", "fast"):
        assert rows[update]["cost"] == pytest.approx(rows[build]["cost"], rel=0.05)
        assert rows[update]["scratch_bytes"] < rows[build]["scratch_bytes"]


def test_a_profile_counts_each_kernel_by_line(grl, hills):
    command = ["bench", hills, *QUICK, "--no-vulkan", "--profile", "--work", "sah"]
    kernels = json.loads(grl(*command, "--json").stdout)["rows"][0]["kernels"]
    for kernel in kernels.values():
        total = kernel["eu_instructions"] + kernel["polling_instructions"]
        assert sum(kernel["lines"].values()) == total
        assert kernel["l3_bytes"] >= 64 * kernel["l1_misses"] > 0

    lines = kernels["split_level"]["lines"]
    assert any(line.startswith("sah_top.cl:") for line in lines)
    assert f"      {max(lines, key=lines.get)} " in grl(*command).stdout


def test_rows_run_what_they_name(grl, hills):
    report = json.loads(grl("bench", hills, *QUICK, "--no-vulkan", "--profile", "--json").stdout)
    marks = {"split_level", "reinsert_crowns", "cluster_leaves", "refit_quads"}
    assert {row["work"]: marks & set(row["kernels"]) for row in report["rows"]} == {
        "best": {"split_level", "reinsert_crowns"}, "sah": {"split_level"},
        "fast": {"cluster_leaves"}, "update": {"refit_quads"}, "fast-update": {"refit_quads"}}


@pytest.mark.parametrize("builder", ["best", "sah", "fast"])
def test_one_builder_can_be_chosen(grl, hills, builder):
    report = json.loads(grl("bench", hills, *QUICK, "--no-vulkan", "--builder", builder,
                            "--work", "best,sah,fast,update", "--json").stdout)
    assert [row["work"] for row in report["rows"]] == [builder]


def test_paths_fetch_more_blocks_in_a_deeper_tree(grl, hills, tmp_path):
    """A flat triangle is a root and a leaf, and rays that start in its plane fetch both."""
    triangle = tmp_path / "triangle.obj"
    triangle.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    report = json.loads(grl("bench", triangle, hills, *QUICK, "--no-vulkan", "--work", "sah",
                            "--json").stdout)
    one, many = report["rows"]
    assert 1 < one["path_blocks"] <= 2
    assert many["depth"] < many["path_blocks"] < 2 * many["cost"]


def test_validating_every_run_gives_the_same_trees(grl, hills):
    def rows(validate):
        return json.loads(grl("bench", hills, "--device", "model", "--runs", 3, "--no-vulkan",
                              "--work", "sah,fast,update", "--validate", validate,
                              "--json").stdout)["rows"]

    every, last = rows("all"), rows("last")
    assert [row["valid"] for row in every] == [True] * 3
    assert [row["cost"] for row in every] == pytest.approx([row["cost"] for row in last], rel=0.02)


def test_without_vulkan_our_side_is_printed_alone(grl, hills, tmp_path):
    environment = {**os.environ, "VK_DRIVER_FILES": str(tmp_path / "absent.json")}
    lines = grl("bench", hills, *QUICK, "--work", "fast", env=environment).stdout.splitlines()
    assert lines[1] == "Vulkan: not compared: there is no Vulkan driver"
    name, _, work, _, vulkan, ratio, *_ = lines[-1].split()
    assert (name, work, vulkan, ratio) == ("hills.obj", "fast", "-", "-")


def test_rays_have_a_table_of_their_own(grl, hills):
    lines = grl("bench", hills, *QUICK, "--no-vulkan", "--work", "rays").stdout.splitlines()
    for line, rays in zip(lines[-2:], ["primary", "incoherent"]):
        name, kind, *speeds, vulkan, _, _ = line.split()
        assert (name, kind, len(speeds), vulkan) == ("hills.obj", rays, 5, "-")


def test_recording_is_timed_without_a_row(grl):
    report = json.loads(grl("bench", "--inputs", "recording", "--shrink", 10, *QUICK,
                            "--json").stdout)
    assert report["rows"] == []
    assert all(report[f"{name}recording_ms"] > 0 for name in ["", "frame_", "frame_calls_"])


def test_small_inputs_have_the_size_in_their_names(grl):
    report = json.loads(grl("bench", "--inputs", "piece-100,piece-1000", *QUICK, "--no-vulkan",
                            "--work", "fast-update", "--json").stdout)
    assert [(row["input"], row["primitives"], row["valid"]) for row in report["rows"]] == [
        ("piece-100", 100, True), ("piece-1000", 1000, True)]


def test_a_frame_is_the_same_work_in_one_call_and_in_many(grl):
    report = json.loads(grl("bench", *FRAMES, "--device", "model", "--runs", 1, "--no-vulkan",
                            "--work", "fast,update,rays", "--validate", "all", "--profile",
                            "--json").stdout)
    one, each = report["rows"]
    assert (one["input"], each["input"], report["ray_rows"]) == ("frame", "frame-calls", [])
    assert one["valid"] and each["valid"] and one["primitives"] == each["primitives"]
    assert one["cost"] == pytest.approx(each["cost"], rel=0.05)
    assert one["walkers"] == each["walkers"]
    assert one["kernels"]["copy_structure"]["walkers"] == 1


@pytest.mark.parametrize("arguments, status, cause", [
    (["absent.obj", *QUICK], 1, "absent.obj"),
    (["--device", "opencl:abacus"], 1, "abacus"),
    (["--inputs", "bunny,hare"], 2, "hare"),
    (["--work", "sah,"], 2, "''"),
    (["--runs", "0"], 2, "--runs"),
    (["--shrink", "41"], 2, "--shrink"),
])
def test_bad_input_names_its_cause(grl, arguments, status, cause):
    done = grl("bench", *arguments, status=status)
    assert cause in done.stderr and not done.stdout


def test_the_vulkan_side_runs_on_anv(root, grl_program, hills):
    command = [root / "scripts/with-anv", grl_program, "bench", hills]
    report = json.loads(subprocess.check_output([*command, *QUICK, "--json"]))
    assert "DG2" in report["vulkan_device"]
    for row in report["rows"]:
        assert row["ratio"] == pytest.approx(row["ms"] / row["vulkan_ms"])
    rows = {row["work"]: row for row in report["rows"]}
    for ours, theirs in ("best", "best"), ("best", "sah"), ("fast", "fast"):
        assert rows[theirs]["vulkan_reserved_bytes"] == rows[ours]["reserved_bytes"]

    assert [row["rays"] for row in report["ray_rows"]] == ["primary", "incoherent"]
    for row in report["ray_rows"]:
        assert row["speedup"] == pytest.approx(row["cwbvh"] / row["vulkan"])
        assert row["differences"] == 0


def test_the_vulkan_side_of_a_frame_is_valid_vulkan(root, grl_program):
    """anv has our builder, so it asks for what the runner does, compacted copies included."""
    layer = "VK_LAYER_KHRONOS_validation"
    done = subprocess.run([root / "scripts/with-anv", grl_program, "bench",
                           *FRAMES, "--device", "model", "--runs", "2", "--work", "fast", "--json"],
                          env={**os.environ, "VK_INSTANCE_LAYERS": layer,
                               "VK_LOADER_DEBUG": "layer"}, capture_output=True, text=True)
    assert done.returncode == 0 and f'Insert instance layer "{layer}"' in done.stderr, done.stderr
    assert "Validation" not in done.stdout
    for row in json.loads(done.stdout)["rows"]:
        assert row["valid"] and row["vulkan_ms"] > 0
        assert row["vulkan_scratch_bytes"] == row["scratch_bytes"]
        assert row["vulkan_reserved_bytes"] == pytest.approx(row["reserved_bytes"], rel=0.01)


def test_counts_through_anv_are_those_of_the_runner(root, grl, hills):
    command = [root / "bench/compare_drivers.py", "--driver", "grl", "--json", hills]
    rows = json.loads(subprocess.check_output(command))
    assert [row["input"] for row in rows] == ["hills.obj"] * 4 + ["slices"] * 3

    built = json.loads(grl("build", hills, "--json").stdout)
    assert rows[0]["walkers"] == built["walkers"]
    assert rows[0]["eu_instructions"] == pytest.approx(built["eu_instructions"], rel=0.1)
    assert rows[0]["compacted_B"] == pytest.approx(built["compacted_bytes"], rel=0.05)
    assert 0 < rows[0]["hits"] == rows[1]["hits"] < rows[0]["rays"] < rows[0]["ray_blocks"]

    # The slices leave out only the last few triangles.
    assert 0.9 * rows[0]["hits"] < rows[4]["hits"] == rows[6]["hits"] <= rows[0]["hits"]


def test_a_frame_through_anv_is_the_work_of_the_runner(root, grl):
    command = [root / "bench/compare_drivers.py", "--driver", "grl", "--frame", "--frame-calls",
               "--shrink", "40", "--work", "fast", "--json"]
    counted = json.loads(subprocess.check_output(command))
    timed = json.loads(grl("bench", *FRAMES, *QUICK, "--no-vulkan", "--work", "fast", "--profile",
                           "--json").stdout)["rows"]

    assert [row["input"] for row in counted] == ["frame", "frame-calls"]
    assert 0 < counted[0]["hits"] == counted[1]["hits"]
    for ours, row in zip(timed, counted):
        instructions = sum(kernel["eu_instructions"] for kernel in ours["kernels"].values())
        assert row["eu_instructions"] == pytest.approx(instructions, rel=0.1)
        assert row["compacted_B"] == pytest.approx(ours["compacted_bytes"], rel=0.02)
