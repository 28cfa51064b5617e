/* SPDX-License-Identifier: MIT */

#pragma once

#include "util/u_debug.h"

#include "grl_driver.h"

/* The switches that GRL_DEBUG lists, for grl_batch::debug. */
static inline uint32_t
grl_debug_from_environment(void)
{
   static const struct debug_control switches[] = {
      {"safe-waits", GRL_DEBUG_SAFE_WAITS}, {"flush-l3", GRL_DEBUG_FLUSH_L3},
      {"lines", GRL_DEBUG_SOURCE_LINES},    {"sah", GRL_DEBUG_FORCE_SAH},
      {"fast", GRL_DEBUG_FORCE_FAST},       {"best", GRL_DEBUG_FORCE_BEST},
      {"stages", GRL_DEBUG_STAGES},         {NULL, 0},
   };
   return parse_debug_string(os_get_option("GRL_DEBUG"), switches);
}
