#!/usr/bin/python3
# SPDX-License-Identifier: MIT

"""Measures the software GPU on one core: instructions a CPU second while it builds a mesh.

The time is that of the whole `grl build`, which also reads the mesh and validates the tree.
"""

import argparse
import json
import os
import resource
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUNNY = "/usr/share/glmark2/models/bunny.obj"
RUNS = 3


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(mesh: str, builder: str) -> tuple[float, int, int]:
    """CPU seconds, instructions, and the sum of their execution sizes."""
    before = children_seconds()
    done = subprocess.run([ROOT / "scripts/grl", "build", mesh, "--builder", builder, "--json"],
                          env=os.environ | {"GRL_MODEL_THREADS": "1"}, stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(done.returncode)
    report = json.loads(done.stdout)
    return children_seconds() - before, report["eu_instructions"], report["eu_lanes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", nargs="?", default=BUNNY)
    mesh = parser.parse_args().mesh

    print("| Builder | Instructions | CPU seconds | Instructions a second | As SIMD16 |")
    print("|---|---|---|---|---|")
    for builder in "sah", "fast":
        seconds, instructions, lanes = min(build(mesh, builder) for _ in range(RUNS))
        print(f"| {builder} | {instructions / 1e6:.1f} M | {seconds:.2f} "
              f"| {instructions / seconds / 1e6:.0f} M | {lanes / 16 / seconds / 1e6:.0f} M |")


if __name__ == "__main__":
    main()
