# SPDX-License-Identifier: MIT
"""bench/chart.py, on made-up reports."""

import json
import subprocess
from xml.etree import ElementTree

import pytest

COSTS = """| Mesh | Cost: Intel's medium | high | `best` |
|---|--:|--:|--:|
| hill | 10 | 4 | 1 |
| dale, turned | 20 | 18 | 1 |
"""


def rows(name, vulkan_ms, **builds):
    return [{"input": name, "work": work, "ms": ms, "cost": cost, "valid": True,
             "vulkan_ms": vulkan_ms / 2 if work == "fast" else vulkan_ms}
            for work, (ms, cost) in builds.items()]


REPORT = {"device": "<A & B>", "vulkan_device": "A", "rows": [
    *rows("hill.ply", 2, best=(1, 4), sah=(0.5, 10), fast=(0.2, 9), update=(9, 9)),
    *rows("dale_turned.obj", 4, best=(8, 18), sah=(4, 20), fast=(1.6, 32)),
    *rows("unlisted", 1, best=(9, 9), sah=(9, 9), fast=(9, 9)),
]}


@pytest.fixture
def chart(root, tmp_path):
    def run(report, costs=COSTS):
        (tmp_path / "run.json").write_text(json.dumps(report))
        (tmp_path / "costs.md").write_text(costs)
        return subprocess.run([root / "bench/chart.py", "run.json", "--costs", "costs.md"],
                              cwd=tmp_path, capture_output=True, text=True)
    return run


def test_marks_stand_at_the_geometric_means(chart):
    svg = ElementTree.fromstring(chart(REPORT).stdout)
    marks = {each.get("id"): each for each in svg}
    texts = [each.text for each in svg]
    assert "Building 2 meshes on <A & B>" in texts
    assert "● GRL fast: time 0.20, cost 1.20" in texts

    def tick(label, anchor, axis):
        return next(float(each.get(axis)) for each in svg
                    if each.text == label and each.get("text-anchor") == anchor)

    def x_of(time):
        return pytest.approx(tick("0.0", "middle", "x") * (1 - time)
                             + tick("1.0", "middle", "x") * time, abs=0.3)

    def y_of(cost):
        one, step = tick("1.0", "end", "y"), tick("1.2", "end", "y") - tick("1.0", "end", "y")
        return pytest.approx(one - 4 + step * (cost - 1) / 0.2, abs=0.3)

    for work, time, cost in ("best", 1, 0.6), ("sah", 0.5, 1), ("fast", 0.2, 1.2):
        assert [float(marks[work].get(key)) for key in ("cx", "cy")] == [x_of(time), y_of(cost)]
    assert float(marks["FAST_BUILD"].get("d")[1:].split()[0]) == x_of(0.5)
    assert float(marks["high"].get("d").split()[1].split("H")[0]) == y_of(0.6)


def test_the_manual_has_the_costs(chart, root):
    report = {**REPORT, "rows": rows("bunny", 1, best=(1, 15.56), sah=(1, 9), fast=(1, 9))}
    done = chart(report, (root / "docs/performance.md").read_text())
    assert "GRL best: time 1.00, cost 1.00" in done.stdout
    assert "sponzaturned" in done.stderr and "bunny" not in done.stderr


@pytest.mark.parametrize("report, costs, message", [
    ({**REPORT, "device": "model:bmg"}, COSTS, "run.json: times on the model"),
    ({"device": "A", "rows": []}, COSTS, "run.json: the run had no Vulkan driver"),
    ({**REPORT, "rows": REPORT["rows"][:2]}, COSTS, "run.json: none of these has rows"),
    ({**REPORT, "rows": [{**REPORT["rows"][0], "valid": False}]}, COSTS, "hill.ply, best"),
    ({**REPORT, "rows": [{**row, "ms": 0} for row in REPORT["rows"]]}, COSTS, "0 is no time"),
    ([], COSTS, "run.json: this is not the output"),
    (REPORT, "", "costs.md: no table"),
])
def test_what_cannot_be_drawn_is_refused(chart, report, costs, message):
    done = chart(report, costs)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr
