# SPDX-License-Identifier: MIT
"""A capture is a stranger's file. The sanitizers' suite runs these tests too."""

import json
import os
import random
import subprocess

import pytest

from scenes import FIXTURE_RAYS

ROUNDS = int(os.environ.get("GRL_TEST_MUTATIONS", 40))


def edit(capture, change):
    manifest = json.loads((capture / "manifest.json").read_text())
    change(manifest)
    (capture / "manifest.json").write_text(json.dumps(manifest))


def event(manifest, number):
    return next(each for each in manifest["events"] if each.get("id") == number)


@pytest.mark.parametrize("change, cause", [
    (lambda m: m.update(version=2), "has format version 2, and this grl reads version 1"),
    (lambda m: m.update(format="zip"), "is not a capture's manifest"),
    (lambda m: m.update(events={}), "has no list of events"),
    (lambda m: m["events"].insert(0, 7), 'event 0: "'),
    (lambda m: event(m, 0).update(id="../0"), '"id" has the wrong type'),
    (lambda m: event(m, 0).update(id=-1), '"id" is out of range'),
    (lambda m: event(m, 2).update(id=1), '"id" is not above the one before'),
    (lambda m: event(m, 0).update(address="0x1"), '"address" is not one that'),
    (lambda m: event(m, 0).update(event="bake"), '"event" has an unknown value'),
    (lambda m: event(m, 0).update(level="top"), '"geometries" are too many'),
    (lambda m: event(m, 0)["geometries"][1].update(type="aabbs"), "differ in their type"),
    (lambda m: event(m, 0)["geometries"][0].update(format=1), "not a known vertex format"),
    (lambda m: event(m, 0)["geometries"][0].update(count=1 << 40), '"count" is out of range'),
    (lambda m: m.update(device=[[[[[[[[[[]]]]]]]]]]), "nesting too deep"),
    (lambda m: m.update(device=[[]] * (1 << 20)), "has more than 1048576 objects"),
])
def test_a_wrong_manifest_is_refused_with_the_cause(grl, stored, change, cause):
    edit(stored, change)
    done = grl("info", stored, status=1)
    assert done.stdout == "" and done.stderr.count("\n") == 1
    assert str(stored) in done.stderr and cause in done.stderr


def test_text_after_the_manifest_is_refused(grl, stored):
    path = stored / "manifest.json"
    path.write_bytes(path.read_bytes() * 2)
    assert "manifest.json: unexpected character" in grl("info", stored, status=1).stderr


def test_a_folder_without_a_manifest_is_refused(grl, tmp_path):
    assert "no capture: manifest.json: No such file" in grl("info", tmp_path, status=1).stderr


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\ufeff" + text + "\n\n",
    lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True),
])
def test_a_manifest_may_be_saved_again(info, stored, save):
    before = info(stored)
    path = stored / "manifest.json"
    path.write_bytes(save(path.read_text(encoding="utf-8")).encode())
    after = info(stored)
    assert after["complete"] and after["structures"] == before["structures"]


def test_a_cut_off_manifest_gives_its_whole_lines(grl, info, stored):
    path = stored / "manifest.json"
    text = path.read_bytes()
    within_a_character = text.index("é".encode()) + 1

    for end in [*range(text.index(b"\n") + 1, len(text) - 2, 211), within_a_character]:
        path.write_bytes(text[:end])
        report = info(stored)
        lines = text[:end].split(b"\n")[:-1]
        assert len(report["structures"]) == sum(b'"level":' in line for line in lines)
        assert report["valid"] and not report["complete"]

    path.write_bytes(text[:30])
    assert "manifest.json: is cut off" in grl("info", stored, status=1).stderr


def link_outside(path):
    outside = path.parent.parent / "outside"
    path.rename(outside)
    path.symlink_to(outside)


