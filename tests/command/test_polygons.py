# SPDX-License-Identifier: MIT

import math
import random

import pytest
from meshes import obj, off, stored_triangles

SQUARE = [(0, 0, 0), (8, 0, 0), (8, 8, 0), (0, 8, 0)]


def area(a, b, c):
    return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2


def comb(teeth):
    """Its area is three times its teeth."""
    top = [(2 * i + dx, y, 0) for i in range(teeth) for dx, y in [(0, 2), (1, 2), (1, 1), (2, 1)]]
    return [(0, 0, 0), (2 * teeth, 0, 0)] + top[::-1]


def test_the_largest_concave_face(build, refused, write):
    outline = comb(1023)
    output, _ = build("m.obj", obj(outline, [range(len(outline))]))
    areas = [area(*triangle) for triangle in stored_triangles(output).values()]
    assert (len(areas), sum(areas)) == (len(outline) - 2, 3 * 1023) and min(areas) >= 0

    path = write("m.obj", obj(comb(1024), [range(4098)]))
    refused("build", path, file=path, cause="the limit is 4096")


def corner_numbers(path, vertices):
    number = {vertex: i for i, vertex in enumerate(vertices)}
    return {key: [number[corner] for corner in triangle]
            for key, triangle in stored_triangles(path).items()}


@pytest.fixture
def cuts_stay(grl, build, write):
    """Builds the first pose, and updates to each of the others in turn."""
    def check(faces, first, *poses):
        path, _ = build("m.off", off(first, faces), "--allow-update")
        cuts = corner_numbers(path, first)
        for pose in poses:
            grl("update", path, write("n.obj", obj(pose, faces)), "-o", path)
            assert corner_numbers(path, pose) == cuts
    return check


@pytest.mark.parametrize("start", range(4))
def test_a_quad_is_updated_as_it_was_cut(cuts_stay, start):
    face = [(start + i) % 4 for i in range(4)]
    dart = [(0, 0, 0), (2, 5, 0), *SQUARE[2:]]
    cuts_stay([face], SQUARE, dart, SQUARE)
    cuts_stay([face], dart, SQUARE, [*SQUARE[:2], (2, 3, 0), SQUARE[3]], dart)


def test_concave_faces_are_updated_as_they_were_cut(cuts_stay):
    rng = random.Random(3)
    vertices, faces = [], []
    for count in list(range(4, 30)) * 4:
        faces.append(range(len(vertices), len(vertices) + count))
        radii = [(rng.uniform(200, 900), math.tau * i / count) for i in range(count)]
        vertices += [(round(r * math.cos(a)), round(r * math.sin(a)), len(faces)) for r, a in radii]
    turned = [(3 * z, 5000 - 3 * y, 3 * x) for x, y, z in vertices]
    bent = [(x + rng.randrange(20), y, z + x * x // 4000) for x, y, z in vertices]
    cuts_stay(faces, vertices, vertices, turned, bent)


def test_a_quad_that_was_inactive(grl, build, write):
    path, _ = build("m.obj", obj([(math.nan, 0, 0)] * 4, [range(4)]), "--allow-update")
    dart = [(0, 0, 0), (2, 5, 0), *SQUARE[2:]]
    grl("update", path, write("n.obj", obj(dart, [range(4)])), "-o", path)
    assert corner_numbers(path, dart) == {(0, 0): [0, 1, 2], (0, 1): [0, 2, 3]}
