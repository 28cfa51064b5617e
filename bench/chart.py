#!/usr/bin/python3
# SPDX-License-Identifier: MIT

"""Prints an SVG chart of build time against tree cost, from the output of `grl bench --json`.

It shows the meshes that have all three of our builds, the Vulkan driver's times, and a row in the
table of the costs of Intel's host builder. Only half is known of each peer, so each is a line:
the Vulkan driver's trees cannot be read, and Intel's builder does not run on the GPU.
"""

import argparse
import json
import math
import re
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import geometric_mean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
COSTS_HEADING = "| Mesh | Cost: Intel's medium | high |"
COLOURS = {"best": "#0072b2", "sah": "#009e73", "fast": "#d55e00"}
WIDTH, HEIGHT = 720, 460
LEFT, RIGHT, TOP, BOTTOM = 64, 700, 56, 404
TICK = 0.2

Point = tuple[float, float]


@dataclass
class Mesh:
    """Times are over the Vulkan driver's for FAST_TRACE, and costs over Intel's medium."""
    ours: dict[str, Point]
    vulkan_fast_time: float
    intel_high_cost: float


def key_of(name: str) -> str:
    """sponza_turned.ply is the table's "sponza, turned"."""
    return re.sub(r"\.\w+$|[\W_]", "", name).lower()


def positive(figure: Any) -> float:
    if not 0 < float(figure) < math.inf:
        raise ValueError(f"{figure} is no time or cost")
    return float(figure)


def read_costs(text: str) -> dict[str, Point]:
    if COSTS_HEADING not in text:
        raise ValueError(f'no table starts with "{COSTS_HEADING}"')
    table = text.split(COSTS_HEADING)[1].split("\n\n")[0].strip("\n").splitlines()[2:]
    return {key_of(name.strip()): (positive(medium), positive(high))
            for _, name, medium, high, *_ in (line.split("|") for line in table)}


def read_meshes(report: Any, costs: dict[str, Point]) -> list[Mesh]:
    if str(report["device"]).startswith("model"):
        raise ValueError("times on the model say nothing of any GPU")
    if "vulkan_device" not in report:
        raise ValueError("the run had no Vulkan driver to compare with")

    inputs: dict[str, dict[str, Any]] = {}
    for row in report["rows"]:
        if key_of(row["input"]) in costs and row["work"] in COLOURS:
            if not row.get("valid"):
                raise ValueError(f"{row['input']}, {row['work']}: the tree is invalid or unchecked")
            inputs.setdefault(key_of(row["input"]), {})[row["work"]] = row

    meshes, left_out = [], list(costs)
    for name, rows in inputs.items():
        if rows.keys() == COLOURS.keys():
            (medium, high), ms = costs[name], positive(rows["best"]["vulkan_ms"])
            ours = {work: (positive(row["ms"]) / ms, positive(row["cost"]) / medium)
                    for work, row in rows.items()}
            meshes.append(Mesh(ours, positive(rows["fast"]["vulkan_ms"]) / ms, high / medium))
            left_out.remove(name)
    if not meshes:
        raise ValueError(f"none of these has rows for best, sah and fast: {', '.join(costs)}")
    if left_out:
        print(f"left out, for lack of rows: {', '.join(left_out)}", file=sys.stderr)
    return meshes


@dataclass
class Axis:
    least: float
    most: float
    start: int
    end: int

    @staticmethod
    def around(values: list[float], start: int, end: int) -> "Axis":
        return Axis(math.floor(min(values) / TICK) * TICK,
                    math.floor(max(values) / TICK + 1.25) * TICK, start, end)

    def place(self, value: float) -> float:
        share = (value - self.least) / (self.most - self.least)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        steps = range(round(self.least / TICK), round(self.most / TICK) + 1)
        return [step * TICK for step in steps[::math.ceil(len(steps) / 12)]]


