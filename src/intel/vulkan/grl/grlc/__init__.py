# SPDX-License-Identifier: MIT
"""The metakernel compiler. docs/language.md describes the language.

parse      text to a syntax tree
check      names, types and constants (with statements, expressions and headers)
lower      statements to instructions, on which paths and waits look for hangs and races
optimize, allocate, emit
"""
