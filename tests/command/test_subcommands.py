# SPDX-License-Identifier: MIT

import json
import math
import os
import resource
import struct

import pytest
from PIL import Image
from meshes import (ROOT, SERIALIZED_HEADER, by_index, obj, sheet, stored_children,
                    stored_triangles)

SMALL = sheet(4)
LARGE = sheet(25)
CHILDREN = 22  # in a node, the offset of their types and sizes


@pytest.mark.parametrize("builder", ["sah", "fast"])
def test_build_and_info_agree(grl, build, builder):
    output, report = build("m.obj", obj(*LARGE), "--builder", builder)
    assert report["valid"] is True and report["triangles"] == 1250
    assert report["compacted_bytes"] <= report["reserved_bytes"]
    assert min(report[key] for key in ("cost", "depth", "scratch_bytes", "walkers")) > 1
    assert {"ms", "stalls"} <= report.keys()
    for counter in "walkers", "eu_instructions":
        assert report[counter] == sum(kernel[counter] for kernel in report["kernels"].values())
    assert any("morton" in name for name in report["kernels"]) == (builder == "fast")

    size = report["compacted_bytes"]
    assert struct.unpack_from("<32x3Q", output.read_bytes()) == (SERIALIZED_HEADER + size, size, 0)
    assert output.stat().st_size == SERIALIZED_HEADER + size

    assert json.loads(grl("info", output, "--json").stdout).items() <= report.items()
    text = grl("info", output).stdout
    assert f"{output}: valid" in text and f"{report['cost']:.4f}" in text


def test_seed_sets_the_schedule(grl, write, monkeypatch):
    monkeypatch.setenv("GRL_MODEL_THREADS", "1")
    mesh = write("m.obj", obj(*LARGE))

    def built_with(seed):
        grl("build", mesh, "-o", mesh.with_suffix(".as"), "--seed", seed)
        return mesh.with_suffix(".as").read_bytes()

    assert built_with(1) == built_with(1)
    assert len({built_with(seed) for seed in range(4)}) > 1


@pytest.mark.unsanitized
def test_demo(grl, tmp_path):
    report = json.loads(grl("demo", "--json", cwd=tmp_path).stdout)
    assert report["valid"] and report["triangles"] == 69666

    with Image.open(tmp_path / report["picture"]) as picture:
        pixels = list(picture.getdata())
    assert 0.3 < pixels.count(pixels[0]) / len(pixels) < 0.7


@pytest.mark.parametrize("side", [4, 25])
def test_update_in_place(grl, build, write, side):
    path, _ = build("m.obj", obj(*sheet(side)), "--allow-update")
    moved = sheet(side, wave=2)
    mesh = write("n.obj", obj(*moved))
    report = json.loads(grl("update", path, mesh, "-o", path, "--json").stdout)
    assert report["valid"] and report["updatable"]
    assert stored_triangles(path) == by_index(*moved)


@pytest.mark.parametrize("collapsed", [(0, 0, 0), (math.nan, 0, 0)])
def test_update_parts_vertices_that_only_coincided(grl, build, write, collapsed):
    vertices, faces = SMALL
    path, _ = build("m.obj", obj([collapsed] * len(vertices), faces), "--allow-update")
    grl("update", path, write("n.obj", obj(vertices, faces)), "-o", path)
    assert stored_triangles(path) == by_index(vertices, faces)


def in_parts(first):
    vertices, faces = SMALL
    return obj(vertices, faces[:first]) + b"g second\n" + obj([], faces[first:])


