/* SPDX-License-Identifier: MIT */

/* The fast builder's radix sort. */

#pragma once

#include "grl_job.h"

#define GRL_SORT_DIGIT_BITS 8
#define GRL_SORT_PASSES     ((32 + GRL_SORT_DIGIT_BITS - 1) / GRL_SORT_DIGIT_BITS)
#define GRL_SORT_DIGITS     (1 << GRL_SORT_DIGIT_BITS)
#define GRL_SORT_TILE       2048

/* Sorted leaves for each group that orders those with equal codes. */
#define GRL_LEAVES_A_TIE_GROUP 1024

/* For each pass, a word for each digit. */
struct grl_digit_counts {
   uint32_t passes[GRL_SORT_PASSES][GRL_SORT_DIGITS];
};

/* A job's builder_state. A struct grl_digit_counts follows for each tile. */
struct grl_sort_state {
   uint32_t tiles_taken[GRL_SORT_PASSES];
   struct grl_digit_counts totals;
   uint32_t tie_count;
   uint32_t pad[3];
};
GRL_ASSERT_SIZE(grl_sort_state, 4 * GRL_SORT_PASSES * (1 + GRL_SORT_DIGITS) + 16);
