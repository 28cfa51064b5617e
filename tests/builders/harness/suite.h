/* SPDX-License-Identifier: MIT */

#pragma once

#include "reference.h"

/* Too many primitives for the one-group path, which all builders share. */
#define CROWD 700

enum variants {
   EVERY_SEED,   /* under every builder */
   EACH_BUILDER, /* under the first seed: for what takes long */
   ONE_BUILDER,  /* under every seed: for what chooses its own builder, or needs none */
   ONCE,
};

struct test {
   const char *name;
   void (*run)(struct gpu *gpu);
   enum variants variants;
};

#define TEST(function, variants)    \
   {                                \
#function, function, variants \
   }

/* Each ends with an empty entry. */
extern const struct test batch_tests[], best_tests[], scale_tests[], top_level_tests[],
   command_tests[], copy_tests[], fixture_tests[], geometry_tests[], hard_input_tests[],
   instance_tests[], property_tests[], quality_tests[], ray_tests[], size_tests[], stage_tests[],
   layout_tests[], budget_tests[], game_input_tests[], update_tests[], validator_tests[];
