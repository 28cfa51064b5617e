# SPDX-License-Identifier: MIT
"""What a metakernel does on the command streamer, and what Mesa's decoder finds in its batch."""

import ctypes
import itertools
import operator
import struct
import subprocess
import zlib

import pytest
from grlc_harness import GENERATIONS, MEMORY, SAFE_WAITS, SOURCE_LINES

EVERYTHING = """
metakernel f(qword a) {
   reg n = load_dword(a);
   loop {
      if (!n) { break; }
      store_dword(a + 8, 0);
      dispatch k(n, 1, 1) args(n) postsync store_dword(a + 8, 1);
      semaphore_wait while (*a + 8 != 1);
      n = n - 1;
   }
   dispatch k(1, 1, 1) args(a) if (n) postsync store_timestamp(a + 16);
   control(wait_idle);
   store_qword(n + a, load_qword(n + a + 24));
   REG0 = atomic_return inc dword(a);
   atomic add qword(a, 5);
   store_timestamp(a + 32);
   control(cs_store_fence);
}"""


def names(commands):
    return [command.name.removeprefix("MI_") for command in commands]


@pytest.fixture
def decode(harness, metakernels, tmp_path):
    """The commands of one body."""
    def run(body, platform="dg2", debug=0):
        library = metakernels(f"metakernel f(qword a) {{ {body} }}")
        return harness.batch(platform, debug).record(library.grl_m_f, MEMORY).decode(tmp_path)
    return run


@pytest.mark.parametrize("platform", GENERATIONS)
def test_mesa_decodes_every_command(harness, metakernels, tmp_path, platform):
    batch = harness.batch(platform, SOURCE_LINES).record(metakernels(EVERYTHING).grl_m_f, MEMORY)
    commands = batch.decode(tmp_path)
    assert set(names(commands)) == {
        "NOOP", "LOAD_REGISTER_IMM", "LOAD_REGISTER_MEM", "LOAD_REGISTER_REG", "STORE_DATA_IMM",
        "STORE_REGISTER_MEM", "MATH", "SET_PREDICATE", "BATCH_BUFFER_START", "PREDICATE", "ATOMIC",
        "COMPUTE_WALKER", "SEMAPHORE_WAIT", "PIPE_CONTROL", *["MEM_FENCE"] * (platform != "dg2")}

    [wait] = [command for command in commands if command.name == "MI_SEMAPHORE_WAIT"]
    assert wait.dwords == (4 if platform == "dg2" else 5)
    assert int(wait.field("Semaphore Address"), 0) == MEMORY + 8
    assert [(command.field("Indirect Parameter Enable"), command.field("Predicate Enable"),
             command.field("Operation")) for command in commands
            if command.name == "COMPUTE_WALKER"] == [("true", "false", "1"), ("false", "true", "3")]


def test_running_out_of_batch_anywhere_is_reported(harness, metakernels, tmp_path):
    record = metakernels(EVERYTHING).grl_m_f
    commands = harness.batch().record(record, MEMORY).decode(tmp_path)
    length = sum(command.dwords for command in commands)
    for limit in range(length):
        outcome = harness.batch(dword_limit=limit).record(record, MEMORY).run()
        assert outcome.fault == "out of memory"
    assert harness.batch(dword_limit=length).record(record, MEMORY).run().fault is None


@pytest.mark.parametrize("comparison, holds", [
    ("==", operator.eq), ("!=", operator.ne), ("<", operator.lt), ("<=", operator.le),
    (">", operator.gt), (">=", operator.ge)])
def test_semaphore_waits_while_its_comparison_holds(harness, metakernels, comparison, holds):
    library = metakernels(f"metakernel f(qword a) {{ semaphore_wait while (*a {comparison} 5); }}")
    for platform in GENERATIONS:
        for found in (4, 5, 6, 0xffffffff):
            outcome = harness.batch(platform).record(library.grl_m_f, MEMORY).run(
                struct.pack("<Q", found))
            assert ("hang" in (outcome.fault or "")) == holds(found, 5), outcome.fault


