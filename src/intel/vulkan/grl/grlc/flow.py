# SPDX-License-Identifier: MIT
"""Control flow, and sets of facts that flow along it."""

import heapq
from collections.abc import Callable, Iterable
from typing import TypeVar

from .ir import Code, Instruction, Op
from .values import Half, Register

Fact = TypeVar("Fact")
Transfer = Callable[[int, frozenset[Fact]], frozenset[Fact]]

MAX_FACTS = 256
MAX_VISITS = 64  # for each instruction, on average


class Flow:
    """Instructions go by their index. The one past the last is the exit."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.exit = len(code)
        targets = {instruction.label: index for index, instruction in enumerate(code)
                   if instruction.op in (Op.LABEL, Op.HOST_END)}
        self.successors: list[list[int]] = [[index + 1] for index in range(self.exit)] + [[]]
        for index, instruction in enumerate(code):
            if instruction.op in (Op.JUMP, Op.HOST_IF, Op.HOST_ELSE):
                if not instruction.operands:
                    self.successors[index].clear()
                self.successors[index].append(targets[instruction.label])
        self.predecessors: list[list[int]] = [[] for _ in self.successors]
        for index, successors in enumerate(self.successors):
            for successor in successors:
                self.predecessors[successor].append(index)

    def forward(self, transfer: Transfer[Fact], at_entry: Iterable[Fact] = (),
                on_every_path: bool = False) -> dict[int, frozenset[Fact]]:
        """What holds before each instruction that can run."""
        return self._solve(transfer, {0: frozenset(at_entry)}, self.successors, 1, on_every_path)

    def backward(self, transfer: Transfer[Fact],
                 at_exit: Iterable[Fact] = ()) -> dict[int, frozenset[Fact]]:
        """What holds, on some path, after each instruction."""
        facts: dict[int, frozenset[Fact]] = dict.fromkeys(range(self.exit), frozenset())
        facts[self.exit] = frozenset(at_exit)
        return self._solve(transfer, facts, self.predecessors, -1, False)

    def reachable(self) -> set[int]:
        return set(self.forward(unchanged, ["entry"]))

    def live_after(self, persistent: Iterable[Register],
                   transfer: Transfer[Half] | None = None) -> dict[int, frozenset[Half]]:
        return self.backward(transfer or (lambda index, live: live_before(self.code[index], live)),
                             [(register, half) for register in persistent for half in (0, 1)])

    def _solve(self, transfer: Transfer[Fact], facts: dict[int, frozenset[Fact]],
               edges: list[list[int]], direction: int,
               intersect: bool) -> dict[int, frozenset[Fact]]:
        queued = set(facts)
        queue = sorted(direction * index for index in queued)
        visits_left = MAX_VISITS * (self.exit + MAX_VISITS)
        while queue:
            index = direction * heapq.heappop(queue)
            queued.remove(index)
            passed = facts[index]
            if index != self.exit:
                passed = transfer(index, passed)
                visits_left -= 1
                if visits_left < 0 or len(passed) > MAX_FACTS:
                    raise self.code[index].at.error(
                        "the metakernel is too tangled to check: split it, or use fewer jumps "
                        "and registers")
            for neighbor in edges[index]:
                old = facts.get(neighbor)
                new = passed if old is None else old & passed if intersect else old | passed
                if new != old:
                    facts[neighbor] = new
                    if neighbor not in queued:
                        queued.add(neighbor)
                        heapq.heappush(queue, direction * neighbor)
        return facts


def unchanged(_: int, facts: frozenset[str]) -> frozenset[str]:
    return facts


def live_before(instruction: Instruction, live: frozenset[Half]) -> frozenset[Half]:
    return live.difference(instruction.writes).union(instruction.reads)
