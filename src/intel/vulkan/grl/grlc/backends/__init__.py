# SPDX-License-Identifier: MIT
"""A back end turns OpenCL C into a Binary with one Mesa's compiler. Nothing else knows that one."""

import hashlib
import json
import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from ..output import write_files

# All headers become one file, whose unused functions would then be reported.
CLANG_FLAGS = ["-cl-std=cl2.0", "-Wall", "-Werror", "-Wno-unused-function",
               "-Wno-unused-const-variable"]


@dataclass
class Binary:
    """A kernel for one platform. struct grl_kernel explains the fields."""

    code: list[int]  # dwords
    sha1: str
    start_B: int
    lanes: int
    group_size: list[int]
    registers: int
    shared_B: int
    scratch_B: int
    spills: bool
    uses_barrier: bool
    arguments: list[list[int]]  # offset_B and size_B
    relocations: list[list[int]]  # offset_B, target_B and shift

    # C that defines the object for grl_kernel.binary, from the array NAME_code.
    mesa_form: str = ""

    lines: str = ""
    prints: bool = False


class Refusal(Exception):
    """A program's name, its exit status and its messages."""


class Backend(ABC):
    # The kernels fill the registers as these versions of clang compile them. Another
    # may tip one into a spill, which is slower but correct, and then only a warning.
    tuned_clangs: tuple[int, ...]

    def __init__(self, lanes: int, programs: list[Path], cache: Path | None) -> None:
        self.lanes = lanes
        self.clang_flags = [*CLANG_FLAGS, f"-DLANES={lanes}"]
        self.programs = programs
        self.cache = cache

        # Names a compiler that gives the same code, and its lines too.
        self.debug_identity = ""

    @abstractmethod
    def _translate(self, source: str, entry: str, platform: str, name: str) -> Binary:
        """Runs the programs."""

    def compile(self, source: str, entry: str, platform: str, name: str) -> Binary:
        """Raises Refusal. The name is the binary's own in C."""
        # INTEL_DEBUG can change the code.
        if not self.cache or os.environ.get("INTEL_DEBUG"):
            return self._translate(source, entry, platform, name)

        inputs = [source, entry, platform, name, self.clang_flags, self._identity()]
        plain = self.cache / "kernels" / hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
        path = plain.with_name(plain.name + self.debug_identity)
        if path.exists():
            return Binary(**json.loads(path.read_text()))
        binary = self._translate(source, entry, platform, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        files = {path: json.dumps(vars(binary))}
        if not binary.prints:
            files[plain] = json.dumps({**vars(binary), "lines": ""})
        write_files(files)
        return binary

    def _identity(self) -> list[object]:
        """Changes when a program is built again, or the code that reads its output is edited."""
        files = [os.stat(shutil.which(program) or program) for program in self.programs]
        return [*((file.st_size, file.st_mtime_ns) for file in files),
                *(path.read_text() for path in sorted(Path(__file__).parent.glob("*.py")))]

    def has_tuned_clang(self, platform: str) -> bool:
        other = " && ".join(f"__clang_major__ != {version}" for version in self.tuned_clangs)
        probe = (f"#if {other}\n#error\n#endif\n"
                 "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(void) {}\n")
        try:
            self.compile(probe, "k", platform, "k")
        except Refusal:
            return False
        return True


def run(command: list[str | Path], **variables: str) -> str:
    environment = {"NIR_DEBUG": "novalidate", "MESA_SPIRV_LOG_LEVEL": "error", **os.environ,
                   **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True,
                          errors="replace", check=False)
    if done.returncode:
        raise Refusal(Path(command[0]).name, done.returncode, done.stderr)
    return done.stdout