def waits(commands):
    """K is a kernel, W a wait for kernels, F one that flushes L3, S a semaphore and L a load."""
    letters = {"COMPUTE_WALKER": "K", "MI_SEMAPHORE_WAIT": "S", "MI_LOAD_REGISTER_MEM": "L"}
    return "".join("WF"[command.field("DC Flush Enable") == "true"]
                   if command.name == "PIPE_CONTROL" else letters.get(command.name, "")
                   for command in commands)


RUN = "dispatch k(1, 1, 1);"
SIGNAL = """store_dword(a, 0); dispatch k(1, 1, 1) %s postsync store_dword(a, 1);
            semaphore_wait while (*a != 1);"""
WAIT = SIGNAL % ""
LOAD = "REG0 = load_dword(a + 8);"
IDLE, KERNELS = "control(wait_idle);", "control(wait_for_kernels);"


@pytest.mark.parametrize("body, expected", [
    (RUN + IDLE + RUN + IDLE, "KWKF"),
    (RUN + IDLE + LOAD + RUN + KERNELS, "KFLKW"),
    (RUN + IDLE + RUN + KERNELS + LOAD, "KFKWL"),
    (RUN + IDLE + WAIT + RUN + IDLE, "KWKSKF"),
    (WAIT + WAIT + LOAD + "REG1 = load_dword(a + 16);", "KSKSFLL"),
    # What follows the metakernel may read.
    (WAIT, "KSF"),
    (WAIT + RUN + KERNELS, "KSKW"),
    (RUN + IDLE + WAIT + KERNELS, "KFKSW"),
    (WAIT + "store_dword(a + 8, 0);" + KERNELS, "KSFW"),
    # A kernel's own store stays in L3, and a skipped dispatch has no post-sync.
    ("dispatch k(1, 1, 1) args(a); semaphore_wait while (*a != 1);" + LOAD, "KFSL"),
    (WAIT.replace("(a, 1)", "(a, a >> 40)") + KERNELS, "KFSW"),
    # Only the passes that read flush.
    ("REG0 = a; loop { if (!REG0) { break; }" + WAIT + "if (REG0 & 1) {" + LOAD + "} }" + KERNELS,
     "KSFLW"),
    # L3 holds the argument block of the pass before.
    ("REG0 = a; loop { if (!REG0) { break; }" + SIGNAL % "args(REG0)" + "REG0 = REG0 - 1; }"
     + KERNELS, "KFSW"),
    # One flush serves both ways to the second load.
    ("REG2 = load_dword(a + 24);" + WAIT + "if (REG2) { REG1 = load_dword(a + 16); }" + LOAD,
     "LKFSLL"),
])
def test_l3_is_flushed_only_where_the_streamer_uses_memory(decode, body, expected):
    for platform in "mtl", "bmg":
        assert waits(decode(body, platform)) == expected
    assert "F" not in waits(decode(body, "dg2"))


def test_no_order_of_waits_loses_a_flush(harness, metakernels, tmp_path):
    """Each step starts with a kernel, at which the batch is cut to find the step's own commands."""
    steps = {"idle": RUN + IDLE, "kernels": RUN + KERNELS, "semaphore": WAIT,
             "load": RUN + "store_dword(a + 16, load_dword(a + 8) + 1);"}
    orders = {"_".join(order): order for order in itertools.product(steps, repeat=3)}
    library = metakernels("".join(
        f"metakernel {name}(qword a) {{ {''.join(map(steps.get, order))} }}"
        for name, order in orders.items()))

    for name, order in orders.items():
        batch = harness.batch("mtl").record(getattr(library, f"grl_m_{name}"), MEMORY)
        unflushed = []
        for step, letters in zip(order, waits(batch.decode(tmp_path)).split("K")[1:], strict=True):
            assert step != "load" or letters.startswith("F") or not unflushed, name
            if step in ("idle", "semaphore"):
                unflushed.append(step)
            if "F" in letters:
                unflushed.clear()
        assert "idle" not in unflushed and (not unflushed or "kernels" in order), name


