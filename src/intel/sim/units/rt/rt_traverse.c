/* SPDX-License-Identifier: MIT */

/* Children are visited nearest first. To go on after a candidate, the walk
 * follows its trail down from the root again, and fetches those blocks again.
 */

#include "rt_traverse.h"

#include <inttypes.h>

#include "rt_intersect.h"

#define CULL_FACING \
   (BRW_RT_RAY_FLAG_CULL_BACK_FACING_TRIANGLES | BRW_RT_RAY_FLAG_CULL_FRONT_FACING_TRIANGLES)
#define FORCE_OPACITY (BRW_RT_RAY_FLAG_FORCE_OPAQUE | BRW_RT_RAY_FLAG_FORCE_NON_OPAQUE)

enum step {
   GO_ON,
   CANDIDATE,
   FIRST_HIT,
};

struct walk {
   struct eu_thread *thread;
   const struct rt_codec *codec;
   struct rt_state *state;
   bool accept_equal_t;

   /* Until the trail has led back to the last candidate's leaf. */
   bool resuming;

   enum brw_rt_bvh_level level;
   struct rt_instance instance; /* at the object level */
};

struct child {
   unsigned index;
   float entry;
   uint64_t address;
};

static enum step walk_node(struct walk *walk, uint64_t address, unsigned depth);

static const void *
fetch_block(struct walk *walk, uint64_t address)
{
   if (address % RT_BLOCK_B)
      eu_access_fault(walk->thread, address, "the node at 0x%" PRIx64 " is misaligned", address);
   eu_counters(walk->thread)->ray_blocks++;
   return port_fetch(eu_port(walk->thread), address, RT_BLOCK_B);
}

static const struct rt_ray *
current_ray(const struct walk *walk)
{
   return &walk->state->ray[walk->level];
}

static bool
is_opaque(const struct rt_ray *ray, struct rt_leaf_header header)
{
   return ray->flags & FORCE_OPACITY ? ray->flags & BRW_RT_RAY_FLAG_FORCE_OPAQUE : header.opaque;
}

static bool
is_culled(const struct rt_ray *ray, struct rt_leaf_header header, bool by_opacity)
{
   const unsigned cull =
      is_opaque(ray, header) ? BRW_RT_RAY_FLAG_CULL_OPAQUE : BRW_RT_RAY_FLAG_CULL_NON_OPAQUE;
   return !(header.mask & ray->mask) || (by_opacity && (ray->flags & cull));
}

static struct rt_hit
hit_in_leaf(const struct walk *walk, uint64_t address, struct rt_leaf_header header, unsigned slot)
{
   const struct rt_ray *ray = current_ray(walk);
   const uint64_t group = (uint64_t)header.shader_index * ray->shader_index_multiplier +
                          walk->instance.hit_group_offset;

   return (struct rt_hit){
      .valid = true,
      .slot = slot,
      .level = walk->level,
      .leaf = address,
      .instance = ray->instance,
      .hit_group = ray->hit_groups + group * ray->hit_group_stride_B,
   };
}

static enum step
commit(struct rt_state *state, struct rt_hit hit)
{
   state->committed = hit;
   return state->ray[0].flags & BRW_RT_RAY_FLAG_TERMINATE_ON_FIRST_HIT ? FIRST_HIT : GO_ON;
}

static enum step
test_triangle(struct walk *walk, uint64_t address, const struct rt_quad *quad, unsigned slot)
{
   const struct rt_ray *ray = current_ray(walk);
   const float bound = walk->state->committed.t;

   const float *corner[3];
   for (unsigned i = 0; i < 3; i++)
      corner[i] = quad->vertex[slot ? quad->second_corners >> 2 * i & 3 : i];

   struct rt_triangle_hit found;
   if (is_culled(ray, quad->header, true) || !rt_intersect_triangle(ray, corner, &found))
      return GO_ON;
   if (!(found.t >= ray->t_min && (found.t < bound || (found.t == bound && walk->accept_equal_t))))
      return GO_ON;

   const bool front = found.front_face != !!(walk->instance.flags & RT_INSTANCE_FLIP_FACING);
   if (ray->flags & (front ? BRW_RT_RAY_FLAG_CULL_FRONT_FACING_TRIANGLES
                           : BRW_RT_RAY_FLAG_CULL_BACK_FACING_TRIANGLES))
      return GO_ON;

   if (slot && !quad->index_delta) {
      eu_unimplemented(walk->thread, "a true quad, not two triangles, at 0x%" PRIx64, address);
   }

   if (slot && quad->index_delta > walk->codec->max_index_delta) {
      eu_fault(walk->thread, SIM_FAULT_INVALID,
               "the triangles of the leaf at 0x%" PRIx64 " lie %u apart, which no hit can tell",
               address, quad->index_delta);
   }

   struct rt_hit hit = hit_in_leaf(walk, address, quad->header, slot);
   hit.leaf_type = BRW_RT_BVH_NODE_TYPE_QUAD;
   hit.t = found.t;
   hit.u = found.u;
   hit.v = found.v;
   hit.index_delta = slot ? quad->index_delta : 0;
   hit.front_face = front;

   if (is_opaque(ray, quad->header))
      return commit(walk->state, hit);
   walk->state->potential = hit;
   return CANDIDATE;
}

