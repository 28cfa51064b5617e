/* SPDX-License-Identifier: MIT */

/* Typed surfaces, against the states and the tiling of Mesa's isl. */

#include <stdalign.h>
#include <string.h>

#include "compiler/brw_eu_defines.h"
#include "dev/intel_device_info.h"
#include "util/u_math.h"

#include "fake_thread.h"
#include "units/image/image.h"
#include "units/image/image_messages.h"
#include "units/surface.h"

enum {
   WIDTH = 70,
   HEIGHT = 37,
   LAYERS = 3,
   MEMORY_B = 1 << 18
};

static struct intel_device_info devinfo;
static struct isl_device isl;
static alignas(1 << 16) char memory[MEMORY_B];
static uint32_t surface_state[16];

static int
init_isl(UNUSED void **state)
{
   assert_true(
      intel_get_device_info_from_pci_id(intel_device_name_to_pci_device_id("dg2"), &devinfo));
   isl_device_init(&isl, &devinfo);
   return 0;
}

static struct isl_surf
describe(enum isl_tiling tiling, unsigned first_layer)
{
   struct isl_surf surf;
   const bool fits =
      isl_surf_init(&isl, &surf, .dim = ISL_SURF_DIM_2D, .format = ISL_FORMAT_R32_UINT,
                    .width = WIDTH, .height = HEIGHT, .depth = 1, .levels = 1, .array_len = LAYERS,
                    .samples = 1, .usage = ISL_SURF_USAGE_STORAGE_BIT, .tiling_flags = 1 << tiling);
   assert_true(fits);

   const struct isl_view view = {
      .usage = ISL_SURF_USAGE_STORAGE_BIT,
      .format = surf.format,
      .levels = 1,
      .base_array_layer = first_layer,
      .array_len = LAYERS - first_layer,
      .swizzle = ISL_SWIZZLE_IDENTITY,
   };
   isl_surf_fill_state(&isl, surface_state, .surf = &surf, .view = &view,
                       .address = (uintptr_t)memory, .mocs = isl.mocs.internal);
   return surf;
}

static struct image
described_image(void)
{
   return image_of_state(&fake, surface_state);
}

static void
tile4_texels_lie_where_isl_puts_them(UNUSED void **state)
{
   const struct isl_surf surf = describe(ISL_TILING_4, 1);
   const unsigned layer_rows = isl_surf_get_array_pitch_el_rows(&surf);
   const unsigned row_texels = surf.row_pitch_B / 4;
   assert_in_range(surf.size_B, 1, MEMORY_B);

   static uint32_t linear[MEMORY_B / 4];
   for (unsigned i = 0; i < ARRAY_SIZE(linear); i++)
      linear[i] = i;
   isl_memcpy_linear_to_tiled(0, surf.row_pitch_B, 0, surf.size_B / surf.row_pitch_B, memory,
                              (char *)linear, surf.row_pitch_B, (int)surf.row_pitch_B, false,
                              ISL_TILING_4, ISL_MEMCPY);

   const struct image image = described_image();
   for (unsigned i = 0; i < WIDTH * HEIGHT * (LAYERS - 1); i++) {
      const uint32_t at[3] = {i % WIDTH, i / WIDTH % HEIGHT, i / WIDTH / HEIGHT};
      assert_int_equal(image_read(&fake, &image, at).u32[0],
                       ((at[2] + 1) * layer_rows + at[1]) * row_texels + at[0]);
   }
}

/* `bits` names the bit of x or y that each bit of the offset is, from the lowest. */
static uint32_t
interleave(const char *bits, uint32_t x_B, uint32_t y)
{
   uint32_t offset = 0;
   for (unsigned i = 0; bits[i]; i++) {
      uint32_t *source = bits[i] == 'x' ? &x_B : &y;
      offset |= (*source & 1) << i;
      *source >>= 1;
   }
   return offset;
}

