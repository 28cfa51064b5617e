/* SPDX-License-Identifier: MIT */

/* A software Xe GPU: map memory, execute batches, read faults and counters.
 * One host thread at a time may call into a GPU. See docs/model.md.
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sim_executor;
struct sim_gpu;
struct sim_platform;

/* What becomes of an access that races with another; see docs/model.md. */
enum sim_races {
   SIM_RACES_DEFAULT, /* as $GRL_MODEL_RACES says: "ignore" if it is unset, "warn" or "fault" */
   SIM_RACES_IGNORE,
   SIM_RACES_WARN, /* on standard error, once for each instruction */
   SIM_RACES_FAULT,
};

/* Zero is the default of each. */
struct sim_options {
   /* Shuffles whatever the batch leaves unordered. */
   uint64_t seed;

   /* Host threads; by default $GRL_MODEL_THREADS, or one a core. With one, a
    * seed always gives the same run.
    */
   unsigned threads;

   /* Without a platform, picks the first that has this one: 125, 200 or 300. */
   unsigned verx10;

   /* As on all chips but DG2, the streamer sees kernels' writes only after a
    * data cache flush. A platform that is given sets it if it must.
    */
   bool incoherent_streamer;

   /* Starts a walker's groups by rising ID, with none of another walker between. For
    * shaders that wait for a group with a lower ID, or for one of the next few.
    */
   bool ordered_groups;

   /* Uses no AVX2, even if the CPU has it. */
   bool portable_lanes;

   /* Past these, a loop is reported as a hang: commands in one batch, and
    * instructions on one host thread while no EU thread ends.
    */
   uint64_t max_commands;
   uint64_t max_thread_instructions;

   /* Runs walkers in place of the EU interpreter; see sim_executor.h. */
   struct sim_executor *executor;

   /* The chip; see sim_platform.h. By default DG2. */
   const struct sim_platform *platform;

   enum sim_races races;
};

/* NULL if out of memory, or, with a message, for another verx10 or a bad $GRL_MODEL_RACES. */
struct sim_gpu *sim_create(const struct sim_options *options);
void sim_destroy(struct sim_gpu *gpu);

struct sim_buffer {
   const char *name; /* copied */
   uint64_t address; /* cut to 48 bits */
   uint64_t size_B;  /* exact: the next byte is a fault */
   void *map;        /* the caller's; NULL if the executor holds the bytes */
   bool read_only;
   bool capture; /* in error states */

   /* Whole 4 KiB pages of a sparse resource: an access may run on into the next buffer.
    * With no map, reads give zero and writes are dropped.
    */
   bool sparse;
};

/* False if it is empty, overlaps another buffer, is sparse in part of a page, or memory ran out. */
bool sim_map(struct sim_gpu *gpu, const struct sim_buffer *buffer);
void sim_unmap(struct sim_gpu *gpu, uint64_t address);

/* Buffers by rising address, and NULL past the last. Like sim_find_buffer()'s,
 * the result lasts until that buffer is unmapped.
 */
const struct sim_buffer *sim_get_buffer(const struct sim_gpu *gpu, unsigned index);
const struct sim_buffer *sim_find_buffer(const struct sim_gpu *gpu, uint64_t address);

struct sim_counters {
   /* By kernel, and in total. */
   uint64_t walkers; /* not those that a predicate skipped */
   uint64_t groups;
   uint64_t threads;
   uint64_t eu_instructions;
   uint64_t eu_lanes; /* the sum of those instructions' execution sizes */
   uint64_t messages;
   uint64_t read_B; /* global memory and scratch */
   uint64_t written_B;
   uint64_t atomics; /* by lane */
   uint64_t local_B; /* read or written */
   uint64_t local_atomics;
   uint64_t barriers; /* by thread */
   uint64_t rays;
   uint64_t ray_blocks; /* of 64 bytes, fetched by the ray unit */

   /* A kernel is charged for those that follow its walker. */
   uint64_t stalls; /* PIPE_CONTROLs that stall the streamer */
   uint64_t semaphore_waits;

   /* In total only. */
   uint64_t commands;
   uint64_t maths;      /* MI_MATH */
   uint64_t predicates; /* MI_PREDICATE */
   uint64_t backward_jumps;

   /* By kernel, and in total: the instructions of rounds of a loop that changed neither
    * registers nor memory. No other counter has those rounds.
    */
   uint64_t polling_instructions;

   /* Those stalls that flush L3 too. */
   uint64_t l3_flushes;

   /* Fences that empty an L1, by thread. */
   uint64_t l1_evictions;

   /* Walkers after which the streamer loads a register from memory before the next. */
   uint64_t read_backs;

