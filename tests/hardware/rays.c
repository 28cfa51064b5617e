/* SPDX-License-Identifier: MIT */

/* Probes of the traversal unit. Their trees are written here, so no builder can be at fault.
 * Slot i is the unit square at x = i, which ray i of rays.comp passes through.
 */

#include "base/fail.h"
#include "probes.h"
#include "rays.comp.h"

#define SLOTS      32
#define MAX_BLOCKS 128
#define ALL        0xffu
#define LEAF_Z     100

struct tree {
   uint64_t root_offset_B;
   uint8_t rest_of_header[GRL_ROOT_OFFSET_B - sizeof(uint64_t)];
   struct grl_node blocks[MAX_BLOCKS];
   unsigned used_blocks;
};

struct hit {
   int32_t instance, primitive; /* -1 for a miss */
};

struct outcome {
   struct hit hits[SLOTS];
};

static struct grl_node *
init_node(struct grl_node *node, uint8_t mask)
{
   /* A plane's number is its coordinate. */
   *node = (struct grl_node){.exponent = {8, 8, 8}, .mask = mask};
   for (unsigned axis = 0; axis < 3; axis++)
      memset(node->planes[axis][0], GRL_INVALID_LOWER, GRL_NODE_WIDTH);
   return node;
}

static struct grl_node *
init_tree(struct tree *tree)
{
   *tree = (struct tree){GRL_ROOT_OFFSET_B, .used_blocks = 1};
   return init_node(tree->blocks, ALL);
}

/* Its box covers some slots. All children of a node must be added together. */
static void *
add_child(struct tree *tree, struct grl_node *node, enum grl_block_type type, unsigned first_slot,
          unsigned slots)
{
   struct grl_node *block = &tree->blocks[tree->used_blocks];
   const unsigned size_blocks = type == GRL_BLOCK_INSTANCE ? 2 : 1;
   tree->used_blocks += size_blocks;

   unsigned child = 0;
   while (node->child[child])
      child++;
   if (child == 0)
      node->child_offset_blocks = (int32_t)(block - node);
   node->child[child] = size_blocks | type << GRL_CHILD_TYPE_SHIFT;

   /* A ray meets nodes before leaves, and so has the leaves to come back to. */
   const unsigned lower[3] = {first_slot, 0, type == GRL_BLOCK_NODE ? 0 : LEAF_Z - 1};
   const unsigned upper[3] = {first_slot + slots, 1, LEAF_Z + 1};
   for (unsigned axis = 0; axis < 3; axis++) {
      node->planes[axis][0][child] = lower[axis];
      node->planes[axis][1][child] = upper[axis];
   }
   return block;
}

/* A triangle in a slot, which is also its index. The second triangle has one vertex three times. */
static struct grl_quad *
write_quad(struct grl_quad *quad, unsigned slot, uint32_t mask)
{
   const float x = (float)slot;
   *quad = (struct grl_quad){
      .header = {mask << GRL_LEAF_MASK_SHIFT, GRL_LEAF_OPAQUE},
      .primitive_index = slot,
      .delta_and_corners = GRL_QUAD_LAST,
      .vertices = {{x, 0, LEAF_Z}, {x + 1, 0, LEAF_Z}, {x, 1, LEAF_Z}, {x, 1, LEAF_Z}},
   };
   return quad;
}

static struct grl_quad *
add_quad(struct tree *tree, struct grl_node *node, unsigned slot, uint32_t mask)
{
   return write_quad(add_child(tree, node, GRL_BLOCK_QUAD, slot, 1), slot, mask);
}

static void
set_second_triangle(struct grl_quad *quad, unsigned a, unsigned b, unsigned c, uint32_t delta)
{
   quad->delta_and_corners =
      GRL_QUAD_LAST | (a | b << 2 | c << 4) << GRL_QUAD_CORNERS_SHIFT | delta;
}

static uint64_t
upload(struct gpu *gpu, const struct tree *tree)
{
   return peer_device_buffer(gpu->peer, sizeof(*tree), tree).address;
}

