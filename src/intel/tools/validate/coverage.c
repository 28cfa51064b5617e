/* SPDX-License-Identifier: MIT */

#include "base/fail.h"
#include "validator.h"

struct leaf_primitives {
   uint32_t geometry;
   uint32_t first, last; /* the same unless the leaf is a pair */
};

static struct leaf_primitives
leaf_primitives(const struct validator *v, uint32_t block)
{
   const struct grl_leaf_header *header = block_at(v, block);
   const uint32_t geometry = leaf_geometry(header);

   if (v->header->leaf_type == GRL_BLOCK_QUAD) {
      const struct grl_quad *quad = block_at(v, block);
      const uint32_t delta = quad->delta_and_corners & GRL_QUAD_DELTA_BITS;
      return (struct leaf_primitives){geometry, quad->primitive_index,
                                      quad->primitive_index + delta};
   }

   const uint32_t index = ((const struct grl_procedural *)header)->primitive_index[0];
   return (struct leaf_primitives){geometry, index, index};
}

/* Numbers all primitives through. Without inputs, a geometry is taken to end
 * with the last primitive that has a leaf.
 */
static bool
find_geometry_starts(struct validator *v, uint32_t *starts)
{
   const struct grl_header *h = v->header;
   uint64_t total = 0;

   for (uint32_t i = 0; !v->geometries && i < v->leaf_count; i++) {
      const struct leaf_primitives leaf = leaf_primitives(v, v->leaves[i]);
      starts[leaf.geometry] = MAX2(starts[leaf.geometry], leaf.last + 1);
   }
   for (uint32_t geometry = 0; geometry < h->geometry_count; geometry++) {
      const uint32_t count = v->geometries ? v->geometries[geometry].count : starts[geometry];
      starts[geometry] = total;
      total += count;
   }
   REQUIRE(v, total <= h->primitive_count,
           "the leaves' indices need %" PRIu64 " primitives, but the header says %u", total,
           h->primitive_count);
   return true;
}

static bool
mark_primitive(struct validator *v, uint32_t block, uint32_t geometry, uint32_t primitive,
               const uint32_t *starts, BITSET_WORD *stored)
{
   REQUIRE(v, !BITSET_TEST(stored, starts[geometry] + primitive),
           "leaf at block %u: primitive %u of geometry %u has another leaf too", block, primitive,
           geometry);
   BITSET_SET(stored, starts[geometry] + primitive);
   v->result->primitives++;
   return true;
}

static bool
check_absent(struct validator *v, uint32_t geometry, uint32_t primitive)
{
   struct input_triangle triangle = {0};
   struct input_aabb aabb = {0};

   if (v->header->leaf_type == GRL_BLOCK_QUAD ? !read_triangle(v, geometry, primitive, &triangle)
                                              : !read_aabb(v, geometry, primitive, &aabb))
      return false;

   REQUIRE_MATCH(v, !triangle.active && !(aabb.active && aabb.well_formed),
                 "primitive %u of geometry %u is active, but has no leaf (%" PRIu64 " of %u have)",
                 primitive, geometry, v->result->primitives, v->header->primitive_count);
   return true;
}

static bool
check_primitives(struct validator *v, uint32_t *starts, BITSET_WORD *stored)
{
   const struct grl_header *h = v->header;

   if (!find_geometry_starts(v, starts))
      return false;

   for (uint32_t i = 0; i < v->leaf_count; i++) {
      const uint32_t block = v->leaves[i];
      const struct leaf_primitives leaf = leaf_primitives(v, block);

      if (!mark_primitive(v, block, leaf.geometry, leaf.first, starts, stored) ||
          (leaf.last != leaf.first &&
           !mark_primitive(v, block, leaf.geometry, leaf.last, starts, stored)))
         return false;
   }

   for (uint32_t geometry = 0; v->memory && geometry < h->geometry_count; geometry++) {
      for (uint32_t i = 0; i < v->geometries[geometry].count; i++) {
         if (!BITSET_TEST(stored, starts[geometry] + i) && !check_absent(v, geometry, i))
            return false;
      }
   }

   REQUIRE(v, !v->refit_table || v->result->primitives == h->primitive_count,
           "only %" PRIu64 " of %u primitives have a leaf, in an updatable structure",
           v->result->primitives, h->primitive_count);
   return true;
}

/* As many entries as leaves, so if each leaf is named, none is named twice. */
static bool
check_leaf_table(struct validator *v)
{
   BITSET_WORD *named = ALLOCATE(BITSET_WORD, BITSET_WORDS(v->header->block_count));
   for (uint32_t i = 0; i < v->header->leaf_count; i++) {
      if (v->leaf_table[i] < v->header->block_count)
         BITSET_SET(named, v->leaf_table[i]);
   }

   uint32_t leaf = 0;
   while (leaf < v->leaf_count && BITSET_TEST(named, v->leaves[leaf]))
      leaf++;
   free(named);
   REQUIRE(v, leaf == v->leaf_count, "leaf at block %u: is not in the leaf table", v->leaves[leaf]);
   return true;
}

bool
check_coverage(struct validator *v)
{
   const struct grl_header *h = v->header;

   /* The leaf table has shown that no two leaves have one index. */
   if (h->leaf_type == GRL_BLOCK_INSTANCE) {
      v->result->primitives = v->leaf_count;
      return true;
   }

   if (v->refit_table && !check_leaf_table(v))
      return false;

   uint32_t *starts = ALLOCATE(uint32_t, h->geometry_count);
   BITSET_WORD *stored = ALLOCATE(BITSET_WORD, BITSET_WORDS(h->primitive_count));
   const bool valid = check_primitives(v, starts, stored);

   free(stored);
   free(starts);
   return valid;
}
