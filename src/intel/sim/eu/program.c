/* SPDX-License-Identifier: MIT */

/* Finds where a kernel ends, and ties its ops together by their control flow. */

#include "program.h"

#include "reply.h"
#include "scoreboard.h"
#include "translate.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"

struct step {
   struct eu_instruction instruction;
   struct eu_position position;

   struct step *jump;    /* its JIP */
   struct step *park_at; /* where lanes that leave here come back */
   unsigned join;        /* from 1, if lanes come back here */
   bool starts_block;
   const char *hazard; /* see scoreboard.h */
   unsigned first_op, end_op;
};

struct builder {
   const struct eu_target *target;
   struct eu_program *program;
   struct util_dynarray steps; /* the last one stands for whatever follows the kernel */
   struct util_dynarray ops, positions;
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
   struct eu_position position = {0};
   int64_t furthest_target = 0;
   for (bool ended = false;;) {
      struct step *step = util_dynarray_grow(&builder->steps, struct step, 1);
      if (!step)
         return false;
      *step = (struct step){.position = position};

      struct eu_instruction *instruction = &step->instruction;
      if (ended || !eu_decode(builder->target->platform, &builder->target->isa, code, code_B,
                              position.offset, instruction)) {
         builder->program->code_B = position.offset;
         return true;
      }

      furthest_target = MAX2(furthest_target, (int64_t)position.offset + instruction->jip);
      ended = (instruction->send.eot || !instruction->name) && furthest_target <= position.offset;
      builder->program->grf_B = MAX2(builder->program->grf_B, instruction->grf_B);
      position.offset += instruction->size_B;
      position.instructions++;
      position.lanes += instruction->exec_size;
   }
}

static int
compare_offset(const void *offset, const void *step)
{
   const int64_t difference =
      *(const int64_t *)offset - ((const struct step *)step)->position.offset;
   return (difference > 0) - (difference < 0);
}

/* NULL unless an instruction of the kernel starts there. */
static struct step *
step_at(struct builder *builder, const struct step *from, int32_t distance_B)
{
   const int64_t offset = (int64_t)from->position.offset + distance_B;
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
   if (!can_execute(instruction) || instruction->send.eot)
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
      paths && scoreboard_check(builder->program, builder->target->platform, paths, count);
   for (unsigned i = 0; i < count && done; i++)
      steps[i].hazard = paths[i].hazard;
   free(paths);
   return done;
}

static uint64_t
find_unread_dwords(const struct builder *builder, const struct step *send)
{
   struct eu_reply reply = eu_reply_of(&send->instruction, builder->target->platform);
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
   struct eu_position *position = util_dynarray_grow(&builder->positions, struct eu_position, 1);
   if (copy && position) {
      *copy = *op;
      *position = step->position;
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
   struct eu_extent *extent = &builder->program->extents[step->position.instructions];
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
   builder->message_count += is_message(instruction);
   if (builder->target->seeks_races && instruction->send.exec_size == 1 &&
       instruction->send.has_dst)
      instruction->send.unread_dwords = find_unread_dwords(builder, step);

   struct translation translation = {builder->target->platform, builder->target->alu, instruction};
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
aim(struct eu_op *ops, unsigned index, const struct eu_position *counted, const struct step *target)
{
   ops[index].branch.distance = (int32_t)(target->first_op - index);
   ops[index].branch.instructions =
      (int32_t)(counted->instructions - target->position.instructions);
   ops[index].branch.lanes = (int32_t)(counted->lanes - target->position.lanes);
}

/* A branch is the last op of its step. That of an endif is its join. */
static void
patch_branch(struct builder *builder, const struct step *step)
{
   struct eu_op *ops = builder->ops.data;
   aim(ops, step->end_op - 1, &step[1].position, step->jump);
   ops[step->end_op - 1].branch.join = step->park_at->join;

   /* If no lane comes back after an else, its block is skipped. */
   if (step->instruction.opcode == BRW_OPCODE_ELSE && step[1].join && step->park_at > step + 1)
      aim(ops, step[1].first_op, &step[1].position, step->park_at);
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
         .offset = step->position.offset,
         .is_known = can_execute(instruction) && instruction->opcode != OPCODE_BFN,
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
   if (!list_extents(builder) || (builder->target->seeks_races && !find_hazards(builder)))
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

struct eu_program *
eu_program_create(void *ralloc_context, const struct eu_target *target, uint64_t address,
                  const void *code, uint64_t code_B)
{
   struct eu_program *program = ralloc(ralloc_context, struct eu_program);
   if (!program)
      return NULL;
   *program =
      (struct eu_program){.address = address, .counts_runs = target->counts_runs, .join_count = 1};

   struct builder builder = {.target = target, .program = program};
   util_dynarray_init(&builder.steps, NULL);
   util_dynarray_init(&builder.ops, program);
   util_dynarray_init(&builder.positions, program);
   if (build(&builder, code, code_B))
      program->code = ralloc_memdup(program, code, program->code_B);
   util_dynarray_fini(&builder.steps);
   if (!program->code) {
      ralloc_free(program);
      return NULL;
   }

   program->ops = builder.ops.data;
   program->positions = builder.positions.data;
   return program;
}
