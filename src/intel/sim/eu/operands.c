/* SPDX-License-Identifier: MIT */

/* Chooses the cheapest ops that read or write a region. */

#include "translate.h"
#include "util/u_math.h"

/* In the table of a spread, a dword that no lane writes. */
#define NO_LANE 31

/* Where the lanes of a pass lie. */
struct layout {
   unsigned size_B;
   unsigned places[OP_LANES];
   unsigned lowest, highest;
   int step_B; /* between neighbours, or -1 if that varies */
};

static struct layout
lay_out(const struct translation *translation, const struct eu_operand *operand)
{
   struct layout layout = {.size_B = brw_type_size_bytes(operand->type), .lowest = UINT_MAX};
   for (unsigned i = 0; i < translation->count; i++) {
      const unsigned place = operand->place + operand_offset_B(operand, translation->first + i);
      layout.places[i] = place;
      layout.lowest = MIN2(layout.lowest, place);
      layout.highest = MAX2(layout.highest, place);
      if (i > 0) {
         const int step_B = (int)(place - layout.places[i - 1]);
         layout.step_B = i == 1 || step_B == layout.step_B ? step_B : -1;
      }
   }
   return layout;
}

/* Where each eight lanes start. False unless a span from there holds them. */
static bool
find_spans(const struct translation *translation, const struct layout *layout, unsigned starts[2])
{
   starts[0] = starts[1] = UINT16_MAX;
   for (unsigned i = 0; i < translation->count; i++)
      starts[i / 8] = MIN2(starts[i / 8], ROUND_DOWN_TO(layout->places[i], 4));
   for (unsigned i = 0; i < translation->count; i++) {
      if (layout->places[i] - starts[i / 8] >= OP_SPAN_B)
         return false;
   }
   return true;
}

static void
list_offsets(struct translation *translation, const struct layout *layout)
{
   if (layout->highest - layout->lowest >= 2 * translation->platform->register_B)
      refuse(translation, "a region of more than two registers");
   for (unsigned i = 0; i < translation->count; i++)
      last_op(translation)->table[i] = layout->places[i] - layout->lowest;
}

struct eu_source
emit3(struct translation *translation, enum eu_op_kind kind, struct eu_source a, struct eu_source b,
      struct eu_source c)
{
   assert(translation->temp_count < TEMP_COUNT);
   struct eu_op *op = &translation->ops[translation->op_count++];
   *op = translation->masked;
   op->run = eu_scalar_handlers[kind] ? eu_scalar_handlers[kind]
                                      : translation->alu->handlers[kind][translation->count > 8];
   op->dst = FILE_TEMPS + translation->temp_count++ * OP_SPAN_B;
   op->src[0] = a;
   op->src[1] = b;
   op->src[2] = c;
   return source_vector(op->dst);
}

static struct eu_source
emit_extract(struct translation *translation, struct eu_source value, enum brw_reg_type type,
             unsigned byte)
{
   const unsigned spare_bits = 32 - brw_type_size_bits(type);
   if (!spare_bits)
      return value;
   return emit3(translation, brw_type_is_sint(type) ? OP_extract : OP_uextract, value,
                source_constant(spare_bits - 8 * byte), source_constant(spare_bits));
}

struct eu_source
emit_extend(struct translation *translation, struct eu_source value, enum brw_reg_type type)
{
   return emit_extract(translation, value, type, 0);
}

static struct eu_source
read_immediate(struct translation *translation, const struct eu_operand *operand)
{
   const bool is_signed = brw_type_is_sint(operand->type);
   if (!brw_type_is_vector_imm(operand->type)) {
      const unsigned bits = brw_type_size_bits(operand->type);
      return source_constant(is_signed ? (uint32_t)util_mask_sign_extend(operand->immediate, bits)
                                       : operand->immediate & BITFIELD_MASK(bits));
   }

   /* Eight nibbles. Flipping the sign bit and subtracting it extends them. */
   const unsigned bias = is_signed ? 8 : 0;
   const struct eu_source value = emit1(translation, OP_constants, source_constant(-bias));
   for (unsigned i = 0; i < OP_LANES; i++)
      last_op(translation)->table[i] = (operand->immediate >> i % 8 * 4 & 0xf) ^ bias;
   return value;
}

static struct eu_source
read_register(struct translation *translation, const struct eu_operand *operand)
{
   const struct layout layout = lay_out(translation, operand);
   const unsigned dword = ROUND_DOWN_TO(layout.lowest, 4), byte = layout.lowest % 4;
   if (layout.step_B == 0)
      return emit_extract(translation, (struct eu_source){FILE_ZERO, dword, 0}, operand->type,
                          byte);
   if (layout.step_B == 4)
      return emit_extract(translation, source_vector(dword), operand->type, byte);

   if (layout.step_B == 2 && layout.size_B == 2) {
      const struct eu_source words = emit1(translation, OP_widen, source_vector(layout.lowest));
      return brw_type_is_sint(operand->type) ? emit_extend(translation, words, operand->type)
                                             : words;
   }

   unsigned starts[2];
   struct eu_source elements;
   if (find_spans(translation, &layout, starts)) {
      elements = emit2(translation, OP_gather, source_vector(starts[0]), source_vector(starts[1]));
      for (unsigned i = 0; i < translation->count; i++)
         last_op(translation)->table[i] = layout.places[i] - starts[i / 8];
   } else if (layout.lowest < FILE_GRF_B) {
      elements = emit1(translation, OP_indirect, source_constant(layout.lowest));
      list_offsets(translation, &layout);
   } else {
      return refuse(translation, "this region of an architecture register");
   }
   return emit_extend(translation, elements, operand->type);
}

