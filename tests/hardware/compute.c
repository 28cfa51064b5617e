/* SPDX-License-Identifier: MIT */

/* Probes of the command streamer, the caches and the EUs. */

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "util/u_math.h"

#include "base/fail.h"
#include "probes.grl.h"
#include "probes.h"

/* Long enough for the streamer to have reached its semaphore. */
#define DAWDLING_STEPS 20000

#define MAX_RECIPROCAL_ULPS 4

/* Uploaded before a run, and read back after it. */
static struct probe_memory memory;

static void
run_on_memory(struct gpu *gpu, metakernel record, uint32_t first_round, uint32_t rounds)
{
   const struct peer_buffer buffer = peer_device_buffer(gpu->peer, sizeof(memory), &memory);
   gpu_run(gpu, record, buffer.address, first_round, rounds);

   /* So that a copy that does nothing cannot pass. */
   memset(&memory, 0xcd, sizeof(memory));
   peer_read(gpu->peer, &buffer, &memory, sizeof(memory));
}

static void
run_on_zeros(struct gpu *gpu, metakernel record, uint32_t first_round, uint32_t rounds)
{
   memset(&memory, 0, sizeof(memory));
   run_on_memory(gpu, record, first_round, rounds);
}

static void
expect(const char *what, unsigned index, uint64_t found, uint64_t wanted)
{
   if (found != wanted)
      fail("%s %u is 0x%" PRIx64 ", and should be 0x%" PRIx64, what, index, found, wanted);
}

static void
expect_right_lanes(uint32_t count)
{
   if (memory.right[0] != count)
      fail("%u of %u lanes found what they should", memory.right[0], count);
}

static void
post_sync_reaches_kernels(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_post_sync_reaches_kernels, 0, PROBE_ROUNDS);
   expect_right_lanes(PROBE_ROUNDS * PROBE_VALUES);
}

static void
post_sync_reaches_streamer(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_post_sync_reaches_streamer, 0, PROBE_ROUNDS);
   for (unsigned i = 0; i < PROBE_ROUNDS; i++)
      expect("the load of round", i, memory.by_streamer[i], PROBE_FILLING(PROBE_VALUES - 1, i));
}

static void
post_sync_writes_8_bytes(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_post_sync_writes_8_bytes, 0, PROBE_ROUNDS);
   for (unsigned i = 0; i < PROBE_ROUNDS; i++)
      expect("the qword of round", i, memory.by_streamer[i], i + 1);
}

static void
post_sync_invalidates(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_post_sync_invalidates, 0, PROBE_ROUNDS);
   expect_right_lanes(2 * PROBE_ROUNDS * PROBE_VALUES);
}

static void
stall_invalidates(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_stall_invalidates, 0, PROBE_ROUNDS);
   expect_right_lanes(PROBE_ROUNDS * PROBE_VALUES);
}

static void
semaphore_leaves_walkers(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_semaphore_leaves_walkers, DAWDLING_STEPS, 1);
   for (uint32_t lane = 0; lane < PROBE_GROUP; lane++) {
      uint32_t random = lane;
      for (unsigned i = 0; i < DAWDLING_STEPS; i++)
         random = PROBE_NEXT_RANDOM(random);
      expect("value", lane, memory.values[lane], random);
   }
}

static void
skipped_walkers(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_skipped_walkers, 0, PROBE_ROUNDS);
   const uint32_t runs = memory.values[0];
   if (runs != PROBE_ROUNDS) {
      fail("of %u walkers of each kind, %u due ones ran, %u skipped ones and %u of no groups",
           PROBE_ROUNDS, runs & 0xff, runs >> 8 & 0xff, runs >> 16);
   }
}

static void
register_arguments(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_register_arguments, 0, 1);
   for (unsigned i = 0; i < PROBE_GROUP; i++)
      expect("value", i, memory.values[i], i);
}

