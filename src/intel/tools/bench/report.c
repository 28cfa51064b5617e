/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <stdio.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "bench.h"

/* Of each kernel. JSON has all. */
#define PRINTED_LINES 5

void
bench_print_heading(const struct bench *bench, bool has_builds)
{
   printf("GRL:    %s\n", runner_device_name(bench->device.runner));
   if (bench->peer)
      printf("Vulkan: %s, %s\n", bench->peer->name, bench->peer->driver);
   else
      printf("Vulkan: not compared: %s\n", bench->why_no_peer);
   if (!has_builds)
      return;

   printf("Median of %u, in ms. Bytes are of the built structure, for each primitive.\n"
          "Paths are the blocks that a segment of a diffuse path fetches.\n\n",
          bench->runs);
   printf("%-14s %10s %-11s %9s %9s %6s %8s %6s %7s %6s %10s %8s\n", "input", "primitives", "work",
          "GRL", "Vulkan", "ratio", "cost", "bytes", "walkers", "stalls", "read-backs", "paths");
}

/* A figure that was not measured is 0. */
static void
print_figure(int width, int decimals, double figure)
{
   if (figure > 0)
      printf(" %*.*f", width, decimals, figure);
   else
      printf(" %*s", width, "-");
}

static double
ratio(const struct bench_row *row)
{
   return row->peer_ms > 0 ? row->ms / row->peer_ms : 0;
}

static void
print_kernel_times(const struct bench_row *row)
{
   double total_ms = 0;
   for (uint32_t i = 0; i < row->profile.kernel_count; i++) {
      const struct opencl_kernel_time *kernel = &row->profile.kernels[i];
      printf("   %-29s %9.3f in %" PRIu64 "\n", kernel->name, kernel->ms, kernel->launches);
      total_ms += kernel->ms;
   }
   printf("   %-29s %9.3f\n", "(all kernels)", total_ms);
   printf("   %-29s %9.3f in %" PRIu64 "\n", "(read-backs)", row->profile.read_back_ms,
          row->profile.read_backs);
   printf("   %-29s %9.3f, 1/%.1f of the time\n\n", "(memory floor)", row->floor_ms,
          row->ms / row->floor_ms);
}

static void
print_line_counts(const struct sim_gpu *gpu, const struct sim_kernel *kernel)
{
   struct sim_line_count *counts = allocated(sim_count_lines(gpu, kernel));
   for (unsigned i = 0; i < PRINTED_LINES && kernel->lines && counts[i].instructions; i++)
      printf("      %-26s %11" PRIu64 "\n", counts[i].line, counts[i].instructions);
   free(counts);
}

static void
print_kernel_counts(const struct sim_gpu *gpu)
{
   const struct sim_kernel *kernel;
   for (unsigned i = 0; (kernel = sim_get_kernel(gpu, i)); i++) {
      const struct sim_counters *counters = &kernel->counters;
      if (counters->walkers) {
         printf("   %-29s %11" PRIu64 " instructions %11" PRIu64 " bytes in %" PRIu64 "\n",
                kernel->name, counters->eu_instructions, counters->read_B + counters->written_B,
                counters->walkers);
         print_line_counts(gpu, kernel);
      }
   }
   putchar('\n');
}

void
bench_print_row(const struct bench *bench, const struct bench_row *row)
{
   const uint32_t primitives = work_primitives(row->workload, row->work);
   printf("%-14s %10u %-11s", row->workload->name, primitives, work_names[row->work]);
   print_figure(9, 3, row->ms);
   print_figure(9, 3, row->peer_ms);
   print_figure(6, 2, ratio(row));
   print_figure(8, 3, row->trees.cost);
   print_figure(6, 2, (double)row->trees.size_B / primitives);
   printf(" %7" PRIu64 " %6" PRIu64 " %10" PRIu64, row->counters.walkers, row->counters.stalls,
          row->read_backs);
   print_figure(8, 3, row->trees.path_blocks);
   putchar('\n');

   if (*row->trees.error)
      printf("   INVALID: %s\n", row->trees.error);
   if (bench->profile && runner_is_model(bench->device.runner))
      print_kernel_counts(runner_gpu(bench->device.runner));
   else if (bench->profile)
      print_kernel_times(row);
   fflush(stdout);
}

