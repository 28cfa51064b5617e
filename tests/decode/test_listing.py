# SPDX-License-Identifier: MIT
"""grl decode on dumps in the forms that kernels write."""

import gzip
import re

import pytest
from dumps import (BATCH, DATA, END, STALL, i915, jump, listed_commands, math, store_qword,
                   wait_until_equal, walker, xe)

LOAD, LOADINV, LOAD0, LOADIND = 0x080, 0x480, 0x081, 0x082
ADD, SUB, AND, SHL = 0x100, 0x101, 0x102, 0x105
STORE, STOREINV, STOREIND = 0x180, 0x580, 0x181
SRCA, SRCB, ACCU, ZF, CF = 0x20, 0x21, 0x31, 0x32, 0x33

WAIT = wait_until_equal(DATA + 8, 2)
BEFORE_WAIT = walker(DATA + 8, 2) + walker(DATA + 8, 3) + walker(DATA + 16, 2)
HUNG = {BATCH: BEFORE_WAIT + WAIT + END, DATA: [0, 0, 3, 0]}
WAIT_ADDRESS = BATCH + 4 * len(BEFORE_WAIT)


def verdict(text):
    return text.split("\n\n")[0]


FORMS = {
    "plain": lambda *a: i915(*a),
    "compressed": lambda *a: i915(*a, compressed=True),
    "guc": lambda *a: i915(*a, compressed=True, guc=True),
    "xe": lambda *a: xe(*a),
    "gzipped": lambda *a: gzip.compress(i915(*a).encode()),
    "pasted": lambda *a: i915(*a).replace("\n", "  \n").rstrip(),
    "crlf": lambda *a: "\ufeff" + i915(*a, compressed=True).replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("head", [WAIT_ADDRESS, WAIT_ADDRESS + 4 * len(WAIT)])
def test_a_hung_wait_is_explained(decode, form, head):
    text = decode(FORMS[form](HUNG, head, WAIT[0]))
    assert text.startswith(
        f"Hang: the streamer waits until the dword at {DATA + 8:#x} == 0x2, and it is 0x3.\n")
    assert f"should have written it at {BATCH + 4 * 39:#x}" in text
    assert "writes 0x3, which does not end the wait" in text
    assert f"=> {WAIT_ADDRESS:#014x}  MI_SEMAPHORE_WAIT" in text
    assert "damaged" not in text


def test_ipehr_is_sought_further_back(decode):
    batch = {BATCH: WAIT + STALL + STALL + END}
    text = decode(i915(batch, BATCH + 4 * len(WAIT + STALL + STALL), WAIT[0]))
    assert f"=> {BATCH:#014x}  MI_SEMAPHORE_WAIT" in text
    assert f"IPEHR = {WAIT[0]:#010x}" in text and "may stand elsewhere" not in text


def test_an_ipehr_that_matches_nothing_is_told(decode):
    text = decode(i915({BATCH: WAIT + END}, BATCH, STALL[0]))
    assert f"=> {BATCH:#014x}  MI_SEMAPHORE_WAIT" in text
    assert "has the header in IPEHR. The streamer may stand elsewhere" in text


def test_a_satisfied_wait_points_to_the_caches(decode):
    text = decode(i915({**HUNG, DATA: [0, 0, 2, 0]}, WAIT_ADDRESS))
    assert "GRL_DEBUG=safe-waits" in verdict(text)


def test_a_wait_on_memory_that_was_not_captured(decode):
    text = decode(i915({BATCH: WAIT + END}, BATCH))
    assert "its value is not in the dump" in text
    assert "No dispatch in this batch has a post-sync" in text


def test_a_post_sync_to_the_wrong_address_is_blamed_and_not_an_earlier_one(decode):
    cleared = walker(DATA + 8, 2) + WAIT + store_qword(DATA + 8, 0)
    batch = cleared + walker(DATA + 16, 2) + WAIT
    text = verdict(decode(i915({BATCH: batch + END, DATA: [0] * 6}, BATCH + 4 * (len(batch) - 4))))
    assert f"the last dispatch before the wait at {BATCH + 4 * len(cleared):#x}" in text
    assert f"Its post-sync goes to {DATA + 16:#x}" in text and "should have written" not in text


def test_a_stall_blames_the_dispatches_since_the_last(decode):
    batch = walker() + STALL + walker() + walker() + STALL + END
    text = verdict(decode(i915({BATCH: batch}, BATCH + 4 * (len(batch) - 1), STALL[0])))
    assert "kernels that do not finish" in text
    suspects = re.findall(r"a dispatch since the last stall at (\w+)", text)
    assert suspects == [hex(BATCH + 4 * 84), hex(BATCH + 4 * 45)]


def test_json_is_null_where_the_dump_does_not_tell(decode_json):
    def place(address, command, **more):
        return {"address": address, "command": command, "file": None, "line": None, **more}

    assert decode_json(i915({BATCH: walker() + WAIT + END}, BATCH + 4 * 39)) == {
        "verdict": "wait", "streamer": place(BATCH + 4 * 39, "MI_SEMAPHORE_WAIT"),
        "address": DATA + 8, "buffer": None, "operator": "==", "wanted": 2, "found": None,
        "store": None, "dispatch": None, "pointing_dispatch": None,
        "last_dispatch": place(BATCH, "COMPUTE_WALKER", kernel=None), "loops": [],
        "pci_id": 0x56A0, "engine": "ccs0", "batch": BATCH, "head": BATCH + 4 * 39, "commands": 3,
        "head_command": None, "reason": None, "damaged": False, "too_large": False}


def test_a_stall_as_json(decode_json):
    report = decode_json(i915({BATCH: walker() + walker() + STALL + END}, BATCH + 4 * 78))
    assert report["verdict"] == "stall"
    assert [place["address"] for place in report["dispatches"]] == [BATCH + 4 * 39, BATCH]


@pytest.mark.parametrize("first_line, head, kind", [
    ("Model finished\n", 0, "finished"), ("", DATA, "not_in_dump"), ("", BATCH, "unexplained")])
def test_other_verdicts_as_json(decode_json, first_line, head, kind):
    assert decode_json(first_line + i915({BATCH: END}, head))["verdict"] == kind


def test_a_loop_across_two_buffers_is_listed_once(decode):
    second = BATCH - 0x10000
    buffers = {BATCH: STALL + jump(second + 36, predicated=True) + jump(second) + [0xFFFFFFFF],
               second: store_qword(DATA, 1) + [0] + jump(BATCH + 24) + END}
    text = decode(i915(buffers, second))
    assert listed_commands(text) == [
        (BATCH, "PIPE_CONTROL"), (BATCH + 24, "MI_BATCH_BUFFER_START"),
        (BATCH + 36, "MI_BATCH_BUFFER_START"), (second, "MI_STORE_DATA_IMM"),
        (second + 20, "MI_NOOP"), (second + 24, "MI_BATCH_BUFFER_START"),
        (second + 36, "MI_BATCH_BUFFER_END")]
    assert f"L1:\n   {BATCH + 24:#014x}" in text
    assert f"goto {BATCH + 24:#x} <L1>" in text
    assert f"in the loop from L1 to the jump at {second + 24:#x}" in verdict(text)


def test_the_return_from_a_secondary_is_no_loop(decode):
    """The second call has not happened yet, so nothing jumps to what follows it."""
    secondary = BATCH + 0x10000

    def call(offset):
        return store_qword(secondary + 24, BATCH + offset + 32) + jump(secondary)

    text = decode(i915({BATCH: call(0) + call(32) + END,
                        secondary: store_qword(DATA, 1) + jump(BATCH + 32)}, secondary))
    assert (BATCH + 64, "MI_BATCH_BUFFER_END") in listed_commands(text)
    assert "neither waiting nor in a loop" in text


@pytest.mark.parametrize("words, statement", [
    ([(LOAD, SRCA, 1), (LOAD, SRCB, 2), (ADD, 0, 0), (STORE, 3, ACCU)], "REG3 = REG1 + REG2"),
    ([(LOAD, SRCA, 1), (LOAD, SRCB, 15), (SHL, 0, 0), (STORE, 1, ACCU)], "REG1 = REG1 << REG15"),
    ([(LOADINV, SRCA, 4), (LOAD0, SRCB, 0), (ADD, 0, 0), (STORE, 0, ACCU)], "REG0 = ~REG4"),
    ([(LOAD, SRCA, 1), (LOAD, SRCB, 2), (SUB, 0, 0), (STORE, 0, CF)], "REG0 = REG1 < REG2"),
    ([(LOAD, SRCA, 1), (LOAD, SRCB, 2), (SUB, 0, 0), (STOREINV, 0, ZF)], "REG0 = REG1 != REG2"),
    ([(LOAD, SRCA, 1), (LOAD, SRCB, 2), (AND, 0, 0), (STORE, 0, ZF)], "REG0 = (REG1 & REG2) == 0"),
    ([(LOAD, SRCA, 1), (LOAD, SRCB, 2), (ADD, 0, 0), (LOADIND, 5, ACCU)],
     "REG5 = load_qword(REG1 + REG2)"),
    ([(LOAD, SRCA, 1), (LOAD0, SRCB, 0), (ADD, 0, 0), (STOREIND, ACCU, 6)],
     "store_qword(REG1, REG6)"),
    ([(0x002, 0, 0)], "FENCE_WR"),
    ([(0x777, 0, 0)], "invalid ALU word 0x77700000"),
])
def test_math_is_an_expression(decode, words, statement):
    text = decode(i915({BATCH: math(*words) + END}))
    assert re.search(f"MI_MATH +{re.escape(statement)}\n", text)


def test_a_wait_of_xe2_has_five_dwords(decode):
    wait = [WAIT[0] + 1, *WAIT[1:], 0]
    text = decode(xe({BATCH: wait + END, DATA: [0] * 4}, BATCH, pci_id=0x64A0))
    assert listed_commands(text) == [(BATCH, "MI_SEMAPHORE_WAIT"),
                                     (BATCH + 20, "MI_BATCH_BUFFER_END")]
    assert "== 0x2, and it is 0x0" in text
