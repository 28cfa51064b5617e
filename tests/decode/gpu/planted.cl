/* SPDX-License-Identifier: MIT */

#include "portable.h"

KERNEL(32)
fill(global uint *values, uint first, uint value)
{
   values[first + group_id() * 32 + local_id()] = value;
}