@pytest.mark.parametrize("platform, entry", [("dg2", 1), ("mtl", 5), ("lnl", 3), ("ptl", 3)])
def test_post_sync_is_uncached(decode, platform, entry):
    [walker] = [command for command in decode(WAIT, platform) if command.name == "COMPUTE_WALKER"]
    assert walker.field("MOCS") == str(2 * entry)


def test_a_driver_that_caches_post_syncs_flushes_before_each_semaphore(harness, metakernels,
                                                                       tmp_path):
    library = metakernels(f"metakernel f(qword a) {{ {WAIT} {LOAD} }}")
    batch = harness.batch("mtl")
    harness.library.harness_cache_post_syncs(batch.handle)
    assert waits(batch.record(library.grl_m_f, MEMORY).decode(tmp_path)) == "KFSL"


@pytest.mark.parametrize("platform", ["dg2", "mtl", "bmg"])
def test_safe_waits_flush_after_every_kernel(decode, platform):
    assert waits(decode(RUN + RUN + WAIT + KERNELS, platform, SAFE_WAITS)) == "KFKFKFFSW"


def test_xe2_fences_a_store_before_a_load_or_a_jump(decode):
    commands = names(decode("""
        reg x = load_dword(a);
        again: store_dword(a + 4, x); x.lo = load_dword(a + 4); store_dword(a + 8, x);
        goto again if (x);""", "lnl"))
    assert [name for name in commands if "MEM" in name or "START" in name] == [
        "MEM_FENCE", "LOAD_REGISTER_MEM", "STORE_REGISTER_MEM", "MEM_FENCE", "LOAD_REGISTER_MEM",
        "STORE_REGISTER_MEM", "MEM_FENCE", "BATCH_BUFFER_START"]


@pytest.mark.parametrize("before, after, user", [
    ("", "", None),
    ("", "again: REG1 = REG1 + 1; goto again if (REG1);", "SET_PREDICATE"),
    ("", "goto out if (REG0); REG1 = 1; out:", "BATCH_BUFFER_START"),
    ("", RUN, "COMPUTE_WALKER"),
    (RUN, IDLE, "PIPE_CONTROL"),
    (RUN, "semaphore_wait while (*a != 1);", "SEMAPHORE_WAIT"),
    ("store_dword(a, 0); dispatch k(1, 1, 1) args(a) postsync store_dword(a, 1);",
     "semaphore_wait while (*a != 1);", "SEMAPHORE_WAIT"),
    ("", LOAD, "LOAD_REGISTER_MEM"),
    ("", "REG1 = load_qword(REG0);", "MATH"),
    ("", "store_dword(a, load_dword(a + 8));", "COPY_MEM_MEM"),
    ("", "atomic add qword(a, 5);", "ATOMIC"),
])
def test_a_stored_register_is_fenced_before_its_next_user(decode, before, after, user):
    commands = names(decode(f"REG0 = a; {before} store_dword(a + 8, REG0); {after}", "lnl"))
    commands = commands[commands.index("STORE_REGISTER_MEM"):]
    assert "MEM_FENCE" in commands[:commands.index(user) if user else None]


def test_dg2_fences_a_stored_register_in_its_alu_before_a_semaphore(decode):
    commands = decode(f"REG0 = a; {RUN} store_dword(a, REG0); semaphore_wait while (*a != 1);")
    assert names(commands)[-3:] == ["STORE_REGISTER_MEM", "MATH", "SEMAPHORE_WAIT"]


def test_store_completes_before_the_dispatch(decode):
    store, _ = decode("store_dword(a, 0); dispatch k(1, 1, 1) postsync store_dword(a, 1);")
    assert store.field("Force Write Completion Check ") == "true"


