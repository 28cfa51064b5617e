# SPDX-License-Identifier: MIT
"""Warns of waits that cannot end or do not wait, and of what happens before a kernel is done.

Two addresses are the same if they are written alike. A kernel may write wherever one of its
arguments may point, unless that argument is a pointer to const.
"""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

from .flow import Flow
from .ir import Code, Instruction, Op
from .source import Session
from .values import LOW_HALF, OPERATORS, Host, Operand, Place, Register


@dataclass(frozen=True)
class Write:
    """A value that a semaphore may find."""

    address: str
    value: int | None
    landed: bool = True
    may_be_skipped: bool = False


def check_waits(session: Session, codes: list[Code]) -> None:
    # A metakernel may wait for what an earlier one dispatched.
    signallers = [code for code in codes if any(post_sync_of(instruction) for instruction in code)]
    for code in codes:
        checker = _Checker(session, code)
        checker.check_semaphores(any(other is not code for other in signallers))
        checker.check_loads()
        checker.check_argument_blocks()


def post_sync_of(instruction: Instruction) -> Write | None:
    dispatch = instruction.dispatch
    if not dispatch or not dispatch.post_sync:
        return None
    value = dispatch.post_sync.value
    return Write(dispatch.post_sync.address.text, value.value if value else None, False,
                 dispatch.predicate is not None)


def address_of(instruction: Instruction) -> str | None:
    address = instruction.operands[0]
    return address.text if isinstance(address, Host) else None


def ends(semaphore: Instruction, write: Write) -> bool | None:
    """None if that depends on values that are not known yet."""
    wanted = semaphore.operands[1]
    assert isinstance(wanted, Host)
    if write.value is None or wanted.value is None:
        return None
    return bool(OPERATORS[semaphore.name](write.value & LOW_HALF, wanted.value))


def rewrites_arguments(instruction: Instruction) -> bool:
    """Whether the streamer stores into a dispatch's argument block."""
    kernel = instruction.dispatch and instruction.dispatch.kernel
    if not kernel:
        return False
    counts_matter = kernel.reads_group_counts and kernel.argument_sizes_B is not None
    stored = instruction.operands if counts_matter else instruction.arguments
    return any(isinstance(operand, Place) for operand in stored)


def _any_within(pointers: Iterable[str], arguments: Container[str]) -> bool:
    """Whether a pointer is one of the arguments, or a field of one."""
    return any(pointer[:end.start()] in arguments
               for pointer in pointers for end in re.finditer(r"[.[]|$", pointer))


