# SPDX-License-Identifier: MIT
"""Random programs give the same result on the command streamer as when interpreted.

GRL_RANDOM_PROGRAMS sets how many, rounded up to whole groups.
"""

import math
import os
import random

import pytest
from grlc_harness import GENERATIONS, MEMORY, CompileError, compile_file
from random_programs import ARGUMENT_SIZES_B, LOW, MEMORY_B, Generator, State, interesting

PROGRAMS = int(os.environ.get("GRL_RANDOM_PROGRAMS", 300))
GROUP = 100


def compile_programs(first_seed, directory):
    """Skips the programs that need more registers than there are."""
    programs, c_text = {}, ""
    for seed in range(first_seed, first_seed + 2 * GROUP):
        program, path = Generator(seed), directory / f"p{seed}.grl"
        path.write_text(program.text(path.stem))
        try:
            c_text += compile_file(path, ARGUMENT_SIZES_B).c_text
            programs[path] = program
        except CompileError as error:
            assert "out of registers" in str(error)
        if len(programs) == GROUP:
            return programs, c_text
    pytest.fail("most programs ran out of registers")


@pytest.mark.parametrize("group", range(math.ceil(PROGRAMS / GROUP)))
def test_streamer_matches_interpreter(harness, tmp_path, group):
    programs, c_text = compile_programs(2 * GROUP * group, tmp_path)
    library = harness.load(c_text, tmp_path, ARGUMENT_SIZES_B)

    rng = random.Random(group)
    for path, program in programs.items():
        for platform in ["dg2", *GENERATIONS]:
            parameters = {"base": MEMORY, "q": interesting(rng), "d": interesting(rng) & LOW,
                          "e": interesting(rng) & LOW}
            memory = b"".join(interesting(rng).to_bytes(8, "little") for _ in range(MEMORY_B // 8))
            gprs = [rng.getrandbits(64) for _ in range(16)]

            expected = State(dict(parameters), bytearray(memory))
            batch = harness.batch(platform, debug=rng.choice([0, 0, 1, 2]))
            for name, code in program.metakernels.items():
                code.run(expected)
                batch.record(getattr(library, f"grl_{path.stem}_{name}"), *parameters.values())
            outcome = batch.run(memory, gprs)

            context = f"{path} on {platform} with {parameters}"
            assert outcome.fault is None, context
            assert outcome.memory == expected.memory, context
            assert outcome.launches == expected.launches, context
            assert outcome.gprs[13:] == gprs[13:], context
