# SPDX-License-Identifier: MIT
"""Runs cases of the Vulkan conformance suite on anv and the software GPU."""

import argparse
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from common import ROOT, Error, anv_environment, say

DEFAULT_CASES = ROOT / "tests/vulkan/deqp/cases.txt"
TOO_SLOW = ROOT / "tests/vulkan/deqp/too-slow.txt"
EXPECTED_FAILURES = ROOT / "tests/vulkan/deqp/expected-failures.txt"

# anv runs out of descriptor memory after about 1,000 cases in one process.
MAX_CASES_A_PROCESS = 500

PASSED = {"Pass", "QualityWarning", "CompatibilityWarning"}
CASE_START = re.compile(r"Test case '(.*)'\.\.$")
CASE_END = re.compile(r"  (Pass|Fail|NotSupported|Waiver|DeviceLost|\w+Warning|\w+Error) \((.*)")


@dataclass
class Result:
    status: str
    detail: str


@dataclass
class Deqp:
    binary: str
    timeout_s: int

    def start(self, folder: str, *options: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.binary, "--deqp-compute-only=enable", "--deqp-log-flush=disable",
             "--deqp-log-images=disable", "--deqp-log-shader-sources=disable",
             f"--deqp-log-filename={folder}/log.qpa", *options],
            cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, errors="replace")

    def expand(self, patterns: list[str]) -> list[str]:
        """The names of the cases that match."""
        with tempfile.TemporaryDirectory() as folder:
            output, _ = self.start(folder, "--deqp-runmode=stdout-caselist",
                                   "--deqp-case=" + ",".join(patterns)).communicate()
        names = re.findall(r"^TEST: (\S+)", output, re.MULTILINE)
        for pattern in patterns:
            if not any(fnmatchcase(name, pattern) for name in names):
                raise Error(f"{self.binary} has no case like {pattern}")
        return names

    def run_until_crash(self, cases: list[str]) -> Iterator[tuple[str, Result]]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cases").write_text("\n".join(cases) + "\n")
            with self.start(folder, "--deqp-caselist-file=cases") as process:
                yield from self.follow(process)

    def follow(self, process: subprocess.Popen[str]) -> Iterator[tuple[str, Result]]:
        assert process.stdout
        case, started, said = None, False, [""]
        for line in map(str.rstrip, process.stdout):
            if start := CASE_START.search(line):
                case, started, said = start[1], True, [""]
                self.renew_time_limit(process.pid)
            elif case and (end := CASE_END.match(line)):
                faults = [text for text in said if text.startswith("grl: ")]
                yield case, Result(end[1], faults[0] if faults else end[2].removesuffix(")"))
                case = None
            elif line:
                said.append(line)

        status = process.wait()
        if case and status == -signal.SIGXCPU:
            yield case, Result("Timeout", f"over {self.timeout_s} s of CPU time")
        elif case:
            yield case, Result("Crash", f"exit status {status}: {said[-1]}")
        elif status and not started:
            raise Error(f"{self.binary} did not start: {said[-1]}")

    def renew_time_limit(self, pid: int) -> None:
        """Limits CPU time, which unlike wall time does not depend on the machine's load."""
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        used_s = (int(fields[11]) + int(fields[12])) // os.sysconf("SC_CLK_TCK")
        _, hard = resource.getrlimit(resource.RLIMIT_CPU)
        resource.prlimit(pid, resource.RLIMIT_CPU, (used_s + 1 + self.timeout_s, hard))

    def run(self, cases: list[str]) -> dict[str, Result]:
        """Starts the program again after each case that ends it."""
        results: dict[str, Result] = {}
        while left := [case for case in cases if case not in results]:
            missing = Result("Missing", "the program has no such case")
            results |= dict(self.run_until_crash(left)) or dict.fromkeys(left, missing)
        return results


