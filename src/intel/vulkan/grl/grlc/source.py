# SPDX-License-Identifier: MIT
"""Source files, places in them, and messages about those places."""

import re
from dataclasses import dataclass, field
from pathlib import Path

MAX_FILE_BYTES = 1 << 20
EXCERPT_COLUMNS = 160


class CompileError(Exception):
    """Ends the compilation. Its text is the whole diagnostic."""


class Source:
    def __init__(self, path: Path, wanted_at: "Position | None" = None) -> None:
        def refuse(cause: str) -> CompileError:
            if wanted_at:
                return wanted_at.error(f"cannot read {path}: {cause}")
            return CompileError(f"{path}: error: {cause}")

        try:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                self.text = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise refuse(str(error.strerror)) from None
        if len(self.text) > MAX_FILE_BYTES:
            raise refuse(f"the file is larger than {MAX_FILE_BYTES >> 20} MiB")
        self.path = path
        self.lines = self.text.split("\n")


@dataclass(frozen=True)
class Position:
    source: Source
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"

    @property
    def text(self) -> str:
        return self.source.lines[self.line - 1]

    def describe(self, severity: str, message: str) -> str:
        start = max(0, self.column - EXCERPT_COLUMNS + 20)
        excerpt = "".join(c if c.isprintable() else " "
                          for c in self.text[start:start + EXCERPT_COLUMNS])
        return f"{self}: {severity}: {message}\n{excerpt}\n{'^':>{self.column - start}}"

    def error(self, message: str) -> CompileError:
        return CompileError(self.describe("error", message))


@dataclass
class Session:
    """What one compilation has read, and what it has to say."""

    include_dirs: list[Path] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
    warnings: dict[tuple[Position, str], str] = field(default_factory=dict)

    def read(self, path: Path, wanted_at: Position | None = None) -> Source:
        self.inputs.append(path)
        return Source(path, wanted_at)

    def find(self, name: str, at: Position) -> Path:
        """Looks beside the file that names it, then along the include path."""
        for directory in [at.source.path.parent, *self.include_dirs]:
            if (directory / name).is_file():
                return (directory / name).resolve()
        raise at.error(f"cannot find '{name}'")

    def warn(self, at: Position, message: str) -> None:
        self.warnings[at, message] = at.describe("warning", message)


def without_comments(c_text: str) -> str:
    """Keeps every line where it was."""
    return re.sub(r"//[^\n]*|/\*.*?(?:\*/|\Z)", lambda comment: " " + "\n" * comment[0].count("\n"),
                  c_text, flags=re.DOTALL)
