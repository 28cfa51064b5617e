/* SPDX-License-Identifier: MIT */

/* The load and store cache's untyped messages, to global and to local memory. */

#include "lsc.h"

#include <inttypes.h>

#include "lsc_atomic.h"
#include "lsc_descriptor.h"
#include "surface.h"

#define INLINE static ALWAYS_INLINE

/* A load, a store or an atomic. */
struct request {
   struct eu_thread *thread;
   enum lsc_opcode opcode;
   bool local;
   uint32_t mask;
   uint64_t addresses[MAX_LANES]; /* copied, since the reply may overwrite them */

   /* Each lane moves so many elements, which in registers may be padded to slots. */
   unsigned count, element_B, slot_B;
   unsigned component_B; /* between a lane's slots */
};

_Noreturn static void
refuse(struct eu_thread *thread, const struct eu_message *message)
{
   eu_unimplemented(thread, "LSC message 0x%08x, 0x%08x", message->desc, message->ex_desc);
}

INLINE void
decode_data(struct request *request, const struct eu_message *message)
{
   static const uint8_t sizes[8][2] = {
      [LSC_DATA_SIZE_D32] = {4, 4},
      [LSC_DATA_SIZE_D64] = {8, 8},
      [LSC_DATA_SIZE_D8U32] = {1, 4},
      [LSC_DATA_SIZE_D16U32] = {2, 4},
   };
   static const uint8_t counts[] = {1, 2, 3, 4, 8, 16, 32, 64};
   const uint8_t *size = sizes[LSC_FIELD(message, data_size)];
   request->element_B = size[0];
   request->slot_B = size[1];
   request->component_B = align(message->exec_size * request->slot_B, message->register_B);

   if (lsc_opcode_has_cmask(request->opcode)) {
      const unsigned channels = LSC_FIELD(message, cmask);
      request->count = channels & (channels + 1) ? 0 : util_last_bit(channels);
   } else {
      request->count = counts[LSC_FIELD(message, vect_size)];
      if (LSC_FIELD(message, transpose))
         request->component_B = message->exec_size == 1 ? request->slot_B : 0;
   }
   if (!request->element_B || !request->count || !request->component_B)
      refuse(request->thread, message);
}

/* What every lane adds to its address. */
INLINE int32_t
immediate_offset_B(struct eu_thread *thread, const struct eu_message *message)
{
   int32_t offset_B = 0;
   if (LSC_FIELD(message, addr_type) == LSC_ADDR_SURFTYPE_FLAT) {
      offset_B = (int32_t)message->ex_desc >> 12;
   } else if (LSC_FIELD(message, addr_type) == LSC_ADDR_SURFTYPE_BTI) {
      offset_B = (int32_t)(message->ex_desc << 8) >> 20;
   } else if (message->ex_bso && eu_platform(thread)->verx10 >= 200) {
      const uint32_t bits = message->ex_desc_immediate;
      offset_B = ((int32_t)bits >> 19) * 16 + (int32_t)GET_BITS(bits, 15, 12);
   }

   if (offset_B && eu_platform(thread)->verx10 < 200)
      refuse(thread, message);
   return offset_B;
}

/* Without a branch for each lane, which lets the host use vectors. Returns their OR. */
INLINE uint64_t
offset_addresses(uint64_t *restrict addresses, const void *restrict given, bool wide, uint64_t base,
                 int32_t offset_B, unsigned lanes)
{
   uint64_t all = 0;
   for (unsigned lane = 0; lane < lanes; lane++) {
      all |= addresses[lane] = wide ? (((const any_u64 *)given)[lane] + offset_B) & ADDRESS_MASK
                                    : base + (uint32_t)(((const any_u32 *)given)[lane] + offset_B);
   }
   return all;
}

INLINE void
decode_addresses(struct request *request, const struct eu_message *message, uint64_t base)
{
   const enum lsc_addr_size size = LSC_FIELD(message, addr_size);
   const int32_t offset_B = immediate_offset_B(request->thread, message);
   if (size != LSC_ADDR_SIZE_A64 && size != LSC_ADDR_SIZE_A32)
      refuse(request->thread, message);

   const bool wide = size == LSC_ADDR_SIZE_A64;
   uint64_t *addresses = request->addresses, all;
   if (message->exec_size != 16)
      all = offset_addresses(addresses, message->src0, wide, base, offset_B,
                             util_last_bit(message->mask));
   else if (wide)
      all = offset_addresses(addresses, message->src0, true, base, offset_B, 16);
   else
      all = offset_addresses(addresses, message->src0, false, base, offset_B, 16);

   /* Only a single element that is loaded or stored may lie anywhere. */
   if (!(all & (request->element_B - 1)) ||
       (request->count == 1 && request->opcode < LSC_OP_ATOMIC_INC))
      return;
   foreach_lane(lane, message->mask) {
      if (request->addresses[lane] % request->element_B) {
         eu_access_fault(request->thread, request->addresses[lane],
                         "0x%" PRIx64 " is not aligned to %u bytes", request->addresses[lane],
                         request->element_B);
      }
   }
}

