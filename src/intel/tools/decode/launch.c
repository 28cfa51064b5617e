/* SPDX-License-Identifier: MIT */

#include "launch.h"

#include <inttypes.h>

#include "common/intel_gem.h"
#include "grl_driver.h"

/* anv sets its bases once, in a batch that is not in the dump. General state is
 * at 0, and instructions at one of the first multiples of 4 GiB.
 */
#define POSSIBLE_BASES 16

/* The driver patches the relocations. */
static bool
is_code_of(const struct error_state *state, uint64_t address, const struct grl_kernel *kernel)
{
   const uint8_t *found = find_bytes(state, address, kernel->code_B), *code = kernel->code;
   if (!found)
      return false;

   for (uint32_t i = 0; i < kernel->code_B; i++) {
      bool may_differ = false;
      for (uint32_t k = 0; k < kernel->relocation_count && found[i] != code[i]; k++)
         may_differ |= i - kernel->relocations[k].offset_B < sizeof(uint32_t);
      if (found[i] != code[i] && !may_differ)
         return false;
   }
   return true;
}

static const struct grl_kernel *
recognize_kernel(const struct listing *listing, uint64_t address)
{
   if (!find_buffer(listing->state, address))
      return NULL;

   const struct grl_kernel *kernel;
   for (unsigned i = 0; (kernel = grl_get_kernel(&listing->set->devinfo, i)); i++) {
      if (is_code_of(listing->state, address, kernel))
         break;
   }
   return kernel;
}

static void
add_arguments(struct launch *launch, const uint8_t *data, uint32_t size_B)
{
   for (uint32_t i = 0; i < size_B && launch->argument_count < MAX_ARGUMENTS; i += 8)
      memcpy(&launch->arguments[launch->argument_count++], data + i, MIN2(size_B - i, 8));
}

static bool
has_room_for_arguments(const struct grl_kernel *kernel, uint32_t block_B)
{
   for (unsigned i = 0; i < kernel->argument_count; i++) {
      if (kernel->arguments[i].offset_B + kernel->arguments[i].size_B > block_B)
         return false;
   }
   return true;
}

static void
read_arguments(const struct listing *listing, const struct entry *walker,
               const struct grl_kernel *kernel, struct launch *launch)
{
   const uint64_t address =
      listing->general_base + field(&walker->instruction, "Indirect Data Start Address");
   const uint32_t start_B = sizeof(struct grl_system_values);
   const uint32_t size_B = field(&walker->instruction, "Indirect Data Length");
   const uint8_t *block = find_bytes(listing->state, address, size_B);

   launch->has_arguments = block && size_B >= start_B;
   if (!launch->has_arguments)
      return;

   if (kernel && has_room_for_arguments(kernel, size_B)) {
      for (unsigned i = 0; i < kernel->argument_count; i++)
         add_arguments(launch, block + kernel->arguments[i].offset_B, kernel->arguments[i].size_B);
   } else {
      add_arguments(launch, block + start_B, size_B - start_B);
      while (launch->argument_count && !launch->arguments[launch->argument_count - 1])
         launch->argument_count--;
   }
}

struct launch
describe_launch(const struct listing *listing, const struct entry *walker)
{
   const uint64_t offset = field(&walker->instruction, "Kernel Start Pointer");
   const struct grl_kernel *kernel = NULL;
   struct launch launch = {0};

   for (uint64_t i = 0; i < POSSIBLE_BASES && !launch.kernel; i++) {
      const uint64_t base = listing->instruction_base ? listing->instruction_base : i << 32;
      const struct dump_name *name = find_name(&listing->state->kernel_names, base + offset);
      kernel = recognize_kernel(listing, base + offset);
      launch.kernel = kernel ? kernel->name : name ? name->text : NULL;
      if (listing->instruction_base)
         break;
   }
   read_arguments(listing, walker, kernel, &launch);
   return launch;
}

void
print_address(FILE *out, const struct error_state *state, uint64_t address)
{
   const struct dump_name *name = find_name(&state->buffer_names, intel_48b_address(address));

   fprintf(out, "0x%" PRIx64, address);
   if (name)
      fprintf(out, " <%s+0x%" PRIx64 ">", name->text, intel_48b_address(address) - name->address);
}

void
print_launch(FILE *out, const struct listing *listing, const struct entry *walker)
{
   const struct launch launch = describe_launch(listing, walker);

   fprintf(out, "%s(%s", launch.kernel ? launch.kernel : "unknown kernel",
           launch.has_arguments ? "" : "arguments not in the dump");
   for (unsigned i = 0; i < launch.argument_count; i++) {
      fputs(i ? ", " : "", out);
      /* A small number is not an address, whatever lies there. */
      if (launch.arguments[i] > UINT32_MAX)
         print_address(out, listing->state, launch.arguments[i]);
      else
         fprintf(out, "%" PRIu64, launch.arguments[i]);
   }
   fputc(')', out);
}