@pytest.mark.parametrize("before, after, cause", [
    (obj(*SMALL), obj(*sheet(5)), "it has 50 triangles, not 32"),
    (obj(*SMALL), in_parts(10), "its parts differ"),
    (in_parts(10), in_parts(12), "its parts differ"),
    (obj(*SMALL), obj(SMALL[0], SMALL[1][::2] + SMALL[1][1::2]), "shared vertices"),
    (obj(*SMALL), obj(SMALL[0], [face[::-1] for face in SMALL[1]]), "not at the same corners"),
], ids=["count", "more parts", "other parts", "other order", "other winding"])
def test_update_refuses_another_mesh(build, write, refused, before, after, cause):
    path, _ = build("m.obj", before, "--allow-update")
    content, mesh = path.read_bytes(), write("n.obj", after)
    refused("update", path, mesh, "-o", path, file=mesh, cause=cause)
    assert path.read_bytes() == content


def test_update_needs_allow_update(build, refused, tmp_path):
    path, _ = build("m.obj", obj(*SMALL))
    refused("update", path, tmp_path / "m.obj", "-o", tmp_path / "new.as", file=path,
            cause="--allow-update")
    assert not (tmp_path / "new.as").exists()


def patch(offset, replacement):
    return lambda data: data[:offset] + replacement + data[offset + len(replacement):]


