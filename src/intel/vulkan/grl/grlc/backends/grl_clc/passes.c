/* SPDX-License-Identifier: MIT */

#include "passes.h"

#include "compiler/intel_shader_enums.h"
#include "compiler/nir/nir_builder.h"

#include "compat.h"
#include "grl_driver.h"

static bool
lower_float_atomic(nir_builder *b, nir_instr *instruction, UNUSED void *data)
{
   if (instruction->type != nir_instr_type_call)
      return false;

   nir_call_instr *call = nir_instr_as_call(instruction);
   const char *name = call->callee->name ? call->callee->name : "";
   const bool is_global = !strcmp(name, "_Z10atomic_minPU3AS1Vff");
   if (!is_global && strcmp(name, "_Z10atomic_minPU3AS3Vff") != 0)
      return false;

   /* The first parameter is the place for the result. */
   b->cursor = nir_instr_remove(instruction);
   nir_deref_instr *target = nir_build_deref_cast(
      b, call->params[1].ssa, is_global ? nir_var_mem_global : nir_var_mem_shared,
      glsl_float_type(), 0);
   nir_def *before =
      nir_deref_atomic(b, 32, &target->def, call->params[2].ssa, .atomic_op = nir_atomic_op_fmin);
   nir_store_deref(b, nir_src_as_deref(call->params[0]), before, 1);
   return true;
}

bool
lower_float_atomics(nir_shader *nir)
{
   return nir_shader_instructions_pass(nir, lower_float_atomic, nir_metadata_control_flow, NULL);
}

/* The type of what lies at the start of an aggregate, or NULL. */
static const struct glsl_type *
first_member_type(const struct glsl_type *type)
{
   if (glsl_type_is_array(type))
      return glsl_get_array_element(type);
   if (glsl_type_is_struct(type) && glsl_get_length(type) > 0)
      return glsl_get_struct_field(type, 0);
   return NULL;
}

static bool
is_indexed_as_pointer(nir_deref_instr *cast)
{
   nir_foreach_use(use, &cast->def)
   {
      nir_instr *user = nir_src_parent_instr(use);
      if (user->type == nir_instr_type_deref &&
          nir_instr_as_deref(user)->deref_type == nir_deref_type_ptr_as_array)
         return true;
   }
   return false;
}

static bool
is_first_member(const nir_deref_instr *deref)
{
   if (deref->deref_type == nir_deref_type_array)
      return nir_src_is_const(deref->arr.index) && nir_src_as_uint(deref->arr.index) == 0;
   return deref->deref_type == nir_deref_type_struct && deref->strct.index == 0;
}

/* The aggregate of this type that starts with the member, or NULL. */
static nir_deref_instr *
aggregate_starting_with(nir_deref_instr *member, const struct glsl_type *type)
{
   while (is_first_member(member)) {
      member = nir_deref_instr_parent(member);
      if (member->type == type)
         return member;
   }
   return NULL;
}

/* From version 17, LLVM reaches a first member, at any depth, by casting the
 * aggregate's pointer. A variable that is cast stays in scratch memory.
 */
static bool
name_first_member(nir_builder *b, nir_instr *instruction, UNUSED void *data)
{
   if (instruction->type != nir_instr_type_deref)
      return false;

   nir_deref_instr *cast = nir_instr_as_deref(instruction);
   if (cast->deref_type != nir_deref_type_cast || cast->cast.align_mul > 0 ||
       !nir_deref_mode_must_be(cast, nir_var_function_temp))
      return false;

   nir_deref_instr *member = nir_src_as_deref(cast->parent);
   if (!member || !nir_deref_mode_must_be(member, nir_var_function_temp))
      return false;

   /* A struct that is passed by value is cast to uint64_t and back, and the first
    * cast looks like one to its first member.
    */
   nir_deref_instr *aggregate = aggregate_starting_with(member, cast->type);
   if (aggregate && !is_indexed_as_pointer(cast)) {
      nir_def_replace(&cast->def, &aggregate->def);
      return true;
   }

   const struct glsl_type *holder = member->type;
   while (holder && first_member_type(holder) != cast->type)
      holder = first_member_type(holder);
   if (!holder)
      return false;

   const bool has_same_stride =
      glsl_type_is_array(holder) && glsl_get_explicit_stride(holder) == cast->cast.ptr_stride;
   if (!has_same_stride && is_indexed_as_pointer(cast))
      return false;

   b->cursor = nir_before_instr(instruction);
   while (member->type != cast->type) {
      member = glsl_type_is_array(member->type) ? nir_build_deref_array_imm(b, member, 0)
                                                : nir_build_deref_struct(b, member, 0);
   }
   nir_def_replace(&cast->def, &member->def);
   return true;
}

