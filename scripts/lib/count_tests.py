# SPDX-License-Identifier: MIT
"""Adds up the cases in Meson's log of cmocka programs and in pytest's report."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def count_programs(log: Path) -> Counter[str]:
    total: Counter[str] = Counter()
    for line in log.read_text().splitlines():
        program = json.loads(line)
        # cmocka names a skipped case twice: only the word after RUN counts.
        cases = re.findall(r"^\[ RUN +\] (?:.*\n)*?\[ +(OK|SKIPPED|FAILED) +\] ",
                           program["stdout"], re.MULTILINE)
        total.update(passed=cases.count("OK"), skipped=cases.count("SKIPPED"))
        if program["result"] == "SKIP":
            total.update(skipped=1)
        elif program["result"] != "OK":
            total.update(failed=max(cases.count("FAILED"), 1))
        elif not cases:
            total.update(passed=1)
    return total


def count_pytest(report: Path) -> Counter[str]:
    total: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        marks = {child.tag for child in case}
        if marks & {"failure", "error"}:
            total.update(failed=1)
        else:
            total["skipped" if "skipped" in marks else "passed"] += 1
    return total


def main() -> None:
    total: Counter[str] = Counter()
    for log in map(Path, sys.argv[1:]):
        if not log.exists():
            total.update(failed=1)
        else:
            total += count_pytest(log) if log.suffix == ".xml" else count_programs(log)
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")


if __name__ == "__main__":
    main()
