/* SPDX-License-Identifier: MIT */

/* What the recording of builds and of updates share. */

#pragma once

#include "grl_layout.h"

/* One of a call's builds or updates. */
struct grl_item {
   const struct grl_build *build;
   struct grl_shape shape;
   enum grl_builder builder; /* of a build */
};

/* The items are in the order of their builders. */
void grl_record_builds(struct grl_batch *batch, const struct grl_item *items, uint32_t count);

void grl_record_updates(struct grl_batch *batch, const struct grl_item *items, uint32_t count);

static inline void
grl_begin_phase(struct grl_batch *batch, enum grl_phase phase)
{
   if (batch->begin_phase)
      batch->begin_phase(batch, phase);
}

static inline enum grl_result
grl_batch_result(const struct grl_batch *batch)
{
   return batch->out_of_memory ? GRL_ERROR_OUT_OF_MEMORY : GRL_SUCCESS;
}

/* Check batch->out_of_memory before using the map. */
static inline struct grl_allocation
grl_allocate(struct grl_batch *batch, enum grl_memory memory, uint64_t count, uint64_t element_B)
{
   /* A kernel's load of a uniform word from a table fetches a whole register. */
   const uint64_t overfetch_B = memory == GRL_MEMORY_TABLE ? 64 : 0;
   const struct grl_allocation allocation =
      batch->driver->allocate(batch, memory, (count ? count : 1) * element_B + overfetch_B);
   batch->out_of_memory |= allocation.address == 0;
   return allocation;
}

/* A struct grl_spread in the making. */
struct grl_spreader {
   struct grl_spread spread;
   uint32_t *first_groups;
};

static inline struct grl_spreader
grl_spreader_create(struct grl_batch *batch, uint64_t items)
{
   const struct grl_allocation table =
      grl_allocate(batch, GRL_MEMORY_TABLE, items + 1, sizeof(uint32_t));
   return (struct grl_spreader){.spread.first_groups = table.address, .first_groups = table.map};
}

static inline void
grl_spreader_add(struct grl_spreader *spreader, uint32_t groups)
{
   struct grl_spread *spread = &spreader->spread;
   spreader->first_groups[spread->items++] = spread->groups;
   spread->groups += groups;
   spreader->first_groups[spread->items] = spread->groups;
}

static inline uint64_t
grl_count_geometries(const struct grl_item *items, uint32_t count)
{
   uint64_t geometries = 0;
   for (uint32_t i = 0; i < count; i++)
      geometries += items[i].build->info->geometryCount;
   return geometries;
}
