/* SPDX-License-Identifier: MIT */

/* The calls that differ between Mesa 26.1 and its main branch. */

#pragma once

#include "compiler/brw/brw_compiler.h"
#include "compiler/spirv/nir_spirv.h"

#if __has_include("compiler/brw/brw_eu_inst.h")

static inline nir_shader *
read_spirv(const uint32_t *words, size_t count, const char *entry,
           const struct spirv_to_nir_options *options, const struct brw_compiler *compiler)
{
   return spirv_to_nir(words, count, NULL, 0, MESA_SHADER_KERNEL, entry, options,
                       &compiler->nir_options[MESA_SHADER_KERNEL]);
}

static inline const unsigned *
generate_code(const struct brw_compiler *compiler, struct brw_compile_cs_params *params,
              const struct brw_cs_prog_key *key, struct brw_cs_prog_data *program)
{
   params->key = key;
   params->prog_data = program;
   return brw_compile_cs(compiler, params);
}

#else

#define nir_src_parent_instr nir_src_use_instr

static inline nir_shader *
read_spirv(const uint32_t *words, size_t count, const char *entry,
           const struct spirv_to_nir_options *options, const struct brw_compiler *compiler)
{
   return spirv_to_nir(words, count, NULL, MESA_SHADER_KERNEL, entry, options,
                       &compiler->nir_options[MESA_SHADER_KERNEL]);
}

static inline const unsigned *
generate_code(const struct brw_compiler *compiler, struct brw_compile_cs_params *params,
              const struct brw_cs_prog_key *key, struct brw_cs_prog_data *program)
{
   params->base.key = &key->base;
   params->base.prog_data = &program->base;
   return brw_compile(compiler, &params->base);
}

#endif
