/* SPDX-License-Identifier: MIT */

/* Inner nodes: links, masks, boxes and the refit table. */

#include "validator.h"

static const char axis_names[] = "xyz";

struct place {
   uint32_t block;
   uint32_t entry; /* in the refit table */
   uint32_t parent_entry;
   unsigned depth;
   struct bounds reach;
};

static double
half_area(const struct bounds *bounds)
{
   const double x = bounds->upper[0] - bounds->lower[0], y = bounds->upper[1] - bounds->lower[1],
                z = bounds->upper[2] - bounds->lower[2];
   return bounds_are_empty(bounds) ? 0 : x * y + y * z + z * x;
}

bool
has_child(const struct grl_node *node, unsigned child)
{
   return !(node->planes[0][0][child] & GRL_INVALID_LOWER) ||
          (node->planes[0][1][child] & GRL_INVALID_LOWER);
}

struct bounds
decode_box(const struct grl_node *node, unsigned child)
{
   struct bounds box;

   for (unsigned axis = 0; axis < 3; axis++) {
      const double step = ldexp(1, node->exponent[axis] - 8);
      box.lower[axis] = node->origin[axis] + node->planes[axis][0][child] * step;
      box.upper[axis] = node->origin[axis] + node->planes[axis][1][child] * step;
   }
   return box;
}

/* Of a child along one axis, given all that is in its node. */
static bool
encloses(const struct bounds *box, const struct bounds *content, const struct bounds *whole,
         unsigned axis)
{
   double lower = content->lower[axis], upper = content->upper[axis];

   if (whole->upper[axis] - whole->lower[axis] > NEARLY_MAX_EXTENT) {
      lower = MAX2(lower, -NEARLY_MAX_EXTENT / 2);
      upper = MIN2(upper, NEARLY_MAX_EXTENT / 2);
   }
   return lower > upper || (box->lower[axis] <= lower + DENORMAL_SLACK &&
                            box->upper[axis] >= upper - DENORMAL_SLACK);
}

static bool
check_child_box(struct validator *v, uint32_t block, unsigned child, const struct content *content,
                const struct bounds *whole)
{
   const struct grl_node *node = block_at(v, block);
   const struct bounds box = decode_box(node, child);

   for (unsigned axis = 0; axis < 3; axis++) {
      const unsigned lower = node->planes[axis][0][child], upper = node->planes[axis][1][child];

      REQUIRE(v, lower <= upper, "node at block %u, child %u: %c planes %u and %u are reversed",
              block, child, axis_names[axis], lower, upper);
      REQUIRE(v, box.lower[axis] >= -FLT_MAX && box.upper[axis] <= FLT_MAX,
              "node at block %u, child %u: %c planes are not finite (origin %.9g, exponent %d)",
              block, child, axis_names[axis], node->origin[axis], node->exponent[axis]);
      REQUIRE(v, content->mask || upper == 0 || v->header->leaf_type == GRL_BLOCK_INSTANCE,
              "node at block %u, child %u: holds nothing active, but its planes are not 0", block,
              child);
      REQUIRE(v, v->pieces || encloses(&box, &content->bounds, whole, axis),
              "node at block %u, child %u: its box, %c from %.12g to %.12g, does not enclose its "
              "content, from %.12g to %.12g (origin %.9g, exponent %d, planes %u and %u)",
              block, child, axis_names[axis], box.lower[axis], box.upper[axis],
              content->bounds.lower[axis], content->bounds.upper[axis], node->origin[axis],
              node->exponent[axis], lower, upper);
   }

   v->block_area += half_area(&box) * child_blocks(node, child);
   return true;
}

static bool
check_refit_entry(struct validator *v, const struct place *place)
{
   REQUIRE(v, place->entry < v->header->node_count,
           "refit entry %u: a child's entry, %u, is past the table's %u", place->parent_entry,
           place->entry, v->header->node_count);

   const struct grl_refit_entry *entry = &v->refit_table[place->entry];
   REQUIRE(v, entry->block == place->block, "refit entry %u: names block %u, not its node's, %u",
           place->entry, entry->block, place->block);
   REQUIRE(v, entry->parent == place->parent_entry, "refit entry %u: its parent is %u, not %u",
           place->entry, entry->parent, place->parent_entry);
   return true;
}

