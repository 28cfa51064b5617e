/* SPDX-License-Identifier: MIT */

#pragma once

#include "grl_shared.h"

#define SMALL_GROUP_SIZE 32

/* Ends in padding. */
struct small_pair {
   uint64_t wide;
   uint32_t narrow;
};

struct small_link {
   GRL_POINTER(const struct small_link) next;
   uint64_t value;
};

struct small_state {
   uint32_t count;
   uint32_t passes;
};
