/* SPDX-License-Identifier: MIT */

/* What PREFER_FAST_TRACE adds: pieces, far pairs and reinsertion. */

#include "harness/suite.h"

#define LOW_MEMORY VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR

static struct geometry *
room_with_beams(struct gpu *gpu)
{
   struct geometry *room = random_sheet(gpu, 2 * CROWD);

   gpu->builder = BEST;
   add_beams(room, 10);
   return room;
}

static bool
is_split(const struct structure *structure)
{
   return structure->validation.header.flags & GRL_STRUCTURE_SPLIT;
}

/* Whatever the format, and wherever rounding puts the cuts. */
static void
rays_find_every_part_of_a_split_triangle(struct gpu *gpu)
{
   for (unsigned i = 0; i < 4; i++) {
      struct geometry *room = room_with_beams(gpu);
      const float scale = (float[]){1, 1e-12f, 1e12f, 1}[i], offset = i == 3 ? 3000 : 0;
      const VkTransformMatrixKHR transform = {
         {{scale, 0, 0, offset}, {0, -scale, 0, offset}, {0, 0, scale, 0}}};

      room->transform = &transform;
      room->format = i == 0 ? vertex_format(random_below(gpu, VERTEX_FORMAT_COUNT)) : room->format;
      room->index_type = i % 2 ? VK_INDEX_TYPE_NONE_KHR : VK_INDEX_TYPE_UINT16;

      struct structure *structure = new_structure(gpu, &room, 1, i == 2 ? DATA_ACCESS : 0);
      structure->indirect = i == 1;
      assert_true(is_split(build(structure)));
      compare_hits(structure, BRUTE_FORCE, 300);
      move_by_serializing(structure);
   }
}

static void
what_may_not_be_split(struct gpu *gpu)
{
   assert_false(is_split(build_geometry(room_with_beams(gpu), UPDATABLE)));
   assert_false(is_split(build_geometry(room_with_beams(gpu), LOW_MEMORY)));

   struct geometry *const rooms[] = {room_with_beams(gpu), room_with_beams(gpu)};
   rooms[0]->flags |= VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
   assert_false(is_split(build_geometry(rooms[0], 0)));

   /* The validator sees to it that the pieces are all of the other geometry. */
   assert_true(is_split(build(new_structure(gpu, rooms, 2, 0))));
}

/* The beams want more pieces than there is room for, and no pair frees a leaf for them. */
static void
splits_fit_the_queried_size(struct gpu *gpu)
{
   for (unsigned forced = 0; forced < 2; forced++) {
      struct geometry *beams = random_soup(gpu, CROWD);

      add_beams(beams, 12);
      gpu->builder = forced ? SAH : BEST;
      gpu->debug |= forced ? GRL_DEBUG_FORCE_BEST : 0;

      const struct structure *structure = build_geometry(beams, 0);
      assert_in_range(structure->validation.header.leaf_count, beams->count + !forced,
                      forced ? beams->count : GRL_MAX_LEAVES(beams->count));
   }
}

static void
the_debug_switch_chooses_it(struct gpu *gpu)
{
   struct geometry *room = room_with_beams(gpu);

   gpu->builder = FAST;
   gpu->debug |= GRL_DEBUG_FORCE_BEST;
   assert_true(is_split(build_geometry(room, 0)));

   gpu->builder = BEST;
   gpu->debug ^= GRL_DEBUG_FORCE_BEST | GRL_DEBUG_FORCE_SAH;
   assert_false(is_split(build_geometry(room, 0)));
}

/* Flat, so that the two halves of each cell share their longest edge. */
static struct geometry *
shuffled_floor(struct gpu *gpu, uint32_t side)
{
   struct geometry *floor = random_sheet(gpu, 2 * side * side - 1);

   for (uint32_t i = 0; i < vertex_count(floor); i++)
      vertex_at(floor, i)[2] = 0;
   shuffle(floor);
   gpu->builder = BEST;
   return floor;
}

