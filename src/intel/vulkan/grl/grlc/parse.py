# SPDX-License-Identifier: MIT
"""Text to a syntax tree."""

import functools
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import lark

from .source import Position, Source

MAX_DEPTH = 2000
MAX_NAME_LENGTH = 255
MAX_TOKENS = 100_000

# Later passes take a few frames for each level of the tree.
sys.setrecursionlimit(10 * MAX_DEPTH)


@dataclass
class Node:
    """A rule of grammar.lark and its parts, or a token and its text. An absent part is false."""

    kind: str
    at: Position
    text: str
    parts: list["Node"]

    def __bool__(self) -> bool:
        return self.kind != "absent"

    def __iter__(self) -> Iterator["Node"]:
        return iter(self.parts)

    def number(self) -> int:
        if not re.fullmatch(r"0|[1-9][0-9]*|0[xX][0-9a-fA-F]+", self.text):
            raise self.at.error(f"'{self.text}' is not a number: write decimal or 0x digits, "
                                "with no suffix or leading zero")
        if int(self.text, 0) >> 64:
            raise self.at.error("the number does not fit in 64 bits")
        return int(self.text, 0)

    def file_name(self) -> str:
        if not re.fullmatch(r'"[\w+./ -]+"', self.text):
            raise self.at.error("a file name is quoted, and holds only letters, digits, spaces "
                                "and + - . / _")
        return self.text[1:-1]


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark.open("grammar.lark", rel_to=__file__, parser="lalr", propagate_positions=True)


def _convert(tree: Any, parent: Position, depth: int) -> Node:
    if tree is None:
        return Node("absent", parent, "", [])
    if isinstance(tree, lark.Token):
        return Node(tree.type, Position(parent.source, tree.line or 1, tree.column or 1),
                    str(tree), [])
    at = parent if tree.meta.empty else Position(parent.source, tree.meta.line, tree.meta.column)
    if depth > MAX_DEPTH:
        raise at.error(f"nested more than {MAX_DEPTH} deep")
    return Node(str(tree.data), at, "", [_convert(part, at, depth + 1) for part in tree.children])


def _expectation(terminals: set[str]) -> str:
    def spell(name: str) -> str:
        pattern = _parser().get_terminal(name).pattern
        return f"'{pattern.value}'" if pattern.type == "str" else f"a {name.lower()}"

    choices = sorted(spell(name) for name in terminals - {"$END"})
    if 0 < len(choices) <= 4:
        return "; expected " + " or ".join(choices)
    return "; a ';' or a bracket may be missing" if "SEMICOLON" in terminals else ""


def parse(source: Source) -> Node:
    def at(place: Any) -> Position:
        return Position(source, max(place.line or 1, 1), max(place.column or 1, 1))

    for comment in re.finditer(r'"[^"\n]*"|//[^\n]*|/\*.*?(?:\*/|(\Z))', source.text, re.DOTALL):
        if comment[1] is not None:
            before = source.text[:comment.start()].split("\n")
            raise Position(source, len(before), len(before[-1]) + 1).error("unclosed comment")

    parser = _parser().parse_interactive(source.text)
    token = None
    try:
        for count, token in enumerate(parser.iter_parse()):
            if len(token) > MAX_NAME_LENGTH:
                raise at(token).error(f"longer than {MAX_NAME_LENGTH} characters")
            if count == MAX_TOKENS:
                raise at(token).error(f"the file has more than {MAX_TOKENS} tokens")
        tree = parser.feed_eof(token)  # type: ignore[no-untyped-call]
    except lark.UnexpectedCharacters as error:
        raise at(error).error(f"unexpected character {error.char!r}") from None
    except lark.UnexpectedToken as error:
        found = "end of file" if error.token.type == "$END" else repr(error.token[:40])
        raise at(error).error(f"unexpected {found}{_expectation(error.expected)}") from None
    return _convert(tree, Position(source, 1, 1), 0)
