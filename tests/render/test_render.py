# SPDX-License-Identifier: MIT

import os
import pty
import re
import subprocess

import numpy as np
import pytest
from pytest import approx

from shapes import cube, floor, quad, sphere, write_obj

both_formats = pytest.mark.parametrize("tree", ["xe", "cwbvh"])

# Sees only the floor's point at the origin, from straight above.
ONE_POINT = ("--eye", "0,0.5,0", "--target", "0,0,0", "--fov", "0.1", "--size", "1x1")
INSIDE = ("--eye", "0.1,0.2,0.3", "--target", "0,0,-1", "--fov", "90", "--size", "16x16")
FURNACE = ("--mode", "path", "--sky", "1", "--sun", "0")


def square_form_factor(half_side, height):
    """From a point to a parallel square centred above it."""
    x = half_side / np.hypot(half_side, height)
    return 4 / np.pi * x * np.arctan(x)


@pytest.fixture
def obj(tmp_path):
    return lambda *parts, **options: write_obj(tmp_path / "scene.obj", *parts, **options)


@pytest.fixture
def room(obj):
    """An open box with a glossy ball, under a lamp."""
    return obj(cube()[:10], sphere(2) / np.float32(2), floor(0.4, 0.99),
               materials=["Kd 0.7 0.5 0.3", "Kd 0.2\nKs 0.6\nNs 50", "Ke 9"])


@both_formats
def test_white_furnace(render, obj, tree):
    """However often light bounces between white surfaces, they look like the sky."""
    path = obj(cube()[:10], sphere(1) / np.float32(2), materials=["Kd 1", "Kd 1"])
    report = render(path, *FURNACE, "--size", "16x16", "--bounces", 1024, "--format", tree)
    assert report["mean"] == approx([1, 1, 1], abs=1e-3)
    assert max(render(path, *FURNACE, "--size", "16x16", "--bounces", 1)["mean"]) < 0.9


def test_a_convex_body_in_a_furnace_shows_its_albedo(render, obj):
    path = obj(sphere(2), materials=["Kd 0.2 0.5 0.9"])
    report = render(path, *FURNACE, "--eye", "0,0,2", "--size", "8x8")
    assert report["mean"] == approx([0.2, 0.5, 0.9], abs=1e-3)


@pytest.mark.parametrize("material, albedo", [
    ("Ks 0.8\nNs 3", 0.8),
    ("Kd 0.3\nKs 0.5\nNs 200", 0.8),
    ("Kd 1\nKs 1\nNs 20", 1),
    ("Kd 0.5\nKs 1\nNs 0", 0.5),
], ids=["glossy", "both", "more than all", "no highlight"])
def test_albedo_seen_from_above(render, obj, material, albedo):
    report = render(obj(floor(9), materials=[material]), *FURNACE, *ONE_POINT, "--samples", 2000)
    assert report["mean"] == approx([albedo] * 3, rel=0.01)


def test_a_glossy_lobe_seen_aslant(render, obj):
    """Against the integral of Phong's lobe over the sky, 60 degrees from the normal."""
    rise, angle = np.meshgrid((np.arange(400) + 0.5) / 400, (np.arange(400) + 0.5) / 200 * np.pi)
    to_mirror = rise / 2 + np.sqrt(0.75 * (1 - rise ** 2)) * np.cos(angle)
    albedo = 0.8 * np.mean((20 + 2) * np.maximum(to_mirror, 0) ** 20 * rise)

    report = render(obj(floor(9), materials=["Ks 0.8\nNs 20"]), *FURNACE, *ONE_POINT,
                    "--eye", f"{np.sqrt(3)},1,0", "--samples", 4000)
    assert report["mean"] == approx([albedo] * 3, rel=0.015)


def test_a_glowing_room_sums_its_bounces(render, obj):
    """Emission / (1 - albedo), through Russian roulette and both ways of finding a lamp."""
    path = obj(cube(), materials=["Kd 0.2 0.5 0.75\nKe 1"])
    assert render(path, "--mode", "path", *INSIDE, "--samples", 32)["mean"] == \
        approx([1.25, 2, 4], rel=0.02)


@pytest.mark.parametrize("sun", [0, 1e-3], ids=["alone", "sharing samples with the sun"])
@pytest.mark.parametrize("bounces", [0, 5])
def test_light_under_lamps(render, obj, bounces, sun):
    """Two halves of a square, of unequal power."""
    lamps = [quad((x, 1, -1), (1, 0, 0), (0, 0, 2)) for x in (-1, 0)]
    path = obj(floor(9), *lamps, materials=["Kd 0.5", "Ke 1", "Ke 5"])
    report = render(path, "--mode", "path", *ONE_POINT, "--samples", 8000, "--bounces", bounces,
                    "--sun", sun)
    assert report["mean"] == approx([0.5 * 3 * square_form_factor(1, 1)] * 3, rel=0.03)


