/* SPDX-License-Identifier: MIT */

#include "grl_layout.h"

#include "util/u_math.h"

#include "gpu/grl_best.h"
#include "grl_sah.h"
#include "grl_sort.h"

/* Appends an array to a buffer of *end_B bytes, and returns its offset. */
static uint64_t
append(uint64_t *end_B, uint64_t count, uint64_t element_B)
{
   const uint64_t offset_B = *end_B;
   *end_B += align64(count * element_B, GRL_BLOCK_B);
   return offset_B;
}

/* A node has six children, or else only leaves and at least two of them. With f
 * of the first kind and g of the second, all but the root being children,
 * 6f + 2g <= leaves + f + g - 1, and g <= leaves / 2. So f + g < 0.6 leaves.
 * A node with seals may have as few as two children, and adds 0.8 to that.
 */
static uint32_t
max_nodes(uint64_t leaves)
{
   return MAX2(3 * leaves / 5, 1) + GRL_MAX_SEALS(leaves);
}

/* Debug switches choose the builder, so there is room for either. */
static uint64_t
builder_state_B(uint64_t leaves)
{
   if (leaves <= GRL_SUBTREE_LEAVES)
      return sizeof(struct grl_split_sums);

   const uint64_t tiles = DIV_ROUND_UP(leaves, GRL_SORT_TILE);
   return sizeof(struct grl_sort_state) + tiles * sizeof(struct grl_digit_counts);
}

struct grl_layout
grl_get_layout(const struct grl_shape *shape)
{
   const uint64_t leaves = shape->max_leaves, nodes = max_nodes(leaves);
   const uint64_t instances = shape->leaf_type == GRL_BLOCK_INSTANCE ? leaves : 0;
   const uint64_t refit_entries = shape->flags & GRL_STRUCTURE_UPDATABLE ? nodes : 0;
   const uint64_t blocks = nodes + leaves + instances;
   struct grl_layout layout = {.max_nodes = nodes};

   uint64_t *end_B = &layout.sizes.structure_B;
   *end_B = GRL_ROOT_OFFSET_B;
   append(end_B, blocks, GRL_BLOCK_B);
   append(end_B, refit_entries ? leaves : instances, sizeof(uint32_t));
   append(end_B, refit_entries, sizeof(struct grl_refit_entry));

   /* The root's block is written while these are in use. They take less than
    * the leaves' blocks, which every structure has room for.
    */
   layout.builder_items_B = GRL_ROOT_OFFSET_B + GRL_BLOCK_B;
   layout.costs_B = layout.builder_items_B + leaves * sizeof(struct grl_leaf);
   STATIC_ASSERT(sizeof(struct grl_leaf) + sizeof(struct grl_slot_costs) <= GRL_BLOCK_B);

   end_B = &layout.sizes.build_scratch_B;
   append(end_B, 1, sizeof(struct grl_progress));
   layout.leaves_B = append(end_B, leaves, sizeof(struct grl_leaf));
   layout.nodes_B = append(end_B, leaves, sizeof(struct grl_binary_node));
   layout.node_boxes_B = append(end_B, leaves, sizeof(struct grl_box));
   layout.far_deltas_B = append(
      end_B, shape->leaf_type == GRL_BLOCK_QUAD ? shape->max_primitives : 0, sizeof(uint16_t));

   /* The builder is done with its state before the collapse starts. */
   uint64_t state_end_B = *end_B;
   layout.builder_state_B = append(&state_end_B, 1, builder_state_B(leaves));
   layout.leaf_blocks_B = append(end_B, leaves, sizeof(uint32_t));
   layout.refit_entries_B = append(end_B, refit_entries, sizeof(struct grl_refit_entry));
   layout.parents_B = append(end_B, instances ? blocks : 0, sizeof(uint32_t));
   *end_B = MAX2(*end_B, state_end_B);

   if (shape->flags & GRL_STRUCTURE_UPDATABLE) {
      end_B = &layout.sizes.update_scratch_B;
      append(end_B, nodes, sizeof(struct grl_refit_box));
      layout.leaf_boxes_B =
         append(end_B, shape->leaf_type == GRL_BLOCK_QUAD ? 0 : blocks, sizeof(struct grl_box));
   }
   return layout;
}

enum grl_result
grl_get_build_sizes(const VkAccelerationStructureBuildGeometryInfoKHR *info,
                    const uint32_t *max_primitive_counts, struct grl_sizes *sizes)
{
   struct grl_shape shape;
   const enum grl_result result = grl_get_shape(info, NULL, max_primitive_counts, &shape);
   if (result == GRL_SUCCESS)
      *sizes = grl_get_layout(&shape).sizes;
   return result;
}

static bool
fits_destination(const struct grl_build *build, const struct grl_shape *shape)
{
   return !build->destination_B || grl_get_layout(shape).sizes.structure_B <= build->destination_B;
}

enum grl_result
grl_get_fitting_shape(const struct grl_build *build, struct grl_shape *shape)
{
   const enum grl_result result =
      grl_get_shape(build->info, build->ranges, build->max_primitive_counts, shape);
   if (result != GRL_SUCCESS || grl_is_update(build) || fits_destination(build, shape))
      return result;

   /* Games ask for sizes with other flags than they build with. Either shape may be the larger,
    * since only one that is not updatable has room for cut triangles.
    */
   VkAccelerationStructureBuildGeometryInfoKHR asked = *build->info;
   asked.flags ^= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;

   struct grl_shape smaller;
   grl_get_shape(&asked, build->ranges, build->max_primitive_counts, &smaller);
   if (fits_destination(build, &smaller))
      *shape = smaller;
   return GRL_SUCCESS;
}

struct grl_binary_tree
grl_get_binary_tree(const struct grl_build *build)
{
   struct grl_shape shape = {0};
   grl_get_fitting_shape(build, &shape);
   const struct grl_layout layout = grl_get_layout(&shape);
   const uint64_t scratch = build->info->scratchData.deviceAddress;
   return (struct grl_binary_tree){
      .summary = scratch + offsetof(struct grl_progress, tree),
      .leaves = scratch + layout.leaves_B,
      .nodes = scratch + layout.nodes_B,
      .node_boxes = scratch + layout.node_boxes_B,
   };
}
