# SPDX-License-Identifier: MIT

import json

import pytest

from shapes import as_triangles, write_obj

CLEAN = b"0.25 0.5 0 0 0 1\n0.25 0.5 0 0 0 1 0 1\n0.25 0.5 9 0 0 -2 0 inf\n"
HITS = "0 0 2 0.25 0.5\nmiss\n1 0 2.5 0.25 0.5\n"


@pytest.fixture
def run(grl, tmp_path):
    parts = [as_triangles([(0, 0, z), (1, 0, z), (0, 1, z)]) for z in (2, 4)]
    mesh = write_obj(tmp_path / "two.obj", *parts)

    def trace(content, *options, status=0):
        (tmp_path / "rays.txt").write_bytes(content)
        return grl("trace", mesh, tmp_path / "rays.txt", *options, status=status)
    return trace


@pytest.mark.parametrize("content", [
    CLEAN,
    CLEAN.rstrip(),
    CLEAN.replace(b"\n", b"\r\n"),
    CLEAN.replace(b"\n", b"\r"),
    CLEAN.replace(b" ", b",") + b",,,,,\n",
    CLEAN.replace(b" ", b" ,\t"),
    CLEAN.replace(b" ", b",").replace(b"0.5,0,", b"0.5,0 "),
    CLEAN.replace(b"0.5 0 ", b"0.5 0, "),
    CLEAN.replace(b"0.5 0 0 0 1 0 1", b"0.5,0 0,0,1 0 1").replace(b"0.25 0.5,", b"0.25,0.5,"),
    CLEAN.upper(),
    b"\xef\xbb\xbf" + CLEAN,
    b"# rays\n\n" + CLEAN.replace(b"\n", b"  # 1 2 \xe9\n \n\t"),
], ids=["clean", "no last newline", "CRLF", "CR", "commas", "commas and blanks", "vectors",
        "commas between vectors", "vectors and a range", "upper case", "byte order mark",
        "comments"])
def test_files_as_users_save_them(run, content):
    assert run(content).stdout == HITS


def test_no_rays_no_lines(run):
    assert run(b"# nothing\n").stdout == ""


def test_json(run):
    first = {"geometry": 0, "primitive": 0, "t": 2, "u": 0.25, "v": 0.5}
    hits = json.loads(run(CLEAN, "--json").stdout)["hits"]
    assert hits == [first, None, {**first, "geometry": 1, "t": 2.5}]


@pytest.mark.parametrize("line, cause", [
    (b"0 0 0 0 1", "this line has 5"),
    (b"0 0 0 0 0 1 0", "this line has 7"),
    (b"1 " * 5000, "this line has 5000"),
    (b"0 0 0 0 0 1x", "'1x' is not a number"),
    (b"ox,oy,oz,dx,dy,dz", "'ox' is not a number"),
    (b"0,0,,0,0,0,1", "a number is missing"),
    (b"0,5 0,5 0 0 0 1", "decimals with a point"),
], ids=["five", "seven", "thousands", "suffix", "heading", "empty field", "decimal commas"])
def test_a_malformed_line_is_named(run, line, cause):
    done = run(b"# first\r\n\r\n" + CLEAN + line + b"\n" + CLEAN, status=1)
    assert "rays.txt:6: " in done.stderr and cause in done.stderr
    assert done.stdout == ""


def test_utf16_is_refused(run):
    assert "UTF-8" in run(CLEAN.decode().encode("utf-16"), status=1).stderr
