/* SPDX-License-Identifier: MIT */

#include "sim_error_state.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "sim_platform.h"
#include "util/macros.h"
#include "util/u_debug.h"

/* Of a larger buffer, only the part around the fault is kept. */
#define MAX_BUFFER_B (64u << 20)

#define HALVES(address) (uint32_t)((address) >> 32), (uint32_t)(address)

static void
write_ascii85(FILE *file, const uint32_t *dwords, size_t count)
{
   for (size_t i = 0; i < count; i++) {
      char digits[6] = "z";
      for (uint32_t rest = dwords[i], place = dwords[i] ? 5 : 0; place > 0; rest /= 85)
         digits[--place] = (char)('!' + rest % 85);
      fputs(digits, file);
   }
   fputc('\n', file);
}

static bool
write_i915_buffer(FILE *file, const char *kind, uint64_t address, const void *data, size_t size_B)
{
   uLong packed_B = compressBound(size_B);
   uint32_t *packed = calloc(DIV_ROUND_UP(packed_B, sizeof(uint32_t)), sizeof(uint32_t));
   const bool done =
      packed && compress2((Bytef *)packed, &packed_B, data, size_B, Z_BEST_SPEED) == Z_OK;
   if (done) {
      fprintf(file, "rcs0 --- %s = 0x%08x %08x\n:", kind, HALVES(address));
      write_ascii85(file, packed, DIV_ROUND_UP(packed_B, sizeof(uint32_t)));
   }
   free(packed);
   return done;
}

static bool
write_xe_buffer(FILE *file, UNUSED const char *kind, uint64_t address, const void *data,
                size_t size_B)
{
   const size_t dwords = size_B / sizeof(uint32_t);
   fprintf(file, "[%" PRIx64 "].length: 0x%zx\n[%" PRIx64 "].data: ", address,
           dwords * sizeof(uint32_t), address);
   write_ascii85(file, data, dwords);
   return true;
}

static bool
is_xe(const struct sim_gpu *gpu)
{
   return sim_platform_of(gpu)->kernel_driver == SIM_KERNEL_XE;
}

/* Readers drop the bytes after the last whole dword. */
static bool
write_buffer(FILE *file, const struct sim_gpu *gpu, const struct sim_buffer *buffer,
             const char *kind, uint64_t interesting)
{
   uint64_t offset_B = interesting - buffer->address;
   offset_B = offset_B < buffer->size_B ? offset_B / MAX_BUFFER_B * MAX_BUFFER_B : 0;
   const size_t size_B = MIN2(buffer->size_B - offset_B, MAX_BUFFER_B);
   return size_B < sizeof(uint32_t) ||
          (is_xe(gpu) ? write_xe_buffer : write_i915_buffer)(
             file, kind, buffer->address + offset_B, (char *)buffer->map + offset_B, size_B);
}

static bool
write_buffers(FILE *file, const struct sim_gpu *gpu, const struct sim_fault *fault)
{
   const struct sim_buffer *first = sim_find_buffer(gpu, fault->batch_address), *buffer;
   const struct sim_buffer *current = sim_find_buffer(gpu, fault->command_address);
   const struct sim_buffer *accessed = sim_find_buffer(gpu, fault->address);

   /* Readers take the first batch for the start. */
   if (first && first->map) {
      struct sim_buffer start = *first;
      const uint64_t offset_B = fault->batch_address - first->address;
      start.address += offset_B;
      start.size_B -= offset_B;
      start.map = (char *)start.map + offset_B;
      if (!write_buffer(file, gpu, &start, "batch", 0))
         return false;
   }

   for (unsigned i = 0; (buffer = sim_get_buffer(gpu, i)); i++) {
      const bool has_commands = buffer == current || strcmp(buffer->name, "batch") == 0;
      if (buffer != first && buffer->map &&
          (buffer->capture || has_commands || buffer == accessed) &&
          !write_buffer(file, gpu, buffer, has_commands ? "batch" : "user", fault->address))
         return false;
   }
   return true;
}

