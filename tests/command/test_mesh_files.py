# SPDX-License-Identifier: MIT

import functools
import json
import math
import struct
from pathlib import Path

import pytest
from meshes import (ascii_ply, ascii_stl, binary_ply, binary_stl, by_index, gltf_triangle, obj,
                    off, sheet, stored_triangles)

MODELS = Path("/usr/share/assimp/models")
SHEET = sheet(3)
FORMATS = [
    ("m.obj", obj),
    ("m.off", off),
    ("ascii.ply", ascii_ply),
    ("little.PLY", binary_ply),
    ("big.ply", functools.partial(binary_ply, order=">")),
    ("ascii.stl", ascii_stl),
    ("binary.stl", binary_stl),
]
TRIANGLE = b"v 0 0 0\nv 1 0 0\nv 0 1 0\n"


@pytest.mark.parametrize("name, encode", FORMATS)
def test_order_is_kept_and_triangles_pair(build, name, encode):
    output, report = build(name, encode(*SHEET))
    assert stored_triangles(output) == by_index(*SHEET)
    assert (report["geometries"], report["triangles"], report["leaves"]) == (1, 18, 9)


@pytest.mark.parametrize("name, encode", FORMATS[1:])
@pytest.mark.parametrize("missing", [3, 13, 50, 150])
def test_truncated(refused, write, name, encode, missing):
    path = write(name, encode(*SHEET).removesuffix(b"solid s\n")[:-missing])
    refused("build", path, file=path, cause="truncated")


AS_SAVED = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "CR": lambda text: text.replace(b"\n", b"\r"),
    "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n\n\n"),
    "blank CRLF lines": lambda text: text.replace(b"\n", b"\r\n\r\n"),
    "blanks": lambda text: text.replace(b" ", b"\t ").replace(b"\n", b" \n \n"),
    "comments": lambda text: b"# first\n" + text.replace(b"\n", b" # a comment\n\n \t"),
    "comment lines": lambda text: text.replace(b"\n", b"\ncomment 1 2 3\n"),
    "BOM": lambda text: b"\xef\xbb\xbf" + text.rstrip(),
    "capitals": lambda text: text.swapcase(),
}


@pytest.mark.parametrize("name, encode", [
    ("a mesh.OBJ", obj), ("m.ply", ascii_ply), ("m.off", off), ("m.stl", ascii_stl),
])
@pytest.mark.parametrize("change", AS_SAVED)
def test_as_people_save_it(build, name, encode, change):
    output, _ = build(name, AS_SAVED[change](encode(*SHEET)))
    assert stored_triangles(output) == by_index(*SHEET)


@pytest.mark.parametrize("change", [
    lambda text: text.replace(b" ", b"\t \\\n"),
    lambda text: b"mtllib absent.mtl\no a\nusemtl b\nvt 0 0\nvn 0 0 1\ns off\n" + text + b"l 1 2\n",
], ids=["continued", "others"])
def test_other_obj_syntax(build, change):
    output, _ = build("m.obj", change(obj(*SHEET)))
    assert stored_triangles(output) == by_index(*SHEET)


@pytest.mark.parametrize("name, encode", [("m.ply", ascii_ply), ("m.off", off)])
@pytest.mark.parametrize("from_end", [5, 25], ids=["face", "vertex"])
@pytest.mark.parametrize("last_word, cause", [(b"# 1", "too few"), (b"x", "'x' is not a number")])
def test_a_bad_record_is_named(refused, write, name, encode, from_end, last_word, cause):
    lines = encode(*SHEET).splitlines()
    index = len(lines) - from_end
    lines[index] = lines[index].rpartition(b" ")[0] + b" " + last_word
    path = write(name, b"\r\n\r\n".join(lines))
    refused("build", path, file=f"{path}:{2 * index + 1}: ", cause=cause)


