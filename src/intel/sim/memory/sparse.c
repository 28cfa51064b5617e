/* SPDX-License-Identifier: MIT */

/* The source for the table's layout is anv_sparse.c, and genxml for its registers. */

#include "sparse.h"

#include <string.h>

#define TILE_B  (UINT64_C(1) << 16)
#define TABLE_B UINT64_C(4096)

#define CONTROL_ENABLE 1

/* In an entry of L3 or L2. */
#define ENTRY_INVALID 1
#define ENTRY_NULL    2

#define UNMAPPED_TABLE "needs a table of the TR-TT that is outside every buffer"
#define INVALID_TILE   "is in a tile that the TR-TT marks invalid"

static bool
is_tiled(const struct trtt *trtt, uint64_t address)
{
   const struct trtt_registers *registers = &trtt->registers;
   const bool has_range = !trtt->range_has_mask || (registers->range & 0xf0) == 0xf0;
   return (registers->control & CONTROL_ENABLE) && has_range &&
          address >> 44 == (registers->range & 0xf);
}

static bool
read_entry(const struct buffers *buffers, uint64_t table, uint64_t index, unsigned entry_B,
           uint64_t *entry)
{
   const uint64_t address =
      (table & ADDRESS_MASK & -TABLE_B) + index % (TABLE_B / entry_B) * entry_B;
   const struct region *region = buffers_find(buffers, address, entry_B);
   if (!region || !region->buffer.map)
      return false;

   *entry = 0;
   memcpy(entry, region_pointer(region, address), entry_B);
   return true;
}

static const char *
walk_tables(const struct buffers *buffers, const struct trtt *trtt, struct piece *piece)
{
   static const unsigned index_shifts[] = {35, 26};
   const struct trtt_registers *registers = &trtt->registers;
   const uint64_t address = piece->address;
   piece->size_B = MIN2(piece->size_B, TILE_B - address % TILE_B);

   uint64_t entry = (uint64_t)registers->l3_address_high << 32 | registers->l3_address_low;
   for (unsigned i = 0; i < ARRAY_SIZE(index_shifts); i++) {
      if (!read_entry(buffers, entry, address >> index_shifts[i], sizeof(uint64_t), &entry))
         return UNMAPPED_TABLE;
      if (entry & ENTRY_INVALID)
         return INVALID_TILE;
      piece->is_null = entry & ENTRY_NULL;
      if (piece->is_null)
         return NULL;
   }

   if (!read_entry(buffers, entry, address / TILE_B, sizeof(uint32_t), &entry))
      return UNMAPPED_TABLE;
   if (entry == registers->invalid_tile)
      return INVALID_TILE;
   piece->is_null = entry == registers->null_tile;
   if (piece->is_null)
      return NULL;

   piece->address = entry * TILE_B + address % TILE_B;
   return is_tiled(trtt, piece->address) ? "is in a tile that the TR-TT maps to another" : NULL;
}

const char *
sparse_translate(const struct buffers *buffers, const struct trtt *trtt, uint64_t address,
                 uint32_t size_B, struct piece *piece)
{
   *piece = (struct piece){address, size_B};
   const char *error = is_tiled(trtt, address) ? walk_tables(buffers, trtt, piece) : NULL;
   if (error || piece->is_null || !buffers->sparse_count)
      return error;

   const struct region *region = buffers_find(buffers, piece->address, 1);
   if (region && region->buffer.sparse) {
      const struct sim_buffer *buffer = &region->buffer;
      piece->size_B = MIN2(piece->size_B, buffer->address + buffer->size_B - piece->address);
      piece->is_null = !buffer->map;
   }
   return NULL;
}
