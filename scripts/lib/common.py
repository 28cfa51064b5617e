# SPDX-License-Identifier: MIT
"""What the scripts in Python share."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WITH_ANV = str(ROOT / "scripts/with-anv")


class Error(Exception):
    """Its message is for the user."""


def say(text: str) -> None:
    print(f"grl: {text}", file=sys.stderr, flush=True)


def script_output(*command: str | Path) -> str:
    """A script that fails has said why, so this only passes its status on."""
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    return os.fsdecode(done.stdout)


def anv_environment(options: list[str]) -> dict[str, str]:
    """Builds the driver that scripts/with-anv's options name, and returns what selects it."""
    variables = script_output(WITH_ANV, *options, "env", "-0").split("\0")[:-1]
    return dict(variable.split("=", 1) for variable in variables)
