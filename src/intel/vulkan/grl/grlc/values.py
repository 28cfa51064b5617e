# SPDX-License-Identifier: MIT
"""Checked expressions: values that the host computes, and values that the streamer does."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum

from .datatypes import Type
from .source import Position

ALL_ONES = (1 << 64) - 1
LOW_HALF = (1 << 32) - 1

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "/": lambda a, b: a // b if b else 0, "%": lambda a, b: a % b if b else a,
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt,
    "<=": operator.le, ">=": operator.ge,
    "&&": lambda a, b: bool(a and b), "||": lambda a, b: bool(a or b),
}
IDENTITY = {"+": 0, "-": 0, "|": 0, "^": 0, "<<": 0, ">>": 0, "*": 1, "/": 1, "&": ALL_ONES}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


@dataclass(frozen=True)
class Host:
    """Known while recording, as a C expression."""

    text: str
    value: int | None = None  # if known now
    type: Type | None = field(default=None, compare=False)  # of a parameter or field
    pointers: frozenset[str] = frozenset()  # the parameters and fields that it may point into


def constant(value: int) -> Host:
    value &= ALL_ONES
    return Host(str(value) if value < 4096 else f"{value:#x}", value)


@dataclass(eq=False)
class Register:
    name: str
    gpr: int | None = None
    persistent: bool = False  # keeps its value between metakernels
    is_dimension: bool = False


class Part(Enum):
    WHOLE = (0, 1)
    LOW = (0,)
    HIGH = (1,)

    @property
    def suffix(self) -> str:
        return {Part.WHOLE: "", Part.LOW: ".lo", Part.HIGH: ".hi"}[self]


Half = tuple[Register, int]


@dataclass(frozen=True)
class Place:
    register: Register
    part: Part = Part.WHOLE
    writable: bool = field(default=True, compare=False)
    at: Position | None = field(default=None, compare=False)

    @property
    def halves(self) -> list[Half]:
        return [(self.register, half) for half in self.part.value]

    def half(self, part: Part) -> "Place":
        return Place(self.register, part, self.writable, self.at)


@dataclass(eq=False)
class Operation:
    """An operator, "?:", "lo", "hi", "load_dword" or "load_qword", run by the streamer."""

    operator: str
    operands: list["Value"]
    at: Position

    def __post_init__(self) -> None:
        # Sethi and Ullman's count of the registers that it takes.
        needs = sorted(map(registers_needed, self.operands), reverse=True)
        self.need: int = max(1, *(need + held for held, need in enumerate(needs)))
        self.is_mask: bool = self.operator in OPPOSITE or (
            self.operator in ("&", "|", "^") and all(map(is_mask, self.operands)))


Operand = Host | Place
Value = Host | Place | Operation


def registers_needed(value: Value) -> int:
    return value.need if isinstance(value, Operation) else 0


def is_mask(value: Value) -> bool:
    """Whether it is always 0 or all ones."""
    return isinstance(value, Operation) and value.is_mask


def truth(value: Place | Operation, at: Position, holds: bool = True) -> Operation:
    """All ones if the value is not 0; or, if not `holds`, if it is."""
    if isinstance(value, Operation) and value.is_mask and holds:
        return value
    if isinstance(value, Operation) and value.operator in OPPOSITE:
        return Operation(OPPOSITE[value.operator], value.operands, value.at)
    return Operation("!=" if holds else "==", [value, constant(0)], at)
