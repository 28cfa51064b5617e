# SPDX-License-Identifier: MIT
"""The names in a C header. Their values and layout are left to the C compiler."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .datatypes import Array, Field, Struct, Type, integer
from .source import Position, Session, without_comments

MAX_HEADERS = 256

INTEGER_SIZES_B = {
    "bool": 1, "int": 4, "unsigned": 4, "enum": 4, "GRL_POINTER": 8, "GRL_TABLE": 8,
    **{f"{sign}int{8 * size}_t": size for sign in ("", "u") for size in (1, 2, 4, 8)},
}
STRING_OR_FLOAT = re.compile(r'"|\d\.|\.\d|\b\d+[eE]')


@dataclass
class Headers:
    session: Session
    constants: set[str] = field(default_factory=set)
    other_macros: set[str] = field(default_factory=set)  # of strings and floats
    structs: dict[str, Struct] = field(default_factory=dict)
    seen: set[Path] = field(default_factory=set)

    def read(self, name: str, at: Position) -> Path:
        path = self.session.find(name, at)
        if path in self.seen:
            return path
        self.seen.add(path)
        if len(self.seen) > MAX_HEADERS:
            raise at.error(f"more than {MAX_HEADERS} headers")

        source = self.session.read(path, at)
        code = []
        continued = False
        for number, line in enumerate(without_comments(source.text).split("\n"), 1):
            directive = continued or line.lstrip().startswith("#")
            continued = directive and line.endswith("\\")
            if not directive:
                code.append(line)
            elif include := re.match(r'\s*#\s*include\s*"([^"\0]{1,255})"', line):
                self.read(include[1], Position(source, number, include.start(1)))
            elif define := re.match(r"\s*#\s*define\s+(\w+)\s(.*)", line):
                self._read_macro(define[1], define[2])
        text = re.sub(r'\bextern\s*"C"\s*\{', "", "\n".join(code))
        self._read_definitions(re.findall(r"\w+|\S", text, re.ASCII))
        return path

    def _read_macro(self, name: str, body: str) -> None:
        if STRING_OR_FLOAT.search(body) or self.other_macros.intersection(re.findall(r"\w+", body)):
            self.other_macros.add(name)
        elif body.strip():
            self.constants.add(name)

    def _read_definitions(self, tokens: list[str]) -> None:
        head: list[str] = []
        body: list[str] = []
        depth = 0
        for token in _without_brackets(tokens):
            depth = max(0, depth + (token == "{") - (token == "}"))
            if depth:
                body.append(token)
            elif token == "}":
                if "enum" in head:
                    self.constants.update(b for a, b in zip(body, body[1:]) if a in ("{", ","))
                elif head[:1] == ["struct"] or head[:2] == ["typedef", "struct"]:
                    self._read_struct(head[-1], body)
                head, body = [], []
            elif token == ";":
                head = []
            else:
                head.append(token)

    def _read_struct(self, name: str, body: list[str]) -> None:
        struct = Struct(f"struct {name}")
        for member in re.split(r"[;{}]", " ".join(body)):
            words = [word for word in member.replace(",", " , ").split()
                     if word not in ("const", "volatile", "GRL_ALIGNED")]
            if len(words) < 2 or ":" in words:
                continue
            base = Type(words[0])
            if words[0] == "struct":
                base = self.structs.get(words[1], base)
            elif words[0] in INTEGER_SIZES_B:
                base = integer(8 if "long" in words else INTEGER_SIZES_B[words[0]],
                               is_signed=words[0].startswith(("int", "enum")))
            for declarator in " ".join(words[1:]).split(","):
                member_type = Type("void *") if "*" in declarator else base
                for _ in range(declarator.count("[")):
                    member_type = Array(base.c_name, element=member_type)
                for member_name in declarator.replace("[", "").split()[-1:]:
                    struct.fields[member_name] = Field(member_type)
        self.structs[name] = struct


def _without_brackets(tokens: list[str]) -> list[str]:
    """Drops what parentheses hold, and leaves one [ of each subscript."""
    kept = []
    depth = 0
    for token in tokens:
        if depth == 0 and token not in ("(", ")", "]"):
            kept.append(token)
        depth = max(0, depth + (token in ("(", "[")) - (token in (")", "]")))
    return kept
