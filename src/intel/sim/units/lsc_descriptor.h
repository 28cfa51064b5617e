/* SPDX-License-Identifier: MIT */

/* The descriptor of a message to the load and store cache (LSC), typed or not. */

#pragma once

#include "compiler/brw_eu.h"
#include "eu/message.h"

/* All that Mesa's accessors ask about the device. The fields that we read are the same
 * on every platform.
 */
static const struct intel_device_info lsc_device = {.ver = 12, .verx10 = 125, .has_lsc = true};

#define LSC_FIELD(message, name) lsc_msg_desc_##name(&lsc_device, (message)->desc)

/* 0 is the default. Xe2 has the same codes, and one more bit below them. */
static inline unsigned
lsc_cache_control(const struct eu_message *message)
{
   return GET_BITS(message->desc, 19, 17);
}

/* Whether its cache control sends a load to L3, or a store on to L3 at once. */
static inline bool
lsc_skips_l1(const struct eu_message *message)
{
   const unsigned control = lsc_cache_control(message);
   if (lsc_opcode_is_store(LSC_FIELD(message, opcode)))
      return control >= LSC_CACHE_STORE_L1UC_L3UC && control <= LSC_CACHE_STORE_L1WT_L3WB;
   return control == LSC_CACHE_LOAD_L1UC_L3UC || control == LSC_CACHE_LOAD_L1UC_L3C;
}
