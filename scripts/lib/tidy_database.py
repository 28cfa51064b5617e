# SPDX-License-Identifier: MIT
"""Usage: BUILD_DIR OUT_DIR FILE...

Writes a compilation database with one command for each FILE that the build
compiles, and prints those files.
"""

import json
import re
import sys
from pathlib import Path


def main() -> None:
    build_dir, out_dir, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    commands: dict[Path, object] = {}
    for entry in json.loads((build_dir / "compile_commands.json").read_text()):
        source = (Path(entry["directory"]) / entry["file"]).resolve()
        if source in files:
            # Mesa gives GCC this option, which Debian 12's Clang refuses.
            entry["command"] = entry["command"].replace(" -mtls-dialect=gnu2", "")
            # Clang cannot read GCC's precompiled headers.
            entry["command"] = re.sub(r" -include \S*_pch\.h", "", entry["command"])
            commands.setdefault(source, entry)
    (out_dir / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    for source in commands:
        print(source)


if __name__ == "__main__":
    main()
