# SPDX-License-Identifier: MIT
"""The patches to current Mesa, as a maintainer would take them."""

import re
import subprocess


def test_git_takes_the_series(root, tmp_path, current_mesa):
    """Unlike patch, git allows no fuzz. The series that connects GRL needs none of the others."""
    series = {name: sorted((root / "patches/mesa-26.1" / name).glob("*.patch"))
              for name in ("anv", "debian12", "driver")}
    patches = sum(series.values(), [])
    files = {name for patch in patches
             for name in re.findall(r"^--- a/(\S+)", patch.read_text(), re.M)}
    tarball = subprocess.check_output([root / "scripts/setup", "--fetch-current-mesa"], text=True)
    subprocess.run(["tar", "-xf", tarball.strip(), "--strip-components=1", "--wildcards",
                    "--no-wildcards-match-slash", *(f"*/{name}" for name in files)],
                   cwd=tmp_path, check=True)

    def git(*arguments):
        return subprocess.check_output(["git", "-c", "user.name=test", "-c", "user.email=",
                                        *arguments], cwd=tmp_path, text=True)
    git("init")
    git("add", ".")
    git("commit", "-m", "Mesa")
    git("am", *patches)

    messages = git("log", "-z", f"-{len(patches)}", "--format=%s%n%b").split("\0")[:-1]
    assert len(messages) == len(patches)
    for message in messages:
        assert re.match(r"[\w/]+: .+\n.{20}", message), "a subject, and then why"


def test_the_manual_lists_the_series(root):
    page = (root / "docs/mesa.md").read_text().partition("### To Mesa 25.0.7")[0]
    assert sorted(re.findall(r"^\| `(anv/\d+)` \| [^|]+ \|$", page, re.M)) == [
        "anv/" + path.name[:4] for path in sorted(root.glob("patches/mesa-26.1/anv/*"))]


def test_a_chip_without_kernels_is_offered_only_the_common_builders_formats(root, current_mesa):
    def vertex_formats(*variables):
        text = subprocess.run([root / "scripts/with-anv", "--mesa", "current", "--no-op", "ptl",
                               "env", *variables, "vulkaninfo", "--show-formats"],
                              capture_output=True, text=True).stdout
        groups = text.partition("Unsupported Formats")[0].split("Common Format Group")[1:]
        return {name for group in groups if "ACCELERATION_STRUCTURE_VERTEX" in group
                for name in re.findall(r"^\tFORMAT_(\w+)$", group, re.M)}

    ours = vertex_formats()
    nvl = vertex_formats("INTEL_STUB_GPU_DEVICE_ID=d741", "INTEL_FORCE_PROBE=d741")
    assert (len(nvl), len(ours)) == (15, 22) and nvl < ours