@pytest.mark.parametrize("name, last", [
    ("STL/triangle_with_two_solids.stl", b"endsolid"), ("DXF/PinkEggFromLW.dxf", b"3DFACE"),
])
def test_cut_after_a_whole_part(refused, write, name, last):
    path = write(Path(name).name, (MODELS / name).read_bytes().rpartition(last)[0])
    refused("build", path, file=path, cause="truncated")


@pytest.mark.parametrize("name, content", [
    ("m.ply", binary_ply(*SHEET) + b"\r\n\0"),
    ("m.ply", ascii_ply([(*vertex, 255.0) for vertex in SHEET[0]], SHEET[1])
     .replace(b"float z\n", b"float z\nproperty uchar red\n")),
    ("m.off", off(*SHEET).replace(b"16 18 0", b"16 18 1") + b"0 1\n"),
], ids=["padding", "colours as reals", "edges"])
def test_what_is_not_geometry_may_be_loose(build, name, content):
    assert stored_triangles(build(name, content)[0]) == by_index(*SHEET)


def test_obj_corners_and_parts(build):
    output, report = build("m.obj", TRIANGLE + b"g a\nf 1/1/1 2//1 3/1\nv 0 0 1 0.5 0.5 0.5\n"
                                               b"g empty\ng b\nf -1 -2 -3\n")
    assert report["geometries"] == 2
    assert stored_triangles(output) == {(0, 0): ((0, 0, 0), (1, 0, 0), (0, 1, 0)),
                                        (1, 0): ((0, 0, 1), (0, 1, 0), (1, 0, 0))}


@pytest.mark.parametrize("name, encode", FORMATS[:4])
def test_nan_and_zero_area_triangles_keep_their_indices(build, name, encode):
    vertices = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (math.nan, 0, 0), (2, 0, 0)]
    faces = [(0, 1, 3), (0, 0, 0), (0, 1, 4), (2, 1, 0)]
    output, report = build(name, encode(vertices, faces))
    wanted = by_index(vertices, faces)
    del wanted[0, 0]
    assert report["triangles"] == 4
    assert stored_triangles(output) == wanted


@pytest.mark.parametrize("start", [b"\n\0", b"\r\0", b"\r\n", b"\f\0"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_binary_ply_that_starts_with_a_line_end(build, start, line_end):
    x, = struct.unpack("<f", start + b"\x80\x3f")
    mesh = [(x, 0, 0), (0, 1, 0), (0, 0, 1)], [(0, 1, 2)]
    header, last_line, data = binary_ply(*mesh).partition(b"end_header\n")
    ply = (header + last_line).replace(b"\n", line_end) + data
    assert stored_triangles(build("m.ply", ply)[0]) == by_index(*mesh)


@pytest.mark.parametrize("start", range(6))
def test_concave_polygon_is_covered_once(build, start):
    outline = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)]
    face = [(start + i) % 6 for i in range(6)]
    output, _ = build("m.obj", obj([(x, 7, z) for x, z in outline], [face]))
    areas = [((b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0])) / 2
             for a, b, c in stored_triangles(output).values()]
    assert len(areas) == 4 and min(areas) >= 0 and sum(areas) == 5


def test_node_transforms(build):
    nodes = [{"mesh": 0, "scale": [2, 2, 2], "children": [1]},
             {"mesh": 0, "translation": [0, 0, 5]}]
    output, _ = build("m.gltf", gltf_triangle(nodes))
    assert stored_triangles(output) == {(0, 0): ((0, 0, 0), (2, 0, 0), (0, 2, 0)),
                                        (1, 0): ((0, 0, 10), (2, 0, 10), (0, 2, 10))}


