# SPDX-License-Identifier: MIT
"""Every folder includes only what its arrows allow, and no includes run in a circle."""

import graphlib
import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

GRL, SIM, TOOLS, RENDER = "intel/vulkan/grl/", "intel/sim/", "intel/tools/", "render/"


def within(top, names):
    return [top + name for name in names.split()]


PUBLIC_GRL = [GRL + "include/"]
PUBLIC_SIM = [SIM + "sim*.h"]
METAKERNELS = within(GRL, "gpu/*.grl streamer/grl_streamer.h")

# A room is the files that its pattern matches, and that no earlier one does; a folder's includes
# its subfolders. A room may include its own files, and those that its arrows match.
ARROWS = {
    GRL + "include/": [],
    GRL + "gpu/": PUBLIC_GRL,
    GRL + "streamer/": PUBLIC_GRL,
    GRL + "grlc/": PUBLIC_GRL + within(GRL, "streamer/"),
    GRL + "anv/": PUBLIC_GRL,
    GRL + "grl_*": PUBLIC_GRL + METAKERNELS + [GRL + "gpu/grl_*.h"],

    SIM + "sim*": [],
    SIM + "base/": PUBLIC_SIM,
    SIM + "memory/": PUBLIC_SIM + within(SIM, "base/"),
    SIM + "eu/": PUBLIC_SIM + within(SIM, "memory/ base/"),
    SIM + "units/units.*": PUBLIC_SIM + within(SIM, "units/ eu/message.h base/"),
    SIM + "units/": PUBLIC_SIM + within(SIM, "eu/message.h memory/port.h base/"),
    SIM + "streamer/": PUBLIC_SIM + within(SIM, "eu/scheduler.h eu/launch.h memory/ base/"),
    SIM + "error_state/": PUBLIC_SIM,
    SIM + "drm-shim/": PUBLIC_SIM,
    SIM + "opencl/": PUBLIC_SIM,
    SIM + "gpu.c": [SIM],

    RENDER + "include/": PUBLIC_GRL,
    RENDER + "gpu/": PUBLIC_GRL + [GRL + "gpu/portable.h", RENDER + "include/"],
    RENDER + "render.c": within(RENDER, "include/ gpu/*.grl"),

    TOOLS + "debug_clc/": [],
    TOOLS + "base/": [],
    TOOLS + "polygon/": within(TOOLS, "base/"),
    TOOLS + "mesh/": within(TOOLS, "base/ polygon/"),
    TOOLS + "validate/": PUBLIC_GRL + within(TOOLS, "base/"),
    TOOLS + "runner/": PUBLIC_GRL + PUBLIC_SIM + [SIM + "opencl/opencl.h"],
    TOOLS + "decode/": PUBLIC_GRL + within(TOOLS, "base/"),
    TOOLS + "picture/": within(TOOLS, "mesh/ base/") + [RENDER + "include/"],
    TOOLS + "structure/": PUBLIC_GRL + within(TOOLS, "validate/ mesh/ base/"),
    TOOLS + "capture/": PUBLIC_GRL + within(TOOLS, "structure/ validate/ mesh/ base/"),
    TOOLS + "scene/": PUBLIC_GRL + PUBLIC_SIM + [RENDER + "include/"] + within(
        TOOLS, "capture/ structure/ validate/ picture/ mesh/ runner/runner.h base/"),
    TOOLS + "bench/": [RENDER + "include/"] + within(
        TOOLS, "scene/ capture/ structure/ validate/ picture/ mesh/ base/"),
    TOOLS + "command/": PUBLIC_GRL + PUBLIC_SIM + [TOOLS],
}

# What a module's sources share among themselves, besides the headers named MODULE_private.h.
PRIVATE_HEADERS = {TOOLS + "mesh/mesh_reader.h": TOOLS + "mesh/mesh",
                   TOOLS + "validate/validator.h": TOOLS + "validate/validate"}

# portable.h includes it by name, and whoever runs the kernels on another GPU supplies it.
SUPPLIED = TOOLS + "runner/gpu/portable_nvidia.h"

SOURCE_SUFFIXES = {".c", ".cpp", ".h", ".cl", ".grl", ".mako", ".rgen", ".rmiss", ".rchit"}
NAMED_FILE = re.compile(r'^\s*(?:#\s*include|import|kernel_module\b).*?["<]([^">$]+)[">]',
                        re.MULTILINE)


