/* SPDX-License-Identifier: MIT */

/* From Xe2 the streamer's loads may pass its stores (Mesa's mi_builder.h). Stores land at once
 * here, so a load that could have passed one is a race.
 */

#include <inttypes.h>
#include <stdio.h>

#include "base/fault.h"
#include "streamer.h"
#include "util/hash_table.h"

#define FENCE_MI_WRITE 3

void
streamer_note_store(struct streamer *streamer, uint64_t address, unsigned size_B)
{
   if (!streamer->options->platform->reorders_loads || streamer->options->races == SIM_RACES_IGNORE)
      return;

   const unsigned index = streamer->store_count++ % ARRAY_SIZE(streamer->stores);
   streamer->stores[index] =
      (struct pending_store){address, size_B, streamer->command_name, streamer->address};
}

void
streamer_complete_stores(struct streamer *streamer)
{
   streamer->store_count = 0;
}

static void
report(struct streamer *streamer, uint64_t address, const struct pending_store *store)
{
   struct sim_fault why = {.message = "race: it reads "};
   region_print_address(streamer_region(streamer, address, 4, false), address, &why);
   fault_print(&why, ", which the %s at 0x%" PRIx64 " wrote, with no MI_MEM_FENCE between",
               store->command_name, store->command_address);

   if (streamer->options->races == SIM_RACES_FAULT) {
      streamer->fault.address = address;
      streamer_fault(streamer, SIM_FAULT_RACE, "%s", why.message);
   }
   if (!_mesa_hash_table_u64_search(streamer->warned, streamer->address)) {
      _mesa_hash_table_u64_insert(streamer->warned, streamer->address, streamer);
      fprintf(stderr, "model: warning: %s at 0x%" PRIx64 ": %s\n", streamer->command_name,
              streamer->address, why.message);
   }
}

void
streamer_check_load(struct streamer *streamer, uint64_t address, unsigned size_B)
{
   for (unsigned i = 0; i < MIN2(streamer->store_count, ARRAY_SIZE(streamer->stores)); i++) {
      const struct pending_store *store = &streamer->stores[i];
      if (address < store->address + store->size_B && store->address < address + size_B)
         report(streamer, MAX2(address, store->address), store);
   }
}

void
mi_mem_fence(struct streamer *streamer, const struct command *command)
{
   if (FIELD(command, MI_MEM_FENCE, FenceType) == FENCE_MI_WRITE)
      streamer_complete_stores(streamer);
}
