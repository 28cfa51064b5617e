# SPDX-License-Identifier: MIT
"""Places the flushes of L3, for the chips whose streamer reads and writes past it."""

from .flow import Flow
from .ir import Code, Instruction, Op
from .values import Host
from .waits import Write, address_of, ends, post_sync_of, rewrites_arguments

MEMORY_OPS = (Op.LOAD, Op.STORE, Op.TIMESTAMP, Op.ATOMIC)

# For whom a flush is still owed: this metakernel, and whatever follows it.
OWED = frozenset(["here", "exit"])


def place_flushes(code: Code) -> Code:
    flow = Flow(code)
    signalled = _post_sync_semaphores(flow)
    users = _memory_users(code, {address_of(code[index]) for index in signalled})

    # Such a semaphore needs no flush itself, so the flush can wait until it is of use.
    # But where paths with and without one meet, that would take a second.
    places = _first_users(flow, signalled, users, on_every_path=False)
    if places != _first_users(flow, signalled, users, on_every_path=True):
        signalled, places = set(), set()
    for index in signalled:
        code[index].on_post_sync = True
    _spare_idle_waits(flow, users, places)

    placed = []
    for index in range(flow.exit + 1):
        if index in places:
            placed.append(Instruction(Op.FLUSH, code[min(index, flow.exit - 1)].at))
        placed += code[index:index + 1]
    return placed


def _post_sync_semaphores(flow: Flow) -> set[int]:
    """Those that a post-sync is sure to end."""
    code = flow.code
    watched = {address_of(instruction) for instruction in code if instruction.op == Op.SEMAPHORE}

    def transfer(index: int, coming: frozenset[Write]) -> frozenset[Write]:
        write = post_sync_of(code[index])
        if write and write.address in watched:
            return frozenset([write, *(other for other in coming
                                       if other.address != write.address)])
        if code[index].op in MEMORY_OPS:
            return frozenset(other for other in coming if other.address != address_of(code[index]))
        return coming

    return {index for index, coming in flow.forward(transfer, on_every_path=True).items()
            if index != flow.exit and code[index].op == Op.SEMAPHORE
            and any(write.address == address_of(code[index]) and not write.may_be_skipped
                    and ends(code[index], write) for write in coming)}


def _memory_users(code: Code, semaphores: set[str | None]) -> set[int]:
    """Where the streamer uses memory of which L3 may hold a copy."""
    labels = {instruction.label: index for index, instruction in enumerate(code)
              if instruction.op == Op.LABEL}
    loops = [range(labels[instruction.label], index) for index, instruction in enumerate(code)
             if instruction.op == Op.JUMP]

    def is_user(index: int, instruction: Instruction) -> bool:
        if instruction.op == Op.STORE and isinstance(instruction.operands[0], Host):
            return address_of(instruction) not in semaphores
        # The last pass's kernel has read the argument block.
        return instruction.op in MEMORY_OPS or (rewrites_arguments(instruction)
                                                and any(index in loop for loop in loops))

    return {index for index, instruction in enumerate(code) if is_user(index, instruction)}


def _flushes_itself(instruction: Instruction) -> bool:
    if instruction.op == Op.SEMAPHORE:
        return not instruction.on_post_sync
    return instruction.op == Op.WAIT_IDLE and instruction.name == "streamer"


def _first_users(flow: Flow, signalled: set[int], users: set[int], on_every_path: bool) -> set[int]:
    """Those that follow one of these semaphores with no flush between. The exit may be one."""
    def transfer(index: int, owed: frozenset[str]) -> frozenset[str]:
        instruction = flow.code[index]
        if index in signalled:
            return OWED
        if instruction.op == Op.WAIT_IDLE and instruction.name == "kernels":
            return owed - {"exit"}
        return frozenset() if index in users or instruction.op in (Op.WAIT_IDLE,
                                                                   Op.SEMAPHORE) else owed

    return {index for index, owed in flow.forward(transfer, on_every_path=on_every_path).items()
            if ("exit" in owed if index == flow.exit else owed and index in users)}


def _spare_idle_waits(flow: Flow, users: set[int], flushes: set[int]) -> None:
    """A wait is for kernels alone if every path meets a flush before the streamer uses memory."""
    def transfer(index: int, readers: frozenset[str]) -> frozenset[str]:
        if index in flushes or _flushes_itself(flow.code[index]):
            return frozenset()
        return frozenset(["streamer"]) if index in users else readers

    after = flow.backward(transfer, at_exit=[] if flow.exit in flushes else ["streamer"])
    for index, instruction in enumerate(flow.code):
        if instruction.op == Op.WAIT_IDLE and not after[index]:
            instruction.name = "kernels"
