# SPDX-License-Identifier: MIT
"""scripts/with-anv's command line."""

import subprocess

import pytest


@pytest.mark.parametrize("arguments, message", [
    ([], "no command"),
    (["--driver"], "--driver needs a value"),
    (["--driver", "radv", "true"], "unknown driver radv"),
    (["--no-op", "skl", "true"], "unknown platform skl"),
    (["--driver", "old-grl", "--no-op", "lnl", "true"], "for dg2 only"),
    (["--fast", "true"], "unknown option --fast"),
])
def test_wrong_usage(root, arguments, message):
    done = subprocess.run([root / "scripts/with-anv", *arguments], capture_output=True, text=True)
    assert done.returncode == 2 and message in done.stderr


def test_the_command_gets_its_arguments_and_gives_the_status(root):
    done = subprocess.run([root / "scripts/with-anv", "sh", "-c", 'echo "$0"; exit 7', "a  b"],
                          capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (7, "a  b\n"), done.stderr
