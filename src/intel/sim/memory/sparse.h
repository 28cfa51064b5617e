/* SPDX-License-Identifier: MIT */

/* Sparse addresses. They come from sparse buffers, which is how xe's bindings look to the
 * GPU, or from the tiled resource translation table (TR-TT), which is all that i915 has.
 */

#pragma once

#include "buffers.h"

/* An engine's registers, in their order. */
struct trtt_registers {
   uint32_t control;
   uint32_t range;
   uint32_t l3_address_low, l3_address_high;
   uint32_t null_tile, invalid_tile;
};

struct trtt {
   struct trtt_registers registers;
   bool range_has_mask; /* before Xe2 */
};

/* Bytes that lie together in one buffer, or that have no memory. */
struct piece {
   uint64_t address;
   uint32_t size_B;
   bool is_null;
};

/* If not, every address stands for itself. */
static inline bool
sparse_in_use(const struct buffers *buffers, const struct trtt *trtt)
{
   return unlikely(buffers->sparse_count | trtt->registers.control);
}

/* Finds the first piece of an access. Any that is not sparse is its own piece, mapped or not,
 * and so is a piece itself. Returns NULL, or what is wrong with the address.
 */
const char *sparse_translate(const struct buffers *buffers, const struct trtt *trtt,
                             uint64_t address, uint32_t size_B, struct piece *piece);
