/* SPDX-License-Identifier: MIT */

/* The validator, which every other test trusts, rejects damaged trees. */

#include "harness/suite.h"
#include "structure/as_file.h"

/* A structure's host copy, which a test may damage. */
struct patient {
   struct structure *structure;
   const void *intact;
   struct grl_header *header;
   struct grl_node *root;
   struct grl_node *parent; /* of the leaves, which are its first two children */
   void *leaves;
};

static struct patient
admit(struct structure *structure)
{
   uint8_t *bytes = stored_bytes(structure);
   struct patient patient = {
      .structure = structure,
      .intact = ralloc_memdup(structure->gpu, bytes, structure->size_B),
      .header = (void *)bytes,
      .root = (void *)(bytes + GRL_ROOT_OFFSET_B),
   };
   struct grl_node *node = patient.root;

   for (unsigned child = 0; child < GRL_NODE_WIDTH && node->child[child];) {
      struct grl_node *block = node + node->child_offset_blocks;

      for (unsigned i = 0; i < child; i++)
         block += node->child[i] & 3;
      if (node->child[child++] >> GRL_CHILD_TYPE_SHIFT == GRL_BLOCK_NODE) {
         node = block;
         child = 0;
      }
   }
   patient.parent = node;
   patient.leaves = node + node->child_offset_blocks;
   return patient;
}

static void
expect_diagnosis(const struct patient *patient, bool with_inputs, const char *damage,
                 const char *diagnosis)
{
   struct structure *structure = patient->structure;
   const bool valid = with_inputs ? is_valid(structure)
                                  : validate_structure(patient->header, structure->size_B, NULL,
                                                       &structure->validation);

   expect(!valid && strstr(structure->validation.error, diagnosis),
          "after %s the validator says '%s', not '%s'", damage, structure->validation.error,
          diagnosis);
   memcpy(patient->header, patient->intact, structure->size_B);
}