bool
name_first_members(nir_shader *nir)
{
   return nir_shader_instructions_pass(nir, name_first_member, nir_metadata_control_flow, NULL);
}

/* It files global accesses with those to SSBOs, but looks there only if the barrier names SSBOs. */
static bool
widen_global_barrier(UNUSED nir_builder *b, nir_intrinsic_instr *barrier, UNUSED void *data)
{
   if (barrier->intrinsic != nir_intrinsic_barrier ||
       !(nir_intrinsic_memory_modes(barrier) & nir_var_mem_global))
      return false;

   nir_intrinsic_set_memory_modes(barrier, nir_intrinsic_memory_modes(barrier) | nir_var_mem_ssbo);
   return true;
}

bool
widen_global_barriers(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, widen_global_barrier, nir_metadata_control_flow, NULL);
}

/* At the kernel's top, where the loads of neighbours become one message. */
static nir_def *
load_from_block(nir_builder *b, uint32_t offset_B, unsigned components, unsigned bit_size)
{
   b->cursor = nir_before_impl(b->impl);

   nir_def *dwords[2 * NIR_MAX_VEC_COMPONENTS];
   const uint32_t first = offset_B / 4;
   const uint32_t count = DIV_ROUND_UP(offset_B + components * bit_size / 8, 4) - first;
   nir_def *block = nir_load_indirect_address_intel(b);
   for (uint32_t i = 0; i < count; i++) {
      const uint32_t base = 4 * (first + i);
      dwords[i] = nir_load_shader_indirect_data_intel(b, 1, 32, block, .base = base, .range = 4,
                                                      .align_mul = 64, .align_offset = base % 64);
   }
   return nir_extract_bits(b, dwords, count, offset_B % 4 * 8, components, bit_size);
}

static nir_def *
load_argument(nir_builder *b, nir_intrinsic_instr *load)
{
   const uint32_t base_B = sizeof(struct grl_system_values) + nir_intrinsic_base(load);
   const unsigned components = load->def.num_components, bit_size = load->def.bit_size;
   if (nir_src_is_const(load->src[0]))
      return load_from_block(b, base_B + nir_src_as_uint(load->src[0]), components, bit_size);

   /* General state, which holds the block, is based at address 0. */
   nir_def *address =
      nir_iadd(b, nir_load_indirect_address_intel(b), nir_u2u32(b, load->src[0].ssa));
   return nir_load_global_constant(b, components, bit_size,
                                   nir_u2u64(b, nir_iadd_imm(b, address, base_B)),
                                   .align_mul = bit_size / 8);
}

static nir_def *
address_of_constants(nir_builder *b)
{
   return nir_pack_64_2x32_split(
      b, nir_load_reloc_const_intel(b, .param_idx = INTEL_SHADER_RELOC_CONST_DATA_ADDR_LOW),
      nir_load_reloc_const_intel(b, .param_idx = INTEL_SHADER_RELOC_CONST_DATA_ADDR_HIGH));
}

static bool
lower_input(nir_builder *b, nir_intrinsic_instr *load, UNUSED void *data)
{
   b->cursor = nir_before_instr(&load->instr);

   nir_def *value;
   switch (load->intrinsic) {
   case nir_intrinsic_load_kernel_input:
      value = load_argument(b, load);
      break;
   case nir_intrinsic_load_num_workgroups:
      value = load_from_block(b, offsetof(struct grl_system_values, group_counts), 3, 32);
      value = nir_u2uN(b, value, load->def.bit_size);
      break;
   case nir_intrinsic_load_constant_base_ptr:
      value = address_of_constants(b);
      break;
   case nir_intrinsic_load_constant:
      /* A private array that NIR found to be constant. */
      value = nir_u2u64(b, nir_iadd_imm(b, load->src[0].ssa, nir_intrinsic_base(load)));
      value = nir_load_global_constant(b, load->def.num_components, load->def.bit_size,
                                       nir_iadd(b, address_of_constants(b), value),
                                       .align_mul = load->def.bit_size / 8);
      break;
   default:
      return false;
   }
   nir_def_replace(&load->def, value);
   return true;
}

bool
lower_inputs(nir_shader *nir)
{
   return nir_shader_intrinsics_pass(nir, lower_input, nir_metadata_control_flow, NULL);
}
