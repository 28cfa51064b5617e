# SPDX-License-Identifier: MIT
"""What the two commands share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from .backends.intel_clc import IntelClc
from .backends.mesa_clc import MesaClc
from .kernels import PLATFORMS, Toolchain
from .source import CompileError, Session

MAX_WARNINGS = 100

GRL_DIR = Path(__file__).resolve().parent.parent


def toolchain(options: argparse.Namespace) -> Toolchain:
    backend = (MesaClc(options.lanes, options.mesa_clc, options.grl_clc, options.cache)
               if options.grl_clc
               else IntelClc(options.lanes, options.intel_clc, options.cache, options.debug_clc))
    return Toolchain(backend, options.platform or ["dg2"])


def run(parser: argparse.ArgumentParser,
        action: Callable[[argparse.Namespace, Session], None]) -> int:
    parser.add_argument("-I", dest="include_dirs", metavar="DIR", type=Path, action="append",
                        default=[], help="also look here for imported and included files")
    parser.add_argument("--depfile", metavar="FILE", type=Path,
                        help="write a Make rule that names every file read")
    kernels = parser.add_argument_group("compiling kernels")
    kernels.add_argument("--intel-clc", metavar="PROGRAM", type=Path, default="intel_clc",
                         help="Mesa 25.0's kernel compiler")
    kernels.add_argument("--debug-clc", metavar="PROGRAM", type=Path,
                         help="a build of that one which also gives source lines; allows printf()")
    kernels.add_argument("--grl-clc", metavar="PROGRAM", type=Path,
                         help="our kernel compiler for later Mesa, to use instead")
    kernels.add_argument("--mesa-clc", metavar="PROGRAM", type=Path, default="mesa_clc",
                         help="that Mesa's translator from OpenCL C to SPIR-V")
    kernels.add_argument("--platform", choices=PLATFORMS, action="append",
                         help="may be repeated (default: dg2)")
    kernels.add_argument("--lanes", type=int, choices=(8, 16, 32), default=16,
                         help="the sub-group size (default: 16)")
    kernels.add_argument("--cache", metavar="DIR", type=Path,
                         help="where compiled kernels and libclc are kept for the next run")
    options = parser.parse_args()

    session = Session([*options.include_dirs, GRL_DIR / "gpu", GRL_DIR / "include"])
    errors = []
    try:
        action(options, session)
    except CompileError as error:
        errors.append(str(error))
    except OSError as error:
        errors.append(f"{error.filename or parser.prog}: error: {error.strerror}")

    messages = list(session.warnings.values())
    if len(messages) > MAX_WARNINGS:
        messages[MAX_WARNINGS:] = [f"and {len(messages) - MAX_WARNINGS} more warnings"]
    for message in messages + errors:
        print(message, file=sys.stderr)
    return len(errors)
