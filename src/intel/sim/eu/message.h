/* SPDX-License-Identifier: MIT */

/* What a shared function sees of the EU thread that sends it a message.
 *
 * A work-group has a dual subslice (DSS) to itself, with the threads that it
 * spawns. One host thread runs them all, so only memory is shared with others.
 */

#pragma once

#include <string.h>

#include "memory/port.h"
#include "sim_executor.h"
#include "sim_platform.h"

/* All exceptions masked, rounding to nearest, denormals kept. */
#define HOST_FLOAT_MODE 0x1f80

struct eu_thread;

/* A SEND, with its descriptors resolved. It completes at once. */
struct eu_message {
   uint32_t sfid;
   uint32_t desc;
   uint32_t ex_desc;
   bool ex_bso; /* ex_desc is all a bindless surface's offset */
   bool eot;    /* the EU ends the thread afterwards */

   /* What the instruction holds beside an ex_desc that is in a register. */
   uint32_t ex_desc_immediate;

   uint32_t exec_size;
   uint32_t first_lane; /* of the thread's lanes */
   uint32_t mask;       /* enabled channels; bit 0 is first_lane. Never 0 */

   /* Lengths are in registers. The destination may overlap the sources. */
   const void *src0, *src1;
   void *dst;
   uint32_t src0_length, src1_length, dst_length;
   uint32_t register_B;

   bool gathered; /* all of the payload is in src0 */

   uint64_t unread_dwords; /* of the reply, as far as that is known */
};

/* Copies both sources, one after the other. Returns their size, or 0 if there is no room. */
static inline size_t
eu_join_payload(const struct eu_message *message, void *payload, size_t room_B)
{
   const size_t first_B = (size_t)message->src0_length * message->register_B;
   const size_t second_B = (size_t)message->src1_length * message->register_B;
   if (first_B + second_B > room_B)
      return 0;
   memcpy(payload, message->src0, first_B);
   memcpy((uint8_t *)payload + first_B, message->src1, second_B);
   return first_B + second_B;
}

/* A message with room for a copy of its payload. */
struct eu_divided_message {
   struct eu_message message;
   _Alignas(8) uint8_t payload[(15 + 31) * 64];
};

/* The two sources are one payload, which a compiler may cut elsewhere, or gather. Returns the
 * message with a first source of that length, if the payload has so much.
 */
static inline const struct eu_message *
eu_divide_payload(const struct eu_message *message, unsigned src0_length,
                  struct eu_divided_message *room)
{
   const unsigned length = message->src0_length + message->src1_length;
   if (likely(!message->gathered && message->src0_length >= src0_length) || length < src0_length)
      return message;

   eu_join_payload(message, room->payload, sizeof(room->payload));
   room->message = *message;
   room->message.src0 = room->payload;
   room->message.src1 = room->payload + (size_t)src0_length * message->register_B;
   room->message.src0_length = src0_length;
   room->message.src1_length = length - src0_length;
   return &room->message;
}

/* Ends the batch. The kernel's name and the instruction are added to the message. */
_Noreturn void eu_fault(struct eu_thread *thread, enum sim_fault_kind kind, const char *format, ...)
   PRINTFLIKE(3, 4);

/* SIM_FAULT_ACCESS, at that address. */
_Noreturn void eu_access_fault(struct eu_thread *thread, uint64_t address, const char *format, ...)
   PRINTFLIKE(3, 4);

/* The format names the thing that the model lacks. */
#define eu_unimplemented(thread, format, ...) \
   eu_fault(thread, SIM_FAULT_UNIMPLEMENTED, format " is not implemented", ##__VA_ARGS__)

struct port *eu_port(struct eu_thread *thread);

/* As many bytes as the walker asks for. */
uint8_t *eu_local_memory(struct eu_thread *thread);

/* For what the hardware leaves unordered. */
uint32_t eu_random_below(struct eu_thread *thread, uint32_t limit);

/* For finding threads that poll: once the reply is written, the address of any one lane.
 * An atomic that changes nothing is a read.
 */
void eu_note_read(struct eu_thread *thread, uint64_t address);
void eu_note_write(struct eu_thread *thread);

/* After a fence at device scope. It may end the turn. */
void eu_linger_at_fence(struct eu_thread *thread);

const struct sim_platform *eu_platform(const struct eu_thread *thread);
const struct sim_walker *eu_walker(const struct eu_thread *thread);
struct sim_counters *eu_counters(struct eu_thread *thread);

/* What sr0 tells the thread: its DSS, and its place there (EU x threads of an EU + thread). */
unsigned eu_dss(const struct eu_thread *thread);
unsigned eu_slot(const struct eu_thread *thread);

/* Queues a thread on the parent's DSS, and returns its registers for the caller
 * to put the payload in. They are zero but for the thread's number in the low
 * bits of g0.5, which is added when it starts. The parent's group and walker end
 * only after it. The kernel's address includes the instruction base.
 */
uint8_t *eu_spawn(struct eu_thread *parent, uint64_t kernel_address, unsigned registers,
                  uint32_t lane_mask);

typedef void eu_shared_function(struct eu_thread *thread, const struct eu_message *message);

#define EU_SFID_COUNT 16

struct eu_unit {
   eu_shared_function *receive;

   /* If not, it runs in the host's float mode, whatever the thread's, and counts as a write. */
   bool only_moves_bits;
};
