/* SPDX-License-Identifier: MIT */

#include "frame.h"

#include <math.h>
#include <string.h>

#include "util/rand_xor.h"

#include "base/fail.h"

#define UPDATES   400
#define BUILDS    40
#define INSTANCES 20000

struct size_range {
   uint32_t least_triangles, most_triangles;
   uint32_t most_geometries;
};

static const struct size_range updated_sizes = {500, 20000, 1};
static const struct size_range built_sizes = {100, 50000, 64};

/* The multiples of an irrational step cover the range evenly, however few are taken. */
static double
log_uniform(double least, double most, double step, uint32_t index)
{
   return least * pow(most / least, fmod(step * (index + 1), 1));
}

static uint32_t
piece_count(const struct frame *frame)
{
   return frame->updates + 2 * frame->builds;
}

static void *
append(void *array, size_t used_B, const void *more, size_t more_B)
{
   array = allocated(realloc(array, used_B + more_B));
   memcpy((char *)array + used_B, more, more_B);
   return array;
}

static struct frame_piece
add_piece(struct mesh *buffers, const struct mesh *piece, uint32_t geometry_count)
{
   const struct frame_piece added = {buffers->vertex_count, piece->vertex_count,
                                     buffers->triangle_count, piece->triangle_count,
                                     MIN2(geometry_count, piece->triangle_count)};

   buffers->vertices = append(buffers->vertices, buffers->vertex_count * sizeof(*piece->vertices),
                              piece->vertices, piece->vertex_count * sizeof(*piece->vertices));
   buffers->triangles =
      append(buffers->triangles, buffers->triangle_count * sizeof(*piece->triangles),
             piece->triangles, piece->triangle_count * sizeof(*piece->triangles));
   buffers->vertex_count += piece->vertex_count;
   buffers->triangle_count += piece->triangle_count;
   return added;
}

struct frame
frame_create(const struct mesh *mesh, uint32_t shrink)
{
   const double golden_ratio = (1 + sqrt(5)) / 2;
   struct frame frame = {
      .buffers.indexed = true,
      .updates = UPDATES / shrink,
      .builds = BUILDS / shrink,
      .instances = INSTANCES / shrink,
   };
   frame.pieces = ALLOCATE(struct frame_piece, piece_count(&frame));

   uint64_t state[2];
   s_rand_xorshift128plus(state, false);
   for (uint32_t i = 0; i < piece_count(&frame); i++) {
      const struct size_range *sizes = i < frame.updates ? &updated_sizes : &built_sizes;
      const double triangles =
         log_uniform(sizes->least_triangles, sizes->most_triangles, golden_ratio, i) / shrink;
      const double geometries = log_uniform(1, sizes->most_geometries + 1, M_SQRT2, i);

      struct mesh piece = mesh_piece(mesh, rand_xorshift128plus(state) % mesh->triangle_count,
                                     MIN2((uint32_t)triangles, mesh->triangle_count));
      frame.pieces[i] = add_piece(&frame.buffers, &piece, (uint32_t)geometries);
      mesh_finish(&piece);
   }
   return frame;
}

void
frame_finish(struct frame *frame)
{
   mesh_finish(&frame->buffers);
   free(frame->pieces);
}

struct preparation {
   struct builder *builder;
   const struct workload *workload;
   VkBuildAccelerationStructureFlagsKHR preference;
   VkAccelerationStructureGeometryKHR buffers;
};

static uint64_t
first_vertex_B(const struct frame_piece *piece)
{
   return piece->first_vertex * sizeof(float[3]);
}

static void
describe_piece(const struct preparation *p, struct call *call, uint32_t index, uint32_t piece_index)
{
   const struct frame *frame = p->workload->frame;
   const struct frame_piece *piece = &frame->pieces[piece_index];
   const VkBuildAccelerationStructureFlagsKHR use =
      piece_index < frame->updates ? ALLOW_UPDATE : ALLOW_COMPACTION;

   VkAccelerationStructureGeometryKHR geometry = p->buffers;
   geometry.geometry.triangles.vertexData.deviceAddress += first_vertex_B(piece);
   geometry.geometry.triangles.maxVertex = piece->vertex_count - 1;

   builder_describe(p->builder, call, index, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
                    piece->geometry_count, p->preference | use);
   for (uint32_t g = 0, first = 0; g < piece->geometry_count; g++) {
      const uint32_t end = (g + 1) * piece->triangle_count / piece->geometry_count;
      call->geometries[index][g] = geometry;
      call->ranges[index][g] =
         mesh_range(&frame->buffers, piece->first_triangle + first, end - first);
      first = end;
   }
}

