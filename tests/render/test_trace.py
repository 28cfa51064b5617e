# SPDX-License-Identifier: MIT

import json
import os
from pathlib import Path

import numpy as np
import pytest

from embree import check_hits_lie_on_triangles, compare_with_embree, trace_with_embree
from shapes import as_triangles, cube, quad, read_obj, read_ply, soup, sphere, write_obj

# Along a needle, the rounding of Woop's u + v grows with its length over its width.
TOLERANCES = {"xe": 2e-6, "cwbvh": 2e-6, "woop": 1e-3}
WATERTIGHT = ["xe", "cwbvh"]
MESHES = os.environ.get("GRL_TEST_MESHES", "/usr/share/glmark2/models/bunny.obj").split()
RAYS = int(os.environ.get("GRL_TEST_RAYS", 4000))

every_format = pytest.mark.parametrize("tree", TOLERANCES)
watertight_formats = pytest.mark.parametrize("tree", WATERTIGHT)


def rays_between(origins, targets):
    origins, targets = np.broadcast_arrays(np.float32(origins), np.float32(targets))
    return np.float32(np.column_stack([origins, targets - origins, [(0, np.inf)] * len(origins)]))


def mixed_rays(triangles, count, random):
    """From within the bounds: half at random, half at triangles, and some of each cut short."""
    lower, upper = triangles.min((0, 1)), triangles.max((0, 1))
    origins, targets = random.uniform(lower, upper, (2, count, 3))
    aimed = triangles[random.integers(len(triangles), size=count // 2)]
    targets[:len(aimed)] = (aimed * random.dirichlet([1, 1, 1], len(aimed))[:, :, None]).sum(1)

    rays = rays_between(origins, targets)
    rays[::8, 6:] = np.sort(random.uniform(0, 2, (len(rays[::8]), 2)))
    return rays


@every_format
@pytest.mark.parametrize("mesh", MESHES, ids=os.path.basename)
def test_real_mesh_agrees_with_embree(trace, random, mesh, tree):
    triangles = (read_ply if mesh.endswith(".ply") else read_obj)(Path(mesh))
    rays = mixed_rays(triangles, RAYS, random)
    counts = compare_with_embree(triangles, rays, trace(mesh, rays, "--format", tree),
                                 TOLERANCES[tree])
    print(os.path.basename(mesh), tree, counts)
    assert counts["hits"] > RAYS / 3 and counts["grazes"] + counts["embree_errors"] < RAYS / 1000


@pytest.fixture
def scene(tmp_path, random):
    parts = [sphere(3) * np.float32(0.7), soup(700, random), cube()[:4]]
    return write_obj(tmp_path / "scene.obj", *parts), np.concatenate(parts), [*map(len, parts)]


@every_format
@pytest.mark.parametrize("builder", ["best", "sah", "fast"])
def test_parts_agree_with_embree(trace, scene, random, tree, builder):
    path, triangles, sizes = scene
    rays = mixed_rays(triangles, 2000, random)
    hits = trace(path, rays, "--format", tree, "--builder", builder, part_sizes=sizes)
    assert compare_with_embree(triangles, rays, hits, TOLERANCES[tree])["grazes"] < 5


@watertight_formats
def test_saved_structure_agrees_with_embree(grl, trace, scene, random, tmp_path, tree):
    path, triangles, sizes = scene
    grl("build", path, "-o", tmp_path / "scene.as")
    rays = mixed_rays(triangles, 2000, random)
    hits = trace(tmp_path / "scene.as", rays, "--format", tree, part_sizes=sizes)
    assert compare_with_embree(triangles, rays, hits, TOLERANCES[tree])["grazes"] < 5


@watertight_formats
@pytest.mark.parametrize("source", ["beams.obj", "beams.as"])
def test_split_triangles_agree_with_embree(grl, trace, random, tmp_path, tree, source):
    ends = random.uniform(-1, 1, (12, 2, 3))
    beams = np.float32(np.concatenate([ends, ends[:, 1:] + (0.05, 0, 0.02)], axis=1))
    triangles = np.concatenate([sphere(3) * np.float32(0.3), beams])
    path = write_obj(tmp_path / "beams.obj", triangles)
    built = grl("build", path, "--builder", "best", "-o", tmp_path / "beams.as", "--json")
    assert json.loads(built.stdout)["split"]

    rays = np.concatenate([mixed_rays(triangles, 1000, random), mixed_rays(beams, 2000, random)])
    options = ["--builder", "best"] if source.endswith(".obj") else []
    hits = trace(tmp_path / source, rays, "--format", tree, *options)
    assert compare_with_embree(triangles, rays, hits, TOLERANCES[tree])["grazes"] < 5


def test_comparison_rejects_wrong_hits(scene, random):
    _, triangles, _ = scene
    rays = mixed_rays(triangles, 100, random)
    right = trace_with_embree(triangles, rays)
    compare_with_embree(triangles, rays, right, 1e-5)

    behind = rays.copy()
    behind[:, 6] = right["t"] * 1.001
    missed, shifted = right.copy(), right.copy()
    missed["triangle"][right["triangle"].argmax()] = -1
    shifted["t"] *= 1.001
    for wrong in (missed, shifted, trace_with_embree(triangles, behind)):
        with pytest.raises(AssertionError):
            compare_with_embree(triangles, rays, wrong, 1e-5)


@every_format
def test_any_hit_finds_some_hit_where_there_is_one(trace, scene, random, tree):
    path, triangles, sizes = scene
    rays = mixed_rays(triangles, 1000, random)
    hits = trace(path, rays, "--format", tree, "--any-hit", part_sizes=sizes)
    closest = trace_with_embree(triangles, rays)

    check_hits_lie_on_triangles(triangles, rays, hits, TOLERANCES[tree])
    assert ((hits["triangle"] < 0) == (closest["triangle"] < 0)).all()
    assert (hits["triangle"] != closest["triangle"]).any()


def count_leaks(trace, tmp_path, random, triangles, tree):
    """Of rays from inside, at vertices and at points of edges."""
    chosen = triangles[random.integers(len(triangles), size=RAYS)].astype(float)
    share = random.choice([0, 0.5, 0.3], (RAYS, 1))
    centre, size = triangles.mean((0, 1)), np.ptp(triangles, axis=(0, 1))
    off_centre = random.integers(0, 2, (RAYS, 3))
    origins = centre + size * random.uniform(-0.2, 0.2, (RAYS, 3)) * off_centre

    rays = rays_between(origins, chosen[:, 0] + share * (chosen[:, 1] - chosen[:, 0]))
    hits = trace(write_obj(tmp_path / "closed.obj", triangles), rays, "--format", tree)
    return (hits["triangle"] < 0).sum()


CLOSED = {
    "sphere": sphere(3),
    "cube": cube(),
    "far": sphere(3) + np.float32([1000, -300, 77]),
    "needle": sphere(2) * np.float32([1e-3, 1, 1e3]),
    "tiny": sphere(2) * np.float32(1e-12),
}


@watertight_formats
@pytest.mark.parametrize("shape", CLOSED)
def test_no_ray_leaks_from_a_closed_mesh(trace, tmp_path, random, shape, tree):
    assert count_leaks(trace, tmp_path, random, CLOSED[shape], tree) == 0


def test_the_same_rays_leak_between_woop_triangles(trace, tmp_path, random):
    assert count_leaks(trace, tmp_path, random, CLOSED["sphere"], "woop") > 0


def rays_at_centres(triangles):
    """From in front of each triangle, which faces along z, by a tenth of its size."""
    centres, sizes = triangles.astype(float).mean(1), np.ptp(triangles[:, :, 0], axis=1)
    return rays_between(centres - np.outer(sizes, (0, 0, 0.1)), centres)


UNIT = as_triangles([(0, 0, 0), (1, 0, 0), (0, 1, 0)])


@watertight_formats
@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 9, 25])
def test_each_of_a_few_stacked_triangles_is_hit(trace, tmp_path, count, tree):
    """So close together that SAH would keep them in one leaf."""
    triangles = np.concatenate([UNIT + np.float32([0, 0, 1e-4 * i]) for i in range(count)])
    rays = [(0.2, 0.2, 1e-4 * (i - 0.5), 0, 0, 1) for i in range(count + 1)]
    hits = trace(write_obj(tmp_path / "stack.obj", triangles), rays, "--format", tree)
    assert list(hits["triangle"]) == [*range(count), -1]


