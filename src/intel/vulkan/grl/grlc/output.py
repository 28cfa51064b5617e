# SPDX-License-Identifier: MIT
"""Generated files."""

import os
import re
import sys
from pathlib import Path

from mako.template import Template  # type: ignore[import]

from .source import CompileError


def c_string(text: str) -> str:
    return '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}"
                         for byte in text.encode(errors="replace")) + '"'


def can_include(name: str) -> bool:
    """An #include has no escapes."""
    return not re.search(r'["\\\n\r]', name)


def render(template: str, **variables: object) -> str:
    text = (Path(__file__).parent / "templates" / template).read_text()
    return str(Template(text, strict_undefined=True).render(c_string=c_string, **variables))


def dependency_rule(target: Path, inputs: list[Path]) -> str:
    def escape(path: Path) -> str:
        return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")

    return f"{escape(target)}: {' '.join(map(escape, dict.fromkeys(inputs)))}\n"


def write_standard_output(text: str) -> None:
    """Through a buffer of its own, so that a failure comes here and not as Python exits."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as file:
        file.write(text.encode(errors="surrogateescape"))


def write_files(files: dict[Path, str]) -> None:
    """All of them or none. One that would not change keeps its time, which spares a rebuild."""
    for path in files:
        if os.path.exists(path) and not os.path.isfile(path):
            raise CompileError(f"{path}: error: cannot write: not a regular file")

    staged: dict[Path, Path] = {}
    try:
        for path, text in files.items():
            data = text.encode(errors="surrogateescape")
            if not path.exists() or path.read_bytes() != data:
                staged[path] = path.with_name(f".{path.name}.{os.getpid()}")
                staged[path].write_bytes(data)
        for path, temporary in staged.items():
            temporary.replace(path)
    except OSError as error:
        for temporary in filter(os.path.exists, staged.values()):
            temporary.unlink()
        raise CompileError(f"{path}: error: cannot write: {error.strerror}") from None
