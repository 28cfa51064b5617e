# SPDX-License-Identifier: MIT
"""Compiles the kernels of an OpenCL C file with intel_clc."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .output import c_string
from .source import CompileError, Position, Session, without_comments

PLATFORMS = ("dg2", "mtl", "lnl", "bmg", "ptl")

# The kernels fill the registers as this version of clang compiles them. Another
# may tip one into a spill, which is slower but correct, and then only a warning.
TUNED_CLANG = 15

# More lanes leave each half the registers. They serve to test another GPU's sub-groups.
TUNED_LANES = 16

# All headers become one file, whose unused functions would then be reported.
CLANG_FLAGS = ["-cl-std=cl2.0", "-Wall", "-Werror", "-Wno-unused-function",
               "-Wno-unused-const-variable"]

SIGNATURE = re.compile(r"^[ \t]*(?:KERNEL\s*\((?:[^()]|\([^()]*\))*\)|(?:__)?kernel\s+void)"
                       r"\s*(\w+)\s*\(([^{;]*)\)\s*\{", re.MULTILINE)
NEEDS_GROUP_COUNTS = re.compile(r"\bget_(num_groups|global_size|global_linear_id)\b")
READ_ONLY = re.compile(r"[^*]*\b(const|constant|__constant)\b[^*]*\*")


def kernel_symbol(source: Path, entry: str) -> str:
    return f"grl_kernel_{re.sub(r'[^A-Za-z0-9]', '_', source.stem)}_{entry}"


@dataclass
class Binary:
    c_text: str
    sha1: str
    scratch_B: int


@dataclass
class CompiledKernel:
    entry: str
    symbol: str
    read_only_arguments: list[int]
    argument_sizes_B: list[int] = field(default_factory=list)
    binaries: dict[str, Binary] = field(default_factory=dict)


@dataclass
class Toolchain:
    intel_clc: Path
    platforms: list[str]
    lanes: int
    cache: Path | None

    def run(self, source: str, entry: str, prefix: str,
            platform: str) -> subprocess.CompletedProcess[str]:
        environment = {"NIR_DEBUG": "novalidate", "MESA_SPIRV_LOG_LEVEL": "error", **os.environ}
        if self.cache:
            environment["MESA_SHADER_CACHE_DIR"] = str(self.cache)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".cl") as file:
            file.write(source)
            file.flush()
            return subprocess.run(
                [self.intel_clc, "-p", platform, "-e", entry, "--prefix", prefix,
                 "--in", file.name, "--", *CLANG_FLAGS, f"-DLANES={self.lanes}"],
                env=environment, capture_output=True, text=True, errors="replace", check=False)

    def has_tuned_clang(self) -> bool:
        probe = f"#if __clang_major__ != {TUNED_CLANG}\n#error\n#endif\nkernel void k(void) {{}}\n"
        return self.run(probe, "k", "k", self.platforms[0]).returncode == 0


class KernelFile:
    """A file and its libraries as one text, with includes resolved and nothing else changed."""

    def __init__(self, session: Session, path: Path, libraries: list[Path],
                 wanted_at: Position | None = None) -> None:
        self.session = session
        self.path = path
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

    def compile(self, entry: str, toolchain: Toolchain, may_use_scratch: bool) -> CompiledKernel:
        parameters = self.signatures[entry][2].split(",")
        kernel = CompiledKernel(entry, kernel_symbol(self.path, entry),
                                [i for i, text in enumerate(parameters) if READ_ONLY.match(text)])
        for platform in toolchain.platforms:
            text = self._run_intel_clc(entry, f"{entry}_{platform}", platform, toolchain)
            text, _, last_line = text.rstrip().rpartition("\n")
            scratch_B = int(re.findall(r"\.base\.total_scratch = (\d+)", text)[0])
            if scratch_B and not may_use_scratch:
                spills = re.findall(r"\.prog_spilled = (\d+)", text)[0] != "0"
                message = (f"kernel '{entry}' {'spills' if spills else 'keeps a private array'} in "
                           f"scratch memory on {platform} ({scratch_B} bytes a thread)")
                if not spills or (toolchain.lanes <= TUNED_LANES and toolchain.has_tuned_clang()):
                    raise self.position(entry).error(
                        f"{message}: fix that, or list it with a reason in meson.build")
                self.session.warn(self.position(entry), message)
            kernel.binaries[platform] = Binary(text, last_line.split('"')[1], scratch_B)
            kernel.argument_sizes_B = [
                int(size) for size in re.findall(r"^   \{ \d+, (\d+) \},$", text, re.MULTILINE)]
        return kernel

    def _run_intel_clc(self, entry: str, prefix: str, platform: str, toolchain: Toolchain) -> str:
        result = toolchain.run(self.text, entry, prefix, platform)
        if result.returncode:
            raise CompileError(f"{result.stderr}{self.path}: error: intel_clc cannot compile "
                               f"'{entry}' for {platform} (status {result.returncode})")
        return result.stdout
