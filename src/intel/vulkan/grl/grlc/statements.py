# SPDX-License-Identifier: MIT
"""Checks one metakernel."""

from dataclasses import replace

from .datatypes import BUILT_IN, Type, align
from .expressions import Expressions, Names, operands, variable
from .parse import Node
from .program import (Assign, Atomic, Control, Dispatch, Goto, If, Kernel, Label, Mark, Metakernel,
                      Module, PostSync, Semaphore, Statement, Store)
from .source import Position
from .values import (ALL_ONES, LOW_HALF, OPERATORS, OPPOSITE, Host, Operation, Part, Place,
                     Register, Value, constant, truth)

STORE_SIZES_B = {"store_dword": 4, "store_qword": 8}
CONTROLS = ("wait_idle", "wait_for_kernels", "cs_store_fence")
ATOMICS = ("and", "or", "xor", "move", "inc", "dec", "add", "sub", "imax", "imin", "umax", "umin")


class MetakernelChecker:
    def __init__(self, module: Module, names: Names) -> None:
        self.module = module
        self.names = names
        self.expressions = Expressions(names)
        self.assertions: list[tuple[str, str]] = []
        self.loops: list[tuple[Label, Label]] = []
        self.labels: dict[str, Label] = {}

        # The blocks of host conditions, which may not be recorded at all.
        self.open_blocks: set[Position | None] = {None}
        self.block: Position | None = None
        self.label_blocks: dict[str, Position | None] = {}
        self.forward_gotos: dict[str, list[Node]] = {}

    def check(self, node: Node) -> Metakernel:
        name, parameters, _, body = node
        types: dict[str, Type] = {}
        self.names.enter()
        for type_name, parameter in parameters:
            c_name = f"arg_{parameter.text}"
            types[c_name] = self.names.type(type_name)
            self.names.define(parameter, variable(c_name, types[c_name]))
        statements = self._block(body)
        self.names.leave()

        for label, (goto, *_) in self.forward_gotos.items():
            raise goto.at.error(f"unknown label '{label}'")
        return Metakernel(name.text, name.at, types, statements, self.expressions.host_variables,
                          self.assertions)

    def _block(self, node: Node) -> list[Statement]:
        self.names.enter()
        statements = []
        for statement in node:
            statements += self._statement(statement)
        self.names.leave()
        return statements

    def _statement(self, node: Node) -> list[Statement]:
        statements: list[Statement] = getattr(self, "_" + node.kind)(node)
        return statements

    def _define(self, node: Node) -> list[Statement]:
        name, value = node.parts[0], self.expressions.any_value(node.parts[1])
        if not isinstance(value, Operation):
            self.names.define(name, value)
            return []
        place = Place(Register(name.text), writable=False)
        self.names.define(name, place)
        return [Assign(node.at, place, value)]

    def _reg(self, node: Node) -> list[Statement]:
        name, value = node
        place = Place(Register(name.text))
        statements = self._write(node.at, place, value) if value else []
        self.names.define(name, place)
        return statements

    def _assign(self, node: Node) -> list[Statement]:
        place = self.expressions.any_value(node.parts[0])
        if not isinstance(place, Place) or not place.writable:
            raise node.at.error("only a register, a half or a dimension can be assigned")
        return self._write(node.at, place, node.parts[1])

    def _write(self, at: Position, place: Place, value: Node) -> list[Statement]:
        if value.kind == "atomic_return":
            return self._atomic(value, place)
        return [Assign(at, place, self.expressions.integer(value))]

    def _label(self, node: Node) -> list[Statement]:
        name = node.parts[0].text
        if name in self.label_blocks:
            raise node.at.error(f"label '{name}' is already defined")
        self.label_blocks[name] = start = self.block
        for goto in self.forward_gotos.pop(name, []):
            if start and (goto.at.line, goto.at.column) < (start.line, start.column):
                raise _into_host_block(goto)
        return [Mark(node.at, self.labels.setdefault(name, Label(name)))]

    def _goto(self, node: Node) -> list[Statement]:
        name, negated, condition = node
        if name.text not in self.label_blocks:
            self.forward_gotos.setdefault(name.text, []).append(name)
        elif self.label_blocks[name.text] not in self.open_blocks:
            raise _into_host_block(name)

        goto = Goto(node.at, self.labels.setdefault(name.text, Label(name.text)))
        if not condition:
            return [goto]
        bit = self.expressions.integer(condition)
        if negated and isinstance(bit, Operation) and bit.operator in OPPOSITE:
            bit = truth(bit, bit.at, holds=False)
        elif negated:
            bit = self.expressions.combine("^", bit, constant(ALL_ONES), node.at)
        if isinstance(bit, Host):
            return [If(node.at, self.expressions.on_host("&", bit, constant(1)), [goto])]
        return [replace(goto, bit=bit)]

    def _if(self, node: Node) -> list[Statement]:
        condition = self.expressions.integer(node.parts[0])
        outer = self.block
        branches = []
        for branch in filter(None, node.parts[1:]):
            if isinstance(condition, Host):
                self.block = branch.at
                self.open_blocks.add(branch.at)
            branches.append(self._statement(branch))
            if isinstance(condition, Host):
                self.open_blocks.remove(branch.at)
        self.block = outer
        return [If(node.at, condition, *branches)]

    def _loop(self, node: Node) -> list[Statement]:
        start, end = Label("loop"), Label("after_loop")
        self.loops.append((start, end))
        body = self._block(node.parts[0])
        self.loops.pop()
        return [Mark(node.at, start), *body, Goto(node.at, start), Mark(node.at, end)]

    def _break(self, node: Node) -> list[Statement]:
        if not self.loops:
            raise node.at.error(f"'{node.kind}' is not inside a loop")
        return [Goto(node.at, self.loops[-1][node.kind == "break"])]

    _continue = _break

    def _dispatch(self, node: Node) -> list[Statement]:
        name, counts, *tail = node
        if len(counts.parts) != 3:
            raise counts.at.error("a dispatch takes three group counts")
        groups = [self.expressions.integer(count) for count in counts]
        for count, value in zip(counts, groups):
            _check_dword(count, value)
        return self._launch(node.at, name, groups, tail)

    def _dispatch_indirect(self, node: Node) -> list[Statement]:
        return self._launch(node.at, node.parts[0], None, node.parts[1:])

    def _launch(self, at: Position, name: Node, groups: list[Value] | None,
                tail: list[Node]) -> list[Statement]:
        arguments, condition, post_sync = tail
        if name.text not in self.module.kernels:
            raise name.at.error(f"unknown kernel '{name.text}'")
        kernel = self.module.kernels[name.text]
        dispatch = Dispatch(at, kernel, groups, self._arguments(kernel, arguments),
                            self.expressions.integer(condition) if condition else None,
                            self._post_sync(post_sync) if post_sync else None)
        if isinstance(dispatch.predicate, Host):
            return [If(at, dispatch.predicate, [replace(dispatch, predicate=None)])]
        return [dispatch]

    def _arguments(self, kernel: Kernel, node: Node) -> list[Value]:
        values = [self.expressions.any_value(argument) for argument in node]
        if kernel.argument_sizes_B is not None:
            if len(values) != len(kernel.argument_sizes_B):
                raise node.at.error(f"kernel '{kernel.entry}' takes {len(kernel.argument_sizes_B)} "
                                    f"arguments, not {len(values)}")
            for argument, value, size_B in zip(node, values, kernel.argument_sizes_B):
                self._check_size(kernel, argument.at, value, size_B)
        return values

    def _check_size(self, kernel: Kernel, at: Position, value: Value, size_B: int) -> None:
        message = f"kernel '{kernel.entry}' takes {size_B} bytes here"
        if not isinstance(value, Host):
            is_half = isinstance(value, Place) and value.part != Part.WHOLE
            fits = size_B == 4 or (size_B == 8 and not is_half)
        elif not value.type:
            fits = size_B <= 8 and (value.value or 0) >> 8 * size_B == 0
        elif value.type.is_integer:
            fits = value.type.size_B in (size_B, max(size_B, 4))
        elif value.type.size_B is not None:
            # The compiler reports a struct's size without its tail padding.
            fits = value.type.size_B == align(size_B, value.type.alignment_B)
        else:
            self.assertions.append((f"GRL_HAS_SIZE({value.text}, {size_B})", f"{at}: {message}"))
            fits = True
        if not fits:
            raise at.error(f"{message}, and this argument has another size")

    def _post_sync(self, node: Node) -> PostSync:
        name = node.parts[0].text
        if name != "store_timestamp" and name not in STORE_SIZES_B:
            raise node.at.error("postsync takes store_dword, store_qword or store_timestamp")
        address, *rest = operands(node, 1 if name == "store_timestamp" else 2)
        value = self.expressions.host(rest[0], "a post-sync's value") if rest else None
        if value and name == "store_dword":
            _check_dword(rest[0], value)
            value = self._low_half(value)
        return PostSync(self._host_address(address, 8, "a post-sync"), value)

    def _low_half(self, value: Host) -> Host:
        return self.expressions.on_host("&", value, constant(LOW_HALF))

    def _host_address(self, node: Node, alignment_B: int, of_what: str) -> Host:
        self.expressions.address(node, alignment_B)
        return self.expressions.host(node, f"the address of {of_what}")

    def _semaphore(self, node: Node) -> list[Statement]:
        address, comparison, right = node
        until = OPPOSITE[comparison.parts[0].text]
        value = self.expressions.host(right, "a semaphore's value")
        _check_dword(right, value)
        if value.value is not None and not any(
                OPERATORS[until](word, value.value) for word in (0, value.value, LOW_HALF)):
            raise comparison.at.error("this holds for every dword, so the wait never ends")
        return [Semaphore(node.at, self._host_address(address, 4, "a semaphore"), until,
                          self._low_half(value))]

    def _control(self, node: Node) -> list[Statement]:
        for kind in node:
            if kind.text not in CONTROLS:
                raise kind.at.error(f"unknown control '{kind.text}': use one of "
                                    + ", ".join(CONTROLS))
        return [Control(node.at, kind.text) for kind in node]

    def _atomic(self, node: Node, result: Place | None = None) -> list[Statement]:
        operation, size, _ = node
        if operation.text not in ATOMICS:
            raise operation.at.error(f"unknown atomic '{operation.text}': use one of "
                                     + ", ".join(ATOMICS))
        if size.text not in ("dword", "qword"):
            raise size.at.error("an atomic works on a dword or a qword")
        size_B = BUILT_IN[size.text].alignment_B
        address, *rest = operands(node, 1 if operation.text in ("inc", "dec") else 2)
        return [Atomic(node.at, operation.text, size_B,
                       self._host_address(address, size_B, "an atomic"),
                       self.expressions.integer(rest[0]) if rest else constant(0), result)]

    def _call_statement(self, node: Node) -> list[Statement]:
        call = node.parts[0]
        name = call.parts[0].text
        if name in STORE_SIZES_B:
            address, value = operands(call, 2)
            return [Store(node.at, STORE_SIZES_B[name], self.expressions.address(address, 4),
                          self.expressions.integer(value))]
        if name == "store_timestamp":
            return [Store(node.at, 8, self._host_address(operands(call, 1)[0], 4, "a timestamp"),
                          None)]
        if name == "print":
            raise node.at.error("'print' is not supported: store the value and read it back")
        raise node.at.error(f"unknown statement '{name}'")

    def _debugbreak(self, node: Node) -> list[Statement]:
        raise node.at.error("'__debugbreak' is not supported: wait on a semaphore instead")


def _into_host_block(name: Node) -> Exception:
    return name.at.error(f"label '{name.text}' is under a host condition, and may not be recorded")


def _check_dword(node: Node, value: Value) -> None:
    if isinstance(value, Host) and (value.value or 0) > LOW_HALF:
        raise node.at.error("the value does not fit in a dword")
