# SPDX-License-Identifier: MIT
"""A bad file gets a message, or as much as can be decoded."""

import random
import resource
import subprocess
import zlib

import pytest
from dumps import (BATCH, DATA, END, STALL, ascii85, i915, jump, read_buffers, wait_until_equal,
                   walker, xe)

GOOD = i915({BATCH: STALL * 50 + END}, BATCH)


@pytest.mark.parametrize("dump, message", [
    ("", "no 'PCI ID' line"),
    ("v 0 0 0\nf 1 1 1\n", "no 'PCI ID' line"),
    (random.Random(1).randbytes(1 << 16), "no 'PCI ID' line"),
    ("No error state collected\n", "no 'PCI ID' line"),
    (GOOD[:GOOD.index("ccs0 ---")], "holds no batch"),
    (GOOD[:GOOD.index("~")], "content is missing"),
    (i915({BATCH: END}, pci_id=0x1234), "not that of an Intel GPU"),
    (i915({BATCH: END}, pci_id=0x9A49), "older than gfx12.5"),
], ids=range(8))
def test_a_file_without_a_batch_gets_one_message(decode, dump, message):
    error = decode(dump, status=1)
    assert message in error and "/error: " in error and error.count("\n") == 1
    assert decode(dump, "--json", status=1) == error


@pytest.mark.parametrize("path, message", [
    ("/nonexistent", "No such file"), ("/", "Is a directory"), ("/dev/zero", "no 'PCI ID' line")])
def test_a_path_that_is_no_dump(grl, path, message):
    assert message in grl("decode", path, status=1).stderr


@pytest.mark.parametrize("compressed", [False, True])
def test_a_truncated_dump_is_listed_up_to_the_cut(decode, decode_json, compressed):
    numbers = random.Random(1)
    batch = [dword for _ in range(200) for dword in wait_until_equal(DATA, numbers.getrandbits(32))]
    dump = i915({BATCH: batch + END}, BATCH, compressed=compressed)
    line = max(dump.splitlines(), key=len)
    dump = dump[:dump.index(line) + len(line) // 2]
    text = decode(dump)
    assert "damaged or cut short" in text and decode_json(dump)["damaged"]
    assert 50 < text.count("MI_SEMAPHORE_WAIT") < 150


def test_jumps_that_lead_nowhere(decode):
    text = decode(i915({BATCH: STALL + jump(BATCH + 4, predicated=True) + jump(DATA)}))
    assert f"goto {BATCH + 4:#x}, which is in the middle of a command" in text
    assert f"goto {DATA:#x}, which is not in the dump" in text


def test_a_batch_that_runs_off_its_buffer(decode):
    assert "but the batch does not" in decode(i915({BATCH: STALL}))
    assert "cut short" in decode(i915({BATCH: walker()[:20]}))


def test_the_streamer_outside_the_dump(decode):
    assert decode(i915({BATCH: END}, DATA)).startswith(
        f"Hang: the streamer's place, {DATA:#x}, is not in the dump")


def test_control_characters_do_not_reach_the_terminal(decode):
    assert decode("Model fault: \x1b[2Jgone\n" + GOOD).startswith("Fault: ?[2Jgone\n")


def test_gigabytes_of_buffers_are_read_in_bounded_memory(grl, tmp_path):
    """Deflate's blocks after a full flush stand alone, so one can be repeated."""
    packer = zlib.compressobj()
    first, more = (packer.compress(bytes(1 << 24)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    line = ":" + ascii85(first + more * 15)
    path = tmp_path / "error"
    path.write_text(GOOD + "".join(f"ccs0 --- user = 0x{i + 1:08x} 00000000\n{line}\n"
                                   for i in range(12)))

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    text = grl("decode", path, preexec_fn=limit).stdout
    assert "part of the file is left out" in text and text.count("PIPE_CONTROL") >= 50


def test_a_load_of_register_zero(decode):
    assert "register(0x0) = 0x5" in decode(i915({BATCH: [0x11000001, 0, 5] + END}))


def mutate_dwords(numbers, buffers):
    buffers = {address: dwords[:400] for address, dwords in buffers.items()}
    start, batch = next(iter(buffers.items()))
    for _ in range(numbers.randint(1, 12)):
        place = numbers.randrange(len(batch))
        batch[place:place + 1] = numbers.choice([
            [batch[place] ^ 1 << numbers.randrange(32)], [numbers.getrandbits(32)],
            [numbers.choice([0x60, 0x70, 0x78, 0x79]) << 24 | numbers.getrandbits(24) & 0xFF0007],
            jump(start + 4 * numbers.randrange(len(batch)), numbers.random() < 0.7)])
    return numbers.choice([i915, xe])(buffers, start + 4 * numbers.randrange(len(batch)),
                                      pci_id=numbers.choice([0x56A0, 0x64A0, 0xB080])).encode()


def mutate_text(numbers, text):
    data = bytearray(text.encode())
    for _ in range(numbers.randint(1, 4)):
        place = numbers.randrange(len(data))
        data[place:place + numbers.choice([0, 1, 1, 40])] = numbers.choice(
            [b"", b"\n", b"z", b"\0", b"f" * 20, numbers.randbytes(2)])
    return data


def test_mutated_dumps_under_the_sanitizers(build_dir, planted, tmp_path):
    numbers = random.Random(1)
    originals = [planted("wrong_value"), planted("stray_write")]
    dumps = [mutate_text(numbers, numbers.choice(originals)) for _ in range(40)]
    dumps += [mutate_dwords(numbers, read_buffers(numbers.choice(originals))) for _ in range(40)]
    for i, dump in enumerate(dumps):
        (tmp_path / str(i)).write_bytes(dump)

    done = subprocess.run([build_dir / "tests/decode/fuzz_error_state", *tmp_path.iterdir()],
                          capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-4000:]
    assert int(done.stdout) > len(dumps) / 2
