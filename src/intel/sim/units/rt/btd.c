/* SPDX-License-Identifier: MIT */

/* The sources are Mesa's lower_btd_logical_send() and bs_thread_payload. */

#include "btd.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#include "base/registers.h"
#include "compiler/brw_eu_defines.h"
#include "util/bitscan.h"

#include "rt_layout.h"
#include "rt_messages.h"

/* The bits of 3DSTATE_BTD's Scratch Space Buffer, which are the same in g0.5. */
#define SCRATCH_DWORD 4
#define SCRATCH_MASK  0xfffffc00u

/* In the first qword of a message, which else is the address of the globals. */
#define RETIRE 1

static const struct rt_shader_record *
fetch_record(struct eu_thread *thread, uint64_t address)
{
   return port_fetch(eu_port(thread), address, sizeof(struct rt_shader_record));
}

bool
btd_has_shader(struct eu_thread *thread, uint64_t record)
{
   return fetch_record(thread, record)->kernel_blocks != 0;
}

/* Starts the first waiting call, with all that can share its thread, and returns the rest. */
static uint32_t
start_thread(struct eu_thread *parent, const struct btd_calls *calls, uint32_t waiting)
{
   const struct sim_state *state = &eu_walker(parent)->state;
   const uint64_t address = calls->call[ffs((int)waiting) - 1].record;
   const struct rt_shader_record *record = fetch_record(parent, address);
   const unsigned width = record->simd8 ? 8 : 16;

   if (!record->kernel_blocks)
      eu_fault(parent, SIM_FAULT_INVALID, "the call stack handler has no shader");
   if (width * 4 < eu_platform(parent)->register_B)
      eu_fault(parent, SIM_FAULT_INVALID, "this platform has no SIMD8 shaders");

   uint16_t stack_ids[BTD_MAX_LANES];
   unsigned lanes = 0;
   u_foreach_bit(i, waiting) {
      if (calls->call[i].record == address && lanes < width) {
         stack_ids[lanes++] = calls->call[i].stack_id;
         waiting &= ~BITFIELD_BIT(i);
      }
   }

   const uint64_t kernel = state->instruction_base + (uint64_t)record->kernel_blocks * RT_BLOCK_B;
   uint8_t *registers =
      eu_spawn(parent, kernel, thread_registers(eu_walker(parent), record->registers_code),
               BITFIELD_MASK(lanes));

   /* A register each: the header, the stacks, and the two pointers to arguments. */
   const size_t register_B = eu_platform(parent)->register_B;
   const uint64_t arguments[] = {calls->globals,
                                 address + record->local_arguments_qwords * sizeof(uint64_t)};
   ((any_u32 *)registers)[5] = state->btd[SCRATCH_DWORD] & SCRATCH_MASK;
   memcpy(registers + register_B, stack_ids, lanes * sizeof(*stack_ids));
   memcpy(registers + 2 * register_B, arguments, sizeof(arguments));
   return waiting;
}

void
btd_dispatch(struct eu_thread *parent, struct btd_calls *calls)
{
   if (!eu_walker(parent)->btd_mode)
      eu_fault(parent, SIM_FAULT_INVALID, "a shader is called, but the walker is not in BTD mode");

   for (unsigned i = 0; i < calls->count; i++) {
      if (!btd_has_shader(parent, calls->call[i].record))
         calls->call[i].record = calls->globals + offsetof(struct rt_globals, call_stack_handler);
   }

   for (uint32_t waiting = BITFIELD_MASK(calls->count); waiting;)
      waiting = start_thread(parent, calls, waiting);
}

void
btd_message(struct eu_thread *thread, const struct eu_message *whole)
{
   struct eu_divided_message room;
   const struct eu_message *message = eu_divide_payload(whole, 2, &room);
   const uint64_t globals = *(const any_u64 *)message->src0;
   const any_u16 *stack_ids = (const any_u16 *)message->src0 + message->register_B / 2;
   const uint64_t *records = message->src1;

   if (GET_BITS(message->desc, 17, 14) != GEN_RT_BTD_MESSAGE_SPAWN ||
       message->exec_size > BTD_MAX_LANES || message->src0_length != 2 ||
       message->src1_length * message->register_B < message->exec_size * sizeof(*records)) {
      eu_unimplemented(thread, "BTD message 0x%08" PRIx32, message->desc);
   }

   /* The stacks belong to the work-group, and are free again when it ends. */
   if (globals & RETIRE)
      return;

   struct btd_calls calls = {.globals = globals};
   foreach_lane(lane, message->mask)
      calls.call[calls.count++] = (struct btd_call){records[lane], stack_ids[lane]};
   btd_dispatch(thread, &calls);
}