def element(tag: str, words: str = "", **attributes: object) -> str:
    listed = "".join(f' {key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{tag}{listed}>{escape(words)}</{tag}>" if words else f"<{tag}{listed}/>"


def upright(words: str, x: float, y: float, **attributes: object) -> str:
    return element("text", words, transform=f"translate({x} {y}) rotate(-90)", **attributes)


def draw_frame(x: Axis, y: Axis, title: str) -> list[str]:
    return [
        element("rect", width=WIDTH, height=HEIGHT, fill="white"),
        element("text", title, x=LEFT, y=22, font_size=15),
        element("text", "Large dots and lines are geometric means; small dots are meshes. "
                "Lower left is better.", x=LEFT, y=42, fill="#555"),
        element("path", d=f"M{LEFT} {TOP}V{BOTTOM}H{RIGHT}", fill="none", stroke="black"),
        *(element("text", f"{tick:.1f}", x=x.place(tick), y=BOTTOM + 18, text_anchor="middle")
          for tick in x.ticks()),
        *(element("text", f"{tick:.1f}", x=LEFT - 6, y=y.place(tick) + 4, text_anchor="end")
          for tick in y.ticks()),
        element("text", "Build time, over the Vulkan driver's for PREFER_FAST_TRACE",
                x=(LEFT + RIGHT) / 2, y=HEIGHT - 14, text_anchor="middle"),
        upright("Tree cost, over Intel's medium quality", 22, (TOP + BOTTOM) / 2,
                text_anchor="middle"),
    ]


def draw_peers(x: Axis, y: Axis, fast_time: float, high_cost: float) -> list[str]:
    dashes = {"stroke": "#777", "stroke_dasharray": "5 4"}
    parts = []
    for name, time in ("FAST_TRACE", 1), ("FAST_BUILD", fast_time):
        parts += [element("path", id=name, d=f"M{x.place(time)} {TOP}V{BOTTOM}", **dashes),
                  upright(f"Vulkan {name}: cost unknown", x.place(time) - 5, BOTTOM - 6,
                          fill="#555")]

    # One label goes above its line and one below, as the two may be close.
    for name, cost, other in ("medium", 1, high_cost), ("high", high_cost, 1):
        above = (cost, name) > (other, "high" if name == "medium" else "medium")
        parts += [element("path", id=name, d=f"M{LEFT} {y.place(cost)}H{RIGHT}", **dashes),
                  element("text", f"Intel's host builder, {name}: not timed", x=RIGHT,
                          y=y.place(cost) + (-5 if above else 14), text_anchor="end", fill="#555")]
    return parts


def draw_builder(x: Axis, y: Axis, work: str, points: list[Point], rank: int) -> list[str]:
    time, cost = (geometric_mean(values) for values in zip(*points))
    colour = COLOURS[work]
    return [
        *(element("circle", cx=x.place(at[0]), cy=y.place(at[1]), r=3, fill=colour, opacity=0.4)
          for at in points),
        element("circle", id=work, cx=x.place(time), cy=y.place(cost), r=8, fill=colour),
        element("text", f"● GRL {work}: time {time:.2f}, cost {cost:.2f}", x=LEFT + 10,
                y=BOTTOM - 46 + 18 * rank, fill=colour),
    ]


def draw(meshes: list[Mesh], device: str) -> str:
    points = [point for mesh in meshes for point in mesh.ours.values()]
    fast_time = geometric_mean(mesh.vulkan_fast_time for mesh in meshes)
    high_cost = geometric_mean(mesh.intel_high_cost for mesh in meshes)
    x = Axis.around([0, 1, fast_time, *(time for time, _ in points)], LEFT, RIGHT)
    y = Axis.around([1, high_cost, *(cost for _, cost in points)], BOTTOM, TOP)

    title = f"Building {len(meshes)} {'meshes' if meshes[1:] else 'mesh'} on {device}"
    parts = draw_frame(x, y, title) + draw_peers(x, y, fast_time, high_cost)
    for rank, work in enumerate(COLOURS):
        parts += draw_builder(x, y, work, [mesh.ours[work] for mesh in meshes], rank)
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
                      'font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", metavar="FILE.json", type=Path)
    parser.add_argument("--costs", metavar="FILE.md", type=Path,
                        default=ROOT / "docs/performance.md",
                        help="the page with Intel's costs (default: docs/performance.md)")
    arguments = parser.parse_args()

    reading = arguments.costs
    try:
        costs = read_costs(reading.read_text(encoding="utf-8-sig"))
        reading = arguments.report
        report = json.loads(reading.read_bytes())
        chart = draw(read_meshes(report, costs), str(report["device"]))
    except OSError as error:
        sys.exit(f"{reading}: {error.strerror}")
    except (KeyError, TypeError, AttributeError):
        sys.exit(f"{reading}: this is not the output of 'grl bench --json'")
    except ValueError as error:
        sys.exit(f"{reading}: {error}")
    sys.stdout.buffer.write(chart.encode())


if __name__ == "__main__":
    main()