#define REJECTED_ALONE(damage, diagnosis) \
   ((damage), expect_diagnosis(&p, false, #damage, diagnosis))
#define REJECTED_BY_INPUTS(damage, diagnosis) \
   ((damage), expect_diagnosis(&p, true, #damage, diagnosis))

static void
damaged_header(struct gpu *gpu)
{
   const struct patient p = admit(build_geometry(random_soup(gpu, 100), 0));

   REJECTED_ALONE(p.header->magic++, "magic");
   REJECTED_ALONE(p.header->version++, "version");
   REJECTED_ALONE(p.header->root_offset_B = 192, "root's offset");
   REJECTED_ALONE(p.header->size_B = UINT64_MAX, "there are only");
   REJECTED_ALONE(p.header->size_B -= 64, "its counts need");
   REJECTED_ALONE(p.header->leaf_type = 2, "leaf type");
   REJECTED_ALONE(p.header->flags = 0x100, "flags");
   REJECTED_ALONE(p.header->layout = GRL_LAYOUTS, "layout");
   REJECTED_ALONE(p.header->block_count++, "block_count");
   REJECTED_ALONE((p.header->node_count++, p.header->leaf_count--), "more leaves");
   REJECTED_ALONE(p.header->geometry_count = 0, "0 geometries");
   REJECTED_ALONE(p.header->instance_count = 1, "instance_count");
   REJECTED_ALONE(p.header->bounds.upper[1] -= 0.01f, "do not enclose");
   REJECTED_ALONE(p.header->bounds.lower[2] = NAN, "bounds");
   REJECTED_ALONE(((uint8_t *)p.root)[-1] = 1, "padding");
   REJECTED_BY_INPUTS(p.header->primitive_count++, "the input has 100");
}

static void
damaged_nodes(struct gpu *gpu)
{
   const struct patient p = admit(build_geometry(random_soup(gpu, 100), 0));

   REJECTED_ALONE(p.root->child_offset_blocks = 0, "not among blocks");
   REJECTED_ALONE(p.root->child_offset_blocks = INT32_MIN, "not among blocks");
   REJECTED_ALONE(p.parent->child_offset_blocks = INT32_MAX, "not among blocks");
   REJECTED_ALONE(p.parent->child_offset_blocks = 0, "another parent");
   REJECTED_ALONE(p.parent->child[0]++, "2 blocks");
   REJECTED_ALONE(p.parent->child[0] = 1 | GRL_BLOCK_PROCEDURAL << 2, "among leaves of type");
   REJECTED_ALONE(p.parent->type = GRL_BLOCK_QUAD, "its type");
   REJECTED_ALONE(p.parent->mask = 0x7f, "hides");
   REJECTED_ALONE(p.parent->planes[1][1][0] -= 2, "does not enclose");
   REJECTED_ALONE(p.root->planes[2][0][1] += 2, "does not enclose");
   REJECTED_ALONE(p.root->exponent[0]--, "does not enclose");
   REJECTED_ALONE(p.root->origin[0] = NAN, "not finite");
   REJECTED_ALONE((p.parent->planes[0][0][0] = 0x80, p.parent->planes[0][1][0] = 0), "follows an");
   REJECTED_ALONE((memset(p.root->planes[0][0], 0x80, 6), memset(p.root->planes[0][1], 0, 6)),
                  "the header says");
}

static void
damaged_quads(struct gpu *gpu)
{
   const struct patient p = admit(build_geometry(random_soup(gpu, 100), 0));
   struct grl_quad *quad = p.leaves;

   REJECTED_ALONE(quad[0].primitive_index = quad[1].primitive_index, "another leaf");
   REJECTED_ALONE(quad->primitive_index = 100, "100 in all");
   REJECTED_ALONE(quad->delta_and_corners = 0, "'last' bit");
   REJECTED_ALONE((p.header->layout = GRL_LAYOUT_XE3_64_BIT, quad->delta_and_corners += 32),
                  "32 after");
   REJECTED_ALONE(quad->delta_and_corners |= 1 << 16, "with delta 0");
   REJECTED_ALONE(quad->header.shader_index_and_mask = 0, "its mask");
   REJECTED_ALONE(quad->header.shader_index_and_mask++, "shader index");
   REJECTED_ALONE(quad->header.geometry_index_and_flags |= 1 << 29, "geometry word");
   REJECTED_ALONE(quad->vertices[1][0] += 1, "does not enclose");
   REJECTED_ALONE(quad->vertices[2][2] = NAN, "not finite");
   REJECTED_BY_INPUTS(quad->vertices[0][1] = nextafterf(quad->vertices[0][1], 2), "the input's is");
   REJECTED_BY_INPUTS(quad->header.geometry_index_and_flags = 0, "opacity");
}

/* A leaf of a quad that has several, and its parent's slot. */
static struct grl_node *
find_piece(struct grl_node *node, uint32_t least_primitive, unsigned *slot)
{
   for (unsigned i = 0; i < GRL_NODE_WIDTH && node->child[i]; i++) {
      struct grl_node *child = node + node->child_offset_blocks + i;

      if (node->child[i] >> GRL_CHILD_TYPE_SHIFT == GRL_BLOCK_NODE) {
         struct grl_node *found = find_piece(child, least_primitive, slot);
         if (found)
            return found;
      } else if (((struct grl_quad *)child)->primitive_index >= least_primitive) {
         *slot = i;
         return node;
      }
   }
   return NULL;
}

static void
damaged_pieces(struct gpu *gpu)
{
   struct geometry *room = random_sheet(gpu, CROWD);
   unsigned slot = 0;

   add_beams(room, 3);
   gpu->builder = BEST;
   const struct patient p = admit(build_geometry(room, 0));
   struct grl_node *node = find_piece(p.root, CROWD, &slot);
   struct grl_quad *piece = (void *)(node + node->child_offset_blocks + slot);

   REJECTED_ALONE(node->planes[0][1][slot] -= 3, "do not cover");
   REJECTED_ALONE(node->planes[0][0][slot] += 3, "do not cover");
   REJECTED_ALONE(p.root->planes[1][1][0] -= 3, "do not cover");
   REJECTED_ALONE(p.parent->planes[2][0][0] += 2, "do not cover");
   REJECTED_ALONE(piece->vertices[1][1] -= 0.001f, "differs from the piece");
   REJECTED_ALONE(p.header->flags &= ~GRL_STRUCTURE_SPLIT, "does not enclose");
   REJECTED_ALONE(p.header->flags |= GRL_STRUCTURE_UPDATABLE, "never updated");
   REJECTED_BY_INPUTS(p.structure->vk->flags |= VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR,
                      "no duplicate hits");
   REJECTED_BY_INPUTS(p.structure->info.flags |= VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR,
                      "LOW_MEMORY");
}

static void
other_inputs(struct gpu *gpu)
{
   struct geometry *soup = random_soup(gpu, 20);

   corner_at(soup, 5, 1)[0] = NAN;
   const struct patient p = admit(build_geometry(soup, 0));

   REJECTED_BY_INPUTS((corner_at(soup, 5, 1)[0] = 0, upload_inputs(p.structure)), "has no leaf");
   REJECTED_BY_INPUTS((corner_at(soup, 6, 2)[1] = NAN, upload_inputs(p.structure)), "is inactive");
   REJECTED_BY_INPUTS(p.structure->info.flags |= DATA_ACCESS, "do not suit");
}

static void
damaged_refit_table_and_aabbs(struct gpu *gpu)
{
   const struct patient p = admit(build_geometry(random_aabbs(gpu, 100), UPDATABLE));
   uint32_t *leaf_table = (void *)(p.root + p.header->block_count);
   struct grl_refit_entry *entries = (void *)(leaf_table + (p.header->leaf_count + 15) / 16 * 16);
   struct grl_procedural *leaf = p.leaves;

   REJECTED_ALONE(leaf_table[3] = leaf_table[4], "not in the leaf table");
   REJECTED_ALONE(entries[1].block++, "names block");
   REJECTED_ALONE(entries[1].parent = 1, "its parent");
   REJECTED_ALONE(entries[0].first_inner_child = UINT32_MAX, "past the table");
   REJECTED_ALONE(entries[2].arrivals++, "arrivals");
   REJECTED_ALONE(p.header->primitive_count++, "in an updatable structure");
   REJECTED_ALONE(leaf->slots = 1, "slots");
   REJECTED_BY_INPUTS(p.parent->planes[0][1][1] -= 2, "does not enclose");
   REJECTED_BY_INPUTS(leaf->header.shader_index_and_mask = 0, "is active");
}

static void
damaged_instances(struct gpu *gpu)
{
   struct structure *target = build_geometry(random_soup(gpu, 5), 0);
   const struct patient p = admit(build_geometry(random_instances(gpu, 30, &target, 1), 0));
   struct grl_instance *leaf = p.leaves;

   REJECTED_ALONE(leaf[0].instance_index = leaf[1].instance_index, "leaf table");
   REJECTED_ALONE(leaf->instance_index = 30, "there are 30");
   REJECTED_ALONE(leaf->start_node_and_flags += 64, "starts at");
   REJECTED_ALONE(leaf->start_node_and_flags |= 1ull << 63, "reserved bits");
   REJECTED_ALONE(leaf->world_to_object[1][2] += 0.001f, "world-to-object");
   REJECTED_ALONE(leaf->world_to_object_translation[0] += 0.001f, "world-to-object");
   REJECTED_ALONE(memset(leaf->object_to_world, 0, 12), "singular");
   REJECTED_BY_INPUTS(leaf->custom_index ^= 1, "custom index");
   REJECTED_BY_INPUTS(leaf->binding_table_offset ^= 1, "binding-table");
   REJECTED_BY_INPUTS(leaf->start_node_and_flags ^= 1ull << 48, "flags");
   REJECTED_BY_INPUTS(leaf->shader_index_and_mask = 0, "mask");
   REJECTED_BY_INPUTS(leaf->object_to_world_translation[1] += 1, "object-to-world");
   REJECTED_BY_INPUTS(p.parent->planes[1][0][0] += 2, "does not enclose");
}

/* No builder makes one, so this puts nodes of one child above a tree. */
static void
too_deep(struct gpu *gpu)
{
   const struct patient p = admit(build_geometry(random_soup(gpu, 1), 0));

   for (unsigned depth = GRL_MAX_DEPTH; depth <= GRL_MAX_DEPTH + 1; depth++) {
      const uint64_t size_B = GRL_ROOT_OFFSET_B + (depth + 1) * GRL_BLOCK_B;
      struct grl_header *header = rzalloc_size(gpu, size_B);
      struct grl_node *nodes = (void *)((uint8_t *)header + GRL_ROOT_OFFSET_B);
      struct validation validation;

      *header = *p.header;
      header->size_B = size_B;
      header->node_count = depth;
      header->block_count = depth + 1;
      memcpy(&nodes[depth - 1], p.root, 2 * GRL_BLOCK_B);
      for (unsigned i = 0; i < depth - 1; i++) {
         nodes[i] = *p.root;
         nodes[i].child[0] = 1;
      }

      assert_int_equal(validate_structure(header, size_B, NULL, &validation),
                       depth == GRL_MAX_DEPTH);
      assert_true(depth == GRL_MAX_DEPTH ? validation.depth == depth
                                         : !!strstr(validation.error, "deeper"));
   }
}

/* Whatever the validator lets pass must still give the right hits. */
static void
every_flipped_bit(struct gpu *gpu)
{
   struct structure *structure = build_geometry(random_sheet(gpu, 16), UPDATABLE);
   const uint64_t bits = 8 * structure->validation.header.size_B;
   uint8_t *bytes = stored_bytes(structure);
   uint64_t rejected = 0;

   for (uint64_t bit = 0; bit < bits; bit++) {
      bytes[bit / 8] ^= 1 << bit % 8;
      if (is_valid(structure))
         compare_hits(structure, BRUTE_FORCE, 40);
      else
         rejected++;
      bytes[bit / 8] ^= 1 << bit % 8;
   }
   assert_in_range(rejected, bits * 8 / 10, bits);
}

static void
mutate(struct gpu *gpu, uint8_t *bytes, size_t size_B)
{
   const uint32_t extremes[] = {0, 1, 0x7fffffff, 0x80000000, UINT32_MAX, 0xffffff, 0x7fc00000};
   const size_t word = random_below(gpu, (random_below(gpu, 3) ? size_B : 160) / 4);
   uint32_t *words = (uint32_t *)bytes;

   switch (random_below(gpu, 4)) {
   case 0:
      words[word] = extremes[random_below(gpu, ARRAY_SIZE(extremes))];
      break;
   case 1:
      words[word] += random_below(gpu, 9) - 4;
      break;
   case 2:
      words[word] = words[random_below(gpu, size_B / 4)];
      break;
   default:
      words[word] ^= 1u << random_below(gpu, 32);
   }
}

/* Each has an allocation of its exact size, for the sanitizers to watch. */
static void
mutated_files(struct gpu *gpu)
{
   struct structure *target = build_geometry(random_sheet(gpu, 30), UPDATABLE);
   struct geometry *room = random_sheet(gpu, 60);

   add_beams(room, 1);
   const struct buffer *files[] = {
      serialize(build_geometry(room, 0)),
      serialize(target),
      serialize(build_geometry(random_aabbs(gpu, 9), 0)),
      serialize(build_geometry(random_instances(gpu, 9, &target, 1), UPDATABLE)),
   };
   const unsigned count = 6000;
   unsigned accepted = 0;

   for (unsigned i = 0; i < count; i++) {
      const struct buffer *original = files[i % ARRAY_SIZE(files)];
      const size_t whole_B = original->size_B - SERIALIZED_OFFSET_B;
      const size_t size_B = i % 50 ? whole_B : 1 + random_below(gpu, whole_B);
      uint8_t *bytes = memcpy(malloc(size_B), original->data + SERIALIZED_OFFSET_B, size_B);
      struct as_file file;

      for (unsigned j = 0; size_B == whole_B && j <= i % 4; j++)
         mutate(gpu, bytes, size_B);

      const bool valid = as_file_parse(bytes, size_B, &file);
      assert_true(valid ? isfinite(file.validation.cost) : *file.validation.error);
      accepted += valid;
      as_file_finish(&file);
   }
   assert_in_range(accepted, 1, count / 2);
}

const struct test validator_tests[] = {
   TEST(damaged_header, ONCE),
   TEST(damaged_nodes, ONCE),
   TEST(damaged_quads, ONCE),
   TEST(damaged_pieces, ONCE),
   TEST(other_inputs, ONCE),
   TEST(damaged_refit_table_and_aabbs, ONCE),
   TEST(damaged_instances, ONCE),
   TEST(too_deep, ONCE),
   TEST(every_flipped_bit, ONCE),
   TEST(mutated_files, EVERY_SEED),
   {0},
};
