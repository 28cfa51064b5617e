/* SPDX-License-Identifier: MIT */

/* Instructions that our kernels' compiler does not emit. Mesa's assembler puts them in the
 * place of the add3 of what the kernel add_three has loaded.
 */

#include <math.h>

#include "compiler/brw_eu.h"
#include "rig.h"
#include "util/ralloc.h"

static struct intel_device_info devinfo;
static struct brw_isa_info isa;
static void *context; /* of the last code */

/* Appends to the code, given the add3 and a parameter. */
typedef void splice(struct brw_codegen *code, brw_eu_inst add3, unsigned parameter);

static void
dispatch_spliced(splice *replace, unsigned parameter)
{
   ralloc_free(context);
   context = ralloc_context(NULL);

   struct brw_codegen code;
   assert_true(intel_get_device_info_for_build(rig_platform->pci_id, &devinfo));
   brw_init_isa_info(&isa, &devinfo);
   brw_init_codegen(&isa, &code, context);

   /* It has no jumps, so its instructions may move. */
   struct grl_kernel kernel = *rig_kernel("add_three");
   uint64_t loaded = UINT32_MAX;
   for (const char *at = (const char *)kernel.code, *end = at + kernel.code_B; at < end;) {
      brw_eu_compact_inst compact;
      brw_eu_inst instruction;
      memcpy(&compact, at, sizeof(compact));
      if (brw_eu_compact_inst_cmpt_control(&devinfo, &compact)) {
         brw_uncompact_instruction(&isa, &instruction, &compact);
         at += sizeof(compact);
      } else {
         memcpy(&instruction, at, sizeof(instruction));
         at += sizeof(instruction);
      }

      const enum opcode opcode = brw_eu_inst_opcode(&isa, &instruction);
      if (opcode == BRW_OPCODE_SEND &&
          brw_eu_inst_exec_size(&devinfo, &instruction) == BRW_EXECUTE_16)
         loaded = brw_eu_inst_dst_da_reg_nr(&devinfo, &instruction);
      if (opcode == BRW_OPCODE_ADD3 &&
          brw_eu_inst_3src_src1_reg_nr(&devinfo, &instruction) - loaded < 6 / reg_unit(&devinfo))
         replace(&code, instruction, parameter);
      else
         *brw_next_insn(&code, BRW_OPCODE_NOP) = instruction;
   }

   kernel.code = (void *)code.store;
   kernel.code_B = code.next_insn_offset;
   kernel.registers = 128;
   kernel.lines = NULL;
   const struct GENX(COMPUTE_WALKER) walker = rig_walker(&kernel, 1, IN, OUT, NO_POST_SYNC);
   rig_emit_walker(&walker);
}

/* With the bits that Mesa 26.1 sets. */
static void
splice_bfn(struct brw_codegen *code, brw_eu_inst add3, unsigned table)
{
   brw_eu_inst_set_hw_opcode(&devinfo, &add3, 107);
   brw_eu_inst_set_bits(&add3, 95, 92, table >> 4);
   brw_eu_inst_set_bits(&add3, 87, 84, table & 15);
   *brw_next_insn(code, BRW_OPCODE_NOP) = add3;
}

static uint32_t
run_bfn(unsigned table)
{
   rig_reset((struct sim_options){.portable_lanes = table % 2});
   memcpy(rig.in, (uint32_t[]){0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0}, 3 * sizeof(*rig.in));
   dispatch_spliced(splice_bfn, table);
   rig_run();
   return rig.out[0];
}

static void
bfn_follows_its_table(UNUSED void **state)
{
   /* The compiler chose the sources' order. */
   const uint32_t a = run_bfn(0xaa), b = run_bfn(0xcc), c = run_bfn(0xf0);
   assert_int_equal(a + b + c, 0xaaaaaaaa + 0xcccccccc + 0xf0f0f0f0);

   for (unsigned table = 0; table < 256; table += 3) {
      uint32_t expected = 0;
      for (unsigned bit = 0; bit < 32; bit++)
         expected |= (table >> ((a >> bit & 1) + 2 * (b >> bit & 1) + 4 * (c >> bit & 1)) & 1)
                     << bit;
      assert_int_equal(run_bfn(table), expected);
   }
}

static struct brw_reg
grf(unsigned number, enum brw_reg_type type)
{
   return retype(brw_vec8_grf(number * reg_unit(&devinfo), 0), type);
}