static void
run_beforehand(const struct preparation *p, struct call *call, const struct step *steps,
               uint32_t step_count)
{
   if (p->workload->is_only_recorded)
      return;
   builder_record_steps(p->builder, call, 0, steps, step_count);
   p->builder->run(p->builder);
}

/* Builds the sources of the copies, as an earlier frame would, and sizes the copies by them. */
static const struct call *
build_sources(const struct preparation *p, struct call *copies, uint32_t first_copy)
{
   const uint32_t count = p->workload->frame->builds;
   struct call *sources = builder_create_call(p->builder, count);
   for (uint32_t i = 0; i < count; i++)
      describe_piece(p, sources, i, first_copy + i);
   builder_allocate(p->builder, sources);

   const struct step steps[] = {{STEP_BUILD, 0, count}, {STEP_BARRIER}, {STEP_QUERY, 0, count}};
   run_beforehand(p, sources, steps, ARRAY_SIZE(steps));
   if (p->workload->is_only_recorded)
      return sources;

   uint64_t *sizes_B = builder_read_answers(p->builder, sources);
   for (uint32_t i = 0; i < count; i++) {
      if (!sizes_B[i])
         fail("%s: the query of a structure's compacted size gave 0", p->workload->name);
      copies->sizes[first_copy + i] =
         (VkAccelerationStructureBuildSizesInfoKHR){.accelerationStructureSize = sizes_B[i]};
   }
   free(sizes_B);
   return sources;
}

static void
move_updated_vertices(const struct preparation *p, struct call *call)
{
   const struct frame *frame = p->workload->frame;
   const uint64_t moved =
      p->builder->upload(p->builder, builder_keep(p->builder, moved_vertices(&frame->buffers)),
                         first_vertex_B(&frame->pieces[frame->updates]));

   for (uint32_t i = 0; i < frame->updates; i++) {
      call->geometries[i]->geometry.triangles.vertexData.deviceAddress =
         moved + first_vertex_B(&frame->pieces[i]);
   }
}

struct call *
frame_prepare(struct builder *builder, const struct workload *workload,
              VkBuildAccelerationStructureFlagsKHR preference)
{
   const struct frame *frame = workload->frame;
   const uint32_t first_copy = frame->updates + frame->builds, top = piece_count(frame);
   struct call *call = builder_create_call(builder, top + 1);
   const struct preparation p = {builder, workload, preference,
                                 builder_upload_mesh(builder, call, &frame->buffers)};

   const struct workload strewn = {.mesh = workload->mesh, .instance_count = frame->instances};
   VkAccelerationStructureInstanceKHR *instances =
      builder_keep(builder, workload_instances(&strewn, 0, false));
   for (uint32_t i = 0; i < top; i++)
      describe_piece(&p, call, i, i);
   builder_describe_instances(builder, call, top, instances, frame->instances, PREFER_FAST_BUILD);

   builder_get_sizes(builder, call);
   const struct call *sources = build_sources(&p, call, first_copy);
   builder_create_structures(builder, call);

   /* Only now do the instances have something to point to. */
   for (uint32_t bottom = 0; bottom < top; bottom++) {
      for (uint32_t i = bottom; i < frame->instances; i += top)
         instances[i].accelerationStructureReference = call->structures[bottom];
   }
   call->geometries[top]->geometry.instances.data.deviceAddress =
      builder->upload(builder, instances, frame->instances * sizeof(*instances));

   run_beforehand(&p, call, &(struct step){STEP_BUILD, 0, frame->updates}, 1);
   move_updated_vertices(&p, call);

   /* Vulkan wants a barrier between a build and its query. */
   const struct step steps[] = {
      {workload->has_call_each ? STEP_BUILD_EACH : STEP_BUILD, 0, first_copy},
      {STEP_COMPACT, first_copy, frame->builds, sources},
      {STEP_BARRIER},
      {STEP_QUERY, frame->updates, frame->builds},
      {STEP_BUILD, top, 1},
   };
   builder_record_steps(builder, call, frame->updates, steps, ARRAY_SIZE(steps));
   return call;
}