INLINE void
decode(struct request *request, struct eu_thread *thread, const struct eu_message *message,
       uint64_t base)
{
   request->thread = thread;
   request->opcode = LSC_FIELD(message, opcode);
   request->local = message->sfid == GFX12_SFID_SLM;
   request->mask = message->mask;
   if (request->opcode > LSC_OP_ATOMIC_XOR ||
       (request->opcode < LSC_OP_ATOMIC_INC && request->opcode % 2))
      refuse(thread, message);
   decode_data(request, message);
   decode_addresses(request, message, base);

   const unsigned data_B = request->count * request->component_B;
   const unsigned sources = lsc_op_num_data_values(request->opcode);
   if (message->src1_length * message->register_B < sources * data_B ||
       (message->dst_length && message->dst_length * message->register_B < data_B))
      eu_fault(thread, SIM_FAULT_INVALID, "LSC message 0x%08x lacks registers", message->desc);
}

INLINE void
check_local(const struct request *request, unsigned size_B)
{
   const uint32_t local_B = eu_walker(request->thread)->local_memory_B;
   foreach_lane(lane, request->mask) {
      const uint64_t address = request->addresses[lane];
      if (unlikely(address + size_B > local_B)) {
         eu_access_fault(request->thread, address,
                         "access of %u bytes at 0x%" PRIx64
                         " is outside its %u bytes of local memory",
                         size_B, address, local_B);
      }
   }
}

INLINE void
watch_local(const struct request *request, unsigned size_B, enum access access)
{
   struct port *port = eu_port(request->thread);
   if (unlikely(port->group_races))
      port_watch_local(port, request->mask, request->addresses, size_B, access);
}

/* Where each lane's bytes are in host memory. */
INLINE void
locate(const struct request *request, unsigned size_B, bool write, uint8_t **pointers)
{
   struct eu_thread *thread = request->thread;
   if (!request->local) {
      (write ? port_store_lanes : port_load_lanes)(eu_port(thread), request->mask,
                                                   request->addresses, size_B, pointers);
      return;
   }

   eu_counters(thread)->local_B += (uint64_t)size_B * util_bitcount(request->mask);
   uint8_t *memory = eu_local_memory(thread);
   uint64_t highest = 0;
   foreach_lane(lane, request->mask) {
      highest = MAX2(highest, request->addresses[lane]);
      pointers[lane] = memory + request->addresses[lane];
   }
   if (unlikely(highest + size_B > eu_walker(thread)->local_memory_B))
      check_local(request, size_B);
   watch_local(request, size_B, write ? ACCESS_STORE : ACCESS_LOAD);
}

/* The sizes are constants, so that each copy is one move. */
INLINE void
move_elements(const struct request *request, uint8_t *registers, uint8_t *const *pointers,
              bool store, unsigned count, unsigned element_B, unsigned slot_B)
{
   const size_t component_B = request->component_B;
   foreach_lane(lane, request->mask) {
      uint8_t *slot = registers + (size_t)lane * slot_B, *element = pointers[lane];
#pragma GCC unroll 4
      for (unsigned i = 0; i < count; i++, slot += component_B, element += element_B) {
         uint64_t value = 0;
         memcpy(&value, store ? slot : element, element_B);
         memcpy(store ? element : slot, &value, store ? element_B : slot_B);
      }
   }
}

INLINE void
transfer(const struct request *request, uint8_t *registers, bool store)
{
   uint8_t *pointers[MAX_LANES];
   const unsigned size_B = request->count * request->element_B;
   locate(request, size_B, store, pointers);

   if (request->component_B == request->element_B && !store)
      memcpy(registers, pointers[0], size_B);
   else if (request->element_B == 4 && request->count == 1)
      move_elements(request, registers, pointers, store, 1, 4, 4);
   else if (request->element_B == 4 && request->count == 2)
      move_elements(request, registers, pointers, store, 2, 4, 4);
   else if (request->element_B == 4 && request->count == 4)
      move_elements(request, registers, pointers, store, 4, 4, 4);
   else if (request->element_B == 4)
      move_elements(request, registers, pointers, store, request->count, 4, 4);
   else if (request->element_B == 8)
      move_elements(request, registers, pointers, store, request->count, 8, 8);
   else if (request->element_B == 2)
      move_elements(request, registers, pointers, store, request->count, 2, 4);
   else
      move_elements(request, registers, pointers, store, request->count, 1, 4);
}

