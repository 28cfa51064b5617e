/* SPDX-License-Identifier: MIT */

/* The ray unit's message. The sources are Mesa's lower_trace_ray_logical_send()
 * and the stack addresses of brw_nir_rt_builder.h.
 */

#include <inttypes.h>
#include <stddef.h>

#include "util/bitscan.h"

#include "btd.h"
#include "rt_messages.h"
#include "rt_traverse.h"

struct trace_header {
   uint64_t globals;
   uint64_t reserved;
   uint32_t synchronous;
};

struct trace_lane {
   uint32_t level : 3;
   uint32_t reserved0 : 5;
   uint32_t control : 2;
   uint32_t reserved1 : 6;
   uint32_t stack_id : 11;
   uint32_t reserved2 : 5;
};

static uint64_t
stack_index(struct eu_thread *thread, const struct rt_globals *globals, unsigned stack_id)
{
   if (stack_id >= globals->stacks_per_dss) {
      eu_fault(thread, SIM_FAULT_INVALID, "ray stack %u is not among the %u of a DSS", stack_id,
               globals->stacks_per_dss);
   }
   return (uint64_t)eu_dss(thread) * globals->stacks_per_dss + stack_id;
}

static struct rt_stack *
map_stack(struct eu_thread *thread, uint64_t address)
{
   return port_store(eu_port(thread), address, sizeof(struct rt_stack));
}

/* A ray query: the thread itself judges each candidate. */
static void
trace_synchronous(struct eu_thread *thread, const struct rt_globals *globals, unsigned lane,
                  enum rt_control control)
{
   const uint64_t index = stack_index(thread, globals, eu_slot(thread) * BTD_MAX_LANES + lane);
   const uint64_t address = globals->stack_base - (index + 1) * BRW_RT_SIZEOF_RAY_QUERY;

   rt_traverse(thread, globals, map_stack(thread, address), control);
}

/* Walks on until a shader is needed, and returns the address of its record. */
static uint64_t
trace_asynchronous(struct eu_thread *thread, const struct trace_header *header,
                   const struct rt_globals *globals, struct trace_lane request)
{
   const uint64_t index = stack_index(thread, globals, request.stack_id);
   struct rt_stack *stack =
      map_stack(thread, globals->stack_base + index * globals->async_stack_blocks * RT_BLOCK_B);

   for (enum rt_control control = request.control; rt_traverse(thread, globals, stack, control);) {
      const uint64_t record =
         rt_hit_group_address(&stack->potential) + offsetof(struct rt_hit_group, candidate);
      if (btd_has_shader(thread, record))
         return record;

      /* Without a shader to ask, a triangle is a hit and a box is none. */
      control = stack->potential.leaf_type == BRW_RT_BVH_NODE_TYPE_QUAD ? RT_COMMIT : RT_CONTINUE;
   }

   const struct rt_ray *ray = &stack->ray[BRW_RT_BVH_LEVEL_WORLD];
   if (!stack->committed.valid)
      return ray->miss_record;
   if (ray->flags & BRW_RT_RAY_FLAG_SKIP_CLOSEST_HIT_SHADER)
      return header->globals + offsetof(struct rt_globals, call_stack_handler);
   return rt_hit_group_address(&stack->committed) + offsetof(struct rt_hit_group, closest_hit);
}

static bool
is_implemented(struct trace_lane request)
{
   if (request.control == RT_INITIAL)
      return request.level == BRW_RT_BVH_LEVEL_WORLD;
   return (request.control == RT_COMMIT || request.control == RT_CONTINUE) &&
          request.level == BRW_RT_BVH_LEVEL_OBJECT;
}

void
rt_trace_message(struct eu_thread *thread, const struct eu_message *message)
{
   const struct trace_header *header = message->src0;
   const struct trace_lane *requests = message->src1;

   if (message->first_lane + message->exec_size > BTD_MAX_LANES || message->src0_length != 1 ||
       message->src1_length * EU_REG_B < message->exec_size * sizeof(*requests))
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "ray message 0x%08" PRIx32, message->desc);

   const struct rt_globals *globals =
      port_fetch(eu_port(thread), header->globals, sizeof(*globals));
   if (globals->levels != BRW_RT_MAX_BVH_LEVELS)
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "a scene of %u levels", globals->levels);

   struct btd_calls calls = {.globals = header->globals};
   u_foreach_bit(lane, message->mask) {
      const struct trace_lane request = requests[lane];
      if (!is_implemented(request)) {
         eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "trace control %u at level %u", request.control,
                  request.level);
      }

      if (header->synchronous & 1) {
         trace_synchronous(thread, globals, message->first_lane + lane, request.control);
      } else {
         calls.call[calls.count++] = (struct btd_call){
            .record = trace_asynchronous(thread, header, globals, request),
            .stack_id = request.stack_id,
         };
      }
   }

   if (calls.count)
      btd_dispatch(thread, &calls);
}
