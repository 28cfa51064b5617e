# SPDX-License-Identifier: MIT
"""Resolves the names in expressions, and folds what is constant."""

from dataclasses import replace

from .datatypes import BUILT_IN, Array, Field, Struct, Type
from .headers import Headers
from .parse import Node
from .source import Position
from .values import (ALL_ONES, IDENTITY, LOW_HALF, OPERATORS, Host, Operation, Part, Place, Value,
                     constant, truth)

# A longer host expression gets a variable, so that nested defines stay small.
MAX_HOST_TEXT = 120
MAX_POINTERS = 16

# C leaves these undefined for some operands.
HOST_FUNCTIONS = {"/": "grl_host_div", "%": "grl_host_mod", "<<": "grl_host_shl",
                  ">>": "grl_host_shr"}
COMMUTATIVE = ("+", "*", "&", "|", "^")


class Names:
    """The values and types in scope. An inner name hides an outer one, and all hide headers'."""

    def __init__(self, headers: Headers) -> None:
        self.headers = headers
        self.types: dict[str, Type] = dict(BUILT_IN)
        self.values: dict[str, list[Value]] = {}
        self.scopes: list[set[str]] = [set()]

    def enter(self) -> None:
        self.scopes.append(set())

    def leave(self) -> None:
        for name in self.scopes.pop():
            self.values[name].pop()

    def define(self, name: Node, value: Value) -> None:
        outer = self.values.setdefault(name.text, [])
        if outer and isinstance(outer[0], Place) and outer[0].register.name == name.text \
                and outer[0].register.persistent:
            raise name.at.error(f"'{name.text}' is the name of a register")
        if name.text in self.scopes[-1]:
            raise name.at.error(f"'{name.text}' is already defined in this scope")
        self.scopes[-1].add(name.text)
        outer.append(value)

    def value(self, name: Node) -> Value:
        if self.values.get(name.text):
            return self.values[name.text][-1]
        if name.text in self.headers.constants:
            return Host(f"(uint64_t)({name.text})")
        raise name.at.error(f"unknown name '{name.text}'")

    def type(self, node: Node) -> Type:
        name = node.parts[0]
        if node.kind == "unsigned_type":
            raise node.at.error("'unsigned' is not supported: dword and qword are unsigned")
        found = self.types.get(name.text) or self.headers.structs.get(name.text)
        if not found:
            raise name.at.error(f"unknown type '{name.text}'")
        return found


def variable(text: str, of_type: Type) -> Host:
    may_point = of_type.size_B == 8 or not of_type.is_integer
    return Host(f"({of_type.c_name}){text}" if of_type.is_signed else text, type=of_type,
                pointers=frozenset([text] if may_point else []))


def _wide(value: Host) -> str:
    if value.value is not None:
        return f"UINT64_C({value.text})"
    return f"(uint64_t){value.text}" if value.type and value.type.size_B != 8 else value.text


