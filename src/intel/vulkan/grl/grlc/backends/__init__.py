# SPDX-License-Identifier: MIT
"""A back end turns OpenCL C into a Binary with one Mesa's compiler. Nothing else knows that one."""

import os
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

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


class Refusal(Exception):
    """A program's name, its exit status and its messages."""


class Backend(ABC):
    # The kernels fill the registers as these versions of clang compile them. Another
    # may tip one into a spill, which is slower but correct, and then only a warning.
    tuned_clangs: tuple[int, ...]

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.clang_flags = [*CLANG_FLAGS, f"-DLANES={lanes}"]

    @abstractmethod
    def compile(self, source: str, entry: str, platform: str, name: str) -> Binary:
        """Raises Refusal. The name is the binary's own in C."""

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
