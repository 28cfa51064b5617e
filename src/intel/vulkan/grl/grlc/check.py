# SPDX-License-Identifier: MIT
"""A syntax tree to a checked module: the declarations at the top level."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from .datatypes import Array, Field, Struct, align
from .expressions import Expressions, Names
from .headers import Headers
from .output import can_include
from .parse import Node, parse
from .program import Kernel, Module
from .source import Position, Session, Source
from .statements import MetakernelChecker
from .values import Part, Place

MAX_STRUCT_BYTES = 1 << 16
MAX_IMPORT_DEPTH = 16

C_KEYWORDS = frozenset("""
    asm auto bool break case char const continue default do double else enum extern false float for
    goto if inline int long register restrict return short signed sizeof static struct switch true
    typedef typeof union unsigned void volatile while""".split())

Libraries = dict[str, Path]


def read_libraries(session: Session, paths: list[Path]) -> Libraries:
    """Each library's file: its fallback if it has one, since the default may need IGC."""
    libraries: Libraries = {}
    for path in paths:
        for item in parse(session.read(path)):
            if item.kind != "library":
                raise item.at.error("a library file holds only libraries")
            name, *variants = item
            if name.text in libraries:
                raise name.at.error(f"library '{name.text}' is already defined")
            files = {kind.text: file.file_name() for kind, file in variants}
            if not files or len(files) != len(variants) or files.keys() - {"default", "fallback"}:
                raise name.at.error("a library has one default file, one fallback, or both")
            libraries[name.text] = path.parent / (files.get("fallback") or files["default"])
    return libraries