def make_a_pipe(path):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize("name", ["2.as", "2.inputs"])
@pytest.mark.parametrize("damage, cause", [
    (lambda path: path.unlink(), "No such file"),
    (lambda path: os.truncate(path, 100), "is truncated"),
    (lambda path: os.truncate(path, 1 << 40), "is too long"),
    (link_outside, "is a symbolic link"),
    (make_a_pipe, "is not a file"),
])
def test_a_damaged_file_is_named_and_the_rest_is_used(grl, info, stored, name, damage, cause):
    damage(stored / name)
    structures = info(stored, status=1)["structures"]
    assert [each["id"] for each in structures.values() if not each["valid"]] == [2]
    assert structures[2]["error"].startswith(name) and cause in structures[2]["error"]

    done = grl("trace", stored, FIXTURE_RAYS)
    assert ("4 instances are left out" in done.stderr) == (name == "2.as")
    assert len({line.split()[-1] for line in done.stdout.splitlines()}) > 7


@pytest.mark.parametrize("damaged", [2, 3])
def test_a_replay_goes_on_past_damaged_inputs(grl, stored, damaged):
    os.truncate(stored / f"{damaged}.inputs", 100)
    builds = json.loads(grl("replay", stored, "--json", status=1).stdout)["builds"]
    assert len(builds) == 9 and [build["error"] for build in builds if not build["valid"]] == [
        f"{damaged}.inputs: is truncated"]


def test_a_wrong_byte_in_a_name_costs_only_itself(grl, info, stored):
    path = stored / "manifest.json"
    text = path.read_bytes()
    path.write_bytes(text.replace(b'"hero"', b'"h\xe9ro"'))
    assert info(stored)["structures"][8]["name"] == "h?ro"

    path.write_bytes(text.replace(b'"compact"', b"compact"))
    assert ", at line 3" in grl("info", stored, status=1).stderr


@pytest.mark.parametrize("command", ["export", "render"])
def test_no_output_replaces_a_file_of_its_capture(grl, stored, tmp_path, command):
    (tmp_path / "link").symlink_to(stored / "0.inputs")
    before = {path: path.read_bytes() for path in stored.iterdir()}
    for output in stored / "manifest.json", stored / "9.as", tmp_path / "link":
        assert "is a part of the input" in grl(command, stored, "-o", output, status=1).stderr
    assert {path: path.read_bytes() for path in stored.iterdir()} == before


def places_in(value):
    """Each list or dictionary within a JSON value, with each of its keys."""
    if isinstance(value, (list, dict)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def mutate_manifest(capture, chance):
    def change(manifest):
        places = list(places_in(manifest["events"]))
        for holder, key in chance.sample(places, 2):
            alike = [other[name] for other, name in places if name == key]
            holder[key] = chance.choice(alike if chance.random() < 0.8 else
                                        [0, 1, 3, 2 ** 29 - 1, 2 ** 32 - 1, -1, None, "", []])
    edit(capture, change)


def mutate_file(capture, chance):
    path = chance.choice(sorted(capture.iterdir()))
    data = bytearray(path.read_bytes())
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(min(len(data), chance.choice([200, 1 << 20]))) & ~3
        data[at:at + 4] = chance.choice([chance.randbytes(4), b"\xff" * 4, b"\0" * 4, b"\1\0\0\0",
                                         b"\0\0\x80\x7f", b"\xff\xff\x7f\x7f"])
    path.write_bytes(data)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_no_mutation_crashes_a_command(grl_program, stored, tmp_path, seed):
    (mutate_manifest if seed % 2 else mutate_file)(stored, random.Random(seed))
    commands = [["info", "--json"], ["trace", FIXTURE_RAYS], ["replay", "--build", "9"],
                ["export", "-o", "a.glb", "--boxes", "2"], ["replay", "--build", "9", "-o", "cut"],
                ["replay", "--build", "8"], ["render", "-o", "a.png", "--size", "4x4"]]

    for name, *options in commands:
        done = subprocess.run([grl_program, name, stored, *options],
                              cwd=tmp_path, capture_output=True, timeout=120,
                              env={**os.environ, "TMPDIR": str(tmp_path)})
        assert done.returncode == 0 or done.returncode == 1 and done.stderr.startswith(b"grl: "), \
            (name, done.stderr)
        if name == "info" and done.stdout:
            json.loads(done.stdout, parse_constant=pytest.fail)
