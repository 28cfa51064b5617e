# SPDX-License-Identifier: MIT
"""Compiles every kernel of FILE.cl into DIR/FILE.cl.c, and describes them in DIR/FILE.cl.json."""

import argparse
import json
from pathlib import Path

from . import command
from .kernels import KernelFile
from .output import dependency_rule, render, write_files
from .source import CompileError, Session


def _compile(options: argparse.Namespace, session: Session) -> None:
    file = KernelFile(session, options.file, options.link)
    if not file.signatures:
        raise CompileError(f"{options.file}: error: no line starts a kernel with KERNEL(size)")
    reasons = dict(options.allow_scratch)
    kernels = [file.compile(entry, command.toolchain(options), bool(reasons.get(entry)),
                            options.wide)
               for entry in file.signatures]

    name = options.name or options.file.name
    source, summary = (options.output / (name + suffix) for suffix in (".c", ".json"))
    files = {source: render("kernels.c.mako", file=file, kernels=kernels),
             summary: json.dumps(file.describe(kernels), indent=1)}
    if options.depfile:
        files[options.depfile] = dependency_rule(source, session.inputs)
    write_files(files)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE.cl", type=Path)
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True)
    parser.add_argument("--name", help="write NAME.c and NAME.json instead")
    parser.add_argument("--link", metavar="LIBRARY.cl", type=Path, action="append", default=[],
                        help="compile this file with the kernels")
    parser.add_argument("--allow-scratch", metavar=("KERNEL", "REASON"), nargs=2, action="append",
                        default=[], help="let this kernel spill or keep arrays in scratch memory")
    parser.add_argument("--wide", action="store_true",
                        help="from Xe2 on, give 32 lanes to each kernel that then does not spill")
    return command.run(parser, _compile)