   /* Only after sim_enable_profile(). */
   uint64_t l1_misses;        /* lines that loads fetch */
   uint64_t l3_B;             /* between the L1s and L3, either way */
   uint64_t l1_evicted_lines; /* by those fences */
};

struct sim_kernel {
   const char *name; /* its address in hexadecimal, unless it was given one */
   uint64_t address; /* the instruction base plus the kernel start pointer */
   void *data;       /* the caller's, for its executor */
   struct sim_counters counters;
   const char *lines; /* or NULL; see sim_set_kernel_lines() */
};

/* The name is copied. False if out of memory. */
bool sim_name_kernel(struct sim_gpu *gpu, uint64_t address, const char *name, void *data);

/* Faults and profiles then name source lines. Each line of the text, which must last, is an
 * offset in decimal, a space, and the place of the code from there on, such as
 * "box.h:12 < leaves.cl:130". Offsets rise. False if out of memory.
 */
bool sim_set_kernel_lines(struct sim_gpu *gpu, uint64_t address, const char *lines);

/* Kernels in the order that they were named or first run, and NULL past the last. */
const struct sim_kernel *sim_get_kernel(const struct sim_gpu *gpu, unsigned index);

/* Counters add up over batches until they are reset. */
struct sim_counters sim_total_counters(const struct sim_gpu *gpu);
void sim_reset_counters(struct sim_gpu *gpu);

/* Later batches also count the L1s' traffic and each line's instructions, which takes longer.
 * False if out of memory.
 */
bool sim_enable_profile(struct sim_gpu *gpu);

struct sim_line_count {
   char line[64];         /* the first word of a place */
   uint64_t instructions; /* polling included */
};

/* A counter for each of the kernel's lines that ran, the highest first, and then one of 0.
 * The caller frees them. NULL if out of memory.
 */
struct sim_line_count *sim_count_lines(const struct sim_gpu *gpu, const struct sim_kernel *kernel);

enum sim_fault_kind {
   SIM_FAULT_ACCESS,        /* outside every buffer, misaligned, or a write to a read-only one */
   SIM_FAULT_MISSING_FLUSH, /* a read of what may still lie in the writer's cache */
   SIM_FAULT_INVALID,       /* a command or instruction that breaks the hardware's rules */
   SIM_FAULT_UNIMPLEMENTED,
   SIM_FAULT_HOST,  /* out of memory, or the executor failed */
   SIM_HANG_WAIT,   /* a semaphore that nothing is left to satisfy */
   SIM_HANG_BATCH,  /* the streamer loops */
   SIM_HANG_KERNEL, /* a thread loops, or a barrier cannot complete */
   SIM_FAULT_RACE,  /* a wait or a fence is missing between two accesses */
};

/* MI_SEMAPHORE_WAIT's encoding: the wait ends when "found OP wanted". */
enum sim_comparison {
   SIM_GREATER,
   SIM_GREATER_OR_EQUAL,
   SIM_LESS,
   SIM_LESS_OR_EQUAL,
   SIM_EQUAL,
   SIM_NOT_EQUAL,
};

struct sim_registers {
   uint64_t gpr[16];
   uint32_t dispatch_dim[3];
   uint64_t predicate_source[2];
   uint32_t predicate_result;
};

struct sim_fault {
   enum sim_fault_kind kind;
   char message[1024]; /* one line, which names the kernel or the command */

   uint64_t batch_address;
   uint64_t command_address; /* where the streamer stands */
   struct sim_registers registers;

   /* If a kernel is at fault; NULL and 0 otherwise. */
   const char *kernel;
   uint64_t walker_address;
   uint32_t instruction_offset;

   /* What was accessed, or waited on. */
   uint64_t address;

   /* For SIM_HANG_WAIT. */
   enum sim_comparison comparison;
   uint32_t wanted, found;

   /* Of the code at fault: the kernel, or a shader that it spawned. */
   uint64_t shader_address;

   /* The instruction at fault among its neighbours, a line each; or empty. */
   char listing[4096];
};

enum sim_engine {
   SIM_ENGINE_COMPUTE,
   SIM_ENGINE_RENDER, /* to which the limit on asynchronous threads does not apply */
};

/* For the batches that follow. At first it is a compute engine. */
void sim_set_engine(struct sim_gpu *gpu, enum sim_engine engine);

/* Runs a batch and all its walkers to the end. Returns NULL, or the fault, which
 * lasts until the next batch. Registers and state carry over to that batch.
 */
const struct sim_fault *sim_execute(struct sim_gpu *gpu, uint64_t batch_address);

struct sim_registers *sim_registers(struct sim_gpu *gpu);