def test_the_sun_stands_at_45_degrees_and_casts_shadows(render, obj):
    options = ("--mode", "path", *ONE_POINT, "--sky", "0", "--sun", "2", "--bounces", "0")
    lit = render(obj(floor(9), materials=["Kd 0.5"]), *options)
    assert lit["mean"] == approx([0.5 / np.pi * 2 * np.sqrt(0.5)] * 3, rel=1e-3)
    assert render(obj(floor(9), floor(2, 1)), *options)["mean"] == [0, 0, 0]


@both_formats
@pytest.mark.parametrize("occluder, distance, occlusion", [
    (floor(1, 1), 100, square_form_factor(1, 1)),
    (sphere(4) + np.float32([0, 2, 0]), 100, 1 / 4),
    (floor(50, 1), 2, 3 / 4),
    (floor(50, 1), 0.9, 0),
], ids=["square", "sphere", "ceiling within reach", "ceiling out of reach"])
def test_occlusion_of_known_shapes(render, obj, occluder, distance, occlusion, tree):
    report = render(obj(floor(9), occluder), *ONE_POINT, "--samples", 4000,
                    "--ao-distance", distance, "--format", tree)
    assert report["mean"] == approx([1 - occlusion] * 3, abs=0.004)


@both_formats
def test_a_vast_floor_keeps_its_occlusion(render, obj, tree):
    report = render(obj(floor(1e5), floor(1, 1)), *ONE_POINT, "--samples", 4000,
                    "--ao-distance", 100, "--format", tree)
    assert report["mean"] == approx([1 - square_form_factor(1, 1)] * 3, abs=0.004)


@both_formats
@pytest.mark.parametrize("plane", [
    floor(1e5),
    floor(1e5, -3),
    quad((-1e5, -3e4, -1e5), (2e5, 4e4, 0), (0, 2e4, 2e5)),
    quad((-1, -1, -1e5), (2, 2, 0), (0, 0, 2e5)),
], ids=["level", "lower", "tilted", "tilted strip"])
def test_a_vast_plane_does_not_shade_itself(render, obj, plane, tree):
    report = render(obj(plane), "--eye", "0.1,9,0.2", "--target", "0,0,0", "--fov", 5,
                    "--size", "16x16", "--samples", 16, "--sky", 0, "--format", tree)
    assert report["mean"] == [1, 1, 1]


@both_formats
def test_no_light_leaks_into_a_closed_mesh(render, obj, tree):
    report = render(obj(sphere(2)), "--mode", "path", *INSIDE, "--format", tree)
    assert report["mean"] == [0, 0, 0]


@pytest.mark.parametrize("mode", ["ao", "path"])
def test_paths_in_flight_change_no_pixel(render, room, mode):
    options = (room, "--mode", mode, "--size", "24x16", "--samples", 3, "--format", "cwbvh")
    many, few = render(*options), render(*options, "--memory", 0.02, "--seed", 7)

    assert few["paths_in_flight"] == int(0.02 * 2 ** 20) // few["bytes_per_path"]
    assert many["paths_in_flight"] == 24 * 16 * 3
    assert few["walkers"] > many["walkers"] and few["batches"] == many["batches"] == 1
    assert few["mean"] == many["mean"] and (few["pixels"] == many["pixels"]).all()
    assert len(np.unique(many["pixels"])) > 3


def test_shader_data_grows_with_the_richest_material(render, obj):
    sizes = [render(obj(cube(), floor(2), materials=["Kd 0.5", material]), "--mode", "path",
                    "--size", "1x1")["bytes_per_path"]
             for material in ("Kd 0.1", "Kd 0.1\nKe 1", "Kd 0.1\nKe 1\nKs 0.1\nNs 9")]
    assert list(np.diff(sizes)) == [16, 16]


def test_a_saved_structure_looks_like_its_mesh(grl, render, room, tmp_path):
    grl("build", room, "-o", tmp_path / "room.as")
    mesh, saved = (render(path, "--size", "24x24") for path in (room, tmp_path / "room.as"))
    assert (mesh["pixels"] == saved["pixels"]).all()


@pytest.mark.parametrize("size", ["60x30", "30x60"])
def test_the_default_camera_frames_the_mesh(render, obj, size):
    path = obj(sphere(1) * np.float32([3, 1, 2]) + np.float32([100, -50, 7]))
    covered = render(path, "--size", size, "--sky", "0", "--samples", 1)["pixels"].any(2)
    assert not covered[[0, -1]].any() and not covered[:, [0, -1]].any()
    assert max(covered.any(0).mean(), covered.any(1).mean()) > 0.75


