/* SPDX-License-Identifier: MIT */

/* The state is genxml's SAMPLER_STATE, and the arithmetic is that of Vulkan's chapter "Image
 * Operations". The hardware's weights have fewer bits than these.
 */

#include "filter.h"

#include <math.h>
#include <string.h>

#include "util/u_math.h"

#define SAMPLER_FIELD(state, name) STATE_FIELD(state, SAMPLER_STATE, name)

/* The state's levels of detail are in fixed point. */
#define LOD_ONE       256.0f
#define LOD_BIAS_BITS 13

/* Without derivatives, an anisotropic filter is the linear one. */
enum filter {
   FILTER_NEAREST = 0,
   FILTER_ANISOTROPIC = 2,
};

enum mip_filter {
   MIP_NONE = 0,
   MIP_NEAREST = 1,
};

enum wrap {
   WRAP_REPEAT = 0,
   WRAP_MIRROR = 1,
   WRAP_CLAMP = 2,
   WRAP_BORDER = 4,
   WRAP_MIRROR_ONCE = 5,
};

/* The border is any result outside the image. */
static int64_t
wrapped(struct eu_thread *thread, enum wrap wrap, int64_t at, int64_t size)
{
   const int64_t mirrored = at < 0 ? -1 - at : at;

   switch (wrap) {
   case WRAP_REPEAT:
      return (at % size + size) % size;
   case WRAP_MIRROR:
      return mirrored / size % 2 ? size - 1 - mirrored % size : mirrored % size;
   case WRAP_CLAMP:
      return CLAMP(at, 0, size - 1);
   case WRAP_BORDER:
      return at;
   case WRAP_MIRROR_ONCE:
      return MIN2(mirrored, size - 1);
   default:
      eu_unimplemented(thread, "a sampler's address mode %u", wrap);
   }
}

static union isl_color_value
border_color(struct eu_thread *thread, const struct image *image, const uint32_t *state)
{
   const uint64_t address =
      eu_walker(thread)->state.dynamic_base + SAMPLER_FIELD(state, BorderColorPointer);
   const struct isl_format_layout *layout = isl_format_get_layout(image->format);
   union isl_color_value color;

   memcpy(&color, port_fetch(eu_port(thread), address, sizeof(color)), sizeof(color));
   for (unsigned c = 0; c < 4; c++) {
      const uint32_t one = isl_format_has_int_channel(image->format) ? 1 : fui(1);
      color.u32[c] = layout->channels_array[c].bits ? color.u32[c] : c == 3 ? one : 0;
   }
   return color;
}

static union isl_color_value
blend(union isl_color_value a, union isl_color_value b, float weight)
{
   for (unsigned c = 0; c < 4; c++)
      a.f32[c] = (1 - weight) * a.f32[c] + weight * b.f32[c];
   return a;
}

/* The texel, blended with its next neighbour along each of the first axes. */
static union isl_color_value
gather(struct eu_thread *thread, const struct image *image, const uint32_t *state,
       const int64_t texel[3], const float weights[3], unsigned axes)
{
   if (axes) {
      const union isl_color_value color = gather(thread, image, state, texel, weights, axes - 1);
      int64_t next[3] = {texel[0], texel[1], texel[2]};
      next[axes - 1]++;
      return weights[axes - 1] == 0
                ? color
                : blend(color, gather(thread, image, state, next, weights, axes - 1),
                        weights[axes - 1]);
   }

   const enum wrap wraps[] = {SAMPLER_FIELD(state, TCXAddressControlMode),
                              SAMPLER_FIELD(state, TCYAddressControlMode),
                              SAMPLER_FIELD(state, TCZAddressControlMode)};
   uint32_t at[3];
   for (unsigned axis = 0; axis < 3; axis++) {
      const enum wrap wrap = axis <= image->type ? wraps[axis] : WRAP_CLAMP;
      const int64_t place = wrapped(thread, wrap, texel[axis], MAX2(image->size[axis], 1));
      if (place < 0 || place >= MAX2(image->size[axis], 1))
         return border_color(thread, image, state);
      at[axis] = place;
   }
   return image_read(thread, image, at);
}

static union isl_color_value
sample_level(struct eu_thread *thread, const struct image *whole, const uint32_t *state,
             const float coordinates[3], unsigned level, bool linear)
{
   const struct image image = image_level(thread, whole, level);
   const unsigned axes = image.type + 1;
   int64_t texel[3];
   float weights[3];

   for (unsigned axis = 0; axis < 3; axis++) {
      const double scale =
         axis >= axes || SAMPLER_FIELD(state, NonnormalizedCoordinateEnable) ? 1 : image.size[axis];
      const double given = isnan(coordinates[axis]) ? 0 : CLAMP(coordinates[axis], -1e9, 1e9);
      const double at = axis >= axes ? rint(given) : given * scale - (linear ? 0.5 : 0);
      texel[axis] = (int64_t)floor(at);
      weights[axis] = (float)(at - floor(at));
   }
   return gather(thread, &image, state, texel, weights, linear ? axes : 0);
}

static float
bias_and_clamp(const uint32_t *state, float lod)
{
   const int bias = (int)util_sign_extend(SAMPLER_FIELD(state, TextureLODBias), LOD_BIAS_BITS);
   const float lowest = (float)SAMPLER_FIELD(state, MinLOD) / LOD_ONE;
   const float highest = (float)SAMPLER_FIELD(state, MaxLOD) / LOD_ONE;
   return fminf(fmaxf(lod + (float)bias / LOD_ONE, lowest), highest);
}

union isl_color_value
image_sample(struct eu_thread *thread, const struct image *image, const uint32_t *state,
             const float coordinates[3], float lod)
{
   const float clamped = bias_and_clamp(state, lod);
   const enum filter filter =
      clamped > 0 ? SAMPLER_FIELD(state, MinModeFilter) : SAMPLER_FIELD(state, MagModeFilter);
   const enum mip_filter mip_filter = SAMPLER_FIELD(state, MipModeFilter);
   const bool linear = filter != FILTER_NEAREST;
   const bool reduces =
      SAMPLER_FIELD(state, ReductionTypeEnable) && SAMPLER_FIELD(state, ReductionType);

   if (image->type == SURFACE_NULL)
      return (union isl_color_value){0};
   if (image->type == SURFACE_BUFFER || filter > FILTER_ANISOTROPIC || reduces ||
       (linear && isl_format_has_int_channel(image->format)))
      eu_unimplemented(thread, "this kind of filtering");

   const float level = mip_filter == MIP_NONE ? 0 : fminf(clamped, image->levels - 1);
   const unsigned first = mip_filter == MIP_NEAREST ? ceilf(level + 0.5f) - 1 : level;
   const union isl_color_value color =
      sample_level(thread, image, state, coordinates, first, linear);
   if (mip_filter == MIP_NEAREST || level == first)
      return color;
   return blend(color, sample_level(thread, image, state, coordinates, first + 1, linear),
                level - first);
}
