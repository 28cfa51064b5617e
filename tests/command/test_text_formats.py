# SPDX-License-Identifier: MIT
"""What PLY, OFF and STL allow beyond a plain list of triangles."""

import math
import random
import struct
import subprocess

import pytest
from meshes import (ascii_ply, ascii_stl, binary_ply, binary_stl, by_index, obj, off, sheet,
                    stored_triangles, words)

VERTICES, FACES = SHEET = sheet(2)
FORMS = ["ascii", "binary_little_endian", "binary_big_endian"]
XYZ = ["float x", "float y", "float z"]


def ply(form, *elements):
    """An element is its name, its header lines, and its records as struct codes and values."""
    header = ["ply", f"format {form} 1.0"]
    for name, properties, records in elements:
        header += [f"element {name} {len(records)}"]
        header += [line if line.startswith(("comment", "obj_info")) else "property " + line
                   for line in properties]
    records = [record for element in elements for record in element[2]]
    data = [(words(values) + "\n").encode() if form == "ascii" else
            struct.pack("<>"[form == FORMS[2]] + codes, *values) for codes, values in records]
    return "\n".join(header + ["end_header\n"]).encode() + b"".join(data)


POINTS = "vertex", XYZ, [("3f", vertex) for vertex in VERTICES]
TRIANGLES = "face", ["list uchar int vertex_indices"], [("B3i", (3, *face)) for face in FACES]
LAMPS = "lamp", ["double x", "list short uchar vertex_indices"], [("dh3B", (9, 3, 0, 1, 2))] * 2
NOTHING = "mark", [], [("", ())] * 3


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("elements", [
    [LAMPS, POINTS, TRIANGLES],
    [POINTS, LAMPS, NOTHING, TRIANGLES, LAMPS],
    [TRIANGLES, POINTS],
    [("vertex", ["float x", "comment a\\", "float y", "obj_info b", "float z"], POINTS[2]),
     TRIANGLES],
    [("vertex", ["double z", "list uchar short bones", "uchar red", "float64 x", "float32 y"],
      [("dB2hBdf", (z, 2, -1, 5, 200, x, y)) for x, y, z in VERTICES]),
     ("face", ["int flags", "list uint ushort vertex_index", "list uchar float texcoord"],
      [("iI3HB2f", (7, 3, *face, 2, 0.5, 0.5)) for face in FACES])],
], ids=["first", "between", "faces first", "remarks", "columns"])
def test_ply_layouts(build, form, elements):
    assert stored_triangles(build("m.ply", ply(form, *elements))[0]) == by_index(*SHEET)


@pytest.mark.parametrize("form", FORMS)
def test_ply_integer_coordinates_keep_their_sign(build, form):
    corners = [(-128, -300, 4e9), (127, 300, 0), (0, 1, 2)]
    points = "vertex", ["char x", "short y", "uint z"], [("bhI", [*map(int, c)]) for c in corners]
    face = "face", TRIANGLES[1], [("B3i", (3, 0, 1, 2))]
    assert stored_triangles(build("m.ply", ply(form, points, face))[0]) == {(0, 0): tuple(corners)}


@pytest.mark.parametrize("form", FORMS)
def test_ply_strips(build, form):
    strips = "tristrips", ["list int int vertex_indices"], [
        ("i10i", (10, 0, 3, 1, 4, 2, -1, 3, 6, 4, -1)), ("i4i", (4, 4, 7, 5, 8))]
    faces = [(0, 3, 1), (1, 3, 4), (1, 4, 2), (3, 6, 4), (4, 7, 5), (5, 7, 8)]
    output, _ = build("m.ply", ply(form, POINTS, strips))
    assert stored_triangles(output) == by_index(VERTICES, faces)


NANS = ["-nan(ind)", "nan(snan)", "1.#QNAN", "-1.#IND00", "1.#SNAN", "1.#qnan0"]


@pytest.mark.parametrize("word", NANS + ["1.#INF", "-1.#J"])
def test_normals_as_msvc_prints_them(build, word):
    points = "vertex", ["float nx", *XYZ], [("", (word, *vertex)) for vertex in VERTICES]
    for name, content in [("m.ply", ply("ascii", points, TRIANGLES)),
                          ("m.stl", ascii_stl(*SHEET).replace(b"0 0 1", word.encode() * 3))]:
        assert stored_triangles(build(name, content)[0]) == by_index(*SHEET)


TEXT = [("m.obj", obj), ("m.ply", ascii_ply), ("m.off", off), ("m.stl", ascii_stl)]


@pytest.mark.parametrize("name, encode", TEXT)
def test_coordinates_as_c_prints_them(build, name, encode):
    vertices = [(0, 0, 0), (0, 1, 0), ("%f" % 2 ** 70, "+.5", "25E-002")]
    vertices += [(word, 0, 0) for word in NANS]
    output, report = build(name, encode(vertices, [(i, 1, 0) for i in range(2, len(vertices))]))
    assert stored_triangles(output) == {(0, 0): ((2 ** 70, 0.5, 0.25), (0, 1, 0), (0, 0, 0))}
    assert report["triangles"] == 1 + len(NANS)


@pytest.mark.parametrize("name, encode", TEXT)
@pytest.mark.parametrize("word", ["1.2.5", "1,2,5", "1,000.5", "1e", "--1", "2f"])
def test_a_malformed_coordinate_is_named(refused, write, name, encode, word):
    path = write(name, encode([(0, word, 0), *VERTICES[1:]], FACES))
    refused("build", path, file=path, cause=f"'{word}' is not a number")


