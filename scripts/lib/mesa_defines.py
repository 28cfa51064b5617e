# SPDX-License-Identifier: MIT
"""Prints the -D flags that Mesa's headers need, from the build directory given."""

import json
import shlex
import sys
from pathlib import Path

commands = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
command = next(entry["command"] for entry in commands if entry["file"].endswith("intel_clc.c"))
print("\n".join(flag for flag in shlex.split(command) if flag.startswith("-D")))
