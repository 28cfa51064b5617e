/* SPDX-License-Identifier: MIT */

/* The leaves of a top-level structure. */

#include "validator.h"

#define HARDWARE_FLAGS 0xfu
#define SUBTYPE_BITS   (0x1fu << 24)

/* Of a short sum of products in single precision, relative to its terms. */
#define ROUNDING (8 * FLT_EPSILON)

/* Below this fraction of its terms, a determinant may or may not come out as 0. */
#define NEARLY_SINGULAR 1e-5

/* The fields whose places depend on the hardware's layout. */
struct head {
   uint64_t start_node;
   uint32_t binding_table_offset, flags;
   uint8_t mask;
   bool has_reserved_bits;
};

static struct head
read_head(const struct validator *v, uint32_t block)
{
   if (v->header->layout == GRL_LAYOUT_XE3_64_BIT) {
      const struct grl_instance_xe3 *leaf = block_at(v, block);
      return (struct head){
         .start_node = leaf->start_node,
         .binding_table_offset = leaf->binding_table_offset_and_mask & GRL_LEAF_INDEX_BITS,
         .flags = leaf->flags,
         .mask = leaf->binding_table_offset_and_mask >> GRL_LEAF_MASK_SHIFT,
      };
   }

   const struct grl_instance *leaf = block_at(v, block);
   return (struct head){
      .start_node = leaf->start_node_and_flags & GRL_ADDRESS_BITS,
      .binding_table_offset = leaf->binding_table_offset & GRL_LEAF_INDEX_BITS,
      .flags = leaf->start_node_and_flags >> GRL_INSTANCE_FLAGS_SHIFT,
      .mask = leaf->shader_index_and_mask >> GRL_LEAF_MASK_SHIFT,
      .has_reserved_bits = leaf->binding_table_offset & SUBTYPE_BITS,
   };
}

struct inverse {
   bool singular, nearly_singular;
   double matrix[3][4];
   double error[3][4];
};

static struct inverse
invert(const VkTransformMatrixKHR *transform)
{
   const float(*m)[4] = transform->matrix;
   double cofactor[3][3], terms[3][3], determinant = 0, determinant_terms = 0;
   struct inverse inverse = {0};

   for (unsigned i = 0; i < 9; i++) {
      const unsigned r = i / 3, c = i % 3;
      const double a = (double)m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3];
      const double b = (double)m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
      cofactor[r][c] = a - b;
      terms[r][c] = fabs(a) + fabs(b);
   }
   for (unsigned c = 0; c < 3; c++) {
      determinant += m[0][c] * cofactor[0][c];
      determinant_terms += fabsf(m[0][c]) * terms[0][c];
   }

   inverse.singular =
      determinant_terms == 0 || !isfinite(determinant + m[0][3] + m[1][3] + m[2][3]);
   inverse.nearly_singular = fabs(determinant) < NEARLY_SINGULAR * determinant_terms;
   if (inverse.singular || inverse.nearly_singular)
      return inverse;

   for (unsigned i = 0; i < 9; i++) {
      const unsigned r = i / 3, c = i % 3;
      const double value = cofactor[c][r] / determinant;
      const double error =
         ROUNDING * (terms[c][r] + fabs(value) * determinant_terms) / fabs(determinant);

      inverse.matrix[r][c] = value;
      inverse.error[r][c] = error + FLT_MIN;
      inverse.matrix[r][3] -= value * m[c][3];
      inverse.error[r][3] += 2 * error * fabsf(m[c][3]) + FLT_MIN;
   }
   return inverse;
}

static VkTransformMatrixKHR
by_rows(const float columns[3][3], const float translation[3])
{
   VkTransformMatrixKHR result;

   for (unsigned i = 0; i < 12; i++)
      result.matrix[i / 4][i % 4] = i % 4 < 3 ? columns[i % 4][i / 4] : translation[i / 4];
   return result;
}

static bool
check_inverse(struct validator *v, uint32_t block)
{
   const struct grl_instance *leaf = block_at(v, block);
   const VkTransformMatrixKHR forward =
      by_rows(leaf->object_to_world, leaf->object_to_world_translation);
   const VkTransformMatrixKHR back =
      by_rows(leaf->world_to_object, leaf->world_to_object_translation);
   const struct inverse inverse = invert(&forward);

   REQUIRE(v, !inverse.singular, "instance %u at block %u: has a mask, but a singular matrix",
           leaf->instance_index, block);

   for (unsigned i = 0; i < 12 && !inverse.nearly_singular; i++) {
      const unsigned r = i / 4, c = i % 4;
      REQUIRE(v, fabs(back.matrix[r][c] - inverse.matrix[r][c]) <= inverse.error[r][c],
              "instance %u at block %u: row %u, column %u of world-to-object is %.9g, not %.9g",
              leaf->instance_index, block, r, c, back.matrix[r][c], inverse.matrix[r][c]);
   }
   return true;
}

/* Less what rounding may take from it. */
static void
add_transformed_box(struct bounds *bounds, const VkTransformMatrixKHR *transform,
                    const struct bounds *box)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      const float *row = transform->matrix[axis];
      double lower = row[3], upper = row[3], terms = fabsf(row[3]);

      for (unsigned c = 0; c < 3; c++) {
         const double a = (double)row[c] * box->lower[c], b = (double)row[c] * box->upper[c];
         lower += MIN2(a, b);
         upper += MAX2(a, b);
         terms += MAX2(fabs(a), fabs(b));
      }
      const double error = MIN2(ROUNDING * terms, (upper - lower) / 2);
      bounds_add(bounds, axis, lower + error, upper - error);
   }
}

