# SPDX-License-Identifier: MIT
"""Dependencies run one way: the product and the software GPU each stand alone."""

import re
import subprocess
from pathlib import Path

import pytest

PRODUCT, SIM = "src/intel/vulkan/grl", "src/intel/sim"
LIBRARIES = {PRODUCT: "libgrl.a", SIM: "libsim.a"}

NAMED_FILE = re.compile(r'^\s*(?:#\s*include|import|kernel_module\b).*?["<]([^">$]+)[">]',
                        re.MULTILINE)
MESON_ASSIGNMENT = re.compile(r"^(\w+) = ", re.MULTILINE)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]


def split_sources(root, part):
    """The part's files, and the rest of ours."""
    own = files_in(root / part)
    rest = [path for folder in ("src", "tests", "bench") for path in files_in(root / folder)]
    return own, set(rest) - set(own)


def foreign_includes(root, part):
    own, others = split_sources(root, part)

    def is_one_of(paths, name):
        # A generated header counts as its source.
        name = re.sub(r"(\.grl)\.h$", r"\1", name.replace("../", ""))
        return any(path.name == Path(name).name and path.match(name) for path in paths)

    return {(path.name, name) for path in own for name in NAMED_FILE.findall(path.read_text())
            if is_one_of(others, name) and not is_one_of(own, name)}


def symbols(archives, which):
    return set(subprocess.check_output(["nm", "-gj", which, *archives], text=True).split())


@pytest.mark.parametrize("part", LIBRARIES)
def test_includes_nothing_of_another_part(root, part):
    assert foreign_includes(root, part) == set()


@pytest.mark.parametrize("line", ['#include "sim.h"', "#  include <sim/sim.h>",
                                  '#include "../../sim/sim.h"', '#include "paths.grl.h"',
                                  'import "paths.grl";'])
def test_a_foreign_include_is_noticed(tmp_path, line):
    for name, text in {f"{PRODUCT}/a.c": f'#include "a.h"\n{line}\n', f"{PRODUCT}/a.h": "",
                       f"{SIM}/sim.h": "", "src/render/paths.grl": ""}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert len(foreign_includes(tmp_path, PRODUCT)) == 1


@pytest.mark.parametrize("part", LIBRARIES)
def test_calls_nothing_of_another_part(build_dir, part):
    own = list((build_dir / part).rglob("*.a"))
    others = set((build_dir / "src").rglob("*.a")) - set(own)
    # It is Mesa's, compiled again.
    others = [path for path in others if path.name != "libgenxml_reader.a"]
    assert build_dir / part / LIBRARIES[part] in own

    needed = symbols(own, "--undefined-only") - symbols(own, "--defined-only")
    assert "memcpy" in needed
    assert {name for name in needed & symbols(others, "--defined-only") if ":" not in name} == set()


@pytest.mark.parametrize("part", LIBRARIES)
def test_builds_with_nothing_of_another_part(root, part):
    own, others = ("\n".join(re.sub("#.*", "", path.read_text()) for path in paths
                             if path.name == "meson.build")
                   for paths in split_sources(root, part))
    foreign = set(MESON_ASSIGNMENT.findall(others)) - set(MESON_ASSIGNMENT.findall(own))
    assert "idep_tools" in foreign
    assert foreign & set(re.findall(r"\w+", re.sub("'.*?'", "", own))) == set()
