/* SPDX-License-Identifier: MIT */

/* Fetches commands and follows the batch's control flow. */

#include "streamer.h"

#include <inttypes.h>

#include "base/fault.h"
#include "util/hash_table.h"
#include "util/ralloc.h"

/* A loop that goes round this often without waiting may be polling a kernel. */
#define POLLING_JUMPS 16

enum header_type {
   TYPE_MI = 0,
   TYPE_BARRIER = 5,
};

enum noop_mode {
   NOOP_NEVER = 0,
   NOOP_IF_RESULT_CLEAR = 3,
   NOOP_IF_RESULT_SET = 4,
   NOOP_ALWAYS = 15,
};

_Noreturn static void
take_kernels_fault(struct streamer *streamer)
{
   streamer->fault = *scheduler_fault(streamer->scheduler);
   longjmp(streamer->on_fault, 1);
}

void
streamer_run_kernels(struct streamer *streamer, scheduler_condition *until, const void *data)
{
   if (!scheduler_run(streamer->scheduler, until, data))
      take_kernels_fault(streamer);
}

void
streamer_fault(struct streamer *streamer, enum sim_fault_kind kind, const char *format, ...)
{
   struct sim_fault *fault = &streamer->fault;
   fault->kind = kind;
   fault->message[0] = '\0';
   fault_print(fault, "%s at 0x%" PRIx64 ": ", streamer->command_name, streamer->address);

   va_list arguments;
   va_start(arguments, format);
   fault_vprint(fault, format, arguments);
   va_end(arguments);
   longjmp(streamer->on_fault, 1);
}

static void
no_effect(UNUSED struct streamer *streamer, UNUSED const struct command *command)
{
}

static void
draw(struct streamer *streamer, UNUSED const struct command *command)
{
   streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "the software GPU does not draw");
}

/* Despite its name, it can draw. */
static void
wm_hz_op(struct streamer *streamer, const struct command *command)
{
#define HZ_OP(name) FIELD(command, 3DSTATE_WM_HZ_OP, name##Enable)
   if (HZ_OP(DepthBufferClear) || HZ_OP(StencilBufferClear) || HZ_OP(DepthBufferResolve) ||
       HZ_OP(HierarchicalDepthBufferResolve) || HZ_OP(StencilBufferResolve))
      draw(streamer, command);
#undef HZ_OP
}

static void
mi_set_predicate(struct streamer *streamer, const struct command *command)
{
   const unsigned mode = FIELD(command, MI_SET_PREDICATE, PredicateEnable);
   const bool result = streamer_predicate(streamer);
   switch (mode) {
   case NOOP_NEVER:
   case NOOP_ALWAYS:
      streamer->skipping = mode == NOOP_ALWAYS;
      break;
   case NOOP_IF_RESULT_CLEAR:
   case NOOP_IF_RESULT_SET:
      streamer->skipping = result == (mode == NOOP_IF_RESULT_SET);
      break;
   default:
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "mode %u is not implemented", mode);
   }
}

static void
mi_batch_buffer_start(struct streamer *streamer, const struct command *command)
{
   if (streamer->skipping) {
      if (FIELD(command, MI_BATCH_BUFFER_START, PredicationEnable))
         return;
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED,
                     "whether MI_SET_PREDICATE skips a jump that is not predicated is unknown");
   }

   if (FIELD(command, MI_BATCH_BUFFER_START, SecondLevelBatchBuffer)) {
      if (streamer->return_address)
         streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "nested batches are not implemented");
      streamer->return_address = streamer->next_address;
   }

   const uint64_t target =
      FIELD(command, MI_BATCH_BUFFER_START, BatchBufferStartAddress) & ADDRESS_MASK;
   streamer_host_memory(streamer, target, 4);
   streamer->next_address = target;
   if (target > streamer->address)
      return;

   streamer->kernels->counters.backward_jumps++;
   if (++streamer->jumps_since_wait > POLLING_JUMPS && !scheduler_run_briefly(streamer->scheduler))
      take_kernels_fault(streamer);
}

static void
mi_batch_buffer_end(struct streamer *streamer, UNUSED const struct command *command)
{
   if (streamer->skipping)
      streamer_fault(streamer, SIM_FAULT_INVALID, "MI_SET_PREDICATE still skips commands");

   streamer->next_address = streamer->return_address;
   streamer->return_address = 0;
   if (!streamer->next_address) {
      streamer_drain(streamer);
      streamer->ended = true;
   }
}

struct command_type {
   const char *name;
   command_handler *handler;
   bool never_skipped;
   struct command_header headers[GENERATION_COUNT];
};

#define COMMAND(type, ...)                             \
   {                                                   \
#type, __VA_ARGS__, .headers = { HEADER_##type } \
   }

