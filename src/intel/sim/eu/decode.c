/* SPDX-License-Identifier: MIT */

#include "decode.h"

#include "compiler/brw_eu.h"

#define GET(field) brw_eu_inst_##field(decoder->isa->devinfo, &decoder->bits)

#define HW_OPCODE_BFN    107
#define SCALAR_PIPE_CODE 6

struct decoder {
   const struct sim_platform *platform;
   const struct brw_isa_info *isa;
   brw_eu_inst bits;
   struct eu_instruction *instruction;
};

static bool
is_xe2_or_later(const struct decoder *decoder)
{
   return decoder->platform->verx10 >= 200;
}

static uint8_t
decode_stride(unsigned encoded)
{
   return encoded ? 1 << (encoded - 1) : 0;
}

static void
set_register(struct decoder *decoder, struct eu_operand *operand, enum brw_reg_file file,
             unsigned number, unsigned byte)
{
   const unsigned register_B = decoder->platform->register_B;
   operand->kind = OPERAND_REGISTER;
   if (file == FIXED_GRF) {
      operand->place = number * register_B + byte;
      return;
   }

   /* The low four bits of a number count registers of one kind. */
   const struct {
      uint16_t kind, count, place, size_B;
   } registers[] = {
      {BRW_ARF_ADDRESS, 1, FILE_ADDRESS, 32},
      {BRW_ARF_ACCUMULATOR, ACCUMULATORS, FILE_ACCUMULATOR, register_B},
      {BRW_ARF_FLAG, is_xe2_or_later(decoder) ? 4 : 2, FILE_FLAGS, 4},
      {BRW_ARF_MASK, 1, FILE_ENABLED, 4},
      {BRW_ARF_SCALAR, decoder->platform->verx10 >= 300, FILE_SCALAR, 32},
      {BRW_ARF_STATE, 1, FILE_STATE, 16},
      {BRW_ARF_CONTROL, 1, FILE_CONTROL, 4},
   };
   for (unsigned i = 0; i < ARRAY_SIZE(registers); i++) {
      const unsigned index = number - registers[i].kind;
      if (index < registers[i].count && byte < registers[i].size_B) {
         /* The instruction's first lane shifts the mask register. */
         const unsigned shift_B = number == BRW_ARF_MASK ? decoder->instruction->first_lane / 8 : 0;
         operand->place = registers[i].place + index * registers[i].size_B + byte + shift_B;
         return;
      }
   }

   operand->kind = OPERAND_NULL;
   if (number != BRW_ARF_NULL)
      decoder->instruction->refusal = "this architecture register";
}

static void
decode_destination(struct decoder *decoder)
{
   struct eu_operand *dst = &decoder->instruction->dst;
   *dst = (struct eu_operand){
      .type = GET(dst_type), .vstride = decode_stride(GET(dst_hstride)), .width = 1};
   set_register(decoder, dst, GET(dst_reg_file), GET(dst_da_reg_nr), GET(dst_da1_subreg_nr));
   if (GET(dst_address_mode) != BRW_ADDRESS_DIRECT)
      decoder->instruction->refusal = "an indirect destination";
}

/* The fields of src0 or src1. */
struct source_fields {
   enum brw_reg_file file;
   enum brw_reg_type type;
   unsigned number, byte, vstride, width, hstride;
   bool negate, absolute, indirect;
   unsigned address, address_immediate;
};

