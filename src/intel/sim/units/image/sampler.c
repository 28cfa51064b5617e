/* SPDX-License-Identifier: MIT */

/* The source is Mesa's lower_sampler_logical_send(). */

#include <string.h>

#include "compiler/brw_eu_defines.h"
#include "util/u_math.h"

#include "filter.h"
#include "image_messages.h"
#include "units/surface.h"

#define MAX_PARAMETERS 5

/* In the header's third dword. */
#define SKIPPED_CHANNELS_SHIFT 12
#define SKIPPED_CHANNELS_MASK  (0xfu << SKIPPED_CHANNELS_SHIFT)

static bool
has_header(const struct eu_message *message)
{
   return GET_BITS(message->desc, 19, 19);
}

static union isl_color_value
swizzled(const struct image *image, union isl_color_value color)
{
   if (image->type == SURFACE_NULL)
      return color;
   return isl_color_value_swizzle(color, image->swizzle,
                                  !isl_format_has_int_channel(image->format));
}

static union isl_color_value
fetch(struct eu_thread *thread, const struct image *whole, const uint32_t at[3], uint32_t level)
{
   const struct image image = image_level(thread, whole, level);
   return swizzled(&image, image_read(thread, &image, at));
}

/* A header's fourth dword has the table's offset, and in bit 0 whether it is bindless. */
static const uint32_t *
sampler_state(struct eu_thread *thread, const struct eu_message *message)
{
   const struct sim_walker *walker = eu_walker(thread);
   const uint32_t table =
      has_header(message) ? ((const uint32_t *)message->src0)[3] : walker->sampler_state_offset;
   const uint64_t base =
      table & 1 ? walker->state.bindless_sampler_base : walker->state.dynamic_base;
   const uint32_t index = GET_BITS(message->desc, 11, 8);
   return port_fetch(eu_port(thread), base + (table & ~31u) + index * SAMPLER_STATE_B,
                     SAMPLER_STATE_B);
}

static union isl_color_value
sample(struct eu_thread *thread, const struct eu_message *message, const struct image *image,
       const uint32_t at[3], float lod)
{
   const float coordinates[] = {uif(at[0]), uif(at[1]), uif(at[2])};
   return swizzled(image,
                   image_sample(thread, image, sampler_state(thread, message), coordinates, lod));
}

static union isl_color_value
answer(struct eu_thread *thread, const struct eu_message *message, const struct image *image,
       const uint32_t parameter[MAX_PARAMETERS])
{
   const unsigned type = GET_BITS(message->desc, 16, 12);
   switch (type) {
   case GFX9_SAMPLER_MESSAGE_SAMPLE_LD_LZ:
      return fetch(thread, image, parameter, 0);
   case GFX5_SAMPLER_MESSAGE_SAMPLE_LD:
      return fetch(thread, image, (uint32_t[]){parameter[0], parameter[1], parameter[3]},
                   parameter[2]);
   case GFX9_SAMPLER_MESSAGE_SAMPLE_LZ:
      return sample(thread, message, image, parameter, 0);
   case GFX5_SAMPLER_MESSAGE_SAMPLE_LOD:
      return sample(thread, message, image, parameter + 1, uif(parameter[0]));
   case GFX5_SAMPLER_MESSAGE_SAMPLE_RESINFO: {
      const struct image level = image_level(thread, image, parameter[0]);
      return (union isl_color_value){
         .u32 = {level.size[0], level.size[1], level.size[2], image->levels},
      };
   }
   default:
      eu_unimplemented(thread, "sampler message type %u", type);
   }
}

void
sampler_message(struct eu_thread *thread, const struct eu_message *message)
{
   /* Modes 1 and 2 give a parameter that many registers. */
   const unsigned mode = GET_BITS(message->desc, 18, 17);
   const unsigned register_dwords = message->register_B / 4, lanes = mode * register_dwords;
   const unsigned header_dwords = has_header(message) * register_dwords;
   const uint32_t options = header_dwords ? ((const uint32_t *)message->src0)[2] : 0;

   /* The payload may be split at any register. Parameters left off its end are 0. */
   uint32_t payload[(1 + MAX_PARAMETERS) * MAX_LANES] = {0};
   if (mode > 2 || GET_BITS(message->desc, 31, 29) || (options & ~SKIPPED_CHANNELS_MASK) ||
       message->exec_size > lanes || !eu_join_payload(message, payload, sizeof(payload))) {
      eu_unimplemented(thread, "sampler message 0x%08x with options 0x%x", message->desc, options);
   }

   /* The reply may overwrite the header. */
   struct eu_message copy = *message;
   copy.src0 = payload;

   const struct image image = image_of_state(thread, legacy_surface_state(thread, message));
   const unsigned channels = ~options >> SKIPPED_CHANNELS_SHIFT & 0xf;
   uint32_t *result = message->dst;

   foreach_lane(lane, message->mask) {
      uint32_t parameter[MAX_PARAMETERS];
      for (unsigned i = 0; i < MAX_PARAMETERS; i++)
         parameter[i] = payload[header_dwords + i * lanes + lane];

      const union isl_color_value color = answer(thread, &copy, &image, parameter);

      unsigned place = lane;
      u_foreach_bit(channel, channels) {
         if (place < message->dst_length * register_dwords)
            result[place] = color.u32[channel];
         place += lanes;
      }
   }
}
