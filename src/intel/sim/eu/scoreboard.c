/* SPDX-License-Identifier: MIT */

/* From each instruction, follows every path until that instruction is sure to be complete.
 * The hardware's rules are those that Mesa's brw_lower_scoreboard.cpp relies on.
 */

#include "scoreboard.h"

#include "util/ralloc.h"
#include "util/u_dynarray.h"

/* A pipe holds no more instructions than this. */
#define PIPE_DEPTH      10
#define LONG_PIPE_DEPTH 14

/* A gathered payload's registers, and their list. */
#define MAX_READS 16

/* A fence's reply has no data, and Mesa 25.0 protects only this much of its register. */
#define FENCE_REPLY_B 32

#define LSC_OPCODE_BITS 0x3f

/* Of a thread's file. */
struct span {
   uint16_t start, end;
};

struct use {
   struct span reads[MAX_READS], writes[2];
   uint8_t read_count, write_count;

   enum tgl_pipe pipe; /* which runs it, if it runs in order */
   bool has_token;
   enum tgl_pipe awaited_pipe;
   uint32_t awaited_sources, awaited_results; /* by token */

   /* The search that last came here, from 1, and the least progress that it came with. */
   unsigned search, progress;
};

/* An in-order instruction's progress is how many have followed it into its pipe. */
#define SOURCES_READ 1 /* that of an instruction with a token */
#define COMPLETE     UINT_MAX

struct visit {
   unsigned step, progress;
};

struct checker {
   void *context;
   const struct sim_platform *platform;
   struct scoreboard_step *steps;
   struct use *uses;
   struct util_dynarray visits;
   uint8_t scalar[FILE_FLAGS - FILE_SCALAR]; /* what the code so far has put in s0 */
};

static struct span
span_at(unsigned place, unsigned size_B)
{
   return (struct span){place, place + size_B};
}

/* A payload that runs past the last register is a fault of its own. */
static struct span
registers_at(const struct checker *checker, unsigned place, unsigned count)
{
   return (struct span){place, MIN2(place + count * checker->platform->register_B, FILE_GRF_B)};
}

/* Mesa marks no use of the flags, and not every one of the address register, so the hardware
 * must look after those.
 */
static void
add_span(struct span *spans, uint8_t *count, struct span span)
{
   const bool is_address = span.start >= FILE_ADDRESS && span.start < FILE_SCALAR;
   if (span.start < span.end && span.start < FILE_FLAGS && !is_address)
      spans[(*count)++] = span;
}

/* Which registers an indirect operand reads is not known. */
static struct span
operand_span(const struct eu_operand *operand, unsigned lanes)
{
   if (operand->kind != OPERAND_REGISTER)
      return (struct span){0};
   return span_at(operand->place,
                  operand_offset_B(operand, lanes - 1) + brw_type_size_bytes(operand->type));
}

static bool
is_fence(const struct eu_send *send)
{
   const bool to_lsc =
      send->sfid == GFX12_SFID_UGM || send->sfid == GFX12_SFID_TGM || send->sfid == GFX12_SFID_SLM;
   return to_lsc && (send->desc & LSC_OPCODE_BITS) == LSC_OP_FENCE;
}

static void
describe_message(const struct checker *checker, const struct eu_instruction *instruction,
                 struct use *use)
{
   const struct eu_send *send = &instruction->send;
   const unsigned src0_length = eu_src0_length(send->desc);
#define READ(span) add_span(use->reads, &use->read_count, span)
   if (send->gathers) {
      READ(span_at(send->src0, src0_length));
      for (unsigned i = 0; i < src0_length; i++) {
         const unsigned number =
            checker->scalar[(send->src0 - FILE_SCALAR + i) % sizeof(checker->scalar)];
         READ(registers_at(checker, number * checker->platform->register_B, 1));
      }
   } else {
      READ(registers_at(checker, send->src0, src0_length));
      READ(registers_at(checker, send->src1, eu_src1_length(send, send->ex_desc)));
   }
#undef READ
   if (send->has_dst && is_fence(send)) {
      add_span(use->writes, &use->write_count, span_at(instruction->dst.place, FENCE_REPLY_B));
   } else if (send->has_dst) {
      add_span(use->writes, &use->write_count,
               registers_at(checker, instruction->dst.place, eu_dst_length(send->desc)));
   }
}

static bool
loads_scalar_register(const struct eu_instruction *instruction)
{
   return instruction->dst.kind == OPERAND_REGISTER && instruction->exec_size == 1 &&
          instruction->dst.place >= FILE_SCALAR && instruction->dst.place < FILE_FLAGS &&
          instruction->src[0].kind == OPERAND_IMMEDIATE;
}