def test_x_is_right_and_y_is_up(render, obj):
    path = obj(quad((0, 0, 0), (9, 0, 0), (0, 9, 0)), materials=["Ke 1 0.5 0"])
    pixels = render(path, "--mode", "path", "--eye", "0,0,1", "--target", "0,0,0", "--size", "2x2")
    assert pixels["pixels"].tolist() == [[[0, 0, 0], [255, 188, 0]], [[0, 0, 0], [0, 0, 0]]]


@pytest.mark.parametrize("tree, blocks", [("xe", 2), ("cwbvh", (80 + 48) / 64)])
def test_heat_counts_blocks(render, obj, tree, blocks):
    path = obj(floor(9)[:1])
    assert render(path, "--mode", "heat", *ONE_POINT, "--format", tree)["mean"][0] == blocks


def test_heat_has_a_scale(render, obj):
    report = render(obj(sphere(3)), "--mode", "heat", "--size", "64x64")
    lightness = report["pixels"].sum(2)
    assert report["scale"] > report["mean"][0] > 1
    assert (np.diff(lightness[-5, 3:-3]) >= 0).all() and np.ptp(lightness[-5, 3:-3]) > 600
    assert (lightness[-12:-7] == 3 * 255).any()
    assert lightness[32, 32] > lightness[0, 0]


def test_a_terminal_gets_a_progress_bar_and_the_same_picture(grl, grl_program, obj, tmp_path):
    arguments = ["render", obj(cube()[:10]), "--size", "41x37", "--samples", "7", "-o"]
    assert grl(*arguments, tmp_path / "piped.png").stderr == ""

    reader, terminal = pty.openpty()
    subprocess.run([grl_program, *arguments, tmp_path / "shown.png"],
                   stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    os.close(terminal)
    with open(reader, "rb", buffering=0) as screen:
        assert re.findall(rb"\[[#.]+\] +(\d+)%", screen.read(4096)) == [b"0", b"38", b"77"]
    assert (tmp_path / "shown.png").read_bytes() == (tmp_path / "piped.png").read_bytes()


@pytest.mark.parametrize("option, value, cause", [
    ("--size", "8193x1", "from 1 to 8192"),
    ("--size", "1x99999999999999999999", "from 1 to 8192"),
    ("--size", "0x5", "from 1 to 8192"),
    ("--size", "64", "WxH"),
    ("--size", "4x-4", "WxH"),
    ("--samples", "0", "from 1 to 65536"),
    ("--eye", "1,2", "X,Y,Z"),
    ("--target", "1,2,nan", "X,Y,Z"),
    ("--fov", "180", "to 179"),
    ("--memory", "0", "MIB"),
    ("--format", "woop", "leak"),
])
def test_bad_options_are_refused(grl, obj, tmp_path, option, value, cause):
    done = grl("render", obj(cube()), "-o", tmp_path / "out.png", option, value, status=2)
    assert cause in done.stderr and not (tmp_path / "out.png").exists()


def test_a_failed_run_keeps_the_old_picture(grl, obj, tmp_path):
    (tmp_path / "out.png").write_text("old")
    done = grl("render", obj(cube()), "-o", tmp_path / "out.png", "--eye", "0,0,0", status=1)
    assert "the eye is at the point" in done.stderr
    assert (tmp_path / "out.png").read_text() == "old"


@pytest.mark.parametrize("name, cause", [("instances", "top-level"), ("aabbs", "AABBs")])
def test_a_structure_without_triangles_is_refused(grl, root, tmp_path, name, cause):
    path = root / f"tests/builders/fixtures/v1/{name}.as"
    done = grl("render", path, "-o", tmp_path / "out.png", status=1)
    assert f"{name}.as" in done.stderr and cause in done.stderr


@both_formats
def test_an_empty_structure_shows_the_sky(grl, render, obj, tmp_path, tree):
    grl("build", obj(cube() * np.float32("nan")), "-o", tmp_path / "empty.as")
    report = render(tmp_path / "empty.as", "--size", "4x4", "--sky", "0.5", "--format", tree)
    assert report["mean"] == [0.5] * 3


def test_an_updatable_structure_looks_the_same_in_both_formats(render, root):
    path = root / "tests/builders/fixtures/v1/triangles-updatable.as"
    xe, cwbvh = (render(path, "--size", "24x24", "--format", tree) for tree in ("xe", "cwbvh"))
    assert (xe["pixels"] == cwbvh["pixels"]).all() and len(np.unique(xe["pixels"])) > 3