static void
write_registers(FILE *file, const struct sim_gpu *gpu, const struct sim_fault *fault)
{
   const struct sim_buffer *current = sim_find_buffer(gpu, fault->command_address);
   const struct sim_registers *registers = &fault->registers;

   uint32_t header = 0;
   if (current && current->map) {
      const uint64_t offset_B = fault->command_address - current->address;
      memcpy(&header, (char *)current->map + offset_B,
             MIN2(sizeof(header), current->size_B - offset_B));
   }

   if (is_xe(gpu)) {
      fprintf(file, "\n**** Job ****\nbatch_addr[0]: 0x%016" PRIx64 "\n", fault->batch_address);
      fprintf(file, "\n**** HW Engines ****\nccs0 (physical), logical instance=0\n");
      fprintf(file, "  ACTHD: 0x%016" PRIx64 "\n", fault->command_address);
   } else {
      fprintf(file, "rcs0 command stream:\n");
      fprintf(file, "  ACTHD: 0x%08x %08x\n", HALVES(fault->command_address));
   }
   fprintf(file, "  IPEHR: 0x%08x\n", header);
   for (unsigned i = 0; i < ARRAY_SIZE(registers->gpr); i++)
      fprintf(file, "  Model GPR%u: 0x%016" PRIx64 "\n", i, registers->gpr[i]);
   fprintf(file, "  Model DISPATCHDIM: %u %u %u\n", registers->dispatch_dim[0],
           registers->dispatch_dim[1], registers->dispatch_dim[2]);
   fprintf(file, "  Model PREDICATE_RESULT: %u\n", registers->predicate_result);
}

static void
write_names(FILE *file, const struct sim_gpu *gpu)
{
   const struct sim_buffer *buffer;
   for (unsigned i = 0; (buffer = sim_get_buffer(gpu, i)); i++) {
      fprintf(file, "Model buffer: 0x%" PRIx64 " 0x%" PRIx64 " %s\n", buffer->address,
              buffer->size_B, buffer->name);
   }

   const struct sim_kernel *kernel;
   for (unsigned i = 0; (kernel = sim_get_kernel(gpu, i)); i++)
      fprintf(file, "Model kernel: 0x%" PRIx64 " 0x1 %s\n", kernel->address, kernel->name);
}

bool
sim_write_error_state(FILE *file, struct sim_gpu *gpu, uint64_t batch_address,
                      const struct sim_fault *fault)
{
   const struct sim_fault none = {.batch_address = batch_address, .registers = *sim_registers(gpu)};

   if (is_xe(gpu))
      fputs("**** Xe Device Coredump ****\n", file);
   if (fault) {
      fprintf(file, "Model %s: %s\n",
              fault->kind == SIM_HANG_WAIT    ? "waiting"
              : fault->kind == SIM_HANG_BATCH ? "looping"
                                              : "fault",
              fault->message);
      fprintf(file, "Model walker: 0x%" PRIx64 "\n", fault->walker_address);
   } else {
      fprintf(file, "Model finished\n");
      fault = &none;
   }

   const struct sim_platform *platform = sim_platform_of(gpu);
   fputs("Platform: ", file);
   for (const char *letter = platform->name; *letter; letter++)
      fputc(toupper(*letter), file);
   fprintf(file, "\nPCI ID: 0x%04x\n", platform->pci_id);
   if (is_xe(gpu)) {
      fprintf(file, "GT id: 0\n\tType: main\n\tIP ver: %u.%u.%u\n", platform->ip_version.major,
              platform->ip_version.minor, platform->ip_version.revision);
   }
   write_names(file, gpu);
   write_registers(file, gpu, fault);
   if (is_xe(gpu))
      fputs("\n**** VM state ****\n", file);
   return write_buffers(file, gpu, fault);
}

char *
sim_save_error_state(struct sim_gpu *gpu, const struct sim_fault *fault)
{
   char *path;
   if (asprintf(&path, "%s/grl-error-state.XXXXXX", debug_get_option("TMPDIR", "/tmp")) < 0)
      return NULL;

   const int descriptor = mkstemp(path);
   FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
   if (file) {
      const bool whole =
         sim_write_error_state(file, gpu, fault->batch_address, fault) && !ferror(file);
      if (fclose(file) == 0 && whole)
         return path;
   } else if (descriptor >= 0) {
      close(descriptor);
   }

   if (descriptor >= 0)
      unlink(path);
   free(path);
   return NULL;
}