static bool
check_leaf(struct validator *v, uint32_t block, const struct bounds *reach, struct content *content)
{
   REQUIRE(v, v->leaf_count < v->header->leaf_count,
           "the tree has more leaves than the header's %u", v->header->leaf_count);
   if (v->pieces)
      v->pieces[v->leaf_count] = (struct piece){.block = block, .reach = *reach};
   v->leaves[v->leaf_count++] = block;

   switch (v->header->leaf_type) {
   case GRL_BLOCK_QUAD:
      return check_quad(v, block, content);
   case GRL_BLOCK_PROCEDURAL:
      return check_procedural(v, block, content);
   default:
      return check_instance(v, block, content);
   }
}

/* Marks the blocks of a child that starts at the given one. */
static bool
claim_child(struct validator *v, uint32_t parent, unsigned child, int64_t start)
{
   const struct grl_node *node = block_at(v, parent);
   const unsigned type = child_type(node, child);
   const unsigned blocks = child_blocks(node, child);

   REQUIRE(v, type == GRL_BLOCK_NODE || type == v->header->leaf_type,
           "node at block %u, child %u: has type %u among leaves of type %u", parent, child, type,
           v->header->leaf_type);
   REQUIRE(v, blocks == (type == GRL_BLOCK_NODE ? 1 : leaf_blocks(v->header)),
           "node at block %u, child %u: has type %u but %u blocks", parent, child, type, blocks);
   REQUIRE(v, start > 0 && start + blocks <= v->header->block_count,
           "node at block %u, child %u: is at block %" PRId64 ", not among blocks 1 to %u", parent,
           child, start, v->header->block_count - 1);

   for (int64_t block = start; block < start + blocks; block++) {
      REQUIRE(v, !BITSET_TEST(v->reached, block),
              "node at block %u, child %u: block %" PRId64 " has another parent too", parent, child,
              block);
      BITSET_SET(v->reached, block);
   }
   return true;
}

static bool
count_children(struct validator *v, uint32_t block, unsigned *count)
{
   const struct grl_node *node = block_at(v, block);

   REQUIRE(v, node->type == GRL_BLOCK_NODE && node->reserved == 0,
           "node at block %u: its type is %u and its reserved byte %u, not both 0", block,
           node->type, node->reserved);

   *count = 0;
   for (unsigned child = 0; child < GRL_NODE_WIDTH; child++) {
      if (has_child(node, child)) {
         REQUIRE(v, *count == child, "node at block %u: child %u follows an invalid one", block,
                 child);
         ++*count;
      }
   }
   REQUIRE(v, *count > 0 || block == 0, "node at block %u: has no children", block);
   return true;
}

/* The hardware knows an invalid child by its planes, but our kernels by this byte. */
static bool
check_invalid_children(struct validator *v, uint32_t block)
{
   const struct grl_node *node = block_at(v, block);

   for (unsigned child = 0; child < GRL_NODE_WIDTH; child++) {
      REQUIRE(v, has_child(node, child) || node->child[child] == 0,
              "node at block %u, child %u: is invalid, but its type and size are 0x%02x, not 0",
              block, child, node->child[child]);
   }
   return true;
}

static void
add_content(struct content *whole, const struct content *part)
{
   whole->mask |= part->mask;
   for (unsigned axis = 0; axis < 3; axis++) {
      whole->bounds.lower[axis] = MIN2(whole->bounds.lower[axis], part->bounds.lower[axis]);
      whole->bounds.upper[axis] = MAX2(whole->bounds.upper[axis], part->bounds.upper[axis]);
   }
}