/* For eight lanes, the steps of on_the_host(), as far as the parameter says. */
static void
splice_doubles(struct brw_codegen *code, brw_eu_inst add3, unsigned steps)
{
   const struct brw_reg in = grf(brw_eu_inst_3src_src1_reg_nr(&devinfo, &add3), BRW_TYPE_UD);
   const struct brw_reg out = grf(brw_eu_inst_3src_dst_reg_nr(&devinfo, &add3), BRW_TYPE_F);
   const struct brw_reg x = grf(100, BRW_TYPE_DF), y = grf(102, BRW_TYPE_DF),
                        z = grf(104, BRW_TYPE_DF);

   brw_set_default_exec_size(code, BRW_EXECUTE_8);
   brw_MOV(code, x, in);
   brw_MOV(code, y, retype(in, BRW_TYPE_D));
   brw_MOV(code, z, brw_imm_df(-0.1)); /* whose top bits are no valid condition */
   if (steps > 0)
      brw_MUL(code, z, z, negate(y));
   if (steps > 1)
      brw_RNDD(code, z, z);
   if (steps > 2)
      brw_MAD(code, z, x, z, brw_abs(y));
   if (steps > 3)
      brw_eu_inst_set_cond_modifier(&devinfo, brw_SEL(code, z, z, x), BRW_CONDITIONAL_GE);
   if (steps > 4) {
      brw_CMP(code, retype(brw_null_reg(), BRW_TYPE_DF), BRW_CONDITIONAL_L, y, x);
      brw_eu_inst_set_pred_control(&devinfo, brw_ADD(code, z, z, y), BRW_PREDICATE_NORMAL);
   }
   brw_MOV(code, out, z);
}

static float
on_the_host(uint32_t in, unsigned steps)
{
   const double x = in, y = (int32_t)in;
   double z = -0.1;
   z = steps > 0 ? z * -y : z;
   z = steps > 1 ? floor(z) : z;
   z = steps > 2 ? fma(z, fabs(y), x) : z;
   z = steps > 3 ? fmax(z, x) : z;
   z = steps > 4 && y < x ? z + y : z;
   return (float)z;
}

static void
doubles_match_the_host_where_there_are_any(UNUSED void **state)
{
   static const uint32_t inputs[8] = {1, 7, 1234567, INT32_MAX, 1u << 31, -1, -15, -987654321};
   for (unsigned steps = 0; steps <= 5; steps++) {
      rig_reset((struct sim_options){0});
      for (unsigned i = 0; i < 3 * ARRAY_SIZE(inputs); i++)
         rig.in[i] = inputs[i / 3];
      dispatch_spliced(splice_doubles, steps);
      if (!rig_platform->has_float64) {
         rig_expect_fault(SIM_FAULT_UNIMPLEMENTED, "this type");
         return;
      }

      rig_run();
      for (unsigned i = 0; i < ARRAY_SIZE(inputs); i++)
         assert_int_equal(rig.out[i], fui(on_the_host(inputs[i], steps)));
   }
}

/* What a second instruction does with a register of the first, and how it is marked. */
static const struct dependency {
   enum brw_reg_type first_type, second_type;
   bool first_writes, second_writes;
   bool loops;       /* the second stands before the first, in a loop */
   unsigned between; /* instructions of the first one's pipe */
   struct tgl_swsb mark;
   const char *fault;
} dependencies[] = {
#define INT   BRW_TYPE_D
#define FLOAT BRW_TYPE_F
   {INT, INT, true, false, false, 0, {0}, "it reads g100, which the mov at"},
   {INT, INT, true, false, false, 0, {1, TGL_PIPE_INT}},
   {INT, INT, true, false, false, 0, {1, TGL_PIPE_ALL}},
   {INT, INT, true, false, false, 0, {1, TGL_PIPE_NONE}},
   {INT, FLOAT, true, false, false, 0, {1, TGL_PIPE_NONE}, "No wait for I@1"},
   {INT, INT, true, false, false, 0, {1, TGL_PIPE_FLOAT}, "No wait for I@1"},
   {FLOAT, INT, true, false, false, 2, {3, TGL_PIPE_FLOAT}},
   {FLOAT, INT, true, false, false, 2, {2, TGL_PIPE_FLOAT}},
   {FLOAT, INT, true, false, false, 2, {4, TGL_PIPE_FLOAT}, "No wait for F@3"},
   {FLOAT, INT, true, false, false, 9, {0}, "No wait for F@7"},
   {FLOAT, INT, true, false, false, 10, {0}},
   {FLOAT, FLOAT, true, true, false, 0, {0}},
   {FLOAT, INT, true, true, false, 0, {0}, "may yet write"},
   {FLOAT, FLOAT, false, true, false, 0, {0}},
   {FLOAT, INT, false, true, false, 0, {0}, "may yet read"},
   {FLOAT, INT, false, false, false, 0, {0}},
   {FLOAT, INT, true, false, true, 0, {0}, "it reads g100"},
   {FLOAT, INT, true, false, true, 0, {1, TGL_PIPE_FLOAT}},
#undef INT
#undef FLOAT
};

