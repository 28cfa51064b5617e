/* SPDX-License-Identifier: MIT */

#include "two_levels.h"

#include "base/fail.h"
#include "base/vector.h"
#include "structure/structure_mesh.h"

#define ONE_NODE (1 | GRL_BLOCK_NODE << GRL_CHILD_TYPE_SHIFT)

struct placed_bottom {
   uint32_t root, first_part;
};

struct packer {
   const struct instanced *scene;
   uint8_t mask;
   struct placed_bottom *bottoms;
   struct two_levels *result;
   uint32_t next_block;
};

static void
find_depth(void *context, const struct tree_child *child, unsigned depth)
{
   unsigned *deepest = context;
   *deepest = MAX2(*deepest, depth + (child->type == GRL_BLOCK_NODE));
}

static unsigned
depth_of(const void *structure)
{
   unsigned depth = 1;
   tree_walk(structure, find_depth, &depth);
   return depth;
}

static void
append_mesh(struct mesh *all, const struct mesh *mesh)
{
   for (uint32_t i = 0; i < mesh->part_count; i++) {
      all->parts[all->part_count] = mesh->parts[i];
      all->parts[all->part_count++].first_triangle += all->triangle_count;
   }
   for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++)
      all->triangles[all->triangle_count + i / 3][i % 3] =
         all->vertex_count + mesh->triangles[i / 3][i % 3];
   memcpy(&all->vertices[all->vertex_count], mesh->vertices,
          mesh->vertex_count * sizeof(*mesh->vertices));
   all->triangle_count += mesh->triangle_count;
   all->vertex_count += mesh->vertex_count;
}

static void
allocate(const struct instanced *scene, struct two_levels *result, const char *path)
{
   const struct grl_header *top = scene->top;
   uint64_t blocks = result->top_block_count = top->node_count + top->leaf_count;
   uint64_t vertices = 0, triangles = 0, parts = 0;

   for (uint32_t i = 0; i < scene->bottom_count; i++) {
      const struct grl_header *header = (const void *)scene->bottoms[i].data;
      blocks += header->block_count;
      vertices += 1 + 4 * (uint64_t)header->leaf_count;
      triangles += header->primitive_count;
      parts += MAX2(header->geometry_count, 1);
   }
   if (triangles > RENDER_MAX_TRIANGLES || parts > GRL_LEAF_INDEX_BITS || vertices > UINT32_MAX) {
      fail("%s: its structures have more than %u primitives or %u geometries together", path,
           RENDER_MAX_TRIANGLES, GRL_LEAF_INDEX_BITS);
   }

   result->blocks = ALLOCATE(struct grl_node, blocks);
   result->block_count = result->top_block_count;
   result->mesh = mesh_allocate(vertices, triangles, parts);
   result->first_parts = ALLOCATE(uint32_t, scene->instance_count);
   result->transforms = ALLOCATE(struct render_transform, scene->instance_count);
   result->outline =
      mesh_allocate(9 * (uint64_t)scene->instance_count, 3 * scene->instance_count, 1);
}

static struct placed_bottom
append_bottom(struct two_levels *result, const void *structure, const char *path)
{
   const uint32_t blocks = ((const struct grl_header *)structure)->block_count;
   const struct placed_bottom placed = {result->block_count, result->mesh.part_count};
   struct mesh mesh = tree_mesh(structure, path, RENDER_MAX_TRIANGLES);

   append_mesh(&result->mesh, &mesh);
   mesh_finish(&mesh);
   memcpy(&result->blocks[placed.root], tree_root(structure), blocks * sizeof(struct grl_node));
   result->block_count += blocks;
   result->depth = MAX2(result->depth, depth_of(structure));
   return placed;
}

static void
add_outline(struct mesh *outline, const struct instanced *scene,
            const struct placed_instance *instance)
{
   double corners[8][3];

   instance_corners(scene, instance, corners);
   for (unsigned i = 0; i < 9; i++) {
      vector_store(outline->vertices[outline->vertex_count], vector_load_doubles(corners[i % 8]));
      outline->triangles[outline->triangle_count + i / 3][i % 3] = outline->vertex_count++;
   }
   outline->triangle_count += 3;
}

static void
pack_instance(struct packer *packer, uint32_t index, uint32_t block)
{
   const struct placed_instance *instance = &packer->scene->instances[index];
   if (instance->bottom == NO_BOTTOM)
      return;

   const struct placed_bottom *bottom = &packer->bottoms[instance->bottom];
   struct render_instance packed = {
      .root = bottom->root,
      .type = GRL_BLOCK_INSTANCE,
      .index = index,
      .first_geometry = bottom->first_part,
   };
   float *rows[3] = {packed.to_x, packed.to_y, packed.to_z};
   for (unsigned axis = 0; axis < 3; axis++) {
      packed.translation[axis] = instance->leaf.to_world[axis][3];
      memcpy(rows[axis], instance->leaf.to_object[axis], sizeof(packed.to_x));
   }

   struct two_levels *result = packer->result;
   memcpy(&result->blocks[block], &packed, sizeof(packed));
   memcpy(&result->transforms[index], instance->leaf.to_world, sizeof(*result->transforms));
   result->first_parts[index] = bottom->first_part;
   add_outline(&result->outline, packer->scene, instance);
}

/* What the mask hides stays a block of zeros: a node without children, which costs one fetch. */
static void
pack_node(struct packer *packer, const struct grl_node *node, uint32_t block)
{
   struct tree_child children[GRL_NODE_WIDTH];
   const unsigned count = tree_children(node, children);
   const uint32_t first = packer->next_block;
   struct grl_node *packed = &packer->result->blocks[block];

   *packed = *node;
   packed->child_offset_blocks = first - block;
   packer->next_block += count;

   for (unsigned i = 0; i < count; i++) {
      packed->child[i] = ONE_NODE;
      if (!(children[i].mask & packer->mask))
         continue;
      if (children[i].type == GRL_BLOCK_NODE)
         pack_node(packer, children[i].block, first + i);
      else
         pack_instance(packer, tree_instance(children[i].block).index, first + i);
   }
}

struct two_levels
two_levels_create(const struct instanced *scene, uint8_t mask, const char *path)
{
   struct two_levels result = {0};
   struct packer packer = {scene, mask, ALLOCATE(struct placed_bottom, scene->bottom_count),
                           &result, .next_block = 1};

   allocate(scene, &result, path);
   for (uint32_t i = 0; i < scene->bottom_count; i++)
      packer.bottoms[i] = append_bottom(&result, scene->bottoms[i].data, path);
   result.mesh.part_count = MAX2(result.mesh.part_count, 1);

   /* An instance without a structure is a node of its own. */
   result.depth = depth_of(scene->top) + MAX2(result.depth, 1);
   pack_node(&packer, tree_root(scene->top), 0);
   free(packer.bottoms);
   return result;
}
