# SPDX-License-Identifier: MIT

import json

import pytest
from meshes import ascii_ply, ascii_stl, binary_ply, binary_stl, gltf_triangle, obj, off
from pytest import approx

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]
GREY = approx([0.6] * 3, abs=1e-3)
PAINT = approx([0.25, 0.5, 0.75], abs=1e-3)
LIBRARY = b"newmtl paint\nKd 0.25 0.5 0.75\n"


@pytest.fixture
def look_at(grl):
    """The colour of the triangle under a white sky, and the warnings."""
    def render(mesh, mode="path"):
        done = grl("render", mesh, "-o", mesh.with_suffix(".png"), "--mode", mode, "--json",
                   "--sky", 1, "--sun", 0, "--eye", "0.3,0.3,1", "--target", "0.3,0.3,0",
                   "--fov", 1, "--size", "1x1")
        return json.loads(done.stdout)["mean"], done.stderr
    return render


@pytest.fixture
def painted(write):
    return lambda library: write("m.obj", f"mtllib {library}\nusemtl paint\n".encode() +
                                 obj(*TRIANGLE))


@pytest.mark.parametrize("name, encode", [
    ("m.obj", obj), ("m.off", off), ("m.ply", ascii_ply), ("m.ply", binary_ply),
    ("m.stl", ascii_stl), ("m.stl", binary_stl), ("m.gltf", lambda *_: gltf_triangle()),
])
def test_a_mesh_without_materials_is_grey(look_at, write, name, encode):
    assert look_at(write(name, encode(*TRIANGLE))) == (GREY, "")


@pytest.mark.parametrize("base, emission, seen", [
    ([0.25, 0.5, 0.75], [0, 0, 0], [0.25, 0.5, 0.75]),
    ([1, 1, 1], [0, 0, 0], [1, 1, 1]),
    ([0, 0, 0], [1, 0.5, 0], [1, 0.5, 0]),
], ids=["colour", "white", "lamp"])
def test_gltf_materials(look_at, write, base, emission, seen):
    material = {"pbrMetallicRoughness": {"baseColorFactor": [*base, 1]}, "emissiveFactor": emission}
    mesh = write("m.gltf", gltf_triangle(material=material))
    assert look_at(mesh) == (approx(seen, abs=1e-3), "")


def test_gltf_material_by_specular_and_glossiness(look_at, write):
    gloss = {"diffuseFactor": [0.25, 0.5, 0.75, 1], "specularFactor": [0, 0, 0]}
    material = {"extensions": {"KHR_materials_pbrSpecularGlossiness": gloss}}
    assert look_at(write("m.gltf", gltf_triangle(material=material))) == (PAINT, "")


@pytest.mark.parametrize("given, saved", [
    ("my paints.mtl", "my paints.mtl"),
    ("other.mtl m.mtl", "m.mtl"),
    ('"other.mtl" "my paints.mtl"', "my paints.mtl"),
    ("paints\\m.mtl", "paints/m.mtl"),
    ("{folder}/paints/m.mtl", "paints/m.mtl"),
    ("C:\\My Models\\m.mtl", "m.mtl"),
    ("C:\\Models\\my paints.mtl", "my paints.mtl"),
    ("C:\\Models\\m.mtl C:\\Models\\other.mtl", "m.mtl"),
])
def test_libraries_as_exporters_name_them(look_at, painted, write, tmp_path, given, saved):
    (tmp_path / "paints").mkdir()
    write("other.mtl", b"newmtl other\nKd 0\n")
    write(saved, LIBRARY)
    assert look_at(painted(given.format(folder=tmp_path))) == (PAINT, "")


@pytest.mark.parametrize("library, cause", [
    ("absent.mtl", ": cannot read the library absent.mtl"),
    (".", ": cannot read the library ."),
    ("other.mtl", ""),
])
def test_an_unknown_material_is_named_where_it_shows(look_at, painted, write, library, cause):
    write("other.mtl", b"newmtl other\nKd 0\n")
    mesh = painted(library)
    assert look_at(mesh) == \
        (GREY, f"grl: {mesh}:2: the material 'paint' is unknown, so it is grey{cause}\n")
    assert look_at(mesh, "ao")[1] == ""


@pytest.mark.parametrize("colour", ["0,5 0,5 0,5", "spectral paint.rfl"])
def test_a_colour_that_is_no_number_is_named_and_ignored(look_at, painted, write, colour):
    write("m.mtl", f"newmtl paint\nKd {colour}".encode())
    seen, warning = look_at(painted("m.mtl"))
    assert seen == GREY and f"m.mtl:2: '{colour.split()[0]}' is not a number" in warning
