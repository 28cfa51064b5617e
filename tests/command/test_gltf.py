# SPDX-License-Identifier: MIT

import base64
import json
import struct
from pathlib import Path

import pytest
from meshes import stored_triangles
from pytest import approx

MODELS = Path("/usr/share/assimp/models")
TRIANGLE = [(1, 0, 0), (3, 0, 0), (1, 2, 0)]
QUARTER_TURN = [0, 0, 0.5 ** 0.5, 0.5 ** 0.5]  # about z
TYPES = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}


class Gltf:
    """One primitive of one mesh under one node."""

    def __init__(self, positions=TRIANGLE, code="f", **accessor):
        self.data = b""
        self.node, self.primitive = {"mesh": 0}, {}
        self.mesh = {"primitives": [self.primitive]}
        self.json = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [self.node],
                     "meshes": [self.mesh], "accessors": [], "bufferViews": []}
        self.attributes = {"POSITION": self.accessor(positions, code, **accessor)}
        self.primitive["attributes"] = self.attributes

    def view(self, rows, code, padding=0):
        data = b"".join(struct.pack(f"<{len(row)}{code}{padding}x", *row) for row in rows)
        self.json["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data) - padding,
             **({"byteStride": len(data) // len(rows)} if padding else {})})
        self.data += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, rows, code="f", padding=0, **members):
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(rows[0])]
        self.json["accessors"].append({"bufferView": self.view(rows, code, padding), "type": kind,
                                       "componentType": TYPES[code], "count": len(rows), **members})
        return len(self.json["accessors"]) - 1

    def document(self, **buffer):
        return json.dumps(self.json | {"buffers": [{"byteLength": len(self.data), **buffer}]},
                          indent=1).encode()

    def text(self):
        data = base64.b64encode(self.data).decode()
        return self.document(uri="data:application/octet-stream;base64," + data)

    def binary(self):
        text = self.document()
        text += b" " * (-len(text) % 4)
        chunks = b"".join(struct.pack("<I4s", len(data), kind) + data
                          for kind, data in [(b"JSON", text), (b"BIN", self.data)])
        return struct.pack("<4s2I", b"glTF", 2, 12 + len(chunks)) + chunks


@pytest.fixture
def reads_as(build):
    def check(file, *triangles):
        for name, content in [("m.gltf", file.text()), ("m.glb", file.binary())]:
            stored = sorted(stored_triangles(build(name, content)[0]).items())
            assert [x for _, triangle in stored for corner in triangle for x in corner] == approx(
                [x for triangle in triangles for corner in triangle for x in corner], abs=1e-4)
    return check


def moved(dx=0, dy=0, dz=0):
    return [(x + dx, y + dy, z + dz) for x, y, z in TRIANGLE]


@pytest.mark.parametrize("mode, faces", [
    (4, [(3, 2, 1)]), (5, [(3, 2, 1), (1, 2, 0)]), (6, [(3, 2, 1), (3, 1, 0)]),
], ids=["list", "strip", "fan"])
@pytest.mark.parametrize("code", "BHI")
def test_modes(reads_as, mode, faces, code):
    corners = TRIANGLE + [(5, 5, 5)]
    file = Gltf(corners)
    file.primitive |= {"mode": mode, "indices": file.accessor([(3,), (2,), (1,), (0,)], code)}
    reads_as(file, *([corners[i] for i in face] for face in faces))


@pytest.mark.parametrize("code, low, high, padding", [
    ("b", -128, 127, 1), ("B", 0, 255, 1), ("h", -32768, 32767, 2), ("H", 0, 65535, 6),
])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantised_positions(reads_as, code, low, high, padding, normalized):
    corners = [(low, 0, 1), (high, low, 0), (0, high, 100)]
    file = Gltf(corners, code, padding=padding, normalized=normalized)
    file.json["extensionsRequired"] = ["KHR_mesh_quantization", "MSFT_texture_dds"]
    reads_as(file, [[max(x / high, -1) if normalized else x for x in c] for c in corners])


def test_instances_are_inside_their_node(reads_as):
    file = Gltf()
    attributes = {
        "TRANSLATION": file.accessor([(0, 0, 0), (10, 0, 0)]),
        "ROTATION": file.accessor([(0, 0, 0, 32767), (0, 0, 23170, 23170)], "h", normalized=True),
        "SCALE": file.accessor([(1, 1, 1), (0.5, 0.25, 1)]),
    }
    file.node |= {"translation": [0, 0, 1], "scale": [1, 2, 1],
                  "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}}
    reads_as(file, [(1, 0, 1), (3, 0, 1), (1, 4, 1)], [(10, 1, 1), (10, 3, 1), (9.5, 1, 1)])


def test_a_node_s_weights_override_its_mesh_s(reads_as):
    file = Gltf()
    file.primitive["targets"] = [{"POSITION": file.accessor([offset] * 3)}
                                 for offset in [(8, 0, 0), (0, 4, 0)]]
    file.mesh["weights"] = [0.5, -1]
    file.json["nodes"].append({"mesh": 0, "weights": [0, 0.25]})
    file.node["children"] = [1]
    reads_as(file, moved(4, -4), moved(0, 1))


@pytest.mark.parametrize("has_view", [True, False])
def test_sparse_accessor(reads_as, has_view):
    file = Gltf()
    file.json["accessors"][0]["sparse"] = {
        "count": 2, "values": {"bufferView": file.view([(7, 8, 9), (4, 5, 5)], "f")},
        "indices": {"bufferView": file.view([(0,), (2,)], "H"), "componentType": TYPES["H"]}}
    if not has_view:
        del file.json["accessors"][0]["bufferView"]
    reads_as(file, [(7, 8, 9), TRIANGLE[1] if has_view else (0, 0, 0), (4, 5, 5)])


def skinned():
    """Its joints are outside the scene. The second was bound at x = 1, and has turned there."""
    file = Gltf()
    file.node |= {"skin": 0, "translation": [100, 100, 100]}
    file.json["nodes"] += [{"translation": [0, 0, 4], "children": [2]},
                           {"translation": [1, 0, 0], "rotation": QUARTER_TURN}]
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1] for x in (0, -1)]
    file.json["skins"] = [{"joints": [1, 2], "inverseBindMatrices": file.accessor(binds)}]
    file.attributes |= {
        "JOINTS_0": file.accessor([(0, 9, 9, 9), (1, 0, 0, 0), (0, 0, 0, 0)], "B"),
        "WEIGHTS_0": file.accessor([(255, 0, 0, 0), (255, 0, 0, 0), (0, 0, 0, 51)], "B",
                                   normalized=True),
        "JOINTS_1": file.accessor([(1, 0, 0, 0)] * 3, "H"),
        "WEIGHTS_1": file.accessor([(0, 0, 0, 0), (0, 0, 0, 0), (0.8, 0, 0, 0)]),
    }
    return file


