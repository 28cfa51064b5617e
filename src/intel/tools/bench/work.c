/* SPDX-License-Identifier: MIT */

#include "work.h"

#include "base/fail.h"
#include "frame.h"
#include "scene/replay.h"

const char *const work_names[WORK_COUNT] = {"sah",  "fast",        "update",
                                            "best", "fast-update", "captured"};

const VkBuildAccelerationStructureFlagsKHR work_flags[WORK_COUNT] = {
   [WORK_FAST] = PREFER_FAST_BUILD,
   [WORK_UPDATE] = ALLOW_UPDATE,
   [WORK_BEST] = PREFER_FAST_TRACE,
   [WORK_FAST_UPDATE] = PREFER_FAST_BUILD | ALLOW_UPDATE,
};

static bool
is_update(enum work work)
{
   return work_flags[work] & ALLOW_UPDATE;
}

static struct call *
prepare_triangles(struct builder *builder, const struct workload *workload, enum work work)
{
   const struct mesh *mesh = workload->mesh;
   const uint32_t count = MAX2(workload->slice_count, 1);
   const uint32_t triangles =
      workload->slice_count ? workload->slice_triangles : mesh->triangle_count;
   struct call *call = builder_create_call(builder, count);
   const VkAccelerationStructureGeometryKHR geometry = builder_upload_mesh(builder, call, mesh);

   call->input_B = call->input_B * count * triangles / mesh->triangle_count;
   for (uint32_t i = 0; i < count; i++) {
      builder_describe(builder, call, i, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, 1,
                       work_flags[work]);
      *call->geometries[i] = geometry;
      *call->ranges[i] = mesh_range(mesh, i * triangles, triangles);
   }
   builder_allocate(builder, call);
   builder_record_build(builder, call);
   if (!is_update(work))
      return call;

   builder->run(builder);
   const uint64_t moved = builder->upload(builder, builder_keep(builder, moved_vertices(mesh)),
                                          mesh->vertex_count * sizeof(*mesh->vertices));
   for (uint32_t i = 0; i < count; i++)
      call->geometries[i]->geometry.triangles.vertexData.deviceAddress = moved;
   builder_record_update(builder, call);
   return call;
}

/* Keeps the instances until the release. */
static struct call *
prepare_instances(struct builder *builder, VkAccelerationStructureInstanceKHR *instances,
                  uint32_t count, enum work work)
{
   struct call *call = builder_create_call(builder, 1);

   builder_describe_instances(builder, call, 0, builder_keep(builder, instances), count,
                              work_flags[work]);
   builder_allocate(builder, call);
   builder_record_build(builder, call);
   return call;
}

struct call *
builder_prepare_top(struct builder *builder, const struct call *bottom)
{
   VkAccelerationStructureInstanceKHR *instances =
      ALLOCATE(VkAccelerationStructureInstanceKHR, bottom->count);
   for (uint32_t i = 0; i < bottom->count; i++) {
      instances[i] = (VkAccelerationStructureInstanceKHR){
         .transform.matrix = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
         .mask = 0xff,
         .accelerationStructureReference = bottom->structures[i],
      };
   }
   const bool best = bottom->infos->flags & PREFER_FAST_TRACE;
   return prepare_instances(builder, instances, bottom->count, best ? WORK_BEST : WORK_SAH);
}

/* Returns the count. A compacted copy stands for its source. */
static uint32_t
list_captured(const struct workload *workload, bool updates, struct captured **list)
{
   struct capture *capture = workload->capture;
   uint32_t count = 0;

   for (uint32_t i = 0; i < capture->count; i++) {
      struct captured *captured = &capture->structures[i];
      const struct captured *origin = captured_origin(captured);
      const bool wanted =
         workload->top
            ? captured == workload->top && origin
            : !captured->event.top_level && captured->end == STILL_LIVE && !captured->was_compacted;

      if (wanted && replay_can_build(capture, captured) &&
          (!updates || (origin && origin->event.kind == GRL_EVENT_UPDATE)))
         list[count++] = captured;
   }
   return count;
}

static uint32_t
captured_primitives(const struct workload *workload, bool updates)
{
   struct captured **list = ALLOCATE(struct captured *, workload->capture->count);
   const uint32_t count = list_captured(workload, updates, list);
   uint64_t primitives = 0;

   for (uint32_t i = 0; i < count; i++) {
      const struct captured *origin = captured_origin(list[i]);
      if (!origin)
         primitives += list[i]->validation.header.primitive_count;
      for (uint32_t g = 0; origin && g < origin->event.geometry_count; g++)
         primitives += origin->event.geometries[g].count;
   }
   free(list);
   return MIN2(primitives, UINT32_MAX);
}

uint32_t
work_primitives(const struct workload *workload, enum work work)
{
   if (workload->capture)
      return work == WORK_FAST_UPDATE ? 0 : captured_primitives(workload, work == WORK_UPDATE);
   if (work == WORK_CAPTURED)
      return 0;

   const struct frame *frame = workload->frame;
   if (frame)
      return is_update(work) ? 0 : frame->buffers.triangle_count + frame->instances;
   return workload_primitives(workload);
}

static struct call *
prepare_captured(struct builder *builder, const struct workload *workload, enum work work)
{
   struct captured **list =
      builder_keep(builder, ALLOCATE(struct captured *, workload->capture->count));
   const bool updates = work == WORK_UPDATE;
   struct replay replay = replay_create(builder, workload->capture);

   replay.overrides_preference = work != WORK_CAPTURED && !updates;
   replay.preference = work_flags[work];
   replay.hides_aabbs = workload->is_for_rays;
   return replay_record(&replay, list, list_captured(workload, updates, list), updates);
}

struct call *
builder_prepare(struct builder *builder, const struct workload *workload, enum work work)
{
   if (workload->capture)
      return prepare_captured(builder, workload, work);
   if (workload->frame)
      return frame_prepare(builder, workload, work_flags[work]);

   const uint32_t count = workload->instance_count;
   if (!count)
      return prepare_triangles(builder, workload, work);

   const uint64_t bottom =
      prepare_triangles(builder, workload, workload->is_for_rays ? work : WORK_SAH)->structures[0];
   builder->run(builder);
   struct call *call =
      prepare_instances(builder, workload_instances(workload, bottom, false), count, work);
   if (!is_update(work))
      return call;

   builder->run(builder);
   const void *moved = builder_keep(builder, workload_instances(workload, bottom, true));
   (*call->geometries)->geometry.instances.data.deviceAddress =
      builder->upload(builder, moved, call->input_B);
   builder_record_update(builder, call);
   return call;
}
