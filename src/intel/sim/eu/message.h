/* SPDX-License-Identifier: MIT */

/* What a shared function sees of the EU thread that sends it a message.
 *
 * A work-group has a dual subslice (DSS) to itself, with the threads that it
 * spawns. One host thread runs them all, so only memory is shared with others.
 */

#pragma once

#include "sim_executor.h"
#include "util/macros.h"

#define EU_REG_B       32
#define EU_REG_COUNT   128
#define EU_DSS_COUNT   32
#define EU_DSS_THREADS 128 /* 16 EUs of 8 */

struct eu_thread;

/* A SEND, with its descriptors resolved. It completes at once. */
struct eu_message {
   uint32_t sfid;
   uint32_t desc;
   uint32_t ex_desc;
   bool ex_bso; /* ex_desc is all a bindless surface's offset */
   bool eot;    /* the EU ends the thread afterwards */

   uint32_t exec_size;
   uint32_t first_lane; /* of the thread's lanes */
   uint32_t mask;       /* enabled channels; bit 0 is first_lane. Never 0 */

   /* Lengths are in registers. The destination may overlap the sources. */
   const void *src0, *src1;
   void *dst;
   uint32_t src0_length, src1_length, dst_length;
};

/* Ends the batch. The kernel's name and the instruction are added to the message. */
_Noreturn void eu_fault(struct eu_thread *thread, enum sim_fault_kind kind, const char *format, ...)
   PRINTFLIKE(3, 4);

/* Host pointers to global memory, checked and counted. Anything amiss is a fault. */
const void *eu_read(struct eu_thread *thread, uint64_t address, uint32_t size_B);
void *eu_write(struct eu_thread *thread, uint64_t address, uint32_t size_B);
void *eu_atomic(struct eu_thread *thread, uint64_t address, uint32_t size_B);

/* Like eu_read(), for state and the ray unit: not counted in read_B. */
const void *eu_fetch(struct eu_thread *thread, uint64_t address, uint32_t size_B);

const struct sim_walker *eu_walker(const struct eu_thread *thread);
struct sim_counters *eu_counters(struct eu_thread *thread);

/* What sr0 tells the thread: its DSS, and its place there (8 * EU + thread). */
unsigned eu_dss(const struct eu_thread *thread);
unsigned eu_slot(const struct eu_thread *thread);

/* Queues a thread on the parent's DSS, and returns its registers for the caller
 * to put the payload in. They are zero but for the thread's number in the low
 * bits of g0.5, which is added when it starts. The parent's group and walker end
 * only after it. The kernel's address includes the instruction base.
 */
uint32_t *eu_spawn(struct eu_thread *parent, uint64_t kernel_address, unsigned simd_width,
                   uint32_t lane_mask);

/* The shared functions, by SFID. send.c holds the table. */
typedef void eu_shared_function(struct eu_thread *thread, const struct eu_message *message);

/* Untyped global and local memory, with buffer surfaces and scratch. */
eu_shared_function lsc_global_message;
eu_shared_function lsc_local_message;

/* The RENDER_SURFACE_STATE that an LSC message names: BTI, SS or BSS. */
const uint32_t *lsc_surface_state(struct eu_thread *thread, const struct eu_message *message);

/* The RENDER_SURFACE_STATE at an index of the walker's binding table. */
const uint32_t *eu_bound_surface_state(struct eu_thread *thread, unsigned index);

/* Applies an LSC_OP_ATOMIC_* to 2, 4 or 8 bytes, and returns their old value. */
uint64_t lsc_atomic(struct eu_thread *thread, unsigned opcode, void *memory, unsigned size_B,
                    uint64_t a, uint64_t b);
