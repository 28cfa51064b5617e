# SPDX-License-Identifier: MIT
"""Checked statements to instructions, on as many registers as they like."""

from .ir import Code, Instruction, Op
from .program import (Assign, Atomic, Control, Dispatch, Goto, If, Label, Mark, Metakernel, Module,
                      Semaphore, Statement, Store)
from .source import Position
from .values import (LOW_HALF, Host, Operand, Operation, Part, Place, Register, Value, constant,
                     registers_needed, truth)

# MI_ATOMIC takes an operand that is not inline from one GPR, and returns the old value in another.
# That is an assumption, which the probe streamer_atomic of docs/hardware.md tests.
ATOMIC_OPERAND_GPR = 0
ATOMIC_RESULT_GPR = 4

# The ALU compares by subtracting, and its borrow tells only < from >=.
MIRRORED = {">": "<", "<=": ">="}


def lower(module: Module, metakernel: Metakernel) -> Code:
    lowering = _Lowering(module, metakernel.at)
    lowering.statements(metakernel.body)
    return lowering.code


def _temporary(gpr: int | None = None) -> Place:
    return Place(Register("", gpr))


class _Lowering:
    def __init__(self, module: Module, at: Position) -> None:
        self.dimensions = [Place(register, Part.LOW) for register in module.dimensions]
        self.at = at
        self.code: Code = []

    def add(self, op: Op, result: Place | None = None, *operands: Operand, name: str = "",
            size_B: int = 0, label: Label | None = None) -> None:
        self.code.append(Instruction(op, self.at, result, list(operands), name, size_B, label))

    def statements(self, statements: list[Statement]) -> None:
        for statement in statements:
            self.at = statement.at
            match statement:
                case Assign(place=place, value=value):
                    self.assign(place, value)
                case Store():
                    self.store(statement)
                case Atomic():
                    self.atomic(statement)
                case Mark(label=label):
                    self.add(Op.LABEL, label=label)
                case Goto(label=label, bit=bit):
                    self.jump(label, bit)
                case If(condition=Host() as condition):
                    self.host_if(statement, condition)
                case If(condition=Place() | Operation() as condition):
                    self.streamer_if(statement, condition)
                case Dispatch():
                    self.dispatch(statement)
                case Semaphore(address=address, until=until, value=value):
                    self.add(Op.SEMAPHORE, None, address, value, name=until)
                case Control(kind="cs_store_fence"):
                    self.add(Op.FENCE)
                case Control(kind=kind):
                    self.add(Op.WAIT_IDLE, name="streamer" if kind == "wait_idle" else "kernels")

    def operand(self, value: Value) -> Operand:
        if not isinstance(value, Operation):
            return value
        if value.operator in ("lo", "hi"):
            return self.whole(value.operands[0]).half(
                Part.LOW if value.operator == "lo" else Part.HIGH)
        return self.whole(value)

    def operands(self, values: list[Value]) -> list[Operand]:
        """The hungriest goes first, while most registers are free."""
        done = {}
        for index in sorted(range(len(values)), key=lambda i: -registers_needed(values[i])):
            done[index] = self.operand(values[index])
        return [done[index] for index in range(len(values))]

    def whole(self, value: Value) -> Place:
        if isinstance(value, Place) and value.part == Part.WHOLE:
            return value
        place = _temporary()
        self.assign(place, value)
        return place

    def dword(self, value: Value) -> Operand:
        operand = self.operand(value)
        if isinstance(operand, Place) and operand.part == Part.WHOLE:
            return operand.half(Part.LOW)
        return operand

    def alu(self, operator: str, left: Operand, right: Operand,
            result: Place | None = None) -> Place:
        if operator in MIRRORED:
            operator, left, right = MIRRORED[operator], right, left
        whole = result if result and result.part == Part.WHOLE else _temporary()
        self.add(Op.ALU, whole, left, right, name=operator)
        if result and whole is not result:
            self.add(Op.MOVE, result, whole.half(Part.LOW))
        return whole

    def select(self, mask: Operand, then: Operand, otherwise: Operand,
               result: Place | None = None) -> Place:
        return self.alu("^", self.alu("&", self.alu("^", then, otherwise), mask), otherwise, result)

    def assign(self, place: Place, value: Value) -> None:
        if not isinstance(value, Operation) or value.operator in ("lo", "hi"):
            source = self.operand(value) if place.part == Part.WHOLE else self.dword(value)
            self.add(Op.MOVE, place, source)
            return

        operands = self.operands(value.operands)
        if value.operator.startswith("load_"):
            statement_at, self.at = self.at, value.at
            self.load(place, operands[0], 4 if value.operator == "load_dword" else 8)
            self.at = statement_at
        elif value.operator == "?:":
            self.select(operands[0], operands[1], operands[2], place)
        elif value.operator == "%":
            self.remainder(place, operands[0], operands[1])
        else:
            self.alu(value.operator, operands[0], operands[1], place)

    def remainder(self, place: Place, number: Operand, divisor: Operand) -> None:
        if isinstance(divisor, Host) and divisor.value and divisor.value.bit_count() == 1:
            self.alu("&", number, constant(divisor.value - 1), place)
        else:
            self.alu("-", number, self.alu("*", self.alu("/", number, divisor), divisor), place)

    def qword_around(self, address: Place) -> tuple[Place, Place, Place]:
        """The ALU reaches only whole qwords: the address, the data, and whether it is the top."""
        start, qword = self.alu("&", address, constant(~7)), _temporary()
        self.add(Op.LOAD, qword, start, size_B=8)
        return start, qword, self.alu("!=", start, address)

    def load(self, place: Place, address: Operand, size_B: int) -> None:
        if isinstance(address, Host):
            self.add(Op.LOAD, place, address, size_B=size_B)
        elif size_B == 4:
            _, qword, is_top = self.qword_around(address)
            self.select(is_top, qword.half(Part.HIGH), qword.half(Part.LOW), place)
        else:
            qword = place if place.part == Part.WHOLE else _temporary()
            self.add(Op.LOAD, qword, self.whole(address), size_B=8)
            if qword is not place:
                self.assign(place, qword)

    def store(self, store: Store) -> None:
        if store.value is None:
            self.add(Op.TIMESTAMP, None, self.operand(store.address))
            return
        address, value = self.operands([store.address, store.value])
        if isinstance(address, Host):
            self.add(Op.STORE, None, address, self.dword(value) if store.size_B == 4 else value,
                     size_B=store.size_B)
            return
        if store.size_B == 4:
            twice = _temporary()
            self.assign(twice.half(Part.LOW), value)
            self.assign(twice.half(Part.HIGH), value)
            address, qword, is_top = self.qword_around(address)
            value = self.select(self.alu("^", is_top, constant(LOW_HALF)), twice, qword)
        self.add(Op.STORE, None, self.whole(address), self.whole(value), size_B=8)

    def atomic(self, atomic: Atomic) -> None:
        operand = self.operand(atomic.operand)
        if isinstance(operand, Place):
            fixed = _temporary(ATOMIC_OPERAND_GPR)
            fixed = fixed.half(Part.LOW) if atomic.size_B == 4 else fixed
            self.assign(fixed, operand)
            operand = fixed
        old = _temporary(ATOMIC_RESULT_GPR) if atomic.result else None
        self.add(Op.ATOMIC, old, atomic.address, operand, name=atomic.operation,
                 size_B=atomic.size_B)
        if atomic.result and old:
            self.assign(atomic.result, old.half(Part.LOW) if atomic.size_B == 4 else old)

    def jump(self, label: Label, bit: Value | None = None) -> None:
        self.add(Op.JUMP, None, *([self.dword(bit)] if bit else []), label=label)

    def host_if(self, branch: If, condition: Host) -> None:
        if condition.value is not None:
            self.statements(branch.then if condition.value else branch.otherwise)
            return
        otherwise, end = Label("else"), Label("end")
        self.add(Op.HOST_IF, None, condition, label=otherwise if branch.otherwise else end)
        self.statements(branch.then)
        if branch.otherwise:
            self.add(Op.HOST_ELSE, label=end)
            self.add(Op.LABEL, label=otherwise)
            self.statements(branch.otherwise)
        self.add(Op.HOST_END, label=end)

    def streamer_if(self, branch: If, condition: Place | Operation) -> None:
        match branch.then:
            case [Goto(label=label, bit=None)]:
                self.jump(label, truth(condition, branch.at))
                self.statements(branch.otherwise)
                return
        otherwise, end = Label("else"), Label("after_if")
        self.jump(otherwise if branch.otherwise else end, truth(condition, branch.at, holds=False))
        self.statements(branch.then)
        self.at = branch.at
        if branch.otherwise:
            self.jump(end)
            self.add(Op.LABEL, label=otherwise)
            self.statements(branch.otherwise)
            self.at = branch.at
        self.add(Op.LABEL, label=end)

    def dispatch(self, dispatch: Dispatch) -> None:
        if dispatch.predicate:
            self.add(Op.PREDICATE, None, self.operand(dispatch.predicate))

        sizes_B = dispatch.kernel.argument_sizes_B or [8] * len(dispatch.arguments)
        arguments = [self.before_counts(self.dword(value) if size_B == 4 else self.operand(value),
                                        dispatch)
                     for value, size_B in zip(dispatch.arguments, sizes_B)]

        groups: list[Operand] = list(self.dimensions)
        if dispatch.groups:
            counts = [self.before_counts(self.dword(count), dispatch) for count in dispatch.groups]
            if all(isinstance(count, Host) for count in counts):
                groups = counts
            else:
                for dimension, count in zip(self.dimensions, counts):
                    self.add(Op.MOVE, dimension, count)
        self.code.append(Instruction(Op.DISPATCH, self.at, None, groups + arguments,
                                     dispatch=dispatch))

    def before_counts(self, operand: Operand, dispatch: Dispatch) -> Operand:
        """Keeps a dimension's value from the group counts that are about to replace it."""
        if dispatch.groups and isinstance(operand, Place) and operand.register.is_dimension:
            return self.whole(operand)
        return operand
