# SPDX-License-Identifier: MIT
"""Compiles a file of metakernels to C."""

import argparse
import json
from pathlib import Path

from . import command
from .check import ModuleChecker, read_libraries
from .compiler import compile_module
from .emit import emit
from .kernels import Description, KernelFile
from .output import can_include, dependency_rule, write_files, write_standard_output
from .program import Kernel
from .source import CompileError, Session


def _read_compiled(session: Session, directory: Path, kernel: Kernel) -> Description:
    path = directory / f"{Path(kernel.source).name}.json"
    if not path.exists():
        raise kernel.at.error(f"{kernel.source} has not been compiled: list it in meson.build")
    return Description(json.loads(session.read(path).text))


def _compile_now(session: Session, options: argparse.Namespace, kernel: Kernel) -> Description:
    file = KernelFile(session, session.find(kernel.source, kernel.at), kernel.libraries, kernel.at)
    return file.describe([file.compile(entry, command.toolchain(options), may_use_scratch=True)
                          for entry in file.signatures if entry == kernel.entry])


def _fill_in(kernel: Kernel, compiled: Description) -> None:
    if kernel.entry not in compiled["kernels"]:
        raise kernel.at.error(f"{kernel.source} has no kernel '{kernel.entry}'")
    for library in kernel.libraries:
        if library.name not in compiled["libraries"]:
            raise kernel.at.error(f"{kernel.source} was compiled without --link {library}")
    kernel.argument_sizes_B = compiled["kernels"][kernel.entry]["argument_sizes_B"]
    kernel.read_only_arguments = compiled["kernels"][kernel.entry]["read_only_arguments"]
    kernel.reads_group_counts = compiled["reads_group_counts"]


def _compile(options: argparse.Namespace, session: Session) -> None:
    def describe_kernel(kernel: Kernel) -> None:
        if options.compiled_kernels:
            _fill_in(kernel, _read_compiled(session, options.compiled_kernels, kernel))
        elif options.compile_kernels:
            _fill_in(kernel, _compile_now(session, options, kernel))

    libraries = read_libraries(session, options.library)
    if options.check and any(map(options.file.samefile, options.library)):
        return
    module = ModuleChecker(session, libraries, describe_kernel).check(session.read(options.file))
    codes = compile_module(session, module)
    if options.werror and session.warnings:
        raise CompileError(f"{options.file}: error: --werror forbids warnings")
    if options.check:
        return

    if not options.output:
        write_standard_output("\n".join(emit(module, codes, None)))
        return
    header, source = (options.output / (options.file.name + suffix) for suffix in (".h", ".c"))
    if not can_include(header.name):
        raise CompileError(f"{options.file}: error: C cannot include a file of this name")
    files = dict(zip((header, source), emit(module, codes, header.name)))
    if options.depfile:
        files[options.depfile] = dependency_rule(header, session.inputs)
    write_files(files)


def main() -> int:
    parser = argparse.ArgumentParser(prog="grlc", description=__doc__, allow_abbrev=False)
    parser.add_argument("file", metavar="FILE.grl", type=Path)
    parser.add_argument("--check", action="store_true", help="only check the file")
    parser.add_argument("--library", metavar="FILE", type=Path, action="append", default=[],
                        help="a file of libraries; may be repeated")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path,
                        help="write DIR/FILE.grl.h and DIR/FILE.grl.c (default: print both as one)")
    parser.add_argument("--werror", action="store_true", help="fail on a warning")
    parser.add_argument("--compile-kernels", action="store_true",
                        help="compile the kernels, to check dispatches against them")
    parser.add_argument("--compiled-kernels", metavar="DIR", type=Path,
                        help="check dispatches against the kernels that a build left in DIR")
    return command.run(parser, _compile)
