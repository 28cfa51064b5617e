/* SPDX-License-Identifier: MIT */

/* Finds where a kernel ends, and ties its ops together by their control flow. */

#include "program.h"

#include "compiler/brw_isa_info.h"
#include "dev/intel_device_info.h"
#include "reply.h"
#include "scoreboard.h"
#include "translate.h"
#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/simple_mtx.h"

#define MAX_KERNEL_B (16u << 20)

struct eu_programs {
   const struct sim_platform *platform;
   const struct buffers *buffers;
   const struct eu_alu *alu;
   bool seeks_races, counts_runs;
   struct intel_device_info devinfo;
   struct brw_isa_info isa;

   simple_mtx_t lock;
   struct hash_table_u64 *by_address;
   uint64_t batch;
};

struct step {
   struct eu_instruction instruction;
   struct eu_place place;

   struct step *jump;    /* its JIP */
   struct step *park_at; /* where lanes that leave here come back */
   unsigned join;        /* from 1, if lanes come back here */
   bool starts_block;
   const char *hazard; /* see scoreboard.h */
   unsigned first_op, end_op;
};

struct builder {
   const struct eu_programs *programs;
   struct eu_program *program;
   struct util_dynarray steps; /* the last one stands for whatever follows the kernel */
   struct util_dynarray ops, places;
   unsigned message_count;
   bool out_of_memory;
};

static bool
is_branch(const struct eu_instruction *instruction)
{
   return instruction->jip != 0 && !instruction->refusal;
}

/* Up to an end of thread, or an illegal opcode, that no branch goes past. */
static bool
decode_steps(struct builder *builder, const uint8_t *code, uint64_t code_B)
{
   struct eu_place place = {0};
   int64_t furthest_target = 0;
   for (bool ended = false;;) {
      struct step *step = util_dynarray_grow(&builder->steps, struct step, 1);
      if (!step)
         return false;
      *step = (struct step){.place = place};

      struct eu_instruction *instruction = &step->instruction;
      if (ended || !eu_decode(builder->programs->platform, &builder->programs->isa, code, code_B,
                              place.offset, instruction)) {
         builder->program->code_B = place.offset;
         return true;
      }

      furthest_target = MAX2(furthest_target, (int64_t)place.offset + instruction->jip);
      ended = (instruction->send.eot || !instruction->name) && furthest_target <= place.offset;
      builder->program->grf_B = MAX2(builder->program->grf_B, instruction->grf_B);
      place.offset += instruction->size_B;
      place.instructions++;
      place.lanes += instruction->exec_size;
   }
}

static int
compare_offset(const void *offset, const void *step)
{
   const int64_t difference = *(const int64_t *)offset - ((const struct step *)step)->place.offset;
   return (difference > 0) - (difference < 0);
}

/* NULL unless an instruction of the kernel starts there. */
static struct step *
step_at(struct builder *builder, const struct step *from, int32_t distance_B)
{
   const int64_t offset = (int64_t)from->place.offset + distance_B;
   return bsearch(&offset, builder->steps.data,
                  util_dynarray_num_elements(&builder->steps, struct step) - 1, sizeof(struct step),
                  compare_offset);
}

static struct step *
find_parking(struct builder *builder, struct step *step)
{
   struct step *uip = step_at(builder, step, step->instruction.uip);
   switch (step->instruction.opcode) {
   case BRW_OPCODE_ENDIF:
      return step;
   case BRW_OPCODE_WHILE:
      return step + 1;
   case BRW_OPCODE_BREAK:
      return uip ? uip + 1 : NULL; /* after the while */
   case BRW_OPCODE_CONTINUE:
   case BRW_OPCODE_HALT:
      return uip;
   default:
      return step->jump;
   }
}

