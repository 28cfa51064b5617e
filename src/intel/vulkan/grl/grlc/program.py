# SPDX-License-Identifier: MIT
"""A checked module: every name resolved, every statement valid."""

from dataclasses import dataclass, field
from pathlib import Path

from .datatypes import Struct, Type
from .source import Position, Source
from .values import Host, Place, Register, Value


@dataclass(eq=False)
class Kernel:
    source: str
    entry: str
    at: Position
    libraries: list[Path]

    # From its compilation, if there was one.
    argument_sizes_B: list[int] | None = None
    read_only_arguments: list[int] = field(default_factory=list)
    reads_group_counts: bool = True


@dataclass(eq=False)
class Label:
    name: str


@dataclass(eq=False)
class Statement:
    at: Position


@dataclass(eq=False)
class Assign(Statement):
    place: Place
    value: Value


@dataclass(eq=False)
class Store(Statement):
    size_B: int
    address: Value
    value: Value | None  # None for the timestamp


@dataclass(eq=False)
class Atomic(Statement):
    operation: str
    size_B: int
    address: Host
    operand: Value
    result: Place | None


@dataclass(eq=False)
class Mark(Statement):
    label: Label


@dataclass(eq=False)
class Goto(Statement):
    label: Label
    bit: Value | None = None  # jumps if its bit 0 is set


@dataclass(eq=False)
class If(Statement):
    condition: Value
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class PostSync:
    address: Host
    value: Host | None  # None for the timestamp


@dataclass(eq=False)
class Dispatch(Statement):
    kernel: Kernel
    groups: list[Value] | None  # None if indirect
    arguments: list[Value]
    predicate: Value | None
    post_sync: PostSync | None


@dataclass(eq=False)
class Semaphore(Statement):
    address: Host
    until: str
    value: Host


@dataclass(eq=False)
class Control(Statement):
    kind: str


@dataclass
class Metakernel:
    name: str
    at: Position
    parameters: dict[str, Type]  # by their names in C
    body: list[Statement]
    host_variables: dict[str, str]  # a C expression, and the variable that holds it
    assertions: list[tuple[str, str]]  # for the C compiler: a condition and a message


@dataclass
class Module:
    name: str
    source: Source
    headers: list[Path] = field(default_factory=list)
    structs: list[Struct] = field(default_factory=list)
    kernels: dict[str, Kernel] = field(default_factory=dict)
    metakernels: dict[str, Metakernel] = field(default_factory=dict)
    registers: list[Register] = field(default_factory=lambda: [
        Register(f"REG{n}", persistent=True) for n in range(16)])
    dimensions: list[Register] = field(default_factory=lambda: [
        Register(f"DISPATCHDIM_{axis}", persistent=True, is_dimension=True) for axis in "XYZ"])
