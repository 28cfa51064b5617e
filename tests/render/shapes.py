# SPDX-License-Identifier: MIT
"""Meshes for the tests, as arrays of triangles: float32 of shape (n, 3, 3). Also rays' files."""

import numpy as np


def as_triangles(corners):
    return np.asarray(corners, np.float32).reshape(-1, 3, 3)


def quad(corner, edge_a, edge_b):
    p, a, b = np.array([corner, edge_a, edge_b], float)
    return as_triangles([p, p + a, p + a + b, p, p + a + b, p + b])


def floor(half_size, y=0):
    return quad((-half_size, y, -half_size), (2 * half_size, 0, 0), (0, 0, 2 * half_size))


def cube():
    """From -1 to 1. The last two triangles are the side at z = 1."""
    axes = 2 * np.eye(3)
    return np.concatenate([quad(side * axes[i] - 1, axes[i - 1], axes[i - 2])
                           for i in range(3) for side in (0, 1)])


def sphere(levels):
    """A closed unit sphere of 12 * 4^levels triangles."""
    triangles = cube().astype(float)
    for _ in range(levels):
        a, b, c = triangles.swapaxes(0, 1)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        triangles = np.stack([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca], 1).reshape(-1, 3, 3)
    return as_triangles(triangles / np.linalg.norm(triangles, axis=2, keepdims=True))


def soup(count, random):
    """Triangles of very different sizes, around the cube from -1 to 1."""
    sizes = 10 ** random.uniform(-2.5, -0.3, (count, 1, 1))
    centres = random.uniform(-1, 1, (count, 1, 3))
    return as_triangles(centres + sizes * random.normal(size=(count, 3, 3)))


def write_obj(path, *parts, materials=()):
    """Each part is a geometry, with the statements of its material if given."""
    corners = np.concatenate(parts).reshape(-1, 3)
    vertices, indices = np.unique(corners.view(np.uint32), axis=0, return_inverse=True)
    faces = iter(indices.reshape(-1, 3) + 1)

    lines = [f"mtllib {path.stem}.mtl"]
    lines += ["v %.9g %.9g %.9g" % tuple(vertex) for vertex in vertices.view(np.float32)]
    for number, part in enumerate(parts):
        lines += [f"usemtl m{number}"] + ["f %d %d %d" % tuple(next(faces)) for _ in part]
    path.write_text("\n".join(lines) + "\n")
    path.with_suffix(".mtl").write_text(
        "".join(f"newmtl m{number}\nKd 0\n{text}\n" for number, text in enumerate(materials)))
    return path


def write_rays(path, rays):
    """Nine digits give each float back."""
    np.savetxt(path, np.asarray(rays, np.float32), "%.9g")
    return path


def read_obj(path):
    """Of plain triangles."""
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = np.array([line[1:] for line in lines if line[:1] == ["v"]], np.float32)
    return vertices[np.array([line[1:] for line in lines if line[:1] == ["f"]], int) - 1]


def read_ply(path):
    """Little-endian, with nothing but float positions and triangles of 32-bit indices."""
    header, data = path.read_bytes().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex")[1].split()[0])
    vertices = np.frombuffer(data, "<f4", 3 * count).reshape(-1, 3)
    return vertices[np.frombuffer(data, "u1, 3<u4", offset=vertices.nbytes)["f1"]]
