# SPDX-License-Identifier: MIT
"""Dependencies run one way: the product and the software GPU each stand alone."""

import re
import subprocess

import pytest

PRODUCT, SIM = "src/intel/vulkan/grl", "src/intel/sim"
LIBRARIES = {PRODUCT: "libgrl.a", SIM: "libsim.a"}

MESON_ASSIGNMENT = re.compile(r"^(\w+) = ", re.MULTILINE)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]


def split_sources(root, part):
    """The part's files, and the rest of ours."""
    own = files_in(root / part)
    rest = [path for folder in ("src", "tests", "bench") for path in files_in(root / folder)]
    return own, set(rest) - set(own)


def symbols(archives, which):
    return set(subprocess.check_output(["nm", "-gj", which, *archives], text=True).split())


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
