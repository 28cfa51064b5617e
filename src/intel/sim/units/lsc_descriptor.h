/* SPDX-License-Identifier: MIT */

#pragma once

#include "compiler/brw_eu.h"
#include "eu/message.h"

/* All that Mesa's accessors ask about the device. The fields that we read are the same
 * on every platform.
 */
static const struct intel_device_info lsc_device = {.ver = 12, .verx10 = 125, .has_lsc = true};

#define LSC_FIELD(message, name) lsc_msg_desc_##name(&lsc_device, (message)->desc)

/* Whether its cache control sends a load to L3, or a store on to L3 at once. */
static inline bool
lsc_skips_l1(const struct eu_message *message)
{
   /* Xe2 has the same codes, and one more bit below them. */
   const unsigned control = GET_BITS(message->desc, 19, 17);
   if (lsc_opcode_is_store(LSC_FIELD(message, opcode)))
      return control >= LSC_CACHE_STORE_L1UC_L3UC && control <= LSC_CACHE_STORE_L1WT_L3WB;
   return control == LSC_CACHE_LOAD_L1UC_L3UC || control == LSC_CACHE_LOAD_L1UC_L3C;
}

/* A narrower scope leaves the L1 as it is. The source is LSC_FENCE.md of Intel's compiler. */
static inline void
lsc_fence(struct eu_thread *thread, const struct eu_message *message)
{
   port_fence_group(eu_port(thread), SPACE_GLOBAL);
   if (lsc_fence_msg_desc_scope(&lsc_device, message->desc) < LSC_FENCE_TILE)
      return;

   const enum lsc_flush_type type = lsc_fence_msg_desc_flush_type(&lsc_device, message->desc);
   if (type == LSC_FLUSH_TYPE_DISCARD)
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "a fence that discards writes is not implemented");
   port_fence(eu_port(thread), type == LSC_FLUSH_TYPE_EVICT || type == LSC_FLUSH_TYPE_CLEAN,
              type == LSC_FLUSH_TYPE_EVICT || type == LSC_FLUSH_TYPE_INVALIDATE);
   eu_linger_at_fence(thread);
}
