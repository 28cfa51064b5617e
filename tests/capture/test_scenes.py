# SPDX-License-Identifier: MIT
"""`grl build --instances`, and what the other commands make of its captures."""

import json
import resource
import subprocess
import time

import numpy as np
import pytest

import shapes
from embree import HIT, compare_with_embree
from scenes import flattened, moved, read_glb, write_gltf


@pytest.fixture
def heap(random):
    """Enough instances for several levels, which are turned, sheared, mirrored and overlap."""
    meshes = [[shapes.soup(300, random), shapes.cube()], [shapes.sphere(2)],
              [shapes.soup(1, random)]]
    matrices = np.concatenate([np.eye(3) + random.uniform(-0.4, 0.4, (150, 3, 3)),
                               random.uniform(-8, 8, (150, 3, 1))], 2).astype(np.float32)
    matrices[::5, :, 0] *= -1
    return meshes, [(number % 3, matrix) for number, matrix in enumerate(matrices)]


@pytest.mark.parametrize("builder", ["best", "sah", "fast"])
def test_hits_are_embrees_in_the_flattened_scene(grl, on_device, built, heap, random, tmp_path,
                                                 builder):
    meshes, instances = heap
    rays = np.hstack([random.uniform(-9, 9, (2000, 3)), random.normal(size=(2000, 3)),
                      np.tile([0, np.inf], (2000, 1))]).astype(np.float32)
    ray_file = shapes.write_rays(tmp_path / "rays.txt", rays)
    capture = built(meshes, instances, "--builder", builder, *on_device)

    firsts = np.cumsum([0] + [sum(map(len, meshes[mesh])) for mesh, _ in instances])
    hits = np.zeros(len(rays), HIT)
    hits["triangle"] = -1
    for ray, line in enumerate(grl("trace", capture, ray_file, *on_device).stdout.splitlines()):
        if line != "miss":
            geometry, primitive, t, u, v, instance = line.split()
            parts = meshes[instances[int(instance)][0]][:int(geometry)]
            hits[ray] = firsts[int(instance)] + sum(map(len, parts)) + int(primitive), t, u, v

    counts = compare_with_embree(flattened(meshes, instances), rays, hits, 1e-5)
    assert counts["hits"] > 800 and counts["ties"] + counts["grazes"] < 10

    any_hits = grl("trace", capture, ray_file, "--any-hit", *on_device).stdout
    assert [line != "miss" for line in any_hits.splitlines()] == list(hits["triangle"] >= 0)


@pytest.mark.parametrize("mode", ["ao", "path"])
def test_pictures_are_those_of_the_flattened_scene(built, heap, render, tmp_path, mode):
    flat = tmp_path / "flat.obj"
    flat.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in flattened(*heap).reshape(-1, 3))
                    + "".join(f"f {i} {i + 1} {i + 2}\n"
                              for i in range(1, 3 * len(flattened(*heap)), 3)))
    view = ["--mode", mode, "--size", "32x32", "--samples", 2, "--eye", "10,8,25", "--target",
            "0,0,0", "--ao-distance", 3, "--bounces", 2]

    ours, theirs = render(built(*heap), *view)["pixels"], render(flat, *view)["pixels"]
    assert ours.std() > 20 and (abs(ours - theirs).max(2) > 2).mean() < 0.02


def test_an_instance_far_from_its_own_origin_does_not_shade_itself(built, render):
    far = np.array([3e3, 2e3, -4e3], np.float32)
    tilted = shapes.quad((-2, -2, 1), (4, 0, -1), (0, 4, -1)) + far
    picture = render(built([[tilted]], [(0, moved(*-far))]), "--size", "16x16", "--eye", "0,0,3",
                     "--target", "0,0,0")
    assert picture["pixels"].min() == 255


def test_each_instance_has_a_colour_of_its_own(built, render):
    wall = shapes.quad((0, -9, 0), (1, 0, 0), (0, 18, 0))
    capture = built([[wall]], [(0, moved(x - 4)) for x in range(8)])
    pixels = render(capture, "--mode", "instances", "--size", "8x1", "--samples", 1, "--fov", 90,
                    "--eye", "0,0,0.5", "--target", "0,0,0")["pixels"][0]
    distances = abs(pixels[:, None] - pixels[None]).max(2)
    assert (distances[~np.eye(8, dtype=bool)] > 15).all()


