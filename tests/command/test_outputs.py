# SPDX-License-Identifier: MIT

import base64
import fcntl
import json
import os
import shutil
import signal
import subprocess
import threading

import pytest
from meshes import binary_ply, binary_stl, by_index, gltf_triangle, obj, sheet, stored_triangles

SHEET = sheet(2)
TRIANGLE = by_index([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_a_whole_file(grl_program, tmp_path, number):
    """The kernel sends it at the moment that a file appears in the folder."""
    folder, pipe = tmp_path / "out", tmp_path / "m.obj"
    folder.mkdir()
    os.mkfifo(pipe)
    command = [grl_program, "build", pipe, "-o", folder / "m.as"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as grl:
        watch = os.open(folder, os.O_RDONLY)
        fcntl.fcntl(watch, fcntl.F_SETOWN, grl.pid)
        fcntl.fcntl(watch, fcntl.F_SETSIG, number)
        fcntl.fcntl(watch, fcntl.F_NOTIFY, fcntl.DN_CREATE)
        pipe.write_bytes(obj(*SHEET))
    os.close(watch)
    assert grl.returncode == -number
    assert os.listdir(folder) == ["m.as"]
    assert stored_triangles(folder / "m.as") == by_index(*SHEET)


@pytest.mark.parametrize("other", ["same", "./same", "here/same", "link", "link ahead"])
def test_two_outputs_with_one_name(refused, write, tmp_path, other):
    mesh = write("m.obj", obj(*SHEET))
    (tmp_path / "here").symlink_to(".")
    (tmp_path / "link").symlink_to("same")
    (tmp_path / "link ahead").symlink_to("link")
    if other == "link":
        write("same", b"")
    refused("build", mesh, "-o", "same", "--error-state", other, file="same", cause="two outputs",
            cwd=tmp_path)
    assert not (tmp_path / "same").exists() or (tmp_path / "same").read_bytes() == b""


@pytest.mark.parametrize("options", [[], ["--instances"]], ids=["file", "capture"])
def test_a_link_may_lead_to_an_output_that_is_yet_to_be_made(grl, refused, write, tmp_path,
                                                             options):
    mesh, link, target = write("m.obj", obj(*SHEET)), tmp_path / "link", tmp_path / "far/new"
    link.symlink_to("far/new")
    refused("build", mesh, *options, "-o", link, file=tmp_path, cause="No such file")

    target.parent.mkdir()
    grl("build", mesh, *options, "-o", link)
    assert link.is_symlink()
    grl("info", target)


def obj_and_materials(folder):
    (folder / "m.obj").write_bytes(b"mtllib m.mtl\n" + obj(*SHEET))
    (folder / "m.mtl").write_text("newmtl red\n")
    return "m.obj", "m.mtl"


def gltf_and_buffer(folder):
    document = json.loads(gltf_triangle())
    buffer = document["buffers"][0]
    (folder / "a b+c.bin").write_bytes(base64.b64decode(buffer["uri"].split(",")[1]))
    buffer["uri"] = "a%20b+c.bin"
    (folder / "m.gltf").write_text(json.dumps(document))
    return "m.gltf", "a b+c.bin"


def files_that_assimp_reads(folder):
    shutil.copytree("/usr/share/assimp/models/glTF/BoxTextured-glTF", folder, dirs_exist_ok=True)
    return "BoxTextured.gltf", "BoxTextured.bin"


@pytest.mark.parametrize("make", [obj_and_materials, gltf_and_buffer, files_that_assimp_reads])
def test_a_file_that_is_read_with_the_mesh_is_never_the_output(grl, refused, tmp_path, make):
    (tmp_path / "in").mkdir()
    mesh, part = (f"in/{name}" for name in make(tmp_path / "in"))
    before = (tmp_path / part).read_bytes()
    for _ in ("new", "replaced"):
        grl("build", mesh, "--allow-update", "-o", "m.as", cwd=tmp_path)

    for arguments in (["build", mesh, "-o"], ["build", mesh, "--error-state"],
                      ["render", mesh, "-o"], ["update", "m.as", mesh, "-o"]):
        refused(*arguments, part, file=part, cause="is a part of the input", cwd=tmp_path)
    assert (tmp_path / part).read_bytes() == before


def test_the_longest_name(grl, refused, write, tmp_path):
    mesh, output = write("m.obj", obj(*SHEET)), tmp_path / ("n" * 252 + ".as")
    for _ in ("new", "replaced"):
        grl("build", mesh, "-o", output)
        assert stored_triangles(output) == by_index(*SHEET)
    refused("build", mesh, "-o", f"{output}x", file=output, cause="too long")


@pytest.mark.parametrize("name, content, triangles", [
    ("m.ply", binary_ply(*SHEET), by_index(*SHEET)),
    ("m.stl", binary_stl(*SHEET), by_index(*SHEET)),
    ("m", gltf_triangle(), TRIANGLE),
    ("m.raw", b"0 0 0 1 0 0 0 1 0\n", TRIANGLE),
], ids=["ply", "stl", "gltf", "assimp"])
def test_a_pipe_as_input(grl, tmp_path, name, content, triangles):
    os.mkfifo(tmp_path / name)
    threading.Thread(target=(tmp_path / name).write_bytes, args=[content], daemon=True).start()
    grl("build", tmp_path / name, "-o", tmp_path / "m.as")
    assert stored_triangles(tmp_path / "m.as") == triangles
