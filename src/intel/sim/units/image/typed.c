/* SPDX-License-Identifier: MIT */

/* The sources are Mesa's lower_hdc_memory_logical_send() and
 * lower_lsc_memory_logical_send(). Either payload has the coordinates, then the data,
 * each component in registers of its own.
 */

#include "image.h"
#include "image_messages.h"
#include "units/lsc.h"
#include "units/lsc_atomic.h"
#include "units/lsc_descriptor.h"
#include "units/surface.h"

#define MAX_COMPONENTS 8
#define LEGACY_LANES   8

struct request {
   enum lsc_opcode opcode; /* LSC_OP_LOAD_CMASK, LSC_OP_STORE_CMASK or an atomic */
   unsigned channels;      /* a bit for each */
   struct image image;

   unsigned stride;           /* in dwords, between components */
   unsigned coordinate_count; /* the data follows */
   uint32_t payload[MAX_COMPONENTS * MAX_LANES];
};

static _Noreturn void
refuse(struct eu_thread *thread, const struct eu_message *message)
{
   eu_unimplemented(thread, "typed message 0x%08x", message->desc);
}

static void
take_payload(struct eu_thread *thread, const struct eu_message *message, struct request *request)
{
   const unsigned channel_count = util_bitcount(request->channels);
   const bool is_atomic = lsc_opcode_is_atomic(request->opcode);
   const unsigned data_count = lsc_op_num_data_values(request->opcode) * channel_count;
   const unsigned component_B = align(4 * message->exec_size, message->register_B);
   const size_t count =
      eu_join_payload(message, request->payload, (size_t)MAX_COMPONENTS * component_B) /
      component_B;

   const unsigned reply_B = message->dst_length * message->register_B;
   if (count <= data_count || count > data_count + 3 ||
       (reply_B && reply_B < channel_count * component_B) ||
       (is_atomic && request->image.type != SURFACE_NULL && request->image.texel_B != 4))
      refuse(thread, message);

   request->stride = component_B / 4;
   request->coordinate_count = count - data_count;
}

/* Returns what the lane is told. */
static union isl_color_value
serve_lane(struct eu_thread *thread, const struct request *request, unsigned lane)
{
   const uint32_t *component = &request->payload[lane];
   uint32_t coordinates[3] = {0};
   for (unsigned i = 0; i < request->coordinate_count; i++, component += request->stride)
      coordinates[i] = *component;

   union isl_color_value color = {0};
   uint64_t address;
   if (request->opcode == LSC_OP_LOAD_CMASK) {
      color = image_read(thread, &request->image, coordinates);
   } else if (request->opcode == LSC_OP_STORE_CMASK) {
      u_foreach_bit(channel, request->channels) {
         color.u32[channel] = *component;
         component += request->stride;
      }
      image_write(thread, &request->image, coordinates, &color);
   } else if (image_locate(&request->image, coordinates, &address)) {
      bool changed = false;
      color.u32[0] = lsc_update(request->opcode, port_atomic(eu_port(thread), address, 4), 4,
                                component[0], component[request->stride], &changed);
   }
   return color;
}

static void
serve(struct eu_thread *thread, const struct eu_message *message, struct request *request)
{
   take_payload(thread, message, request);
   foreach_lane(lane, message->mask) {
      const union isl_color_value color = serve_lane(thread, request, lane);
      uint32_t *result = (uint32_t *)message->dst + lane;
      u_foreach_bit(channel, message->dst_length ? request->channels : 0) {
         *result = color.u32[channel];
         result += request->stride;
      }
   }
}

void
legacy_typed_message(struct eu_thread *thread, const struct eu_message *message)
{
   static const enum lsc_opcode atomics[16] = {
      [BRW_AOP_AND] = LSC_OP_ATOMIC_AND,       [BRW_AOP_OR] = LSC_OP_ATOMIC_OR,
      [BRW_AOP_XOR] = LSC_OP_ATOMIC_XOR,       [BRW_AOP_MOV] = LSC_OP_ATOMIC_STORE,
      [BRW_AOP_INC] = LSC_OP_ATOMIC_INC,       [BRW_AOP_DEC] = LSC_OP_ATOMIC_DEC,
      [BRW_AOP_ADD] = LSC_OP_ATOMIC_ADD,       [BRW_AOP_SUB] = LSC_OP_ATOMIC_SUB,
      [BRW_AOP_IMAX] = LSC_OP_ATOMIC_MAX,      [BRW_AOP_IMIN] = LSC_OP_ATOMIC_MIN,
      [BRW_AOP_UMAX] = LSC_OP_ATOMIC_UMAX,     [BRW_AOP_UMIN] = LSC_OP_ATOMIC_UMIN,
      [BRW_AOP_CMPWR] = LSC_OP_ATOMIC_CMPXCHG,
   };
   const unsigned type = GET_BITS(message->desc, 18, 14), control = GET_BITS(message->desc, 11, 8);
   const bool has_header = GET_BITS(message->desc, 19, 19);
   if (has_header || message->exec_size > LEGACY_LANES || eu_platform(thread)->verx10 >= 200)
      refuse(thread, message);

   struct request request = {.channels = control ^ 0xf};
   if (type == HSW_DATAPORT_DC_PORT1_TYPED_SURFACE_READ)
      request.opcode = LSC_OP_LOAD_CMASK;
   else if (type == HSW_DATAPORT_DC_PORT1_TYPED_SURFACE_WRITE)
      request.opcode = LSC_OP_STORE_CMASK;
   else if (type == HSW_DATAPORT_DC_PORT1_TYPED_ATOMIC_OP && atomics[control])
      request = (struct request){atomics[control], .channels = 1};
   else
      refuse(thread, message);

   request.image = image_for_storage(thread, legacy_surface_state(thread, message));
   serve(thread, message, &request);
}

void
lsc_typed_message(struct eu_thread *thread, const struct eu_message *message)
{
   const enum lsc_opcode opcode = LSC_FIELD(message, opcode);
   if (opcode == LSC_OP_FENCE) {
      lsc_fence(thread, message);
      return;
   }

   if ((!lsc_opcode_has_cmask(opcode) && !lsc_opcode_is_atomic(opcode)) ||
       LSC_FIELD(message, addr_type) == LSC_ADDR_SURFTYPE_FLAT ||
       LSC_FIELD(message, addr_size) != LSC_ADDR_SIZE_A32 ||
       LSC_FIELD(message, data_size) != LSC_DATA_SIZE_D32)
      refuse(thread, message);

   struct request request = {
      .opcode = opcode,
      .channels = lsc_opcode_has_cmask(opcode) ? LSC_FIELD(message, cmask) : 1,
      .image = image_for_storage(thread, lsc_surface_state(thread, message)),
   };
   eu_port(thread)->skips_l1 = lsc_skips_l1(message);
   serve(thread, message, &request);
}
