/* SPDX-License-Identifier: MIT */

/* Calls that Vulkan forbids and games make. Every buffer has the size of a query, and guard bytes.
 */

#include "harness/suite.h"

static const VkGeometryTypeKHR types[] = {
   VK_GEOMETRY_TYPE_TRIANGLES_KHR,
   VK_GEOMETRY_TYPE_AABBS_KHR,
   VK_GEOMETRY_TYPE_INSTANCES_KHR,
};
static const uint32_t counts[] = {1, 3, 40, CROWD};

static struct structure *
unit_triangle(struct gpu *gpu)
{
   struct geometry *triangle = new_triangles(gpu);

   add_vertex(triangle, 0, 0, 0);
   add_vertex(triangle, 1, 0, 0);
   add_vertex(triangle, 0, 1, 0);
   add_corners(triangle, 0, 1, 2);
   return build_geometry(triangle, 0);
}

/* Primitive i is at x = i. Triangles make a strip, so that they pair. */
static struct geometry *
row(struct gpu *gpu, VkGeometryTypeKHR type, uint32_t count, float z)
{
   struct geometry *geometry = new_geometry(gpu, type);
   struct structure *target = type == VK_GEOMETRY_TYPE_INSTANCES_KHR ? unit_triangle(gpu) : NULL;

   for (uint32_t i = 0; type == VK_GEOMETRY_TYPE_TRIANGLES_KHR && i < count + 2; i++)
      add_vertex(geometry, i - 0.75f, i % 2 ? 0.5f : 0, z);
   for (uint32_t i = 0; i < count; i++) {
      if (type == VK_GEOMETRY_TYPE_TRIANGLES_KHR)
         add_corners(geometry, i, i + 1, i + 2);
      else if (type == VK_GEOMETRY_TYPE_AABBS_KHR)
         add_aabb(geometry, (VkAabbPositionsKHR){i + 0.2f, 0, z, i + 0.3f, 1, z});
      else
         add_instance(geometry, target, translation(i, 0, z));
   }
   return geometry;
}

/* An AABB is hit at its least z, if the ray runs through it. */
static bool
accept_box(void *context, const struct host_ray *ray, struct host_hit *candidate)
{
   const struct geometry *boxes =
      ((const struct structure *)context)->geometries[candidate->geometry];
   if (!candidate->procedural)
      return true;

   expect(candidate->primitive < boxes->count, "AABB %u is offered", candidate->primitive);
   const VkAabbPositionsKHR *box = aabb_at(boxes, candidate->primitive);
   candidate->t = box->minZ - ray->origin[2];
   return box->minX <= ray->origin[0] && ray->origin[0] <= box->maxX;
}

/* That the first primitives of a row are at that height, and that no ray meets the others. */
static void
expect_row(struct structure *structure, uint32_t present, uint32_t count, float z)
{
   const struct host_memory memory = gpu_memory(structure->gpu);
   struct host_tracer tracer = {&memory, accept_box, structure};
   struct validation validation;

   expect(validate_structure(stored_bytes(structure), structure->size_B, NULL, &validation), "%s",
          validation.error);
   for (uint32_t i = 0; i < count; i++) {
      const struct host_ray ray = ray_from(i + 0.25, 0.25, -1, 0, 0, 1);
      const struct host_hit hit = host_trace(&tracer, structure->address, &ray);

      expect(hit.found == (i < present), "of %u, %u are left, but %u is%s hit", count, present, i,
             hit.found ? "" : " not");
      if (hit.found) {
         assert_int_equal(hit.instance + hit.primitive, i);
         assert_float_equal(hit.t, z + 1, 1e-5);
      }
   }
}

/* The sizes are those of the counts that the structure has now in max_counts. */
static struct grl_build
prepare_move(struct structure *structure, uint32_t count, float z, bool elsewhere)
{
   const struct structure source = *structure;

   structure->geometries[0] = row(structure->gpu, source.geometries[0]->type, count, z);
   structure->address = elsewhere ? 0 : source.address;
   struct grl_build job = prepare_update(structure, &source);
   job.destination_B = structure->size_B;
   return job;
}

static void
move(struct structure *structure, uint32_t count, float z, bool elsewhere)
{
   const struct grl_build job = prepare_move(structure, count, z, elsewhere);

   record_builds(structure->gpu, &job, 1);
   gpu_run(structure->gpu);
}