static const struct command_type command_types[] = {
   COMMAND(MI_NOOP, no_effect),
   COMMAND(MI_MATH, mi_math),
   COMMAND(MI_LOAD_REGISTER_IMM, mi_load_register_imm),
   COMMAND(MI_LOAD_REGISTER_REG, mi_load_register_reg),
   COMMAND(MI_LOAD_REGISTER_MEM, mi_load_register_mem),
   COMMAND(MI_STORE_REGISTER_MEM, mi_store_register_mem),
   COMMAND(MI_STORE_DATA_IMM, mi_store_data_imm),
   COMMAND(MI_COPY_MEM_MEM, mi_copy_mem_mem),
   COMMAND(MI_ATOMIC, mi_atomic),
   COMMAND(MI_PREDICATE, mi_predicate),
   COMMAND(MI_SET_PREDICATE, mi_set_predicate, true),
   COMMAND(MI_BATCH_BUFFER_START, mi_batch_buffer_start, true),
   COMMAND(MI_BATCH_BUFFER_END, mi_batch_buffer_end, true),
   COMMAND(MI_SEMAPHORE_WAIT, mi_semaphore_wait),
   COMMAND(MI_MEM_FENCE, mi_mem_fence),
   COMMAND(MI_ARB_CHECK, no_effect),
   COMMAND(PIPE_CONTROL, pipe_control),
   COMMAND(COMPUTE_WALKER, compute_walker),
   COMMAND(EXECUTE_INDIRECT_DISPATCH, execute_indirect_dispatch),
   COMMAND(RESOURCE_BARRIER, resource_barrier),
   COMMAND(PIPELINE_SELECT, pipeline_select),
   COMMAND(STATE_BASE_ADDRESS, state_base_address),
   COMMAND(STATE_COMPUTE_MODE, state_compute_mode),
   COMMAND(STATE_SIP, no_effect),
   COMMAND(STATE_SYSTEM_MEM_FENCE_ADDRESS, no_effect),
   COMMAND(CFE_STATE, cfe_state),
   COMMAND(3DSTATE_BINDING_TABLE_POOL_ALLOC, binding_table_pool_alloc),
   COMMAND(3DSTATE_BTD, btd_state),
   COMMAND(3DSTATE_WM_HZ_OP, wm_hz_op),
   COMMAND(3DPRIMITIVE, draw),
   COMMAND(3DMESH_1D, draw),
   COMMAND(3DMESH_3D, draw),

/* The rest are known by name and length only. */
#define UNHANDLED(type) {#type, .headers = {HEADER_##type}},
   ALL_COMMANDS(UNHANDLED)};

static const struct command_type *
find_command_type(enum generation generation, uint32_t dword)
{
   const unsigned type = dword >> 29;
   const unsigned opcode_start = type == TYPE_MI ? 23 : type == TYPE_BARRIER ? 26 : 16;
   const uint32_t opcode = dword & UINT32_MAX << opcode_start;
   for (unsigned i = 0; i < ARRAY_SIZE(command_types); i++) {
      const struct command_header *header = &command_types[i].headers[generation];
      if (header->opcode == opcode && header->min_length)
         return &command_types[i];
   }
   return NULL;
}

static void
execute_command(struct streamer *streamer)
{
   streamer->address = streamer->next_address;
   streamer->command_name = "the command";
   const uint32_t *first = streamer_host_memory(streamer, streamer->address, 4);

   const struct command_type *type = find_command_type(streamer->generation, *first);
   if (!type)
      streamer_fault(streamer, SIM_FAULT_INVALID, "0x%08x is no command", *first);

   /* 3D state matters only to draws, which are refused. */
   streamer->command_name = type->name;
   if (!type->handler && strncmp(type->name, "3DSTATE_", strlen("3DSTATE_")) != 0)
      streamer_fault(streamer, SIM_FAULT_UNIMPLEMENTED, "this command is not implemented");

   const struct command_header *header = &type->headers[streamer->generation];
   const unsigned length = header->length_mask ? (*first & header->length_mask) + 2 : 1;
   if (type->handler && length < header->min_length) {
      streamer_fault(streamer, SIM_FAULT_INVALID, "it has %u dwords, not %u", length,
                     header->min_length);
   }

   const struct command command = {
      .dwords = streamer_host_memory(streamer, streamer->address, 4 * (uint64_t)length),
      .length = length,
      .generation = streamer->generation,
   };
   streamer->next_address += 4 * (uint64_t)length;
   if (type->handler && (!streamer->skipping || type->never_skipped))
      type->handler(streamer, &command);
}

static bool
execute_batch(struct streamer *streamer)
{
   if (setjmp(streamer->on_fault))
      return false;

   const uint64_t limit = streamer->options->max_commands;
   for (uint64_t count = 0; !streamer->ended; count++) {
      if (count == limit) {
         streamer_fault(streamer, SIM_HANG_BATCH,
                        "hang: the batch has not ended after %" PRIu64 " commands", limit);
      }
      streamer->kernels->counters.commands++;
      execute_command(streamer);
   }
   return true;
}

const struct sim_fault *
streamer_execute(struct streamer *streamer, uint64_t batch_address)
{
   streamer->next_address = batch_address & ADDRESS_MASK;
   streamer->return_address = 0;
   streamer->skipping = streamer->ended = streamer->walker_unread = false;
   streamer->jumps_since_wait = 0;
   streamer->wait_counters = &streamer->kernels->counters;
   streamer->fault = (struct sim_fault){0};

   const bool done = execute_batch(streamer);
   scheduler_end_batch(streamer->scheduler);
   memory_settle(streamer->memory);
   streamer_complete_stores(streamer);
   if (done)
      return NULL;

   streamer->fault.batch_address = batch_address & ADDRESS_MASK;
   streamer->fault.command_address = streamer->address;
   streamer->fault.registers = streamer->registers;
   return &streamer->fault;
}

struct streamer *
streamer_create(void *context, const struct sim_options *options, struct memory *memory,
                struct kernels *kernels, struct scheduler *scheduler)
{
   struct streamer *streamer = ralloc(context, struct streamer);
   if (!streamer)
      return NULL;

   const unsigned verx10 = options->platform->verx10;
   *streamer = (struct streamer){
      .options = options,
      .memory = memory,
      .kernels = kernels,
      .scheduler = scheduler,
      .generation = verx10 == 300   ? GFX300
                    : verx10 == 200 ? GFX200
                                    : GFX125,
      .other_registers = _mesa_hash_table_u64_create(streamer),
      .warned = _mesa_hash_table_u64_create(streamer),
      .gpgpu = true,
   };
   return streamer->other_registers && streamer->warned ? streamer : NULL;
}
