# SPDX-License-Identifier: MIT
"""Dumps in the forms that users' machines write."""

import pytest


def gt(number, kind, version):
    return f"GT id: {number}\n\tTile: 0\n\tType: {kind}\n\tIP ver: {version}\n"


def coredump(pci_id=0xe223, version="20.2.0", memory="[0].error: -19\n"):
    return f"""**** Xe Device Coredump ****
Reason: Timedout job - seqno=7, lrc_seqno=7, guc_id=2, flags=0x0
kernel: 7.0.0
module: xe
Process: game [4242]
PCI ID: {pci_id:#06x}
{gt(0, "main", version)}{gt(1, "media", "13.1.2")}
**** GT #0 ****
\tTile: 0

**** GuC Log ****
[LOG].length: 0x100000
[LOG].data: {"z!!#9e" * 50000}

**** GuC CT ****
[CTB].length: 0x4
[CTB].data: z

**** Contexts ****
GuC ID: 2
\tName: ccs2
\t[HWSP].length: 0x4
\t[HWSP].data: z

\t[HWCTX].replay_offset: 0x0
\t[HWCTX].replay_length: 0x4

\t[HWCTX].length: 0x4
\t[HWCTX].data: z

**** Job ****
batch_addr[0]: 0x0000effeffed0000

**** HW Engines ****
ccs0 (physical), logical instance=0
\tCapture_source: GuC
\tIPEHR: 0x0e00d003
\tACTHD: 0x0000effeffed005c
\tBBADDR: 0x0000effeffed005d

**** VM state ****
{memory}"""


@pytest.mark.parametrize("dump", [
    coredump(), coredump(0xe20b), coredump(0x1234, "30.3.0"), coredump(0x1234, "12.74.4"),
    coredump().replace("\n", "\r\n"),
    coredump(memory="[effeffed0000].length: 0x1000\n[effeffed0000].error: -12\n"),
], ids=["unlisted", "listed", "Xe3", "Xe", "CRLF", "one error"])
def test_a_coredump_without_memory(decode, decode_json, dump):
    text, verdict = decode(dump), decode_json(dump)
    for fact in ["captured no memory", "Timedout job", "ccs0", "ACTHD 0xeffeffed005c",
                 "MI_SEMAPHORE_WAIT"]:
        assert fact in text
    assert "damaged" not in text
    assert verdict.items() >= {"verdict": "not_in_dump", "damaged": False, "engine": "ccs0",
                               "head": 0xeffeffed005c, "head_command": "MI_SEMAPHORE_WAIT"}.items()
    assert verdict["reason"].startswith("Timedout job")


def test_an_unlisted_device_s_memory_is_decoded(decode):
    end_of_batch = '"TSN&'  # 0x05000000
    text = decode(coredump(memory=f"[effeffed0000].length: 0x4\n"
                                  f"[effeffed0000].data: {end_of_batch}\n"))
    assert "MI_BATCH_BUFFER_END" in text and "Device 0xe223" in text


def old_error_state(pci_id, engine, rest=""):
    return (f"GPU HANG: ecode 6:0:0x85fffff8, in Xorg [900], reason: Hang on {engine}\n"
            f"Kernel: 4.15.0\nPlatform: OLD\nPCI ID: {pci_id:#06x}\n{engine} command stream:\n"
            f"  ACTHD: 0x00000000 00100040\n  IPEHR: 0x7a000002\n{rest}")


@pytest.mark.parametrize("dump, message", [
    (old_error_state(0x0126, "render"), "older than gfx12.5"),
    (old_error_state(0x2772, "render"), "older than gfx12.5"),
    (old_error_state(0x8a52, "rcs0", "rcs0 --- gtt_offset = 0x00000000 00100000\n~z\n"),
     "older than gfx12.5"),
    (coredump(0x1234, "12.10.0"), "older than gfx12.5"),
    (coredump(0x1234, "35.10.0"), "IP version"),
    (coredump(memory=""), "cut short"),
    (coredump(memory="[0].error: -19\n[effeffed0000].length: 0x1000\n"), "cut short"),
], ids=["gfx6", "gfx3", "gfx11", "gfx12", "future", "cut", "cut in a buffer"])
def test_the_true_cause_of_a_refusal(decode, dump, message):
    assert message in decode(dump, status=1)