def test_a_skin_follows_its_joints_and_not_its_node(reads_as):
    reads_as(skinned(), [(1, 0, 4), (1, 2, 4), (-0.6, 0.4, 4)])


def test_only_the_default_scene(reads_as):
    file = Gltf()
    file.json["nodes"].append({"mesh": 0.0, "extras": {"scale": "large"}, "matrix":
                               [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1]})
    file.json |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1]}],
                  "images": [{"uri": "data:image/ktx2;base64,"}]}
    reads_as(file, moved(5, 6, 7))


@pytest.mark.parametrize("change", [
    lambda text: b"\n" * 9000 + text.replace(b"application/octet-stream", b""),
    lambda text: b"\xef\xbb\xbf\n\n" + text, lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: text.replace(b'"version"', b'"copyright": "\xa9 1999", "version"'),
], ids=["blank lines and no MIME type", "BOM", "CRLF", "Latin-1"])
def test_as_people_save_it(build, change):
    assert stored_triangles(build("M.GLTF", change(Gltf().text()))[0]) == {(0, 0): tuple(TRIANGLE)}


def test_a_buffer_is_beside_its_file(build, write, refused, tmp_path):
    file = Gltf()
    write("a+b.bin", file.data + bytes(4))
    output, _ = build("m.gltf", file.document(uri="a+b.bin"))
    assert stored_triangles(output) == {(0, 0): tuple(TRIANGLE)}

    (tmp_path / "other").mkdir()
    path = write("other/m.gltf", file.document(uri="a+b.bin"))
    refused("build", path, file=path, cause="a+b.bin", cwd=tmp_path)


