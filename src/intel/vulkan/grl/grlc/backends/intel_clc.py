# SPDX-License-Identifier: MIT
"""Mesa 25.0's intel_clc, which prints a struct brw_kernel as C."""

import hashlib
import os
import re
import tempfile
from pathlib import Path

from . import Backend, Binary, Refusal, run

SYSTEM_VALUES_B = 32

# A relocation names a MOV, whose last dword is its immediate.
IMMEDIATE_OFFSET_B = 12

# The low and the high half of the constants' address, by enum brw_shader_reloc_id.
RELOCATION_SHIFTS = {0: 0, 1: 32}

LINE = re.compile(r"^// line (.*\n)", re.MULTILINE)


def _numbers(text: str) -> list[int]:
    return [int(word, 0) for word in re.findall(r"\b\d\w*", text)]


def _read(text: str, name: str) -> Binary:
    def field(key: str) -> str:
        return str(re.findall(rf"\.{key} = (.*),$", text, re.MULTILINE)[0])

    def array(suffix: str) -> re.Match[str] | None:
        return re.search(rf"^static .* {name}_{suffix}\[\] = {{\n((?:.*\n)*?)}};\n", text,
                         re.MULTILINE)

    def rows(suffix: str) -> list[list[int]]:
        found = array(suffix)
        return [_numbers(line) for line in found[1].splitlines()] if found else []

    # Of 8, 16 and 32 lanes, a driver takes the widest that does not spill.
    compiled, spilled = int(field("prog_mask")), int(field("prog_spilled"))
    width = ((compiled & ~spilled) or compiled).bit_length() - 1

    constants_B = int(field("const_data_offset"))

    code = array("code")
    assert code
    mesa_form, _, last_line = LINE.sub("", text).replace(code[0], "").rstrip().rpartition("\n")
    return Binary(
        code=_numbers(code[1]),
        sha1=last_line.split('"')[1],
        start_B=_numbers(field("prog_offset"))[width],
        lanes=8 << width,
        group_size=_numbers(field("local_size")),
        registers=int(field("grf_used")),
        shared_B=int(field("total_shared")),
        scratch_B=int(field("total_scratch")),
        spills=bool(spilled),
        uses_barrier=field("uses_barrier") == "true",
        arguments=[[SYSTEM_VALUES_B + offset_B, size_B] for offset_B, size_B in rows("args")],
        relocations=[[offset_B + IMMEDIATE_OFFSET_B, constants_B + delta, RELOCATION_SHIFTS[kind]]
                     for kind, offset_B, delta in rows("relocs") if kind in RELOCATION_SHIFTS],
        mesa_form=mesa_form,
        lines="".join(LINE.findall(text)),
        prints=any(row[0] not in RELOCATION_SHIFTS for row in rows("relocs")),
    )


class IntelClc(Backend):
    tuned_clangs = (15,)

    def __init__(self, lanes: int, program: Path, cache: Path | None,
                 debug_program: Path | None) -> None:
        super().__init__(lanes, [program], cache)
        self.program = program

        # That one does not print what INTEL_DEBUG asks for.
        if debug_program and not os.environ.get("INTEL_DEBUG"):
            self.program = debug_program.resolve()
            self.debug_identity = hashlib.sha1(debug_program.read_bytes()).hexdigest()
        self.variables = {"MESA_SHADER_CACHE_DIR": str(cache)} if cache else {}

    def _translate(self, source: str, entry: str, platform: str, name: str) -> Binary:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".cl") as file:
            file.write(source)
            file.flush()
            text = run([self.program, "-p", platform, "-e", entry, "--prefix", name,
                        "--in", file.name, "--", *self.clang_flags], **self.variables)
        binary = _read(text, name)
        if binary.prints and not self.debug_identity:
            raise Refusal("intel_clc", 0, "printf() cannot be used in a kernel, but in a debug "
                                          "build of the grl command\n")
        return binary