@watertight_formats
def test_the_first_of_many_copies_wins(trace, tmp_path, tree):
    path = write_obj(tmp_path / "copies.obj", np.tile(UNIT, (257, 1, 1)))
    assert list(trace(path, rays_at_centres(UNIT), "--format", tree)["triangle"]) == [0]


@every_format
@pytest.mark.parametrize("builder", ["best", "sah", "fast"])
def test_triangles_of_every_scale_are_hit(trace, tmp_path, builder, tree):
    triangles = as_triangles([(UNIT / 8 + (1, 0, 0)) * 2 ** (i / 5) for i in range(-275, 300)])
    path = write_obj(tmp_path / "scales.obj", triangles)
    hits = trace(path, rays_at_centres(triangles), "--format", tree, "--builder", builder)
    assert list(hits["triangle"]) == list(range(len(triangles)))


@every_format
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e19, 1e38, -3e38])
def test_a_wild_triangle_hides_no_other(trace, tmp_path, value, tree):
    ordinary = np.concatenate([UNIT + np.float32([2 * i, 0, 0]) for i in range(30)])
    wild = as_triangles([(value, 5, 5), (value, 6, 5), (0, 5, value)])
    path = write_obj(tmp_path / "wild.obj", np.concatenate([wild, ordinary]))
    hits = trace(path, rays_at_centres(ordinary), "--format", tree)
    assert list(hits["triangle"]) == [*range(1, 31)]


