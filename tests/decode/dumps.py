# SPDX-License-Identifier: MIT
"""Batches and dumps in the kernel's formats, written without any of our C."""

import base64
import re
import struct
import zlib

BATCH = 0xFFFE_0001_0000
DATA = 0x3_0000_0000
END = [0x05000000]
STALL = [0x7A000004, 1 << 20, 0, 0, 0, 0]


def halves(address):
    return [address & 0xFFFFFFFF, address >> 32]


def jump(address, predicated=False):
    return [0x18800101 | predicated << 15, *halves(address)]


def wait_until_equal(address, value):
    return [0x0E00C002, value, *halves(address)]


def store_qword(address, value):
    return [0x10200003, *halves(address), *halves(value)]


def walker(post_sync=0, value=0, kernel=0):
    dwords = [0x72080025] + [0] * 38
    dwords[7:10] = [1, 1, 1]
    dwords[18] = kernel
    dwords[26:31] = [1 if post_sync else 0, *halves(post_sync), *halves(value)]
    return dwords


def math(*words):
    return [0x0D000000 | len(words) - 1] + [op << 20 | a << 10 | b for op, a, b in words]


def pack(dwords):
    return struct.pack(f"<{len(dwords)}I", *dwords)


def swap(data):
    count = len(data) // 4
    return struct.pack(f">{count}I", *struct.unpack(f"<{count}I", data))


def ascii85(data):
    return base64.a85encode(swap(data + bytes(-len(data) % 4))).decode()


def data_line(dwords, compressed):
    return ":" + ascii85(zlib.compress(pack(dwords))) if compressed else "~" + ascii85(pack(dwords))


def read_buffers(text):
    """The dwords at each address of an i915 error state, in its order."""
    buffers = {}
    for high, low, line in re.findall(r" --- \w+ = 0x(\w+) (\w+)\n:(.*)", text):
        data = zlib.decompressobj().decompress(swap(base64.a85decode(line)))
        buffers[int(high + low, 16)] = list(struct.unpack_from(f"<{len(data) // 4}I", data))
    return buffers


def i915(buffers, head=0, header=0, compressed=False, guc=False, pci_id=0x56A0):
    """The first buffer is the batch. An idle engine and a ring are there to be ignored."""
    low, high = halves(head)
    lines = ["GPU HANG: ecode 12:1:85dffffb, in game [4242]", f"PCI ID: 0x{pci_id:04x}",
             "bcs0 command stream:", "  ACTHD: 0x00000000 00001234"]
    if guc:
        lines += ["global --- GuC Error Capture on ccs0 command stream:",
                  "    i915-Eng-Name: ccs0 command stream", f"      ACTHD_LDW:  0x{low:08x}",
                  f"      ACTHD_UDW:  0x{high:08x}", f"      IPEHR:  0x{header:08x}"]
    else:
        lines += ["ccs0 command stream:", f"  ACTHD: 0x{high:08x} {low:08x}",
                  f"  IPEHR: 0x{header:08x}"]

    sections = [("user" if i else "batch", *entry) for i, entry in enumerate(buffers.items())]
    for kind, address, dwords in sections + [("ring", DATA, [0xDEAD] * 4)]:
        low, high = halves(address)
        lines += [f"ccs0 --- {kind} = 0x{high:08x} {low:08x}", "gtt_page_sizes = 0x00010000",
                  data_line(dwords, compressed)]
    return "\n".join(lines) + "\n"


def xe(buffers, head=0, header=0, pci_id=0x56A0):
    lines = ["**** Xe Device Coredump ****", "module: xe", f"PCI ID: 0x{pci_id:04x}", "",
             "**** Job ****", f"batch_addr[0]: 0x{next(iter(buffers)):016x}", "",
             "**** HW Engines ****", "rcs0 (physical), logical instance=0",
             f"\tACTHD: 0x{head:016x}", f"\tIPEHR: 0x{header:08x}", "", "**** VM state ****"]
    for address, dwords in buffers.items():
        lines += [f"[{address:x}].length: 0x{4 * len(dwords):x}",
                  f"[{address:x}].data: {ascii85(pack(dwords))}"]
    return "\n".join(lines) + "\n"


def listed_commands(text):
    """The address and name of each command that `grl decode` printed."""
    return [(int(address, 16), name)
            for address, name in re.findall(r"^.. 0x(\w{12})  (\w+)", text, re.MULTILINE)]
