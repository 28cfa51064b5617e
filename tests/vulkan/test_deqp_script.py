# SPDX-License-Identifier: MIT
"""scripts/deqp, on a stand-in for deqp-vk whose cases do what their names say."""

import subprocess

import pytest

STAND_IN = """#!/usr/bin/python3
import fnmatch, os, sys
if "--deqp-runmode=stdout-caselist" in sys.argv:
    print("GROUP: dEQP-VK.many")
    patterns = sys.argv[-1].partition("=")[2].split(",")
    for name in ["many.a.Pass", "many.b.Pass", "ray_query.a.Pass", "ray_tracing_pipeline.a.Pass",
                 "ray_tracing_pipeline.misc.maxrtinvocations_tri.Fail"]:
        if any(fnmatch.fnmatch("dEQP-VK." + name, pattern) for pattern in patterns):
            print("TEST: dEQP-VK." + name)
    sys.exit()
for case in open("cases").read().split():
    action = case.split(".")[-1]
    if action != "unknown":
        print(f"Test case '{case}'..", flush=True)
        if action == "abort":
            os.abort()
        while action == "spin":
            pass
        print(f"  {action} (as asked)", flush=True)
"""


@pytest.fixture
def deqp(root, tmp_path):
    binary = tmp_path / "deqp vk"
    binary.write_text(STAND_IN)
    binary.chmod(0o755)

    def run(cases, *options):
        if cases is not None:
            (tmp_path / "list").write_bytes(cases.encode())
            options = (tmp_path / "list", *options)
        return subprocess.run([root / "scripts/deqp", binary, *options],
                              capture_output=True, text=True)
    return run


def test_a_list_may_have_patterns_comments_and_crlf(deqp):
    done = deqp("\ufeff# ours\r\n\r\n dEQP-VK.many.* # both\r\ndEQP-VK.one.NotSupported\r\n")
    assert done.returncode == 0, done.stderr
    assert "3 cases with grl: 2 passed, 1 not supported;" in done.stdout


def test_without_a_list_both_ray_groups_run_but_for_the_slowest_cases(deqp, tmp_path):
    done = deqp(None, "--results", tmp_path / "results")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("left out: the 1 cases of tests/vulkan/deqp/too-slow.txt\n")
    assert (tmp_path / "results").read_text().splitlines() == [
        "dEQP-VK.ray_query.a.Pass Pass", "dEQP-VK.ray_tracing_pipeline.a.Pass Pass"]


def test_a_list_may_ask_for_the_slowest_cases(deqp):
    done = deqp("dEQP-VK.ray_tracing_pipeline.*")
    assert "left out" not in done.stdout and "1 passed, 1 failed;" in done.stdout


def test_skipped_cases_do_not_run(deqp, tmp_path):
    (tmp_path / "skip").write_text("dEQP-VK.many.a.*\ndEQP-VK.Fail\n")
    done = deqp("dEQP-VK.many.*\ndEQP-VK.Fail", "--skip", tmp_path / "skip")
    assert done.returncode == 0 and done.stdout.startswith("1 cases with grl: 1 passed;")


def test_unsupported_cases_are_counted_by_reason(deqp):
    done = deqp("dEQP-VK.a.NotSupported\ndEQP-VK.b.NotSupported\ndEQP-VK.c.Pass\n", "--reasons")
    assert done.stdout.startswith("not supported: 2: as asked\n3 cases")


def test_the_run_goes_on_after_a_crash_and_a_hang(deqp, tmp_path):
    statuses = {"abort": "Crash", "spin": "Timeout", "Fail": "Fail", "unknown": "Missing",
                "Pass": "Pass"}
    done = deqp("".join(f"dEQP-VK.{action}\n" for action in statuses),
                "--jobs=1", "--timeout=1", "--results", tmp_path / "results")
    assert done.returncode == 1
    assert "4 failed, 1 passed;" in done.stdout
    assert (tmp_path / "results").read_text().splitlines() == [
        f"dEQP-VK.{action} {status}" for action, status in statuses.items()]


@pytest.mark.parametrize("drivers, case, verdict, status", [
    ("stock,grl", "a.Fail", "1 failed as expected;", 0),
    ("grl", "a.Pass", "1 passed unexpectedly;", 1),
    ("grl@25.0", "a.Fail", "1 failed as expected;", 0),
    ("grl@current", "a.Fail", "1 failed;", 1),
    ("old-grl", "a.Fail", "1 failed;", 1),
])
def test_failures_are_compared_with_those_expected(deqp, tmp_path, drivers, case, verdict, status):
    (tmp_path / "expected").write_text(f"{drivers} dEQP-VK.a.* for a reason\n")
    done = deqp(f"dEQP-VK.{case}", "--expected", tmp_path / "expected")
    assert done.returncode == status and verdict in done.stdout


@pytest.mark.parametrize("cases, message", [
    ("dEQP-VK.a,b", "is not a case's name"),
    ("dEQP-VK.none.*", "has no case like dEQP-VK.none.*"),
    ("# nothing", "no case to run"),
])
def test_a_bad_list_is_refused(deqp, cases, message):
    done = deqp(cases)
    assert done.returncode == 1 and message in done.stderr