def matches(name, pattern):
    return fnmatchcase(name, pattern + "*" if pattern.endswith("/") else pattern)


def room_of(name):
    return next((room for room in ARROWS if matches(name, room)), None)


def resolve(includer, named, names):
    """The file of ours that an include means, which is the nearest of that name, or None."""
    named = re.sub(r"(\.grl)\.h$", r"\1", named)
    beside = os.path.normpath(Path(includer).parent / named)
    if beside in names:
        return beside
    candidates = [name for name in names if name.endswith("/" + named)]
    return max(candidates, key=lambda name: len(os.path.commonpath([name, includer])), default=None)


def read_includes(source):
    """By file under src/. What it includes may also be a file of the tests or benchmarks."""
    names = {os.path.relpath(path, source) for top in (source.name, "tests", "bench")
             for path in (source.parent / top).rglob("*") if path.suffix in SOURCE_SUFFIXES}
    return {name: {resolve(name, other, names) for other in NAMED_FILE.findall(text)}
            - {None, name, SUPPLIED}
            for name in names if not name.startswith("../")
            for text in [(source / name).read_text()]}


def against_the_arrows(includes):
    return {(name, other) for name, others in includes.items() for other in others
            if room_of(other) != room_of(name)
            and not any(matches(other, arrow) for arrow in ARROWS.get(room_of(name), []))}


def find_circle(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def circle_between(includes, group_of):
    graph = {}
    for name, others in includes.items():
        graph.setdefault(group_of(name), set()).update(
            {group_of(other) for other in others} - {group_of(name)})
    return find_circle(graph)


def folder_of(name):
    """The files at the top of a part have rooms of their own, above or below its folders."""
    room = room_of(name)
    return str(Path(name).parent) if not room or room.endswith("/") else room


def module_of(name):
    """A source and its header are one: a.c must not include b.h if b.c includes a.h."""
    return PRIVATE_HEADERS.get(name) or re.sub(r"(_private)?\.[ch]$", "", name)


@pytest.fixture(scope="module")
def includes(root):
    return read_includes(root / "src")


def test_every_file_has_a_room(includes):
    assert [name for name in includes if not room_of(name)] == []
    assert TOOLS + "base/fail.h" in includes[TOOLS + "command/main.c"]


def test_includes_follow_the_arrows(includes):
    assert against_the_arrows(includes) == set()


@pytest.mark.parametrize("group_of", [folder_of, module_of])
def test_no_includes_run_in_a_circle(includes, group_of):
    assert circle_between(includes, group_of) is None


def planted(root, files):
    folder = root / "src"
    folder.mkdir()
    for name, named in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f'#include "{named}"\n' if named else "")
    return read_includes(folder)


@pytest.mark.parametrize("name, named, target", [
    (TOOLS + "scene/a.c", "command/b.h", TOOLS + "command/b.h"),
    (TOOLS + "validate/a.c", "../structure/b.h", TOOLS + "structure/b.h"),
    (SIM + "units/rt/a.c", "eu/b.h", SIM + "eu/b.h"),
    (RENDER + "gpu/a.cl", "b.h", GRL + "gpu/b.h"),
    (GRL + "streamer/a.c", "b.grl.h", GRL + "gpu/b.grl"),
    (GRL + "gpu/a.cl", "b.h", "../tests/sim/b.h"),
])
def test_an_include_against_the_arrows_is_noticed(tmp_path, name, named, target):
    assert against_the_arrows(planted(tmp_path, {name: named, target: None})) == {(name, target)}


@pytest.mark.parametrize("group_of, files", [
    (module_of, {"a.h": "b.h", "b.h": "a.h"}),
    (module_of, {"a.c": "b.h", "b.c": "c.h", "c.h": "a.h", "a.h": None, "b.h": None}),
    (folder_of, {"a.c": "peer/b.h", "peer/c.c": "../d.h", "peer/b.h": None, "d.h": None}),
])
def test_a_circle_is_noticed(tmp_path, group_of, files):
    in_bench = {TOOLS + "bench/" + name: named for name, named in files.items()}
    assert circle_between(planted(tmp_path, in_bench), group_of)
