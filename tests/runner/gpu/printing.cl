/* SPDX-License-Identifier: MIT */

#include "portable.h"

KERNEL(32) greet(uint number)
{
   if (local_id() == 17)
      printf("lane %u has %u, %.1f and %s\n", local_id(), number, 0.5f * number, "words");
}

KERNEL(32) part(uint number)
{
   if (local_id() == 0)
      printf("%x\n", number);
}
