#!/usr/bin/python3
# SPDX-License-Identifier: MIT

"""Counts the work of anv's builders on the software GPU, and prints a Markdown table.

Each mesh is built with no preference (sah), PREFER_FAST_TRACE (best) and PREFER_FAST_BUILD (fast).
The first is also updated, and cut into 200 structures of up to 256 triangles that one call builds
(slices). The old GRL gets a call for each, since it faults on a call with several.

--frame and --frame-calls count a game's frame instead, made of pieces of each mesh.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DRIVERS = ["grl", "stock", "old-grl"]

# Builders may differ on a ray that grazes an edge.
HIT_TOLERANCE = 0.001

# Counts are taken on a compute queue, where games build.
ONE_QUEUE = {"ANV_QUEUE_OVERRIDE": "gc=0,c=1"}

Row = dict[str, Any]


def count(driver: str, mesa: str, platform: str, words: list[str]) -> list[Row]:
    print(f"counting with the {driver} driver", file=sys.stderr)
    script = """source "$1/scripts/lib/project.sh" && build bench/count_builds &&
                exec "$root/scripts/with-anv" --driver "$2" --mesa "$3" --platform "$4" \\
                "$build_dir/bench/count_builds" "${@:5}"
             """
    options = ["--one-by-one"] if driver == "old-grl" else []
    with tempfile.NamedTemporaryFile() as log:
        done = subprocess.run(["bash", "-c", script, "bash", ROOT, driver, mesa, platform,
                               *options, *words],
                              env={**ONE_QUEUE, **os.environ, "GRL_MODEL_COUNTERS": log.name},
                              stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return [{**json.loads(line), "driver": driver, "mesa": mesa, "platform": platform}
            for line in done.stdout.splitlines()]


def cells(row: Row, first: Row) -> list[str]:
    return [
        row["input"].replace("|", r"\|"), row["work"], row["driver"],
        f"{row['eu_instructions'] / 1e6:.2f}",
        f"{first['eu_instructions'] / row['eu_instructions']:.2f}",
        f"{row['polling_instructions'] / 1e6:.2f}",
        f"{(row['read_B'] + row['written_B']) / 1e6:.1f}",
        f"{row['l1_misses'] / 1e3:.1f}", f"{row['l3_B'] / 1e6:.1f}",
        f"{row['l1_evicted_lines'] / 1e3:.1f}",
        str(row["walkers"]), str(row["stalls"]), str(row["semaphore_waits"]),
        f"{row['compacted_B'] / 1e6:.2f}",
        f"{row['ray_blocks'] / row['rays']:.2f}",
    ]


def print_table(calls: list[tuple[Row, ...]]) -> None:
    heading = ["Input", "Work", "Driver", "EU instructions, M", f"{calls[0][0]['driver']} / this",
               "Polling, M", "MB moved", "L1 misses, k", "MB to and from L3", "Lines evicted, k",
               "Walkers", "Stalls", "Semaphores", "Compacted MB", "Blocks a ray"]
    lines = [cells(row, rows[0]) for rows in calls for row in rows]
    for line in [heading, ["---"] * len(heading), *lines]:
        print(f"| {' | '.join(line)} |")


def check_hits(rows: tuple[Row, ...]) -> None:
    hits = {row["driver"]: row["hits"] for row in rows}
    if max(hits.values()) - min(hits.values()) > HIT_TOLERANCE * rows[0]["rays"]:
        sys.exit(f"{rows[0]['input']}, {rows[0]['work']}: the drivers' hits differ: {hits}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", metavar="MESH", nargs="*",
                        default=["/usr/share/glmark2/models/bunny.obj"], help="default: the bunny")
    parser.add_argument("--driver", action="append", choices=DRIVERS,
                        help="may be repeated; default: all that the Mesa has for the platform")
    parser.add_argument("--mesa", choices=["25.0", "current"], default="25.0")
    parser.add_argument("--platform", choices=["dg2", "mtl", "lnl", "bmg", "ptl"], default="dg2")
    parser.add_argument("--work", action="append", choices=["sah", "best", "fast", "update"],
                        default=[], help="may be repeated; default: all")
    parser.add_argument("--frame", dest="frames", action="append_const", const="--frame",
                        default=[], help="a frame whose updates and builds are in one call")
    parser.add_argument("--frame-calls", dest="frames", action="append_const",
                        const="--frame-calls", help="a frame with a call for each")
    parser.add_argument("--shrink", type=int, default=1, choices=range(1, 41), metavar="1..40",
                        help="divide the frame's counts and sizes by this")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    arguments = parser.parse_args()

    if arguments.frames and "old-grl" in (arguments.driver or []):
        parser.error("the old GRL cannot run a frame")
    if arguments.frames and "update" in arguments.work:
        parser.error("a frame's work is sah, best or fast")

    has_old_grl = (arguments.mesa, arguments.platform) == ("25.0", "dg2") and not arguments.frames
    drivers = arguments.driver or [name for name in DRIVERS if name != "old-grl" or has_old_grl]
    words = [*arguments.frames, f"--shrink={arguments.shrink}",
             *(f"--work={work}" for work in arguments.work), "--", *arguments.meshes]
    calls = list(zip(*(count(driver, arguments.mesa, arguments.platform, words)
                       for driver in drivers)))
    if arguments.json:
        print(json.dumps([row for rows in calls for row in rows]))
    else:
        print_table(calls)
    for rows in calls:
        check_hits(rows)


if __name__ == "__main__":
    main()
