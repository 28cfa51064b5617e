/* SPDX-License-Identifier: MIT */

/* Which stages the builds of each builder go through. */

#include "gpu/grl_best.h"
#include "grl_stages.h"

void
grl_record_builds(struct grl_batch *batch, const struct grl_item *items, uint32_t count)
{
   struct grl_jobs jobs[GRL_BUILDERS] = {0};
   bool all_small = !(batch->debug & GRL_DEBUG_STAGES);
   for (uint32_t i = count; i-- > 0;) {
      jobs[items[i].builder].first = i;
      jobs[items[i].builder].count++;
      all_small &= items[i].shape.max_primitives <= GRL_SMALL_PRIMITIVES;
   }

   const struct grl_jobs best = jobs[GRL_BUILDER_BEST];
   const uint32_t top_down_count = jobs[GRL_BUILDER_SAH].count + best.count;
   const struct grl_run run = grl_describe_run(batch, items, count);
   if (batch->out_of_memory)
      return;

   if (all_small) {
      grl_stage_small(&run);
      return;
   }

   grl_stage_leaves(&run);
   if (best.count > 0)
      grl_stage_rework(&run, best);
   if (top_down_count > 0)
      grl_stage_sah(&run, top_down_count);
   if (best.count > 0) {
      grl_stage_reinsert(&run, best);
      grl_stage_plan(&run, best, GRL_CROWN_NODES / 2);
   }
   if (jobs[GRL_BUILDER_FAST].count > 0)
      grl_stage_fast(&run, jobs[GRL_BUILDER_FAST]);
   grl_stage_collapse(&run);
   grl_stage_finish(&run);
}