static void
link_branch(struct builder *builder, struct step *step)
{
   struct eu_instruction *instruction = &step->instruction;
   step->jump = step_at(builder, step, instruction->jip);
   step->park_at = find_parking(builder, step);

   /* Only a while may go back, since only it gives other threads their turn. */
   if (!step->jump || !step->park_at ||
       (step->jump < step && instruction->opcode != BRW_OPCODE_WHILE)) {
      instruction->refusal = "a jump to that place";
      return;
   }
   step[1].starts_block = step->jump->starts_block = step->park_at->starts_block = true;
   if (!step->park_at->join)
      step->park_at->join = builder->program->join_count++;

   /* The lanes that the if parked come back right after its else. */
   if (instruction->opcode == BRW_OPCODE_ELSE && step[1].join)
      step->jump = step + 1;
}

static struct scoreboard_step
trace_paths(const struct step *steps, const struct step *step)
{
   const struct eu_instruction *instruction = &step->instruction;
   struct scoreboard_step paths = {instruction};
   if (!instruction->name || instruction->refusal || instruction->send.eot)
      return paths;

   /* Only its breaks lead out of a loop whose while has no predicate. */
   if (instruction->opcode != BRW_OPCODE_WHILE || instruction->predicate_lanes)
      paths.successors[paths.successor_count++] = step + 1 - steps;
   if (!is_branch(instruction) || instruction->opcode == BRW_OPCODE_ENDIF)
      return paths;

   /* A thread that has no lanes left goes on where some may wait for it. */
   const bool leaves = instruction->opcode != BRW_OPCODE_IF &&
                       instruction->opcode != BRW_OPCODE_ELSE &&
                       instruction->opcode != BRW_OPCODE_WHILE;
   if (leaves)
      paths.successors[paths.successor_count++] = step->park_at - steps;
   if (!leaves || step->jump->join)
      paths.successors[paths.successor_count++] = step->jump - steps;
   return paths;
}

static bool
find_hazards(struct builder *builder)
{
   struct step *steps = builder->steps.data;
   const unsigned count = util_dynarray_num_elements(&builder->steps, struct step);
   struct scoreboard_step *paths = calloc(count, sizeof(*paths));
   for (unsigned i = 0; i < count && paths; i++)
      paths[i] = trace_paths(steps, &steps[i]);

   const bool done =
      paths && scoreboard_check(builder->program, builder->programs->platform, paths, count);
   for (unsigned i = 0; i < count && done; i++)
      steps[i].hazard = paths[i].hazard;
   free(paths);
   return done;
}

static uint64_t
find_unread_dwords(const struct builder *builder, const struct step *send)
{
   struct eu_reply reply = eu_reply_of(&send->instruction, builder->programs->platform);
   for (const struct step *step = send + 1; reply.untouched && step->instruction.name; step++) {
      eu_reply_follow(&reply, &step->instruction);

      /* A loop's next round may read it too. */
      if (step->jump && step->jump <= send) {
         struct eu_reply again = reply;
         for (const struct step *earlier = step->jump; earlier <= send; earlier++)
            eu_reply_follow(&again, &earlier->instruction);
         reply.read = again.read;
      }
   }
   return ~reply.read;
}

static void
append_op(struct builder *builder, const struct step *step, const struct eu_op *op)
{
   struct eu_op *copy = util_dynarray_grow(&builder->ops, struct eu_op, 1);
   struct eu_place *place = util_dynarray_grow(&builder->places, struct eu_place, 1);
   if (copy && place) {
      *copy = *op;
      *place = step->place;
   } else {
      builder->out_of_memory = true;
   }
}

static void
append_refusal(struct builder *builder, const struct step *step, enum sim_fault_kind kind,
               const char *message)
{
   builder->out_of_memory |= !message;
   append_op(builder, step,
             &(struct eu_op){.run = eu_op_refuse, .parameter = kind, .refusal = message});
}

static void
append_count(struct builder *builder, const struct step *step)
{
   struct eu_extent *extent = &builder->program->extents[step->place.instructions];
   if (builder->program->counts_runs && extent->starts_block)
      append_op(builder, step, &(struct eu_op){.run = eu_op_count, .runs = &extent->runs});
}

