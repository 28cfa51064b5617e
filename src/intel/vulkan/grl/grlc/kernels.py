# SPDX-License-Identifier: MIT
"""Compiles the kernels of an OpenCL C file."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .backends import Backend, Binary, Refusal
from .output import c_string
from .source import CompileError, Position, Session, without_comments

PLATFORMS = ("dg2", "mtl", "lnl", "bmg", "ptl")

# From Xe2 on a thread has at least 16 lanes, and a kernel that asks for 8 gets those.
SIMD8_PLATFORMS = ("dg2", "mtl")

# More lanes leave each half the registers. They serve to test another GPU's sub-groups.
TUNED_LANES = 16

SIGNATURE = re.compile(r"^[ \t]*(?:KERNEL\s*\((?:[^()]|\([^()]*\))*\)|(?:__)?kernel\s+void)"
                       r"\s*(\w+)\s*\(([^{;]*)\)\s*\{", re.MULTILINE)
NEEDS_GROUP_COUNTS = re.compile(r"\bget_(num_groups|global_size|global_linear_id)\b")
READ_ONLY = re.compile(r"[^*]*\b(const|constant|__constant)\b[^*]*\*")

# What metakernels need to know of a compiled file. A build keeps it as FILE.cl.json.
Description = dict[str, Any]


def kernel_symbol(source: Path, entry: str) -> str:
    return f"grl_kernel_{re.sub(r'[^A-Za-z0-9]', '_', source.stem)}_{entry}"


def lanes_to_try(lanes: int, platform: str, wide: bool) -> list[int]:
    """A kernel gets the first at which it does not spill, or else the last."""
    if platform in SIMD8_PLATFORMS:
        return [lanes]
    return [32, max(lanes, 16)] if wide and lanes < 32 else [max(lanes, 16)]


@dataclass
class CompiledKernel:
    entry: str
    symbol: str
    read_only_arguments: list[int]
    argument_sizes_B: list[int] = field(default_factory=list)
    binaries: dict[str, Binary] = field(default_factory=dict)

    def c_name(self, platform: str) -> str:
        return f"{self.entry}_{platform}"


@dataclass
class Toolchain:
    backend: Backend
    platforms: list[str]


class KernelFile:
    """A file and its libraries as one text, with includes resolved and nothing else changed."""

    def __init__(self, session: Session, path: Path, libraries: list[Path],
                 wanted_at: Position | None = None) -> None:
        self.session = session
        self.path = path
        self.libraries = libraries
        self.lines: list[str] = []
        self.origins: list[Position] = []
        self.included_once: set[Path] = set()
        for file in [*libraries, path]:
            self._include(file.resolve(), wanted_at, ())
        self.text = "\n".join(self.lines) + "\n"

        code = without_comments(self.text)
        self.signatures = {match[1]: match for match in SIGNATURE.finditer(code)}
        self.reads_group_counts = bool(NEEDS_GROUP_COUNTS.search(code))

    def _include(self, path: Path, wanted_at: Position | None, parents: tuple[Path, ...]) -> None:
        if path in self.included_once:
            return
        if wanted_at and path in parents:
            raise wanted_at.error(f"{path.name} includes itself")
        source = self.session.read(path, wanted_at)
        resumes = True
        for number, code in enumerate(without_comments(source.text).split("\n"), 1):
            at = Position(source, number, 1)
            if include := re.match(r'\s*#\s*include\s*"([^"]+)"', code):
                self._include(self.session.find(include[1], at), at, (*parents, path))
                resumes = True
            elif re.match(r"\s*#\s*pragma\s+once\b", code):
                self.included_once.add(path)
                resumes = True
            else:
                added = [f"#line {number} {c_string(path.name)}"] * resumes + [at.text]
                self.lines += added
                self.origins += [at] * len(added)
                resumes = False

    def position(self, entry: str) -> Position:
        signature = self.signatures[entry]
        return self.origins[signature.string.count("\n", 0, signature.start(1))]

    def compile(self, entry: str, toolchain: Toolchain, may_use_scratch: bool,
                wide: bool = False) -> CompiledKernel:
        parameters = self.signatures[entry][2].split(",")
        kernel = CompiledKernel(entry, kernel_symbol(self.path, entry),
                                [i for i, text in enumerate(parameters) if READ_ONLY.match(text)])
        for platform in toolchain.platforms:
            for lanes in lanes_to_try(toolchain.backend.lanes, platform, wide):
                binary = self._compile_binary(kernel, toolchain.backend, platform, lanes)
                if not binary.spills:
                    break
            if binary.scratch_B and not may_use_scratch:
                self._report_scratch(entry, platform, binary, toolchain.backend)
            kernel.binaries[platform] = binary
            kernel.argument_sizes_B = [size_B for _, size_B in binary.arguments]
        return kernel

    def describe(self, kernels: list[CompiledKernel]) -> Description:
        return {
            "libraries": [library.name for library in self.libraries],
            "reads_group_counts": self.reads_group_counts,
            "kernels": {kernel.entry: {"argument_sizes_B": kernel.argument_sizes_B,
                                       "read_only_arguments": kernel.read_only_arguments}
                        for kernel in kernels},
        }

    def _compile_binary(self, kernel: CompiledKernel, backend: Backend, platform: str,
                        lanes: int) -> Binary:
        text = f"#undef LANES\n#define LANES {lanes}\n" * (lanes != backend.lanes) + self.text
        try:
            return backend.compile(text, kernel.entry, platform, kernel.c_name(platform))
        except Refusal as refusal:
            program, status, messages = refusal.args
            raise CompileError(f"{messages}{self.path}: error: {program} cannot compile "
                               f"'{kernel.entry}' for {platform} (status {status})") from None

    def _report_scratch(self, entry: str, platform: str, binary: Binary, backend: Backend) -> None:
        message = (f"kernel '{entry}' {'spills' if binary.spills else 'keeps a private array'} in "
                   f"scratch memory on {platform} ({binary.scratch_B} bytes a thread)")
        if not binary.prints and (not binary.spills or (backend.lanes <= TUNED_LANES
                                                        and backend.has_tuned_clang(platform))):
            raise self.position(entry).error(
                f"{message}: fix that, or list it with a reason in meson.build")
        self.session.warn(self.position(entry), message)
