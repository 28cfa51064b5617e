# SPDX-License-Identifier: MIT
"""Compiles metakernels, records them through harness.c, and runs or decodes the batch."""

import ctypes
import re
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

GRL_DIR = Path(__file__).resolve().parents[2] / "src/intel/vulkan/grl"
sys.path.insert(0, str(GRL_DIR))

from grlc.check import ModuleChecker, read_libraries  # noqa: E402
from grlc.compiler import compile_module  # noqa: E402
from grlc.emit import emit  # noqa: E402
from grlc.source import CompileError, Session  # noqa: E402

__all__ = ["CompileError"]

GENERATIONS = ["dg2", "lnl", "ptl"]
SAFE_WAITS, SOURCE_LINES = 1, 2

# Near a 4 GiB boundary, so that addresses carry into their high half.
MEMORY = 0x12_ffff_ff80


@dataclass
class Compiled:
    c_text: str
    warnings: list


def compile_file(path, argument_sizes_B=None, libraries=()):
    """Every kernel is taken to have these arguments, if they are given."""
    def describe(kernel):
        kernel.argument_sizes_B = argument_sizes_B

    session = Session([GRL_DIR / "include"])
    checker = ModuleChecker(session, read_libraries(session, list(libraries)), describe)
    module = checker.check(session.read(path))
    c_text = "\n".join(emit(module, compile_module(session, module), None))
    return Compiled(c_text, list(session.warnings.values()))


@dataclass
class Command:
    name: str
    dwords: int
    text: str

    def field(self, name):
        return re.search(rf"^\s*{name}: (\S+)", self.text, re.MULTILINE)[1]


@dataclass
class Outcome:
    fault: str | None
    memory: bytes
    gprs: list
    launches: list  # of (groups, argument block)

    def qwords(self):
        return list(struct.unpack(f"<{len(self.memory) // 8}Q", self.memory))


class Harness:
    def __init__(self, build_dir, mesa_dir):
        self.library = ctypes.CDLL(str(build_dir / "tests/grlc/libharness.so"))
        self.library.harness_create.restype = ctypes.c_void_p
        self.library.harness_run.restype = ctypes.c_char_p
        self.archives = [build_dir / "src/intel/vulkan/grl/libgrl.a",
                         mesa_dir / "build/src/util/libmesa_util.a"]

    def load(self, c_text, directory, argument_sizes_B=None, c_flags=()):
        """Kernels take these arguments, or as many qwords as they are given."""
        kernels = {symbol: int(count or 0) for symbol, count in re.findall(
            r"\.kernel = (\w+),(?:[^;]*?\.argument_count = (\d+))?", c_text)}
        (directory / "generated.c").write_text(c_text)
        (directory / "kernels.c").write_text('#include "grl_registry.h"\n' + "".join(
            f"struct grl_kernel {symbol}[GRL_PLATFORM_COUNT];\n" for symbol in kernels))
        path = directory / f"metakernels{len(list(directory.glob('*.so')))}.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Wshadow", "-Werror",
                        f"-I{GRL_DIR}/include", f"-I{GRL_DIR}/streamer", *c_flags, "-o", path,
                        directory / "generated.c", directory / "kernels.c", *self.archives],
                       check=True)
        metakernels = ctypes.CDLL(str(path))
        for symbol, count in kernels.items():
            sizes_B = argument_sizes_B or [8] * count
            self.library.harness_make_kernel(getattr(metakernels, symbol),
                                             (ctypes.c_uint16 * len(sizes_B))(*sizes_B), count)
        return metakernels

    def batch(self, platform="dg2", debug=0, dword_limit=1 << 16):
        return Batch(self.library, platform, debug, dword_limit)


class Batch:
    def __init__(self, library, platform, debug, dword_limit):
        self.library = library
        self.handle = ctypes.c_void_p(library.harness_create(platform.encode(), debug, dword_limit))

    def __del__(self):
        self.library.harness_destroy(self.handle)

    def record(self, metakernel, *arguments):
        metakernel(self.handle, *(ctypes.c_uint64(argument) if isinstance(argument, int)
                                  else argument for argument in arguments))
        return self

    def run(self, memory=bytes(256), gprs=(0xdeadbeefdeadbeef,) * 16):
        buffer = ctypes.create_string_buffer(bytes(memory), len(memory))
        registers = (ctypes.c_uint64 * 16)(*gprs)
        fault = self.library.harness_run(self.handle, ctypes.c_uint64(MEMORY), buffer, len(memory),
                                         registers)
        data = ctypes.c_void_p()
        size_B = self.library.harness_get_launches(self.handle, ctypes.byref(data))
        launches = [(launch[:3], launch[3])
                    for launch in struct.iter_unpack("<3I64s", ctypes.string_at(data, size_B))]
        return Outcome(fault and fault.decode(), buffer.raw, list(registers), launches)

    def decode(self, directory):
        path = directory / "decoded.txt"
        assert self.library.harness_decode(self.handle, bytes(path)) & 0xff, "unknown command"
        return [Command(name, int(dwords), text) for name, dwords, text in re.findall(
            r"^command (\w+) (\d+)\n(.*?)(?=^command |\Z)", path.read_text(), re.S | re.M)]