def test_heat_counts_the_blocks_of_both_levels(built, render):
    """The top level's root, the instance, its structure's root and a quad."""
    wall = shapes.quad((-9, -9, 0), (18, 0, 0), (0, 18, 0))
    picture = render(built([[wall]], [(0, moved())]), "--mode", "heat", "--size", "4x4", "--eye",
                     "0,0,1", "--target", "0,0,0")
    assert picture["mean"][0] == 4


def test_one_structure_of_a_capture_is_traced_as_its_file_is(grl, built, heap, tmp_path):
    (tmp_path / "rays.txt").write_text("0.1 0.2 5 0 0 -1\n")
    capture = built(*heap)
    answers = {grl("trace", path, tmp_path / "rays.txt", *options).stdout
               for path, options in [(capture / "1.as", []), (capture, ["--build", 1])]}
    assert len(answers) == 1 and len(answers.pop().split()) == 5


def test_shares_follow_instances_and_their_areas(built, info):
    """The same sphere: once at twice the size, three times, and once at half the size."""
    places = [(0, moved(0, scale=2)), *((1, moved(5 + 3 * i)) for i in range(3)),
              (2, moved(15, scale=0.5))]
    report = info(built([[shapes.sphere(3)]] * 3 + [[shapes.sphere(4)]],
                        places + [(3, moved(18, scale=0.01))]))
    structures = report["structures"]

    assert report["by_cost"] == [0, 1, 2, 3] and report["by_bytes"][0] == 3
    assert [structures[i]["share"] / structures[0]["share"] for i in (1, 2)] == pytest.approx(
        [3 / 4, 1 / 16], rel=0.05)
    assert sum(each["share"] for each in structures.values()) == pytest.approx(1)
    assert report["findings"] == []


def test_a_turned_instance_costs_no_more_than_its_box(built, info):
    """A rod along a diagonal has a box of far more area than its own boxes have."""
    rod = np.concatenate([shapes.cube() / 200 + (x, 0, 0) for x in np.arange(100) / 100])
    turn = np.array([[1, -1, 0, 0], [1, 1, 0, 0], [0, 0, 2 ** 0.5, 0]], np.float32) / 2 ** 0.5
    frame = (1, moved(scale=2))

    def blocks(matrix):
        report = info(built([[shapes.as_triangles(rod)], [shapes.cube()]], [(0, matrix), frame]))
        return report["structures"][0]["share"] * report["scene"]["cost"]

    assert blocks(turn) - blocks(moved()) == pytest.approx(0.5 / 48, rel=0.3)


def test_overlaps_and_unpaired_triangles_are_pointed_out(built, info, random):
    meshes = [[shapes.sphere(2)], [shapes.sphere(2)], [shapes.soup(100, random)]]
    props = [(0, moved(x / 4, scale=0.1)) for x in range(-3, 4)]
    report = info(built(meshes, [(0, moved()), *props, *[(1, moved(5, y / 20)) for y in range(4)],
                                 (2, moved(10))]))
    assert [(each["kind"], each["id"], each["message"].split()[0]) for each in report["findings"]] \
        == [("overlap", 1, "4"), ("unpaired", 2, "100%")]


