# SPDX-License-Identifier: MIT
"""The capture of version 1, which anv wrote of the Vulkan tests' frames_of_a_game.

Never write it again: every later release must read it as it is.
"""

import json
import struct

import pytest

from scenes import FIXTURE, FIXTURE_RAYS, check_logged_rays, read_glb

HERO, WORLD = 8, 9


def test_it_is_valid_against_its_inputs(info):
    report = info(FIXTURE)
    assert report["valid"] and report["complete"] and report["scene"]["id"] == WORLD
    assert [(each["event"], each["checked"]) for each in report["structures"].values()] == [
        (event, "inputs") for event in ["build", "compact", "build", "build"]
        + ["update", "build"] * 3]
    assert {each["name"]: each.get("instanced") for each in report["structures"].values()
            if each["live"]} == {"level": 3, '"prop"\\\n\033[2J é': 4, "hero": 4, "world": None}


def test_rays_hit_what_the_programs_did(grl):
    check_logged_rays(grl, FIXTURE, FIXTURE_RAYS)


@pytest.mark.parametrize("mask", [0, 1, 6, 8])
def test_rays_hit_only_instances_that_share_a_bit(grl, mask):
    """Each instance's mask is its index."""
    lines = grl("trace", FIXTURE, FIXTURE_RAYS, "--mask", mask).stdout.splitlines()
    assert {int(line.split()[5]) for line in lines if line != "miss"} == {
        instance for instance in range(12) if instance & mask}


def test_names_cannot_command_a_terminal(grl):
    for command in "info", "replay":
        text = grl(command, FIXTURE).stdout
        assert '""prop"\\??[2J é"' in text and "\033" not in text


def test_names_stay_text_in_gltf(grl, tmp_path):
    grl("export", FIXTURE, "-o", tmp_path / "a.glb")
    document, _ = read_glb(tmp_path / "a.glb")
    assert {mesh["name"] for mesh in document["meshes"]} == {"level", '"prop"\\\n\033[2J é', "hero"}


def test_scattering_updates_are_pointed_out(info):
    assert [(finding["id"], "if built anew" in finding["message"])
            for finding in info(FIXTURE)["findings"]
            if finding["kind"] == "stale_update"] == [(HERO, True)]


@pytest.mark.parametrize("builder", [[], ["--builder", "best"], ["--builder", "fast"]])
def test_every_build_replays(grl, info, builder):
    report = json.loads(grl("replay", FIXTURE, "--json", *builder).stdout)
    then = info(FIXTURE)["structures"]
    assert [build["id"] for build in report["builds"]] == [0, *range(2, 10)]

    for build in report["builds"]:
        assert build["valid"] and build["valid_as_captured"]
        assert build["geometries"] == then[build["id"]]["geometries"]

    # An update keeps its first build's tree, which a build of the same inputs would better.
    costs = {build["id"]: build["cost"] for build in report["builds"]}
    assert costs[HERO] > 1.5 * costs[3]


def shrink_a_box(path):
    """Of the root's first child: its upper x plane follows the serialized header by this much."""
    data = bytearray(path.read_bytes())
    planes = 56 + 256 + 28
    data[planes + 6] = data[planes]
    path.write_bytes(data)


def test_two_commands_lead_to_the_bad_build_and_its_block(grl, stored, tmp_path):
    shrink_a_box(stored / "6.as")
    done = grl("info", stored, status=1)
    assert 'update 6 "hero" is not valid: node at block 0, child 0: its box, x' in done.stderr
    assert done.stdout.count("in submission") == 1

    again = grl("replay", stored, "--build", 6).stdout
    assert again.startswith('update 6 "hero": valid') and "as captured, it was not valid" in again


def test_wrong_boxes_are_traced_as_they_are_and_wrong_links_are_not(grl, stored):
    def hits_on_hero():
        done = grl("trace", stored, FIXTURE_RAYS)
        return done.stderr, sum(line.split()[-1] in ("2", "5", "8", "11")
                                for line in done.stdout.splitlines())

    _, all_hits = hits_on_hero()
    shrink_a_box(stored / f"{HERO}.as")
    warning, hits = hits_on_hero()
    assert '"hero" is not valid, and is taken as it is' in warning and 0 < hits < all_hits

    data = bytearray((stored / f"{HERO}.as").read_bytes())
    for offset_to_children in 0, -1, 1 << 20:
        struct.pack_into("<i", data, 56 + 256 + 12, offset_to_children)
        (stored / f"{HERO}.as").write_bytes(data)
        warning, hits = hits_on_hero()
        assert "4 instances are left out" in warning and hits == 0


def test_a_structure_that_differs_from_its_inputs_is_not_valid(info, stored):
    data = bytearray((stored / "0.inputs").read_bytes())
    struct.pack_into("<f", data, 64, 77)
    (stored / "0.inputs").write_bytes(data)

    structures = info(stored, status=1)["structures"]
    assert [each["id"] for each in structures.values() if not each["valid"]] == [0, 1]
    assert "the input's is (77, " in structures[0]["error"]


@pytest.mark.parametrize("wanted, files", [
    (2, "2.as 2.inputs"),
    (1, "0.as 0.inputs 1.as"),
    (6, "3.as 3.inputs 6.as 6.inputs"),
    (7, "1.as 2.as 6.as 7.as 7.inputs"),
])
def test_one_build_can_be_cut_out(grl, info, tmp_path, wanted, files):
    small = tmp_path / "small"
    grl("replay", FIXTURE, "--build", wanted, "-o", small)
    assert sorted(path.name for path in small.iterdir()) == [*files.split(), "manifest.json"]

    cut, whole = (info(capture)["structures"][wanted] for capture in (small, FIXTURE))
    assert [cut[key] for key in ("name", "checked", "cost")] == [whole["name"], "inputs",
                                                                 whole["cost"]]
    assert ": valid" in grl("replay", small, "--build", wanted).stdout


def test_the_benchmark_has_rows_for_both_levels(grl):
    report = json.loads(grl("bench", f"{FIXTURE}/", "--device", "model", "--runs", 1, "--no-vulkan",
                            "--work", "captured,fast,update,rays", "--json").stdout)
    assert [(row["input"], row["work"], row["primitives"], row["valid"])
            for row in report["rows"]] == [
        ("v1/bottom", "fast", 140, True), ("v1/bottom", "update", 70, True),
        ("v1/bottom", "captured", 140, True), ("v1/top", "fast", 12, True),
        ("v1/top", "captured", 12, True)]
    assert [(row["input"], row["xe"] > 0) for row in report["ray_rows"]] == [("v1/top", True)] * 2
