/* SPDX-License-Identifier: MIT */

/* Sparse addresses, by the TR-TT and by sparse buffers. Both get the same four tiles. */

#include "rig.h"

#define TILE_B      UINT64_C(0x10000)
#define TILE_DWORDS (TILE_B / 4)
#define TILE(index) (UINT64_C(0xf00000000000) + (UINT64_C(3) << 35) + (5 << 26) + TILE_B * (index))

#define L3           UINT64_C(0x400000000)
#define L2           (L3 + 4096)
#define L1           (L2 + 4096)
#define NULL_TILE    7
#define INVALID_TILE 9

/* Where each is in OUT. */
static const int places[] = {2, 0, -1, 1};

static uint64_t tables[3][512];

static uint32_t *
at(uint64_t address)
{
   const uint64_t dword = (address - TILE(0)) / 4;
   return &rig.out[places[dword / TILE_DWORDS] * TILE_DWORDS + dword % TILE_DWORDS];
}

static void
load_register(uint32_t offset, uint32_t value)
{
   EMIT(MI_LOAD_REGISTER_IMM, .RegisterOffset = offset, .DataDWord = value);
}

static void
store_many(uint64_t address, bool qwords, const void *data, unsigned size_B)
{
   uint32_t *command = rig_emit(3 + size_B / 4);
   const struct GENX(MI_STORE_DATA_IMM)
      header = {GENX(MI_STORE_DATA_IMM_header), .StoreQword = qwords, .Address = address};
   uint32_t packed[GENX(MI_STORE_DATA_IMM_length) + 1];
   GENX(MI_STORE_DATA_IMM_pack)(NULL, packed, &header);
   packed[0] += size_B / 4 - 1;
   memcpy(command, packed, 12);
   memcpy(command + 3, data, size_B);
}

/* As anv does it, in a batch. */
static int
use_trtt(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   memset(tables, 0, sizeof(tables));
   assert_true(sim_map(rig.gpu, &(struct sim_buffer){"tables", L3, sizeof(tables), tables}));

   uint32_t tiles[] = {[4] = INVALID_TILE, TILE(0) / TILE_B};
   for (unsigned i = 0; i < ARRAY_SIZE(places); i++)
      tiles[i] = places[i] < 0 ? NULL_TILE : OUT / TILE_B + places[i];
   store_many(L3 + 3 * sizeof(uint64_t), true, (uint64_t[]){L2, 2, 1}, 3 * sizeof(uint64_t));
   store_many(L2 + 5 * sizeof(uint64_t), true, (uint64_t[]){L1, 2, 1}, 3 * sizeof(uint64_t));
   store_many(L1, false, tiles, sizeof(tiles));

   load_register(GENX(COMP_CTX0_TRTT_NULL_num), NULL_TILE);
   load_register(GENX(COMP_CTX0_TRTT_INVAL_num), INVALID_TILE);
   load_register(GENX(COMP_CTX0_TRTT_L3_BASE_LOW_num), (uint32_t)L3);
   load_register(GENX(COMP_CTX0_TRTT_L3_BASE_HIGH_num), L3 >> 32);
   load_register(GENX(COMP_CTX0_TRTT_VA_RANGE_num), GFX_VER >= 20 ? 0xf : 0xff);
   load_register(GENX(COMP_CTX0_TRTT_CR_num), 1);
   rig_run();
   return 0;
}

static int
use_buffers(UNUSED void **state)
{
   rig_reset((struct sim_options){0});
   for (unsigned i = 0; i < ARRAY_SIZE(places); i++) {
      void *map = places[i] < 0 ? NULL : at(TILE(i));
      assert_true(
         sim_map(rig.gpu, &(struct sim_buffer){"tile", TILE(i), TILE_B, map, .sparse = true}));
   }
   return 0;
}

static void
copy_dword(uint64_t to, uint64_t from)
{
   EMIT(MI_COPY_MEM_MEM, .DestinationMemoryAddress = to, .SourceMemoryAddress = from);
}

/* Lane 10 has one dword before the tile, and then two. */
static void
vectors_run_from_tile_to_tile(UNUSED void **state)
{
   for (unsigned tile = 1; tile < ARRAY_SIZE(places); tile++) {
      for (uint64_t before = 31; before <= 32; before++) {
         const uint64_t start = TILE(tile) - 4 * before;
         for (unsigned i = 0; i < 3 * GROUP_SIZE; i++)
            rig.in[i] = 1000 * before + i;
         memset(rig.out, 0, sizeof(rig.out));
         memset(rig.spare, 1, sizeof(rig.spare));
         rig_dispatch("copy_three", 1, IN, start, NO_POST_SYNC);
         rig_run();
         rig_dispatch("copy_three", 1, start, SPARE, NO_POST_SYNC);
         rig_run();

         unsigned unexplained = 0;
         for (unsigned i = 0; i < BUFFER_DWORDS; i++)
            unexplained += rig.out[i] != 0;
         for (uint64_t i = 0; i < UINT64_C(3) * GROUP_SIZE; i++) {
            const bool is_bound = places[i < before ? tile - 1 : tile] >= 0;
            assert_int_equal(rig.spare[i], is_bound ? rig.in[i] : 0);
            if (is_bound)
               assert_int_equal(*at(start + 4 * i), rig.in[i]);
            unexplained -= is_bound;
         }
         assert_int_equal(unexplained, 0);
      }
   }
}

