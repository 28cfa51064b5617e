# SPDX-License-Identifier: MIT
"""From a checked module to instructions on GPRs."""

from .allocate import allocate, allocate_module_registers
from .ir import Code
from .lower import lower
from .optimize import optimize
from .paths import check_loops, check_reads
from .program import Module
from .source import Session
from .waits import check_waits


def compile_module(session: Session, module: Module) -> dict[str, Code]:
    codes = [lower(module, metakernel) for metakernel in module.metakernels.values()]
    for code in codes:
        check_loops(code)
    check_reads(session, codes)
    check_waits(session, codes)

    persistent = allocate_module_registers(module, codes) + module.dimensions
    codes = [optimize(session, code, persistent) for code in codes]
    for code in codes:
        allocate(code, persistent)
    return dict(zip(module.metakernels, codes))
