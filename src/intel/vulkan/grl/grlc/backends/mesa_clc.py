# SPDX-License-Identifier: MIT
"""Mesa 26.1 and later: its mesa_clc makes SPIR-V of a file, and our grl_clc code of a kernel."""

import hashlib
import json
import tempfile
from pathlib import Path

from . import Backend, Binary, run


class MesaClc(Backend):
    tuned_clangs = (15, 19)

    def __init__(self, lanes: int, mesa_clc: Path, grl_clc: Path, cache: Path | None) -> None:
        super().__init__(lanes, [mesa_clc, grl_clc], cache)
        self.mesa_clc = mesa_clc
        self.grl_clc = grl_clc
        self.modules: dict[str, bytes] = {}

    def _translate(self, source: str, entry: str, platform: str, name: str) -> Binary:
        with tempfile.TemporaryDirectory() as folder:
            text, module = Path(folder, "kernels.cl"), Path(folder, "kernels.spv")
            if source in self.modules:
                module.write_bytes(self.modules[source])
            else:
                text.write_text(source, encoding="utf-8")
                run([self.mesa_clc, text, "-o", module, "--", *self.clang_flags])
                self.modules[source] = module.read_bytes()
            record = run([self.grl_clc, module, entry, platform])
        return Binary(sha1=hashlib.sha1(record.encode()).hexdigest(), **json.loads(record))
