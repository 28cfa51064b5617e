/* SPDX-License-Identifier: MIT */

/* grl_clc FILE.spv ENTRY PLATFORM: compiles one kernel of mesa_clc's SPIR-V, and
 * prints the fields of grlc's Binary as JSON.
 */

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "compiler/brw/brw_nir.h"
#include "dev/intel_debug.h"
#include "util/os_file.h"

#include "compat.h"
#include "grl_driver.h"
#include "passes.h"

/* A relocation names a MOV, whose last dword is its immediate. */
#define IMMEDIATE_OFFSET_B 12

/* What anv asks for: how eagerly the register allocator spills. */
#define SPILLING_RATE 11

static NORETURN PRINTFLIKE(1, 2) void fail(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   vfprintf(stderr, format, arguments);
   va_end(arguments);
   fputc('\n', stderr);
   exit(1);
}

static void
ignore_log(UNUSED void *data, UNUSED unsigned *id, UNUSED const char *format, ...)
{
}

static struct brw_compiler *
create_compiler(void *memory, const char *platform)
{
   struct intel_device_info *devinfo = rzalloc(memory, struct intel_device_info);
   const int pci_id = intel_device_name_to_pci_device_id(platform);
   if (pci_id < 0 || !intel_get_device_info_for_build(pci_id, devinfo))
      fail("Mesa knows no platform '%s'", platform);

   /* The kernel driver would tell this, and later Mesa's vectorizer reads it. */
   devinfo->mem_alignment = 4096;

   struct brw_compiler *compiler = brw_compiler_create(memory, devinfo);
   compiler->shader_debug_log = ignore_log;
   compiler->shader_perf_log = ignore_log;
   compiler->spilling_rate = SPILLING_RATE;
   return compiler;
}

static void
stop_at_error(UNUSED void *data, enum nir_spirv_debug_level level, UNUSED size_t offset,
              const char *message)
{
   if (level < NIR_SPIRV_DEBUG_LEVEL_ERROR)
      return;
   fail("%s%s", message,
        strstr(message, "clc function") ? "\nThere is no libclc: use a native_*() function." : "");
}

static nir_shader *
read_kernel(const struct brw_compiler *compiler, const char *path, const char *entry)
{
   const struct spirv_to_nir_options options = {
      .environment = NIR_SPIRV_OPENCL,
      .global_addr_format = nir_address_format_62bit_generic,
      .shared_addr_format = nir_address_format_62bit_generic,
      .temp_addr_format = nir_address_format_62bit_generic,
      .constant_addr_format = nir_address_format_64bit_global,
      .debug.func = stop_at_error,
   };

   size_t size_B;
   char *words = os_read_file(path, &size_B);
   if (!words)
      fail("%s: %s", path, strerror(errno));

   nir_shader *nir = read_spirv((const uint32_t *)words, size_B / 4, entry, &options, compiler);
   if (!nir)
      fail("%s is not SPIR-V with a kernel '%s'", path, entry);
   if (nir->info.workgroup_size_variable || !nir->info.workgroup_size[0])
      fail("kernel '%s' needs a group size: declare it with KERNEL(size)", entry);
   free(words);
   return nir;
}

static void
inline_functions(nir_shader *nir)
{
   NIR_PASS(_, nir, lower_float_atomics);
   NIR_PASS(_, nir, nir_lower_variable_initializers, nir_var_function_temp);
   NIR_PASS(_, nir, nir_lower_returns);
   NIR_PASS(_, nir, nir_inline_functions);

   nir_foreach_block(block, nir_shader_get_entrypoint(nir))
   {
      nir_foreach_instr(instruction, block)
      {
         if (instruction->type == nir_instr_type_call)
            fail("function '%s' is not defined", nir_instr_as_call(instruction)->callee->name);
      }
   }
   nir_remove_non_entrypoints(nir);
}

/* Gives every variable its place, which for arguments and constants is final. */
static void
lay_out_variables(nir_shader *nir)
{
   NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_mem_constant, NULL);
   NIR_PASS(_, nir, nir_lower_variable_initializers,
            ~(nir_var_function_temp | nir_var_mem_constant));
   NIR_PASS(_, nir, nir_lower_vec3_to_vec4, nir_var_mem_generic | nir_var_uniform);
   NIR_PASS(_, nir, nir_lower_vars_to_explicit_types,
            nir_var_mem_generic | nir_var_uniform | nir_var_mem_constant,
            glsl_get_cl_type_size_align);

   if (nir->constant_data_size) {
      nir->constant_data = rzalloc_size(nir, nir->constant_data_size);
      nir_gather_explicit_io_initializers(nir, nir->constant_data, nir->constant_data_size,
                                          nir_var_mem_constant);
   }
}

/* brw's own loop no longer looks through casts and copies, which OpenCL C is full of. */
static void
move_variables_to_registers(nir_shader *nir, bool with_copies)
{
   bool progress;
   do {
      progress = false;

      /* In this order: the second folds what indexed the casts that the first removes. */
      NIR_PASS(progress, nir, name_first_members);
      NIR_PASS(progress, nir, nir_opt_deref);
      if (with_copies)
         NIR_PASS(progress, nir, nir_opt_memcpy);

      /* It claims progress on every run. Splitting a struct would lose a copy of the whole. */
      NIR_PASS(_, nir, nir_split_var_copies);
      if (with_copies)
         NIR_PASS(progress, nir, nir_split_struct_vars, nir_var_function_temp);
      NIR_PASS(progress, nir, nir_lower_vars_to_ssa);
      if (with_copies) {
         NIR_PASS(progress, nir, nir_opt_copy_prop_vars);
         NIR_PASS(progress, nir, nir_opt_constant_folding);
      }
      NIR_PASS(progress, nir, nir_opt_copy_prop);
      NIR_PASS(progress, nir, nir_opt_dce);
   } while (progress);
}