/* Counts a leaf's primitives, and is false for those that a resumed walk has had. */
static bool
reach_primitive(struct walk *walk, unsigned *position)
{
   struct rt_trail *trail = &walk->state->trail[walk->level];

   if (++*position > UINT16_MAX)
      eu_fault(walk->thread, SIM_FAULT_INVALID, "a list of leaves has no last one");
   if (*position <= trail->primitives_done)
      return false;
   trail->primitives_done = *position;
   return true;
}

static enum step
walk_quads(struct walk *walk, uint64_t address)
{
   if (current_ray(walk)->flags & BRW_RT_RAY_FLAG_SKIP_TRIANGLES)
      return GO_ON;

   for (unsigned position = 0;; address += RT_BLOCK_B) {
      const struct rt_quad *quad = fetch_block(walk, address);
      for (unsigned slot = 0; slot < 2; slot++) {
         const enum step step =
            reach_primitive(walk, &position) ? test_triangle(walk, address, quad, slot) : GO_ON;
         if (step != GO_ON)
            return step;
      }
      if (quad->last)
         return GO_ON;
   }
}

/* Mesa's common builder uses one slot, but marks the thirteenth as the last. */
static enum step
walk_procedurals(struct walk *walk, uint64_t address, unsigned slot)
{
   const struct rt_ray *ray = current_ray(walk);
   if (ray->flags & BRW_RT_RAY_FLAG_SKIP_AABBS)
      return GO_ON;

   for (unsigned position = 0;; address += RT_BLOCK_B, slot = 0) {
      const struct rt_procedural *leaf = fetch_block(walk, address);
      for (; slot < RT_PROCEDURAL_SLOTS; slot++) {
         if (reach_primitive(walk, &position) && slot < leaf->slots_in_use &&
             !is_culled(ray, leaf->header, !leaf->header.no_opacity_culling)) {
            struct rt_hit *hit = &walk->state->potential;
            *hit = hit_in_leaf(walk, address, leaf->header, slot);
            hit->leaf_type = BRW_RT_BVH_NODE_TYPE_PROCEDURAL;
            hit->t = walk->state->committed.t;
            hit->front_face = is_opaque(ray, leaf->header);
            return CANDIDATE;
         }
         if (leaf->last_slots >> slot & 1)
            return GO_ON;
      }
   }
}

static struct rt_ray
object_ray(const struct rt_ray *world, const struct rt_instance *instance, uint64_t address)
{
   struct rt_ray ray = *world;
   ray.root = instance->start_node;
   ray.instance = address;

   for (unsigned row = 0; row < 3; row++) {
      double origin = 0, direction = 0;
      for (unsigned column = 0; column < 3; column++) {
         const double m = instance->transform.world_to_object[column][row];
         origin += m * ((double)world->origin[column] - instance->transform.translation[column]);
         direction += m * world->direction[column];
      }
      ray.origin[row] = (float)origin;
      ray.direction[row] = (float)direction;
   }

   if (instance->flags & RT_INSTANCE_NO_FACING_CULL)
      ray.flags &= ~CULL_FACING;
   if (!(ray.flags & FORCE_OPACITY)) {
      if (instance->flags & RT_INSTANCE_FORCE_OPAQUE)
         ray.flags |= BRW_RT_RAY_FLAG_FORCE_OPAQUE;
      else if (instance->flags & RT_INSTANCE_FORCE_NON_OPAQUE)
         ray.flags |= BRW_RT_RAY_FLAG_FORCE_NON_OPAQUE;
   }
   return ray;
}

static enum step
walk_instance(struct walk *walk, uint64_t address)
{
   const struct rt_ray *world = current_ray(walk);
   const struct rt_instance *instance = &walk->instance;
   walk->instance = walk->codec->decode_instance(fetch_block(walk, address));
   if (!(instance->mask & world->mask))
      return GO_ON;
   if (instance->has_extension) {
      eu_unimplemented(walk->thread, "a comparison or a subtype in the instance at 0x%" PRIx64,
                       address);
   }

   walk->level = BRW_RT_BVH_LEVEL_OBJECT;
   walk->state->ray[walk->level] = object_ray(world, instance, address);
   const enum step step = walk_node(walk, instance->start_node, 0);
   walk->level = BRW_RT_BVH_LEVEL_WORLD;
   return step;
}