/* No ray finds anything of a structure outside the boxes of any one level of it. */
static void
add_level(struct bounds *bounds, const VkTransformMatrixKHR *transform, struct host_range structure,
          uint64_t block, const struct bounds *reach, unsigned levels_down)
{
   const uint64_t offset_B = GRL_ROOT_OFFSET_B + block * GRL_BLOCK_B;
   struct grl_node node;

   if (levels_down == 0 || block > UINT32_MAX || offset_B + sizeof(node) > structure.size_B) {
      add_transformed_box(bounds, transform, reach);
      return;
   }

   memcpy(&node, structure.data + offset_B, sizeof(node));
   block += node.child_offset_blocks;
   for (unsigned child = 0; child < GRL_NODE_WIDTH && has_child(&node, child); child++) {
      const struct bounds box = bounds_intersection(decode_box(&node, child), reach);
      const bool is_node = child_type(&node, child) == GRL_BLOCK_NODE;

      /* Upper planes of 0 say that nothing in the child is active. */
      if (!bounds_are_empty(&box) && node.planes[0][1][child] != 0)
         add_level(bounds, transform, structure, block, &box, is_node ? levels_down - 1 : 0);
      block += child_blocks(&node, child);
   }
}

static bool
compare_field(struct validator *v, uint32_t block, const char *name, uint64_t stored,
              uint64_t wanted)
{
   const struct grl_instance *leaf = block_at(v, block);

   REQUIRE_MATCH(v, stored == wanted,
                 "instance %u at block %u: its %s is 0x%" PRIx64 ", not 0x%" PRIx64,
                 leaf->instance_index, block, name, stored, wanted);
   return true;
}

static bool
compare_matrix(struct validator *v, uint32_t block, const VkTransformMatrixKHR *input)
{
   const struct grl_instance *leaf = block_at(v, block);
   const VkTransformMatrixKHR stored =
      by_rows(leaf->object_to_world, leaf->object_to_world_translation);

   for (unsigned i = 0; i < 12; i++) {
      const unsigned r = i / 4, c = i % 4;
      REQUIRE_MATCH(
         v, fabs((double)stored.matrix[r][c] - input->matrix[r][c]) < FLT_MIN,
         "instance %u at block %u: row %u, column %u of object-to-world is %.9g, not %.9g",
         leaf->instance_index, block, r, c, stored.matrix[r][c], input->matrix[r][c]);
   }
   return true;
}

static bool
compare_instance(struct validator *v, uint32_t block, struct content *content)
{
   const struct grl_instance *leaf = block_at(v, block);
   struct grl_header target = {.bounds = {.lower = {1}}};
   VkAccelerationStructureInstanceKHR input;

   if (!read_instance(v, leaf->instance_index, &input))
      return false;

   const uint64_t address = input.accelerationStructureReference & GRL_ADDRESS_BITS;
   const struct host_range range = host_memory_at(v->memory, address);
   if (address && input.mask) {
      REQUIRE(v, range.size_B >= sizeof(target),
              "input: instance %u is of 0x%" PRIx64 ", which is outside the memory given",
              leaf->instance_index, address);
      memcpy(&target, range.data, sizeof(target));
   }

   const struct inverse inverse = invert(&input.transform);
   const bool unhittable = target.bounds.lower[0] > target.bounds.upper[0] || inverse.singular ||
                           (inverse.nearly_singular && !content->mask);

   if (!compare_field(v, block, "structure", leaf->structure & GRL_ADDRESS_BITS, address) ||
       !compare_field(v, block, "mask", content->mask, unhittable ? 0 : input.mask))
      return false;
   if (!content->mask)
      return true;

   const struct bounds whole = bounds_of_box(&target.bounds);
   add_level(&content->bounds, &input.transform, range, 0, &whole, 2);

   const struct head head = read_head(v, block);
   return compare_field(v, block, "custom index", leaf->custom_index, input.instanceCustomIndex) &&
          compare_field(v, block, "binding-table offset", head.binding_table_offset,
                        input.instanceShaderBindingTableRecordOffset) &&
          compare_field(v, block, "flags byte", head.flags, input.flags & HARDWARE_FLAGS) &&
          compare_matrix(v, block, &input.transform);
}

bool
check_instance(struct validator *v, uint32_t block, struct content *content)
{
   const struct grl_instance *leaf = block_at(v, block);
   const uint32_t index = leaf->instance_index;
   const struct head head = read_head(v, block);
   const uint64_t start = head.start_node;
   const uint64_t structure = leaf->structure & GRL_ADDRESS_BITS;

   content->mask = head.mask;

   REQUIRE(v, index < v->header->instance_count,
           "instance at block %u: has index %u, but there are %u", block, index,
           v->header->instance_count);
   REQUIRE(v, v->leaf_table[index] == block,
           "instance %u at block %u: the leaf table has it at block %u", index, block,
           v->leaf_table[index]);
   REQUIRE(v,
           head.flags <= HARDWARE_FLAGS && !head.has_reserved_bits &&
              leaf->custom_index <= GRL_LEAF_INDEX_BITS,
           "instance %u at block %u: has reserved bits in its flags, offset or custom index", index,
           block);
   REQUIRE(v,
           (structure && start == structure + GRL_ROOT_OFFSET_B) || (start == 0 && !content->mask),
           "instance %u at block %u: starts at 0x%" PRIx64 ", with mask 0x%02x, but its structure "
           "is at 0x%" PRIx64,
           index, block, start, content->mask, structure);

   return (!v->memory || compare_instance(v, block, content)) &&
          (!content->mask || check_inverse(v, block));
}
