/* SPDX-License-Identifier: MIT */

/* The sources are Mesa's gen125.xml, isl.c, isl_surface_state.c and docs/isl/tiling.rst. */

#include "image.h"

#include <string.h>

#include "util/u_math.h"

#define TILE_WIDTH_B 128
#define TILE_ROWS    32
#define TAIL_LEVELS  15

/* A tile of 64 KiB is rows of Tile4 tiles. Its shape goes by the size of a texel. */
struct tile64 {
   uint32_t width_B, rows;
   uint16_t tail_x_B[TAIL_LEVELS], tail_y[TAIL_LEVELS];
};

static const struct tile64 *
tile64_of(const struct image *image)
{
   static const struct tile64 square = {
      .width_B = 256,
      .rows = 256,
      .tail_x_B = {128, 0, 64, 0, 32, 16, 0, 0, 16, 16, 0, 0, 0, 0, 0},
      .tail_y = {0, 128, 0, 64, 0, 32, 48, 32, 16, 0, 16, 0, 4, 8, 12},
   };
   static const struct tile64 wide = {
      .width_B = 512,
      .rows = 128,
      .tail_x_B = {256, 0, 128, 0, 64, 32, 0, 0, 32, 32, 0, 0, 0, 16, 16},
      .tail_y = {0, 64, 0, 32, 0, 16, 24, 16, 8, 0, 8, 0, 4, 0, 4},
   };
   static const struct tile64 widest = {
      .width_B = 1024,
      .rows = 64,
      .tail_x_B = {512, 0, 256, 0, 128, 64, 0, 0, 64, 64, 0, 0, 16, 32, 48},
      .tail_y = {0, 32, 0, 16, 0, 8, 12, 8, 4, 0, 4, 0, 0, 0, 0},
   };
   return image->texel_B > 4 ? &widest : image->texel_B > 1 ? &wide : &square;
}

/* Whether isl_color_value_pack() and isl_color_value_unpack() know it. */
static bool
is_plain_format(enum isl_format format)
{
   if (!isl_format_is_valid(format))
      return false;

   const struct isl_format_layout *layout = isl_format_get_layout(format);
   for (unsigned i = 0; i < ARRAY_SIZE(layout->channels_array); i++) {
      const struct isl_channel_layout channel = layout->channels_array[i];
      if (channel.bits > 32 ||
          !(BITFIELD_BIT(channel.type) & (1 << ISL_VOID | 1 << ISL_UNORM | 1 << ISL_SNORM |
                                          1 << ISL_SFLOAT | 1 << ISL_UINT | 1 << ISL_SINT)))
         return false;
   }
   return layout->bpb >= 8 && layout->txc == ISL_TXC_NONE && !isl_format_is_yuv(format) &&
          !layout->channels.p.bits;
}

static const char *
unimplemented_feature(const uint32_t *state, const struct image *image)
{
   if (image->type == SURFACE_BUFFER)
      return NULL;
   if (image->type > SURFACE_3D)
      return "a cube image";
   if (image->tiling == IMAGE_TILE_64 && image->type != SURFACE_2D)
      return "a Tile64 image that is not 2D";
   if (image->tiling == IMAGE_TILE_X)
      return "an X-tiled image";
   if (SURFACE_FIELD(state, AuxiliarySurfaceMode))
      return "compression, which INTEL_DEBUG=noccs turns off,";
   if (SURFACE_FIELD(state, NumberofMultisamples))
      return "a multisampled image";
   return NULL;
}

static void
decode_extent(const uint32_t *state, struct image *image)
{
   if (image->type == SURFACE_BUFFER) {
      image->size[0] = surface_entries(state);
      return;
   }

   const unsigned layer = image->type == SURFACE_1D ? 1 : 2;
   image->size[0] = SURFACE_FIELD(state, Width) + 1;
   image->size[1] = SURFACE_FIELD(state, Height) + 1;
   image->size[layer] = SURFACE_FIELD(state, Depth) + 1;
   image->first[0] = SURFACE_FIELD(state, XOffset) * 4;
   image->first[1] = SURFACE_FIELD(state, YOffset) * 4;
   image->first[layer] = SURFACE_FIELD(state, MinimumArrayElement);
   image->layer_pitch = SURFACE_FIELD(state, SurfaceQPitch) * 4;
}

struct image
image_of_state(struct eu_thread *thread, const uint32_t *state)
{
   struct image image = {
      .type = SURFACE_FIELD(state, SurfaceType),
      .format = SURFACE_FIELD(state, SurfaceFormat),
      .swizzle = {SURFACE_FIELD(state, ShaderChannelSelectRed),
                  SURFACE_FIELD(state, ShaderChannelSelectGreen),
                  SURFACE_FIELD(state, ShaderChannelSelectBlue),
                  SURFACE_FIELD(state, ShaderChannelSelectAlpha)},
      .levels = SURFACE_FIELD(state, MIPCountLOD) + 1,
      .first_level = SURFACE_FIELD(state, SurfaceMinLOD),
      .alignment = {16 << SURFACE_FIELD(state, SurfaceHorizontalAlignment),
                    2 << SURFACE_FIELD(state, SurfaceVerticalAlignment)},
      .address = SURFACE_FIELD(state, SurfaceBaseAddress),
      .tiling = SURFACE_FIELD(state, TileMode),
      .pitch_B = SURFACE_FIELD(state, SurfacePitch) + 1,
   };
   if (image.type == SURFACE_NULL)
      return image;

   const char *feature = unimplemented_feature(state, &image);
   if (feature)
      eu_unimplemented(thread, "%s", feature);

   decode_extent(state, &image);
   if (is_plain_format(image.format))
      image.texel_B = isl_format_get_layout(image.format)->bpb / 8;
   if (image.tiling == IMAGE_TILE_64) {
      image.alignment[0] = tile64_of(&image)->width_B;
      image.alignment[1] = tile64_of(&image)->rows;
      image.tail_level = SURFACE_FIELD(state, MipTailStartLOD);
   }
   return image;
}