INLINE uint64_t
read_slot(const struct request *request, const void *registers, unsigned index, unsigned lane)
{
   const uint8_t *slots = (const uint8_t *)registers + (size_t)index * request->component_B;
   return request->slot_B == 8 ? ((const any_u64 *)slots)[lane] : ((const any_u32 *)slots)[lane];
}

static void
update_one_by_one(const struct request *request, const struct eu_message *message, uint32_t mask,
                  uint64_t *results, bool *changed)
{
   struct eu_thread *thread = request->thread;
   const unsigned size_B = request->element_B, sources = lsc_op_num_data_values(request->opcode);
   foreach_lane(lane, mask) {
      const uint64_t address = request->addresses[lane];
      const uint64_t a = sources > 0 ? read_slot(request, message->src1, 0, lane) : 0;
      const uint64_t b = sources > 1 ? read_slot(request, message->src1, 1, lane) : 0;
      void *memory = request->local ? eu_local_memory(thread) + address
                                    : port_atomic(eu_port(thread), address, size_B);
      results[lane] = lsc_update(request->opcode, memory, size_B, a, b, changed);
   }
}

/* Returns whether it changed memory. */
static bool
run_atomic(const struct request *request, const struct eu_message *message)
{
   struct eu_thread *thread = request->thread;
   if (request->count != 1 || request->element_B == 1)
      refuse(thread, message);

   /* Lanes take effect in no promised order: here, from a random one round to it. */
   const unsigned first_lane = eu_random_below(thread, message->exec_size);
   uint64_t results[MAX_LANES];
   bool changed = false;

   if (request->local) {
      check_local(request, request->element_B);
      watch_local(request, request->element_B, ACCESS_ATOMIC);
      eu_counters(thread)->local_atomics += util_bitcount(request->mask);
   }

   if (request->local && request->element_B == 4) {
      const uint32_t *operands = message->src1;
      const struct lsc_local_update update = {
         eu_local_memory(thread),
         request->addresses,
         operands,
         operands + request->component_B / 4,
         results,
         first_lane,
      };
      lsc_update_local(request->opcode, &update, request->mask, &changed);
   } else {
      const uint32_t later = BITFIELD_MASK(first_lane);
      update_one_by_one(request, message, request->mask & ~later, results, &changed);
      update_one_by_one(request, message, request->mask & later, results, &changed);
   }

   foreach_lane(lane, message->dst_length ? request->mask : 0) {
      if (request->slot_B == 8)
         ((any_u64 *)message->dst)[lane] = results[lane];
      else
         ((any_u32 *)message->dst)[lane] = results[lane];
   }
   return changed;
}

/* Returns whether it may have changed memory. */
INLINE bool
execute(const struct request *request, const struct eu_message *message)
{
   if (request->opcode >= LSC_OP_ATOMIC_INC)
      return run_atomic(request, message);
   if (unlikely(message->unread_dwords) && request->component_B == request->element_B)
      eu_port(request->thread)->unused_dwords = message->unread_dwords;
   if (request->opcode >= LSC_OP_STORE)
      transfer(request, (uint8_t *)message->src1, true);
   else if (message->dst_length)
      transfer(request, message->dst, false);
   return request->opcode >= LSC_OP_STORE;
}

INLINE void
note(const struct request *request, bool changed)
{
   if (changed)
      eu_note_write(request->thread);
   else
      eu_note_read(request->thread, request->addresses[__builtin_ctz(request->mask)]);
}

/* Past the end of a buffer, an element reads as zero and is not written. */
static void
execute_clipped(struct request *request, const struct eu_message *message, uint64_t end)
{
   const unsigned count = request->count;
   bool changed = false;
   foreach_lane(lane, message->mask) {
      const uint64_t address = request->addresses[lane];
      request->mask = BITFIELD_BIT(lane);
      request->count = address < end ? MIN2((end - address) / request->element_B, count) : 0;
      if (request->count)
         changed |= execute(request, message);
      for (size_t i = request->count; i < count && message->dst_length; i++) {
         memset((uint8_t *)message->dst + i * request->component_B + (size_t)lane * request->slot_B,
                0, request->slot_B);
      }
   }
   note(request, changed);
}