json_object *
bench_heading_json(const struct bench *bench)
{
   json_object *heading = json_new_object();
   json_set_text(heading, "device", runner_device_name(bench->device.runner));
   json_set_count(heading, "runs", bench->runs);
   if (bench->peer) {
      json_set_text(heading, "vulkan_device", bench->peer->name);
      json_set_text(heading, "vulkan_driver", bench->peer->driver);
   } else {
      json_set_text(heading, "not_compared", bench->why_no_peer);
   }
   return heading;
}

static json_object *
kernel_times_json(const struct opencl_statistics *profile)
{
   json_object *kernels = json_new_object();
   for (uint32_t i = 0; i < profile->kernel_count; i++) {
      json_object *kernel = json_new_object();
      json_set_count(kernel, "walkers", profile->kernels[i].launches);
      json_set_real(kernel, "ms", profile->kernels[i].ms);
      json_object_object_add(kernels, profile->kernels[i].name, kernel);
   }
   return kernels;
}

static json_object *
line_counts_json(const struct sim_gpu *gpu, const struct sim_kernel *kernel)
{
   json_object *lines = json_new_object();
   struct sim_line_count *counts = allocated(sim_count_lines(gpu, kernel));
   for (const struct sim_line_count *count = counts; count->instructions; count++)
      json_set_count(lines, count->line, count->instructions);
   free(counts);
   return lines;
}

static json_object *
kernel_counts_json(const struct sim_gpu *gpu)
{
   json_object *kernels = json_new_object();
   const struct sim_kernel *counted;
   for (unsigned i = 0; (counted = sim_get_kernel(gpu, i)); i++) {
      if (!counted->counters.walkers)
         continue;
      json_object *kernel = json_new_object();
      json_set_count(kernel, "walkers", counted->counters.walkers);
      json_set_count(kernel, "eu_instructions", counted->counters.eu_instructions);
      json_set_count(kernel, "bytes", counted->counters.read_B + counted->counters.written_B);
      json_set_count(kernel, "polling_instructions", counted->counters.polling_instructions);
      json_set_count(kernel, "l1_misses", counted->counters.l1_misses);
      json_set_count(kernel, "l3_bytes", counted->counters.l3_B);
      json_set_count(kernel, "l1_evicted_lines", counted->counters.l1_evicted_lines);
      json_object_object_add(kernel, "lines", line_counts_json(gpu, counted));
      json_object_object_add(kernels, counted->name, kernel);
   }
   return kernels;
}

json_object *
bench_row_json(const struct bench *bench, const struct bench_row *row)
{
   json_object *object = json_new_object();
   json_set_text(object, "input", row->workload->name);
   json_set_text(object, "work", work_names[row->work]);
   json_set_count(object, "primitives", work_primitives(row->workload, row->work));
   json_set_real(object, "ms", row->ms);
   json_set_count(object, "reserved_bytes", row->reserved_B);
   json_set_count(object, "scratch_bytes", row->scratch_B);
   json_set_count(object, "walkers", row->counters.walkers);
   json_set_count(object, "stalls", row->counters.stalls);
   json_set_count(object, "read_backs", row->read_backs);

   if (bench->peer) {
      json_set_real(object, "vulkan_ms", row->peer_ms);
      json_set_count(object, "vulkan_reserved_bytes", row->peer_reserved_B);
      json_set_count(object, "vulkan_scratch_bytes", row->peer_scratch_B);
      json_set_real(object, "ratio", ratio(row));
   }

   if (*row->trees.error) {
      json_set_flag(object, "valid", false);
      json_set_text(object, "error", row->trees.error);
   } else if (bench->validation != VALIDATE_NONE) {
      json_set_flag(object, "valid", true);
      json_set_real(object, "cost", row->trees.cost);
      json_set_count(object, "depth", row->trees.depth);
      json_set_count(object, "compacted_bytes", row->trees.size_B);
      if (row->trees.path_blocks > 0)
         json_set_real(object, "path_blocks", row->trees.path_blocks);
   }

   if (bench->profile && runner_is_model(bench->device.runner)) {
      json_object_object_add(object, "kernels",
                             kernel_counts_json(runner_gpu(bench->device.runner)));
   } else if (bench->profile) {
      json_object_object_add(object, "kernels", kernel_times_json(&row->profile));
      json_set_real(object, "read_back_ms", row->profile.read_back_ms);
      json_set_real(object, "floor_ms", row->floor_ms);
   }
   return object;
}