@pytest.mark.parametrize("name, encode", [form for form in TEXT if form[0] != "m.obj"])
def test_a_decimal_comma(build, name, encode):
    output, _ = build(name, encode([(0, "1,5", 0), *VERTICES[1:]], FACES))
    assert stored_triangles(output) == by_index([(0, 1.5, 0), *VERTICES[1:]], FACES)


@pytest.mark.parametrize("name, encode", TEXT)
def test_a_face_of_many_corners(build, name, encode):
    parabola = [(i, i * i, 0) for i in range(40)]
    output, _ = build(name, encode(parabola, [range(40)]))
    assert stored_triangles(output) == by_index(parabola, [(0, i, i + 1) for i in range(1, 39)])


@pytest.mark.parametrize("header, row, colour", [
    ("OFF9 8 0", lambda x, y, z: (x, y, z), ""),
    ("9 8", lambda x, y, z: (x, y, z), ""),
    ("STCNOFF\n9 8 0", lambda x, y, z: (x, y, z, 0, 0, 1, 9, 9, 9, 9, 0.5, 0.5), " 0.5 0.5 0.5"),
    ("4OFF\n9\n8 0", lambda x, y, z: (2 * x, 2 * y, 2 * z, 2), " 255 0 0"),
    ("nOFF\n3\n9 8 0", lambda x, y, z: (x, y, z), ""),
    ("noff\n3\n9 8 0", lambda x, y, z: (x, y, z), ""),
    ("noff\n9 8 0", lambda x, y, z: (x, y, z, 0, 0, 1), ""),
])
def test_off_headers(build, header, row, colour):
    lines = [header, *(words(row(*v)) for v in VERTICES), *(f"3 {words(f)}{colour}" for f in FACES)]
    assert stored_triangles(build("m.off", "\n".join(lines).encode())[0]) == by_index(*SHEET)


@pytest.mark.parametrize("name, content", [
    ("m.stl", ascii_stl(*SHEET).replace(b"\n", b" ")),
    ("m.stl", ascii_stl(*SHEET).replace(b"solid s", b"solid vertex of a facet endloop")),
    ("m", ascii_stl(*SHEET)),
    ("m.stl", binary_ply(*SHEET)),
    ("m.txt", off(*SHEET) + b"\x1a"),
    ("m.stl", b"OFF to\n" + binary_stl(*SHEET)[7:]),
], ids=["one line", "keywords in the name", "no extension", "wrong extension", "DOS", "header"])
def test_other_ways_to_save(build, name, content):
    assert stored_triangles(build(name, content)[0]) == by_index(*SHEET)


@pytest.mark.parametrize("name, content, cause", [
    ("m.ply", ascii_ply(VERTICES, [(0, 2 ** 32 + 1, 2)]), "vertex 4294967297"),
    ("m.off", off(VERTICES, [(0, 2 ** 64 + 1, 2)]), "out of range"),
    ("m.ply", binary_ply(VERTICES, [(0, -1, 2)]), "vertex -1"),
    ("m.ply", ply(FORMS[1], ("vertex", [], [])).replace(b"x 0", b"x 3000000000"), "properties"),
    ("m.ply", ply(FORMS[1], POINTS, ("mark", [], [])).replace(b"k 0", b"k " + b"9" * 18),
     "no triangles"),
    ("m.ply", ascii_ply(*SHEET).replace(b"float z", b"float w"), "x, y and z"),
    ("m.ply", ascii_ply(*SHEET).replace(b"float z", b"float y"), "'y' twice"),
    ("m.ply", ascii_ply(*SHEET).replace(b"float z", b"half z"), "unknown type 'half'"),
    ("m.ply", ascii_ply(*SHEET).replace(b"vertex_indices", b"corners"), "vertex_indices"),
    ("m.ply", ascii_ply(*SHEET).replace(b"ascii", b"binary"), "unknown format 'binary'"),
    ("m.ply", ply("ascii", POINTS, POINTS, TRIANGLES), "second element"),
    ("m.ply", ply("ascii"), "no elements"),
    ("m.ply", ascii_ply(*SHEET).decode().encode("utf-16"), "UTF-16"),
    ("m.off", b"OFF BINARY\n\0\0\0\3", "binary OFF"),
    ("m.off", off(*SHEET).replace(b"9 8 0", b"9 7 16"), "more records"),
    ("m.off", b"nOFF 7 1 1 0\n", "7 dimensions"),
    ("m.off", b"OFF 4000000000000 1 0\n0 0 0\n", "truncated"),
    ("m.stl", ascii_stl(VERTICES, [(0, 1), (0, 1, 3)]), ":6: a facet has 2 of 3"),
    ("m.stl", ascii_stl(*SHEET).replace(b"endloop", b"end\0loop"), "a zero byte"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusals(refused, write, name, content, cause):
    path = write(name, content)
    refused("build", path, file=path, cause=cause)


def test_mutated_files_are_read_or_refused(build_dir, write, tmp_path):
    """The sanitizers' suite runs this too."""
    rng = random.Random(5)
    star = [(round((1 + i % 2) * math.cos(i), 1), round((1 + i % 2) * math.sin(i), 1), 0)
            for i in range(6)], [range(6)]
    samples = [encode(*star) for encode in (obj, off, ascii_ply, binary_ply, ascii_stl)]
    samples.append(binary_stl(*SHEET))

    def mutated(sample):
        at = rng.randrange(len(sample))
        insert = rng.choice([b"", b"\0", b"\n", b"-", b"9" * 12, b"\xff" * 4, b"#", b"nan", b" "])
        return sample[:at] + insert + sample[at + rng.choice([0, 1, 4, 999]):]

    paths = [write(str(i), mutated(samples[i % len(samples)])) for i in range(1200)]
    read = subprocess.check_output([build_dir / "tests/command/fuzz_mesh", *paths], cwd=tmp_path)
    assert 100 < int(read) < 1100