static void
surface_message(struct eu_thread *thread, const struct eu_message *message)
{
   const uint32_t *state = lsc_surface_state(thread, message);
   const enum surface_type type = SURFACE_FIELD(state, SurfaceType);
   const uint64_t pitch_B = SURFACE_FIELD(state, SurfacePitch) + 1;
   const uint64_t entries = surface_entries(state);
   uint64_t base = SURFACE_FIELD(state, SurfaceBaseAddress) & ADDRESS_MASK;
   uint64_t size_B = type == SURFACE_NULL ? 0 : entries * pitch_B;

   if (type == SURFACE_SCRATCH) {
      const unsigned entry =
         eu_dss(thread) * sim_dss_threads(eu_platform(thread)) + eu_slot(thread);
      base += entry * pitch_B;
      size_B = entry < entries ? pitch_B : 0;
   } else if (type != SURFACE_BUFFER && type != SURFACE_NULL) {
      eu_fault(thread, SIM_FAULT_INVALID, "an untyped message names a surface of type %u", type);
   }

   struct request request;
   decode(&request, thread, message, base);
   uint64_t end = 0;
   foreach_lane(lane, request.mask)
      end = MAX2(end, request.addresses[lane] + (uint64_t)request.count * request.element_B);

   if (end <= base + size_B) {
      note(&request, execute(&request, message));
   } else if (type == SURFACE_SCRATCH) {
      eu_fault(thread, SIM_FAULT_ACCESS,
               "access up to byte %" PRIu64 " is outside its %" PRIu64 " bytes of scratch",
               end - base, size_B);
   } else {
      execute_clipped(&request, message, base + size_B);
   }
}

static void
flat_message(struct eu_thread *thread, const struct eu_message *message, uint64_t a32_base)
{
   struct request request;
   decode(&request, thread, message, a32_base);
   note(&request, execute(&request, message));
}

/* Into the addresses, and the data that follows them. */
INLINE const struct eu_message *
divide(struct eu_thread *thread, const struct eu_message *message, struct eu_divided_message *room)
{
   const unsigned address_B = LSC_FIELD(message, addr_size) == LSC_ADDR_SIZE_A64 ? 8 : 4;
   const unsigned addresses_B = message->exec_size * address_B;
   if (likely(!message->gathered && message->src0_length * message->register_B >= addresses_B))
      return message;

   message = eu_divide_payload(message, DIV_ROUND_UP(addresses_B, message->register_B), room);
   if (message->src0_length * message->register_B < addresses_B)
      eu_fault(thread, SIM_FAULT_INVALID, "LSC message 0x%08x lacks addresses", message->desc);
   return message;
}

/* A narrower scope leaves the L1 as it is. The source is LSC_FENCE.md of Intel's compiler. */
void
lsc_fence(struct eu_thread *thread, const struct eu_message *message)
{
   port_fence_group(eu_port(thread), SPACE_GLOBAL);
   if (lsc_fence_msg_desc_scope(&lsc_device, message->desc) < LSC_FENCE_TILE)
      return;

   const enum lsc_flush_type type = lsc_fence_msg_desc_flush_type(&lsc_device, message->desc);
   if (type == LSC_FLUSH_TYPE_DISCARD)
      eu_unimplemented(thread, "a fence that discards writes");
   port_fence(eu_port(thread), type == LSC_FLUSH_TYPE_EVICT || type == LSC_FLUSH_TYPE_CLEAN,
              type == LSC_FLUSH_TYPE_EVICT || type == LSC_FLUSH_TYPE_INVALIDATE);
   eu_linger_at_fence(thread);
}

void
lsc_global_message(struct eu_thread *thread, const struct eu_message *message)
{
   struct eu_divided_message room;
   if (unlikely(lsc_cache_control(message)))
      eu_port(thread)->skips_l1 = lsc_skips_l1(message);

   if (LSC_FIELD(message, opcode) == LSC_OP_FENCE) {
      lsc_fence(thread, message);
   } else if (LSC_FIELD(message, addr_type) == LSC_ADDR_SURFTYPE_FLAT) {
      flat_message(thread, divide(thread, message, &room), eu_walker(thread)->state.general_base);
   } else {
      surface_message(thread, divide(thread, message, &room));
   }
}

void
lsc_local_message(struct eu_thread *thread, const struct eu_message *message)
{
   struct eu_divided_message room;
   if (LSC_FIELD(message, opcode) == LSC_OP_FENCE)
      port_fence_group(eu_port(thread), SPACE_LOCAL);
   else
      flat_message(thread, divide(thread, message, &room), 0);
}