static void
translate_step(struct builder *builder, struct step *step)
{
   /* An endif is its join. Any other instruction may be skipped at its join. */
   struct eu_instruction *instruction = &step->instruction;
   if (instruction->opcode == BRW_OPCODE_ENDIF)
      append_count(builder, step);
   if (step->join)
      append_op(builder, step, &(struct eu_op){.run = eu_op_join, .branch = {1, step->join}});
   if (instruction->opcode != BRW_OPCODE_ENDIF)
      append_count(builder, step);
   if (!instruction->name) {
      append_refusal(builder, step, SIM_FAULT_INVALID, "there is no instruction here");
      return;
   }

   if (step->hazard)
      append_op(builder, step,
                &(struct eu_op){.run = eu_op_report_hazard, .refusal = step->hazard});

   instruction->send.ordinal = builder->message_count;
   builder->message_count += instruction->send.exec_size != 0;
   if (builder->programs->seeks_races && instruction->send.exec_size == 1 &&
       instruction->send.has_dst)
      instruction->send.unread_dwords = find_unread_dwords(builder, step);

   struct translation translation = {builder->programs->platform, builder->programs->alu,
                                     instruction};
   if (!instruction->refusal) {
      eu_translate(&translation);
      instruction->refusal = translation.refusal;
   }
   if (instruction->refusal) {
      append_refusal(builder, step, SIM_FAULT_UNIMPLEMENTED,
                     ralloc_asprintf(builder->program, "%s: %s is not implemented",
                                     instruction->name, instruction->refusal));
      return;
   }
   for (unsigned i = 0; i < translation.op_count; i++)
      append_op(builder, step, &translation.ops[i]);
}

static void
aim(struct eu_op *ops, unsigned index, const struct eu_place *counted, const struct step *target)
{
   ops[index].branch.distance = (int32_t)(target->first_op - index);
   ops[index].branch.instructions = (int32_t)(counted->instructions - target->place.instructions);
   ops[index].branch.lanes = (int32_t)(counted->lanes - target->place.lanes);
}

/* A branch is the last op of its step. That of an endif is its join. */
static void
patch_branch(struct builder *builder, const struct step *step)
{
   struct eu_op *ops = builder->ops.data;
   aim(ops, step->end_op - 1, &step[1].place, step->jump);
   ops[step->end_op - 1].branch.join = step->park_at->join;

   /* If no lane comes back after an else, its block is skipped. */
   if (step->instruction.opcode == BRW_OPCODE_ELSE && step[1].join && step->park_at > step + 1)
      aim(ops, step[1].first_op, &step[1].place, step->park_at);
}

static bool
list_extents(struct builder *builder)
{
   struct eu_program *program = builder->program;
   const unsigned count = util_dynarray_num_elements(&builder->steps, struct step);
   program->instruction_count = count - 1;
   program->extents = rzalloc_array(program, struct eu_extent, count);
   for (unsigned i = 0; i < count && program->extents; i++) {
      const struct step *step = util_dynarray_element(&builder->steps, struct step, i);
      const struct eu_instruction *instruction = &step->instruction;
      program->extents[i] = (struct eu_extent){
         .offset = step->place.offset,
         .is_known =
            instruction->name && !instruction->refusal && instruction->opcode != OPCODE_BFN,
         .starts_block = i == 0 || step->starts_block,
      };
   }
   return program->extents;
}

static bool
build(struct builder *builder, const uint8_t *code, uint64_t code_B)
{
   if (!decode_steps(builder, code, code_B))
      return false;

   util_dynarray_foreach(&builder->steps, struct step, step) {
      if (is_branch(&step->instruction))
         link_branch(builder, step);
   }
   if (!list_extents(builder) || (builder->programs->seeks_races && !find_hazards(builder)))
      return false;

   util_dynarray_foreach(&builder->steps, struct step, step) {
      step->first_op = util_dynarray_num_elements(&builder->ops, struct eu_op);
      translate_step(builder, step);
      step->end_op = util_dynarray_num_elements(&builder->ops, struct eu_op);
   }
   if (builder->out_of_memory)
      return false;

   util_dynarray_foreach(&builder->steps, struct step, step) {
      if (is_branch(&step->instruction))
         patch_branch(builder, step);
   }
   return true;
}

