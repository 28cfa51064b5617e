# SPDX-License-Identifier: MIT
"""The metakernel compiler. docs/language.md describes the language.

metakernel_command takes a .grl file through these, in order:

parse      text to a syntax tree
check      names, types and constants (with statements, expressions and headers)
lower      statements to instructions, on which paths and waits look for hangs and races
optimize   constants are folded, and dead code is dropped
flushes    where L3 must be flushed
allocate   a GPR for each register
emit       instructions to C

kernel_command takes a .cl file through kernels, and one of the backends.
"""