/* Its slot 0 lies at this slot, which is also its index. With no bottom, its start node is 0. */
static void
write_instance(struct grl_instance *leaf, unsigned slot, uint64_t bottom, uint32_t mask)
{
   /* With no flags, binding table offset or high address bits, both layouts are alike. */
   *leaf = (struct grl_instance){
      .shader_index_and_mask = mask << GRL_LEAF_MASK_SHIFT,
      .start_node_and_flags = bottom ? (bottom + GRL_ROOT_OFFSET_B) & GRL_ADDRESS_BITS : 0,
      .world_to_object = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
      .object_to_world_translation = {(float)slot},
      .structure = bottom,
      .instance_index = slot,
      .object_to_world = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
      .world_to_object_translation = {-(float)slot},
   };
}

static void
add_instance(struct tree *tree, struct grl_node *node, unsigned slot, uint64_t bottom,
             uint32_t mask)
{
   write_instance(add_child(tree, node, GRL_BLOCK_INSTANCE, slot, 1), slot, bottom, mask);
}

/* A bottom level with a triangle in slot 0. */
static uint64_t
one_triangle(struct gpu *gpu)
{
   struct tree bottom;
   add_quad(&bottom, init_tree(&bottom), 0, ALL);
   return upload(gpu, &bottom);
}

static struct outcome
all_missed(void)
{
   struct outcome outcome;
   memset(&outcome, 0xff, sizeof(outcome));
   return outcome;
}

static void
trace(struct gpu *gpu, const struct tree *top, uint32_t mask, const struct outcome *wanted)
{
   struct outcome found;
   memset(&found, 0x7f, sizeof(found));
   const struct peer_buffer hits = peer_device_buffer(gpu->peer, sizeof(found), &found);
   const uint64_t job[3] = {upload(gpu, top), hits.address, mask};
   peer_dispatch(gpu->peer, probe_rays_spirv, sizeof(probe_rays_spirv), job, sizeof(job), 1);
   peer_read(gpu->peer, &hits, &found, sizeof(found));

   for (unsigned i = 0; i < SLOTS; i++) {
      const struct hit a = found.hits[i], b = wanted->hits[i];
      if (a.instance != b.instance || a.primitive != b.primitive) {
         fail("ray %u of mask 0x%x hit instance %d, primitive %d, and should hit %d, %d (-1: none)",
              i, mask, a.instance, a.primitive, b.instance, b.primitive);
      }
   }
}

static void
trace_bottom(struct gpu *gpu, const struct tree *bottom, const struct outcome *wanted)
{
   struct tree top;
   struct grl_instance *leaf = add_child(&top, init_tree(&top), GRL_BLOCK_INSTANCE, 0, SLOTS);
   write_instance(leaf, 0, upload(gpu, bottom), ALL);
   trace(gpu, &top, ALL, wanted);
}

static void
leaf_mask(struct gpu *gpu)
{
   struct tree bottom;
   struct grl_node *root = init_tree(&bottom);
   add_quad(&bottom, root, 0, 0);
   add_quad(&bottom, root, 1, ALL);

   struct outcome wanted = all_missed();
   wanted.hits[1] = (struct hit){0, 1};
   trace_bottom(gpu, &bottom, &wanted);
}

/* Each ray but the last runs right through the line that is left of its triangles. */
static void
equal_corners(struct gpu *gpu)
{
   struct tree bottom;
   struct grl_node *root = init_tree(&bottom);
   for (unsigned slot = 0; slot < 3; slot++) {
      struct grl_quad *quad = add_quad(&bottom, root, slot, ALL);
      for (unsigned i = 1; i < 4; i++)
         memcpy(quad->vertices[i], (float[]){(float)slot + 1, 1, LEAF_Z}, sizeof(float[3]));
      set_second_triangle(quad, slot == 0, slot == 1, slot == 2, 1);
   }
   add_quad(&bottom, root, 3, ALL);

   struct outcome wanted = all_missed();
   wanted.hits[3] = (struct hit){0, 3};
   trace_bottom(gpu, &bottom, &wanted);
}

static void
masked_instance(struct gpu *gpu)
{
   struct tree top;
   struct grl_node *root = init_tree(&top);
   add_instance(&top, root, 0, 0, 0);
   add_instance(&top, root, 1, one_triangle(gpu), ALL);

   struct outcome wanted = all_missed();
   wanted.hits[1] = (struct hit){1, 0};
   trace(gpu, &top, ALL, &wanted);
}