@pytest.mark.parametrize("body, expected", [
    ("reg x = 6; reg y = x * 7 + 1; store_dword(a, y >> x);", ["STORE_DATA_IMM"]),
    ("REG0 = a; REG1 = 2; DISPATCHDIM_X = 3;", ["LOAD_REGISTER_IMM"]),
    ("REG0 = load_qword(a); REG0 = 1; reg x = load_dword(a);", ["LOAD_REGISTER_IMM"]),
    ("reg x = 0; if (x) { store_dword(a, 1); } goto next; next:", []),
    ("REG0 = load_dword(a); REG1 = (REG0 + 511) >> 9; REG2 = REG1 * 24 + a;",
     ["LOAD_REGISTER_MEM", "LOAD_REGISTER_IMM", "MATH"]),
    ("DISPATCHDIM_X = load_qword(a);", ["LOAD_REGISTER_MEM"]),
])
def test_batch_is_small(decode, body, expected):
    assert names(decode(body)) == expected


def test_marks_name_file_and_line(decode):
    commands = decode("\nstore_dword(a, 1);\n\nREG0 = 2;\n", debug=SOURCE_LINES)
    assert names(commands) == ["NOOP", "STORE_DATA_IMM", "NOOP", "LOAD_REGISTER_IMM", "NOOP"]
    file = (1 + zlib.crc32(b"m.grl") % 1023) << 12
    assert [int(mark.field("Identification Number")) for mark in commands[::2]] == [
        file | 3, file | 5, 0]


def test_timestamps_rise(harness, metakernels):
    library = metakernels("""metakernel f(qword a) {
        store_timestamp(a); dispatch k(1, 1, 1) postsync store_timestamp(a + 8);
        control(wait_idle); store_timestamp(a + 16); }""")
    first, second, third = harness.batch().record(library.grl_m_f, MEMORY).run(bytes(24)).qwords()
    assert 0 < first <= second <= third and first < third


@pytest.mark.parametrize("platform", GENERATIONS)
def test_a_stored_load_is_a_copy_that_may_overlap(harness, metakernels, tmp_path, platform):
    record = metakernels("""metakernel f(qword a) {
        store_qword(a + 4, load_qword(a)); store_qword(a + 12, load_qword(a + 16));
        store_dword(a + 24, load_dword(a + 8)); }""").grl_m_f
    fence = ["MEM_FENCE"] * (platform != "dg2")
    copied = names(harness.batch(platform).record(record, MEMORY).decode(tmp_path))
    wanted = (fence + ["COPY_MEM_MEM"] * 2) * 2 + fence + ["COPY_MEM_MEM"]
    assert copied[:len(wanted)] == wanted

    outcome = harness.batch(platform).record(record, MEMORY).run(struct.pack("<8I", *range(8)))
    assert struct.pack("<4Q", *outcome.qwords()) == struct.pack("<8I", 0, 0, 1, 4, 5, 5, 1, 7)


@pytest.mark.parametrize("part, mask, shift", [("", 2**64 - 1, 0), (".lo", 2**32 - 1, 0),
                                               (".hi", 2**32 - 1, 32)])
def test_a_stored_load_keeps_only_the_bits_that_it_names(harness, metakernels, part, mask, shift):
    sizes = list(itertools.product([("dword", 2**32), ("qword", 2**64)], repeat=2))
    library = metakernels("metakernel f(qword a) {" + "".join(
        f"store_{stored}(a + {8 * n}, load_{loaded}(a){part});"
        for n, ((stored, _), (loaded, _)) in enumerate(sizes, 1)) + "}")
    x = 0xfedcba9876543213
    outcome = harness.batch().record(library.grl_m_f, MEMORY).run(struct.pack("<Q32x", x))
    assert outcome.qwords()[1:] == [(x % loaded >> shift & mask) % stored
                                    for (_, stored), (_, loaded) in sizes]