/* Level 1 is below level 0, level 2 to the right of level 1, and each other below the one before.
 * Those of a Tile64 image's tail all lie in the tile where its first would.
 */
struct image
image_level(struct eu_thread *thread, const struct image *image, uint32_t level)
{
   struct image result = *image;
   if (image->type > SURFACE_3D)
      return result;
   if (level >= image->levels) {
      memset(result.size, 0, sizeof(result.size));
      return result;
   }

   level += image->first_level;
   const bool in_tail = image->tiling == IMAGE_TILE_64 && level >= image->tail_level;
   if ((level || in_tail) &&
       (image->type == SURFACE_1D || !util_is_power_of_two_nonzero(image->texel_B)))
      eu_unimplemented(thread, "a smaller level of this kind of image");

   for (unsigned above = 0; above < level; above++) {
      const bool takes_room = !in_tail || above < image->tail_level;
      if (takes_room && above == 1)
         result.first[0] += align(result.size[0], image->alignment[0] / image->texel_B);
      else if (takes_room)
         result.first[1] += align(result.size[1], image->alignment[1]);
      for (unsigned axis = 0; axis <= image->type; axis++)
         result.size[axis] = u_minify(result.size[axis], 1);
   }
   if (in_tail) {
      const uint32_t slot = level - image->tail_level;
      if (slot >= TAIL_LEVELS)
         eu_fault(thread, SIM_FAULT_INVALID, "level %u is past the image's tail", level);
      result.first[0] += tile64_of(image)->tail_x_B[slot] / image->texel_B;
      result.first[1] += tile64_of(image)->tail_y[slot];
   }
   return result;
}

struct image
image_for_storage(struct eu_thread *thread, const uint32_t *state)
{
   const struct image image = image_of_state(thread, state);
   return image_level(thread, &image, image.levels - 1);
}

/* From the lowest, the bits of an offset in a tile are x0-x3 y0 y1 x4 x5 y2 x6 y3 y4. */
static uint64_t
tile4_offset(uint32_t x_B, uint64_t y, uint32_t pitch_B)
{
   const uint64_t tile = y / TILE_ROWS * (pitch_B / TILE_WIDTH_B) + x_B / TILE_WIDTH_B;
   return tile * TILE_WIDTH_B * TILE_ROWS | (x_B & 0xf) | (y & 0x3) << 4 | (x_B & 0x30) << 2 |
          (y & 0x4) << 6 | (x_B & 0x40) << 3 | (y & 0x18) << 7;
}

static uint64_t
tile64_offset(const struct tile64 *shape, uint32_t x_B, uint64_t y, uint32_t pitch_B)
{
   const uint64_t tile = y / shape->rows * (pitch_B / shape->width_B) + x_B / shape->width_B;
   return tile << 16 | tile4_offset(x_B % shape->width_B, y % shape->rows, shape->width_B);
}

bool
image_locate(const struct image *image, const uint32_t coordinates[3], uint64_t *address)
{
   const unsigned dimensions = image->type == SURFACE_BUFFER ? 1
                               : image->type == SURFACE_1D   ? 2
                                                             : 3;
   uint64_t at[3] = {0};
   for (unsigned i = 0; i < dimensions; i++) {
      if (coordinates[i] >= image->size[i])
         return false;
      at[i] = image->first[i] + coordinates[i];
   }

   const uint64_t row = at[1] + at[2] * image->layer_pitch;
   *address = image->address;
   if (image->type == SURFACE_BUFFER)
      *address += at[0] * image->pitch_B;
   else if (image->type == SURFACE_1D)
      *address += (at[0] + at[1] * image->layer_pitch) * image->texel_B;
   else if (image->tiling == IMAGE_TILE_64)
      *address += tile64_offset(tile64_of(image), at[0] * image->texel_B, row, image->pitch_B);
   else if (image->tiling == IMAGE_TILE_4)
      *address += tile4_offset(at[0] * image->texel_B, row, image->pitch_B);
   else
      *address += at[0] * image->texel_B + row * image->pitch_B;
   return true;
}

static void
require_plain_format(struct eu_thread *thread, const struct image *image)
{
   if (!image->texel_B)
      eu_unimplemented(thread, "surface format 0x%x", image->format);
}

union isl_color_value
image_read(struct eu_thread *thread, const struct image *image, const uint32_t coordinates[3])
{
   union isl_color_value color = {0};
   if (image->type == SURFACE_NULL)
      return color;
   require_plain_format(thread, image);

   uint32_t texel[4] = {0};
   uint64_t address;
   if (image_locate(image, coordinates, &address))
      memcpy(texel, port_load(eu_port(thread), address, image->texel_B), image->texel_B);
   isl_color_value_unpack(&color, image->format, texel);
   return color;
}

void
image_write(struct eu_thread *thread, const struct image *image, const uint32_t coordinates[3],
            const union isl_color_value *color)
{
   uint64_t address;
   if (!image_locate(image, coordinates, &address))
      return;
   require_plain_format(thread, image);

   uint32_t texel[4];
   isl_color_value_pack(color, image->format, texel);
   memcpy(port_store(eu_port(thread), address, image->texel_B), texel, image->texel_B);
}