static void
unlike_walkers(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_unlike_walkers, 0, PROBE_ROUNDS);
   expect_right_lanes(2 * PROBE_ROUNDS *
                      (PROBE_GROUPS * PROBE_SMALL_GROUP + PROBE_LARGE_GROUPS * PROBE_LARGE_GROUP));
}

static void
started_groups_progress(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_relay, false, 1);
   expect_right_lanes(PROBE_LINKS);
}

static void
device_fence(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_relay, true, 1);
   expect_right_lanes(PROBE_LINKS);
}

static void
half_denormals(struct gpu *gpu)
{
   const unsigned denormals = 1024;
   for (unsigned i = 0; i < PROBE_VALUES; i++)
      memory.values[i] = i % denormals;

   run_on_memory(gpu, grl_probes_half_denormals, 0, 1);
   for (unsigned i = 0; i < denormals; i++)
      expect("the float of half", i, memory.values[i], fui((float)i * 0x1p-24f));
}

/* Of every magnitude from 2^-32 to 2^32. */
static float
divisor(uint32_t index)
{
   return uif((127 - 32 + index % 64) << 23 | PROBE_NEXT_RANDOM(index * 2654435761u) >> 9);
}

static void
reciprocal(struct gpu *gpu)
{
   for (unsigned i = 0; i < PROBE_VALUES; i++)
      memory.values[i] = fui(divisor(i));

   run_on_memory(gpu, grl_probes_reciprocal, 0, 1);
   int64_t worst_ulps = 0;
   for (unsigned i = 0; i < PROBE_VALUES; i++) {
      const int64_t ulps = llabs((int64_t)memory.values[i] - fui(1 / divisor(i)));
      if (ulps > MAX_RECIPROCAL_ULPS)
         fail("1 / %a gives %a", divisor(i), uif(memory.values[i]));
      worst_ulps = MAX2(worst_ulps, ulps);
   }
   printf("at most %" PRIi64 " units in the last place\n", worst_ulps);
}

static void
scoreboard(struct gpu *gpu)
{
   static uint32_t table[PROBE_LINKS];
   for (unsigned i = 0; i < PROBE_LINKS; i++)
      memory.values[i] = table[i] = PROBE_NEXT_RANDOM(i ? table[i - 1] : 1);

   run_on_memory(gpu, grl_probes_scoreboard, 0, 1);
   for (uint32_t i = 0; i < PROBE_LINKS; i += 2) {
      uint32_t even = i, odd = i + 1;
      for (unsigned step = 0; step < PROBE_CHASE_STEPS; step++) {
         const uint32_t next_even = PROBE_CHASE(table, even, odd);
         odd = PROBE_CHASE(table, odd, even);
         even = next_even;
      }
      expect("lane", i, memory.values[PROBE_LINKS + i], even);
      expect("lane", i + 1, memory.values[PROBE_LINKS + i + 1], odd);
   }
}

static void
streamer_atomic(struct gpu *gpu)
{
   run_on_zeros(gpu, grl_probes_streamer_atomic, 0, PROBE_ROUNDS);
   for (unsigned i = 0; i < PROBE_ROUNDS; i++)
      expect("the old value of round", i, memory.by_streamer[i], 5ull * i);
   expect("value", 0, memory.values[0], 5ull * PROBE_ROUNDS);
}

const struct probe compute_probes[] = {
   PROBE(post_sync_reaches_kernels),
   PROBE(post_sync_reaches_streamer),
   PROBE(post_sync_writes_8_bytes),
   PROBE(post_sync_invalidates),
   PROBE(stall_invalidates),
   PROBE(semaphore_leaves_walkers),
   PROBE(skipped_walkers),
   PROBE(register_arguments),
   PROBE(unlike_walkers),
   PROBE(started_groups_progress),
   PROBE(device_fence),
   PROBE(half_denormals),
   PROBE(reciprocal),
   PROBE(scoreboard),
   PROBE(streamer_atomic),
   {0},
};
