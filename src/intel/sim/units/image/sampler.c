/* SPDX-License-Identifier: MIT */

/* The source is Mesa's lower_sampler_logical_send(). */

#include <string.h>

#include "compiler/brw_eu_defines.h"
#include "util/bitscan.h"

#include "image.h"
#include "image_messages.h"
#include "units/surface.h"

#define MAX_LANES      32
#define MAX_PARAMETERS 4

/* In the header's third dword. */
#define SKIPPED_CHANNELS_SHIFT 12
#define SKIPPED_CHANNELS_MASK  (0xfu << SKIPPED_CHANNELS_SHIFT)

static void
require_first_level(struct eu_thread *thread, uint32_t level)
{
   if (level)
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "level %u of an image", level);
}

static union isl_color_value
fetch(struct eu_thread *thread, const struct image *image, uint32_t u, uint32_t v, uint32_t r)
{
   const struct isl_swizzle swizzle = {image->swizzle[0], image->swizzle[1], image->swizzle[2],
                                       image->swizzle[3]};
   const union isl_color_value color = image_read(thread, image, (uint32_t[]){u, v, r});
   if (image->type == IMAGE_NULL)
      return color;
   return isl_color_value_swizzle(color, swizzle, !isl_format_has_int_channel(image->format));
}

static union isl_color_value
answer(struct eu_thread *thread, const struct image *image, unsigned type,
       const uint32_t parameter[MAX_PARAMETERS])
{
   switch (type) {
   case GFX9_SAMPLER_MESSAGE_SAMPLE_LD_LZ:
      return fetch(thread, image, parameter[0], parameter[1], parameter[2]);
   case GFX5_SAMPLER_MESSAGE_SAMPLE_LD:
      require_first_level(thread, parameter[2]);
      return fetch(thread, image, parameter[0], parameter[1], parameter[3]);
   case GFX5_SAMPLER_MESSAGE_SAMPLE_RESINFO:
      require_first_level(thread, parameter[0]);
      return (union isl_color_value){
         .u32 = {image->size[0], image->size[1], image->size[2], image->levels},
      };
   default:
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "sampler message type %u", type);
   }
}

void
sampler_message(struct eu_thread *thread, const struct eu_message *message)
{
   /* Modes 1 and 2 give a parameter that many registers. */
   const unsigned mode = GET_BITS(message->desc, 18, 17);
   const unsigned register_dwords = message->register_B / 4, lanes = mode * register_dwords;
   const unsigned header_dwords = GET_BITS(message->desc, 19, 19) * register_dwords;
   const uint32_t options = header_dwords ? ((const uint32_t *)message->src0)[2] : 0;

   /* The payload may be split at any register. Parameters left off its end are 0. */
   uint32_t payload[(1 + MAX_PARAMETERS) * MAX_LANES] = {0};
   if (mode > 2 || GET_BITS(message->desc, 31, 29) || (options & ~SKIPPED_CHANNELS_MASK) ||
       message->exec_size > lanes || !eu_join_payload(message, payload, sizeof(payload))) {
      eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "sampler message 0x%08x with options 0x%x",
               message->desc, options);
   }

   const struct image image = image_of_state(thread, legacy_surface_state(thread, message));
   const unsigned channels = ~options >> SKIPPED_CHANNELS_SHIFT & 0xf;
   uint32_t *result = message->dst;

   u_foreach_bit(lane, message->mask) {
      uint32_t parameter[MAX_PARAMETERS];
      for (unsigned i = 0; i < MAX_PARAMETERS; i++)
         parameter[i] = payload[header_dwords + i * lanes + lane];

      const union isl_color_value color =
         answer(thread, &image, GET_BITS(message->desc, 16, 12), parameter);

      unsigned place = lane;
      u_foreach_bit(channel, channels) {
         if (place < message->dst_length * register_dwords)
            result[place] = color.u32[channel];
         place += lanes;
      }
   }
}
