/* SPDX-License-Identifier: MIT */

/* The header, and the layout that it describes. */

#include <stdarg.h>
#include <stdio.h>

#include "base/fail.h"
#include "grl.h"
#include "util/u_math.h"
#include "validator.h"

void
set_error(struct validator *v, bool differs_in_input, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   vsnprintf(v->result->error, sizeof(v->result->error), format, args);
   va_end(args);
   v->result->differs_in_input = differs_in_input;
}

static bool
check_zeros(struct validator *v, uint64_t from_B, uint64_t to_B, const char *after)
{
   const uint8_t *bytes = (const uint8_t *)v->header;

   for (uint64_t i = from_B; i < to_B; i++)
      REQUIRE(v, bytes[i] == 0, "byte %" PRIu64 ", padding after the %s, is not 0", i, after);
   return true;
}

static bool
check_counts(struct validator *v)
{
   const struct grl_header *h = v->header;
   const bool top_level = h->leaf_type == GRL_BLOCK_INSTANCE;

   REQUIRE(v, h->geometry_count <= GRL_MAX_GEOMETRIES, "header: %u geometries are too many",
           h->geometry_count);
   REQUIRE(v, h->primitive_count <= (top_level ? GRL_MAX_INSTANCES : GRL_MAX_PRIMITIVES),
           "header: %u primitives are too many", h->primitive_count);
   REQUIRE(v, h->instance_count == (top_level ? h->primitive_count : 0),
           "header: instance_count is %u, with %u primitives of leaf type %u", h->instance_count,
           h->primitive_count, h->leaf_type);
   REQUIRE(v, h->leaf_count <= (is_split(h) ? 2 : 1) * h->primitive_count,
           "header: %u leaves for %u primitives", h->leaf_count, h->primitive_count);
   REQUIRE(v, h->leaf_count >= h->instance_count, "header: only %u of %u instances have a leaf",
           h->leaf_count, h->instance_count);
   REQUIRE(v, h->node_count > 0, "header: node_count is 0, but there is always a root");
   REQUIRE(v, h->block_count == h->node_count + (uint64_t)h->leaf_count * leaf_blocks(h),
           "header: block_count is %u, for %u nodes and %u leaves", h->block_count, h->node_count,
           h->leaf_count);
   return true;
}

static bool
check_header(struct validator *v, uint64_t size_B)
{
   const struct grl_header *h = v->header;

   REQUIRE(v, size_B >= GRL_ROOT_OFFSET_B, "%" PRIu64 " bytes cannot hold a header", size_B);
   v->result->header = *h;

   REQUIRE(v, h->magic == GRL_MAGIC, "header: the magic number is 0x%08x", h->magic);
   REQUIRE(v, h->version == GRL_FORMAT_VERSION, "header: unknown format version %u", h->version);
   REQUIRE(v, h->root_offset_B == GRL_ROOT_OFFSET_B, "header: the root's offset is %" PRIu64,
           h->root_offset_B);
   REQUIRE(v,
           h->leaf_type == GRL_BLOCK_QUAD || h->leaf_type == GRL_BLOCK_PROCEDURAL ||
              h->leaf_type == GRL_BLOCK_INSTANCE,
           "header: unknown leaf type %u", h->leaf_type);
   REQUIRE(v,
           !(h->flags & ~(GRL_STRUCTURE_UPDATABLE | GRL_STRUCTURE_UNPAIRED | GRL_STRUCTURE_SPLIT)),
           "header: unknown flags 0x%x", h->flags);
   REQUIRE(
      v, !is_split(h) || (h->leaf_type == GRL_BLOCK_QUAD && !(h->flags & GRL_STRUCTURE_UPDATABLE)),
      "header: is split, but only triangles that are never updated may be");
   REQUIRE(v, h->layout < GRL_LAYOUTS, "header: unknown hardware layout %u", h->layout);
   REQUIRE(v, h->size_B <= size_B,
           "header: size_B is %" PRIu64 ", but there are only %" PRIu64 " bytes", h->size_B,
           size_B);

   return check_counts(v) &&
          check_zeros(v, offsetof(struct grl_header, pad), GRL_ROOT_OFFSET_B, "header");
}

static bool
locate_tables(struct validator *v)
{
   const struct grl_header *h = v->header;
   const uint8_t *bytes = (const uint8_t *)h;
   const bool updatable = h->flags & GRL_STRUCTURE_UPDATABLE;

   const uint64_t leaves_B = GRL_ROOT_OFFSET_B + (uint64_t)h->block_count * GRL_BLOCK_B;
   const uint64_t leaves_end_B =
      leaves_B + (updatable ? h->leaf_count : h->instance_count) * sizeof(uint32_t);
   const uint64_t refit_B = align64(leaves_end_B, GRL_BLOCK_B);
   const uint64_t refit_end_B =
      refit_B + (updatable ? h->node_count * sizeof(struct grl_refit_entry) : 0);
   const uint64_t end_B = align64(refit_end_B, GRL_BLOCK_B);

   REQUIRE(v, h->size_B == end_B, "header: size_B is %" PRIu64 ", but its counts need %" PRIu64,
           h->size_B, end_B);

   v->blocks = bytes + GRL_ROOT_OFFSET_B;
   v->leaf_table = (const void *)(bytes + leaves_B);
   v->refit_table = updatable ? (const void *)(bytes + refit_B) : NULL;

   return check_zeros(v, leaves_end_B, refit_B, "leaf table") &&
          check_zeros(v, refit_end_B, end_B, "refit table");
}

bool
validate_structure(const void *structure, uint64_t size_B, const struct build_inputs *inputs,
                   struct validation *result)
{
   struct validator v = {.result = result, .header = structure};

   *result = (struct validation){0};
   if (!check_header(&v, size_B) || !locate_tables(&v))
      return false;

   v.reached = ALLOCATE(BITSET_WORD, BITSET_WORDS((size_t)v.header->block_count));
   v.leaves = ALLOCATE(uint32_t, v.header->leaf_count);
   if (is_split(v.header))
      v.pieces = ALLOCATE(struct piece, v.header->leaf_count);

   const bool valid = (!inputs || check_input_counts(&v, inputs)) && check_tree(&v) &&
                      (!v.pieces || check_pieces(&v)) && check_coverage(&v);

   free(v.geometries);
   free(v.leaves);
   free(v.pieces);
   free(v.reached);
   return valid;
}