@every_format
@pytest.mark.parametrize("corners", [[(np.nan, 0, 0)] * 3, [(0, 0, 0)] * 3,
                                     [(0, 0, 0), (1, 0, 0), (-1, 0, 0)]],
                         ids=["nan", "point", "line"])
def test_triangles_without_an_area_are_never_hit(trace, tmp_path, corners, tree):
    path = write_obj(tmp_path / "nothing.obj", as_triangles(corners * 5))
    hits = trace(path, [(0, 0, -1, 0, 0, 1), (-2, 0, 0, 1, 0, 0)], "--format", tree)
    assert list(hits["triangle"]) == [-1, -1]


@watertight_formats
def test_axis_aligned_rays_on_box_planes_hit_and_cost_no_more(grl, tmp_path, tree):
    points = [(x, y) for x in range(17) for y in range(17)]
    grid = [quad((x, y, 0), (1, 0, 0), (0, 1, 0)) for x, y in points if max(x, y) < 16]
    path = write_obj(tmp_path / "grid.obj", np.concatenate(grid))

    def run(tilt):
        (tmp_path / "rays").write_text("".join(f"{x} {y} -1 {tilt} {tilt} 1\n" for x, y in points))
        return json.loads(grl("trace", path, tmp_path / "rays", "--format", tree, "--json").stdout)

    plus, minus, tilted = run("0.0"), run("-0.0"), run("1e-4")
    assert [hit["t"] for hit in plus["hits"]] == [1] * len(points)
    assert minus["hits"] == plus["hits"]
    assert max(plus["read_bytes"], minus["read_bytes"]) < 1.2 * tilted["read_bytes"]


@every_format
def test_rays_that_are_no_rays_miss(trace, tmp_path, tree):
    good = [0.1, 0.2, 0.3, 0, 0, 1, 0, 9]
    rays = [good, [0.1, 0.2, 0.3, 0, -0.0, 0, 0, 9], good[:6] + [5, 4]]
    rays += [good[:i] + [np.nan] + good[i + 1:] for i in range(8)]
    rays += [good[:i] + [np.inf] + good[i + 1:] for i in range(7)]
    hits = trace(write_obj(tmp_path / "cube.obj", cube()), rays, "--format", tree)
    assert list(hits["triangle"] >= 0) == [True] + [False] * (len(rays) - 1)
