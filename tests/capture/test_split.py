# SPDX-License-Identifier: MIT
"""The tools on a tree in which triangles have several leaves."""

import json

import numpy as np
import pytest

import shapes
from embree import HIT, compare_with_embree
from scenes import moved, read_glb


@pytest.fixture
def triangles(random):
    """Long slanted planks, which the best builder splits, through a ball whose pairs make room."""
    planks = [shapes.quad(corner, -2 * corner, (0.02, 0, 0))
              for corner in random.uniform(0.5, 1, (12, 3)) * random.choice([-1, 1], (12, 3))]
    return np.concatenate([shapes.sphere(4) * np.float32(0.3), *planks])


@pytest.fixture
def capture(grl, built, triangles):
    path = built([[triangles]], [(0, moved())], "--builder", "best")
    report = json.loads(grl("info", path / "0.as", "--json").stdout)
    assert report["split"] and report["leaves"] > len(triangles) / 2
    return path


@pytest.mark.parametrize("options", [[], ["--build", 0],
                                     ["--build", 0, "--format", "cwbvh", "--builder", "best"]])
def test_rays_at_the_planks_agree_with_embree(grl, capture, triangles, tmp_path, options):
    random = np.random.default_rng(2)
    aimed = triangles[-24:][random.integers(24, size=1000)]
    targets = (aimed * random.dirichlet([1, 1, 1], 1000)[:, :, None]).sum(1)
    origins = random.uniform(-1, 1, (1000, 3))
    rays = np.float32(np.column_stack([origins, targets - origins, [(0, np.inf)] * 1000]))
    ray_file = shapes.write_rays(tmp_path / "rays.txt", rays)

    found = json.loads(grl("trace", capture, ray_file, "--json", *options).stdout)
    hits = np.array([(hit["primitive"], hit["t"], hit["u"], hit["v"]) for hit in found["hits"]],
                    HIT)
    assert compare_with_embree(triangles, rays, hits, 2e-6)["grazes"] < 5


def test_each_triangle_is_exported_once(grl, capture, triangles, tmp_path):
    grl("export", capture, "-o", tmp_path / "a.glb")
    (_, _, points), = read_glb(tmp_path / "a.glb")[1]
    assert np.array_equal(points, triangles.reshape(-1, 3))
