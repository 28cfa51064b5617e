# SPDX-License-Identifier: MIT
"""The text of scripts/hardware-check's report."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

RAY_SETS = ["primary", "incoherent"]

# Builders may differ on a ray that grazes an edge.
HIT_TOLERANCE = 0.001

MAX_OUTPUT_LINES = 60

Row = dict[str, Any]


@dataclass
class Result:
    name: str
    status: str  # passed, skipped, FAILED, FAULT, HANG or TIMEOUT
    output: str
    command: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def is_bad(self) -> bool:
        return self.status.isupper()


def timings(results: list[Result]) -> dict[tuple[str, str], dict[str, Row]]:
    """By input and work, and then by driver."""
    table: dict[tuple[str, str], dict[str, Row]] = {}
    for result in results:
        if result.name.startswith("time/"):
            _, name, driver = result.name.split("/")
            for line in result.output.splitlines():
                if line.startswith("{") and line.endswith("}"):
                    row = json.loads(line)
                    table.setdefault((name, row["work"]), {})[driver] = row
    return table


def compare_hits(results: list[Result]) -> list[Result]:
    """One result, if both drivers have traced the same rays."""
    pairs = [(f"{name}, {work}, {rays}", rows["grl"][rays], rows["stock"][rays])
             for (name, work), rows in timings(results).items() if len(rows) == 2
             for rays in RAY_SETS if rays in rows["grl"]]
    differences = [f"{what}: {ours['hits']} rays hit with grl, and {theirs['hits']} with stock"
                   for what, ours, theirs in pairs
                   if abs(ours["hits"] - theirs["hits"]) > HIT_TOLERANCE * ours["count"]]
    status = "FAILED" if differences else "passed"
    return [Result("hits", status, "\n".join(differences))] if pairs else []


def timing_cells(row: Row | None) -> list[str]:
    if not row:
        return ["-"] * (2 + len(RAY_SETS))
    speeds = [f"{row[rays]['count'] / row[rays]['ms'] / 1000:.4g}"
              if rays in row and row[rays]["ms"] else "-" for rays in RAY_SETS]
    return [f"{row['ms']:.3f}", f"{row['host_extra_ms']:.3f}", *speeds]


def timing_lines(results: list[Result]) -> Iterator[str]:
    table = timings(results)
    if not table:
        return

    yield "\n'GPU ms' is a build's median time by the GPU's timestamps. 'host adds' is the least"
    yield "by which the host's clock gave more: from 0 to a few ms, if the timestamps are right."
    yield "The last two columns are millions of rays a second."
    yield ""
    lines = [["input", "work", "driver", "GPU ms", "host adds", *RAY_SETS]]
    lines += [[name, work, driver, *timing_cells(rows.get(driver))]
              for (name, work), rows in table.items() for driver in ("grl", "stock")]
    for cells in lines:
        yield "{:<11}{:<7}{:<6}{:>11}{:>11}{:>11}{:>11}".format(*cells)


def shorten(output: str) -> str:
    lines, kept = output.splitlines(), MAX_OUTPUT_LINES // 2
    if len(lines) > MAX_OUTPUT_LINES:
        lines[kept:-kept] = [f"... {len(lines) - MAX_OUTPUT_LINES} lines ..."]
    return "\n".join(line[:1000] for line in lines)


def count_results(results: list[Result]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())


def report_lines(title: str, facts: dict[str, str], results: list[Result]) -> Iterator[str]:
    yield title + "\n"
    for name, value in {"Result": count_results(results), **facts}.items():
        yield f"{name + ':':<13}{value}"

    yield ""
    for result in results:
        is_remark = not result.is_bad and result.name.startswith(("probe/", "deqp"))
        remark = result.output.strip().rpartition("\n")[2] if is_remark else ""
        yield f"{result.status:<8} {result.name}" + (f": {remark}" if remark else "")
    yield from timing_lines(results)

    for result in results:
        if result.status != "passed":
            yield f"\n== {result.status}: {result.name}"
            for text in filter(None, [result.command, shorten(result.output), *result.notes]):
                yield "\n" + textwrap.indent(text.rstrip(), "   ")