def test_many_jumps_reach_one_label(harness, metakernels):
    tests = "".join(f"goto out if (x == {n}); store_dword(a + 8, {n});" for n in range(40))
    library = metakernels(f"metakernel f(qword a) {{ reg x = load_dword(a); {tests} out: }}")
    for x in (1, 20, 39):
        outcome = harness.batch().record(library.grl_m_f, MEMORY).run(struct.pack("<2Q", x, 99))
        assert outcome.qwords() == [x, x - 1]


def test_else_if_on_the_host_needs_no_else(harness, metakernels):
    library = metakernels("""metakernel f(qword a, dword d) {
        if (d == 1) { store_dword(a, 10); } else if (d == 2) { store_dword(a, 20); } }""")
    assert [harness.batch().record(library.grl_m_f, MEMORY, d).run(bytes(8)).qwords()
            for d in (1, 2, 3)] == [[10], [20], [0]]


def test_deep_expressions_need_few_registers(harness, metakernels):
    nested = "(x ^ 1) + (" * 500 + "x" + ")" * 500
    doubled = "".join(f"define h{n + 1} h{n} + h{n} + 1;" for n in range(60))
    library = metakernels(f"""metakernel f(qword a, qword h0) {{
        reg x = load_qword(a); store_qword(a, {nested}); {doubled} store_qword(a + 8, h60); }}""")
    outcome = harness.batch().record(library.grl_m_f, MEMORY, 0).run(struct.pack("<2Q", 6, 0))
    assert outcome.qwords() == [500 * 7 + 6, 2**60 - 1]