@pytest.mark.parametrize("name, triangles", [
    ("glTF2/draco/2CylinderEngine.gltf", 110336), ("glTF/TwoBoxes/TwoBoxes.gltf", 24),
])
def test_draco_and_version_1(count_triangles, name, triangles):
    assert count_triangles(MODELS / name).stdout == f"{triangles}\n"


def chain(length, times):
    return [{"children": [i + 1] * times} for i in range(length)] + [{"mesh": 0}]


@pytest.mark.parametrize("damage, cause", [
    (lambda f: f.json.update(extensionsRequired=["EXT_meshopt_compression"]), "EXT_meshopt_comp"),
    (lambda f: f.json.update(nodes=chain(20000, 1)), "nested more than 1000"),
    (lambda f: f.json.update(nodes=chain(50, 2)), "more than once"),
    (lambda f: f.node.update(children=[0]), "loop"),
    (lambda f: f.node.update(children=[7]), "out of range of its nodes"),
    (lambda f: f.node.update(mesh="0"), "'mesh' cannot be \"0\""),
    (lambda f: f.node.update(mesh=2 ** 32), "'mesh' cannot be 4294967296"),
    (lambda f: f.node.update(skin=1), "out of range of its skins"),
    (lambda f: f.json["nodes"][1].update(translation=[1, 2]), "translation"),
    (lambda f: f.json["skins"][0].update(joints=[1]), "out of range of its joints"),
    (lambda f: f.attributes.pop("WEIGHTS_1"), "WEIGHTS_1"),
    (lambda f: f.primitive.update(indices=f.accessor([(0,), (1,), (3,)], "B")), "uses vertex 3"),
    (lambda f: f.json["accessors"][0].update(count=4), "out of range of its buffer"),
    (lambda f: f.json["accessors"][0].update(byteOffset=-4), "'byteOffset' cannot be -4"),
    (lambda f: f.json["accessors"][0].update(type="VEC2"), "wrong type"),
    (lambda f: f.json["bufferViews"][0].update(byteOffset=4000), "out of range of its buffer"),
    (lambda f: f.json.pop("scenes"), "no scene"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusals(refused, write, damage, cause):
    file = skinned()
    damage(file)
    path = write("m.gltf", file.text())
    refused("build", path, file=path, cause=cause)


@pytest.mark.parametrize("name, content, cause", [
    ("m.gltf", Gltf().text().replace(b'"mesh": 0', b'"extras": ' + b"[" * 99999 + b"]" * 99999),
     "nested more than 200"),
    ("m.gltf", Gltf().text()[:-20], "parse error"),
    ("m.glb", Gltf().binary()[:-4], "truncated"),
], ids=["brackets", "cut text", "cut binary"])
def test_damaged_container(refused, write, name, content, cause):
    path = write(name, content)
    refused("build", path, file=path, cause=cause)


def test_a_scene_keeps_one_mesh_for_all_its_instances(count_triangles, write):
    file = Gltf()
    places = {"TRANSLATION": file.accessor([(i, 0, 0) for i in range(3)])}
    file.node["children"] = [1]
    file.json["nodes"].append({"mesh": 0, "translation": [0, 5, 0],
                               "extensions": {"EXT_mesh_gpu_instancing": {"attributes": places}}})
    assert count_triangles(write("m.gltf", file.text()), "--instances").stdout.splitlines() == [
        "mesh of 1", "0 at 0 0 0", "0 at 0 5 0", "0 at 1 5 0", "0 at 2 5 0"]
