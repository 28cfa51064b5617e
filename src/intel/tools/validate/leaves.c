/* SPDX-License-Identifier: MIT */

/* The leaves of a bottom-level structure. */

#include "validator.h"

#define SOFTWARE_BIT (1u << 31)
#define QUAD_BITS    (GRL_QUAD_LAST | (GRL_QUAD_LAST - 1))

static bool
check_leaf_header(struct validator *v, uint32_t block, uint32_t last_primitive,
                  struct content *content)
{
   const struct grl_leaf_header *leaf = block_at(v, block);
   const uint32_t geometry = leaf->geometry_index_and_flags & ~(GRL_LEAF_OPAQUE | SOFTWARE_BIT);
   const uint32_t shader = leaf->shader_index_and_mask & GRL_LEAF_INDEX_BITS;

   content->mask = leaf->shader_index_and_mask >> GRL_LEAF_MASK_SHIFT;

   REQUIRE(v, geometry < v->header->geometry_count,
           "leaf at block %u: its geometry word is 0x%08x, but there are %u geometries", block,
           leaf->geometry_index_and_flags, v->header->geometry_count);
   REQUIRE(v, shader == geometry, "leaf at block %u: has shader index %u but geometry %u", block,
           shader, geometry);
   REQUIRE(v, content->mask == 0xff || (content->mask == 0 && v->refit_table),
           "leaf at block %u: its mask is 0x%02x, in a structure that is%s updatable", block,
           content->mask, v->refit_table ? "" : " not");
   REQUIRE(v, last_primitive < v->header->primitive_count,
           "leaf at block %u: has primitive %u, but there are %u in all", block, last_primitive,
           v->header->primitive_count);

   if (v->geometries) {
      const struct geometry *input = &v->geometries[geometry];
      const bool opaque = input->vk->flags & VK_GEOMETRY_OPAQUE_BIT_KHR;

      REQUIRE_MATCH(v, last_primitive < input->count,
                    "leaf at block %u: has primitive %u of geometry %u, whose input has only %u",
                    block, last_primitive, geometry, input->count);
      REQUIRE_MATCH(v, !(leaf->geometry_index_and_flags & GRL_LEAF_OPAQUE) == !opaque,
                    "leaf at block %u: its opacity is not that of geometry %u", block, geometry);
   }
   return true;
}

