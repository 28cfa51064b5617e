# SPDX-License-Identifier: MIT
"""What scripts/hardware-check runs, in order."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

STRUCTURES = "tests/vulkan/structures/structures"
TIME_BUILDS = "bench/time_builds"

DRIVERS = ["grl", "stock"]

# A compute queue is another engine of the GPU, with rules of its own.
COMPUTE_QUEUE = {"ANV_QUEUE_OVERRIDE": "gc=0,c=1"}
QUEUES: dict[str, dict[str, str]] = {"graphics": {}, "compute": COMPUTE_QUEUE}

# The program's other groups test the software GPU, and one of them faults on purpose.
BUILDER_GROUPS = ["build", "update", "copy"]
ALL_GROUPS = BUILDER_GROUPS + ["serialize", "secondary", "batch", "conditional", "resubmission",
                               "pipeline"]

TEST_MODES: dict[str, tuple[dict[str, str], list[str]]] = {
    "plain": ({}, ALL_GROUPS),
    "safe-waits": ({"GRL_DEBUG": "safe-waits,lines"}, ALL_GROUPS),
    "compute": ({"GRL_DEBUG": "lines", **COMPUTE_QUEUE}, ALL_GROUPS),
    **{builder: ({"GRL_DEBUG": builder + ",lines"}, BUILDER_GROUPS)
       for builder in ("sah", "fast", "best")},
}

BUNNY = "/usr/share/glmark2/models/bunny.obj"
INPUTS = {
    "bunny": [BUNNY],
    "subdivided": [BUNNY, "--subdivide=2"],
    "slices": [BUNNY, "--subdivide=2", "--slices=1000"],
    "tlas": [BUNNY, "--instances=100000"],
    "grid": [BUNNY, "--subdivide=2", "--grid=3"],
}

SMALL_HORSE = ["/usr/share/glmark2/models/horse.3ds", "--runs=1", "--side=32"]
MODEL_INPUTS = {
    "horse": SMALL_HORSE,
    "slices": [*SMALL_HORSE, "--slices=20"],
    "tlas": [*SMALL_HORSE, "--instances=1000"],
}


@dataclass
class Step:
    name: str
    command: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    driver: str | None = "grl"  # None if the command chooses one itself
    patience: int = 1  # times the usual limit


def probes_program(platform: str) -> str:
    return f"tests/hardware/probes-{platform}"


def probe_steps(program: Path, names: list[str]) -> Iterator[Step]:
    for queue, variables in QUEUES.items():
        for name in names:
            yield Step(f"probe/{queue}/{name}", [str(program), name],
                       {"GRL_DEBUG": "lines", **variables})


def test_steps(build_dir: Path) -> Iterator[Step]:
    for mode, (variables, groups) in TEST_MODES.items():
        for group in groups:
            yield Step(f"test/{mode}/{group}", [str(build_dir / STRUCTURES), group + "_*"],
                       variables)


def timing_steps(build_dir: Path, on_model: bool) -> Iterator[Step]:
    for name, arguments in (MODEL_INPUTS if on_model else INPUTS).items():
        for driver in DRIVERS:
            yield Step(f"time/{name}/{driver}", [str(build_dir / TIME_BUILDS), *arguments],
                       driver=driver, patience=5)