static void
for_every_row(struct gpu *gpu, void (*run)(struct geometry *geometry, bool elsewhere))
{
   for (unsigned type = 0; type < ARRAY_SIZE(types); type++) {
      for (unsigned i = 0; i < 2 * ARRAY_SIZE(counts); i++) {
         run(row(gpu, types[type], counts[i / 2], 0), i % 2);
         gpu_reset(gpu);
      }
   }
}

static void
drop_the_flag(struct geometry *geometry, bool elsewhere)
{
   struct structure *structure = build_geometry(geometry, UPDATABLE);
   const struct grl_build job = prepare_move(structure, geometry->count, 1, elsewhere);

   /* A query without the flag asks for no scratch. */
   structure->info.flags &= ~UPDATABLE;
   gpu_free(geometry->gpu, structure->scratch);
   record_builds(geometry->gpu, &job, 1);
   gpu_run(geometry->gpu);
   expect_row(structure, geometry->count, geometry->count, 1);
}

static void
update_without_the_flag(struct gpu *gpu)
{
   for_every_row(gpu, drop_the_flag);
}

static void
toggle_the_flag(struct geometry *geometry, bool asked_with_it)
{
   struct gpu *gpu = geometry->gpu;
   struct structure *structure = new_structure(gpu, &geometry, 1, asked_with_it ? UPDATABLE : 0);
   struct grl_build job = prepare_build(structure);
   const struct grl_binary_tree sized_tree = grl_get_binary_tree(&job);

   structure->info.flags ^= UPDATABLE;
   job.destination_B = structure->size_B;
   if (!asked_with_it)
      assert_int_equal(grl_get_binary_tree(&job).nodes, sized_tree.nodes);
   record_builds(gpu, &job, 1);
   gpu_run(gpu);
   expect_row(structure, geometry->count, geometry->count, 0);
}

static void
sizes_asked_with_the_other_flag(struct gpu *gpu)
{
   for_every_row(gpu, toggle_the_flag);
}

/* At this count, the room for cut triangles is more than that for updates. */
static void
the_shape_without_the_flag_may_be_larger(struct gpu *gpu)
{
   const VkBuildAccelerationStructureFlagsKHR best =
      VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR;
   struct geometry *row = new_triangles(gpu);

   while (row->count < 64)
      add_triangle_at(row, row->count, 0, 0, 1);
   struct structure *structure = new_structure(gpu, &row, 1, best | UPDATABLE);
   struct grl_build job = prepare_build(structure);
   const struct grl_binary_tree sized_tree = grl_get_binary_tree(&job);

   structure->info.flags ^= UPDATABLE;
   assert_int_not_equal(grl_get_binary_tree(&job).nodes, sized_tree.nodes);
   job.destination_B = structure->size_B;
   assert_int_equal(grl_get_binary_tree(&job).nodes, sized_tree.nodes);
}

static void
update_anyway(struct geometry *geometry, bool elsewhere)
{
   struct structure *structure = build_geometry(geometry, 0);

   move(structure, geometry->count, 0, elsewhere);
   expect_row(structure, geometry->count, geometry->count, 0);
}

static void
update_of_what_is_not_updatable(struct gpu *gpu)
{
   for_every_row(gpu, update_anyway);
}

static void
shrink_and_grow(struct geometry *geometry, bool elsewhere)
{
   const uint32_t count = geometry->count, steps[] = {count - 1, 0, count / 3, count};
   struct structure *structure = build_geometry(geometry, UPDATABLE);

   for (unsigned i = 0; i < ARRAY_SIZE(steps); i++) {
      /* In place, the scratch is no larger than the new count needs. */
      structure->max_counts[0] = elsewhere ? count : steps[i];
      structure->indirect = elsewhere && i == 2;
      move(structure, steps[i], 1 + i, elsewhere);
      expect_row(structure, steps[i], count, 1 + i);
   }
   check(structure);

   structure->max_counts[0] = count + 2;
   move(structure, count + 2, 7, elsewhere);
   expect_row(structure, count, count + 2, 7);
}

static void
update_with_another_count(struct gpu *gpu)
{
   for_every_row(gpu, shrink_and_grow);
}

static void
updates_with_other_counts_in_one_call(struct gpu *gpu)
{
   struct structure *structures[6];
   struct grl_build jobs[ARRAY_SIZE(structures)];

   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      struct geometry *const parts[] = {row(gpu, types[i % 3], CROWD, 0),
                                        row(gpu, types[i % 2], 9, 0)};
      structures[i] = build(new_structure(gpu, parts, i < 2 ? 2 : 1, UPDATABLE));
   }
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++) {
      structures[i]->info.geometryCount = 1;
      jobs[i] = prepare_move(structures[i], i == 3 ? CROWD : 101 * i + 1, 2, i % 2 && i > 2);
   }
   record_builds(gpu, jobs, ARRAY_SIZE(jobs));
   gpu_run(gpu);
   for (unsigned i = 0; i < ARRAY_SIZE(structures); i++)
      expect_row(structures[i], i == 3 ? CROWD : 101 * i + 1, CROWD, 2);
}