static void
use_g100(struct brw_codegen *code, enum brw_reg_type type, bool writes, unsigned other,
         struct tgl_swsb mark)
{
   brw_set_default_swsb(code, mark);
   brw_MOV(code, grf(writes ? 100 : other, type), grf(writes ? other : 100, type));
   brw_set_default_swsb(code, tgl_swsb_null());
}

static void
splice_dependency(struct brw_codegen *code, brw_eu_inst add3, unsigned index)
{
   const struct dependency *test = &dependencies[index];
   *brw_next_insn(code, BRW_OPCODE_NOP) = add3;
   brw_set_default_exec_size(code, BRW_EXECUTE_8);
   if (test->loops) {
      brw_DO(code, BRW_EXECUTE_8);
      use_g100(code, test->second_type, test->second_writes, 102, test->mark);
   }

   use_g100(code, test->first_type, test->first_writes, 101, tgl_swsb_regdist(test->loops));
   for (unsigned i = 0; i < test->between; i++)
      brw_MOV(code, grf(103, test->first_type), grf(104, test->first_type));

   if (test->loops) {
      brw_MOV(code, retype(brw_flag_reg(0, 0), BRW_TYPE_UW), brw_imm_uw(0));
      brw_eu_inst_set_pred_control(&devinfo, brw_WHILE(code), BRW_PREDICATE_NORMAL);
   } else {
      use_g100(code, test->second_type, test->second_writes, 102, test->mark);
   }
}

static void
arithmetic_needs_its_marks(UNUSED void **state)
{
   for (unsigned i = 0; i < ARRAY_SIZE(dependencies); i++) {
      rig_reset((struct sim_options){.races = SIM_RACES_FAULT});
      dispatch_spliced(splice_dependency, i);
      if (dependencies[i].fault)
         rig_expect_fault(SIM_FAULT_RACE, dependencies[i].fault);
      else
         rig_run();
   }
}

/* Turns the wait for the load's result into one of that mode. */
static void
splice_early_add(struct brw_codegen *code, brw_eu_inst add3, unsigned mode)
{
   *brw_next_insn(code, BRW_OPCODE_NOP) = add3;
   bool is_after_load = true;
   for (brw_eu_inst *at = &code->store[code->nr_insn - 1]; is_after_load; at--) {
      const enum opcode opcode = brw_eu_inst_opcode(&isa, at);
      is_after_load = opcode != BRW_OPCODE_SEND;
      const struct tgl_swsb mark =
         tgl_swsb_decode(&devinfo, !is_after_load, brw_eu_inst_swsb(&devinfo, at), opcode);
      if (mark.mode == TGL_SBID_DST) {
         brw_eu_inst_set_swsb(&devinfo, at,
                              tgl_swsb_encode(&devinfo, tgl_swsb_sbid(mode, mark.sbid), opcode));
      }
   }
}

static void
a_reply_needs_its_token(UNUSED void **state)
{
   rig_reset((struct sim_options){.races = SIM_RACES_FAULT});
   dispatch_spliced(splice_early_add, TGL_SBID_DST);
   rig_run();

   rig_reset((struct sim_options){.races = SIM_RACES_FAULT});
   dispatch_spliced(splice_early_add, TGL_SBID_SRC);
   const struct sim_fault *fault = rig_expect_fault(SIM_FAULT_RACE, ".dst comes between");
   assert_non_null(strstr(fault->message, "which the send at"));
   assert_non_null(strstr(strstr(fault->listing, "=> "), " add3(16) "));

   rig_reset((struct sim_options){.races = SIM_RACES_WARN});
   memcpy(rig.in, (uint32_t[]){1, 2, 4}, 3 * sizeof(*rig.in));
   dispatch_spliced(splice_early_add, TGL_SBID_SRC);
   rig_run();
   assert_int_equal(rig.out[0], 7);
}

int
run_spliced_tests(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(bfn_follows_its_table),
      cmocka_unit_test(doubles_match_the_host_where_there_are_any),
      cmocka_unit_test(arithmetic_needs_its_marks),
      cmocka_unit_test(a_reply_needs_its_token),
   };
   const int failures = cmocka_run_group_tests_name("spliced", tests, NULL, NULL);
   ralloc_free(context);
   return failures;
}
