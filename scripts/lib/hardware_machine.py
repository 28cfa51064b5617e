# SPDX-License-Identifier: MIT
"""The machine's Intel GPUs and their dumps. It only reads."""

import fnmatch
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from common import Error

INTEL = 0x8086

# By the high byte of the PCI ID, so that a card which only a later Mesa lists is found too.
PLATFORMS = {0x56: "dg2", 0x7d: "mtl", 0xb6: "mtl", 0x64: "lnl", 0xe2: "bmg", 0xb0: "ptl"}
CARDS = {"dg2", "bmg"}

NO_ERROR_STATE = b"No error state collected"


@dataclass
class Gpu:
    node: Path
    device: Path  # its folder in sysfs
    pci_id: int

    @property
    def platform(self) -> str | None:
        return PLATFORMS.get(self.pci_id >> 8)

    def __str__(self) -> str:
        return f"{self.node} (8086:{self.pci_id:04x}, {self.platform or 'not one that GRL knows'})"

    def uevent(self) -> str:
        """The kernel driver's name, and the PCI address and IDs."""
        return " ".join((self.device / "uevent").read_text().split())

    def dump_paths(self) -> list[Path]:
        return [*self.device.glob("drm/card*/error"), *self.device.glob("devcoredump/data")]


def intel_gpus(nodes: Path = Path("/dev/dri"), devices: Path = Path("/sys/dev/char")) -> list[Gpu]:
    try:
        names = fnmatch.filter(os.listdir(nodes), "renderD*")
    except FileNotFoundError:
        names = []

    gpus = []
    for node in sorted(nodes / name for name in names):
        number = node.stat().st_rdev
        device = devices / f"{os.major(number)}:{os.minor(number)}/device"
        try:
            vendor, pci_id = (int((device / name).read_text(), 16) for name in ("vendor", "device"))
        except FileNotFoundError:  # It is not on PCI.
            continue
        if vendor == INTEL:
            gpus.append(Gpu(node, device, pci_id))
    return gpus


def choose_gpu(gpus: list[Gpu], node: Path | None) -> Gpu:
    """The one at that node, or else a card before a processor's own GPU."""
    usable = [gpu for gpu in gpus
              if gpu.platform and (not node or gpu.node.resolve() == node.resolve())]
    if not usable:
        place = f"at {node}" if node else "in /dev/dri"
        found = f" Found: {', '.join(map(str, gpus))}." if gpus else ""
        raise Error(f"there is no Intel GPU that traces rays {place}.{found}"
                    " With --model bmg, the check runs on the software GPU")

    gpu = max(usable, key=lambda gpu: gpu.platform in CARDS)
    if not os.access(gpu.node, os.R_OK | os.W_OK):
        raise Error(f"you may not open {gpu.node}: join its group, which on Debian is 'render'")
    return gpu


def read_dump(path: Path) -> bytes:
    """Empty if the kernel holds none. It lets only root read them."""
    command = ["cat", str(path)] if os.access(path, os.R_OK) else ["sudo", "-n", "cat", str(path)]
    try:
        dump = subprocess.run(command, capture_output=True, check=True).stdout
    except (subprocess.CalledProcessError, FileNotFoundError):
        raise Error(f"Only root may read a dump. To keep one: sudo cat {path} >dump") from None
    return b"" if dump.startswith(NO_ERROR_STATE) else dump


class KernelDumps:
    """The kernel keeps its first dump until that is cleared, which is left to the user."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.seen = {b""}
        self.take_new()

    def take_new(self) -> tuple[list[bytes], list[str]]:
        """The dumps that have appeared since the last call, and notes for the report."""
        dumps, notes = [], []
        for path in self.gpu.dump_paths():
            try:
                dump = read_dump(path)
            except Error as error:
                notes.append(str(error))
                continue
            if dump not in self.seen:
                self.seen.add(dump)
                dumps.append(dump)
            elif dump:
                notes.append("The kernel holds an earlier dump, and takes no other until after:"
                             f" echo 1 | sudo tee {path}")
        return dumps, notes
