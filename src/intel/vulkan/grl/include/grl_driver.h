/* SPDX-License-Identifier: MIT */

/* All that GRL asks of its driver. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct brw_kernel;
struct grl_batch;
struct intel_device_info;

/* The start of every argument block. */
struct grl_system_values {
   uint32_t group_counts[3];
   uint32_t unused[5];
};

struct grl_kernel_argument {
   uint16_t offset_B; /* in the argument block */
   uint16_t size_B;   /* a struct's may lack its tail padding */
};

/* The dword at offset_B of the code is (the code's address + target_B) >> shift. */
struct grl_kernel_relocation {
   uint32_t offset_B;
   uint32_t target_B;
   uint32_t shift;
};

/* A kernel, compiled for one platform. Its address identifies it. */
struct grl_kernel {
   const char *name;   /* the entry point */
   const char *source; /* the name of its .cl file */
   const char *sha1;

   /* The same kernel in Mesa 25.0's form, if its intel_clc compiled it. GRL does not read this. */
   const struct brw_kernel *binary;

   /* Instructions, which start at start_B, and then constants. */
   const void *code;
   uint32_t code_B;
   uint32_t start_B;

   uint32_t lanes; /* of a thread */
   uint32_t group_size[3];
   uint32_t registers;
   uint32_t shared_B;  /* a group's local memory */
   uint32_t scratch_B; /* a thread's */
   bool uses_barrier;

   const struct grl_kernel_argument *arguments;
   uint32_t argument_count;
   const struct grl_kernel_relocation *relocations;
   uint32_t relocation_count;

   /* NULL unless this is a debug build. A line of text wherever the source's line changes: the
    * offset from start_B, and a place such as "box.h:12 < leaves.cl:130".
    */
   const char *lines;
};

/* Copies the code_B bytes of a kernel's code, relocated to run at a GPU address. */
void grl_copy_kernel(const struct grl_kernel *kernel, void *destination, uint64_t address);

/* Whether kernels were compiled for this device. Nothing can be recorded otherwise. */
bool grl_supports_device(const struct intel_device_info *devinfo);

/* Each kernel of the program, for one device; NULL past the last. */
const struct grl_kernel *grl_get_kernel(const struct intel_device_info *devinfo, unsigned index);

/* The most scratch memory that a thread of one of them needs. */
uint32_t grl_max_scratch_B(const struct intel_device_info *devinfo);

/* A MOCS whose writes the command streamer sees without a flush of L3. */
uint32_t grl_uncached_mocs(const struct intel_device_info *devinfo);

struct grl_allocation {
   uint64_t address; /* 64-byte aligned; 0 if out of memory */
   void *map;        /* NULL for GRL_MEMORY_KERNEL */
};

enum grl_memory {
   /* Only the command streamer and post-sync writes touch it. */
   GRL_MEMORY_STREAMER,
   /* The CPU fills it while recording, and the GPU only reads it. */
   GRL_MEMORY_TABLE,
   /* Kernels write it. Its first content is undefined. */
   GRL_MEMORY_KERNEL,
   /* A kernel's argument block, which lies in general state. */
   GRL_MEMORY_ARGUMENTS,
};

struct grl_dispatch {
   const struct grl_kernel *kernel;

   /* Filled in: the system values, then the arguments. */
   struct grl_allocation arguments;
   uint32_t arguments_B;

   /* If indirect, the counts are in the dispatch dimension registers. */
   bool indirect;
   uint32_t groups[3];

   /* Skipped unless MI_PREDICATE's result is set. */
   bool predicated;

   /* If the address is not 0, the 8 bytes there are written once all groups are
    * done and their writes have left the data port's caches.
    */
   uint64_t post_sync_address;
   uint64_t post_sync_value;
   bool post_sync_timestamp;
};

enum grl_flush {
   /* Waits for all kernels, whose writes later kernels then see. */
   GRL_FLUSH_FOR_KERNELS,
   /* The command streamer sees them too, where it is not coherent with L3. */
   GRL_FLUSH_FOR_STREAMER,
};

/* A metakernel jumps, so no hook but begin() may emit state lazily. */
struct grl_driver {
   /* Readies the pipeline for kernels and applies pending flushes. Called at
    * the start of each metakernel.
    */
   void (*begin)(struct grl_batch *batch);

   /* Contiguous dwords in the batch, or NULL if out of memory. */
   uint32_t *(*emit)(struct grl_batch *batch, unsigned dwords);

   /* The GPU address of a place that emit() has just returned. */
   uint64_t (*address)(struct grl_batch *batch, const uint32_t *location);

   /* Memory that lives as long as the batch. */
   struct grl_allocation (*allocate)(struct grl_batch *batch, enum grl_memory memory,
                                     uint64_t size_B);

   void (*dispatch)(struct grl_batch *batch, const struct grl_dispatch *dispatch);
   void (*flush)(struct grl_batch *batch, enum grl_flush flush);
};

enum grl_debug {
   /* Stall after every dispatch, and flush and invalidate all caches there. */
   GRL_DEBUG_SAFE_WAITS = 1 << 0,
   /* Mark commands with their place in the .grl source. */
   GRL_DEBUG_SOURCE_LINES = 1 << 1,
   /* Override the flags. The fast builder still leaves up to 512 primitives to the SAH builder. */
   GRL_DEBUG_FORCE_SAH = 1 << 2,
   GRL_DEBUG_FORCE_FAST = 1 << 3,
   GRL_DEBUG_FORCE_BEST = 1 << 4,
   /* Small builds take a dispatch a stage, as others do. */
   GRL_DEBUG_STAGES = 1 << 5,
   /* Flush on DG2 as on the chips whose streamer is not coherent with L3. */
   GRL_DEBUG_FLUSH_L3 = 1 << 8,
};

/* The parts of a command that a profiler tells apart. */
enum grl_phase {
   GRL_PHASE_NONE,
   GRL_PHASE_LEAVES,
   GRL_PHASE_TOP_DOWN,
   GRL_PHASE_MORTON_CODES,
   GRL_PHASE_SORT,
   GRL_PHASE_BOTTOM_UP, /* clustering, or improving a tree */
   GRL_PHASE_ENCODE,    /* writing or refitting the hardware's nodes */
   GRL_PHASE_COPY,
};

/* A driver embeds this in whatever it records into. */
struct grl_batch {
   const struct grl_driver *driver;
   const struct intel_device_info *devinfo;
   uint32_t mocs;
   uint32_t debug; /* enum grl_debug */

   /* Set when a hook fails, or the device has no kernels. The batch must then not be submitted. */
   bool out_of_memory;

   /* The enum grl_hardware_layout that the driver's ray unit is set to read. */
   uint8_t layout;

   /* grl_uncached_mocs(), if the dispatch hook gives it to post-syncs as grl_walker()
    * does. With 0 they take mocs, and off DG2 a stall precedes every semaphore.
    */
   uint32_t post_sync_mocs;

   /* May be NULL. Called between metakernels. A phase lasts until the next, or the command's end.
    */
   void (*begin_phase)(struct grl_batch *batch, enum grl_phase phase);
};

#ifdef __cplusplus
}
#endif