class Expressions:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.host_variables: dict[str, str] = {}

    def any_value(self, node: Node) -> Value:
        """May be a struct, an array or a float."""
        value: Value = getattr(self, "_" + node.kind)(node)
        return value

    def integer(self, node: Node) -> Value:
        value = self.any_value(node)
        if isinstance(value, Host) and value.type and not value.type.is_integer:
            raise node.at.error("this is not an integer; it can only be passed to a kernel")
        return value

    def host(self, node: Node, what: str) -> Host:
        value = self.integer(node)
        if not isinstance(value, Host):
            raise node.at.error(f"{what} must be a host value, not a register value")
        return value

    def known(self, node: Node, what: str) -> int:
        value = self.host(node, what).value
        if value is None:
            raise node.at.error(f"{what} must be a constant of this file")
        return value

    def address(self, node: Node, alignment_B: int) -> Value:
        address = self.integer(node)
        if isinstance(address, Host) and (address.value or 0) % alignment_B:
            raise node.at.error(f"the address is not a multiple of {alignment_B}")
        if isinstance(address, Host) and address.type and address.type.size_B != 8:
            raise node.at.error("an address must be a qword")
        return address

    def combine(self, operator: str, left: Value, right: Value, at: Position) -> Value:
        known = right.value if isinstance(right, Host) else None
        if operator in ("/", "%") and known == 0:
            raise at.error("division by zero")
        if operator in ("<<", ">>") and (known or 0) > 63:
            raise at.error(f"cannot shift by {known}: the count must be below 64")

        if isinstance(left, Host) and isinstance(right, Host):
            return self.on_host(operator, left, right)
        if operator in ("&&", "||"):
            return Operation(operator[0], [self._mask(left, at), self._mask(right, at)], at)
        if operator in COMMUTATIVE and isinstance(left, Host):
            left, right = right, left
        if operator in ("*", "/", "%") and not isinstance(right, Host):
            raise at.error(f"the ALU cannot do '{operator}' by a register value")
        match left:
            case Operation(operator="+", operands=[inner, Host() as term]) if (
                    operator in ("+", "-") and isinstance(right, Host)):
                total = self.on_host(operator, self._as_qword(term), right)
                return Operation("+", [inner, total], at)
        return Operation(operator, [left, right], at)

    def _as_qword(self, value: Host) -> Host:
        return self.on_host("+", value, constant(0))

    def on_host(self, operator: str, left: Host, right: Host) -> Host:
        if left.value is not None and right.value is not None:
            return constant(OPERATORS[operator](left.value, right.value))
        pointers = left.pointers | right.pointers
        if operator in IDENTITY and right.value == IDENTITY[operator]:
            return self._computed(_wide(left), pointers)

        if operator in HOST_FUNCTIONS:
            text = f"{HOST_FUNCTIONS[operator]}({left.text}, {right.text})"
        elif operator in IDENTITY:
            text = f"({_wide(left)} {operator} {right.text})"
        elif operator in ("&&", "||"):
            text = f"grl_host_bool({_wide(left)} != 0 {operator} {_wide(right)} != 0)"
        else:
            text = f"grl_host_bool({_wide(left)} {operator} {_wide(right)})"
        if all(side.type and side.type.size_B != 8 for side in (left, right)):
            text = f"({text} & UINT32_MAX)"
        return self._computed(text, pointers)

    def _computed(self, text: str, pointers: frozenset[str]) -> Host:
        if len(text) > MAX_HOST_TEXT:
            text = self.host_variables.setdefault(text, f"value{len(self.host_variables)}")
        return Host(text, pointers=frozenset(sorted(pointers)[:MAX_POINTERS]))

    def _mask(self, value: Value, at: Position) -> Value:
        if isinstance(value, Host):
            return self.on_host("-", constant(0), self.on_host("!=", value, constant(0)))
        return truth(value, at)

    def _name(self, node: Node) -> Value:
        value = self.names.value(node.parts[0])
        return replace(value, at=node.at) if isinstance(value, Place) else value

    def _number(self, node: Node) -> Value:
        return constant(node.parts[0].number())

    def _string(self, node: Node) -> Value:
        raise node.at.error("a string is not a value")

    def _group(self, node: Node) -> Value:
        return self.any_value(node.parts[0])

    def _binary(self, node: Node) -> Value:
        left, operator, right = node
        if left.kind == "binary" and (left.parts[1].text, operator.text) == ("||", "&&"):
            self.names.headers.session.warn(
                operator.at, "'||' and '&&' have one precedence, unlike in C: add parentheses")
        return self.combine(operator.text, self.integer(left), self.integer(right), operator.at)

    def _unary(self, node: Node) -> Value:
        operator, operand = node.parts[0].text, self.integer(node.parts[1])
        if operator == "-":
            return self.combine("-", constant(0), operand, node.at)
        if operator == "~":
            return self.combine("^", operand, constant(ALL_ONES), node.at)
        if isinstance(operand, Host):
            return self.on_host("==", operand, constant(0))
        return truth(operand, node.at, holds=False)

    def _select(self, node: Node) -> Value:
        condition, then, otherwise = [self.integer(part) for part in node]
        if isinstance(condition, Host) and isinstance(then, Host) and isinstance(otherwise, Host):
            if condition.value is None:
                return self._computed(
                    f"({_wide(condition)} != 0 ? {_wide(then)} : {_wide(otherwise)})",
                    then.pointers | otherwise.pointers)
            return self._as_qword(then if condition.value else otherwise)
        return Operation("?:", [self._mask(condition, node.at), then, otherwise], node.at)

    def _member(self, node: Node) -> Value:
        whole, name = self.any_value(node.parts[0]), node.parts[1]
        if isinstance(whole, Host) and whole.type and not whole.type.is_integer:
            return variable(f"{whole.text}.{name.text}", self._field(whole.type, name).type)
        if name.text not in ("lo", "hi"):
            raise name.at.error(f"an integer has only .lo and .hi, not .{name.text}")
        if isinstance(whole, Host):
            if name.text == "hi":
                return self.on_host(">>", whole, constant(32))
            return self.on_host("&", whole, constant(LOW_HALF))
        if isinstance(whole, Operation):
            return Operation(name.text, [whole], node.at)
        if whole.part != Part.WHOLE:
            raise name.at.error("a 32-bit register has no halves")
        return whole.half(Part.LOW if name.text == "lo" else Part.HIGH)

    def _field(self, struct: Type, name: Node) -> Field:
        if not isinstance(struct, Struct) or name.text not in struct.fields:
            raise name.at.error(f"unknown field '{name.text}'")
        return struct.fields[name.text]

    def _element(self, array: Type | None, node: Node) -> tuple[Type, int]:
        if not isinstance(array, Array):
            raise node.at.error("only an array can be indexed")
        index = self.known(node.parts[1], "an index")
        if index >= (array.length or 1 << 31):
            raise node.parts[1].at.error(f"index {index} is past the end of the array")
        return array.element, index

    def _index(self, node: Node) -> Value:
        array = self.any_value(node.parts[0])
        element, index = self._element(array.type if isinstance(array, Host) else None, node)
        assert isinstance(array, Host)
        return variable(f"{array.text}[{index}]", element)

    def _sizeof(self, node: Node) -> Value:
        of_type = self.names.type(node.parts[0])
        if of_type.size_B is None:
            return Host(f"(uint64_t)sizeof({of_type.c_name})")
        return constant(of_type.size_B)

    def _offsetof(self, node: Node) -> Host:
        steps = []
        while node.kind in ("member", "index"):
            steps.append(node)
            node = node.parts[0]
        if node.kind != "name" or not steps:
            raise node.at.error("offsetof takes STRUCT.FIELD")

        struct = inner = self.names.type(node)
        designator, offset_B = "", 0
        for step in reversed(steps):
            if step.kind == "member":
                member = self._field(inner, step.parts[1])
                inner, offset_B = member.type, offset_B + (member.offset_B or 0)
                designator += "." + step.parts[1].text
            else:
                inner, index = self._element(inner, step)
                offset_B += index * (inner.size_B or 0)
                designator += f"[{index}]"
        if struct.size_B is None:
            return Host(f"(uint64_t)offsetof({struct.c_name}, {designator[1:]})")
        return constant(offset_B)

    def _call(self, node: Node) -> Value:
        name = node.parts[0].text
        if name == "offsetof":
            return self._offsetof(*operands(node, 1))
        if name in ("load_dword", "load_qword"):
            return Operation(name, [self.address(operands(node, 1)[0], 4)], node.at)
        if name == "shiftof":
            raise node.at.error("'shiftof' is not supported: multiply by sizeof instead")
        raise node.at.error(f"unknown function '{name}'")


def operands(call: Node, count: int) -> list[Node]:
    """The values that end a call."""
    given = call.parts[-1].parts
    if len(given) != count:
        raise call.at.error(f"'{call.parts[0].text}' takes {count} "
                            f"value{'s' * (count != 1)}, not {len(given)}")
    return given