@pytest.mark.parametrize("damage, cause", [
    (lambda data: b"", "empty"),
    (lambda data: data[:40], "shorter than a header"),
    (lambda data: data[:-1], "truncated"),
    (lambda data: data + b"\0", "too long"),
    (lambda data: obj(*SMALL), "not a .as file"),
    (patch(16, b"\xff"), "format version"),
    (patch(48, b"\xff" * 8), "do not add up"),
    (patch(SERIALIZED_HEADER + ROOT + 12, b"\0" * 4), "node at block 0"),
    (patch(SERIALIZED_HEADER + ROOT + 18, b"\x80"), "does not enclose"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_damaged_structure(build, refused, tmp_path, damage, cause):
    path, _ = build("m.obj", obj(*SMALL), "--allow-update")
    path.write_bytes(damage(path.read_bytes()))
    refused("info", path, file=path, cause=cause)
    refused("update", path, tmp_path / "m.obj", "-o", tmp_path / "new.as", file=path, cause=cause)


@pytest.mark.parametrize("side", [1, 5], ids=["root", "inner"])
def test_an_invalid_child_that_claims_a_block(build, write, refused, tmp_path, side):
    path, _ = build("m.obj", obj(*sheet(side)), "--allow-update")
    data = bytearray(path.read_bytes())
    nodes = [SERIALIZED_HEADER + ROOT] + [at for at, is_node in stored_children(data) if is_node]
    node = next(at for at in reversed(nodes) if 0 in data[at + CHILDREN:][:6])
    data[data.index(0, node + CHILDREN)] = 1
    path.write_bytes(data)
    for command, *more in (["info"], ["trace", write("rays", b"0 0 1 0 0 -1\n")],
                           ["update", tmp_path / "m.obj", "-o", path]):
        refused(command, path, *more, file=path, cause="is invalid, but")


def test_more_instances_than_the_leaf_table_holds(root, write, refused):
    data = bytearray((root / "tests/builders/fixtures/v1/instances-updatable.as").read_bytes())
    start = SERIALIZED_HEADER + 8 * struct.unpack_from("<48xQ", data)[0]
    leaves, _, blocks = struct.unpack_from("<68x3I", data, start)
    most = (1 << 24) - 1
    struct.pack_into("<2I", data, start + 60, most, most)
    for block in struct.unpack_from(f"<{leaves}I", data, start + ROOT + 64 * blocks):
        struct.pack_into("<I", data, start + ROOT + 64 * block + 76, most - 1)
    path = write("top.as", data)
    refused("info", path, file=path, cause=f"only {leaves} of {most} instances")


def test_any_driver_uuid_is_read(grl, build):
    path, _ = build("m.obj", obj(*SMALL), "--allow-update")
    ours = path.read_bytes()
    path.write_bytes(b"another driver's" + ours[16:])
    grl("update", path, path.with_suffix(".obj"), "-o", path)
    assert path.read_bytes()[:32] == ours[:32]


def test_output_that_cannot_be_written(write, refused, tmp_path):
    mesh, old = write("m.obj", obj(*SMALL)), write("old.as", b"precious")
    refused("build", mesh, "-o", tmp_path / "no/new.as", file="no/new.as", cause="No such file")
    refused("build", mesh, "-o", tmp_path, file=tmp_path, cause="directory")
    refused("build", mesh, "-o", "/dev/full", file="/dev/full", cause="No space")
    refused("build", mesh, "-o", old, file=old, cause="too large",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    assert old.read_bytes() == b"precious"
    assert sorted(tmp_path.iterdir()) == [mesh, old]


def test_output_through_a_link(grl, write, tmp_path):
    target, link = write("target.as", b"old"), tmp_path / "link.as"
    target.chmod(0o640)
    link.symlink_to(target)
    grl("build", write("m.obj", obj(*SMALL)), "-o", link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o640
    grl("info", target)


@pytest.mark.parametrize("arguments", [
    ["build", "m.obj", "-o"],
    ["build", "m.obj", "--error-state"],
    ["render", "m.obj", "-o"],
    ["update", "m.as", "m.obj", "-o"],
], ids=" ".join)
def test_the_mesh_is_never_the_output(build, refused, tmp_path, arguments):
    build("m.obj", obj(*SMALL), "--allow-update")
    mesh = tmp_path / "m.obj"
    (tmp_path / "link").symlink_to(mesh)
    for output in "m.obj", mesh, "link":
        refused(*arguments, output, file=output, cause="is the input", cwd=tmp_path)
    assert mesh.read_bytes() == obj(*SMALL)


@pytest.mark.unsanitized
@pytest.mark.parametrize("arguments", [["build", "--device", "opencl"], ["bench"]], ids=" ".join)
def test_device_without_sub_groups(write, refused, arguments):
    refused(*arguments, write("m.obj", obj(*SMALL)), file="no sub-groups", cause="--device model",
            env={**os.environ, "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"})


def test_absent_device(write, refused):
    refused("build", write("m.obj", obj(*SMALL)), "--device", "opencl:no such card", file="m.obj",
            cause="no such card")


@pytest.mark.unsanitized
def test_too_little_memory(write, refused):
    mesh = write("m.obj", obj(SMALL[0], []) + b"f 1 2 6\n" * 4_000_000)
    refused("build", mesh, file=mesh, cause="memory",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20)))


@pytest.mark.parametrize("arguments, message", [
    ([], "Usage"),
    (["bild"], "unknown command 'bild'"),
    (["build"], "too few"),
    (["build", "a", "b"], "unexpected argument 'b'"),
    (["build", "a", "--quickly"], "unknown option '--quickly'"),
    (["build", "a", "-x"], "unknown option '-x'"),
    (["build", "a", "-o"], "needs a value"),
    (["build", "a", "--builder", "s"], "sah|fast"),
    (["build", "a", "--device", "cuda"], "model, opencl"),
    (["build", "a", "--seed", "-1"], "takes a number"),
    (["update", "a", "b"], "--output is required"),
    (["info", "a", "--builder", "sah"], "unknown option"),
])
def test_wrong_usage(grl, arguments, message):
    done = grl(*arguments, status=2)
    assert message in done.stderr and done.stdout == ""


@pytest.mark.parametrize("command", ["demo", "build", "update", "info", "trace", "render", "export",
                                     "replay", "decode", "bench"])
def test_help(grl, command):
    assert f"\n  {command} " in grl("--help").stdout
    assert "--json" in grl(command, "--help").stdout


@pytest.mark.parametrize("command, device", [("build", "model"), ("bench", "opencl")])
def test_help_names_one_default_device(grl, command, device):
    line, = (line for line in grl(command, "--help").stdout.splitlines() if "opencl" in line)
    assert line.endswith(f"(default {device})") and line.count("default") == 1
