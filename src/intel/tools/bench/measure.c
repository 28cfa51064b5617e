/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/os_time.h"

#include "base/fail.h"
#include "bench.h"
#include "paths.h"

#define WARM_UP_NS 20000000

static int
compare_times(const void *a, const void *b)
{
   return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double
bench_median_ms(unsigned runs, double (*run)(void *context), void *context)
{
   /* The first run may compile kernels, so the warm-up starts after it. */
   if (runs > 1) {
      run(context);
      for (const int64_t end_ns = os_time_get_nano() + WARM_UP_NS; os_time_get_nano() < end_ns;)
         run(context);
   }

   double *times = ALLOCATE(double, runs);
   for (unsigned i = 0; i < runs; i++)
      times[i] = run(context);
   qsort(times, runs, sizeof(*times), compare_times);
   const double median = (times[runs / 2] + times[(runs - 1) / 2]) / 2;
   free(times);
   return median;
}

static double
run_builder(void *context)
{
   struct builder *builder = context;
   return builder->run(builder);
}

struct own_run {
   struct own_builder own;
   const struct call *call;
   struct trees trees;
};

static struct trees
validate_call(struct own_builder *own, const struct call *call, bool traces_paths)
{
   struct own_memory memory = own_builder_read_memory(own, call);
   uint64_t *answers_B = builder_read_answers(&own->base, call);
   const struct step *query = call_query(call);
   struct trees trees = {0};

   for (uint32_t i = 0; i < call->count && !*trees.error; i++) {
      struct validation validation;
      if (!own_builder_validate(&memory, call, i, &validation)) {
         snprintf(trees.error, sizeof(trees.error), "build %u: %s", i, validation.error);
      } else if (query && i - query->first < query->count &&
                 answers_B[i] != validation.header.size_B) {
         snprintf(trees.error, sizeof(trees.error),
                  "build %u: it has %" PRIu64 " bytes, and its query gave %" PRIu64, i,
                  validation.header.size_B, answers_B[i]);
      } else {
         trees.cost += validation.cost / call->count;
         trees.depth = MAX2(trees.depth, validation.depth);
         trees.size_B += validation.header.size_B;
      }
   }
   free(answers_B);
   if (traces_paths && call->count == 1 && !*trees.error)
      trees.path_blocks = diffuse_path_blocks(&memory.base, *call->structures);
   own_memory_finish(&memory);
   return trees;
}

static uint64_t
built_size_B(const struct device *device, const struct call *call)
{
   uint64_t size_B = 0;
   for (uint32_t i = 0; i < call->count; i++)
      size_B += device_structure_size(device, call->structures[i]);
   return size_B;
}

/* Keeps the first invalid tree's message. */
static double
run_and_validate(void *context)
{
   struct own_run *run = context;
   own_builder_rewind(&run->own);
   const double ms = run_builder(&run->own.base);
   if (!*run->trees.error)
      run->trees = validate_call(&run->own, run->call, false);
   return ms;
}

static void
measure_own(const struct bench *bench, struct bench_row *row)
{
   struct own_run run = {own_builder(&bench->device)};
   run.call = builder_prepare(&run.own.base, row->workload, row->work);
   row->reserved_B = run.call->reserved_B;
   row->scratch_B = run.call->scratch_B;

   row->ms = bench->validation == VALIDATE_ALL
                ? bench_median_ms(bench->runs, run_and_validate, &run)
                : bench_median_ms(bench->runs, run_builder, &run.own.base);
   row->counters = *run.own.result.counters;
   row->read_backs = run.own.result.opencl.read_backs;
   row->trees = bench->validation == VALIDATE_NONE || *run.trees.error
                   ? run.trees
                   : validate_call(&run.own, run.call, true);

   struct opencl_device *opencl = runner_opencl(bench->device.runner);
   if (bench->profile && opencl) {
      opencl_set_profiling(opencl, true);
      bench_median_ms(MIN2(bench->runs, 2), run_builder, &run.own.base);
      opencl_set_profiling(opencl, false);
      row->profile = run.own.result.opencl;
      row->floor_ms =
         (double)(run.call->input_B + built_size_B(&bench->device, run.call)) / bench->bytes_per_ms;
   }
   builder_release(&run.own.base);
}

struct peer_builder
bench_rival(const struct bench *bench, bool timed)
{
   struct peer_builder rival = peer_builder(bench->peer, timed);
   rival.base.default_preference = PREFER_FAST_TRACE;
   return rival;
}

static void
measure_peer(const struct bench *bench, struct bench_row *row)
{
   struct peer_builder peer = bench_rival(bench, true);
   const struct call *call = builder_prepare(&peer.base, row->workload, row->work);
   row->peer_reserved_B = call->reserved_B;
   row->peer_scratch_B = call->scratch_B;
   row->peer_ms = bench_median_ms(bench->runs, run_builder, &peer.base);
   builder_release(&peer.base);
}

struct bench_row
bench_measure(const struct bench *bench, const struct workload *workload, enum work work)
{
   struct bench_row row = {workload, work};
   if (bench->peer)
      measure_peer(bench, &row);
   measure_own(bench, &row);
   return row;
}
