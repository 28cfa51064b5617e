# SPDX-License-Identifier: MIT
"""Random metakernels, each with its meaning by docs/language.md. Shares nothing with grlc.

An expression or a statement is its source text and a function that interprets it.
"""

import random
import struct
from dataclasses import dataclass, field

ONES, LOW = 2**64 - 1, 2**32 - 1
DATA_B = 256  # followed by room for the final REGn and dimensions
UNREAD_OFFSET_B = DATA_B + 19 * 8
MEMORY_B = UNREAD_OFFSET_B + 8
ARGUMENT_SIZES_B = [8, 4, 8]
PARAMETERS = "qword base, qword q, dword d, dword e"
DIMENSIONS = ["DISPATCHDIM_X", "DISPATCHDIM_Y", "DISPATCHDIM_Z"]

LEVELS = [["||", "&&"], ["|"], ["^"], ["&"], ["==", "!="], ["<", ">", "<=", ">="], ["<<", ">>"],
          ["+", "-"], ["*", "/", "%"]]
PREFIX, ATOM = len(LEVELS), len(LEVELS) + 1
TESTS = {"==": int.__eq__, "!=": int.__ne__, "<": int.__lt__, ">": int.__gt__, "<=": int.__le__,
         ">=": int.__ge__, "&&": lambda a, b: all((a, b)), "||": lambda a, b: any((a, b))}
