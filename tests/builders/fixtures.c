/* SPDX-License-Identifier: MIT */

/* Structures that were serialized in format version 1 must load, trace and
 * update for as long as we claim that version. Run from the project's root.
 * With GRL_WRITE_FIXTURES=1 they are written, which only a new version may do.
 */

#include "base/files.h"
#include "harness/suite.h"
#include "util/u_debug.h"

#define FOLDER "tests/builders/fixtures/v1/"

/* Scenes are made of small integers, to be the same on every machine. */
static struct geometry *
terrace(struct gpu *gpu, uint32_t length, float y)
{
   struct geometry *geometry = new_triangles(gpu);

   for (uint32_t i = 0; i <= length; i++) {
      add_vertex(geometry, (float)i, y, (float)(i * i % 5));
      add_vertex(geometry, (float)i, y + 2, (float)(i % 3));
      if (i) {
         add_corners(geometry, 2 * i - 2, 2 * i, 2 * i - 1);
         add_corners(geometry, 2 * i + 1, 2 * i - 1, 2 * i);
      }
   }
   vertex_at(geometry, 0)[0] = NAN;
   return geometry;
}

static struct structure *
load(struct structure *structure, const char *name)
{
   const bool updatable = structure->info.flags & UPDATABLE;
   const char *path =
      ralloc_asprintf(structure, FOLDER "%s%s.as", name, updatable ? "-updatable" : "");

   if (debug_get_bool_option("GRL_WRITE_FIXTURES", false)) {
      const struct buffer *data = serialize(build(structure));
      write_file(path, data->data + SERIALIZED_OFFSET_B, data->size_B - SERIALIZED_OFFSET_B);
   }

   uint8_t *data = (uint8_t *)read_file(path, NULL);
   assert_true(grl_is_compatible(data, test_driver_uuid));
   deserialize(structure, data);
   free(data);

   compare_hits(structure, EMBREE, 500);
   return structure;
}

static void
load_trace_and_update(struct gpu *gpu, VkBuildAccelerationStructureFlagsKHR flags)
{
   struct geometry *const terraces[] = {terrace(gpu, 20, 0), terrace(gpu, 5, 3)};
   struct geometry *boxes = new_geometry(gpu, VK_GEOMETRY_TYPE_AABBS_KHR);
   struct geometry *instances = new_geometry(gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR);

   for (unsigned i = 0; i < 9; i++)
      add_aabb(boxes, (VkAabbPositionsKHR){i == 4 ? NAN : (float)i, 0, 0, (float)i + 2, 1, 3});

   struct structure *const structures[] = {
      load(new_structure(gpu, terraces, 2, flags), "triangles"),
      load(new_structure(gpu, &boxes, 1, flags), "aabbs"),
   };
   for (unsigned i = 0; i < 11; i++) {
      struct instance *instance = add_instance(instances, i == 7 ? NULL : structures[i % 2],
                                               translation(0, 6.0f * (float)i, 1));
      instance->vk.instanceCustomIndex = 100 + i;
      instance->vk.flags = i % 4;
   }
   struct structure *top = load(new_structure(gpu, &instances, 1, flags), "instances");

   for (unsigned i = 0; flags == UPDATABLE && i < 3; i++) {
      struct structure *structure = i < 2 ? structures[i] : top;
      deform_all(structure);
      update(structure);
   }
}

static void
version_1(struct gpu *gpu)
{
   load_trace_and_update(gpu, 0);
}

static void
version_1_updatable(struct gpu *gpu)
{
   load_trace_and_update(gpu, UPDATABLE);
}

const struct test fixture_tests[] = {
   TEST(version_1, ONCE),
   TEST(version_1_updatable, ONCE),
   {0},
};
