# SPDX-License-Identifier: MIT
"""The formats that assimp reads, and the guard around it."""

import subprocess
from pathlib import Path

import pytest
from meshes import stored_triangles

MODELS = Path("/usr/share/assimp/models")
SHAPE = '<instance_geometry url="#g"/>'


def collada(scene, *library):
    """Node i of the library is #ni."""
    axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
    nodes = "".join(f'<node id="n{i}">{node}</node>' for i, node in enumerate(library))
    return f"""<?xml version="1.0"?>
        <COLLADA version="1.4.1"><library_geometries><geometry id="g"><mesh>
        <source id="s"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array>
        <technique_common><accessor source="#a" count="3" stride="3">{axes}</accessor>
        </technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
        <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p>
        </triangles></mesh></geometry></library_geometries><library_nodes>{nodes}</library_nodes>
        <library_visual_scenes><visual_scene id="w"><node>{scene}</node></visual_scene>
        </library_visual_scenes><scene><instance_visual_scene url="#w"/></scene>
        </COLLADA>""".encode()


def use(node):
    return f'<instance_node url="#n{node}"/>'


def test_instances(build):
    output, _ = build("m.dae", collada(SHAPE + use(0), "<translate>0 0 2</translate>" + SHAPE))
    assert stored_triangles(output) == {(i, 0): ((0, 0, 2 * i), (1, 0, 2 * i), (0, 1, 2 * i))
                                        for i in range(2)}


@pytest.mark.parametrize("name, content, cause", [
    ("m.dae", collada(use(0), use(1), SHAPE + use(0)), "loop"),
    ("m.dae", collada(use(0), *(use(i + 1) * 3 for i in range(30)), SHAPE), "the library"),
    ("m.dae", collada("<node><translate>0 4 0</translate></node>"), "no triangles"),
    ("m.bvh", b"HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 3 Xrotation Yrotation Zrotation\n"
              b"End Site { OFFSET 0 1 0 } }\nMOTION Frames: 1 Frame Time: 1 0 0 0\n",
     "no triangles"),
    ("m.raw", b"left\n0 0 0 1 0 0 0 1 0\nright\n0 0 1 1 0 1 0 1 1\n", "lost one of its nodes"),
], ids=["loop", "trillions", "bare nodes", "skeleton", "lost node"])
def test_refusals(refused, write, name, content, cause):
    path = write(name, content)
    refused("build", path, file=path, cause=cause)


@pytest.mark.parametrize("deed, cause", [
    ("crash", "it crashed"), ("exit", "it crashed"), ("spin", "took too long"),
    ("refuse", "grl: file: the cause\n"),
    # AddressSanitizer's malloc() does not return at the limit.
    pytest.param("hoard", "took too much memory", marks=pytest.mark.unsanitized),
])
def test_the_guard_gives_one_message(build_dir, deed, cause):
    done = subprocess.run([build_dir / "tests/command/misbehave", deed], capture_output=True,
                          text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith("grl: file: ") and cause in done.stderr


@pytest.mark.unsanitized
def test_every_file_of_assimp_s_collection_is_read_or_refused(count_triangles):
    read = 0
    for path in (path for path in MODELS.rglob("*") if path.is_file()):
        done = count_triangles(path)
        assert (done.returncode, done.stderr.count("\n")) in [(0, 0), (1, 1)], path
        read += done.returncode == 0
    assert read >= 290