static enum step
walk_child(struct walk *walk, const struct rt_node *node, struct child child, unsigned depth)
{
   const bool mixed = node->type == BRW_RT_BVH_NODE_TYPE_INTERNAL;
   const unsigned type = mixed ? node->child[child.index].type_or_slot : node->type;
   const unsigned slot = mixed ? 0 : node->child[child.index].type_or_slot;

   if (type == BRW_RT_BVH_NODE_TYPE_INTERNAL)
      return walk_node(walk, child.address, depth + 1);

   if (walk->level == BRW_RT_BVH_LEVEL_WORLD) {
      if (type == BRW_RT_BVH_NODE_TYPE_INSTANCE)
         return walk_instance(walk, child.address);
   } else {
      if (!walk->resuming)
         walk->state->trail[walk->level].primitives_done = 0;
      walk->resuming = false;

      if (type == BRW_RT_BVH_NODE_TYPE_QUAD && slot == 0)
         return walk_quads(walk, child.address);
      if (type == BRW_RT_BVH_NODE_TYPE_PROCEDURAL && slot < RT_PROCEDURAL_SLOTS)
         return walk_procedurals(walk, child.address, slot);
   }

   eu_unimplemented(walk->thread,
                    "a leaf of type %u, from slot %u, at 0x%" PRIx64 " in level %u of a scene",
                    type, slot, child.address, walk->level);
}

static bool
is_valid_child(const struct rt_node *node, unsigned child)
{
   return !(node->axis[0].lower[child] & 0x80) || (node->axis[0].upper[child] & 0x80);
}

/* Lists the children that the ray enters, nearest first, and returns their count. */
static unsigned
entered_children(const struct rt_ray *ray, const struct rt_node *node, uint64_t address,
                 struct child children[RT_CHILDREN])
{
   struct child child = {.address = address + (int64_t)node->first_child_blocks * RT_BLOCK_B};
   unsigned count = 0;

   for (; child.index < RT_CHILDREN; child.index++) {
      if (is_valid_child(node, child.index) &&
          rt_intersect_child(ray, node, child.index, &child.entry)) {
         unsigned place = count++;
         for (; place > 0 && children[place - 1].entry > child.entry; place--)
            children[place] = children[place - 1];
         children[place] = child;
      }
      child.address += (uint64_t)node->child[child.index].size_blocks * RT_BLOCK_B;
   }
   return count;
}

static enum step
walk_node(struct walk *walk, uint64_t address, unsigned depth)
{
   if (depth == RT_MAX_DEPTH) {
      eu_fault(walk->thread, SIM_FAULT_INVALID,
               "the node at 0x%" PRIx64 " lies deeper than %u levels", address, RT_MAX_DEPTH);
   }

   const struct rt_ray *ray = current_ray(walk);
   const struct rt_node *node = fetch_block(walk, address);
   if (!(node->mask & ray->mask))
      return GO_ON;

   struct child children[RT_CHILDREN];
   const unsigned count = entered_children(ray, node, address, children);
   uint8_t *taken = &walk->state->trail[walk->level].child[depth];

   for (unsigned i = 0; i < count; i++) {
      if (walk->resuming ? children[i].index != *taken
                         : children[i].entry > walk->state->committed.t)
         continue;

      *taken = children[i].index;
      const enum step step = walk_child(walk, node, children[i], depth);
      if (step != GO_ON)
         return step;
   }
   return GO_ON;
}

bool
rt_traverse(struct eu_thread *thread, const struct rt_codec *codec,
            const struct rt_globals *globals, struct rt_state *state, enum rt_control control)
{
   const struct rt_ray *ray = &state->ray[BRW_RT_BVH_LEVEL_WORLD];

   if (control == RT_INITIAL) {
      eu_counters(thread)->rays++;
      state->committed = (struct rt_hit){.t = ray->t_max};
   } else if (control == RT_COMMIT && commit(state, state->potential) == FIRST_HIT) {
      return false;
   }

   /* A null acceleration structure. */
   if (!ray->root)
      return false;

   struct walk walk = {
      .thread = thread,
      .codec = codec,
      .state = state,
      .accept_equal_t = globals->accept_equal_t,
      .resuming = control != RT_INITIAL,
   };
   const enum step step = walk_node(&walk, ray->root, 0);
   if (walk.resuming)
      eu_fault(thread, SIM_FAULT_INVALID, "a ray goes on from a candidate that it never reached");
   return step == CANDIDATE;
}
