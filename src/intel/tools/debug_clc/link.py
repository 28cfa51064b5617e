# SPDX-License-Identifier: MIT

"""Links Mesa's intel_clc again, with a library whose __wrap_F() takes the calls to F()."""

import argparse
import re
import shlex
import subprocess
from pathlib import Path

TARGET = "src/intel/compiler/intel_clc"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesa_build", type=Path)
    parser.add_argument("library", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    command = shlex.split(subprocess.check_output(["ninja", "-t", "commands", "-s", TARGET],
                                                  cwd=arguments.mesa_build, text=True))
    command[command.index(TARGET)] = str(arguments.output.resolve())
    symbols = subprocess.check_output(["nm", "--defined-only", arguments.library], text=True)
    at = command.index("-Wl,--start-group") + 1
    command[at:at] = [str(arguments.library.resolve()),
                      *(f"-Wl,--wrap={name}" for name in re.findall(r"__wrap_(\w+)", symbols))]
    subprocess.run(command, cwd=arguments.mesa_build, check=True)


if __name__ == "__main__":
    main()