#define SOURCE_FIELDS(src)                                                                         \
   ((struct source_fields){                                                                        \
      GET(src##_reg_file), GET(src##_type), GET(src##_da_reg_nr), GET(src##_da1_subreg_nr),        \
      GET(src##_vstride), GET(src##_width), GET(src##_hstride), GET(src##_negate), GET(src##_abs), \
      GET(src##_address_mode), GET(src##_ia_subreg_nr), GET(src##_ia1_addr_imm)})

static struct eu_operand
decode_source(struct decoder *decoder, struct source_fields fields)
{
   if (fields.file == IMM)
      return (struct eu_operand){OPERAND_IMMEDIATE, fields.type,
                                 .immediate = is_wide(fields.type) ? GET(imm_uq) : GET(imm_ud)};

   const bool by_row = fields.vstride == BRW_VERTICAL_STRIDE_ONE_DIMENSIONAL;
   struct eu_operand operand = {
      .type = fields.type,
      .vstride = by_row ? 0 : decode_stride(fields.vstride),
      .width = 1 << fields.width,
      .hstride = decode_stride(fields.hstride),
      .negate = fields.negate,
      .absolute = fields.absolute,
   };
   if (fields.indirect) {
      operand.kind = by_row ? OPERAND_INDIRECT_BY_ROW : OPERAND_INDIRECT;
      operand.place = FILE_ADDRESS + 2 * fields.address;
      operand.immediate =
         util_mask_sign_extend(fields.address_immediate, is_xe2_or_later(decoder) ? 11 : 10);
   } else {
      set_register(decoder, &operand, fields.file, fields.number, fields.byte);
   }
   return operand;
}

/* Its width follows from its strides. */
static void
set_ternary_region(struct eu_operand *operand, unsigned vstride, unsigned hstride)
{
   static const uint8_t vstrides[] = {0, 1, 4, 8};
   operand->vstride = vstrides[vstride];
   operand->hstride = decode_stride(hstride);
   operand->width = operand->vstride ? MAX2(operand->vstride / MAX2(operand->hstride, 1), 1) : 32;
}

#define TERNARY_SOURCE(src)                                 \
   ((struct eu_operand){.type = GET(3src_a1_##src##_type),  \
                        .negate = GET(3src_##src##_negate), \
                        .absolute = GET(3src_##src##_abs)})

#define SET_TERNARY_REGISTER(operand, src)                                                 \
   set_register(decoder, operand, GET(3src_a1_##src##_reg_file), GET(3src_##src##_reg_nr), \
                GET(3src_a1_##src##_subreg_nr))

static void
decode_ternary(struct decoder *decoder)
{
   struct eu_operand *dst = &decoder->instruction->dst, *src = decoder->instruction->src;
   *dst = (struct eu_operand){
      .type = GET(3src_a1_dst_type),
      .vstride = 1 + GET(3src_a1_dst_hstride),
      .width = 1,
   };

   /* Mesa 25.0's accessor has only two of the offset's bits. */
   set_register(decoder, dst, GET(3src_a1_dst_reg_file), GET(3src_dst_reg_nr),
                brw_eu_inst_bits(&decoder->bits, 55, 51) << is_xe2_or_later(decoder));

   src[0] = TERNARY_SOURCE(src0);
   src[1] = TERNARY_SOURCE(src1);
   src[2] = TERNARY_SOURCE(src2);

   if (GET(3src_a1_src0_is_imm)) {
      src[0] =
         (struct eu_operand){OPERAND_IMMEDIATE, src[0].type, .immediate = GET(3src_a1_src0_imm)};
   } else {
      SET_TERNARY_REGISTER(&src[0], src0);
      set_ternary_region(&src[0], GET(3src_a1_src0_vstride), GET(3src_a1_src0_hstride));
   }

   SET_TERNARY_REGISTER(&src[1], src1);
   set_ternary_region(&src[1], GET(3src_a1_src1_vstride), GET(3src_a1_src1_hstride));

   if (GET(3src_a1_src2_is_imm)) {
      src[2] =
         (struct eu_operand){OPERAND_IMMEDIATE, src[2].type, .immediate = GET(3src_a1_src2_imm)};
   } else {
      SET_TERNARY_REGISTER(&src[2], src2);
      set_ternary_region(&src[2], 0, GET(3src_a1_src2_hstride));
   }
}

/* Its table and its condition lie where others have their condition and modifiers. */
static void
decode_bfn(struct decoder *decoder)
{
   static const uint8_t conditions[] = {BRW_CONDITIONAL_NONE, BRW_CONDITIONAL_Z, BRW_CONDITIONAL_G,
                                        BRW_CONDITIONAL_L};
   struct eu_instruction *instruction = decoder->instruction;
   instruction->opcode = OPCODE_BFN;
   instruction->name = "bfn";
   instruction->truth_table =
      instruction->condition << 4 | brw_eu_inst_bits(&decoder->bits, 87, 84);
   instruction->condition = conditions[brw_eu_inst_bits(&decoder->bits, 45, 44)];
   for (unsigned i = 0; i < 3; i++)
      instruction->src[i].negate = instruction->src[i].absolute = false;
}

static void
decode_send(struct decoder *decoder)
{
   struct eu_instruction *instruction = decoder->instruction;
   const unsigned register_B = decoder->platform->register_B;
   const bool indirect_ex_desc = GET(send_sel_reg32_ex_desc);
   const bool gathers = decoder->platform->verx10 >= 300 && GET(send_src0_reg_file) == ARF &&
                        GET(src0_da_reg_nr) == BRW_ARF_SCALAR;
   const bool always_ex_bso = is_xe2_or_later(decoder) && GET(sfid) == GFX12_SFID_UGM;

   instruction->send = (struct eu_send){
      .desc = GET(send_desc),
      .ex_desc = brw_eu_inst_sends_ex_desc(decoder->isa->devinfo, &decoder->bits, gathers),
      .desc_place = GET(send_sel_reg32_desc) ? FILE_ADDRESS : 0,
      .ex_desc_place = indirect_ex_desc ? FILE_ADDRESS + 4 * GET(send_ex_desc_ia_subreg_nr) : 0,
      .src0 =
         gathers ? FILE_SCALAR + 2 * GET(send_src0_subreg_nr) : GET(src0_da_reg_nr) * register_B,
      .src1 = GET(send_src1_reg_nr) * register_B,
      .sfid = GET(sfid),
      .exec_size = instruction->exec_size,
      .first_lane = instruction->first_lane,
      .src1_length = GET(send_src1_len),
      .ex_bso = indirect_ex_desc && (always_ex_bso || GET(send_ex_bso)),
      .eot = GET(eot),
      .has_dst = GET(send_dst_reg_file) == FIXED_GRF,
      .gathers = gathers,
      .offset = instruction->offset,
   };
   instruction->dst.place = GET(dst_da_reg_nr) * register_B;
}

static bool
has_type(const struct sim_platform *platform, enum brw_reg_type type)
{
   if (type == BRW_TYPE_INVALID || type == BRW_TYPE_VF)
      return false;
   return !is_wide(type) || (brw_type_is_float(type) ? platform->has_float64 : platform->has_int64);
}

static void
check_operand(struct decoder *decoder, const struct eu_operand *operand)
{
   struct eu_instruction *instruction = decoder->instruction;
   if (!has_type(decoder->platform, operand->type)) {
      instruction->refusal = "this type";
   } else if (operand->kind == OPERAND_REGISTER) {
      const unsigned size_B = brw_type_size_bytes(operand->type);
      const unsigned end_B = operand_offset_B(operand, instruction->exec_size - 1) + size_B;
      const bool in_grf = operand->place < FILE_GRF_B;

      /* anv 26.1 packs a pointer into inline data at any dword, and reads it there. */
      const bool is_scalar = !operand->vstride && !operand->hstride;
      if (operand->place % (is_scalar ? MIN2(size_B, 4) : size_B) ||
          (in_grf ? operand->place + end_B > FILE_GRF_B
                  : end_B > 2 * decoder->platform->register_B))
         instruction->refusal = "a region that is misaligned or leaves its registers";
      else if (in_grf)
         instruction->grf_B = MAX2(instruction->grf_B, operand->place + end_B);
   }
}

static void
decode_arithmetic(struct decoder *decoder, unsigned source_count)
{
   struct eu_instruction *instruction = decoder->instruction;
   instruction->condition = GET(cond_modifier);
   instruction->saturate = GET(saturate);
   instruction->writes_accumulator =
      is_xe2_or_later(decoder) ? has_second_result(instruction->opcode) : GET(acc_wr_control);

   /* Every function that the math unit has takes one source. */
   instruction->source_count = instruction->opcode == BRW_OPCODE_MATH ? 1 : source_count;

   if (source_count == 3) {
      decode_ternary(decoder);
   } else {
      decode_destination(decoder);
      instruction->src[0] = decode_source(decoder, SOURCE_FIELDS(src0));
      if (instruction->source_count == 2)
         instruction->src[1] = decode_source(decoder, SOURCE_FIELDS(src1));
   }

   /* The top bits of a 64-bit immediate lie where the condition would. */
   const struct eu_operand *first = &instruction->src[0];
   if (first->kind == OPERAND_IMMEDIATE && is_wide(first->type))
      instruction->condition = BRW_CONDITIONAL_NONE;

   check_operand(decoder, &instruction->dst);
   for (unsigned i = 0; i < instruction->source_count; i++)
      check_operand(decoder, &instruction->src[i]);
}

static void
decode_predicate(struct decoder *decoder)
{
   struct eu_instruction *instruction = decoder->instruction;
   const unsigned control = GET(pred_control);
   instruction->invert_predicate = control && GET(pred_inv);
   instruction->flag = FILE_FLAGS + 4 * GET(flag_reg_nr) + 2 * GET(flag_subreg_nr);

   /* In both encodings, "any" is even and "all" odd. */
   instruction->predicate_needs_all = control % 2;
   if (control <= BRW_PREDICATE_NORMAL)
      instruction->predicate_lanes = control;
   else if (is_xe2_or_later(decoder))
      instruction->predicate_lanes = instruction->exec_size;
   else if (control >= BRW_PREDICATE_ALIGN1_ANY2H && control <= BRW_PREDICATE_ALIGN1_ALL32H)
      instruction->predicate_lanes = 1 << (control / 2 - 1);
   else
      instruction->refusal = "this predicate";
}

static void
decode_fields(struct decoder *decoder, const struct opcode_desc *desc)
{
   struct eu_instruction *instruction = decoder->instruction;
   instruction->exec_size = 1 << GET(exec_size);
   instruction->first_lane =
      8 * GET(qtr_control) + (is_xe2_or_later(decoder) ? 0 : 4 * GET(nib_control));
   instruction->no_mask = GET(mask_control);
   decode_predicate(decoder);
   if (instruction->exec_size > MAX_LANES) {
      instruction->refusal = "this execution size";
      return;
   }

   switch (instruction->opcode) {
   case BRW_OPCODE_IF:
   case BRW_OPCODE_ELSE:
   case BRW_OPCODE_ENDIF:
   case BRW_OPCODE_WHILE:
   case BRW_OPCODE_BREAK:
   case BRW_OPCODE_CONTINUE:
   case BRW_OPCODE_HALT:
      instruction->jip = GET(jip);
      instruction->uip = GET(uip);
      if (instruction->no_mask || instruction->first_lane || GET(branch_control))
         instruction->refusal = "control flow for other lanes than the thread's";
      break;
   case BRW_OPCODE_SEND:
   case BRW_OPCODE_SENDC:
      decode_send(decoder);
      break;
   case BRW_OPCODE_SYNC:
      instruction->condition = GET(cond_modifier);
      instruction->synced_tokens = GET(src0_reg_file) == IMM ? GET(imm_ud) : UINT32_MAX;
      break;
   case BRW_OPCODE_NOP:
      break;
   default:
      if (desc->ndst && desc->nsrc && instruction->opcode != BRW_OPCODE_DPAS)
         decode_arithmetic(decoder, desc->nsrc);
      else
         instruction->refusal = "this opcode";
   }
}

static void
decode_mark(struct decoder *decoder)
{
   /* Before Xe2, the math unit is outside the pipes, and it does the doubles. */
   struct eu_instruction *instruction = decoder->instruction;
   bool uses_math = instruction->opcode == BRW_OPCODE_MATH || instruction->dst.type == BRW_TYPE_DF;
   for (unsigned i = 0; i < instruction->source_count; i++)
      uses_math |= instruction->src[i].type == BRW_TYPE_DF;
   instruction->is_unordered = is_message(instruction) || (uses_math && !is_xe2_or_later(decoder));

   const uint32_t bits = GET(swsb);
   instruction->mark =
      tgl_swsb_decode(decoder->isa->devinfo, instruction->is_unordered, bits, instruction->opcode);

   /* Mesa 25.0 encodes this one, and does not decode it. */
   if (decoder->platform->verx10 >= 300 && bits >> 3 == SCALAR_PIPE_CODE)
      instruction->mark.pipe = TGL_PIPE_SCALAR;
}

bool
eu_decode(const struct sim_platform *platform, const struct brw_isa_info *isa, const uint8_t *code,
          uint64_t code_B, uint32_t offset, struct eu_instruction *instruction)
{
   struct decoder state = {platform, isa, .instruction = instruction}, *decoder = &state;
   memcpy(&state.bits, code + offset, MIN2(code_B - offset, sizeof(state.bits)));
   const bool compact = GET(cmpt_control);
   *instruction = (struct eu_instruction){
      .offset = offset,
      .size_B = compact ? sizeof(brw_eu_compact_inst) : sizeof(brw_eu_inst),
   };
   if (instruction->size_B > code_B - offset)
      return false;

   /* Mesa takes a bfn apart rightly if it is told that it is an add3. */
   const bool is_bfn = GET(hw_opcode) == HW_OPCODE_BFN;
   if (is_bfn)
      brw_eu_inst_set_opcode(isa, &state.bits, BRW_OPCODE_ADD3);

   const struct opcode_desc *desc = brw_opcode_desc_from_hw(isa, GET(hw_opcode));
   if (!desc || desc->ir == BRW_OPCODE_ILLEGAL)
      return true;
   instruction->opcode = desc->ir;
   instruction->name = desc->name;

   if (compact) {
      brw_eu_compact_inst packed = {state.bits.data[0]};
      brw_uncompact_instruction(isa, &state.bits, &packed);
   }
   decode_fields(decoder, desc);
   decode_mark(decoder);
   if (is_bfn)
      decode_bfn(decoder);
   return true;
}
