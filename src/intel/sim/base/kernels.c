/* SPDX-License-Identifier: MIT */

#include "kernels.h"

#include <inttypes.h>

#include "bits.h"
#include "util/hash_table.h"
#include "util/ralloc.h"

struct kernels *
kernels_create(void *context)
{
   struct kernels *kernels = rzalloc(context, struct kernels);
   if (!kernels)
      return NULL;

   util_dynarray_init(&kernels->list, kernels);
   kernels->by_address = _mesa_hash_table_u64_create(kernels);
   return kernels->by_address ? kernels : NULL;
}

struct sim_kernel *
kernels_get(struct kernels *kernels, uint64_t address)
{
   address &= ADDRESS_MASK;
   struct sim_kernel *kernel = _mesa_hash_table_u64_search(kernels->by_address, address);
   if (kernel)
      return kernel;

   kernel = rzalloc(kernels, struct sim_kernel);
   if (!kernel)
      return NULL;
   kernel->address = address;
   kernel->name = ralloc_asprintf(kernel, "0x%" PRIx64, address);
   struct sim_kernel **entry =
      kernel->name ? util_dynarray_grow(&kernels->list, struct sim_kernel *, 1) : NULL;
   if (!entry)
      return NULL;
   *entry = kernel;
   _mesa_hash_table_u64_insert(kernels->by_address, address, kernel);
   return kernel;
}

const struct sim_kernel *
kernels_at(const struct kernels *kernels, unsigned index)
{
   if (index >= util_dynarray_num_elements(&kernels->list, struct sim_kernel *))
      return NULL;
   return *util_dynarray_element(&kernels->list, struct sim_kernel *, index);
}

struct sim_counters
kernels_total_counters(const struct kernels *kernels)
{
   struct sim_counters total = kernels->counters;
   util_dynarray_foreach(&kernels->list, struct sim_kernel *, kernel)
      counters_add(&total, &(*kernel)->counters);
   return total;
}

void
kernels_reset_counters(struct kernels *kernels)
{
   kernels->counters = (struct sim_counters){0};
   util_dynarray_foreach(&kernels->list, struct sim_kernel *, kernel)
      (*kernel)->counters = (struct sim_counters){0};
}

void
counters_add(struct sim_counters *sum, const struct sim_counters *counters)
{
   for (size_t i = 0; i < sizeof(*sum) / sizeof(uint64_t); i++)
      ((uint64_t *)sum)[i] += ((const uint64_t *)counters)[i];
}
