# SPDX-License-Identifier: MIT
"""Removes each fence, barrier, wait and flush of the product in turn, and lists those that no
test misses. It works on a copy of the checkout, and goes on where its last run stopped.
The status is 1 if any survives."""

import argparse
import functools
import hashlib
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from common import ROOT

PRODUCT = Path("src/intel/vulkan/grl")
BUILD_DIR = Path(os.environ.get("GRL_BUILD_DIR", ROOT / "build"))
TREE = BUILD_DIR / "mutants/tree"
RESULTS = BUILD_DIR / "mutants/results"

# A call stays in the text, so that nothing becomes unused.
NEVER = r"0 ? \g<0> : (void)0"

# Files, what to find in them, and what to put in its place.
MUTATIONS = [
    ("gpu/*.[ch]*", r"(?<= )(barrier|device_acquire|device_release)\(.*\)(?=;)", NEVER),
    ("gpu/*.grl", r"(control\(wait_\w+\)|semaphore_wait\b.*);", ""),
    ("streamer/*.c", r"(?<=  )(grl_cs_fence|grl_cs_wait_idle|\S*driver->flush)\(.*\)(?=;)", NEVER),
    ("streamer/*.c", r"(?<=  )(settle|order_load)\(cs\)(?=;)", NEVER),
    ("include/*.h", r"(?<=Flush = )true", "false"),
    ("anv/*.c", r"(?<=  )\S*(pipe_flushes\)|driver->flush)\(.*\)(?=;)", NEVER),
    ("anv/*.c", r"ANV_PIPE_\w+_BIT", "0"),
]

# Of tests/builders, the quickest first.
AREAS = ["budgets", "sizes", "copies", "instances", "games", "geometry", "updates", "commands",
         "scales", "batches"]

# The model's fences are slow under even seeds.
SLOW_FENCES = "hard/groups_*/2"

# By a file's stem: the builder that uses it, and the areas that go first.
USERS = {
    **dict.fromkeys(["fast", "sort", "ties", "hploc"], ("fast", ["budgets", "batches"])),
    **dict.fromkeys(["best", "rework", "pieces", "reinsert", "crown"], ("best", ["best"])),
    **dict.fromkeys(["update", "refit", "refit_leaf"], ("sah", ["budgets", "updates"])),
}

# Of tests/vulkan/structures, for what only anv runs.
VULKAN_PROGRAM = "tests/vulkan/structures/structures"
VULKAN_RUNS = [("dg2", "update_*"), ("bmg", "update_*"), ("dg2", "copy_*"), ("bmg", "copy_*"),
               ("dg2", "calls_*"), ("bmg", "calls_*")]

# What the streamer emits is read back by these, and this is what they load.
BATCH_TESTS = "tests/grlc/test_grlc_batches.py"
BATCH_HARNESS = "tests/grlc/libharness.so"

# For what survives those.
SUITES = ["builders", "grlc", "runner", "vulkan", "capture"]

# Names the copy of a test program that has no mutation.
UNCHANGED = "-unchanged"

# A run that takes longer has hung.
TIMEOUT_S = 1800

SURVIVED = "SURVIVED"
SURVIVED_QUICK = "SURVIVED the quick tests"


@dataclass
class Mutant:
    file: Path  # within the product
    line: int
    removed: str
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.removed}"

    def result_path(self) -> Path:
        return RESULTS / hashlib.sha1(f"{self.file}\n{self.text}".encode()).hexdigest()

    def result(self) -> str:
        return self.result_path().read_text() if self.result_path().exists() else ""


def find_mutants(product: Path) -> list[Mutant]:
    mutants = []
    for files, pattern, replacement in MUTATIONS:
        for path in product.glob(files):
            text = path.read_text()
            for match in re.finditer(pattern, text):
                mutants.append(Mutant(
                    path.relative_to(product), text.count("\n", 0, match.start()) + 1, match[0],
                    text[:match.start()] + match.expand(replacement) + text[match.end():]))
    return sorted(mutants, key=lambda mutant: (mutant.file, mutant.line))


