/* SPDX-License-Identifier: MIT */

/* Reading the binary tree and its plans. */

#pragma once

#include "render_math.h"

#define PLAN_LEAF        1
#define PLAN_CHOICE_BITS 3

INLINE uint
choice_shift(uint slots)
{
   return 1 + PLAN_CHOICE_BITS * (slots - 2);
}

INLINE bool
is_leaf(uint child)
{
   return child & GRL_LEAF_BIT;
}

struct box {
   float3 lower;
   float3 upper;
};

INLINE struct box
child_box(global const struct cwbvh_encoder *encoder, uint child)
{
   if (is_leaf(child)) {
      global const struct grl_leaf *leaf = &encoder->tree.leaves[child & ~GRL_LEAF_BIT];
      return (struct box){vload3(0, leaf->lower), vload3(0, leaf->upper)};
   }
   global const struct grl_box *box = &encoder->tree.node_boxes[child];
   return (struct box){vload3(0, box->lower), vload3(0, box->upper)};
}
