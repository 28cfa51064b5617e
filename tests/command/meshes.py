# SPDX-License-Identifier: MIT
"""Writes meshes, and reads the triangles back out of a .as file."""

import base64
import json
import math
import struct

SERIALIZED_HEADER = 56
ROOT = 256


def sheet(side, wave=0.25):
    """Vertices and triangles. Every coordinate is exact in a few decimals and in binary."""
    vertices = [(x / 4, y / 4, round(64 * wave * math.sin(x + 2 * y)) / 64)
                for y in range(side + 1) for x in range(side + 1)]
    cells = [y * (side + 1) + x for y in range(side) for x in range(side)]
    return vertices, [face for c in cells
                      for face in ((c, c + 1, c + side + 1), (c + 1, c + side + 2, c + side + 1))]


def words(values):
    return " ".join(map(str, values))


def obj(vertices, faces):
    return "".join([f"v {words(vertex)}\n" for vertex in vertices] +
                   [f"f {words(i + 1 for i in face)}\n" for face in faces]).encode()


def records(vertices, faces):
    return "".join(words(record) + "\n" for record in vertices + [(len(f), *f) for f in faces])


def off(vertices, faces):
    return f"OFF\n{len(vertices)} {len(faces)} 0\n{records(vertices, faces)}".encode()


def ply_header(form, vertices, faces):
    return (f"ply\nformat {form} 1.0\nelement vertex {len(vertices)}\n"
            "property float x\nproperty float y\nproperty float z\n"
            f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n")


def ascii_ply(vertices, faces):
    return (ply_header("ascii", vertices, faces) + records(vertices, faces)).encode()


def binary_ply(vertices, faces, order="<"):
    form = "binary_little_endian" if order == "<" else "binary_big_endian"
    return b"".join([ply_header(form, vertices, faces).encode()] +
                    [struct.pack(order + "3f", *vertex) for vertex in vertices] +
                    [struct.pack(f"{order}B{len(f)}i", len(f), *f) for f in faces])


def ascii_stl(vertices, faces):
    facets = ("facet normal 0 0 1\nouter loop\n" +
              "".join(f"vertex {words(vertices[i])}\n" for i in face) + "endloop\nendfacet\n"
              for face in faces)
    return f"solid s\n{''.join(facets)}endsolid s\n".encode()


def binary_stl(vertices, faces):
    facets = (struct.pack("<12x9f2x", *(x for i in face for x in vertices[i])) for face in faces)
    return b"solid s".ljust(80) + struct.pack("<I", len(faces)) + b"".join(facets)


def gltf_triangle(nodes=({"mesh": 0},), material=None):
    """With its corners at the origin and one unit along x and y."""
    data = base64.b64encode(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)).decode()
    part = {"attributes": {"POSITION": 0}, **({"material": 0} if material else {})}
    return json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes,
        "meshes": [{"primitives": [part]}], **({"materials": [material]} if material else {}),
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64," + data}],
    }).encode()


def by_index(vertices, faces, geometry=0):
    return {(geometry, i): tuple(vertices[corner] for corner in face)
            for i, face in enumerate(faces)}


def stored_children(data):
    """The offset of each block under the root, and whether it is a node."""
    nodes = [SERIALIZED_HEADER + ROOT]
    for node in nodes:
        offset, *children = struct.unpack_from("<12xi6x6B", data, node)
        for blocks, child in enumerate(filter(None, children), offset):
            if child >> 2 == 0:
                nodes.append(node + 64 * blocks)
            yield node + 64 * blocks, child >> 2 == 0


def stored_triangles(path):
    """Corners by geometry and primitive, as the hardware would find them."""
    data = path.read_bytes()
    triangles = {}
    for quad in (at for at, is_node in stored_children(data) if not is_node):
        geometry, first, word, *floats = struct.unpack_from("<4x3I12f", data, quad)
        corners = [tuple(floats[i:i + 3]) for i in range(0, 12, 3)]
        triangles[geometry & 0xffffff, first] = tuple(corners[:3])
        if word & 0xffff:
            triangles[geometry & 0xffffff, first + (word & 0xffff)] = tuple(
                corners[word >> shift & 3] for shift in (16, 18, 20))
    return triangles
