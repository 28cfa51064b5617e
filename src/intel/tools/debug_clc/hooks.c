/* SPDX-License-Identifier: MIT */

/* Asks clang for lines, and gets them from SPIR-V into NIR, and from there into the notes that
 * Mesa's generator keeps for its disassembly. The code comes out as it would without.
 */

#include "compiler/brw_disasm_info.h"
#include "compiler/clc/clc.h"
#include "compiler/spirv/spirv.h"
#include "dev/intel_debug.h"

#include "places.h"

struct vtn_builder;
typedef bool spirv_handler(struct vtn_builder *builder, SpvOp opcode, const uint32_t *words,
                           unsigned count);
const uint32_t *vtn_foreach_instruction(struct vtn_builder *builder, const uint32_t *start,
                                        const uint32_t *end, spirv_handler *handler);

DECLARE_HOOK(clc_compile_c_to_spirv);
DECLARE_HOOK(vtn_foreach_instruction);
DECLARE_HOOK(nir_print_shader);
DECLARE_HOOK(nir_instr_as_str);
DECLARE_HOOK(dump_assembly);

/* The kernel's module. Mesa reads libclc's too. */
static struct clc_binary module;
static const char **module_places;

static spirv_handler *mesa_handler;

bool
HOOK(clc_compile_c_to_spirv)(const struct clc_compile_args *given, const struct clc_logger *logger,
                             struct clc_binary *spirv, struct set *dependencies)
{
   /* Without doubles, clang finds fault with every %f. */
   static const char *const more[] = {"-debug-info-kind=line-tables-only", "-Wno-format"};
   const char *words[given->num_args + ARRAY_SIZE(more)];
   memcpy(words, given->args, given->num_args * sizeof(*words));
   memcpy(words + given->num_args, more, sizeof(more));

   struct clc_compile_args arguments = *given;
   arguments.args = words;
   arguments.num_args += ARRAY_SIZE(more);
   if (!REAL(clc_compile_c_to_spirv)(&arguments, logger, spirv, dependencies))
      return false;

   module = *spirv;
   module_places = take_spirv_places(module.data, module.size / sizeof(uint32_t));
   intel_debug |= DEBUG_CS | DEBUG_ANNOTATION;
   return true;
}

static bool
handle_at_place(struct vtn_builder *builder, SpvOp opcode, const uint32_t *words, unsigned count)
{
   const uintptr_t offset_B = (uintptr_t)words - (uintptr_t)module.data;
   place_being_read = offset_B < module.size ? module_places[offset_B / sizeof(*words)] : NULL;
   const bool goes_on = mesa_handler(builder, opcode, words, count);
   place_being_read = NULL;
   return goes_on;
}

const uint32_t *
HOOK(vtn_foreach_instruction)(struct vtn_builder *builder, const uint32_t *start,
                              const uint32_t *end, spirv_handler *handler)
{
   mesa_handler = handler;
   return REAL(vtn_foreach_instruction)(builder, start, end, handle_at_place);
}

/* DEBUG_CS would have it called, and it is slow. */
void
HOOK(nir_print_shader)(UNUSED nir_shader *shader, UNUSED FILE *file)
{
}

/* This becomes the note of all that is generated from the instruction. */
char *
HOOK(nir_instr_as_str)(const nir_instr *instruction, UNUSED void *context)
{
   return (char *)place_of(instruction);
}

/* Some of Mesa's own notes remain. They have no line number. */
void
HOOK(dump_assembly)(UNUSED void *code, int start_B, int end_B, struct disasm_info *notes,
                    UNUSED const unsigned *latencies)
{
   const char *last = "";
   foreach_list_typed(struct inst_group, group, link, &notes->group_list)
   {
      const char *place = group->annotation;
      if (place && strchr(place, ':') && strcmp(place, last) != 0 && group->offset < end_B) {
         printf("// line %d %s\n", group->offset - start_B, place);
         last = place;
      }
   }
}
