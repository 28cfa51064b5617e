/* SPDX-License-Identifier: MIT */

/* The built-in inputs, all made of the bunny. */

#pragma once

#include "frame.h"

enum input {
   INPUT_PIECE_100,
   INPUT_PIECE_1000,
   INPUT_PIECE_10000,
   INPUT_BUNNY,
   INPUT_SUBDIVIDED,
   INPUT_GRID,
   INPUT_SLICES,
   INPUT_TLAS_1000,
   INPUT_TLAS_20000,
   INPUT_TLAS,
   INPUT_FRAME,
   INPUT_FRAME_CALLS,
   INPUT_RECORDING, /* has no workload of its own */
   INPUT_COUNT,
};

extern const char *const input_names[INPUT_COUNT];

/* Each is made when first needed. */
struct inputs {
   struct mesh meshes[INPUT_COUNT];
   struct frame frame;
   uint32_t frame_shrink;
};

struct inputs inputs_create(uint32_t frame_shrink);
void inputs_finish(struct inputs *inputs);

struct workload input_workload(struct inputs *inputs, enum input input);