static void
quad_delta(struct gpu *gpu)
{
   const uint32_t delta =
      gpu->layout == GRL_LAYOUT_XE3_64_BIT ? GRL_MAX_PAIR_DELTA : GRL_QUAD_DELTA_BITS;

   /* Only the second triangle is left to hit. */
   struct tree bottom;
   struct grl_quad *quad = add_quad(&bottom, init_tree(&bottom), 1, ALL);
   quad->vertices[2][1] = -1;
   set_second_triangle(quad, 0, 1, 3, delta);

   struct outcome wanted = all_missed();
   wanted.hits[1] = (struct hit){0, (int32_t)(1 + delta)};
   trace_bottom(gpu, &bottom, &wanted);
}

static void
node_mask(struct gpu *gpu)
{
   const uint64_t bottom = one_triangle(gpu);
   const uint8_t masks[] = {0x01, 0x06, 0x80, 0x7e};

   struct tree top;
   struct grl_node *root = init_tree(&top), *nodes[ARRAY_SIZE(masks)];
   for (unsigned i = 0; i < ARRAY_SIZE(masks); i++)
      nodes[i] = init_node(add_child(&top, root, GRL_BLOCK_NODE, i, 1), masks[i]);
   for (unsigned i = 0; i < ARRAY_SIZE(masks); i++)
      add_instance(&top, nodes[i], i, bottom, masks[i]);

   const uint32_t ray_masks[] = {0x01, 0x02, 0x83, 0xff};
   for (unsigned r = 0; r < ARRAY_SIZE(ray_masks); r++) {
      struct outcome wanted = all_missed();
      for (int i = 0; i < (int)ARRAY_SIZE(masks); i++) {
         if (masks[i] & ray_masks[r])
            wanted.hits[i] = (struct hit){i, 0};
      }
      trace(gpu, &top, ray_masks[r], &wanted);
   }
}

static void
add_procedural(struct tree *tree, struct grl_node *node, unsigned slot)
{
   *(struct grl_procedural *)add_child(tree, node, GRL_BLOCK_PROCEDURAL, slot, 1) =
      (struct grl_procedural){
         .header = {ALL << GRL_LEAF_MASK_SHIFT, GRL_LEAF_OPAQUE},
         .slots = GRL_PROCEDURAL_ONE_SLOT,
         .primitive_index = {slot},
      };
}

/* In both levels, a node stands between two leaves. */
static void
mixed_nodes(struct gpu *gpu)
{
   struct tree bottom;
   struct grl_node *root = init_tree(&bottom);
   add_procedural(&bottom, root, 0);
   struct grl_node *inner = init_node(add_child(&bottom, root, GRL_BLOCK_NODE, 1, 1), ALL);
   add_procedural(&bottom, root, 2);
   add_procedural(&bottom, inner, 1);

   struct outcome wanted = all_missed();
   for (int i = 0; i < 3; i++)
      wanted.hits[i] = (struct hit){0, i};
   trace_bottom(gpu, &bottom, &wanted);

   const uint64_t triangle = one_triangle(gpu);
   struct tree top;
   root = init_tree(&top);
   add_instance(&top, root, 0, triangle, ALL);
   inner = init_node(add_child(&top, root, GRL_BLOCK_NODE, 1, 1), ALL);
   add_instance(&top, root, 2, triangle, ALL);
   add_instance(&top, inner, 1, triangle, ALL);

   for (int i = 0; i < 3; i++)
      wanted.hits[i] = (struct hit){i, 0};
   trace(gpu, &top, ALL, &wanted);
}

/* Every box covers all slots, so each ray goes to the bottom and climbs back to its leaf. */
static void
deepest_tree(struct gpu *gpu)
{
   struct tree bottom;
   struct grl_node *node = init_tree(&bottom);
   struct outcome wanted = all_missed();

   for (int level = 0; level < GRL_MAX_DEPTH; level++) {
      write_quad(add_child(&bottom, node, GRL_BLOCK_QUAD, 0, SLOTS), level, ALL);
      wanted.hits[level] = (struct hit){0, level};
      if (level + 1 < GRL_MAX_DEPTH)
         node = init_node(add_child(&bottom, node, GRL_BLOCK_NODE, 0, SLOTS), ALL);
   }
   trace_bottom(gpu, &bottom, &wanted);
}

const struct probe ray_probes[] = {
   PROBE(leaf_mask), PROBE(equal_corners), PROBE(masked_instance), PROBE(quad_delta),
   PROBE(node_mask), PROBE(mixed_nodes),   PROBE(deepest_tree),    {0},
};