SUMS = {"|": int.__or__, "^": int.__xor__, "&": int.__and__, "+": int.__add__, "-": int.__sub__,
        "*": int.__mul__, "<<": lambda a, b: a * 2**(b & 63), ">>": lambda a, b: a // 2**(b & 63),
        "/": lambda a, b: b and a // b, "%": lambda a, b: a - (b and a // b) * b}


def signed(value, size_B):
    return int.from_bytes(value.to_bytes(size_B, "little"), "little", signed=True)


ATOMICS = {"and": lambda a, b, _: a & b, "or": lambda a, b, _: a | b, "xor": lambda a, b, _: a ^ b,
           "move": lambda a, b, _: b, "inc": lambda a, b, _: a + 1, "dec": lambda a, b, _: a - 1,
           "add": lambda a, b, _: a + b, "sub": lambda a, b, _: a - b,
           "umin": lambda a, b, _: min(a, b), "umax": lambda a, b, _: max(a, b),
           "imin": lambda a, b, size_B: min(signed(a, size_B), signed(b, size_B)),
           "imax": lambda a, b, size_B: max(signed(a, size_B), signed(b, size_B))}


def interesting(rng):
    return rng.choice([rng.randrange(4), rng.randrange(70), rng.getrandbits(32),
                       rng.getrandbits(64), 2**rng.randrange(64), ONES - rng.randrange(3),
                       LOW + rng.randrange(-1, 2)])


@dataclass
class State:
    values: dict
    memory: bytearray
    launches: list = field(default_factory=list)

    def load(self, address, size_B):
        start = address - self.values["base"]
        return int.from_bytes(self.memory[start:start + size_B], "little")

    def store(self, address, size_B, value):
        start = address - self.values["base"]
        self.memory[start:start + size_B] = (value % 256**size_B).to_bytes(size_B, "little")


@dataclass
class Code:
    text: str
    run: object
    on_host: bool = False
    level: int = ATOM
    is_dword: bool = False

    def within(self, level):
        return self.text if self.level >= level else f"({self.text})"


class Jump(Exception):
    pass


def literal(value, hexadecimal=False):
    return Code(hex(value) if hexadecimal else str(value), lambda _: value, True)


def binary(operator, a, b):
    level = next(n for n, operators in enumerate(LEVELS) if operator in operators)
    on_host = a.on_host and b.on_host
    mask = LOW if a.is_dword and b.is_dword else ONES

    def run(state):
        x, y = a.run(state), b.run(state)
        if operator in TESTS:
            return TESTS[operator](x, y) * (1 if on_host else ONES)
        return SUMS[operator](x, y) & mask
    return Code(f"{a.within(level)} {operator} {b.within(level + 1)}", run, on_host, level)


def sequence(statements):
    def run(state):
        for statement in statements:
            statement.run(state)
    return Code("{\n" + "\n".join(statement.text for statement in statements) + "\n}", run)


class Generator:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.count = 0
        self.module_registers = [f"REG{n}" for n in self.rng.sample(range(16),
                                                                    self.rng.randint(1, 7))]
        self.registers = list(self.module_registers)
        self.readable = [self.variable("q", True), self.variable("d", True, True),
                         self.variable("e", True, True)]
        self.exits = []

        outputs = self.module_registers + DIMENSIONS
        self.metakernels = {
            "setup": sequence([self.assignment(name, self.host(1) if self.rng.random() < 0.5
                                               else self.load(self.address(8, False), 8))
                               for name in outputs]),
            "main": self.block(self.rng.randint(3, 9), 2),
            "finish": sequence([self.store(binary("+", self.variable("base", True),
                                                  literal(DATA_B + 8 * n)), 8, self.variable(name))
                                for n, name in enumerate(outputs)]),
        }

    def text(self, module):
        return f'module {module};\nkernel k <source="k.cl">\n' + "".join(
            f"metakernel {name}({PARAMETERS})\n{code.text}\n"
            for name, code in self.metakernels.items())

    def name(self):
        self.count += 1
        return f"n{self.count}"

    @staticmethod
    def variable(name, on_host=False, is_dword=False):
        return Code(name, lambda state: state.values[name], on_host, ATOM, is_dword)

    def half(self, whole):
        name, shift = self.rng.choice([("lo", 0), ("hi", 32)])
        return Code(f"{whole.within(ATOM)}.{name}", lambda state: whole.run(state) >> shift & LOW,
                    whole.on_host)

    def host(self, depth):
        if depth and self.rng.random() < 0.4:
            return self.operation(lambda: self.host(depth - 1))
        if self.rng.random() < 0.6:
            return literal(interesting(self.rng), self.rng.random() < 0.5)
        return self.rng.choice([value for value in self.readable if value.on_host])

    def expression(self, depth):
        choice = self.rng.random()
        if depth and choice < 0.6:
            return self.operation(lambda: self.expression(depth - 1))
        if depth and choice < 0.7:
            size_B = self.rng.choice([4, 8])
            load = self.load(self.address(size_B), size_B)
            return self.rng.choice([load, load, self.half(load)])
        register = self.variable(self.rng.choice(self.registers))
        return self.rng.choice([register, register, self.half(register), self.host(1),
                                self.rng.choice(self.readable + [self.variable(DIMENSIONS[0])])])

    def operation(self, operand):
        operator = self.rng.choice(sum(LEVELS, ["!", "~", "neg", "?:", "half"]))
        a = operand()
        if operator == "half":
            return self.half(binary("+", a, literal(1)))
        if operator in ("!", "~", "neg"):
            true = 1 if a.on_host else ONES
            function = {"!": lambda x: true * (x == 0), "~": lambda x: ONES - x,
                        "neg": lambda x: -x & ONES}[operator]
            return Code(operator.replace("neg", "-") + a.within(PREFIX),
                        lambda state: function(a.run(state)), a.on_host, PREFIX)
        if operator == "?:":
            b, c = operand(), operand()
            return Code(f"{a.within(0)} ? {b.text} : {c.text}",
                        lambda state: (b if a.run(state) else c).run(state),
                        a.on_host and b.on_host and c.on_host, -1)
        if operator in ("*", "/", "%"):
            return binary(operator, a, self.rng.choice([literal(interesting(self.rng) or 7),
                                                        self.rng.choice(self.readable[:3])]))
        b = operand()
        if operator in ("<<", ">>") and b.on_host and b not in self.readable[:3]:
            b = literal(self.rng.randrange(64))
        return binary(operator, a, b)

    def address(self, size_B, may_be_register=True, alignment_B=4):
        base = self.variable("base", True)
        if may_be_register and self.rng.random() < 0.4:
            offset = self.variable(self.rng.choice(self.registers))
            return binary("+", base, binary("&", offset, literal(DATA_B - size_B)))
        return binary("+", base, literal(self.rng.randrange(0, DATA_B - size_B + 1, alignment_B)))

    @staticmethod
    def load(address, size_B):
        return Code(f"load_{'dq'[size_B // 8]}word({address.text})",
                    lambda state: state.load(address.run(state), size_B))

    @staticmethod
    def store(address, size_B, value):
        return Code(f"store_{'dq'[size_B // 8]}word({address.text}, {value.text});",
                    lambda state: state.store(address.run(state), size_B, value.run(state)))

    @staticmethod
    def assignment(target, value, prefix=""):
        name, _, half = target.partition(".")

        def run(state):
            new = value.run(state)
            if half == "hi":
                new = state.values[name] & LOW | (new & LOW) << 32
            elif half:
                new = state.values[name] & ~LOW | new & LOW
            state.values[name] = new & LOW if name in DIMENSIONS else new
        return Code(f"{prefix}{target} = {value.text};", run)

    def target(self):
        register = self.rng.choice(self.registers)
        return self.rng.choice([register] * 4 + [register + ".lo", register + ".hi",
                                                 self.rng.choice(DIMENSIONS)])

    def block(self, length, depth):
        outer = list(self.registers), list(self.readable)
        kinds = ([self.assign] * 5 + [self.write] * 3
                 + [self.declare, self.declare, self.define, self.atomic, self.dispatch, self.wait]
                 + [self.leave] * (2 * bool(self.exits))
                 + [self.branch, self.branch, self.loop, self.skip] * bool(depth))
        block = sequence([self.rng.choice(kinds)(depth) for _ in range(length)])
        self.registers, self.readable = outer
        return block

    def inner_block(self, depth):
        return self.block(self.rng.randint(1, 3), depth - 1)

    def assign(self, _):
        return self.assignment(self.target(), self.expression(self.rng.randint(0, 3)))

    def write(self, _):
        size_B = self.rng.choice([4, 8])
        return self.store(self.address(size_B), size_B, self.expression(2))

    def declare(self, _):
        name, value = self.name(), self.expression(2)
        self.registers.append(name)
        return self.assignment(name, value, "reg ")

    def define(self, _):
        name, value = self.name(), binary("^", self.expression(1), self.expression(1))
        self.readable.append(self.variable(name, value.on_host))
        return Code(f"define {name} {value.text};", self.assignment(name, value).run)

    def atomic(self, _):
        name, size_B = self.rng.choice(list(ATOMICS)), self.rng.choice([4, 8])
        address, operand = self.address(size_B, False, size_B), self.expression(1)
        operands = address.text if name in ("inc", "dec") else f"{address.text}, {operand.text}"
        text = f"{name} {'dq'[size_B // 8]}word({operands})"

        def run(state):
            old = state.load(address.run(state), size_B)
            state.store(address.run(state), size_B,
                        ATOMICS[name](old, operand.run(state) % 256**size_B, size_B))
            return old
        if self.rng.random() < 0.5:
            return Code(f"atomic {text};", run)
        return self.assignment(self.target(), Code(f"atomic_return {text}", run))

    def dispatch(self, _):
        old_x = binary("&", self.variable(DIMENSIONS[0]), literal(3))
        counts = [binary("&", self.expression(0), literal(7)), literal(self.rng.randint(1, 3)),
                  self.rng.choice([literal(1), old_x])]
        arguments = [binary("+", self.expression(1), literal(0)),
                     binary("&", self.expression(0), literal(LOW)),
                     self.variable(self.rng.choice(self.registers))]
        condition = self.expression(1) if self.rng.random() < 0.4 else None
        value = self.rng.getrandbits(32)
        # Without a wait, the streamer's use of a post-sync's place would be a race.
        if self.rng.random() < 0.5:
            sync, wait = self.address(8, False, 8), " control(wait_idle);"
        else:
            sync, wait = binary("+", self.variable("base", True), literal(UNREAD_OFFSET_B)), ""
        is_indirect = not all(count.on_host for count in counts)

        def run(state):
            groups = tuple(count.run(state) for count in counts)
            block = struct.pack("<3I20xQI4xQ8x", *groups, *(each.run(state) for each in arguments))
            runs = not condition or condition.run(state)
            if is_indirect and (runs or not condition.on_host):
                state.values.update(zip(DIMENSIONS, groups))
            if runs:
                state.launches += [(groups, block)] * all(groups)
                state.store(sync.run(state), 8, value)
        return Code(f"dispatch k({', '.join(count.text for count in counts)}) "
                    f"args({', '.join(argument.text for argument in arguments)})"
                    + (f" if ({condition.text})" if condition else "")
                    + f" postsync store_dword({sync.text}, {value});{wait}", run)

    def wait(self, _):
        address, found, bound = self.address(4, False), self.rng.randint(1, 3), 2
        comparison = self.rng.choice([name for name in sum(LEVELS[4:6], [])
                                      if not TESTS[name](found, bound)])
        store = self.store(address, 4, literal(found))
        return Code(f"{store.text} control({self.rng.choice(['wait_idle', 'cs_store_fence'])});\n"
                    f"semaphore_wait while (*{address.text} {comparison} {bound});", store.run)

    def branch(self, depth):
        condition, then = self.expression(2), self.inner_block(depth)
        otherwise = self.rng.choice([None, None, self.inner_block, self.branch])
        otherwise = otherwise and otherwise(depth)

        def run(state):
            taken = then if condition.run(state) else otherwise
            if taken:
                taken.run(state)
        return Code(f"if ({condition.text}) {then.text}"
                    + (f" else {otherwise.text}" if otherwise else ""), run)

    def leave(self, _):
        exit_, condition = self.rng.choice(self.exits), self.expression(1)
        text, bit = f"if ({condition.text}) {{ {exit_}; }}", None
        if exit_.startswith("goto") and self.rng.random() < 0.7:
            bit = self.rng.randrange(2)
            text = f"{exit_} if {'' if bit else 'not '}({condition.text});"

        def run(state):
            if condition.run(state) if bit is None else condition.run(state) & 1 == bit:
                raise Jump(exit_)
        return Code(text, run)

    def enclosed(self, depth, exits):
        self.exits += exits
        body = self.inner_block(depth)
        del self.exits[-len(exits):]

        def run(state):
            try:
                body.run(state)
            except Jump as jump:
                if jump.args[0] not in exits:
                    raise
                return jump.args[0]
        return Code(body.text, run)

    def skip(self, depth):
        label = self.name()
        body = self.enclosed(depth, [f"goto {label}"])
        return Code(f"{body.text}\n{label}:", body.run)

    def loop(self, depth):
        counter, passes = self.name(), self.rng.randrange(4)
        if self.rng.random() < 0.7:
            body = self.enclosed(depth, ["break", "continue"])
            text = (f"loop {{ if (!{counter}) {{ break; }} {counter} = {counter} - 1;\n"
                    f"{body.text} }}")
        else:
            body, passes = self.enclosed(depth, [f"goto {counter}_end"]), passes + 1
            text = (f"{counter}: {body.text} {counter} = {counter} - 1;\n"
                    f"goto {counter} if ({counter} > 0); {counter}_end:")

        def run(state):
            for _ in range(passes):
                if body.run(state) not in (None, "continue"):
                    break
        return Code(f"{{ reg {counter} = {passes}; {text} }}", run)
