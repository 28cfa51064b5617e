# SPDX-License-Identifier: MIT
"""Builds anv with GRL and with Mesa's own builder, tries them on the machine's Intel GPU, and
writes one report. docs/hardware.md explains the steps. The status is 1 if any failed."""

import argparse
import gzip
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

import hardware_steps as steps
from common import ROOT, WITH_ANV, Error, anv_environment, say, script_output
from hardware_machine import PLATFORMS, KernelDumps, choose_gpu, intel_gpus
from hardware_report import Result, compare_hits, count_results, report_lines
from hardware_steps import Step

GRL = "src/intel/tools/grl"
OWN_METAKERNELS = sorted(ROOT.glob("tests/hardware/gpu/*.grl"))

TELLING_VARIABLES = ("ANV_", "GRL_", "INTEL_", "MESA_", "VK_")
DECODED_LINES = 40
MAX_OUTPUT_B = 16 << 20

# A process that waits in the kernel for a hung GPU may not die at once.
GRACE_S = 30


def build(*targets: str) -> Path:
    script = """source "$0/scripts/lib/project.sh"
                install_packages build test; build_for_tests "$@"; echo "$build_dir" """
    return Path(script_output("bash", "-c", script, ROOT, *targets).removesuffix("\n"))


def write_whole(path: Path, content: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".grl-") as folder:
        Path(folder, "new").write_bytes(content)
        Path(folder, "new").replace(path)


