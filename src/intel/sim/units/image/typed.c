/* SPDX-License-Identifier: MIT */

/* The source is Mesa's lower_hdc_memory_logical_send(). A message has 8 lanes, and
 * a register for each coordinate and each channel.
 */

#include <string.h>

#include "compiler/brw_eu_defines.h"
#include "util/bitscan.h"

#include "image.h"
#include "image_messages.h"
#include "units/lsc_atomic.h"
#include "units/surface.h"

#define LANES      8
#define MAX_LENGTH 8

struct request {
   struct image image;
   uint32_t payload[MAX_LENGTH][LANES];
   unsigned coordinate_count; /* the data follows */
};

static const struct {
   enum lsc_opcode opcode;
   unsigned operands;
} atomics[16] = {
   [BRW_AOP_AND] = {LSC_OP_ATOMIC_AND, 1},       [BRW_AOP_OR] = {LSC_OP_ATOMIC_OR, 1},
   [BRW_AOP_XOR] = {LSC_OP_ATOMIC_XOR, 1},       [BRW_AOP_MOV] = {LSC_OP_ATOMIC_STORE, 1},
   [BRW_AOP_INC] = {LSC_OP_ATOMIC_INC, 0},       [BRW_AOP_DEC] = {LSC_OP_ATOMIC_DEC, 0},
   [BRW_AOP_ADD] = {LSC_OP_ATOMIC_ADD, 1},       [BRW_AOP_SUB] = {LSC_OP_ATOMIC_SUB, 1},
   [BRW_AOP_IMAX] = {LSC_OP_ATOMIC_MAX, 1},      [BRW_AOP_IMIN] = {LSC_OP_ATOMIC_MIN, 1},
   [BRW_AOP_UMAX] = {LSC_OP_ATOMIC_UMAX, 1},     [BRW_AOP_UMIN] = {LSC_OP_ATOMIC_UMIN, 1},
   [BRW_AOP_CMPWR] = {LSC_OP_ATOMIC_CMPXCHG, 2},
};

static _Noreturn void
refuse(struct eu_thread *thread, const struct eu_message *message)
{
   eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, "data port message 0x%08x", message->desc);
}

static void
parse(struct eu_thread *thread, const struct eu_message *message, unsigned data_length,
      struct request *request)
{
   const unsigned length = message->src0_length + message->src1_length;
   const bool has_header = GET_BITS(message->desc, 19, 19);
   if (has_header || message->exec_size > LANES || length <= data_length ||
       length > data_length + 3)
      refuse(thread, message);

   *request = (struct request){
      .image = image_of_state(thread, legacy_surface_state(thread, message)),
      .coordinate_count = length - data_length,
   };
   memcpy(request->payload, message->src0, (size_t)message->src0_length * EU_REG_B);
   if (message->src1_length) {
      memcpy(request->payload[message->src0_length], message->src1,
             (size_t)message->src1_length * EU_REG_B);
   }
}

static void
get_coordinates(const struct request *request, unsigned lane, uint32_t coordinates[3])
{
   for (unsigned i = 0; i < 3; i++)
      coordinates[i] = i < request->coordinate_count ? request->payload[i][lane] : 0;
}

static unsigned
enabled_channels(const struct eu_message *message)
{
   return GET_BITS(message->desc, 11, 8) ^ 0xf;
}

static void
read_texels(struct eu_thread *thread, const struct eu_message *message)
{
   struct request request;
   parse(thread, message, 0, &request);
   if (message->dst_length != util_bitcount(enabled_channels(message)))
      refuse(thread, message);

   u_foreach_bit(lane, message->mask) {
      uint32_t coordinates[3];
      get_coordinates(&request, lane, coordinates);
      const union isl_color_value color = image_read(thread, &request.image, coordinates);

      uint32_t(*result)[LANES] = message->dst;
      u_foreach_bit(channel, enabled_channels(message))
         (*result++)[lane] = color.u32[channel];
   }
}

static void
write_texels(struct eu_thread *thread, const struct eu_message *message)
{
   struct request request;
   parse(thread, message, util_bitcount(enabled_channels(message)), &request);

   u_foreach_bit(lane, message->mask) {
      union isl_color_value color = {0};
      unsigned source = request.coordinate_count;
      u_foreach_bit(channel, enabled_channels(message))
         color.u32[channel] = request.payload[source++][lane];

      uint32_t coordinates[3];
      get_coordinates(&request, lane, coordinates);
      image_write(thread, &request.image, coordinates, &color);
   }
}

static void
update_texels(struct eu_thread *thread, const struct eu_message *message)
{
   const unsigned operation = GET_BITS(message->desc, 11, 8);
   struct request request;
   parse(thread, message, atomics[operation].operands, &request);
   if (atomics[operation].opcode == LSC_OP_LOAD ||
       (request.image.type != IMAGE_NULL && request.image.texel_B != 4))
      refuse(thread, message);

   u_foreach_bit(lane, message->mask) {
      uint32_t coordinates[3], old = 0;
      uint64_t address;
      get_coordinates(&request, lane, coordinates);
      if (image_locate(&request.image, coordinates, &address)) {
         bool changed = false;
         old = lsc_update(atomics[operation].opcode, port_atomic(eu_port(thread), address, 4), 4,
                          request.payload[request.coordinate_count][lane],
                          request.payload[request.coordinate_count + 1][lane], &changed);
      }
      if (message->dst_length)
         ((uint32_t *)message->dst)[lane] = old;
   }
}

void
typed_message(struct eu_thread *thread, const struct eu_message *message)
{
   switch (GET_BITS(message->desc, 18, 14)) {
   case HSW_DATAPORT_DC_PORT1_TYPED_SURFACE_READ:
      read_texels(thread, message);
      break;
   case HSW_DATAPORT_DC_PORT1_TYPED_SURFACE_WRITE:
      write_texels(thread, message);
      break;
   case HSW_DATAPORT_DC_PORT1_TYPED_ATOMIC_OP:
      update_texels(thread, message);
      break;
   default:
      refuse(thread, message);
   }
}