static void
list_region(struct translation *translation, const struct eu_operand *operand)
{
   for (unsigned i = 0; i < translation->count; i++)
      last_op(translation)->table[i] = operand_offset_B(operand, translation->first + i);
}

struct eu_source
emit_indirect(struct translation *translation, const struct eu_operand *operand, unsigned byte)
{
   const struct eu_operand address_register = {
      .type = BRW_TYPE_UW,
      .place = operand->place,
      .vstride = operand->kind == OPERAND_INDIRECT_BY_ROW,
      .width = operand->width,
   };
   const struct eu_source addresses = read_register(translation, &address_register);
   const struct eu_source offset = source_constant(operand->immediate + byte);

   /* Only there can a read past the thread's registers hang. */
   if (translation->platform->has_variable_registers) {
      emit2(translation, OP_indirect, addresses, offset);
      last_op(translation)->run = eu_op_check_indirect;
      list_region(translation, operand);
   }

   const struct eu_source elements = emit2(translation, OP_indirect, addresses, offset);
   list_region(translation, operand);
   return elements;
}

struct eu_source
emit_read(struct translation *translation, const struct eu_operand *operand)
{
   switch (operand->kind) {
   case OPERAND_REGISTER:
      return read_register(translation, operand);
   case OPERAND_IMMEDIATE:
      return read_immediate(translation, operand);
   case OPERAND_INDIRECT:
   case OPERAND_INDIRECT_BY_ROW:
      return emit_extend(translation, emit_indirect(translation, operand, 0), operand->type);
   default:
      return refuse(translation, "a null source");
   }
}

static bool
is_last_result(struct translation *translation, struct eu_source value)
{
   return translation->temp_count && value.vector >= FILE_TEMPS &&
          value.vector == last_op(translation)->dst;
}

/* An op for each eight lanes. */
static void
write_spread(struct translation *translation, const struct layout *layout, const unsigned starts[2],
             struct eu_source value)
{
   /* The first may overwrite the source of the second. */
   if (translation->count > 8 && value.vector < FILE_TEMPS)
      value = emit1(translation, OP_mov, value);

   for (unsigned first = 0; first < translation->count; first += 8) {
      emit1(translation, OP_spread, value);
      struct eu_op *op = last_op(translation);
      op->dst = starts[first / 8];
      op->shift += first;
      memset(op->table, NO_LANE, sizeof(op->table));
      for (unsigned i = first; i < MIN2(first + 8, translation->count); i++)
         op->table[(layout->places[i] - op->dst) / 4] = i - first;
      value.vector += OP_SPAN_B / 2;
   }
}

static void
write_scattered(struct translation *translation, const struct layout *layout,
                struct eu_source value)
{
   emit1(translation, OP_scatter, value);
   last_op(translation)->dst = layout->lowest;
   last_op(translation)->parameter = layout->size_B;
   list_offsets(translation, layout);
}

struct eu_source
emit_write(struct translation *translation, const struct eu_operand *operand,
           struct eu_source value)
{
   if (operand->kind == OPERAND_NULL)
      return value;

   const struct layout layout = lay_out(translation, operand);
   const bool dword_a_lane = layout.step_B == 4 || translation->count == 1;

   /* Rewriting a whole span there would stall the next read of any mask. */
   if (layout.lowest >= FILE_FLAGS) {
      write_scattered(translation, &layout, value);
      return value;
   }

   if (dword_a_lane && layout.size_B == 4) {
      if (!is_last_result(translation, value))
         emit1(translation, OP_mov, value);
      last_op(translation)->dst = layout.lowest;
      return source_vector(layout.lowest);
   }

   unsigned starts[2];
   if (dword_a_lane) {
      const unsigned shift = layout.lowest % 4 * 8;
      emit3(translation, OP_deposit, value, source_constant(shift),
            source_constant(BITFIELD_MASK(8 * layout.size_B) << shift));
      last_op(translation)->dst = ROUND_DOWN_TO(layout.lowest, 4);
   } else if (layout.step_B == 2 && layout.size_B == 2) {
      emit1(translation, OP_narrow, value);
      last_op(translation)->dst = layout.lowest;
   } else if (layout.size_B == 4 && find_spans(translation, &layout, starts)) {
      write_spread(translation, &layout, starts, value);
   } else {
      write_scattered(translation, &layout, value);
   }
   return value;
}
