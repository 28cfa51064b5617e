# SPDX-License-Identifier: MIT
"""From the model's error state to the line of planted.grl."""

import re

import pytest
from dumps import i915, read_buffers


@pytest.fixture
def source(root):
    return root / "tests/decode/gpu/planted.grl"


def place(source, text):
    """Of the last line that holds the text, as the verdict prints it."""
    number, line = [entry for entry in enumerate(source.read_text().splitlines(), 1)
                    if text in entry[1]][-1]
    return f"planted.grl:{number}: {line.strip()}"


def blamed(text, role):
    return re.search(f"^   {role}.*\n      (.*)", text, re.MULTILINE)[1]


def json_place(source, text):
    file, number, _ = place(source, text).split(":", 2)
    return {"file": file, "line": int(number)}.items()


def as_from_hardware(dump):
    """The same memory and place, without anything that only the model can tell."""
    head = int("".join(re.search(r"ACTHD: 0x(\w+) (\w+)", dump).groups()), 16)
    return i915(read_buffers(dump), head, compressed=True, guc=True)


@pytest.mark.parametrize("convert", [str, as_from_hardware])
def test_a_semaphore_with_the_wrong_value(decode, planted, source, convert):
    text = decode(convert(planted("wrong_value")), source)
    assert re.match(r"Hang: the streamer waits until the dword at .* == 0x2, and it is 0x3", text)
    assert blamed(text, "the wait") == place(source, "(*done != 2)")
    assert blamed(text, "the dispatch that should") == place(source, "store_dword(done, 3)")


def test_an_endless_loop(decode, planted, source):
    dump = planted("endless_loop")
    assert decode(dump, source).startswith("Hang: the streamer never leaves a loop")
    for text in decode(dump, source), decode(as_from_hardware(dump), source):
        assert text.count("in the loop from") == 1
        assert blamed(text, "in the loop from") == place(source, "steps over 0")


def test_a_stray_write(decode, planted, source):
    text = decode(planted("stray_write"), source)
    assert text.startswith("Fault: ")
    assert blamed(text, "the dispatch") == place(source, "args(values, 1, 2)")
    assert re.search(r"the dispatch at \w+: fill\(\w+ <values\+0x0>, ", text)


def test_a_wait_as_json(decode_json, planted, source):
    dump = planted("wrong_value")
    report = decode_json(dump, source)
    sync = int(re.search(r"Model buffer: (\w+) \w+ sync", dump)[1], 16)
    assert report.items() >= {"verdict": "wait", "address": sync, "buffer": "sync",
                              "operator": "==", "wanted": 2, "found": 3}.items()
    assert report["streamer"].items() >= json_place(source, "(*done != 2)")
    assert report["store"].items() >= json_place(source, "store_dword(done, 0)")
    assert report["dispatch"].items() >= json_place(source, "store_dword(done, 3)")
    assert report["dispatch"]["kernel"] == "fill"

    assert decode_json(dump)["streamer"] == {**report["streamer"], "file": None}


@pytest.mark.parametrize("convert, kind", [(str, "endless_loop"), (as_from_hardware, "loop")])
def test_a_loop_as_json(decode_json, planted, source, convert, kind):
    report = decode_json(convert(planted("endless_loop")), source)
    loop, = report["loops"]
    assert report["verdict"] == kind and loop.items() >= json_place(source, "steps over 0")


def test_a_fault_as_json(decode_json, planted, source):
    dump = planted("stray_write")
    report = decode_json(dump, source)
    assert report["verdict"] == "fault" and f"Model fault: {report['message']}\n" in dump
    assert report["dispatch"].items() >= json_place(source, "args(values, 1, 2)")
    assert report["dispatch"]["kernel"] == "fill"


def test_without_marks_the_verdict_says_how_to_get_them(decode, planted):
    text = decode(planted("wrong_value", debug=""))
    assert "does not end the wait" in text and "GRL_DEBUG=lines" in text


def test_without_the_source_the_line_number_remains(decode, planted, source):
    number = place(source, "(*done != 2)").split(":")[1]
    assert blamed(decode(planted("wrong_value")), "the wait").startswith(
        f"line {number} of an unknown .grl file")


def test_a_source_with_crlf(decode, planted, source, tmp_path):
    copy = tmp_path / source.name
    copy.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    dump = planted("wrong_value")
    assert decode(dump, copy) == decode(dump, source)
