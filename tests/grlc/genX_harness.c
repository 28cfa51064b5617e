/* SPDX-License-Identifier: MIT */

#include "harness.h"

#include "genxml/gen_macros.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): genxml's hooks */
#define __gen_address_type                                       uint64_t
#define __gen_user_data                                          void
#define __gen_combine_address(data, location, address, low_bits) ((address) + (low_bits))
/* NOLINTEND(bugprone-reserved-identifier) */
#include "genxml/genX_pack.h"

#include "genX_grl_walker.h"

static void
dispatch(struct grl_batch *batch, const struct grl_dispatch *dispatch)
{
   const struct GENX(COMPUTE_WALKER) walker =
      grl_walker(batch, dispatch, 0, dispatch->arguments.address, dispatch->post_sync_address);
   uint32_t *dwords = batch->driver->emit(batch, GENX(COMPUTE_WALKER_length));
   if (dwords)
      GENX(COMPUTE_WALKER_pack)(NULL, dwords, &walker);
   batch->out_of_memory |= !dwords;
}

static void
flush(struct grl_batch *batch, enum grl_flush flush)
{
   const struct GENX(PIPE_CONTROL) control = {
      GENX(PIPE_CONTROL_header),
      .CommandStreamerStallEnable = true,
      .DCFlushEnable = flush == GRL_FLUSH_FOR_STREAMER,
   };
   uint32_t *dwords = batch->driver->emit(batch, GENX(PIPE_CONTROL_length));
   if (dwords)
      GENX(PIPE_CONTROL_pack)(NULL, dwords, &control);
   batch->out_of_memory |= !dwords;
}

void
genX(set_hooks)(struct grl_driver *driver)
{
   driver->dispatch = dispatch;
   driver->flush = flush;
}
