# SPDX-License-Identifier: MIT
"""The passes, in order."""

from .allocate import allocate, allocate_module_registers
from .ir import Code
from .lower import lower
from .program import Module
from .source import Session


def compile_module(session: Session, module: Module) -> dict[str, Code]:
    codes = {name: lower(module, metakernel) for name, metakernel in module.metakernels.items()}
    persistent = allocate_module_registers(module, list(codes.values())) + module.dimensions
    for code in codes.values():
        allocate(code, persistent)
    return codes
