# SPDX-License-Identifier: MIT
"""Removes what need not run. The streamer's library merges what is left, while recording."""

from .flow import Flow, live_before
from .ir import HOST_OPS, Code, Instruction, Op
from .source import Session
from .values import (ALL_ONES, IDENTITY, LOW_HALF, OPERATORS, OPPOSITE, Half, Host, Operand, Part,
                     Place, Register, constant)

Constants = frozenset[tuple[Half, int]]

# A decided jump can make more values constant.
ROUNDS = 2

PURE_OPS = (Op.MOVE, Op.ALU, Op.LOAD)


def optimize(session: Session, code: Code, persistent: list[Register]) -> Code:
    for _ in range(ROUNDS):
        code = _drop_needless_jumps(_fold_constants(session, code, persistent))
    return _drop_dead_writes(code, persistent)


def _known(operand: Operand, constants: dict[Half, int]) -> int | None:
    if isinstance(operand, Host):
        return operand.value
    if not all(half in constants for half in operand.halves):
        return None
    return sum(constants[half] << 32 * index for index, half in enumerate(operand.halves))


def _result(instruction: Instruction, constants: dict[Half, int]) -> int | None:
    values = [_known(operand, constants) for operand in instruction.operands]
    if instruction.op == Op.MOVE:
        return values[0]
    if instruction.op != Op.ALU:
        return None
    if values[0] is None or values[1] is None:
        return 0 if instruction.name in ("&", "*") and 0 in values else None
    result = OPERATORS[instruction.name](values[0], values[1])
    return (-result if instruction.name in OPPOSITE else result) & ALL_ONES


def _fold_constants(session: Session, code: Code, persistent: list[Register]) -> Code:
    flow = Flow(code)
    live_after = flow.live_after(persistent)

    def transfer(index: int, constants: Constants) -> Constants:
        after = dict(constants)
        result = _result(code[index], after)
        for position, half in enumerate(code[index].writes):
            after.pop(half, None)
            if result is not None:
                after[half] = result >> 32 * position & LOW_HALF
        return frozenset(fact for fact in after.items() if fact[0] in live_after[index])

    before = flow.forward(transfer, on_every_path=True)
    return [instruction for index, instruction in enumerate(code)
            if index not in before or _fold(session, instruction, dict(before[index]))]


def _fold(session: Session, instruction: Instruction, constants: dict[Half, int]) -> bool:
    """Rewrites the instruction. False if it does nothing."""
    operands = instruction.operands
    values = [_known(operand, constants) for operand in operands]
    result = _result(instruction, constants)

    if result is not None:
        instruction.op, instruction.operands = Op.MOVE, [constant(result)]
    elif instruction.op == Op.JUMP and values and values[0] is not None:
        operands.clear()
        return bool(values[0] & 1)
    elif instruction.op == Op.ALU and values[1] is not None:
        is_shift = instruction.name in ("<<", ">>")
        if is_shift and values[1] > 63:
            session.warn(instruction.at, f"the count is {values[1]} here, and a shift takes it "
                                         "modulo 64")
        if values[1] == IDENTITY.get(instruction.name):
            instruction.op, instruction.operands = Op.MOVE, operands[:1]
        elif is_shift or values[1] in (0, ALL_ONES):
            # Any other constant is as well off in the register that holds it.
            operands[1] = constant(values[1] % 64 if is_shift else values[1])
    elif instruction.op == Op.STORE and isinstance(operands[0], Host) and values[1] is not None:
        operands[1] = constant(values[1])
    return True


def _drop_needless_jumps(code: Code) -> Code:
    """Also drops what no path reaches."""
    reachable = Flow(code).reachable()
    kept: Code = []
    labels_here = set()
    for index in reversed(range(len(code))):
        instruction = code[index]
        if instruction.op == Op.LABEL:
            labels_here.add(instruction.label)
        elif instruction.op not in HOST_OPS and (
                index not in reachable
                or (instruction.op == Op.JUMP and instruction.label in labels_here)):
            continue
        else:
            labels_here.clear()
        kept.append(instruction)
    return kept[::-1]


def _drop_dead_writes(code: Code, persistent: list[Register]) -> Code:
    def narrowed(instruction: Instruction, live: frozenset[Half]) -> Instruction | None:
        if instruction.op not in PURE_OPS:
            return instruction
        if live.isdisjoint(instruction.writes):
            return None
        result, source = instruction.result, instruction.operands[0]
        assert result
        is_by_halves = instruction.op == Op.MOVE or (instruction.op == Op.LOAD
                                                     and isinstance(source, Host))
        if not is_by_halves or result.part != Part.WHOLE or (result.register, 1) in live:
            return instruction
        if isinstance(source, Place) and source.part == Part.WHOLE:
            source = source.half(Part.LOW)
        return Instruction(instruction.op, instruction.at, result.half(Part.LOW), [source],
                           size_B=instruction.size_B)

    def transfer(index: int, live: frozenset[Half]) -> frozenset[Half]:
        instruction = narrowed(code[index], live)
        return live_before(instruction, live) if instruction else live

    live_after = Flow(code).live_after(persistent, transfer)
    return [kept for index, instruction in enumerate(code)
            if (kept := narrowed(instruction, live_after[index]))]