class _Checker:
    def __init__(self, session: Session, code: Code) -> None:
        self.session = session
        self.code = code
        self.flow = Flow(code)
        self.signalled = {write.address for write in map(post_sync_of, code) if write}

        live_after = self.flow.live_after([])

        def carry_pointers(index: int, held: frozenset[tuple[Register, str]]
                           ) -> frozenset[tuple[Register, str]]:
            instruction = code[index]
            result = instruction.result and instruction.result.register
            kept = {fact for fact in held if fact[0] is not result}
            if result and instruction.op in (Op.MOVE, Op.ALU):
                kept |= {(result, pointer) for operand in instruction.operands
                         for pointer in self._pointers(operand, held)}
            return frozenset(fact for fact in kept if (fact[0], 0) in live_after[index])

        self.held = self.flow.forward(carry_pointers)
        self.reachable = sorted(self.held.keys() - {self.flow.exit})
        self.writable = {index: self._writable(index) for index in self.reachable
                         if code[index].dispatch}

    @staticmethod
    def _pointers(operand: Operand, held: frozenset[tuple[Register, str]]) -> frozenset[str]:
        if isinstance(operand, Host):
            return operand.pointers
        return frozenset(pointer for register, pointer in held if register is operand.register)

    def _writable(self, index: int) -> frozenset[str]:
        dispatch = self.code[index].dispatch
        assert dispatch
        return frozenset(pointer for number, argument in enumerate(self.code[index].arguments)
                         if number not in dispatch.kernel.read_only_arguments
                         for pointer in self._pointers(argument, self.held[index]))

    def _accessed(self, index: int) -> frozenset[str]:
        return self._pointers(self.code[index].operands[0], self.held[index])

    def _waits_for(self, index: int, dispatch: int, whom: str = "") -> bool:
        instruction = self.code[index]
        if instruction.op != Op.SEMAPHORE:
            return instruction.op == Op.WAIT_IDLE and whom in ("", instruction.name)
        if address_of(instruction) not in self.signalled:
            return _any_within(self._accessed(index), self.writable[dispatch])
        write = post_sync_of(self.code[dispatch])
        return write is not None and write.address == address_of(instruction)

    def check_loads(self) -> None:
        """Only the last kernel to be given a pointer counts: earlier ones may overlap by design."""
        def transfer(index: int, running: frozenset[tuple[str, int]]) -> frozenset[tuple[str, int]]:
            given = self.writable.get(index, frozenset())
            return frozenset([(pointer, index) for pointer in given] + [
                (pointer, dispatch) for pointer, dispatch in running
                if not _any_within([pointer], given)
                and not self._waits_for(index, dispatch, "streamer")])

        before = self.flow.forward(transfer)
        for index in self.reachable:
            load = self.code[index]
            if load.op not in (Op.LOAD, Op.ATOMIC) or not load.result:
                continue
            pointers = self._accessed(index)
            writers = [dispatch for given, dispatch in before[index]
                       if _any_within(pointers, [given])]
            if writers:
                what = "dispatch size" if load.result.register.is_dimension else "load"
                self.session.warn(load.at, f"this {what} depends on the kernel of line "
                                           f"{self.code[max(writers)].at.line}, which has not "
                                           "been waited for")

    def check_argument_blocks(self) -> None:
        def transfer(index: int, running: frozenset[int]) -> frozenset[int]:
            if rewrites_arguments(self.code[index]):
                return running | {index}
            return frozenset(other for other in running if not self._waits_for(index, other))

        if not any(instruction.op == Op.JUMP for instruction in self.code):
            return
        for index, running in self.flow.forward(transfer).items():
            if index in running:
                self.session.warn(self.code[index].at,
                                  "the next pass of the loop rewrites this kernel's arguments, "
                                  "but nothing waits for the kernel first")

    def check_semaphores(self, is_signalled_elsewhere: bool) -> None:
        semaphores = [index for index in self.reachable if self.code[index].op == Op.SEMAPHORE]
        watched = {address_of(self.code[index]) for index in semaphores}

        def transfer(index: int, writes: frozenset[Write]) -> frozenset[Write]:
            instruction = self.code[index]
            if (write := post_sync_of(instruction)) and write.address in watched:
                return writes | {write}
            if instruction.op == Op.JUMP and instruction.operands:
                # The wait may be under the same condition as the dispatch.
                return frozenset(replace(write, may_be_skipped=False) for write in writes)
            if instruction.op == Op.WAIT_IDLE:
                overwritten = {write.address for write in writes if not write.landed}
                return frozenset(replace(write, landed=True) for write in writes
                                 if not write.landed or write.address not in overwritten)
            if instruction.op not in (Op.STORE, Op.ATOMIC, Op.TIMESTAMP, Op.SEMAPHORE):
                return writes
            address = address_of(instruction)
            if address is None or address not in watched:
                return writes
            if instruction.op == Op.SEMAPHORE:
                return frozenset(
                    Write(address, write.value) if write.address == address else write
                    for write in writes
                    if write.address != address or ends(instruction, write) is not False)
            stored = instruction.operands[1] if instruction.op == Op.STORE else None
            value = stored.value if isinstance(stored, Host) else None
            return frozenset([Write(address, value), *(
                write for write in writes if write.address != address or not write.landed)])

        written_by_kernels = frozenset[str]().union(*self.writable.values())
        before = self.flow.forward(transfer)
        for index in semaphores:
            semaphore = self.code[index]
            writes = [write for write in before[index] if write.address == address_of(semaphore)]
            enders = [write for write in writes if ends(semaphore, write) is not False]
            if enders:
                self._check_enders(semaphore, enders)
            elif address_of(semaphore) in self.signalled or not (
                    (is_signalled_elsewhere and not writes)
                    or _any_within(self._accessed(index), written_by_kernels)):
                self.session.warn(semaphore.at, "nothing before this wait writes a value that "
                                                "ends it")

    def _check_enders(self, semaphore: Instruction, enders: list[Write]) -> None:
        if all(write.may_be_skipped for write in enders):
            self.session.warn(semaphore.at, "this wait never ends if the predicated dispatch is "
                                            "skipped, since its post-sync is skipped too")
        elif any(write.landed and ends(semaphore, write) for write in enders) and any(
                not write.landed and not write.may_be_skipped for write in enders):
            self.session.warn(semaphore.at, "an earlier value can end this wait before the "
                                            "post-sync does: store another one before the dispatch")
