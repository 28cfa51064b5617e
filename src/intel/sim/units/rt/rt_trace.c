/* SPDX-License-Identifier: MIT */

/* The ray unit's message. The sources are Mesa's lower_trace_ray_logical_send()
 * and the stack addresses of brw_nir_rt_builder.h.
 */

#include <inttypes.h>
#include <stddef.h>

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
   uint32_t control : 3;
   uint32_t reserved1 : 5;
   uint32_t stack_id : 12;
   uint32_t reserved2 : 4;
};

/* In 3DSTATE_BTD. */
#define MODE_DWORD  1
#define MODE_64_BIT BITFIELD_BIT(30)

/* One lane's ray, between decoding its stack and encoding it again. */
struct trace {
   struct eu_thread *thread;
   const struct rt_codec *codec;
   const struct rt_globals *globals;
   struct rt_stack *stack;
   struct rt_state state;
   bool met_candidate;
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

static void
begin_trace(struct trace *trace, uint64_t stack_address, enum rt_control control)
{
   struct rt_state *state = &trace->state;
   struct rt_stack *stack =
      port_store_private(eu_port(trace->thread), stack_address, sizeof(*stack));
   trace->stack = stack;
   trace->met_candidate = false;

   state->ray[BRW_RT_BVH_LEVEL_WORLD] =
      trace->codec->decode_ray(stack->ray[BRW_RT_BVH_LEVEL_WORLD], trace->globals);
   state->ray[BRW_RT_BVH_LEVEL_OBJECT].instance = 0;
   memcpy(state->trail, stack->trail, sizeof(state->trail));
   if (control != RT_INITIAL) {
      state->committed = trace->codec->decode_hit(stack->committed, trace->globals);
      state->potential = trace->codec->decode_hit(stack->potential, trace->globals);
   }
}

static bool
find_candidate(struct trace *trace, enum rt_control control)
{
   const bool found =
      rt_traverse(trace->thread, trace->codec, trace->globals, &trace->state, control);
   trace->met_candidate |= found;
   return found;
}

/* Without a candidate, the potential hit stays as the shader left it, which is done. */
static void
end_trace(struct trace *trace)
{
   const struct rt_state *state = &trace->state;
   struct rt_stack *stack = trace->stack;
   trace->codec->encode_hit(stack->committed, &state->committed, trace->globals);
   if (trace->met_candidate)
      trace->codec->encode_hit(stack->potential, &state->potential, trace->globals);

   const struct rt_ray *object_ray = &state->ray[BRW_RT_BVH_LEVEL_OBJECT];
   if (object_ray->instance) {
      memcpy(stack->ray[BRW_RT_BVH_LEVEL_OBJECT], stack->ray[BRW_RT_BVH_LEVEL_WORLD],
             BRW_RT_SIZEOF_RAY);
      trace->codec->encode_object_ray(stack->ray[BRW_RT_BVH_LEVEL_OBJECT], object_ray);
   }
   memcpy(stack->trail, state->trail, sizeof(state->trail));
}

/* A ray query: the thread itself judges each candidate. */
static void
trace_synchronous(struct trace *trace, unsigned lane, enum rt_control control)
{
   const struct sim_platform *platform = eu_platform(trace->thread);
   const unsigned slot = eu_slot(trace->thread), thread_bits = platform->verx10 < 200 ? 3 : 4;
   const unsigned thread_id =
      slot / platform->eu_threads << thread_bits | slot % platform->eu_threads;
   const uint64_t index =
      stack_index(trace->thread, trace->globals, thread_id * BTD_MAX_LANES + lane);

   begin_trace(trace, trace->globals->stack_base - (index + 1) * BRW_RT_SIZEOF_RAY_QUERY, control);
   find_candidate(trace, control);
   end_trace(trace);
}

/* Walks on until a shader is needed, and returns the address of its record. */
static uint64_t
find_shader(struct trace *trace, uint64_t globals_address, enum rt_control control)
{
   const struct rt_state *state = &trace->state;
   while (find_candidate(trace, control)) {
      const uint64_t record = state->potential.hit_group + offsetof(struct rt_hit_group, candidate);
      if (btd_has_shader(trace->thread, record))
         return record;

      /* Without a shader to ask, a triangle is a hit and a box is none. */
      control = state->potential.leaf_type == BRW_RT_BVH_NODE_TYPE_QUAD ? RT_COMMIT : RT_CONTINUE;
   }

   const struct rt_ray *ray = &state->ray[BRW_RT_BVH_LEVEL_WORLD];
   if (!state->committed.valid)
      return ray->miss_record;
   if (ray->flags & BRW_RT_RAY_FLAG_SKIP_CLOSEST_HIT_SHADER)
      return globals_address + offsetof(struct rt_globals, call_stack_handler);
   return state->committed.hit_group + offsetof(struct rt_hit_group, closest_hit);
}

static struct btd_call
trace_asynchronous(struct trace *trace, uint64_t globals_address, struct trace_lane request)
{
   const struct rt_globals *globals = trace->globals;
   const uint64_t index = stack_index(trace->thread, globals, request.stack_id);
   begin_trace(trace, globals->stack_base + index * globals->async_stack_blocks * RT_BLOCK_B,
               request.control);
   const uint64_t record = find_shader(trace, globals_address, request.control);
   end_trace(trace);
   return (struct btd_call){record, request.stack_id};
}

static const struct rt_codec *
find_codec(const struct eu_thread *thread)
{
   const bool asked = eu_walker(thread)->state.btd[MODE_DWORD] & MODE_64_BIT;
   return asked && eu_platform(thread)->verx10 >= 300 ? &rt_codec_64_bit : &rt_codec_48_bit;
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
rt_trace_message(struct eu_thread *thread, const struct eu_message *whole)
{
   struct eu_divided_message room;
   const struct eu_message *message = eu_divide_payload(whole, 1, &room);
   const struct trace_header *header = message->src0;
   const struct trace_lane *requests = message->src1;

   if (message->exec_size > BTD_MAX_LANES || message->src0_length != 1 ||
       message->src1_length * message->register_B < message->exec_size * sizeof(*requests))
      eu_unimplemented(thread, "ray message 0x%08" PRIx32, message->desc);

   const struct rt_globals *globals =
      port_fetch(eu_port(thread), header->globals, sizeof(*globals));
   if (globals->levels != BRW_RT_MAX_BVH_LEVELS)
      eu_unimplemented(thread, "a scene of %u levels", globals->levels);

   struct trace trace = {thread, find_codec(thread), globals};
   struct btd_calls calls = {.globals = header->globals};
   foreach_lane(lane, message->mask) {
      const struct trace_lane request = requests[lane];
      if (!is_implemented(request)) {
         eu_unimplemented(thread, "trace control %u at level %u", request.control, request.level);
      }

      if (header->synchronous & 1)
         trace_synchronous(&trace, (message->first_lane + lane) % BTD_MAX_LANES, request.control);
      else
         calls.call[calls.count++] = trace_asynchronous(&trace, header->globals, request);
   }

   if (calls.count)
      btd_dispatch(thread, &calls);
}