static void
describe_arithmetic(struct checker *checker, const struct eu_instruction *instruction,
                    struct use *use)
{
   const struct span accumulator = span_at(FILE_ACCUMULATOR, checker->platform->register_B);
   for (unsigned i = 0; i < instruction->source_count; i++) {
      add_span(use->reads, &use->read_count,
               operand_span(&instruction->src[i], instruction->exec_size));
   }
   if (instruction->opcode == BRW_OPCODE_MACH || instruction->opcode == BRW_OPCODE_MAC)
      add_span(use->reads, &use->read_count, accumulator);

   add_span(use->writes, &use->write_count,
            operand_span(&instruction->dst, instruction->exec_size));
   if (instruction->writes_accumulator)
      add_span(use->writes, &use->write_count, accumulator);

   if (loads_scalar_register(instruction)) {
      memcpy(&checker->scalar[instruction->dst.place - FILE_SCALAR], &instruction->src[0].immediate,
             brw_type_size_bytes(instruction->dst.type));
   }
}

/* Branches count as integer instructions. */
static enum tgl_pipe
executing_pipe(const struct eu_instruction *instruction)
{
   if (instruction->is_unordered || instruction->opcode == BRW_OPCODE_SYNC)
      return TGL_PIPE_NONE;
   if (loads_scalar_register(instruction))
      return TGL_PIPE_SCALAR;
   if (instruction->opcode == BRW_OPCODE_MATH)
      return TGL_PIPE_MATH;
   if (!brw_type_is_float(instruction->dst.type))
      return TGL_PIPE_INT;
   return instruction->dst.type == BRW_TYPE_DF ? TGL_PIPE_LONG : TGL_PIPE_FLOAT;
}

/* A mark that names no pipe means the one that the sources' types suggest. */
static enum tgl_pipe
awaited_pipe(const struct eu_instruction *instruction)
{
   if (!instruction->mark.regdist || instruction->mark.pipe)
      return instruction->mark.pipe;
   if (is_message(instruction))
      return TGL_PIPE_ALL;

   enum tgl_pipe pipe = TGL_PIPE_FLOAT;
   for (unsigned i = 0; i < instruction->source_count; i++) {
      if (is_wide(instruction->src[i].type))
         return TGL_PIPE_LONG;
      if (!brw_type_is_float(instruction->src[i].type))
         pipe = TGL_PIPE_INT;
   }
   return pipe;
}

static void
describe(struct checker *checker, const struct eu_instruction *instruction, struct use *use)
{
   if (!can_execute(instruction))
      return;

   if (is_message(instruction))
      describe_message(checker, instruction, use);
   else
      describe_arithmetic(checker, instruction, use);
   use->pipe = executing_pipe(instruction);
   use->awaited_pipe = awaited_pipe(instruction);
   use->has_token = instruction->mark.mode == TGL_SBID_SET;

   /* To take a token is to wait for its last holder. */
   const uint32_t token = BITFIELD_BIT(instruction->mark.sbid);
   use->awaited_sources = instruction->mark.mode == TGL_SBID_SRC ? token : 0;
   use->awaited_results = instruction->mark.mode & (TGL_SBID_DST | TGL_SBID_SET) ? token : 0;
   if (instruction->condition == TGL_SYNC_ALLRD)
      use->awaited_sources |= instruction->synced_tokens;
   if (instruction->condition == TGL_SYNC_ALLWR)
      use->awaited_results |= instruction->synced_tokens;
}

/* How far the first instruction has come once the second has waited. */
static unsigned
progress_after_wait(const struct checker *checker, unsigned first, unsigned second,
                    unsigned progress)
{
   const struct use *earlier = &checker->uses[first], *later = &checker->uses[second];
   if (earlier->pipe) {
      const bool waits =
         later->awaited_pipe == earlier->pipe || later->awaited_pipe == TGL_PIPE_ALL;
      const unsigned distance = checker->steps[second].instruction->mark.regdist;
      return waits && distance && distance <= progress + 1 ? COMPLETE : progress;
   }

   const uint32_t token = (uint32_t)earlier->has_token
                          << checker->steps[first].instruction->mark.sbid;
   if (later->awaited_results & token)
      return COMPLETE;
   if (later->awaited_sources & token)
      return earlier->write_count ? SOURCES_READ : COMPLETE;
   return progress;
}

/* The first place in both sets that is below the limit, or -1. */
static int
find_overlap(const struct span *a, unsigned a_count, const struct span *b, unsigned b_count,
             unsigned limit)
{
   for (unsigned i = 0; i < a_count; i++) {
      for (unsigned j = 0; j < b_count; j++) {
         if (a[i].start < b[j].end && b[j].start < a[i].end && a[i].start < limit)
            return MAX2(a[i].start, b[j].start);
      }
   }
   return -1;
}

