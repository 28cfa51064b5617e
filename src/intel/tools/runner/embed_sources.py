# SPDX-License-Identifier: MIT

"""Writes the C table of the kernel sources that an OpenCL device compiles.

It holds each .cl file under the given folders, and the headers there that they include.
"""

import argparse
import re
from pathlib import Path

INCLUDE = re.compile(rb'^\s*#\s*include\s*["<](?:[^">]*/)?([^">/]+)[">]', re.MULTILINE)


def find_sources(folders: list[Path]) -> list[Path]:
    found = {path for folder in folders for path in folder.rglob("*.cl")}
    unread = list(found)
    while unread:
        names = set(INCLUDE.findall(unread.pop().read_bytes()))
        headers = {
            path for name in names for folder in folders for path in folder.rglob(name.decode())
        }
        unread += headers - found
        found |= headers
    return sorted(found)


def c_string(text: bytes) -> str:
    plain = re.sub(rb'[^ -~]|["\\?]', lambda match: b"\\%03o" % match[0][0], text)
    return f'"{plain.decode()}"'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("depfile", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()

    sources: dict[str, Path] = {}
    for path in find_sources(arguments.folders):
        if sources.setdefault(path.name, path) != path:
            raise SystemExit(f"{path} and {sources[path.name]} have the same name")

    rows = "".join(
        f"   {{{c_string(name.encode())}, {c_string(path.read_bytes())}}},\n"
        for name, path in sources.items()
    )
    arguments.output.write_text(
        '#include "runner/runner_private.h"\n\n'
        f"const struct opencl_source runner_sources[] = {{\n{rows}   {{NULL}},\n}};\n"
    )

    # A folder changes when a file is added to it.
    inputs = [*sources.values(), *{path.parent for path in sources.values()}, *arguments.folders]
    escaped = (str(path).replace(" ", "\\ ") for path in inputs)
    arguments.depfile.write_text(f"{arguments.output}: {' '.join(escaped)}\n")


if __name__ == "__main__":
    main()
