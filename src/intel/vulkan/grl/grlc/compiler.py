# SPDX-License-Identifier: MIT
"""From a checked module to instructions on GPRs."""

from .allocate import allocate, allocate_module_registers
from .flushes import place_flushes
from .ir import Code
from .lower import lower
from .optimize import optimize
from .paths import check_loops, check_reads
from .program import Module
from .source import Session
from .waits import check_waits

# Of one module. The passes take some seconds over this many.
MAX_INSTRUCTIONS = 25_000


def compile_module(session: Session, module: Module) -> dict[str, Code]:
    codes = [lower(module, metakernel) for metakernel in module.metakernels.values()]
    _check_size(codes)
    check_reads(session, codes)
    check_waits(session, codes)

    persistent = allocate_module_registers(module, codes) + module.dimensions
    codes = [place_flushes(optimize(session, code, persistent)) for code in codes]
    for code in codes:
        # Only now, since a constant may have closed a loop's way out.
        check_loops(code)
        allocate(code, persistent)
    return dict(zip(module.metakernels, codes))


def _check_size(codes: list[Code]) -> None:
    instructions = [instruction for code in codes for instruction in code]
    if len(instructions) > MAX_INSTRUCTIONS:
        raise instructions[MAX_INSTRUCTIONS].at.error(
            f"the module takes more than {MAX_INSTRUCTIONS} instructions: split it")