static void
shrink_into_less_room(struct geometry *geometry, bool updatable)
{
   struct structure *structure = build_geometry(geometry, updatable ? UPDATABLE : 0);
   const uint64_t source_B = structure->validation.header.size_B;

   structure->max_counts[0] = 1;
   const struct grl_build job = prepare_move(structure, 1, 0, true);
   record_builds(structure->gpu, &job, 1);
   gpu_run(structure->gpu);
   if (source_B > structure->size_B)
      expect_row(structure, 0, geometry->count, 0);
   else
      expect_row(structure, 1, 1, 0);
}

static void
update_into_too_little_room(struct gpu *gpu)
{
   for_every_row(gpu, shrink_into_less_room);
}

static void
hidden_instance_of_a_freed_structure(struct gpu *gpu)
{
   for (unsigned i = 0; i < 2 * ARRAY_SIZE(counts); i++) {
      const uint32_t count = counts[i / 2];
      struct geometry *instances = row(gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR, count, 0);
      struct structure *gone = unit_triangle(gpu);

      add_instance(instances, gone, translation(count, 0, 0))->vk.mask = 0;
      struct structure *structure = new_structure(gpu, &instances, 1, i % 2 ? UPDATABLE : 0);
      gpu_free(gpu, gone->storage);

      for (unsigned pass = 0; pass <= i % 2; pass++) {
         const struct grl_build job =
            pass ? prepare_update(structure, structure) : prepare_build(structure);
         record_builds(gpu, &job, 1);
         gpu_run(gpu);
         expect_row(structure, count, count + 1, 0);
      }
   }
}

static bool
count_candidate(void *context, UNUSED const struct host_ray *ray, UNUSED struct host_hit *candidate)
{
   ++*(unsigned *)context;
   return false;
}

static unsigned
candidates_at(const struct structure *structure, double x, double y)
{
   const struct host_memory memory = gpu_memory(structure->gpu);
   const struct host_ray ray = ray_from(x, y, -1, 0, 0, 1);
   unsigned count = 0;

   host_trace(&(struct host_tracer){&memory, count_candidate, &count}, structure->address, &ray);
   return count;
}

static void
box_inside_out_is_its_centre(struct gpu *gpu)
{
   static const VkAabbPositionsKHR boxes[] = {
      {30, 30, 30, -30, -30, -30},
      {-30, -30, 30, 30, 30, -30},
      {INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY},
      {FLT_MAX, FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX},
   };

   for (unsigned i = 0; i < 2 * ARRAY_SIZE(boxes); i++) {
      struct geometry *geometry = row(gpu, VK_GEOMETRY_TYPE_AABBS_KHR, i % 2 ? CROWD : 1, 0);

      add_aabb(geometry, boxes[i / 2]);
      struct structure *structure = new_structure(gpu, &geometry, 1, i / 2 % 2 ? UPDATABLE : 0);
      for (unsigned pass = 0; pass <= i / 2 % 2; pass++) {
         const struct grl_build job =
            pass ? prepare_update(structure, structure) : prepare_build(structure);
         record_builds(gpu, &job, 1);
         gpu_run(gpu);
         expect_valid(structure);
         assert_int_equal(candidates_at(structure, 20.25, 20.25), 0);
         assert_int_equal(candidates_at(structure, 0, 0), 1);
         assert_int_equal(candidates_at(structure, 0.25, 0.25), 1);
      }
   }
}

const struct test game_input_tests[] = {
   TEST(update_without_the_flag, EACH_BUILDER),
   TEST(sizes_asked_with_the_other_flag, EACH_BUILDER),
   TEST(the_shape_without_the_flag_may_be_larger, ONCE),
   TEST(update_of_what_is_not_updatable, EACH_BUILDER),
   TEST(update_with_another_count, EACH_BUILDER),
   TEST(updates_with_other_counts_in_one_call, EVERY_SEED),
   TEST(update_into_too_little_room, EACH_BUILDER),
   TEST(hidden_instance_of_a_freed_structure, EACH_BUILDER),
   TEST(box_inside_out_is_its_centre, EACH_BUILDER),
   {0},
};
