/* SPDX-License-Identifier: MIT */

/* What the parts of the validator share. */

#pragma once

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "util/bitset.h"
#include "util/macros.h"
#include "validate.h"

/* Empty when lower > upper. */
struct bounds {
   double lower[3], upper[3];
};

#define EMPTY_BOUNDS \
   ((struct bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

/* Cut to the largest magnitude that the format holds. */
static inline void
bounds_add(struct bounds *bounds, unsigned axis, double lower, double upper)
{
   bounds->lower[axis] = MIN2(bounds->lower[axis], CLAMP(lower, -GRL_MAX_EXTENT, GRL_MAX_EXTENT));
   bounds->upper[axis] = MAX2(bounds->upper[axis], CLAMP(upper, -GRL_MAX_EXTENT, GRL_MAX_EXTENT));
}

static inline bool
bounds_are_empty(const struct bounds *bounds)
{
   return bounds->lower[0] > bounds->upper[0] || bounds->lower[1] > bounds->upper[1] ||
          bounds->lower[2] > bounds->upper[2];
}

static inline struct bounds
bounds_intersection(struct bounds a, const struct bounds *b)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      a.lower[axis] = MAX2(a.lower[axis], b->lower[axis]);
      a.upper[axis] = MIN2(a.upper[axis], b->upper[axis]);
   }
   return a;
}

static inline struct bounds
bounds_of_box(const struct grl_box *box)
{
   return (struct bounds){{box->lower[0], box->lower[1], box->lower[2]},
                          {box->upper[0], box->upper[1], box->upper[2]}};
}

/* A GPU may flush denormals, in a coordinate and in a difference of two. */
#define DENORMAL_SLACK (2.0 * FLT_MIN)

/* Padding decides on which side of GRL_MAX_EXTENT a node this close falls. */
#define NEARLY_MAX_EXTENT (GRL_MAX_EXTENT * (1 - 1e-5))

/* A leaf of a split structure. */
struct piece {
   uint64_t name; /* the geometry, and below it the first primitive */
   uint32_t block;
   struct bounds reach; /* what lies in its box and in those of all its ancestors */
};

/* What lies under a child. */
struct content {
   struct bounds bounds; /* of as much as is known */
   uint8_t mask;         /* 0 if nothing is active */
};

/* An input geometry, with its addresses followed and its offsets applied. */
struct geometry {
   const VkAccelerationStructureGeometryKHR *vk;
   uint32_t count;
   struct host_range data; /* vertices, AABBs, or instances or pointers to them */
   struct host_range indices;
   struct host_range transform;
};

struct validator {
   struct validation *result;
   const struct grl_header *header;
   const uint8_t *blocks;
   const uint32_t *leaf_table;
   const struct grl_refit_entry *refit_table; /* NULL unless updatable */

   struct geometry *geometries;      /* NULL without inputs */
   const struct host_memory *memory; /* NULL without their content */

   BITSET_WORD *reached; /* by block */
   uint32_t *leaves;     /* their blocks */
   struct piece *pieces; /* for each of them; NULL unless the structure is split */
   uint32_t leaf_count, node_count;
   double block_area;
};

static inline const void *
block_at(const struct validator *v, uint32_t block)
{
   return v->blocks + (uint64_t)block * GRL_BLOCK_B;
}

static inline unsigned
leaf_blocks(const struct grl_header *header)
{
   return header->leaf_type == GRL_BLOCK_INSTANCE ? 2 : 1;
}

static inline unsigned
child_type(const struct grl_node *node, unsigned child)
{
   return node->child[child] >> GRL_CHILD_TYPE_SHIFT;
}

static inline unsigned
child_blocks(const struct grl_node *node, unsigned child)
{
   return node->child[child] & BITFIELD_MASK(GRL_CHILD_TYPE_SHIFT);
}

static inline uint32_t
leaf_geometry(const struct grl_leaf_header *leaf)
{
   return leaf->geometry_index_and_flags & GRL_LEAF_INDEX_BITS;
}

static inline bool
is_split(const struct grl_header *header)
{
   return header->flags & GRL_STRUCTURE_SPLIT;
}

void set_error(struct validator *v, bool differs_in_input, const char *format, ...)
   PRINTFLIKE(3, 4);

/* Each returns false from the function that it is in, unless the condition holds. */
#define REQUIRE_OR(v, differs_in_input, condition, ...) \
   do {                                                 \
      if (unlikely(!(condition))) {                     \
         set_error(v, differs_in_input, __VA_ARGS__);   \
         return false;                                  \
      }                                                 \
   } while (0)
#define REQUIRE(v, condition, ...)       REQUIRE_OR(v, false, condition, __VA_ARGS__)
#define REQUIRE_MATCH(v, condition, ...) REQUIRE_OR(v, true, condition, __VA_ARGS__)

/* tree.c */
bool check_tree(struct validator *v);
bool has_child(const struct grl_node *node, unsigned child);
struct bounds decode_box(const struct grl_node *node, unsigned child);

/* pieces.c: the leaves of each quad cover it. Keeps only one of them in v->leaves. */
bool check_pieces(struct validator *v);

/* leaves.c and instances.c: each adds its leaf to an empty content. */
bool check_quad(struct validator *v, uint32_t block, struct content *content);
bool check_procedural(struct validator *v, uint32_t block, struct content *content);
bool check_instance(struct validator *v, uint32_t block, struct content *content);

/* coverage.c: every primitive that needs a leaf has exactly one. */
bool check_coverage(struct validator *v);

/* inputs.c */
bool check_input_counts(struct validator *v, const struct build_inputs *inputs);

struct input_triangle {
   bool active;
   double position[3][3];
   double error[3][3]; /* that single precision may add */
};

struct input_aabb {
   bool active;
   bool well_formed; /* if not, Vulkan leaves the result open */
   VkAabbPositionsKHR positions;
};

bool read_triangle(struct validator *v, uint32_t geometry, uint32_t primitive,
                   struct input_triangle *triangle);
bool read_aabb(struct validator *v, uint32_t geometry, uint32_t primitive, struct input_aabb *aabb);
bool read_instance(struct validator *v, uint32_t index,
                   VkAccelerationStructureInstanceKHR *instance);