static bool
same_point(const float *a, const float *b)
{
   return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static bool
compare_triangle(struct validator *v, uint32_t block, uint32_t primitive,
                 const float *const corners[3], bool masked)
{
   const struct grl_quad *quad = block_at(v, block);
   const uint32_t geometry = leaf_geometry(&quad->header);
   struct input_triangle input;

   if (!read_triangle(v, geometry, primitive, &input))
      return false;

   if (!input.active) {
      const bool collapsed = same_point(corners[0], corners[1]) ||
                             same_point(corners[1], corners[2]) ||
                             same_point(corners[2], corners[0]);
      const bool paired = quad->delta_and_corners & GRL_QUAD_DELTA_BITS;

      REQUIRE_MATCH(v, v->refit_table && (masked || (paired && collapsed)),
                    "quad at block %u: triangle %u of geometry %u is inactive, but is stored%s",
                    block, primitive, geometry, v->refit_table ? " like an active one" : "");
      return true;
   }

   REQUIRE_MATCH(v, !masked,
                 "quad at block %u: has mask 0, but triangle %u of geometry %u is active", block,
                 primitive, geometry);

   for (unsigned i = 0; i < 9; i++) {
      const float *stored = corners[i / 3];
      const double *wanted = input.position[i / 3];

      REQUIRE_MATCH(v, fabs(stored[i % 3] - wanted[i % 3]) <= input.error[i / 3][i % 3],
                    "quad at block %u: corner %u of triangle %u of geometry %u is (%.9g, %.9g, "
                    "%.9g), but the input's is (%.9g, %.9g, %.9g)",
                    block, i / 3, primitive, geometry, stored[0], stored[1], stored[2], wanted[0],
                    wanted[1], wanted[2]);
   }
   return true;
}

static bool
check_triangle(struct validator *v, uint32_t block, uint32_t primitive, const unsigned slots[3],
               struct content *content)
{
   const struct grl_quad *quad = block_at(v, block);
   const float *const corners[3] = {
      quad->vertices[slots[0]],
      quad->vertices[slots[1]],
      quad->vertices[slots[2]],
   };

   for (unsigned i = 0; content->mask && i < 9; i++) {
      const float coordinate = corners[i / 3][i % 3];

      REQUIRE(v, isfinite(coordinate), "quad at block %u: vertex %u is not finite", block,
              slots[i / 3]);
      bounds_add(&content->bounds, i % 3, coordinate, coordinate);
   }
   return !v->memory || compare_triangle(v, block, primitive, corners, !content->mask);
}

bool
check_quad(struct validator *v, uint32_t block, struct content *content)
{
   const struct grl_quad *quad = block_at(v, block);
   const uint32_t word = quad->delta_and_corners, first = quad->primitive_index;
   const uint32_t delta = word & GRL_QUAD_DELTA_BITS, corners = word >> GRL_QUAD_CORNERS_SHIFT;
   const unsigned slots[3] = {corners & 3, corners >> 2 & 3, corners >> 4 & 3};

   REQUIRE(v, (word & GRL_QUAD_LAST) && !(word & ~QUAD_BITS),
           "quad at block %u: 0x%08x lacks the 'last' bit, or has reserved ones", block, word);
   REQUIRE(v,
           (delta <= GRL_MAX_PAIR_DELTA || v->header->layout == GRL_LAYOUT_XE) &&
              first + delta >= first,
           "quad at block %u: its second triangle is %u after triangle %u", block, delta, first);
   REQUIRE(v, delta == 0 || !(v->header->flags & GRL_STRUCTURE_UNPAIRED),
           "quad at block %u: has two triangles, in an unpaired structure", block);
   REQUIRE(v,
           delta ? (slots[0] == 3) + (slots[1] == 3) + (slots[2] == 3) <= 1
                 : slots[0] + slots[1] + slots[2] == 0,
           "quad at block %u: has corners %u, %u, %u with delta %u", block, slots[0], slots[1],
           slots[2], delta);

   return check_leaf_header(v, block, first + delta, content) &&
          check_triangle(v, block, first, (const unsigned[]){0, 1, 2}, content) &&
          (delta == 0 || check_triangle(v, block, first + delta, slots, content));
}

bool
check_procedural(struct validator *v, uint32_t block, struct content *content)
{
   const struct grl_procedural *leaf = block_at(v, block);
   const uint32_t geometry = leaf_geometry(&leaf->header);
   const uint32_t primitive = leaf->primitive_index[0];
   struct input_aabb input;

   REQUIRE(v, leaf->slots == GRL_PROCEDURAL_ONE_SLOT, "leaf at block %u: its slots are 0x%08x",
           block, leaf->slots);
   if (!check_leaf_header(v, block, primitive, content))
      return false;
   if (!v->memory)
      return true;
   if (!read_aabb(v, geometry, primitive, &input))
      return false;
   if (!input.well_formed)
      return true;

   REQUIRE_MATCH(v, input.active == (content->mask != 0),
                 "leaf at block %u: has mask 0x%02x, but AABB %u of geometry %u is %s", block,
                 content->mask, primitive, geometry, input.active ? "active" : "inactive");
   if (input.active) {
      bounds_add(&content->bounds, 0, input.positions.minX, input.positions.maxX);
      bounds_add(&content->bounds, 1, input.positions.minY, input.positions.maxY);
      bounds_add(&content->bounds, 2, input.positions.minZ, input.positions.maxZ);
   }
   return true;
}
