/* SPDX-License-Identifier: MIT */

/* Tells the platforms apart, and finds the kernels and sources that a program holds. */

#include "grl_registry.h"

#include <string.h>

#include "dev/intel_device_info.h"

/* The linker names a section's ends, unless it is empty. */
#define LINKER_SYMBOL(name) __asm__(name) __attribute__((weak, visibility("hidden")))

extern const struct grl_kernel *kernels_start[] LINKER_SYMBOL("__start_grl_kernels");
extern const struct grl_kernel *kernels_end[] LINKER_SYMBOL("__stop_grl_kernels");
extern const struct grl_source *sources_start[] LINKER_SYMBOL("__start_grl_sources");
extern const struct grl_source *sources_end[] LINKER_SYMBOL("__stop_grl_sources");

enum grl_platform
grl_get_platform(const struct intel_device_info *devinfo)
{
   if (intel_device_info_is_dg2(devinfo))
      return GRL_PLATFORM_DG2;
   if (intel_device_info_is_mtl_or_arl(devinfo))
      return GRL_PLATFORM_MTL;

   switch (devinfo->platform) {
   case INTEL_PLATFORM_LNL:
      return GRL_PLATFORM_LNL;
   case INTEL_PLATFORM_BMG:
      return GRL_PLATFORM_BMG;
   case INTEL_PLATFORM_PTL:
      return GRL_PLATFORM_PTL;
   default:
      return GRL_PLATFORM_COUNT;
   }
}

/* Entries of the tables that i915 and xe set up: isl's mocs.uncached, which it leaves
 * unset from Xe2 on.
 */
uint32_t
grl_uncached_mocs(const struct intel_device_info *devinfo)
{
   const uint32_t entry = devinfo->ver >= 20 ? 3 : intel_device_info_is_dg2(devinfo) ? 1 : 5;
   return entry << 1;
}

const struct grl_kernel *
grl_get_kernel(const struct intel_device_info *devinfo, unsigned index)
{
   const enum grl_platform platform = grl_get_platform(devinfo);
   if (platform == GRL_PLATFORM_COUNT)
      return NULL;

   for (const struct grl_kernel **entry = kernels_start; entry != kernels_end; entry++) {
      if ((*entry)[platform].code && index-- == 0)
         return &(*entry)[platform];
   }
   return NULL;
}

bool
grl_supports_device(const struct intel_device_info *devinfo)
{
   return grl_get_kernel(devinfo, 0) != NULL;
}

uint32_t
grl_max_scratch_B(const struct intel_device_info *devinfo)
{
   uint32_t most_B = 0;
   const struct grl_kernel *kernel;
   for (unsigned i = 0; (kernel = grl_get_kernel(devinfo, i)); i++)
      most_B = MAX2(most_B, kernel->scratch_B);
   return most_B;
}

void
grl_copy_kernel(const struct grl_kernel *kernel, void *destination, uint64_t address)
{
   memcpy(destination, kernel->code, kernel->code_B);
   for (unsigned i = 0; i < kernel->relocation_count; i++) {
      const struct grl_kernel_relocation relocation = kernel->relocations[i];
      const uint32_t value = (address + relocation.target_B) >> relocation.shift;
      memcpy((char *)destination + relocation.offset_B, &value, sizeof(value));
   }
}

bool
grl_find_source_line(uint32_t mark, struct grl_source_line *found)
{
   const unsigned line = mark & BITFIELD_MASK(GRL_MARK_LINE_BITS);

   for (const struct grl_source **entry = sources_start; entry != sources_end; entry++) {
      const struct grl_source *source = *entry;
      if (source->file == mark >> GRL_MARK_LINE_BITS && line >= 1 && line <= source->line_count) {
         *found = (struct grl_source_line){source->name, line, source->lines[line - 1]};
         return true;
      }
   }
   return false;
}
