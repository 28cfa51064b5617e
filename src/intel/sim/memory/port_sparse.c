/* SPDX-License-Identifier: MIT */

/* The port's accesses while sparse addresses are in use. */

#include "port.h"

#include <inttypes.h>

#include "base/fault.h"
#include "memory.h"

/* The LSC's largest: 64 qwords. */
#define MAX_ACCESS_B 512

/* An access that runs from one tile into the next. */
struct split {
   _Alignas(64) uint8_t bytes[MAX_ACCESS_B];
   uint8_t *destinations[2]; /* of a store */
   uint32_t sizes_B[2];
};

/* A message starts and ends on one host thread. */
static _Thread_local struct split splits[MAX_LANES];

_Noreturn static void
refuse(struct port *port, enum sim_fault_kind kind, uint64_t address, uint32_t size_B,
       const char *reason)
{
   struct sim_fault why = {.kind = kind, .address = address};
   fault_print(&why, "access of %u bytes at 0x%" PRIx64 " %s", size_B, address, reason);
   port->refuse(port, port->instruction, &why);
   abort();
}

static struct piece
first_piece(struct port *port, uint64_t address, uint32_t size_B)
{
   struct piece piece;
   const char *error =
      sparse_translate(&port->memory->buffers, &port->memory->trtt, address, size_B, &piece);
   if (error)
      refuse(port, SIM_FAULT_ACCESS, address, size_B, error);
   return piece;
}

/* Reads give zero, and writes are dropped. */
static void *
null_bytes(uint32_t size_B, enum access access)
{
   static _Alignas(64) uint8_t zeros[MAX_ACCESS_B];
   static _Thread_local _Alignas(64) uint8_t dropped[MAX_ACCESS_B];
   return access == ACCESS_LOAD ? zeros : memset(dropped, 0, size_B);
}

/* Each piece is an access of its own. A store's bytes follow at the end of the message. */
static void *
split_access(struct port *port, uint64_t address, uint32_t size_B, enum access access)
{
   if (port->split_count == ARRAY_SIZE(splits) || access == ACCESS_ATOMIC)
      refuse(port, SIM_FAULT_UNIMPLEMENTED, address, size_B, "cannot be split between tiles");

   struct split *split = &splits[port->split_count++];
   for (uint32_t i = 0, done_B = 0; i < ARRAY_SIZE(split->sizes_B); done_B += split->sizes_B[i++]) {
      const uint32_t piece_B = first_piece(port, address + done_B, size_B - done_B).size_B;
      split->sizes_B[i] = piece_B;
      split->destinations[i] =
         access == ACCESS_LOAD ? NULL : port_store(port, address + done_B, piece_B);
      memcpy(split->bytes + done_B,
             access == ACCESS_LOAD ? port_fetch(port, address + done_B, piece_B)
                                   : split->destinations[i],
             piece_B);
   }
   return split->bytes;
}

void *
port_translate(struct port *port, uint64_t *address, uint32_t size_B, enum access access)
{
   const struct piece piece = first_piece(port, *address, size_B);
   if (piece.size_B == size_B && !piece.is_null) {
      *address = piece.address;
      return NULL;
   }

   if (size_B > MAX_ACCESS_B)
      refuse(port, SIM_FAULT_UNIMPLEMENTED, *address, size_B, "is too large for sparse memory");
   return piece.size_B == size_B ? null_bytes(size_B, access)
                                 : split_access(port, *address, size_B, access);
}

uint32_t
port_translate_lanes(struct port *port, uint32_t mask, const uint64_t *addresses, uint32_t size_B,
                     enum access access, uint64_t *translated, uint8_t **pointers)
{
   foreach_lane(lane, mask) {
      translated[lane] = addresses[lane];
      pointers[lane] = port_translate(port, &translated[lane], size_B, access);
      if (pointers[lane])
         mask &= ~BITFIELD_BIT(lane);
   }
   return mask;
}

void
port_end_splits(struct port *port)
{
   for (const struct split *split = splits; port->split_count; split++, port->split_count--) {
      if (split->destinations[0]) {
         memcpy(split->destinations[0], split->bytes, split->sizes_B[0]);
         memcpy(split->destinations[1], split->bytes + split->sizes_B[0], split->sizes_B[1]);
      }
   }
}