def run_limited(command: list[str], environment: dict[str, str], folder: Path,
                limit_s: int) -> tuple[int | None, str]:
    """The exit status, or None if the time ran out, and the output."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, env=environment, cwd=folder, stdin=subprocess.DEVNULL,
                                   stdout=output, stderr=output, start_new_session=True)
        try:
            status = process.wait(limit_s)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(GRACE_S)
        output.seek(max(output.seek(0, os.SEEK_END) - MAX_OUTPUT_B, 0))
        return status, output.read().decode(errors="replace")


class Check:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.gpu = None if arguments.model else choose_gpu(intel_gpus(), arguments.gpu)
        self.platform: str = self.gpu.platform if self.gpu else arguments.model
        self.limit_s: int = arguments.timeout or (120 if self.gpu else 900)
        self.options = ["--mesa", arguments.mesa, "--platform", self.platform,
                        *(["--gpu", str(self.gpu.node)] if self.gpu else [])]
        self.kernel_dumps = KernelDumps(self.gpu) if self.gpu else None

        probes = steps.probes_program(self.platform)
        self.build_dir = build(GRL, probes, steps.STRUCTURES, steps.TIME_BUILDS)
        self.probes = self.build_dir / probes
        self.environments: dict[str | None, dict[str, str]] = {None: dict(os.environ)}

    def choose_steps(self) -> list[Step]:
        chosen = [*steps.probe_steps(self.probes, script_output(self.probes, "--list").split()),
                  *steps.test_steps(self.build_dir)]
        for number, command in enumerate(self.arguments.run, 1):
            here = shlex.quote(os.getcwd())
            chosen.append(Step(f"run/{number}", ["sh", "-c", f"cd {here} || exit\n{command}"],
                               {"GRL_DEBUG": "lines"}))
        if self.arguments.deqp:
            files = [str(path.resolve()) for path in self.arguments.deqp]
            chosen.append(Step("deqp", [str(ROOT / "scripts/deqp"), *files, *self.options,
                                        *(["--jobs=1"] if self.gpu else [])],
                               driver=None, patience=200))
        chosen += steps.timing_steps(self.build_dir, on_model=not self.gpu)

        for pattern in self.arguments.only:
            if not any(fnmatchcase(step.name, pattern) for step in chosen):
                raise Error(f"no step is named like {pattern!r}: see docs/hardware.md")
        patterns = self.arguments.only or ["*"]
        return [step for step in chosen if any(fnmatchcase(step.name, each) for each in patterns)]

    def anv_options(self, driver: str) -> list[str]:
        return [*self.options, "--driver", driver]

    def build_driver(self, driver: str) -> None:
        self.environments[driver] = anv_environment(self.anv_options(driver))

    def explain_dump(self, result: Result, dump: bytes, number: int) -> None:
        report = self.arguments.output
        path = report.with_name(f"{report.name}.{result.name.replace('/', '-')}.{number}.gz")
        write_whole(path, gzip.compress(dump))

        decode = [self.build_dir / GRL, "decode", path, *OWN_METAKERNELS]
        verdict = subprocess.run([*decode, "--json"], capture_output=True)
        text = subprocess.run(decode, capture_output=True, text=True, errors="replace")
        is_fault = not verdict.returncode and json.loads(verdict.stdout)["verdict"] == "fault"
        result.status = "FAULT" if is_fault else "HANG"
        result.notes.append(f"The dump is {path.name}. 'grl decode' begins:\n" + "\n".join(
            (text.stderr + text.stdout).splitlines()[:DECODED_LINES]))

    def run(self, step: Step) -> Result:
        print(f"grl: {step.name} ...", end=" ", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            environment = {**self.environments[step.driver], **step.variables, "TMPDIR": name}
            status, output = run_limited(step.command, environment, folder,
                                         self.limit_s * step.patience)
            dumps = [path.read_bytes() for path in sorted(folder.glob("grl-error-state.*"))]

        verdict = ("TIMEOUT" if status is None else "FAILED" if status else
                   "skipped" if "[  SKIPPED ]" in output else "passed")
        words = [*([WITH_ANV, *self.anv_options(step.driver)] if step.driver else []), "env",
                 *map("=".join, step.variables.items()), *step.command]
        result = Result(step.name, verdict, output, "$ " + shlex.join(words))
        if status:
            result.notes.append(f"Ended by signal {-status}." if status < 0 else
                                f"Exit status {status}.")
        if self.kernel_dumps and result.is_bad:
            from_kernel, notes = self.kernel_dumps.take_new()
            dumps += from_kernel
            result.notes += notes
        for number, dump in enumerate(dumps[:3], 1):
            self.explain_dump(result, dump, number)

        print(result.status, file=sys.stderr)
        return result

    def title(self) -> str:
        # With that variable, the render node is a shim's.
        if self.gpu and "INTEL_STUB_GPU_PLATFORM" not in os.environ:
            return f"GRL's hardware check, on {self.gpu}"
        return (f"GRL's hardware check, on the SOFTWARE GPU posing as {self.platform}:"
                " this says nothing of any hardware, or its speed")

    def facts(self, device: Result) -> dict[str, str]:
        commit = subprocess.run("git describe --always --dirty", shell=True, cwd=ROOT,
                                capture_output=True, text=True).stdout.strip()
        return {
            "Device": "did not open" if device.is_bad else device.output.splitlines()[-1],
            **({"PCI": self.gpu.uevent()} if self.gpu else {}),
            "Kernel": os.uname().release,
            "GRL": commit or "not from git",
            "Date": time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()),
            "Arguments": shlex.join(sys.argv[1:]) or "none",
            "Environment": shlex.join(f"{name}={value}" for name, value in os.environ.items()
                                      if name.startswith(TELLING_VARIABLES)) or "nothing of note",
            "Steps": "docs/hardware.md says what each tests, and what its failure means",
        }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/hardware-check", description=__doc__)
    parser.add_argument("-o", "--output", metavar="REPORT", type=Path,
                        default=Path("grl-hardware-report.txt"),
                        help="default: %(default)s. Dumps are kept beside it")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--model", choices=list(dict.fromkeys(PLATFORMS.values())),
                       help="run on the software GPU instead")
    where.add_argument("--gpu", metavar="NODE", type=Path,
                       help="the render node, if there are several (default: a card's)")
    parser.add_argument("--mesa", choices=["current", "25.0"], default="current")
    parser.add_argument("--deqp", metavar=("DEQP_VK", "CASE_LIST"), type=Path, nargs="+",
                        help="run its two ray groups too, or these lists")
    parser.add_argument("--run", metavar="COMMAND", action="append", default=[],
                        help="run this shell command on GRL too, as the step run/N")
    parser.add_argument("--only", metavar="PATTERN", action="append", default=[],
                        help="run only the steps of such names, as in 'probe/*'")
    parser.add_argument("--timeout", metavar="SECONDS", type=int,
                        help="for a probe, test or command (default: 120, or 900 on the model)")
    arguments = parser.parse_args()
    if arguments.timeout is not None and not 1 <= arguments.timeout <= 86400:
        parser.error("--timeout must be from 1 to 86400")
    return arguments


def check_files(arguments: argparse.Namespace) -> None:
    """Now, and not after an hour."""
    report = arguments.output
    if report.exists() and not report.is_file():
        raise Error(f"{report} is not a plain file")
    arguments.output = report.resolve()
    if not (arguments.output.parent.is_dir() and os.access(arguments.output.parent, os.W_OK)):
        raise Error(f"{report}: cannot write to its folder")
    for path in arguments.deqp or []:
        if not path.is_file():
            raise Error(f"{path}: there is no such file")


def main() -> int:
    arguments = parse_arguments()
    check_files(arguments)
    check = Check(arguments)
    chosen = check.choose_steps()
    for driver in steps.DRIVERS:
        if driver == "grl" or any(step.driver == driver for step in chosen):
            check.build_driver(driver)

    # If the driver does not even open, every other step would only say so again.
    results = [check.run(Step("device", [str(check.probes)]))]
    if not results[0].is_bad:
        results += map(check.run, chosen)
        results += compare_hits(results)

    lines = report_lines(check.title(), check.facts(results[0]), results)
    write_whole(arguments.output, "\n".join([*lines, ""]).encode(errors="replace"))
    say(f"{count_results(results)}: see {arguments.output}")
    return int(any(result.is_bad for result in results))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (Error, OSError) as error:
        sys.exit(f"grl: {error}")
    except KeyboardInterrupt:
        sys.exit("\ngrl: interrupted: no report is written")