def in_tree(script: str, *arguments: str) -> None:
    subprocess.run(["bash", "-c", f"source scripts/lib/project.sh; {script}", "bash", *arguments],
                   cwd=TREE, check=True)


def copy_checkout() -> None:
    """This also undoes a mutation that an interrupted run left."""
    for folder in TREE, RESULTS:
        folder.mkdir(parents=True, exist_ok=True)
    in_root = ["bash", "-c", "source scripts/lib/packages.sh; install_packages build test anv"]
    subprocess.run(in_root, cwd=ROOT, check=True)
    left_out = [".git", "__pycache__", "/build", "/" + os.path.relpath(BUILD_DIR, ROOT)]
    subprocess.run(["rsync", "--recursive", "--links", "--perms", "--checksum", "--delete",
                    *(f"--exclude={name}" for name in left_out), f"{ROOT}/", TREE], check=True)


def rebuild(mutant: Mutant, target: str) -> bool:
    """Runs Ninja's commands, less those that a kernel's body cannot change the result of."""
    plan = subprocess.check_output(["ninja", "-n", "-v", target], cwd=TREE / "build", text=True)
    needless = ["embed_sources.py"] + ["compile_metakernels.py"] * (mutant.file.suffix != ".grl")
    for command in re.findall(r"^\[\d+/\d+\] (.*)", plan, re.MULTILINE):
        if not any(name in command for name in needless):
            done = subprocess.run(command, shell=True, cwd=TREE / "build", capture_output=True,
                                  text=True, check=False)
            if done.returncode:
                print(done.stderr, end="", file=sys.stderr)
                return False
    return True


