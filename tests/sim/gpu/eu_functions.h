/* SPDX-License-Identifier: MIT */

/* What kernels of every width do. */

#pragma once

#include "eu_cases.h"
#include "portable.h"

INLINE void
compute_cases(global uint *in, global uint *out)
{
   const uint a = in[2 * get_global_id(0)], b = in[2 * get_global_id(0) + 1];
   const float x = as_float(a), y = as_float(b);
   out += get_global_id(0) * EU_CASE_SLOTS;
#define STORE(expression, ...) *(volatile global uint *)out++ = (uint)(expression);
   EU_CASES(STORE, STORE)
}

/* Lanes leave a loop by every way, and come together again for the sub-group's work. */
INLINE void
diverge_and_share(global uint *in, global uint *out)
{
   uint value = in[get_global_id(0)] % 1000, steps = 0;
   while (value > 1) {
      steps++;
      if (value % 2 == 0) {
         value /= 2;
         continue;
      }
      if (value == 5)
         break;
      value = 3 * value + 1;
   }

   out += 5 * get_global_id(0);
   out[0] = steps;
   out[1] = sub_group_scan_exclusive_add(steps);
   out[2] = sub_group_reduce_max(steps);
   out[3] = intel_sub_group_ballot(steps % 2);
   out[4] = intel_sub_group_shuffle(steps, steps % get_max_sub_group_size());
}
