# SPDX-License-Identifier: MIT
"""The types of parameters and fields."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Type:
    c_name: str
    size_B: int | None = None  # None if only the C compiler knows
    alignment_B: int = 1
    is_integer: bool = False
    is_signed: bool = False  # in its header; c_name is the unsigned type that it is read as


@dataclass(eq=False)
class Field:
    type: Type
    offset_B: int | None = None


@dataclass(eq=False)
class Struct(Type):
    fields: dict[str, Field] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class Array(Type):
    element: Type
    length: int | None = None


def integer(size_B: int, is_signed: bool = False) -> Type:
    return Type(f"uint{8 * size_B}_t", size_B, size_B, is_integer=True, is_signed=is_signed)


BUILT_IN = {"dword": integer(4), "qword": integer(8), "float": Type("float", 4, 4)}


def align(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment
