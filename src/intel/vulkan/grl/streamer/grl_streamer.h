/* SPDX-License-Identifier: MIT */

/* What the C that grlc generates calls to record commands for the command
 * streamer, on any generation. Immediates and ALU operations are held back, so
 * that neighbours share one command.
 */

#pragma once

#include "grl_registry.h"

/* Of sixteen. anv_private.h reserves the last three, up to ANV_PREDICATE_RESULT_REG. */
#define GRL_CS_GPR_COUNT 13

/* Registers' offsets: _MI_BUILDER_GPR_BASE in mi_builder.h, and anv's GPGPU_DISPATCHDIMX. */
#define GRL_CS_GPR_BASE       0x2600
#define GRL_CS_DIMENSION_BASE 0x2500

enum grl_cs_kind {
   GRL_CS_NONE,
   GRL_CS_HOST,
   GRL_CS_REGISTER,
   GRL_CS_MEMORY,
   GRL_CS_BYTES,
};

struct grl_cs_value {
   enum grl_cs_kind kind;
   uint32_t size_B;
   union {
      uint64_t bits; /* the number, the register's offset or the address */
      const void *bytes;
   };
};

static inline struct grl_cs_value
grl_cs_none(void)
{
   return (struct grl_cs_value){GRL_CS_NONE, 0, {0}};
}

static inline struct grl_cs_value
grl_cs_host(uint64_t number)
{
   return (struct grl_cs_value){GRL_CS_HOST, 8, {number}};
}

static inline struct grl_cs_value
grl_cs_bytes(const void *bytes, uint32_t size_B)
{
   return (struct grl_cs_value){GRL_CS_BYTES, size_B, {.bytes = bytes}};
}

static inline struct grl_cs_value
grl_cs_register(uint32_t offset, uint32_t size_B)
{
   return (struct grl_cs_value){GRL_CS_REGISTER, size_B, {offset}};
}

#define grl_cs_gpr(n)          grl_cs_register(GRL_CS_GPR_BASE + 8 * (n), 8)
#define grl_cs_low(n)          grl_cs_register(GRL_CS_GPR_BASE + 8 * (n), 4)
#define grl_cs_high(n)         grl_cs_register(GRL_CS_GPR_BASE + 8 * (n) + 4, 4)
#define grl_cs_dimension(axis) grl_cs_register(GRL_CS_DIMENSION_BASE + 4 * (axis), 4)

enum grl_cs_operator {
   /* The comparisons, in MI_SEMAPHORE_WAIT's order. */
   GRL_CS_GT,
   GRL_CS_GE,
   GRL_CS_LT,
   GRL_CS_LE,
   GRL_CS_EQ,
   GRL_CS_NE,

   GRL_CS_ADD,
   GRL_CS_SUB,
   GRL_CS_AND,
   GRL_CS_OR,
   GRL_CS_XOR,
   GRL_CS_SHL,
   GRL_CS_SHR,

   /* By a host value. */
   GRL_CS_MUL,
   GRL_CS_DIV,

   /* At the address in the first operand. */
   GRL_CS_LOAD,
   GRL_CS_STORE,
};

enum grl_cs_atomic {
   GRL_CS_ATOMIC_AND,
   GRL_CS_ATOMIC_OR,
   GRL_CS_ATOMIC_XOR,
   GRL_CS_ATOMIC_MOVE,
   GRL_CS_ATOMIC_INC,
   GRL_CS_ATOMIC_DEC,
   GRL_CS_ATOMIC_ADD,
   GRL_CS_ATOMIC_SUB,
   GRL_CS_ATOMIC_IMAX,
   GRL_CS_ATOMIC_IMIN,
   GRL_CS_ATOMIC_UMAX,
   GRL_CS_ATOMIC_UMIN,
};

/* One operation of the ALU, on the numbers of GPRs or on these two. */
#define GRL_CS_ZERO 16
#define GRL_CS_ONES 17

struct grl_cs_step {
   uint8_t op;
   uint8_t result, a, b;
};

struct grl_cs_immediate {
   uint32_t offset, value;
};

#define GRL_CS_MAX_COMMAND_DWORDS 257

struct grl_cs {
   struct grl_batch *batch;
   const struct grl_cs_packer *packer;
   uint32_t file;

   /* Held back: one MI_LOAD_REGISTER_IMM, then one MI_MATH. */
   struct grl_cs_immediate immediates[32];
   unsigned immediate_count;
   struct grl_cs_step steps[60];
   unsigned step_count;
   uint32_t gprs_in_steps;

   /* Of the GPRs' halves, those whose value is known here. */
   uint32_t known_halves;
   uint32_t halves[2 * GRL_CS_GPR_COUNT];

   /* A store may not have landed. Never so across a jump or a label. */
   bool needs_fence;

   /* Takes the commands once the batch is out of memory. */
   uint32_t discarded[GRL_CS_MAX_COMMAND_DWORDS];
};

struct grl_cs_label {
   uint64_t address;    /* 0 until it is placed */
   uint32_t *last_jump; /* until then, jumps to it form a list */
};

struct grl_cs_launch {
   const struct grl_kernel *kernel; /* one for each platform */
   bool indirect;
   uint64_t groups[3];
   bool reads_group_counts;
   bool predicated;
   uint64_t post_sync_address;
   uint64_t post_sync_value;
   bool post_sync_timestamp;
   unsigned argument_count;
   const struct grl_cs_value *arguments;
};

void grl_cs_begin(struct grl_cs *cs, struct grl_batch *batch, uint32_t file);
void grl_cs_end(struct grl_cs *cs);
void grl_cs_line(struct grl_cs *cs, unsigned line);

/* A narrow value is extended with zeros, and a wide one is cut. */
void grl_cs_move(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value from);

/* The result is a whole GPR. Those in the mask may be overwritten. */
void grl_cs_alu(struct grl_cs *cs, enum grl_cs_operator op, struct grl_cs_value result,
                struct grl_cs_value a, struct grl_cs_value b, uint32_t spare_gprs);

/* If the address is a GPR, so is the data. */
void grl_cs_load(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value address,
                 uint32_t size_B);
void grl_cs_store(struct grl_cs *cs, struct grl_cs_value address, struct grl_cs_value from,
                  uint32_t size_B);

/* A load and a store, at two of the host's addresses. */
void grl_cs_copy(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value from,
                 uint32_t size_B);

void grl_cs_store_timestamp(struct grl_cs *cs, uint64_t address);

/* The result is GPR 4 or none; the operand is GPR 0 or a host value. */
void grl_cs_atomic(struct grl_cs *cs, enum grl_cs_atomic op, struct grl_cs_value result,
                   uint64_t address, struct grl_cs_value operand, uint32_t size_B);

/* Waits for the streamer's own stores. */
void grl_cs_fence(struct grl_cs *cs);

void grl_cs_label(struct grl_cs *cs, struct grl_cs_label *label);

/* Jumps if bit 0 of the condition is set, or if there is none. */
void grl_cs_jump(struct grl_cs *cs, struct grl_cs_label *label, struct grl_cs_value condition);

/* A predicated dispatch will run unless the condition is 0. */
void grl_cs_predicate(struct grl_cs *cs, struct grl_cs_value condition);
void grl_cs_dispatch(struct grl_cs *cs, const struct grl_cs_launch *launch);

void grl_cs_wait_until(struct grl_cs *cs, uint64_t address, enum grl_cs_operator comparison,
                       uint32_t value);
void grl_cs_wait_idle(struct grl_cs *cs, enum grl_flush flush);

/* As grl_cs_wait_until(), for a value that a post-sync writes. The streamer may
 * use the kernel's memory only after the second call.
 */
void grl_cs_wait_for_post_sync(struct grl_cs *cs, uint64_t address, enum grl_cs_operator comparison,
                               uint32_t value);
void grl_cs_flush_after_post_sync(struct grl_cs *cs);

/* Host arithmetic is defined for all operands, and agrees with the streamer's. */

static inline uint64_t
grl_host_bool(bool holds)
{
   return holds;
}

static inline uint64_t
grl_host_div(uint64_t a, uint64_t b)
{
   return b ? a / b : 0;
}

static inline uint64_t
grl_host_mod(uint64_t a, uint64_t b)
{
   return b ? a % b : a;
}

static inline uint64_t
grl_host_shl(uint64_t a, uint64_t count)
{
   return a << count % 64;
}

static inline uint64_t
grl_host_shr(uint64_t a, uint64_t count)
{
   return a >> count % 64;
}

/* The kernel compiler reports a struct's size without its tail padding. */
#define GRL_HAS_SIZE(value, size_B) \
   (sizeof(value) >= (size_B) && sizeof(value) < (size_B) + __alignof__(value))
