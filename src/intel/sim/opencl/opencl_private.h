/* SPDX-License-Identifier: MIT */

#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "util/list.h"
#include "util/ralloc.h"
#include "util/rb_tree.h"
#include "util/u_dynarray.h"
#include "util/u_math.h"

#include "opencl.h"

#define OPENCL_DEFAULT_QUEUES 8
#define OPENCL_MAX_QUEUES     31

/* What one read-back fetches, and the stores that one launch makes. */
#define OPENCL_WINDOW_DWORDS 64
#define OPENCL_MAX_STORES    32

/* The read-backs that are kept. */
#define OPENCL_WINDOWS 4

/* Marks the source of a store as a value, which no address can be. */
#define OPENCL_IMMEDIATE (1ull << 63)

struct opencl_allocation {
   struct rb_node node;
   cl_mem buffer;
   uint64_t address;
   uint64_t size_B;
};

struct opencl_program {
   struct list_head link;
   const char *source;
   cl_program program;
   cl_device_id device;
   const char *options;
   cl_int status;
};

struct opencl_argument {
   uint32_t offset_B; /* in the argument block */
   uint32_t size_B;
   bool is_pointer;
};

struct opencl_kernel {
   struct list_head link;
   struct opencl_kernel_info info;
   struct opencl_program *program;

   /* NULL until compiled. */
   cl_kernel kernel;
   size_t group_size[3];
   struct opencl_argument *arguments;

   /* The argument block that the kernel's arguments are set from. */
   uint8_t *block;
   uint32_t block_B;
};

/* A copy of device memory, good until the next launch. */
struct opencl_window {
   uint64_t address;
   uint32_t size_B;
   uint32_t dwords[OPENCL_WINDOW_DWORDS];
};

/* The streamer's way to device memory. */
struct opencl_transfers {
   cl_program program;
   cl_kernel locate, fetch, store;

   /* In host memory. Each entry is a dword, under the number of its read-back. */
   cl_mem mailbox;
   const volatile uint64_t *mailbox_map;
   uint32_t serial;

   struct opencl_window windows[OPENCL_WINDOWS];
   unsigned window_count; /* ever fetched since the last launch; the oldest is replaced */

   /* None reads or writes a dword that another writes, so they may run in any order. */
   struct opencl_stores {
      uint64_t addresses[OPENCL_MAX_STORES];
      uint64_t sources[OPENCL_MAX_STORES]; /* an address, or OPENCL_IMMEDIATE and the value */
   } stores;
   unsigned store_count;
};

/* What the current queue holds that may not have ended. */
enum opencl_backlog {
   OPENCL_BACKLOG_NONE,
   OPENCL_BACKLOG_LOOSE, /* a kernel that the streamer has no way to wait for but a stall */
   OPENCL_BACKLOG_ORDERED,
};

struct opencl_timed_launch {
   const char *name;
   cl_event event;
   bool follows_read_back;
};

struct opencl_device {
   struct sim_executor executor;
   struct opencl_options options;
   const char *name;

   cl_platform_id platform;
   cl_device_id id;
   cl_context context;

   /* One more follows these, since a queue that can time its kernels is slower. */
   cl_command_queue queues[OPENCL_MAX_QUEUES + 1];
   unsigned queue_count;
   unsigned current_queue;
   enum opencl_backlog backlog;
   uint32_t loose_queues; /* a bit for each other queue that may be busy */

   /* Walkers without a post-sync, since the last thing that later ones must follow. */
   unsigned unordered_walkers;

   /* If not NULL, the end of all that they must follow, and the queues that wait for it. */
   cl_event fork;
   uint32_t forked_queues;

   struct rb_tree allocations; /* by address */
   struct list_head programs;
   struct list_head kernels;
   struct opencl_transfers transfers;

   uint64_t read_backs;
   uint64_t read_backs_before_launch;
   struct util_dynarray timed_launches;
   struct util_dynarray kernel_times;
};

const char *opencl_fail(const char *format, ...) PRINTFLIKE(1, 2);

/* NULL for CL_SUCCESS. */
const char *opencl_check(cl_int status, const char *doing);

#define VENDOR_INTEL  0x8086
#define VENDOR_NVIDIA 0x10de

cl_uint opencl_vendor(const struct opencl_device *device);

#define OPENCL_TRY(call)           \
   do {                            \
      const char *error_ = (call); \
      if (error_)                  \
         return error_;            \
   } while (0)

static inline cl_command_queue
opencl_queue(const struct opencl_device *device)
{
   return device->queues[device->current_queue];
}

static inline bool
opencl_is_profiling(const struct opencl_device *device)
{
   return device->current_queue == device->queue_count;
}

const struct opencl_allocation *opencl_find_allocation(struct opencl_device *device,
                                                       uint64_t address);

/* The file with all that it includes, owned by the ralloc context. */
const char *opencl_expand_source(const struct opencl_source *sources, const char *name,
                                 void *context, char **text);

void opencl_init_executor(struct opencl_device *device);

const char *opencl_init_transfers(struct opencl_device *device);
void opencl_finish_transfers(struct opencl_device *device);
const char *opencl_locate(struct opencl_device *device, cl_mem buffer, uint64_t *address);
const char *opencl_load_dword(struct opencl_device *device, uint64_t address, uint32_t *value);
const char *opencl_store_dword(struct opencl_device *device, uint64_t address, uint32_t value);
const char *opencl_copy_dword(struct opencl_device *device, uint64_t to, uint64_t from);

/* Queues the stores held back, and forgets what was read back. */
const char *opencl_hand_over_memory(struct opencl_device *device);

/* After queuing what all later commands must follow. */
static inline void
opencl_note_ordered(struct opencl_device *device)
{
   device->backlog = OPENCL_BACKLOG_ORDERED;
   device->unordered_walkers = 0;
}

/* Once all that is on the current queue has ended. */
void opencl_note_idle(struct opencl_device *device);

/* Lets what is queued next overlap the current queue's work, if nothing orders the two. */
const char *opencl_choose_queue(struct opencl_device *device);

/* Chooses the queue for a walker, and notes what may overlap it. */
const char *opencl_place_walker(struct opencl_device *device, const struct sim_walker *walker);

/* What is queued next follows all queues' work. The host does not wait. */
const char *opencl_join_queues(struct opencl_device *device);

/* The host waits for all queues. */
const char *opencl_finish_queues(struct opencl_device *device);
