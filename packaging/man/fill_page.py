# SPDX-License-Identifier: MIT
"""fill_page.py PAGE PROGRAM...: prints PAGE with @COMMANDS@ or @OPTIONS@ filled from --help."""

import os
import re
import subprocess
import sys
from pathlib import Path

# An indented term and, after two spaces, what it means if the program says.
ENTRY = re.compile(r" +(\S.*?)(?:  +|$)(.*)")


def help_lines(command: list[str]) -> list[str]:
    text = subprocess.check_output([*command, "--help"], text=True,
                                   env={**os.environ, "COLUMNS": "1000"})
    # argparse moves the meaning of a long option to the next line.
    return re.sub(r"\n {10,}", "  ", text).splitlines()


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def format_line(line: str) -> str:
    if entry := ENTRY.fullmatch(line):
        return f".TP\n\\fB{roff(entry[1])}\\fR\n{roff(entry[2])}"
    return roff(line.strip()) if line else ".PP"


def options(program: list[str]) -> str:
    return "\n".join(format_line(line) for line in help_lines(program) if line.startswith("  -"))


def commands(program: list[str]) -> str:
    page = []
    for entry in filter(None, map(ENTRY.fullmatch, help_lines(program))):
        usage, *lines = help_lines([*program, entry[1]])
        page += [f'.SS "{roff(usage.removeprefix("Usage: "))}"', *map(format_line, lines)]
    return "\n".join(page).replace(".PP\n.TP", ".TP")


def main() -> None:
    fillers = {"COMMANDS": commands, "OPTIONS": options}
    template = Path(sys.argv[1]).read_text(encoding="utf-8")
    sys.stdout.write(re.sub(r"@(\w+)@", lambda name: fillers[name[1]](sys.argv[2:]), template))


if __name__ == "__main__":
    main()
