/* SPDX-License-Identifier: MIT */

/* A library to preload ahead of Mesa's no-op drm-shim. That one makes a device appear;
 * this one keeps its memory and its fences, and runs its batches on the model.
 *
 * Each handler takes its ioctl's argument and returns 0, an errno or ASK_NEXT_SHIM.
 */

#pragma once

#include <pthread.h>
#include <stdint.h>
#include <sys/types.h>

#include "drm-uapi/drm.h"
#include "sim.h"
#include "sim_platform.h"
#include "util/u_dynarray.h"

#define ASK_NEXT_SHIM (-1)

#define PAGE_B 4096

typedef int shim_handler(void *argument);

/* By number. These come before the handlers that all drivers share. */
extern shim_handler *const i915_handlers[_IOC_NRMASK + 1], *const xe_handlers[_IOC_NRMASK + 1];

/* Held by every handler. */
extern pthread_mutex_t shim_lock;

/* Objects by handle. 0 is no handle. */
struct handle_table {
   struct util_dynarray objects;
   struct util_dynarray free_handles;
};

/* A zeroed object, or NULL. */
void *handle_create(struct handle_table *table, size_t size_B, uint32_t *handle);
void *handle_lookup(const struct handle_table *table, uint32_t handle);
int handle_destroy(struct handle_table *table, uint32_t handle);

struct buffer_object {
   void *map;
   uint64_t size_B;
   uint64_t file_offset; /* 0 for the user's own memory */
};

const struct buffer_object *buffer_lookup(uint32_t handle);
int buffer_create(uint64_t size_B, uint32_t *handle);
int buffer_wrap(void *memory, uint64_t size_B, uint32_t *handle);
int buffer_get_mmap_offset(uint32_t handle, __u64 *offset);
int buffer_close(void *argument);

/* The file that those offsets are in. */
int buffer_file(void);

/* The one that $INTEL_STUB_GPU_PLATFORM names to Mesa's shim too. */
const struct sim_platform *shim_platform(void);

struct sim_gpu *shim_create_gpu(void);
void shim_unmap_all(struct sim_gpu *gpu);

/* With the buffers that are mapped. EIO, and a message, after a fault. */
int shim_run_batch(struct sim_gpu *gpu, uint64_t address);

/* A driver may call these two. The name is the pipeline's, or NULL. */
PUBLIC void grl_shim_name_shader(uint64_t address, uint64_t size_B, const char *stage,
                                 const char *name);
PUBLIC void grl_shim_forget_shader(uint64_t address);

/* The one that holds the address, or NULL. */
const char *shim_describe_shader(uint64_t address);

int syncobj_create(void *argument);
int syncobj_destroy(void *argument);
int syncobj_reset(void *argument);
int syncobj_signal(void *argument);
int syncobj_wait(void *argument);
int syncobj_timeline_signal(void *argument);
int syncobj_timeline_wait(void *argument);
int syncobj_query(void *argument);
int syncobj_transfer(void *argument);

/* The point is 0 for a binary one. */
int syncobj_signal_point(uint32_t handle, uint64_t point);

static inline void *
user_pointer(uint64_t address)
{
   return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}