def first_failure(command: list[str], failure: str, **variables: str) -> str:
    """Stops the command at the first line that matches, and returns the match's group."""
    with subprocess.Popen(["timeout", str(TIMEOUT_S), *command], cwd=TREE,
                          env={**os.environ, **variables}, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace") as process:
        assert process.stdout
        for line in process.stdout:
            if found := re.match(failure, line):
                process.send_signal(signal.SIGTERM)
                return found[1]
            if line.startswith("no case matches"):
                return ""
    return f"{' '.join(command[1:])} (status {process.returncode})" if process.returncode else ""


def programs_of(mutant: Mutant) -> dict[str, str]:
    """By device. What the streamer emits differs from Xe2 on."""
    programs = {"model": "tests/builders/builders"}
    if mutant.file.parts[0] == "streamer":
        programs["model:bmg"] = "tests/builders/builders-bmg"
    return {} if mutant.file.parts[0] == "anv" else programs


def quick_patterns(mutant: Mutant, killers: list[str]) -> list[str]:
    builder, first_areas = USERS.get(mutant.file.stem, ("sah", []))
    areas = [f"{area}/*/{'*' if area == builder else builder}/1" for area in first_areas + AREAS]
    every_builder = ["budgets/*/1"] * (mutant.file.stem not in USERS)
    return list(dict.fromkeys(killers + every_builder + areas + [SLOW_FENCES]))


def run_cases(program: str, pattern: str, device: str) -> str:
    return first_failure([f"build/{program}", pattern], r"\[  FAILED  \] (\S+/\S+)",
                         GRL_TEST_DEVICE=device)


@functools.cache
def require_pass(program: str, pattern: str, device: str) -> None:
    """A test that fails anyway proves nothing."""
    if case := run_cases(program + UNCHANGED, pattern, device):
        sys.exit(f"scripts/mutate: {case} fails on {device} with nothing removed")


def run_vulkan_tests() -> str:
    in_tree('build "$1"', VULKAN_PROGRAM)
    for platform, pattern in VULKAN_RUNS:
        in_tree('scripts/with-anv --platform "$1" true', platform)
        command = ["scripts/with-anv", "--platform", platform, f"build/{VULKAN_PROGRAM}", pattern]
        if case := first_failure(command, r"\[  FAILED  \] (\w+)"):
            return f"{case} on {platform}"
    return ""


def run_batch_tests() -> str:
    in_tree('build "$1"', BATCH_HARNESS)
    return first_failure([sys.executable, "-m", "pytest", "-qx", "-rf", BATCH_TESTS, "-k",
                          "fence or flush or overlap"], r"FAILED \S*::(\w+)")


@functools.cache
def require_other_pass(run: Callable[[], str]) -> None:
    if case := run():
        sys.exit(f"scripts/mutate: {case} fails with nothing removed")


# By a file's folder: what goes before the builders' tests.
OTHER_TESTS = {"anv": run_vulkan_tests, "streamer": run_batch_tests}


def run_quick_tests(mutant: Mutant, killers: list[str]) -> str:
    """The cases that caught the file's other mutants go first."""
    if (run := OTHER_TESTS.get(mutant.file.parts[0])) and (case := run()):
        return f"caught by {case}"
    for device, program in programs_of(mutant).items():
        if not rebuild(mutant, program):
            return "does not build"
        for pattern in quick_patterns(mutant, killers):
            if case := run_cases(program, pattern, device):
                killers.append(case.split()[0])
                require_pass(program, killers[-1], device)
                return f"caught by {case} on {device}"
    return SURVIVED_QUICK


def run_suites() -> str:
    test = first_failure(["scripts/test", *SUITES], r"(?: *\d+/\d+ |(?=FAILED ))(.*FAIL.*)")
    return " ".join(test.split())


def build_unchanged(mutant: Mutant) -> None:
    if run := OTHER_TESTS.get(mutant.file.parts[0]):
        require_other_pass(run)
    for program in programs_of(mutant).values():
        in_tree('build "$1"; cp "build/$1" "build/$1$2"', program, UNCHANGED)


def judge(mutants: list[Mutant], quick: bool) -> Iterator[Mutant]:
    if not quick and (test := run_suites()):
        sys.exit(f"scripts/mutate: with nothing removed: {test}")

    killers: list[str] = []
    built = None
    for mutant in mutants:
        result = mutant.result()
        if not result or (result == SURVIVED_QUICK and not quick):
            if built != mutant.file:
                build_unchanged(mutant)
                built, killers = mutant.file, []

            path = TREE / PRODUCT / mutant.file
            original = path.read_text()
            path.write_text(mutant.text)
            result = result or run_quick_tests(mutant, killers)
            if result == SURVIVED_QUICK and not quick:
                result = f"caught by {test}" if (test := run_suites()) else SURVIVED
            path.write_text(original)

            staged = RESULTS / "new"
            staged.write_text(result)
            staged.replace(mutant.result_path())
        yield mutant


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__)
    parser.add_argument("files", metavar="FILE", nargs="*", default=["*"],
                        help="a name or a shell pattern, such as sort.cl or '*.grl' (default: all)")
    parser.add_argument("--quick", action="store_true",
                        help="leave out the whole suites that a survivor of the quick tests gets")
    parser.add_argument("--list", action="store_true", help="print what is known, and run nothing")
    arguments = parser.parse_args()

    mutants = [mutant for mutant in find_mutants(ROOT / PRODUCT)
               if any(fnmatchcase(mutant.file.name, Path(name).name) for name in arguments.files)]
    if not mutants:
        parser.error("those files have nothing to remove")
    if not arguments.list:
        del os.environ["GRL_BUILD_DIR"]
        os.environ["GRL_MODEL_RACES"] = "fault"
        copy_checkout()

    for mutant in mutants if arguments.list else judge(mutants, arguments.quick):
        print(f"{mutant}: {mutant.result() or 'not run'}", flush=True)
    survivors = sum(mutant.result().startswith(SURVIVED) for mutant in mutants)
    caught = sum(mutant.result().startswith("caught") for mutant in mutants)
    print(f"{len(mutants)} mutants: {caught} caught, {survivors} survived")
    return bool(survivors)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"scripts/mutate: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