static void
optimize(const struct brw_compiler *compiler, nir_shader *nir)
{
   const struct brw_nir_compiler_opts options = {0};

   /* Following copies before brw has simplified the code costs registers. */
   move_variables_to_registers(nir, false);
   brw_preprocess_nir(compiler, nir, &options);
   move_variables_to_registers(nir, true);
   brw_preprocess_nir(compiler, nir, &options);
}

static void
lower_memory(nir_shader *nir)
{
   /* Only what is left takes room. */
   NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_mem_generic, NULL);
   nir->scratch_size = 0;
   nir->info.shared_size = 0;
   NIR_PASS(_, nir, nir_lower_vars_to_explicit_types, nir_var_mem_generic,
            glsl_get_cl_type_size_align);

   NIR_PASS(_, nir, nir_lower_memcpy);
   NIR_PASS(_, nir, nir_lower_explicit_io, nir_var_mem_constant, nir_address_format_64bit_global);
   NIR_PASS(_, nir, nir_lower_explicit_io, nir_var_uniform,
            nir_address_format_32bit_offset_as_64bit);
   NIR_PASS(_, nir, nir_lower_explicit_io, nir_var_mem_generic, nir_address_format_62bit_generic);
   NIR_PASS(_, nir, widen_global_barriers);
}

static void
lower_for_walker(const struct brw_compiler *compiler, nir_shader *nir)
{
   NIR_PASS(_, nir, nir_lower_convert_alu_types, NULL);

   /* Without the program's data, local IDs are computed: grl_walker() has none generated. */
   NIR_PASS(_, nir, brw_nir_lower_cs_intrinsics, compiler->devinfo, NULL);

   NIR_PASS(_, nir, nir_opt_copy_prop);
   NIR_PASS(_, nir, nir_opt_constant_folding);
   NIR_PASS(_, nir, lower_inputs);

   /* brw no longer has a stage for kernels. */
   nir->info.stage = MESA_SHADER_COMPUTE;
   nir_shader_gather_info(nir, nir_shader_get_entrypoint(nir));
}

/* Before optimisation removes those that are unused. */
static void
print_arguments(nir_shader *nir)
{
   const char *separator = "";
   printf("\"arguments\": [");
   nir_foreach_uniform_variable(variable, nir)
   {
      printf("%s[%zu, %u]", separator,
             sizeof(struct grl_system_values) + variable->data.driver_location,
             glsl_get_explicit_size(variable->type, false));
      separator = ", ";
   }
   printf("],\n");
}

static void
print_program(const struct brw_cs_prog_data *program, const unsigned *code)
{
   const struct brw_stage_prog_data *base = &program->base;
   const unsigned width = util_logbase2(program->prog_mask);

   printf("\"start_B\": %u, \"lanes\": %u, \"group_size\": [%u, %u, %u], \"registers\": %u,\n",
          program->prog_offset[width], 8u << width, program->local_size[0], program->local_size[1],
          program->local_size[2], base->grf_used);
   printf("\"shared_B\": %u, \"scratch_B\": %u, \"spills\": %s, \"uses_barrier\": %s,\n",
          base->total_shared, base->total_scratch,
          program->prog_spilled & program->prog_mask ? "true" : "false",
          program->uses_barrier ? "true" : "false");

   printf("\"relocations\": [");
   for (unsigned i = 0; i < base->num_relocs; i++) {
      const struct intel_shader_reloc *relocation = &base->relocs[i];
      printf("%s[%u, %u, %u]", i ? ", " : "", relocation->offset + IMMEDIATE_OFFSET_B,
             base->const_data_offset + relocation->delta,
             relocation->id == INTEL_SHADER_RELOC_CONST_DATA_ADDR_HIGH ? 32 : 0);
   }

   printf("],\n\"code\": [");
   for (unsigned i = 0; i < DIV_ROUND_UP(base->program_size, 4); i++)
      printf("%s%u", i ? "," : "", code[i]);
   printf("]");
}

int
main(int argc, char **argv)
{
   if (argc != 4)
      fail("Usage: grl_clc FILE.spv ENTRY PLATFORM");

   process_intel_debug_variable();
   glsl_type_singleton_init_or_ref();
   void *memory = ralloc_context(NULL);
   const struct brw_compiler *compiler = create_compiler(memory, argv[3]);

   nir_shader *nir = read_kernel(compiler, argv[1], argv[2]);
   ralloc_steal(memory, nir);
   inline_functions(nir);
   lay_out_variables(nir);
   printf("{");
   print_arguments(nir);

   optimize(compiler, nir);
   lower_memory(nir);
   lower_for_walker(compiler, nir);

   const struct brw_cs_prog_key key = {0};
   struct brw_cs_prog_data program = {0};
   struct brw_compile_cs_params params = {.base = {.mem_ctx = memory, .nir = nir}};
   const unsigned *code = generate_code(compiler, &params, &key, &program);
   if (!code)
      fail("%s", params.base.error_str);
   print_program(&program, code);
   printf("}\n");

   ralloc_free(memory);
   glsl_type_singleton_decref();
   return fflush(stdout) != 0;
}