static bool
check_node(struct validator *v, const struct place *place, struct content *whole)
{
   const struct grl_node *node = block_at(v, place->block);
   struct content contents[GRL_NODE_WIDTH];
   unsigned count;

   REQUIRE(v, place->depth <= GRL_MAX_DEPTH, "node at block %u: is deeper than %u levels",
           place->block, GRL_MAX_DEPTH);
   v->result->depth = MAX2(v->result->depth, place->depth);
   v->node_count++;

   if (!count_children(v, place->block, &count) || (v->refit_table && !check_refit_entry(v, place)))
      return false;

   const struct grl_refit_entry *entry = v->refit_table ? &v->refit_table[place->entry] : NULL;
   int64_t start = (int64_t)place->block + node->child_offset_blocks;
   struct place inner = {
      .entry = entry ? entry->first_inner_child : 0,
      .parent_entry = place->entry,
      .depth = place->depth + 1,
   };

   for (unsigned child = 0; child < count; child++) {
      if (!claim_child(v, place->block, child, start))
         return false;

      contents[child] = (struct content){EMPTY_BOUNDS};
      if (v->pieces)
         inner.reach = bounds_intersection(decode_box(node, child), &place->reach);
      if (child_type(node, child) == GRL_BLOCK_NODE) {
         inner.block = start;
         if (!check_node(v, &inner, &contents[child]) || !check_invalid_children(v, inner.block))
            return false;
         inner.entry++;
      } else if (!check_leaf(v, start, &inner.reach, &contents[child])) {
         return false;
      }
      add_content(whole, &contents[child]);
      start += child_blocks(node, child);
   }

   if (entry) {
      const uint32_t inner_children = inner.entry - entry->first_inner_child;
      REQUIRE(v, entry->arrivals == inner_children << GRL_INNER_CHILDREN_SHIFT,
              "refit entry %u: arrivals is 0x%x, with %u inner children", place->entry,
              entry->arrivals, inner_children);
   }
   REQUIRE(v, !(whole->mask & ~node->mask),
           "node at block %u: its mask, 0x%02x, hides some of those below it, 0x%02x", place->block,
           node->mask, whole->mask);

   for (unsigned child = 0; child < count; child++) {
      if (!check_child_box(v, place->block, child, &contents[child], &whole->bounds))
         return false;
   }
   return true;
}

static bool
check_bounds(struct validator *v, const struct bounds *stored, const struct content *content)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      const double lower = stored->lower[axis], upper = stored->upper[axis];

      REQUIRE(v,
              content->mask ? lower <= upper && isfinite(upper - lower)
                            : lower > upper || v->header->leaf_type == GRL_BLOCK_INSTANCE,
              "header: the bounds go from %.9g to %.9g in %c, with %s active", lower, upper,
              axis_names[axis], content->mask ? "something" : "nothing");
      REQUIRE(v, encloses(stored, &content->bounds, &content->bounds, axis),
              "header: the bounds, %c from %.9g to %.9g, do not enclose the content, from %.9g to "
              "%.9g",
              axis_names[axis], lower, upper, content->bounds.lower[axis],
              content->bounds.upper[axis]);
   }
   return true;
}

bool
check_tree(struct validator *v)
{
   const struct grl_header *h = v->header;
   struct content content = {EMPTY_BOUNDS};
   const struct bounds stored = bounds_of_box(&h->bounds);
   const struct place root = {
      .depth = 1,
      .reach = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}},
   };

   if (!check_node(v, &root, &content))
      return false;

   /* With block_count checked against these, no block is left unreached. */
   REQUIRE(v, v->node_count == h->node_count && v->leaf_count == h->leaf_count,
           "the tree has %u nodes and %u leaves, but the header says %u and %u", v->node_count,
           v->leaf_count, h->node_count, h->leaf_count);

   if (!check_invalid_children(v, 0) || !check_bounds(v, &stored, &content))
      return false;

   /* No random ray meets bounds that have no area, so only the root counts. */
   const double area = half_area(bounds_are_empty(&content.bounds) ? &stored : &content.bounds);
   v->result->cost = 1 + (content.mask && area > 0 ? v->block_area / area : 0);
   return true;
}