static void
check_tile64(enum isl_format format, const char *bits, uint32_t width, uint32_t height)
{
   const uint32_t levels = util_logbase2(MAX2(width, height)) + 1;
   const uint32_t texel_B = isl_format_get_layout(format)->bpb / 8;
   struct isl_surf surf;
   const bool fits = isl_surf_init(
      &isl, &surf, .dim = ISL_SURF_DIM_2D, .format = format, .width = width, .height = height,
      .depth = 1, .levels = levels, .array_len = LAYERS, .samples = 1,
      .usage = ISL_SURF_USAGE_TEXTURE_BIT, .tiling_flags = ISL_TILING_64_BIT);
   assert_true(fits);

   const struct isl_view view = {
      .usage = ISL_SURF_USAGE_TEXTURE_BIT,
      .format = format,
      .levels = levels,
      .array_len = LAYERS,
      .swizzle = ISL_SWIZZLE_IDENTITY,
   };
   isl_surf_fill_state(&isl, surface_state, .surf = &surf, .view = &view,
                       .mocs = isl.mocs.internal);
   const struct image whole = described_image();

   for (unsigned i = 0; i < levels * LAYERS * 64; i++) {
      const uint32_t level = i % levels, layer = i / levels % LAYERS;
      const uint32_t at[3] = {i * 37 % u_minify(width, level), i * 59 % u_minify(height, level),
                              layer};
      uint32_t x, y, z, slice;
      uint64_t tile_B, address;
      isl_surf_get_image_offset_el(&surf, level, layer, 0, &x, &y, &z, &slice);
      isl_tiling_get_intratile_offset_el(surf.tiling, surf.dim, surf.msaa_layout, texel_B * 8, 1,
                                         surf.row_pitch_B, surf.array_pitch_el_rows, x + at[0],
                                         y + at[1], z, slice, &tile_B, &x, &y, &z, &slice);

      const struct image image = image_level(&fake, &whole, level);
      assert_true(image_locate(&image, at, &address));
      assert_int_equal(address, tile_B + interleave(bits, x * texel_B, y));
   }
}

static void
tile64_levels_lie_where_isl_puts_them(UNUSED void **state)
{
   const uint32_t sizes[][2] = {{512, 512}, {1000, 300}, {WIDTH, HEIGHT}, {9, 2048}};
   for (unsigned i = 0; i < ARRAY_SIZE(sizes); i++) {
      const uint32_t width = sizes[i][0], height = sizes[i][1];
      check_tile64(ISL_FORMAT_R8_UINT, "xxxxyyxxyxyyxyyy", width, height);
      check_tile64(ISL_FORMAT_R16_UINT, "xxxxyyxxyxyyxxyy", width, height);
      check_tile64(ISL_FORMAT_R32_UINT, "xxxxyyxxyxyyxxyy", width, height);
      check_tile64(ISL_FORMAT_R32G32_UINT, "xxxxyyxxyxyyxxxy", width, height);
      check_tile64(ISL_FORMAT_R32G32B32A32_UINT, "xxxxyyxxyxyyxxxy", width, height);
   }
}

static void
nothing_is_touched_outside_an_image(UNUSED void **state)
{
   describe(ISL_TILING_LINEAR, 0);
   memset(memory, 1, sizeof(memory));

   const struct image image = described_image();
   const uint32_t outside[][3] = {{WIDTH, 0, 0}, {0, HEIGHT, 0}, {0, 0, LAYERS}, {-1, 1, 0}};
   for (unsigned i = 0; i < ARRAY_SIZE(outside); i++) {
      assert_int_equal(image_read(&fake, &image, outside[i]).u32[0], 0);
      image_write(&fake, &image, outside[i], &(union isl_color_value){0});
   }
   assert_null(memchr(memory, 0, sizeof(memory)));
}

static void
another_tiling_is_a_fault(UNUSED void **state)
{
   describe(ISL_TILING_X, 0);
   assert_faults(described_image(), "an X-tiled image is not implemented");
}

const uint32_t *
legacy_surface_state(UNUSED struct eu_thread *thread, UNUSED const struct eu_message *message)
{
   return surface_state;
}

static void
a_sample_may_overwrite_its_own_header(UNUSED void **state)
{
   /* Each texel is the offset of the second state, which the sampler refuses. */
   static const uint32_t sampler_states[2][8] = {{0}, {~0u, ~0u, ~0u, ~0u}};
   const uint32_t texel = sizeof(sampler_states[0]);
   describe(ISL_TILING_LINEAR, 0);
   for (unsigned at_B = 0; at_B < MEMORY_B; at_B += sizeof(texel))
      memcpy(memory + at_B, &texel, sizeof(texel));
   fake.walker.state.dynamic_base = (uintptr_t)sampler_states;

   uint32_t registers[3][8] = {0};
   const uint32_t has_header = 1 << 19, simd8 = 1 << 17;
   const struct eu_message message = {
      .desc = has_header | simd8 | GFX9_SAMPLER_MESSAGE_SAMPLE_LZ << 12,
      .exec_size = 8,
      .mask = 0xff,
      .src0 = registers[0],
      .src0_length = 1,
      .src1 = registers[1],
      .src1_length = 2,
      .dst = registers[0],
      .dst_length = 1,
      .register_B = sizeof(registers[0]),
   };
   sampler_message(&fake, &message);
   for (unsigned lane = 0; lane < message.exec_size; lane++)
      assert_int_equal(registers[0][lane], texel);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(tile4_texels_lie_where_isl_puts_them),
      cmocka_unit_test(tile64_levels_lie_where_isl_puts_them),
      cmocka_unit_test(nothing_is_touched_outside_an_image),
      cmocka_unit_test(another_tiling_is_a_fault),
      cmocka_unit_test(a_sample_may_overwrite_its_own_header),
   };
   return cmocka_run_group_tests(tests, init_isl, NULL);
}
