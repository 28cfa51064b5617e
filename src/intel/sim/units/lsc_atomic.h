/* SPDX-License-Identifier: MIT */

/* What the LSC's atomics do to one value. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Applies an LSC_OP_ATOMIC_* to 2, 4 or 8 bytes, and returns their old value. Sets
 * *changed if the new one differs.
 */
uint64_t lsc_update(unsigned opcode, void *memory, unsigned size_B, uint64_t a, uint64_t b,
                    bool *changed);

/* The same for the lanes of a message to dwords of local memory, which is the common case. */
struct lsc_local_update {
   uint8_t *memory;
   const uint64_t *addresses;
   const uint32_t *a, *b;
   uint64_t *results;
   unsigned first_lane; /* the lanes below it come last */
};

void lsc_update_local(unsigned opcode, const struct lsc_local_update *update, uint32_t mask,
                      bool *changed);
