# SPDX-License-Identifier: MIT
"""GRL_CAPTURE in anv, with the program of tests/vulkan/structures."""

import json
import os
import re
import subprocess

import pytest

from scenes import check_logged_rays


@pytest.fixture
def run(root, build_dir, tmp_path):
    """Captures the program's tests that match a pattern, and returns what it printed."""
    def capture(pattern, **variables):
        command = [root / "scripts/with-anv", build_dir / "tests/vulkan/structures/structures",
                   pattern]
        environment = {**os.environ, "GRL_CAPTURE": "game", "RAY_LOG": "rays.txt", **variables}
        done = subprocess.run(command, env=environment, cwd=tmp_path, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0 and "[       OK ]" in done.stdout, done.stdout[-4000:]
        return done.stdout
    return capture


@pytest.fixture
def game(tmp_path):
    return tmp_path / "game"


def events(report):
    return [f"{each['event']} {each['id']}" for each in report["structures"].values()]


def test_frames_validate_replay_and_give_the_programs_hits(run, grl, info, game, tmp_path):
    run("frames_*")
    report = info(game)
    assert events(report) == ["build 0", "compact 1", "build 2", "build 3", "update 4", "build 5",
                              "update 6", "build 7", "update 8", "build 9"]
    assert {each["checked"] for each in report["structures"].values()} == {"inputs"}
    assert [each["name"][:5] for each in report["structures"].values() if each["live"]] == [
        "level", '"prop', "hero", "world"]
    assert "dangling" not in {finding["kind"] for finding in report["findings"]}

    check_logged_rays(grl, game, tmp_path / "rays.txt")
    grl("replay", game)
    grl("render", game, "-o", tmp_path / "a.png", "--mode", "instances", "--size", "16x16")


@pytest.mark.parametrize("pattern", [
    "build_from_every_vertex_format", "build_indirectly", "build_instances_from_pointers",
    "build_a_mix_in_one_command", "build_nothing", "build_with_inactive_triangles", "update_*",
    "copy_*", "secondary_builds", "resubmission_*"])
def test_every_kind_of_input_is_kept_as_it_was(run, grl, info, game, pattern):
    run(pattern)
    report = info(game)
    assert {each["checked"] for each in report["structures"].values()
            if each["event"] != "clone"} == {"inputs"}
    assert "dangling" not in {finding["kind"] for finding in report["findings"]}

    for build in json.loads(grl("replay", game, "--json").stdout)["builds"]:
        then = report["structures"][build["id"]]
        assert build["leaves"] == pytest.approx(then["leaves"], rel=0.02)


def test_deserialized_structures_are_linked(run, grl, info, game, tmp_path):
    run("serialize_both_levels_and_move_them")
    report = info(game)
    assert report["structures"][report["scene"]["id"]]["event"] == "deserialize"
    assert "dangling" not in {finding["kind"] for finding in report["findings"]}
    check_logged_rays(grl, game, tmp_path / "rays.txt")


def test_a_range_starts_with_what_is_live(run, grl, info, game, tmp_path):
    """The last frame's submission is the one that has the last event of a whole capture."""
    run("frames_*", GRL_CAPTURE="whole")
    last = info(tmp_path / "whole")["structures"][9]["submission"]
    assert "the capture is complete" in run("frames_*", GRL_CAPTURE_SUBMISSIONS=str(last),
                                            MESA_LOG_LEVEL="info")

    report = info(game)
    assert events(report) == ["build 0", "compact 1", "build 2", "build 3", "update 6", "build 7",
                              "update 8", "build 9"]
    assert [each["id"] for each in report["structures"].values() if each["live"]] == [1, 2, 8, 9]
    assert {each["checked"] for each in report["structures"].values()} == {"inputs"}
    assert report["structures"][1]["name"] == "level"
    check_logged_rays(grl, game, tmp_path / "rays.txt")
    grl("replay", game)


def test_a_trigger_file_starts_the_count(run, info, game, tmp_path):
    run("frames_*", GRL_CAPTURE_TRIGGER="now")
    assert not game.exists()

    (tmp_path / "now").touch()
    run("frames_*", GRL_CAPTURE_TRIGGER="now")
    assert events(info(game)) == ["build 0"] and not (tmp_path / "now").exists()


def test_the_size_limit_leaves_a_whole_capture(run, grl, info, game):
    assert "reached its size limit" in run("frames_*", GRL_CAPTURE_MIB="0.03")
    report = info(game)
    assert report["valid"] and not report["complete"] and 2 < len(report["structures"]) < 10
    assert sum(path.stat().st_size for path in game.glob("[0-9]*")) <= 0.03 * 2 ** 20
    assert "stopped it early: it reached its size limit" in grl("info", game).stderr


def test_a_capture_stops_at_an_event_that_it_has_no_memory_for(run, info, game):
    """The second structure's 256 MiB fit once, but not twice."""
    assert "the capture stopped: no memory" in run("*_far_more_room", GPU_MEMORY_MIB="500")
    report = info(game)
    assert report["valid"] and not report["complete"] and events(report) == ["build 0"]


@pytest.mark.parametrize("variables, cause", [
    ({"GRL_CAPTURE_SUBMISSIONS": "9-2"}, "GRL_CAPTURE_SUBMISSIONS takes"),
    ({"GRL_CAPTURE_MIB": "4 GB"}, "GRL_CAPTURE_MIB takes"),
    ({"GRL_CAPTURE": "absent/game"}, "absent/game: the capture stopped: No such file"),
])
def test_a_wrong_setting_is_named_and_the_program_runs_on(run, game, variables, cause):
    assert cause in run("frame_outlives_*", **variables) and not game.exists()


def test_a_capture_is_never_replaced(run, game):
    run("frame_outlives_*")
    before = {path: path.read_bytes() for path in game.iterdir()}
    assert "already holds a capture" in run("frames_*")
    assert {path: path.read_bytes() for path in game.iterdir()} == before


def test_dangling_instances_are_pointed_out(run, info, game):
    run("frame_outlives_*")
    report = info(game)
    assert {finding["id"]: finding["message"].split(",")[0] for finding in report["findings"]
            if finding["kind"] == "dangling"} == {
        2: "2 of its instances point to no live structure", 1: "was destroyed"}


def test_a_missing_compaction_is_pointed_out(run, info, game, tmp_path):
    def uncompacted(capture):
        return [finding["id"] for finding in info(capture)["findings"]
                if finding["kind"] == "not_compacted"]

    run("copy_compacts")
    run("copy_compacts", GRL_CAPTURE="unfinished", GRL_CAPTURE_SUBMISSIONS="0")
    assert uncompacted(game) == [] and uncompacted(tmp_path / "unfinished") == [0]


def test_nothing_is_recorded_unless_it_is_asked_for(run, tmp_path):
    def walkers(name, **variables):
        run("frame_outlives_*", GRL_MODEL_COUNTERS=name, **variables)
        lines = (tmp_path / name).read_text().splitlines()
        return sum(json.loads(line)["walkers"] for line in lines)

    # Two kernels save each of the three builds.
    assert walkers("on") - walkers("off", GRL_CAPTURE="") == 6


def test_the_benchmark_gives_both_drivers_the_same_scene(run, root, grl_program, game):
    run("frames_*")
    report = json.loads(subprocess.check_output([
        root / "scripts/with-anv", grl_program, "bench", game, "--device",
        "model", "--runs", "1", "--work", "best,update,rays", "--json"]))

    assert len(report["rows"]) == 3 and all(row["vulkan_ms"] > 0 for row in report["rows"])
    assert [(row["differences"], row["speedup"]) for row in report["ray_rows"]] == [
        (0, pytest.approx(row["xe"] / row["vulkan"])) for row in report["ray_rows"]] != []


def test_no_build_leaves_every_structure_empty(run, info, game):
    run("frame_outlives_*", INTEL_DEBUG="bvh_no_build")
    assert [(each["leaves"], each["valid"]) for each in info(game)["structures"].values()] == [
        (0, True)] * 3


@pytest.mark.parametrize("builder, middle", [
    ("sah", ["lbvh_build_internal"]),
    ("fast", ["morton_generate", "morton_sort", "ploc_build_internal"]),
])
def test_u_trace_has_the_stages_of_a_build_and_a_copy(run, tmp_path, builder, middle):
    run("copy_in_a_one_time_*", GRL_CAPTURE="", GRL_DEBUG=builder, MESA_GPU_TRACES="print",
        MESA_GPU_TRACEFILE="trace")
    found = re.findall(r"^(\d+) .*intel_(begin|end)_as_(\w+)", (tmp_path / "trace").read_text(),
                       re.MULTILINE)

    stages = [(edge, stage) for stage in ["build_leaves", *middle, "encode"]
              for edge in ("begin", "end")]
    wanted = [("begin", "build"), *stages, ("end", "build"), ("begin", "copy"), ("end", "copy")]
    assert [(edge, stage) for _, edge, stage in found[:len(wanted)]] == wanted

    times = [int(time) for time, _, _ in found[1:1 + len(stages)]]
    assert times == sorted(times) and all(a < b for a, b in zip(times[::2], times[1::2]))
