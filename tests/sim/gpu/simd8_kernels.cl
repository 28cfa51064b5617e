/* SPDX-License-Identifier: MIT */

#include "eu_functions.h"

#undef LANES
#define LANES 8

KERNEL(GROUP_SIZE) cases8(global uint *in, global uint *out)
{
   compute_cases(in, out);
}

KERNEL(GROUP_SIZE) diverge8(global uint *in, global uint *out)
{
   diverge_and_share(in, out);
}