@pytest.mark.unsanitized
def test_memory_does_not_grow_with_the_flattened_scene(grl, built, tmp_path):
    """Flattened, these 61 million triangles would take 2 GB."""
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))

    capture = built([[shapes.sphere(5)]], [(0, moved(3 * (i % 100), 3 * (i // 100)))
                                           for i in range(5000)])
    (tmp_path / "rays.txt").write_text("297 147 5 0 0 -1\n")
    assert "5000 instances" in grl("info", capture, preexec_fn=limit).stdout
    hit = grl("trace", capture, tmp_path / "rays.txt", preexec_fn=limit).stdout
    assert hit.split()[5] == "4999"
    grl("export", capture, "-o", tmp_path / "a.glb", preexec_fn=limit)


@pytest.mark.parametrize("builder", ["best", "sah"])
def test_an_exported_scene_has_every_triangle_once(grl, built, heap, tmp_path, builder):
    grl("export", built(*heap, "--builder", builder), "-o", tmp_path / "a.glb")
    document, nodes = read_glb(tmp_path / "a.glb")

    assert len(document["meshes"]) == 3
    assert [name for name, _, _ in nodes] == [f"instance {i}" for i in range(150)]
    assert np.concatenate([points for _, _, points in nodes]) == pytest.approx(
        flattened(*heap).reshape(-1, 3), abs=1e-4)
    assert json.loads(grl("build", tmp_path / "a.glb", "--instances",
                          "--json").stdout)["instances"] == 150


def test_exported_boxes_go_down_to_the_depth_asked(grl, built, tmp_path):
    structure = built([[shapes.sphere(3)]], [(0, moved())]) / "0.as"
    report = json.loads(grl("info", structure, "--json").stdout)

    def boxes(depth):
        grl("export", structure, "-o", tmp_path / "a.glb", "--boxes", depth)
        (_, mode, points), *levels = read_glb(tmp_path / "a.glb")[1]
        assert (mode, len(points)) == (4, 3 * 768) and all(mode == 1 for _, mode, _ in levels)
        return [points.reshape(-1, 12, 2, 3) for _, _, points in levels]

    assert boxes(0) == [] and len(boxes(2)) == 2
    levels = boxes(99)
    assert sum(map(len, levels)) == report["nodes"] - 1 + report["leaves"]
    assert abs(levels[0]).max((0, 1, 2)) == pytest.approx([1, 1, 1], abs=0.03)
    assert ((levels[0][:, :, 0] != levels[0][:, :, 1]).sum(2) == 1).all()


def test_an_output_replaces_only_a_capture(grl, tmp_path):
    scene = write_gltf(tmp_path / "a.gltf", [[shapes.cube()]] * 2, [(0, moved()), (1, moved(3))])
    smaller = write_gltf(tmp_path / "b.gltf", [[shapes.cube()]], [(0, moved())])
    output = tmp_path / "out"

    def content():
        return {path.name: path.read_bytes() for path in output.iterdir()}

    grl("build", scene, "--instances", "-o", f"{output}/")
    grl("build", smaller, "--instances", "-o", output)
    assert sorted(content()) == ["0.as", "0.inputs", "1.as", "1.inputs", "manifest.json"]

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    before = content()
    assert "too large" in grl("build", scene, "--instances", "-o", output, status=1,
                              preexec_fn=no_room).stderr
    assert "is the input" in grl("replay", output, "--build", 0, "-o", output, status=1).stderr
    assert content() == before

    for name in "notes.txt", "manifest.json":
        (output / "notes.txt").unlink(missing_ok=True)
        (output / name).write_text("{}")
        before = content()
        assert "no capture's" in grl("build", scene, "--instances", "-o", output, status=1).stderr
        assert content() == before
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["out"]


def test_an_output_may_have_the_longest_name(grl, tmp_path):
    scene = write_gltf(tmp_path / "a.gltf", [[shapes.cube()]], [(0, moved())])
    grl("build", scene, "--instances", "-o", tmp_path / ("x" * 255))
    grl("info", tmp_path / ("x" * 255))


def test_a_signal_leaves_a_whole_capture_or_none(grl, grl_program, tmp_path):
    scene = write_gltf(tmp_path / "a.gltf", [[shapes.cube()]] * 200,
                       [(i, moved(3 * i)) for i in range(200)])
    outputs = tmp_path / "outputs"
    outputs.mkdir()

    with subprocess.Popen([grl_program, "build", scene, "--instances", "-o",
                           outputs / "scene"], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(outputs.iterdir()):
            time.sleep(0.002)
        process.terminate()
    assert [path.name for path in outputs.iterdir()] == ["scene"]
    assert "201 structures" in grl("info", outputs / "scene").stdout
