# SPDX-License-Identifier: MIT
"""The real set-up scripts, with stand-ins for apt, Meson, Ninja and Mesa's source."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

TOOLS = ["apt-cache", "apt-get", "dpkg", "dpkg-query", "meson", "ninja", "patch", "sudo", "tar"]
PATCH_SETS = ["toolchain", "precompiled"]

FETCHES_MESON = "VERSION_CODENAME=bookworm" in Path("/etc/os-release").read_text()
STEPS = ["install", *["fetch-meson", "unpack-meson"] * FETCHES_MESON, "fetch-mesa", "tar", "patch",
         "configure-mesa", "build-mesa", "configure", "build"]


def make_mesa(tree, version="25.0.7", text="original\n"):
    (tree / "src/intel").mkdir(parents=True)
    (tree / "src/intel/meson.build").touch()
    (tree / "VERSION").write_text(version + "\n")
    for name in PATCH_SETS:
        (tree / name).write_text(text)
    return tree


def pack(tree, form="xztar"):
    return Path(shutil.make_archive(tree, form, tree.parent, tree.name))


def files_of(tree):
    return {path: path.read_bytes() for path in tree.rglob("*") if path.is_file()}


class Machine:
    """One on which nothing is installed yet. Its paths have spaces."""

    def __init__(self, root, state):
        self.state = state
        self.checkout = state / "my checkout"
        self.cache = state / "my cache"
        self.tarball = pack(make_mesa(state / "mesa"))
        (state / "packages").touch()
        (state / "log").touch()

        shutil.copytree(root / "scripts", self.checkout / "scripts")
        mesa_sh = self.checkout / "scripts/lib/mesa.sh"
        sha256 = hashlib.sha256(self.tarball.read_bytes()).hexdigest()
        mesa_sh.write_text(re.sub(r"(?<=mesa_sha256=)\w+", sha256, mesa_sh.read_text()))
        folders = [f"mesa/{name}" for name in PATCH_SETS]
        for folder in folders + [f"mesa-26.1/{name}" for name in ("debian12", "anv", "driver")]:
            name = Path(folder).name if folder in folders else PATCH_SETS[0]
            patch = self.checkout / "patches" / folder / "0001.patch"
            patch.parent.mkdir(parents=True)
            patch.write_text(f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-original\n+patched\n")

        (self.checkout / "src/intel/vulkan/grl").mkdir(parents=True)
        (state / "bin").mkdir()
        for tool in TOOLS:
            (state / "bin" / tool).symlink_to(Path(__file__).with_name("stand_in"))

    def start(self, script="setup", *arguments, **variables):
        environment = {"PATH": f"{self.state}/bin:/usr/bin:/bin", "STATE": self.state,
                       "GRL_CACHE": self.cache, **variables}
        # In a session of its own, since KILL_AT kills its process group.
        return subprocess.Popen([self.checkout / "scripts" / script, *arguments], env=environment,
                                cwd=self.state, start_new_session=True, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def run(self, *command, status=0, **variables):
        process = self.start(*command, **variables)
        output, _ = process.communicate()
        assert process.returncode == status, output
        return output

    def fail(self, **variables):
        """Returns the message, which follows only lines that say what is being done."""
        *progress, message = self.run(status=1, **variables).splitlines()
        assert all(re.match(r"grl: (installing|fetching) ", line) for line in progress), progress
        return message

    def take_steps(self):
        """Those since the last call, each once."""
        log = (self.state / "log").read_text().split()
        (self.state / "log").write_text("")
        return [step for step in dict.fromkeys(log) if step != "update"]


@pytest.fixture
def machine(root, tmp_path):
    return Machine(root, tmp_path)


def test_a_second_run_is_silent_and_does_nothing(machine):
    machine.run()
    assert machine.take_steps() == STEPS
    assert machine.run() == ""
    assert machine.take_steps() == []


@pytest.mark.parametrize("how, status", [("KILL_AT", -signal.SIGKILL), ("FAIL_AT", 1)])
@pytest.mark.parametrize("step", STEPS)
def test_resumes(machine, step, how, status):
    machine.run(status=status, **{how: step})
    assert machine.take_steps()[-1] == step
    machine.run()
    first = {"unpack-meson": "fetch-meson", "patch": "tar"}.get(step, step)
    assert machine.take_steps() == STEPS[STEPS.index(first):]


def test_two_at_once_take_each_step_once(machine):
    processes = [machine.start(STEP_SECONDS="0.1") for _ in range(2)]
    for process in processes:
        output, _ = process.communicate()
        assert process.returncode == 0, output
    log = (machine.state / "log").read_text().split()
    for step in STEPS:
        expected = {"patch": len(PATCH_SETS), "install": 1 if FETCHES_MESON else 2}.get(step, 1)
        assert log.count(step) == expected, log


def test_a_changed_patch_builds_mesa_again(machine):
    machine.run()
    machine.take_steps()
    patch = machine.checkout / "patches/mesa/toolchain/0001.patch"
    patch.write_text("Subject: a reason\n" + patch.read_text())
    machine.run()
    assert machine.take_steps()[:5] == ["tar", "patch", "configure-mesa", "build-mesa", "configure"]


def test_a_copy_of_the_pinned_tarball_shares_its_build(machine):
    built = machine.run("setup", "--mesa", GRL_MESA=machine.tarball.name).splitlines()[-1]
    assert "fetch-mesa" not in machine.take_steps()
    assert machine.run("setup", "--mesa") == built + "\n"


def test_another_tarball(machine):
    machine.run(GRL_MESA=pack(make_mesa(machine.state / "my mesa", "25.0.6"), "gztar"))
    [version] = machine.cache.glob("mesa-*/source/VERSION")
    assert version.read_text() == "25.0.6\n"


@pytest.mark.parametrize("text", ["original\n", "patched\n"])
def test_a_tree_is_left_as_it_was(machine, text):
    tree = make_mesa(machine.state / "my mesa", text=text)
    before = files_of(tree)
    machine.run(GRL_MESA=tree)
    assert files_of(tree) == before


def test_a_tree_may_have_a_series_whose_patches_overlap(machine):
    tree = make_mesa(machine.state / "my mesa", text="patched\n")
    (tree / "overlap").write_text("second\n")
    for number, old, new in [(2, "original", "first"), (3, "first", "second")]:
        (machine.checkout / f"patches/mesa/toolchain/000{number}.patch").write_text(
            f"--- a/overlap\n+++ b/overlap\n@@ -1 +1 @@\n-{old}\n+{new}\n")
    machine.run(GRL_MESA=tree)
    assert next(machine.cache.glob("mesa-*/source/overlap")).read_text() == "second\n"


def test_a_tree_is_built_again_only_when_its_source_changes(machine):
    tree = make_mesa(machine.state / "my mesa")
    # Whole seconds, as from a tarball. The folder's next time prints wider.
    for path in (tree, *tree.rglob("*")):
        os.utime(path, (1, 1))
    machine.run(GRL_MESA=tree)
    machine.take_steps()

    for file in (tree / "out/build.ninja", tree / ".git/index"):
        file.parent.mkdir()
        file.touch()
    assert machine.run(GRL_MESA=tree) == ""

    (tree / "src/intel/meson.build").write_text("# changed\n")
    machine.run(GRL_MESA=tree)
    assert "build-mesa" in machine.take_steps()


def truncated(tarball):
    os.truncate(tarball, 100)
    return tarball


@pytest.mark.parametrize("make, cause", [
    (lambda path: path, "is no tarball or tree"),
    (lambda path: path.parent, "is not Mesa's source"),
    (lambda path: pack(make_mesa(path) / "src"), "is not Mesa's source"),
    (lambda path: make_mesa(path, "24.3.4"), "is Mesa 24.3.4, and GRL needs 25.0.7"),
    (lambda path: pack(make_mesa(path, "25.2.0")), "is Mesa 25.2.0, and GRL needs 25.0.7"),
    (lambda path: make_mesa(path, text="other\n"), "toolchain/0001.patch does not apply"),
    (lambda path: make_mesa(path) / "VERSION", "cannot unpack"),
    (lambda path: truncated(pack(make_mesa(path))), "cannot unpack"),
])
def test_a_wrong_mesa_gets_one_message(machine, make, cause):
    origin = make(machine.state / "my mesa")
    message = machine.fail(GRL_MESA=origin)
    assert cause in message and str(origin) in message


def test_a_download_with_another_hash_is_refused_and_not_kept(machine):
    good = machine.tarball.read_bytes()
    machine.tarball.write_bytes(good + b"\0\0\0\0")
    assert "SHA-256" in machine.fail()
    machine.tarball.write_bytes(good)
    machine.run()


@pytest.mark.parametrize("step", [step for step in STEPS if re.match("install|fetch", step)])
def test_no_network_gets_one_message(machine, step):
    if step != "install":
        machine.run(status=1, FAIL_AT=step)
    assert re.match("grl: cannot .*Temporary failure resolving", machine.fail(OFFLINE="1"))


def test_a_mirror_without_current_mesa_names_the_way_out(machine):
    """The stand-in for apt lists only 25.0.7. Status 77 makes tests count as skipped."""
    message = machine.run("with-anv", "--mesa", "current", "true", status=77).splitlines()[-1]
    assert re.match(r"grl: cannot fetch Mesa 26.1.6 .*GRL_MESA.* no longer has it", message)


def test_a_current_mesa_of_ones_own_leaves_25_to_debian(machine):
    tarball = pack(make_mesa(machine.state / "my mesa", "26.1.2", text="other\n"))
    machine.run(GRL_MESA=tarball)
    assert "fetch-mesa" in machine.take_steps()
    output = machine.run("with-anv", "--mesa", "current", "true", status=1, GRL_MESA=tarball)
    assert output.endswith(f"mesa-26.1/debian12/0001.patch does not apply to {tarball}\n")


def test_a_cache_that_cannot_be_written(machine):
    assert "cannot write to" in machine.fail(GRL_CACHE=machine.tarball / "cache")


def test_help_builds_nothing(machine):
    (machine.checkout / "tests").mkdir()
    for script in [path.name for path in machine.checkout.glob("scripts/*") if path.is_file()]:
        # These hand the question to a program, which needs two Python packages or Meson.
        if script not in ("deqp", "grlc", "hardware-check", "meson", "mutate"):
            assert machine.run(script, "--help").startswith(f"Usage: scripts/{script}")
    assert machine.take_steps() == []
    assert not machine.cache.exists()