class ModuleChecker:
    def __init__(self, session: Session, libraries: Libraries,
                 describe_kernel: Callable[[Kernel], None]) -> None:
        self.session = session
        self.libraries = libraries
        self.describe_kernel = describe_kernel
        self.names = Names(Headers(session))
        self.struct_names: Counter[str] = Counter()
        self.imports: dict[Path, Names | None] = {}  # None while it is being read

    def check(self, source: Source) -> Module:
        first, *items = parse(source).parts or [Node("", Position(source, 1, 1), "", [])]
        if first.kind == "library":
            raise first.at.error("this is a library file: give it with --library")
        if first.kind != "module":
            raise first.at.error("a file starts with 'module NAME;'")

        self.module = Module(first.parts[0].text, source)
        for register in self.module.registers + self.module.dimensions:
            part = Part.LOW if register.is_dimension else Part.WHOLE
            self.names.values[register.name] = [Place(register, part)]
        self.imports[source.path.resolve()] = None
        for item in items:
            getattr(self, "_" + item.kind)(item)
        return self.module

    def _module(self, node: Node) -> None:
        raise node.at.error("a file holds one module")

    def _library(self, node: Node) -> None:
        raise node.at.error("a library belongs in a file of its own, given with --library")

    def _const(self, node: Node) -> None:
        name, value = node
        expressions = Expressions(self.names)
        self.names.define(name, expressions.host(value, "a constant"))
        if expressions.host_variables:
            raise value.at.error("too long for a constant made of a header's: define it there")

    def _struct(self, node: Node) -> None:
        alignas, name, *members = node
        struct = Struct(self._struct_name(name), alignment_B=alignas.number() if alignas else 1)
        if struct.alignment_B.bit_count() != 1 or struct.alignment_B > 64:
            raise alignas.at.error("an alignment is a power of two, up to 64")
        if not members:
            raise name.at.error("a struct needs a field")

        size_B = 0
        for type_name, member, length in members:
            member_type = self.names.type(type_name)
            if member_type.size_B is None:
                raise type_name.at.error("a header's struct cannot be a field here")
            member_B = member_type.size_B
            if member.text in struct.fields:
                raise member.at.error(f"field '{member.text}' is already defined")
            if member.text in C_KEYWORDS:
                raise member.at.error(f"'{member.text}' is a keyword of C")
            if length:
                count = Expressions(self.names).known(length, "an array's length")
                if count == 0:
                    raise length.at.error("an array needs an element")
                member_B *= count
                member_type = Array(member_type.c_name, member_B, member_type.alignment_B,
                                    element=member_type, length=count)
            size_B = align(size_B, member_type.alignment_B)
            struct.fields[member.text] = Field(member_type, size_B)
            struct.alignment_B = max(struct.alignment_B, member_type.alignment_B)
            size_B += member_B
            if size_B > MAX_STRUCT_BYTES:
                raise member.at.error(f"the struct is larger than {MAX_STRUCT_BYTES} bytes")
        struct.size_B = align(size_B, struct.alignment_B)
        self._define_type(name, struct)
        self.module.structs.append(struct)

    def _struct_name(self, name: Node) -> str:
        """Imported files may use one name for different structs."""
        self.struct_names[name.text] += 1
        count = self.struct_names[name.text]
        return f"struct grl{count if count > 1 else ''}_{self.module.name}_{name.text}"

    def _define_type(self, name: Node, struct: Struct) -> None:
        if self.names.types.setdefault(name.text, struct) is not struct:
            raise name.at.error(f"type '{name.text}' is already defined")

    def _import_struct(self, node: Node) -> None:
        name, file = node
        struct = self._read_import(file).types.get(name.text)
        if not isinstance(struct, Struct):
            raise name.at.error(f"{file.text} has no struct '{name.text}'")
        self._define_type(name, struct)

    def _read_import(self, file: Node) -> Names:
        path = self.session.find(file.file_name(), file.at)
        if path not in self.imports:
            if list(self.imports.values()).count(None) > MAX_IMPORT_DEPTH:
                raise file.at.error(f"imports are nested more than {MAX_IMPORT_DEPTH} deep")
            self.imports[path] = None
            outer, self.names = self.names, Names(self.names.headers)
            for item in parse(self.session.read(path, file.at)):
                if item.kind in ("const", "struct", "import_struct", "import_header"):
                    getattr(self, "_" + item.kind)(item)
            self.imports[path], self.names = self.names, outer
        names = self.imports[path]
        if not names:
            raise file.at.error(f"{file.text} imports itself")
        return names

    def _import_header(self, node: Node) -> None:
        file = node.parts[0]
        path = self.names.headers.read(file.file_name(), file.at)
        if not can_include(str(path)):
            raise file.at.error(f"C cannot include {str(path)!r}")
        if path not in self.module.headers:
            self.module.headers.append(path)

    def _kernel(self, node: Node, source: Node | None = None,
                libraries: tuple[Path, ...] = ()) -> None:
        name, attributes = node
        entry = name.text
        own_source = None
        for key, value in attributes:
            if key.text == "source":
                own_source = value
            elif key.text != "kernelFunction":
                raise key.at.error(f"unknown attribute '{key.text}': use source or kernelFunction")
            elif re.fullmatch(r'"[A-Za-z_]\w*"', value.text, re.ASCII):
                entry = value.text[1:-1]
            else:
                raise value.at.error("kernelFunction is an identifier in quotes")
        source = source or own_source
        if not source:
            raise name.at.error(f"kernel '{name.text}' has no source")
        if name.text in self.module.kernels:
            raise name.at.error(f"kernel '{name.text}' is already defined")
        self.module.kernels[name.text] = Kernel(source.file_name(), entry, name.at, list(libraries))
        self.describe_kernel(self.module.kernels[name.text])

    def _kernel_module(self, node: Node) -> None:
        _, source, *items = node
        links = [item.parts[0] for item in items if item.kind == "links"]
        for name in links:
            if name.text not in self.libraries:
                raise name.at.error(f"unknown library '{name.text}': give its file with --library")
        libraries = tuple(dict.fromkeys(self.libraries[name.text] for name in links))
        for item in items:
            if item.kind == "kernel":
                self._kernel(item, source, libraries)

    def _metakernel(self, node: Node) -> None:
        name = node.parts[0]
        if name.text in self.module.metakernels:
            raise name.at.error(f"metakernel '{name.text}' is already defined")
        self.module.metakernels[name.text] = MetakernelChecker(self.module, self.names).check(node)
