/* SPDX-License-Identifier: MIT */

#include "inputs.h"

#define GRID_SIDE       3
#define SLICES          1000
#define SLICE_TRIANGLES 1000

const char *const input_names[INPUT_COUNT] = {
   "piece-100", "piece-1000", "piece-10000", "bunny", "subdivided",  "grid",      "slices",
   "tlas-1000", "tlas-20000", "tlas",        "frame", "frame-calls", "recording",
};

static const uint32_t triangles[INPUT_COUNT] = {
   [INPUT_PIECE_100] = 100,
   [INPUT_PIECE_1000] = 1000,
   [INPUT_PIECE_10000] = 10000,
};

static const uint32_t instances[INPUT_COUNT] = {
   [INPUT_TLAS_1000] = 1000,
   [INPUT_TLAS_20000] = 20000,
   [INPUT_TLAS] = 100000,
};

struct inputs
inputs_create(uint32_t frame_shrink)
{
   return (struct inputs){
      .meshes[INPUT_BUNNY] = mesh_load(BUNNY_PATH),
      .frame_shrink = frame_shrink,
   };
}

void
inputs_finish(struct inputs *inputs)
{
   frame_finish(&inputs->frame);
   for (unsigned i = 0; i < INPUT_COUNT; i++)
      mesh_finish(&inputs->meshes[i]);
}

static const struct mesh *
get_subdivided(struct inputs *inputs)
{
   struct mesh *mesh = &inputs->meshes[INPUT_SUBDIVIDED];
   if (!mesh->triangle_count) {
      struct mesh once = subdivided_mesh(&inputs->meshes[INPUT_BUNNY]);
      *mesh = subdivided_mesh(&once);
      mesh_finish(&once);
   }
   return mesh;
}

static const struct mesh *
get_mesh(struct inputs *inputs, enum input input)
{
   struct mesh *mesh = &inputs->meshes[input], *bunny = &inputs->meshes[INPUT_BUNNY];
   if (mesh->triangle_count)
      return mesh;

   if (input == INPUT_SUBDIVIDED || input == INPUT_SLICES)
      return get_subdivided(inputs);

   if (triangles[input])
      *mesh = mesh_piece(bunny, 0, triangles[input]);
   else if (input == INPUT_GRID)
      *mesh = grid_of_meshes(get_subdivided(inputs), GRID_SIDE);
   else
      return bunny;
   return mesh;
}

struct workload
input_workload(struct inputs *inputs, enum input input)
{
   struct workload workload = {input_names[input], get_mesh(inputs, input),
                               .instance_count = instances[input]};
   if (input == INPUT_SLICES) {
      workload.slice_count = SLICES;
      workload.slice_triangles = SLICE_TRIANGLES;
   } else if (input == INPUT_FRAME || input == INPUT_FRAME_CALLS) {
      if (!inputs->frame.pieces)
         inputs->frame = frame_create(workload.mesh, inputs->frame_shrink);
      workload.frame = &inputs->frame;
      workload.has_call_each = input == INPUT_FRAME_CALLS;
   }
   return workload;
}
