# SPDX-License-Identifier: MIT
"""Instructions to C."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from .ir import HOST_OPS, Code, Instruction, Op
from .kernels import kernel_symbol
from .output import render
from .program import Label, Module
from .values import Host, Operand, Part

# As in include/grl_source_lines.h.
FILE_BITS = 10
LINE_BITS = 12

MAX_INDENT = 16
MAX_COMMENT_LENGTH = 400

OPERATOR_NAMES = {"+": "ADD", "-": "SUB", "&": "AND", "|": "OR", "^": "XOR", "<<": "SHL",
                  ">>": "SHR", "*": "MUL", "/": "DIV", "==": "EQ", "!=": "NE", "<": "LT",
                  ">=": "GE", ">": "GT", "<=": "LE"}


def emit(module: Module, codes: dict[str, Code], header_name: str | None) -> tuple[str, str]:
    """The header and the source."""
    file_id = zlib.crc32(bytes(Path(module.source.path.name))) % ((1 << FILE_BITS) - 1) + 1
    prototypes = {
        name: f"grl_{module.name}_{name}(" + ", ".join(
            ["struct grl_batch *batch",
             *(f"{of_type.c_name} {parameter}"
               for parameter, of_type in metakernel.parameters.items())]) + ")"
        for name, metakernel in module.metakernels.items()}
    symbols = sorted({kernel_symbol(Path(kernel.source), kernel.entry)
                      for kernel in module.kernels.values()})
    bodies = {name: _Function(code) for name, code in codes.items()}
    return (render("module.h.mako", module=module, prototypes=prototypes),
            render("module.c.mako", module=module, prototypes=prototypes, symbols=symbols,
                   bodies=bodies, header_name=header_name, file_id=file_id))


def _comment(text: str) -> str:
    plain = "".join(c if " " <= c <= "~" else " " for c in text[:MAX_COMMENT_LENGTH]).strip()
    return "/* " + plain.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?") + " */"


def _value(operand: Operand | None) -> str:
    if operand is None:
        return "grl_cs_none()"
    if isinstance(operand, Host):
        if operand.type and not operand.type.is_integer:
            return f"grl_cs_bytes(&{operand.text}, sizeof({operand.text}))"
        return f"grl_cs_host({operand.text})"
    if operand.register.is_dimension:
        return f"grl_cs_dimension({'XYZ'.index(operand.register.name[-1])})"
    function = {Part.WHOLE: "gpr", Part.LOW: "low", Part.HIGH: "high"}[operand.part]
    return f"grl_cs_{function}({operand.register.gpr})"


def _is_copy(load: Instruction, store: Instruction) -> bool:
    """A store of a bare load, at two addresses that the host knows, needs no register."""
    return (load.op == Op.LOAD and store.op == Op.STORE
            and isinstance(load.operands[0], Host) and isinstance(store.operands[0], Host)
            and load.result is not None and load.result == store.operands[1]
            and not load.result.register.name
            and load.size_B == 4 * len(load.writes) == store.size_B)


class _Function:
    def __init__(self, code: Code) -> None:
        self.copies = {store: load for load, store in zip(code, code[1:]) if _is_copy(load, store)}
        copied = set(self.copies.values())
        self.code = [instruction for instruction in code if instruction not in copied]
        targets = dict.fromkeys(i.label for i in code if i.op == Op.JUMP and i.label)
        self.labels: dict[Label | None, str] = {
            label: f"{label.name}_label{number}" for number, label in enumerate(targets)}

    def lines(self) -> Iterator[str]:
        depth, line = 1, 0
        for instruction in self.code:
            if instruction.op == Op.LABEL and instruction.label not in self.labels:
                continue
            closes = instruction.op in (Op.HOST_ELSE, Op.HOST_END)
            depth -= closes
            indent = "   " * min(depth, MAX_INDENT)
            if instruction.at.line != line and not closes:
                line = instruction.at.line
                quoted = instruction.at.text[:MAX_COMMENT_LENGTH].strip()
                yield ""
                yield indent + _comment(f"{line}: {quoted}")
                yield f"{indent}grl_cs_line(&cs, {line if line >> LINE_BITS == 0 else 0});"
            for text in self._statement(instruction):
                yield indent + text
            if instruction.op in HOST_OPS:
                depth += instruction.op != Op.HOST_END
                line = 0

    def _statement(self, instruction: Instruction) -> list[str]:
        def call(function: str, *arguments: object) -> list[str]:
            return [f"grl_cs_{function}(" + ", ".join(["&cs", *map(str, arguments)]) + ");"]

        result = _value(instruction.result)
        operands = [_value(operand) for operand in instruction.operands]
        hosts = [operand.text for operand in instruction.operands if isinstance(operand, Host)]
        match instruction.op:
            case Op.MOVE:
                return call("move", result, *operands)
            case Op.ALU:
                return call("alu", f"GRL_CS_{OPERATOR_NAMES[instruction.name]}", result, *operands,
                            f"{instruction.spare_gprs:#06x}")
            case Op.LOAD:
                return call("load", result, *operands, instruction.size_B)
            case Op.STORE:
                if load := self.copies.get(instruction):
                    return call("copy", operands[0], _value(load.operands[0]), instruction.size_B)
                return call("store", *operands, instruction.size_B)
            case Op.TIMESTAMP:
                return call("store_timestamp", *hosts)
            case Op.ATOMIC:
                return call("atomic", f"GRL_CS_ATOMIC_{instruction.name.upper()}", result,
                            hosts[0], operands[1], instruction.size_B)
            case Op.LABEL:
                return call("label", "&" + self.labels[instruction.label])
            case Op.JUMP:
                return call("jump", "&" + self.labels[instruction.label],
                            *(operands or [_value(None)]))
            case Op.PREDICATE:
                return call("predicate", *operands)
            case Op.DISPATCH:
                return _dispatch(instruction)
            case Op.SEMAPHORE:
                return call("wait_for_post_sync" if instruction.on_post_sync else "wait_until",
                            hosts[0], f"GRL_CS_{OPERATOR_NAMES[instruction.name]}", hosts[1])
            case Op.WAIT_IDLE:
                return call("wait_idle", f"GRL_FLUSH_FOR_{instruction.name.upper()}")
            case Op.FLUSH:
                return call("flush_after_post_sync")
            case Op.FENCE:
                return call("fence")
            case Op.HOST_IF:
                return [f"if ({hosts[0]} != 0) {{"]
            case Op.HOST_ELSE:
                return ["} else {"]
            case Op.HOST_END:
                return ["}"]


def _dispatch(instruction: Instruction) -> list[str]:
    dispatch = instruction.dispatch
    assert dispatch
    kernel, arguments = dispatch.kernel, instruction.arguments

    fields = [f".kernel = {kernel_symbol(Path(kernel.source), kernel.entry)},"]
    if counts := [count.text for count in instruction.group_counts if isinstance(count, Host)]:
        fields.append(f".groups = {{{', '.join(counts)}}},")
    else:
        fields.append(".indirect = true,")
    if kernel.reads_group_counts:
        fields.append(".reads_group_counts = true,")
    if dispatch.predicate:
        fields.append(".predicated = true,")
    if dispatch.post_sync:
        fields.append(f".post_sync_address = {dispatch.post_sync.address.text},")
        fields.append(f".post_sync_value = {dispatch.post_sync.value.text},"
                      if dispatch.post_sync.value else ".post_sync_timestamp = true,")
    if arguments:
        fields += [f".argument_count = {len(arguments)},",
                   ".arguments = (const struct grl_cs_value[]){",
                   *(f"   {_value(argument)}," for argument in arguments), "},"]
    return ["grl_cs_dispatch(&cs, &(const struct grl_cs_launch){",
            *("   " + field for field in fields), "});"]
