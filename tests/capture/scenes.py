# SPDX-License-Identifier: MIT
"""Scenes of instances as glTF files, and the checks that several test files share."""

import json
import struct
from pathlib import Path

import numpy as np

FIXTURE = Path(__file__).parent / "fixtures/v1"
FIXTURE_RAYS = Path(__file__).parent / "fixtures/v1-rays.txt"


def moved(x=0, y=0, z=0, scale=1):
    return np.array([[scale, 0, 0, x], [0, scale, 0, y], [0, 0, scale, z]], np.float32)


def write_gltf(path, meshes, instances):
    """A mesh is a list of arrays of triangles, and an instance is a mesh's index and a 3x4 matrix.
    Equal corners share a vertex.
    """
    data, views, accessors = bytearray(), [], []

    def add(array, kind, component):
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        accessors.append({"bufferView": len(views) - 1, "componentType": component,
                          "count": len(array), "type": kind})
        data.extend(array.tobytes())
        return len(accessors) - 1

    def primitive(triangles):
        vertices, indices = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
        return {"attributes": {"POSITION": add(vertices, "VEC3", 5126)},
                "indices": add(indices.astype(np.uint32).ravel(), "SCALAR", 5125)}

    described = [{"primitives": [primitive(part) for part in mesh]} for mesh in meshes]
    path.with_suffix(".bin").write_bytes(data)
    path.write_text(json.dumps({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": list(range(len(instances)))}],
        "nodes": [{"mesh": mesh, "matrix": np.vstack([matrix, [0, 0, 0, 1]]).T.ravel().tolist()}
                  for mesh, matrix in instances],
        "meshes": described, "accessors": accessors, "bufferViews": views,
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": len(data)}]}))
    return path


def transformed(triangles, matrix):
    return triangles.astype(float) @ matrix[:3, :3].T + matrix[:3, 3]


def flattened(meshes, instances):
    return np.concatenate([transformed(part, matrix) for mesh, matrix in instances
                           for part in meshes[mesh]]).astype(np.float32)


def read_glb(path):
    """The document, and for each node with a mesh: its name, mode and points in the world."""
    data = path.read_bytes()
    magic, version, size, text_size, _ = struct.unpack_from("<4s4I", data)
    assert (magic, version, size) == (b"glTF", 2, len(data)) and text_size % 4 == 0
    document, binary = json.loads(data[20:20 + text_size]), data[28 + text_size:]

    def read(index):
        accessor = document["accessors"][index]
        view = document["bufferViews"][accessor["bufferView"]]
        content = binary[view["byteOffset"]:][:view["byteLength"]]
        if accessor["type"] == "SCALAR":
            return np.frombuffer(content, "<u4", accessor["count"])
        points = np.frombuffer(content, "<f4").reshape(accessor["count"], 3)
        assert accessor["min"] + accessor["max"] == [*points.min(0), *points.max(0)]
        return points

    def points_of(primitive):
        points = read(primitive["attributes"]["POSITION"])
        return points[read(primitive["indices"])] if "indices" in primitive else points

    def walk(index, above):
        node = document["nodes"][index]
        own = np.reshape(node.get("matrix", np.eye(4)), (4, 4)).T
        axes = own[:3, :3] / np.linalg.norm(own[:3, :3], axis=0)
        assert np.allclose(axes.T @ axes, np.eye(3), atol=1e-5), "glTF allows no shear"
        if "mesh" in node:
            primitives = document["meshes"][node["mesh"]]["primitives"]
            points = np.concatenate([points_of(primitive) for primitive in primitives])
            yield node["name"], primitives[0]["mode"], transformed(points, above @ own)
        for child in node.get("children", []):
            yield from walk(child, above @ own)

    return document, [found for root in document["scenes"][0].get("nodes", [])
                      for found in walk(root, np.eye(4))]


def check_logged_rays(grl, capture, log, *options):
    """Each line of the log ends with a comment: the instance, geometry, primitive and t that the
    program's own ray query found.
    """
    logged = [line.split("#")[1].split() for line in log.read_text().splitlines()]
    hits = json.loads(grl("trace", capture, log, "--json", *options).stdout)["hits"]
    assert len(hits) == len(logged) and sum(map(bool, hits)) > len(hits) / 2

    for hit, (instance, geometry, primitive, t) in zip(hits, logged):
        assert (hit is None) == (instance == "-1")
        if hit:
            assert [hit["instance"], hit["geometry"], hit["primitive"]] == [
                int(instance), int(geometry), int(primitive)]
            assert abs(hit["t"] - float(t)) < 1e-4
