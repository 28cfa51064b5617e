/* SPDX-License-Identifier: MIT */

#include "harness.h"

#include "decoder/intel_decoder.h"
#include "util/u_math.h"

#define MI_BATCH_BUFFER_END (0x0a << 23)

static void
begin(UNUSED struct grl_batch *batch)
{
}

static uint32_t *
emit(struct grl_batch *batch, unsigned dwords)
{
   struct harness *harness = container_of(batch, struct harness, batch);
   if (harness->dword_count + dwords > harness->dword_limit)
      return NULL;
   harness->dword_count += dwords;
   return &harness->dwords[harness->dword_count - dwords];
}

static uint64_t
address(struct grl_batch *batch, const uint32_t *location)
{
   return HARNESS_BATCH_ADDRESS +
          4 * (location - container_of(batch, struct harness, batch)->dwords);
}

static struct grl_allocation
allocate(struct grl_batch *batch, UNUSED enum grl_memory memory, uint64_t size_B)
{
   struct harness *harness = container_of(batch, struct harness, batch);
   const unsigned offset_B = harness->arguments_B;
   if (offset_B + size_B > sizeof(harness->arguments))
      return (struct grl_allocation){0};
   harness->arguments_B += size_B;
   return (struct grl_allocation){HARNESS_ARGUMENTS_ADDRESS + offset_B,
                                  &harness->arguments[offset_B]};
}

static const char *
launch(struct sim_executor *executor, const struct sim_walker *walker, const void *arguments)
{
   struct util_dynarray *log = &container_of(executor, struct harness, executor)->launches;
   memcpy(util_dynarray_grow(log, uint32_t, 3), walker->groups, sizeof(walker->groups));
   memcpy(util_dynarray_grow(log, char, walker->arguments_B), arguments, walker->arguments_B);
   return NULL;
}

static const char *
nothing_to_wait_for(UNUSED struct sim_executor *executor)
{
   return NULL;
}

struct harness *
harness_create(const char *platform, uint32_t debug, unsigned dword_limit)
{
   struct harness *harness = calloc(1, sizeof(*harness));
   if (!harness || !intel_get_device_info_for_build(intel_device_name_to_pci_device_id(platform),
                                                    &harness->devinfo))
      abort();

   harness->driver = (struct grl_driver){begin, emit, address, allocate};
   if (harness->devinfo.ver >= 30)
      gfx30_set_hooks(&harness->driver);
   else if (harness->devinfo.ver >= 20)
      gfx20_set_hooks(&harness->driver);
   else
      gfx125_set_hooks(&harness->driver);

   harness->batch = (struct grl_batch){&harness->driver, &harness->devinfo, 2, debug};
   harness->batch.post_sync_mocs = grl_uncached_mocs(&harness->devinfo);
   harness->executor = (struct sim_executor){
      .launch = launch,
      .finish = nothing_to_wait_for,
      .stall = nothing_to_wait_for,
   };
   harness->dword_limit = MIN2(dword_limit, ARRAY_SIZE(harness->dwords) - 1);
   return harness;
}

void
harness_destroy(struct harness *harness)
{
   if (harness->gpu)
      sim_destroy(harness->gpu);
   util_dynarray_fini(&harness->launches);
   free(harness);
}

void
harness_cache_post_syncs(struct harness *harness)
{
   harness->batch.post_sync_mocs = 0;
}

void
harness_make_kernel(struct grl_kernel *kernel, const uint16_t *sizes_B, unsigned count)
{
   struct grl_kernel_argument *arguments = rzalloc_array(NULL, struct grl_kernel_argument, count);
   unsigned end_B = 0;
   for (unsigned i = 0; i < count; i++) {
      const unsigned offset_B = align(end_B, sizes_B[i]);
      arguments[i] =
         (struct grl_kernel_argument){sizeof(struct grl_system_values) + offset_B, sizes_B[i]};
      end_B = offset_B + sizes_B[i];
   }
   for (unsigned platform = 0; platform < GRL_PLATFORM_COUNT; platform++) {
      kernel[platform] = (struct grl_kernel){
         .code = "",
         .lanes = 16,
         .group_size = {16, 1, 1},
         .registers = 128,
         .arguments = arguments,
         .argument_count = count,
      };
   }
}

const char *
harness_run(struct harness *harness, uint64_t address, void *memory, unsigned size_B,
            uint64_t *gprs)
{
   if (harness->batch.out_of_memory)
      return "out of memory";
   harness->dwords[harness->dword_count] = MI_BATCH_BUFFER_END;

   harness->gpu = sim_create(&(struct sim_options){
      .threads = 1,
      .verx10 = harness->devinfo.verx10,
      .races = SIM_RACES_FAULT,
      .max_commands = 1 << 20,
      .executor = &harness->executor,
   });
   const struct sim_buffer buffers[] = {
      {"batch", HARNESS_BATCH_ADDRESS, 4ull * (harness->dword_count + 1), harness->dwords, true},
      {"arguments", HARNESS_ARGUMENTS_ADDRESS, sizeof(harness->arguments), harness->arguments},
      {"memory", address, size_B, memory},
   };
   for (unsigned i = 0; i < ARRAY_SIZE(buffers); i++) {
      if (!harness->gpu || !sim_map(harness->gpu, &buffers[i]))
         return "cannot map memory";
   }

   struct sim_registers *registers = sim_registers(harness->gpu);
   memcpy(registers->gpr, gprs, sizeof(registers->gpr));
   const struct sim_fault *fault = sim_execute(harness->gpu, HARNESS_BATCH_ADDRESS);
   memcpy(gprs, registers->gpr, sizeof(registers->gpr));
   return fault ? fault->message : NULL;
}

unsigned
harness_get_launches(struct harness *harness, const void **data)
{
   *data = harness->launches.data;
   return harness->launches.size;
}

bool
harness_decode(struct harness *harness, const char *path)
{
   static struct intel_spec *specs[GRL_PLATFORM_COUNT];
   struct intel_spec **spec = &specs[grl_get_platform(&harness->devinfo)];
   if (!*spec)
      *spec = intel_spec_load(&harness->devinfo);

   FILE *file = fopen(path, "w");
   if (!file)
      return false;

   unsigned offset = 0;
   while (offset < harness->dword_count) {
      const uint32_t *dwords = &harness->dwords[offset];
      const struct intel_group *command =
         intel_spec_find_instruction(*spec, INTEL_ENGINE_CLASS_RENDER, dwords);
      if (!command)
         break;
      const int length = intel_group_get_length(command, dwords);
      fprintf(file, "command %s %d\n", command->name, length);
      intel_print_group(file, command, 4ull * offset, dwords, 0, false);
      offset += length;
   }
   return fclose(file) == 0 && offset == harness->dword_count;
}