def read_lines(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return [text for line in lines if (text := line.partition("#")[0].strip())]


def read_cases(deqp: Deqp, paths: list[Path]) -> list[str]:
    lines = []
    for path in paths:
        for line in read_lines(path):
            if not re.fullmatch(r"dEQP-VK\.[\w*-]+(\.[\w*-]+)*", line, re.ASCII):
                raise Error(f"{path}: {line[:200]!r} is not a case's name, or a pattern with *")
            lines.append(line)
    patterns = [line for line in lines if "*" in line]
    names = [line for line in lines if "*" not in line]
    return list(dict.fromkeys(names + (deqp.expand(patterns) if patterns else [])))


def read_expected_failures(path: Path, driver: str, mesa: str) -> list[str]:
    patterns = []
    for line in read_lines(path):
        fields = line.split(maxsplit=2)
        if len(fields) < 3:
            raise Error(f"{path}: {line!r} is not drivers, a pattern and a cause")
        if {driver, f"{driver}@{mesa}"} & set(fields[0].lower().split(",")):
            patterns.append(fields[1])
    return patterns


def judge(case: str, result: Result, expected_failures: list[str]) -> str:
    if result.status == "NotSupported":
        return "not supported"
    if any(fnmatchcase(case, pattern) for pattern in expected_failures):
        return "passed unexpectedly" if result.status in PASSED else "failed as expected"
    return "passed" if result.status in PASSED else "failed"


def print_reasons(results: dict[str, Result]) -> None:
    reasons = Counter(re.sub(r" at \S+:\d+$", "", result.detail) for result in results.values()
                      if result.status == "NotSupported")
    for reason, count in reasons.most_common():
        print(f"not supported: {count}: {reason}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/deqp", description=__doc__)
    parser.add_argument("binary", metavar="DEQP_VK_BINARY", type=Path)
    parser.add_argument("lists", metavar="CASE_LIST", type=Path, nargs="*", default=[DEFAULT_CASES],
                        help="a name or a pattern with * on each line (default: both ray groups)")
    parser.add_argument("--driver", choices=["grl", "stock", "old-grl"], default="grl")
    parser.add_argument("--mesa", choices=["25.0", "current"], default="25.0")
    parser.add_argument("--platform", choices=["dg2", "mtl", "lnl", "bmg", "ptl"], default="dg2")
    parser.add_argument("--no-op", action="store_true",
                        help="drop the batches, to find the cases that pass without a GPU")
    parser.add_argument("--gpu", metavar="NODE", help="run on the real GPU at that render node")
    parser.add_argument("--skip", metavar="CASE_LIST", type=Path, action="append", default=[],
                        help="leave these cases out")
    parser.add_argument("--expected", metavar="FILE", type=Path, default=EXPECTED_FAILURES,
                        help="the expected failures (default: those of tests/vulkan/deqp)")
    parser.add_argument("--results", metavar="FILE", type=Path,
                        help="write each case and its status to FILE")
    parser.add_argument("--reasons", action="store_true",
                        help="count the cases that are not supported, by reason")
    parser.add_argument("--jobs", metavar="N", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", metavar="SECONDS", type=int, default=900,
                        help="CPU time for one case (default: %(default)s)")
    arguments = parser.parse_intermixed_args()
    if min(arguments.jobs, arguments.timeout) < 1:
        parser.error("--jobs and --timeout must be at least 1")
    return arguments


def prepare(arguments: argparse.Namespace) -> Deqp:
    """Builds the driver, and takes on the environment that selects it."""
    if not (arguments.binary.is_file() and os.access(arguments.binary, os.X_OK)):
        raise Error(f"{arguments.binary} is not a program")

    options = ["--mesa", arguments.mesa, "--driver", arguments.driver,
               "--no-op" if arguments.no_op else "--platform", arguments.platform]
    if arguments.gpu:
        options += ["--gpu", arguments.gpu]
    os.environ.update(anv_environment(options))
    if arguments.jobs > 1:
        os.environ.setdefault("GRL_MODEL_THREADS", "1")
    return Deqp(str(arguments.binary.resolve()), arguments.timeout)


def main() -> int:
    arguments = parse_arguments()
    deqp = prepare(arguments)
    expected_failures = read_expected_failures(arguments.expected, arguments.driver,
                                               arguments.mesa)
    skipped = set(read_cases(deqp, arguments.skip))
    if arguments.lists == [DEFAULT_CASES]:
        too_slow = read_cases(deqp, [TOO_SLOW])
        print(f"left out: the {len(too_slow)} cases of {TOO_SLOW.relative_to(ROOT)}")
        skipped.update(too_slow)
    cases = [case for case in read_cases(deqp, arguments.lists) if case not in skipped]
    if not cases:
        raise Error("the lists leave no case to run")

    # Neighbours cost alike, so deal them out in turn.
    shares = arguments.jobs * -(-len(cases) // (arguments.jobs * MAX_CASES_A_PROCESS))
    results: dict[str, Result] = {}
    counts: Counter[str] = Counter()
    start_s, start_cpu_s = time.monotonic(), sum(os.times()[2:4])
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for share in pool.map(deqp.run, (cases[i::shares] for i in range(shares))):
            for case, result in share.items():
                verdict = judge(case, result, expected_failures)
                counts[verdict] += 1
                if verdict in ("failed", "passed unexpectedly"):
                    print(f"{verdict}: {case}: {result.status} ({result.detail})", flush=True)
            results |= share
            say(f"{len(results)} of {len(cases)} cases have run")

    if arguments.reasons:
        print_reasons(results)
    print(f"{len(cases)} cases with {arguments.driver}: "
          + ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
          + f"; {time.monotonic() - start_s:.0f} s,"
          + f" {sum(os.times()[2:4]) - start_cpu_s:.0f} s of CPU time")
    if arguments.results:
        arguments.results.write_text("".join(f"{case} {results[case].status}\n" for case in cases))
    return int(counts["failed"] + counts["passed unexpectedly"] > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Error, OSError) as error:
        sys.exit(f"grl: {error}")