@pytest.mark.parametrize("name, triangles, geometries", [
    ("OBJ/spider.obj", 1368, 19),
    ("glTF2/BoxTextured-glTF-Binary/BoxTextured.glb", 12, 1),
    ("STL/triangle_with_two_solids.stl", 2, 2),
    ("PLY/cube.ply", 12, 1),
    ("OFF/Cube.off", 12, 1),
    ("DXF/PinkEggFromLW.dxf", 576, 1),
])
def test_files_of_other_programs(grl, name, triangles, geometries):
    report = json.loads(grl("build", MODELS / name, "--json").stdout)
    assert (report["triangles"], report["geometries"]) == (triangles, geometries)


@pytest.mark.parametrize("name, content, cause", [
    ("m.obj", b"", "is empty"),
    ("m.obj", b"Dear reader,\n", "no triangles"),
    ("m.obj", TRIANGLE + b"l 1 2\n", "no triangles"),
    ("m.obj", TRIANGLE + b"f 1 2", ":4: a face has only 2"),
    ("m.obj", TRIANGLE + b"f 1 2 3\nv 1 2", ":5: a vertex has 2"),
    ("m.obj", TRIANGLE + b"f 1 2 4\n", ":4: a face uses vertex 4"),
    ("m.obj", TRIANGLE + b"f 0 1 2\n", "numbered from 1"),
    ("m.obj", TRIANGLE + b"f 1 2 x\n", "'x' is not"),
    ("m.obj", b"v 0,5 0 0\n", ":1: '0,5' is not a number"),
    ("m.obj", TRIANGLE.decode().encode("utf-16"), "UTF-8"),
    ("m.ply", ascii_ply(SHEET[0], [(0, 1, 99)]), "vertex 99"),
    ("m.ply", binary_ply(*SHEET).replace(b"face 18", b"face 4000000000"), "truncated"),
    ("m.ply", b"ply\nformat ascii 1.0\nelement vertex 3\n", "truncated"),
    ("m.off", off(SHEET[0], [(0, 1, 99)]), "out of range"),
    ("m.obj", TRIANGLE + b"f 1 2 3\nf\xc2\xa03 2 1\n", ":5: a space or a tab must follow 'f'"),
    ("m.obj", b"v-1 0 0\n" + TRIANGLE + b"f 1 2 3\n", ":1: a space or a tab must follow 'v'"),
    ("m.ply", ascii_ply(SHEET[0], [(0.0, 1.0, 2.0)]), ":26: '0.0' is not an integer"),
    ("m.ply", ascii_ply(*SHEET).replace(b"\n3 ", b"\n3.0 "), "'3.0' is not an unsigned integer"),
    ("m.ply", ascii_ply(*SHEET).replace(b"float y", b"int y"), ":10: '0.0' is not an integer"),
    ("m.off", off(SHEET[0], [(0.0, 1.0, 2.0)]), ":19: '0.0' is not an unsigned integer"),
    ("m.off", off(SHEET[0], [(-1, 1, 2)]), ":19: '-1' is not an unsigned integer"),
    ("m.ply", ascii_ply(*SHEET).replace(b"face 18", b"face 17"), ":43: has more records"),
    ("m.ply", binary_ply(*SHEET).replace(b"face 18", b"face 17"), "has more records"),
    ("m.off", off(*SHEET).replace(b"16 18 0", b"16 17 0"), ":36: has more records"),
    ("m.stl", binary_stl(*SHEET) + bytes(50), "is too long: it has 1034 bytes for 18 facets"),
    ("m.txt", b"Dear reader,\n" * 20, "cannot be read as a mesh"),
    ("m.glb", bytes(range(256)), "cannot be read as a mesh"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_mesh_leaves_the_output_alone(refused, write, name, content, cause):
    path, output = write(name, content), write("out.as", b"precious")
    refused("build", path, "-o", output, file=path, cause=cause)
    assert output.read_bytes() == b"precious"


def test_not_a_file(refused, tmp_path):
    refused("build", tmp_path / "absent.obj", file="absent.obj", cause="No such file")
    refused("build", tmp_path, file=tmp_path, cause="directory")
    refused("build", "/dev/zero", file="/dev/zero", cause="not a file")