static struct eu_program *
create_program(struct eu_programs *programs, uint64_t address, const void *code, uint64_t code_B)
{
   struct eu_program *program = ralloc(programs, struct eu_program);
   if (!program)
      return NULL;
   *program = (struct eu_program){
      .address = address, .counts_runs = programs->counts_runs, .join_count = 1};

   struct builder builder = {.programs = programs, .program = program};
   util_dynarray_init(&builder.steps, NULL);
   util_dynarray_init(&builder.ops, program);
   util_dynarray_init(&builder.places, program);
   if (build(&builder, code, code_B))
      program->code = ralloc_memdup(program, code, program->code_B);
   util_dynarray_fini(&builder.steps);
   if (!program->code) {
      ralloc_free(program);
      return NULL;
   }

   program->ops = builder.ops.data;
   program->places = builder.places.data;
   return program;
}

const struct eu_program *
eu_programs_get(struct eu_programs *programs, uint64_t address)
{
   const struct region *region = buffers_find(programs->buffers, address, 1);
   const void *code = region_pointer(region, address);
   const uint64_t code_B =
      MIN2(region->buffer.address + region->buffer.size_B - address, MAX_KERNEL_B);

   simple_mtx_lock(&programs->lock);
   struct eu_program *program = _mesa_hash_table_u64_search(programs->by_address, address);
   if (!program || program->counts_runs != programs->counts_runs ||
       (program->checked_batch != programs->batch &&
        (program->code_B > code_B || memcmp(program->code, code, program->code_B) != 0))) {
      ralloc_free(program);
      program = create_program(programs, address, code, code_B);
      _mesa_hash_table_u64_insert(programs->by_address, address, program);
   }
   if (program)
      program->checked_batch = programs->batch;
   simple_mtx_unlock(&programs->lock);
   return program;
}

const struct brw_isa_info *
eu_programs_isa(const struct eu_programs *programs)
{
   return &programs->isa;
}

const struct eu_program *
eu_programs_find(struct eu_programs *programs, uint64_t address)
{
   return _mesa_hash_table_u64_search(programs->by_address, address);
}

void
eu_programs_count_runs(struct eu_programs *programs)
{
   programs->counts_runs = true;
}

void
eu_programs_reset_runs(struct eu_programs *programs)
{
   if (!programs->counts_runs)
      return;
   hash_table_u64_foreach(programs->by_address, entry)
   {
      const struct eu_program *program = entry.data;
      for (unsigned i = 0; program && i < program->instruction_count; i++)
         program->extents[i].runs = 0;
   }
}

void
eu_programs_end_batch(struct eu_programs *programs)
{
   programs->batch++;
}

struct eu_programs *
eu_programs_create(void *ralloc_context, const struct sim_options *options,
                   const struct buffers *buffers)
{
   struct eu_programs *programs = rzalloc(ralloc_context, struct eu_programs);
   if (!programs || !intel_get_device_info_for_build(options->platform->pci_id, &programs->devinfo))
      return NULL;

   /* Every CPU with AVX2 and FMA converts halves too. */
   const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
   programs->platform = options->platform;
   programs->buffers = buffers;
   programs->seeks_races = options->races != SIM_RACES_IGNORE;
   programs->alu = avx2 && !options->portable_lanes ? &eu_alu_avx2 : &eu_alu_portable;
   brw_init_isa_info(&programs->isa, &programs->devinfo);
   simple_mtx_init(&programs->lock, mtx_plain);
   programs->by_address = _mesa_hash_table_u64_create(programs);
   return programs->by_address ? programs : NULL;
}
