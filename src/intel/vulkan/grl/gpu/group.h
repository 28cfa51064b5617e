/* SPDX-License-Identifier: MIT */

/* What a group may have, and how it finds its share of a dispatch. */

#pragma once

#include "grl_job.h"
#include "portable.h"

#define ASSERT_RANGE(value, least, most, reason) \
   _Static_assert((value) >= (least), reason);   \
   _Static_assert((value) <= (most), reason)

#define ASSERT_GROUP(size)                                                           \
   ASSERT_RANGE(size, LANES, 1024, "a group has from a sub-group to 1,024 threads"); \
   _Static_assert((size) % LANES == 0, "a group consists of whole sub-groups")

ASSERT_GROUP(GRL_FLAT_GROUP);

/* What NVIDIA's OpenCL gives a group; Intel's GPUs have more. */
#define ASSERT_LOCAL(bytes) \
   _Static_assert((bytes) <= 48 * 1024, "a group has 48 KiB of local memory")

struct share {
   uint item;
   uint group; /* counted from the item's first */
};

/* A dispatch's groups are shared among items, such as jobs or geometries. */
INLINE struct share
find_share(GRL_TABLE(uint) first_groups, uint items)
{
   /* Of items that start at one group, all but the last are empty. */
   uint low = 0, high = items, first_group = 0;
   while (high - low > 1) {
      const uint middle = (low + high) / 2;
      const uint start = first_groups[middle];
      const bool started = start <= group_id();
      first_group = started ? start : first_group;
      low = started ? middle : low;
      high = started ? high : middle;
   }

   struct share share;
   share.item = low;
   share.group = group_id() - first_group;
   return share;
}

INLINE uint
groups_of(GRL_TABLE(uint) first_groups, struct share share)
{
   return first_groups[share.item + 1] - first_groups[share.item];
}