@pytest.mark.parametrize("text, function, needed", [
    ("x + 5", lambda x: x + 5, 1), ("x.lo - x.hi", lambda x: x % 2**32 - (x >> 32), 2),
    ("x >> 4", lambda x: x >> 4, 1), ("x.hi << 7", lambda x: x >> 32 << 7, 3),
    ("x >> x.lo", lambda x: x >> x % 64, 3), ("x * 1000", lambda x: x * 1000, 2),
    ("x / 1000", lambda x: x // 1000, 4), ("x.lo / 7", lambda x: x % 2**32 // 7, 5)])
def test_arithmetic_makes_do_with_the_registers_left(harness, metakernels, text, function, needed):
    """Each case holds all the registers that the compiler lets it."""
    held = range(1, 13 - needed)
    library = metakernels("metakernel f(qword a) { define x REG0; x = load_qword(a);"
                          + "".join(f"REG{n} = {n + 100};" for n in held) + f"x = {text}; }}")
    x = 0xfedcba9876543213
    outcome = harness.batch().record(library.grl_m_f, MEMORY).run(struct.pack("<Q", x))
    assert outcome.gprs[:len(held) + 1] == [function(x) % 2**64, *(n + 100 for n in held)]


def test_structs_have_the_layout_of_c(harness, metakernels, tmp_path):
    class Inner(ctypes.Structure):
        _fields_ = [("wide", ctypes.c_uint64), ("narrow", ctypes.c_uint32)]

    class Outer(ctypes.Structure):
        _fields_ = [("first", ctypes.c_uint32), ("items", Inner * 2), ("last", ctypes.c_uint32)]

    (tmp_path / "inner.grl").write_text("struct Inner { qword wide; dword narrow; };")
    library = metakernels("""
        import struct Inner "inner.grl";
        const COUNT = 1 + 1;
        struct Outer { dword first; struct Inner items[COUNT]; dword last; };
        struct alignas(32) Padded { dword only; };
        metakernel f(qword a, Outer o) {
           store_qword(a, o.items[1].narrow); store_qword(a + 8, offsetof(Outer.items[1].narrow));
           store_qword(a + 16, sizeof(Outer)); store_qword(a + 24, sizeof(Padded));
        }""")
    batch = harness.batch().record(library.grl_m_f, MEMORY, Outer(1, ((2, 3), (4, 5)), 6))
    assert batch.run(bytes(32)).qwords() == [5, 32, ctypes.sizeof(Outer), 32]


HEADER = """
#include "grl_shared.h"
#define SHIFT 3 /* a comment */
#define SCALE \\
   (1u << SHIFT)
enum color { RED = (1 << 2), GREEN, BLUE = sizeof(int[4]), };
struct GRL_ALIGNED(16) pair {
   uint16_t low, high[3];
   union { GRL_POINTER(struct pair) next; uint64_t bits; };
   enum color color;
};
GRL_ASSERT_SIZE(pair, 32);
static inline int twice(int x) { if (x) { return 2 * x; } return 0; }
struct holder { float weight; struct pair pair; };
"""


def test_header_supplies_constants_and_structs(harness, metakernels, tmp_path):
    (tmp_path / "shared.h").write_text(HEADER)
    library = metakernels("""import "shared.h"; metakernel f(qword a) {
        store_qword(a, load_qword(a) * SCALE + GREEN); store_qword(a + 8, BLUE + sizeof(holder));
        store_qword(a + 16, offsetof(holder.pair.high[2]));
        store_qword(a + 24, offsetof(pair.next)); }""")
    outcome = harness.batch().record(library.grl_m_f, MEMORY).run(struct.pack("<4Q", 10, 0, 0, 0))
    assert outcome.qwords() == [85, 16 + 48, 22, 8]


@pytest.mark.parametrize("c_type, bits", [
    ("int16_t", 16), ("int", 32), ("int64_t", 64), ("unsigned char", 8), ("unsigned int", 32),
    ("unsigned long", 64), ("unsigned long long", 64), ("GRL_TABLE(int)", 64)])
def test_header_field_is_unsigned_and_keeps_its_width(harness, metakernels, tmp_path, c_type, bits):
    (tmp_path / "shared.h").write_text(
        f'#include "grl_shared.h"\nstruct s {{ {c_type} ones, one; }};')
    library = metakernels("""import "shared.h"; metakernel f(qword a, s p) {
        store_qword(a, p.ones); store_qword(a + 8, p.ones > p.one);
        store_qword(a + 16, p.ones - p.one); }""")

    class Fields(ctypes.Structure):
        _fields_ = [(name, getattr(ctypes, f"c_uint{bits}")) for name in ("ones", "one")]

    batch = harness.batch().record(library.grl_m_f, MEMORY, Fields(2**bits - 1, 1))
    assert batch.run(bytes(24)).qwords() == [2**bits - 1, 1, 2**bits - 2]


def test_header_may_be_wrapped_for_c_plus_plus(harness, metakernels):
    library = metakernels("""import "grl_driver.h"; metakernel f(qword a) {
        store_qword(a, offsetof(grl_allocation.map)); store_qword(a + 8, GRL_DEBUG_SOURCE_LINES);
    }""")
    outcome = harness.batch().record(library.grl_m_f, MEMORY).run(bytes(16))
    assert outcome.qwords() == [8, SOURCE_LINES]


def test_c_compiler_checks_the_size_of_a_header_struct(metakernels, tmp_path, capfd):
    (tmp_path / "shared.h").write_text(HEADER)
    with pytest.raises(subprocess.CalledProcessError):
        metakernels('import "shared.h"; metakernel f(pair p) { dispatch k(1, 1, 1) args(p); }', [8])
    assert "m.grl:2:68: kernel" in capfd.readouterr().err


def test_source_text_stays_text_in_c(harness, metakernels):
    library = metakernels('metakernel f(qword batch, qword cs) { /* */ store_qword(batch, cs); '
                          '// */ int x = "é ??/ ${1} /* \\\n}', c_flags=["-DGRL_EMBED_SOURCES"])
    assert harness.batch().record(library.grl_m_f, MEMORY, 7).run(bytes(8)).qwords() == [7]