static void
atomics_count_only_where_there_is_memory(UNUSED void **state)
{
   rig_dispatch("record_order", 5, TILE(3), SPARE, NO_POST_SYNC);
   rig.in[1] = UINT32_MAX;
   rig_dispatch("record_order", 5, TILE(2), IN, NO_POST_SYNC);
   rig_run();
   assert_int_equal(*at(TILE(3)), 5);
   assert_int_equal(rig.in[1], UINT32_MAX);
}

static void
the_streamer_translates(UNUSED void **state)
{
   rig.in[0] = 11;
   rig.spare[1] = 12;
   copy_dword(TILE(0) + 8, IN);
   copy_dword(TILE(2), IN);
   copy_dword(SPARE, TILE(0) + 8);
   copy_dword(SPARE + 4, TILE(2));
   rig_run();
   assert_int_equal(*at(TILE(0) + 8), 11);
   assert_memory_equal(rig.spare, ((uint32_t[]){11, 0}), 8);
}

static void
a_post_sync_releases_a_semaphore(UNUSED void **state)
{
   struct GENX(COMPUTE_WALKER) walker =
      rig_walker(rig_kernel("store_one"), 1, IN, IN, FLUSHING_POST_SYNC);
   walker.body.PostSync.DestinationAddress = TILE(1) + 64;
   rig_emit_walker(&walker);
   rig_wait_until(TILE(1) + 64, SIM_EQUAL, 1);
   rig_run();
   assert_int_equal(*at(TILE(1) + 64), 1);

   rig_wait_until(TILE(2), SIM_EQUAL, 0);
   rig_expect_fault(SIM_FAULT_UNIMPLEMENTED, "which has no memory");
}

static void
a_missing_flush_is_found(UNUSED void **state)
{
   rig_dispatch("store_one", 1, IN, TILE(3), NO_POST_SYNC);
   EMIT(PIPE_CONTROL, .CommandStreamerStallEnable = true);
   copy_dword(SPARE, TILE(3));
   rig_expect_fault(SIM_FAULT_MISSING_FLUSH, "which kernel store_one wrote");
}

static void
a_vector_past_the_last_tile_is_a_fault(UNUSED void **state)
{
   rig_dispatch("copy_three", 1, TILE(4) - (12 * GROUP_SIZE - 4), SPARE, NO_POST_SYNC);
   assert_int_equal(rig_expect_fault(SIM_FAULT_ACCESS, "of 4 bytes")->address, TILE(4));
}

static void
upper_tables_have_null_and_invalid_entries(UNUSED void **state)
{
   for (unsigned shift = 26; shift <= 35; shift += 9) {
      rig.spare[0] = 1;
      copy_dword(SPARE, TILE(0) + BITFIELD64_BIT(shift));
      copy_dword(SPARE, TILE(0) + 2 * BITFIELD64_BIT(shift));
      rig_expect_fault(SIM_FAULT_ACCESS, "the TR-TT marks invalid");
      assert_int_equal(rig.spare[0], 0);

      rig_dispatch("store_one", 1, IN, TILE(0) + 3 * BITFIELD64_BIT(shift), NO_POST_SYNC);
      rig_expect_fault(SIM_FAULT_ACCESS, "a table of the TR-TT that is outside every buffer");
   }
   copy_dword(SPARE, TILE(5));
   rig_expect_fault(SIM_FAULT_ACCESS, "the TR-TT maps to another");
}

static void
only_the_engines_own_switch_counts(UNUSED void **state)
{
   load_register(GENX(COMP_CTX0_TRTT_CR_num), 0);
   load_register(GENX(GFX_TRTT_CR_num), 1);
   copy_dword(SPARE, TILE(0));
   rig_expect_fault(SIM_FAULT_ACCESS, "is outside every buffer");
}

static void
a_sparse_buffer_is_whole_pages(UNUSED void **state)
{
   assert_false(sim_map(rig.gpu, &(struct sim_buffer){"part", TILE(8), 64, .sparse = true}));
}

#define BOTH_WAYS(test) \
   cmocka_unit_test_setup(test, use_trtt), cmocka_unit_test_setup(test, use_buffers)

int
run_sparse_tests(void)
{
   const struct CMUnitTest tests[] = {
      BOTH_WAYS(vectors_run_from_tile_to_tile),
      BOTH_WAYS(atomics_count_only_where_there_is_memory),
      BOTH_WAYS(the_streamer_translates),
      BOTH_WAYS(a_post_sync_releases_a_semaphore),
      BOTH_WAYS(a_missing_flush_is_found),
      BOTH_WAYS(a_vector_past_the_last_tile_is_a_fault),
      cmocka_unit_test_setup(upper_tables_have_null_and_invalid_entries, use_trtt),
      cmocka_unit_test_setup(only_the_engines_own_switch_counts, use_trtt),
      cmocka_unit_test_setup(a_sparse_buffer_is_whole_pages, use_buffers),
   };
   return cmocka_run_group_tests_name("sparse", tests, NULL, NULL);
}
