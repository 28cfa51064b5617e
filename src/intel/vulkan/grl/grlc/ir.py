# SPDX-License-Identifier: MIT
"""A metakernel as a list of instructions, each one call of streamer/grl_streamer.h."""

from dataclasses import dataclass, field
from enum import Enum, auto

from .program import Dispatch, Label
from .source import Position
from .values import Half, Operand, Place


class Op(Enum):
    MOVE = auto()       # result = operand
    ALU = auto()        # result = operand `name` operand; the result is a whole register
    LOAD = auto()       # result = memory at operand; a register address loads a whole qword
    STORE = auto()      # memory at the first operand = the second
    TIMESTAMP = auto()  # memory at operand = the time
    ATOMIC = auto()     # result = memory at the first operand, which `name` then changes
    LABEL = auto()
    JUMP = auto()       # if there is an operand, only when its bit 0 is set
    PREDICATE = auto()  # whether operand is not 0, for the next dispatch
    DISPATCH = auto()   # operands: three group counts, then the arguments
    SEMAPHORE = auto()  # waits until memory at the first operand `name` the second
    WAIT_IDLE = auto()  # `name` says for whom
    FLUSH = auto()      # lets the streamer see what finished kernels wrote
    FENCE = auto()

    # C's own if, which runs while recording. To the passes it jumps forward to its label.
    HOST_IF = auto()
    HOST_ELSE = auto()
    HOST_END = auto()


HOST_OPS = (Op.HOST_IF, Op.HOST_ELSE, Op.HOST_END)


@dataclass(eq=False)
class Instruction:
    op: Op
    at: Position
    result: Place | None = None
    operands: list[Operand] = field(default_factory=list)
    name: str = ""
    size_B: int = 0
    label: Label | None = None
    dispatch: Dispatch | None = None
    spare_gprs: int = 0  # a mask of those that it may overwrite
    on_post_sync: bool = False  # a semaphore that a post-sync ends, and that flushes nothing

    @property
    def group_counts(self) -> list[Operand]:
        return self.operands[:3]

    @property
    def arguments(self) -> list[Operand]:
        return self.operands[3:]

    @property
    def reads(self) -> list[Half]:
        return [half for operand in self.operands if isinstance(operand, Place)
                for half in operand.halves]

    @property
    def writes(self) -> list[Half]:
        return self.result.halves if self.result else []

    @property
    def places(self) -> list[Place]:
        return [place for place in (self.result, *self.operands) if isinstance(place, Place)]


Code = list[Instruction]