static void
pairs_lie_as_far_apart_as_the_layout_allows(struct gpu *gpu)
{
   for (unsigned i = 0; i < 4; i++) {
      struct geometry *const floors[] = {shuffled_floor(gpu, 10), shuffled_floor(gpu, 30)};
      const uint32_t count = floors[0]->count + floors[1]->count;

      floors[1]->index_type = i == 1 ? VK_INDEX_TYPE_NONE_KHR : VK_INDEX_TYPE_UINT32;
      gpu->layout = i == 3 ? GRL_LAYOUT_XE3_64_BIT : GRL_LAYOUT_XE;

      struct structure *structure = build(new_structure(gpu, floors, 2, i == 2 ? UPDATABLE : 0));
      const uint32_t leaves = structure->validation.header.leaf_count;
      if (gpu->layout == GRL_LAYOUT_XE)
         assert_in_range(leaves, count / 2, count * 56 / 100);
      else
         assert_in_range(leaves, count * 85 / 100, count);

      if (i == 2) {
         corner_at(floors[1], 5, 0)[0] = NAN;
         deform_all(structure);
         update(structure);
      }
   }
}

/* The two halves of a square, with inactive triangles between them. */
static void
the_farthest_pair(struct gpu *gpu)
{
   gpu->builder = BEST;
   for (uint32_t delta = GRL_QUAD_DELTA_BITS; delta <= GRL_QUAD_DELTA_BITS + 1; delta++) {
      struct geometry *square = new_triangles(gpu);

      for (unsigned i = 0; i < 5; i++)
         add_vertex(square, i == 4 ? NAN : i & 1, i >> 1 & 1, 0);
      add_corners(square, 0, 1, 2);
      while (square->count < delta)
         add_corners(square, 4, 4, 4);
      add_corners(square, 3, 2, 1);

      const struct structure *structure = build_untraced(new_structure(gpu, &square, 1, 0), false);
      assert_int_equal(structure->validation.header.leaf_count,
                       delta > GRL_QUAD_DELTA_BITS ? 2 : 1);
   }
}

static struct geometry *
specks_between_floors(struct gpu *gpu, uint32_t specks)
{
   struct geometry *boxes = random_aabbs(gpu, specks);

   for (uint32_t i = 0; i < boxes->count; i++) {
      VkAabbPositionsKHR *box = aabb_at(boxes, i);
      *box = (VkAabbPositionsKHR){box->minX,          box->minY,          box->minZ,
                                  box->minX + 0.003f, box->minY + 0.003f, box->minZ + 0.003f};
   }
   for (unsigned i = 1; i < 12; i++)
      add_aabb(boxes, (VkAabbPositionsKHR){0, 0, i / 12.0f, 1, 1, i / 12.0f + 0.001f});
   return boxes;
}

/* Its levels sort by size, so that reinsertion finds little left to do. */
static void
the_sah_builder_lifts_large_things(struct gpu *gpu)
{
   struct geometry *boxes = specks_between_floors(gpu, 3000);
   const double plain = build_geometry(boxes, 0)->validation.cost;
   gpu->builder = BEST;
   assert_true(plain < 1.03 * build_geometry(boxes, 0)->validation.cost);
}

/* Boxes can be neither paired nor split, and these are one subtree. So all the gain is
 * reinsertion's. */
static void
reinsertion_lifts_large_things(struct gpu *gpu)
{
   struct geometry *boxes = specks_between_floors(gpu, 500);
   const double plain = build_geometry(boxes, UPDATABLE)->validation.cost;
   gpu->builder = BEST;
   struct structure *structure = build_geometry(boxes, UPDATABLE);
   print_message("cost %.2f, from %.2f\n", structure->validation.cost, plain);
   assert_true(structure->validation.cost < 0.95 * plain);
   update(structure);
}

const struct test best_tests[] = {
   TEST(rays_find_every_part_of_a_split_triangle, ONE_BUILDER),
   TEST(what_may_not_be_split, ONCE),
   TEST(splits_fit_the_queried_size, ONE_BUILDER),
   TEST(the_debug_switch_chooses_it, ONCE),
   TEST(pairs_lie_as_far_apart_as_the_layout_allows, ONE_BUILDER),
   TEST(the_farthest_pair, ONCE),
   TEST(the_sah_builder_lifts_large_things, ONE_BUILDER),
   TEST(reinsertion_lifts_large_things, ONE_BUILDER),
   {0},
};
