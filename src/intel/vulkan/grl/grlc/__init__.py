# SPDX-License-Identifier: MIT
"""The metakernel compiler. docs/language.md describes the language.

parse -> declarations, check -> lower -> hazards -> optimize -> allocate -> emit
"""