static const char *
explain(const struct checker *checker, unsigned first, unsigned progress, int place,
        bool later_writes, bool earlier_writes)
{
   const struct eu_instruction *instruction = checker->steps[first].instruction;
   const struct use *use = &checker->uses[first];
   void *context = checker->context;

   const char *name = place >= FILE_SCALAR ? "s0"
                      : place >= FILE_ACCUMULATOR
                         ? "the accumulator"
                         : ralloc_asprintf(context, "g%u", place / checker->platform->register_B);
   const char *missing =
      use->pipe ? ralloc_asprintf(context, "No wait for %c@%u comes between", " FILMS"[use->pipe],
                                  MIN2(progress + 1, 7))
      : use->has_token ? ralloc_asprintf(context, "No wait for $%u.%s comes between",
                                         instruction->mark.sbid, earlier_writes ? "dst" : "src")
                       : "That has no token";
   if (!name || !missing)
      return NULL;
   return ralloc_asprintf(context, "scoreboard: it %s %s, which the %s at +0x%x may yet %s. %s",
                          later_writes ? "writes" : "reads", name, instruction->name,
                          instruction->offset, earlier_writes ? "write" : "read", missing);
}

/* False if out of memory. */
static bool
judge(struct checker *checker, unsigned first, unsigned second, unsigned progress)
{
   const struct use *earlier = &checker->uses[first], *later = &checker->uses[second];

   /* One pipe reads and writes in order, and forwards its accumulator. A message has read all
    * but its payload by the time that it is sent.
    */
   const bool same_pipe = earlier->pipe && earlier->pipe == later->pipe;
   int place = find_overlap(earlier->writes, earlier->write_count, later->reads, later->read_count,
                            FILE_FLAGS);
   if (same_pipe && (place < 0 || (place >= FILE_ACCUMULATOR && place < FILE_ADDRESS)))
      return true;

   const bool later_writes = place < 0;
   if (place < 0) {
      place = find_overlap(earlier->writes, earlier->write_count, later->writes, later->write_count,
                           FILE_FLAGS);
   }
   const bool earlier_writes = place >= 0;
   if (place < 0 && (earlier->pipe || progress != SOURCES_READ)) {
      place = find_overlap(earlier->reads, earlier->read_count, later->writes, later->write_count,
                           earlier->pipe ? FILE_FLAGS : FILE_GRF_B);
   }

   const char **hazard = &checker->steps[second].hazard;
   if (place < 0 || *hazard)
      return true;
   *hazard = explain(checker, first, progress, place, later_writes, earlier_writes);
   return *hazard;
}

static bool
go_on_from(struct checker *checker, unsigned first, unsigned from, unsigned progress)
{
   const struct scoreboard_step *step = &checker->steps[from];
   for (unsigned i = 0; i < step->successor_count; i++) {
      struct use *next = &checker->uses[step->successors[i]];
      if (next->search == first + 1 && next->progress <= progress)
         continue;
      next->search = first + 1;
      next->progress = progress;

      struct visit *visit = util_dynarray_grow(&checker->visits, struct visit, 1);
      if (!visit)
         return false;
      *visit = (struct visit){step->successors[i], progress};
   }
   return true;
}

static bool
follow(struct checker *checker, unsigned first)
{
   const struct use *use = &checker->uses[first];
   const unsigned depth = use->pipe == TGL_PIPE_LONG ? LONG_PIPE_DEPTH : PIPE_DEPTH;
   bool done = (!use->read_count && !use->write_count) || go_on_from(checker, first, first, 0);

   while (done && checker->visits.size) {
      const struct visit visit = util_dynarray_pop(&checker->visits, struct visit);
      unsigned progress = progress_after_wait(checker, first, visit.step, visit.progress);
      if (progress == COMPLETE)
         continue;

      done = judge(checker, first, visit.step, progress);
      progress += use->pipe && checker->uses[visit.step].pipe == use->pipe;
      if (progress < depth)
         done = done && go_on_from(checker, first, visit.step, progress);
   }
   return done;
}

bool
scoreboard_check(void *context, const struct sim_platform *platform, struct scoreboard_step *steps,
                 unsigned count)
{
   struct checker checker = {context, platform, steps, calloc(count, sizeof(struct use))};
   util_dynarray_init(&checker.visits, NULL);

   bool done = checker.uses;
   for (unsigned i = 0; i < count && done; i++)
      describe(&checker, steps[i].instruction, &checker.uses[i]);
   for (unsigned i = 0; i < count && done; i++)
      done = follow(&checker, i);

   util_dynarray_fini(&checker.visits);
   free(checker.uses);
   return done;
}
