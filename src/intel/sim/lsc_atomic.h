/* SPDX-License-Identifier: MIT */

/* What the LSC's atomics do to one value. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Applies an LSC_OP_ATOMIC_* to 2, 4 or 8 bytes, and returns their old value. Sets
 * *changed if the new one differs. Memory is shared if other workers reach it.
 */
uint64_t lsc_update(unsigned opcode, void *memory, unsigned size_B, uint64_t a, uint64_t b,
                    bool shared, bool *changed);
