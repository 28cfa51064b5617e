/* SPDX-License-Identifier: MIT */

#pragma once

#include "grl_shared.h"

#define LANES_GROUP_SIZE 64

/* What one work-item got from each function of portable.h. */
struct lanes_result {
   uint32_t lanes;
   uint32_t lane;
   uint32_t odd_votes;
   uint32_t odd_rank;
   uint32_t of_next_lane;
   uint32_t sum;
   uint32_t sum_below;
   uint32_t of_mirrored_lane;
};
