# SPDX-License-Identifier: MIT
"""Gives each register a GPR, and each instruction the GPRs that it may overwrite."""

from collections import defaultdict

from .flow import Flow
from .ir import Code, Instruction, Op
from .program import Module
from .values import ALL_ONES, Host, Operand, Part, Place, Register

# GRL_CS_GPR_COUNT of them: anv keeps the other three.
GPRS = range(13)


def allocate_module_registers(module: Module, codes: list[Code]) -> list[Register]:
    """REGn has one GPR in the whole module: GPR n if it can. Returns those in use."""
    first_use: dict[Register, Instruction] = {}
    for code in codes:
        for instruction in code:
            for place in instruction.places:
                first_use.setdefault(place.register, instruction)

    used = [register for register in module.registers if register in first_use]
    free = set(GPRS) - {register.gpr for register in first_use}
    capacity = len(free)
    for number, register in enumerate(module.registers):
        if register in first_use and number in free:
            register.gpr = number
            free.remove(number)
    for register in used:
        if register.gpr is None:
            if not free:
                raise first_use[register].at.error(
                    f"out of registers: the module uses {len(used)} of REG0 to REG15, and GPRs "
                    f"0 to {GPRS[-1]} have room for {capacity}")
            register.gpr = max(free)
            free.remove(register.gpr)
    return used


def allocate(code: Code, persistent: list[Register]) -> None:
    live_after = Flow(code).live_after(persistent)
    conflicts: defaultdict[Register, set[Register]] = defaultdict(set)
    for index, instruction in enumerate(code):
        if instruction.result:
            for register, _ in live_after[index]:
                conflicts[instruction.result.register].add(register)
                conflicts[register].add(instruction.result.register)

    for instruction in code:
        for register in (place.register for place in instruction.places):
            if register.gpr is None and not register.is_dimension:
                free = set(GPRS) - {other.gpr for other in conflicts[register]}
                if not free:
                    raise _out_of_registers(instruction)
                register.gpr = min(free)

    for index, instruction in enumerate(code):
        if instruction.op == Op.ALU:
            kept = live_after[index].difference(instruction.writes).union(instruction.reads)
            spare = set(GPRS) - {register.gpr for register, _ in kept}
            if len(spare) < _spare_gprs_needed(instruction):
                raise _out_of_registers(instruction)
            instruction.spare_gprs = sum(1 << gpr for gpr in spare)


def _spare_gprs_needed(instruction: Instruction) -> int:
    """The most that streamer/arithmetic.c takes."""
    def staged(operand: Operand) -> int:
        if isinstance(operand, Host):
            return operand.value not in (0, ALL_ONES)
        return operand.part != Part.WHOLE

    left, right = instruction.operands
    known = right.value if isinstance(right, Host) else None
    is_power_of_two = known is not None and known.bit_count() == 1
    if instruction.name in ("<<", ">>"):
        if isinstance(right, Place):
            return staged(left) + staged(right) + 2
        return staged(left) + (1 if is_power_of_two else 2)
    if instruction.name in ("*", "/"):
        return staged(left) + (4 if instruction.name == "/" and not is_power_of_two else 2)
    return staged(left) + staged(right)


def _out_of_registers(instruction: Instruction) -> Exception:
    return instruction.at.error("out of registers: those in use here and the temporaries of this "
                                f"statement do not fit GPRs 0 to {GPRS[-1]}")
