# SPDX-License-Identifier: MIT
"""Checks along the paths of a metakernel: loops that cannot end, and registers never written."""

from collections import Counter

from .flow import Flow, unchanged
from .ir import Code, Op
from .source import Session
from .values import Half, Part, Place, Register


def check_loops(code: Code) -> None:
    flow = Flow(code)
    leads_to = flow.backward(unchanged, at_exit=["exit"])
    for index in sorted(flow.reachable() - {flow.exit}, reverse=True):
        if code[index].op == Op.JUMP and not leads_to[index]:
            raise code[index].at.error("this loop has no way out")


def check_reads(session: Session, codes: list[Code]) -> None:
    """Another metakernel may have run first, and written REGn or a dimension."""
    written = [{half for instruction in code for half in instruction.writes} for code in codes]
    writers = Counter(half for halves in written for half in halves if half[0].persistent)
    for code, own in zip(codes, written):
        _check_reads(session, code, {half for half in writers if writers[half] > (half in own)})


def _check_reads(session: Session, code: Code, preloaded: set[Half]) -> None:
    flow = Flow(code)
    persistent: set[Register] = {place.register for instruction in code
                                 for place in instruction.places if place.register.persistent}
    live_after = flow.live_after(persistent)

    def transfer(index: int, written: frozenset[Half]) -> frozenset[Half]:
        return written.union(code[index].writes) & live_after[index]

    before = flow.forward(transfer, preloaded)
    written_by_halves = {result.register for instruction in code
                         if (result := instruction.result) and result.part != Part.WHOLE
                         and not result.register.is_dimension}
    for index in sorted(before.keys() - {flow.exit}):
        for place in code[index].operands:
            if not isinstance(place, Place):
                continue
            unwritten = [half for half in place.halves if half not in before[index]]
            name, at = place.register.name, place.at or code[index].at
            who = "nothing in the module" if place.register.persistent else "nothing"
            if len(unwritten) == len(place.halves):
                suffix = place.part.suffix if place.register in written_by_halves else ""
                raise at.error(f"{who} writes {name}{suffix} before it is read")
            if unwritten:
                suffix = ".hi" if unwritten[0][1] else ".lo"
                session.warn(at, f"all of {name} is read, but {who} writes {name}{suffix} before")
