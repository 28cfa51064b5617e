/* SPDX-License-Identifier: MIT */

/* The streamer's loads and stores of device memory. Both are kernels, which a
 * queue starts sooner than copies. Stores, and copies of a dword, are gathered until
 * something may read them. A load fetches its neighbours too, into host memory
 * that the host polls.
 */

#include <stdio.h>

#include "util/os_time.h"

#include "opencl_private.h"

/* After this, the host sleeps in the driver, which also reports a failed kernel. */
#define POLL_NS 2000000

/* How far before a load's 64-byte block its window starts. */
#define WINDOW_LEAD_B 64

/* cl_nv_create_buffer */
#define CL_MEM_LOCATION_HOST_NV 1
typedef cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield nv_flags,
                                size_t size, void *host_pointer, cl_int *status);

#define TEXT(...) #__VA_ARGS__

/* clang-format off */
static const char *kernel_text = TEXT(
   kernel void locate(global ulong *mailbox, global uint *buffer)
   {
      *mailbox = (ulong)buffer;
   }

   kernel void fetch(global ulong *mailbox, ulong address, uint serial)
   {
      const size_t i = get_global_id(0);
      mailbox[i] = upsample(serial, ((global uint *)address)[i]);
   }

   struct stores {
      ulong addresses[MAX_STORES];
      ulong sources[MAX_STORES];
   };

   kernel void store(struct stores stores)
   {
      const size_t i = get_global_id(0);
      const ulong source = stores.sources[i];
      *(global uint *)stores.addresses[i] = source >> 63 ? (uint)source : *(global uint *)source;
   }
);
/* clang-format on */

static const char *
create_mailbox(struct opencl_device *device)
{
   struct opencl_transfers *transfers = &device->transfers;
   const size_t size_B = OPENCL_WINDOW_DWORDS * sizeof(uint64_t);
   cl_int status;

   /* Without this, NVIDIA's driver would keep a second copy on the device. */
   create_buffer_nv *create_nv =
      clGetExtensionFunctionAddressForPlatform(device->platform, "clCreateBufferNV");
   transfers->mailbox =
      create_nv ? create_nv(device->context, 0, CL_MEM_LOCATION_HOST_NV, size_B, NULL, &status)
                : clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size_B, NULL, &status);
   OPENCL_TRY(opencl_check(status, "allocating host memory"));

   const uint64_t zero = 0;
   status = clEnqueueFillBuffer(opencl_queue(device), transfers->mailbox, &zero, sizeof(zero), 0,
                                size_B, 0, NULL, NULL);
   OPENCL_TRY(opencl_check(status, "clearing host memory"));

   transfers->mailbox_map = clEnqueueMapBuffer(opencl_queue(device), transfers->mailbox, CL_TRUE,
                                               CL_MAP_READ, 0, size_B, 0, NULL, NULL, &status);
   return opencl_check(status, "mapping host memory");
}

const char *
opencl_init_transfers(struct opencl_device *device)
{
   struct opencl_transfers *transfers = &device->transfers;
   OPENCL_TRY(create_mailbox(device));

   char options[32];
   snprintf(options, sizeof(options), "-DMAX_STORES=%d", OPENCL_MAX_STORES);
   transfers->program = clCreateProgramWithSource(device->context, 1, &kernel_text, NULL, NULL);
   const cl_int status = clBuildProgram(transfers->program, 1, &device->id, options, NULL, NULL);
   OPENCL_TRY(opencl_check(status, "compiling the executor's kernels"));

   transfers->locate = clCreateKernel(transfers->program, "locate", NULL);
   transfers->fetch = clCreateKernel(transfers->program, "fetch", NULL);
   transfers->store = clCreateKernel(transfers->program, "store", NULL);
   if (!transfers->locate || !transfers->fetch || !transfers->store)
      return opencl_fail("cannot create the executor's kernels");

   clSetKernelArg(transfers->locate, 0, sizeof(cl_mem), &transfers->mailbox);
   clSetKernelArg(transfers->fetch, 0, sizeof(cl_mem), &transfers->mailbox);
   return NULL;
}

void
opencl_finish_transfers(struct opencl_device *device)
{
   struct opencl_transfers *transfers = &device->transfers;
   const cl_kernel kernels[] = {transfers->locate, transfers->fetch, transfers->store};
   for (unsigned i = 0; i < ARRAY_SIZE(kernels); i++) {
      if (kernels[i])
         clReleaseKernel(kernels[i]);
   }
   if (transfers->program)
      clReleaseProgram(transfers->program);
   if (transfers->mailbox_map) {
      clEnqueueUnmapMemObject(opencl_queue(device), transfers->mailbox,
                              (void *)transfers->mailbox_map, 0, NULL, NULL);
   }
   if (transfers->mailbox)
      clReleaseMemObject(transfers->mailbox);
}

static cl_int
run_group(struct opencl_device *device, cl_kernel kernel, size_t size)
{
   return clEnqueueNDRangeKernel(opencl_queue(device), kernel, 1, NULL, &size, &size, 0, NULL,
                                 NULL);
}

static cl_int
read_mailbox(struct opencl_device *device, uint64_t *entries, unsigned count)
{
   return clEnqueueReadBuffer(opencl_queue(device), device->transfers.mailbox, CL_TRUE, 0,
                              count * sizeof(*entries), entries, 0, NULL, NULL);
}

const char *
opencl_locate(struct opencl_device *device, cl_mem buffer, uint64_t *address)
{
   clSetKernelArg(device->transfers.locate, 1, sizeof(cl_mem), &buffer);
   const cl_int status = run_group(device, device->transfers.locate, 1);
   return opencl_check(status ? status : read_mailbox(device, address, 1), "allocating memory");
}

static const char *
queue_stores(struct opencl_device *device)
{
   struct opencl_transfers *transfers = &device->transfers;
   if (!transfers->store_count)
      return NULL;

   OPENCL_TRY(opencl_choose_queue(device));
   opencl_note_ordered(device);

   clSetKernelArg(transfers->store, 0, sizeof(transfers->stores), &transfers->stores);
   const unsigned count = transfers->store_count;
   transfers->store_count = 0;
   return opencl_check(run_group(device, transfers->store, count), "storing to the device");
}

const char *
opencl_hand_over_memory(struct opencl_device *device)
{
   device->transfers.window_count = 0;
   return queue_stores(device);
}

static const char *
gather_store(struct opencl_device *device, uint64_t address, uint64_t source)
{
   struct opencl_transfers *transfers = &device->transfers;
   struct opencl_stores *stores = &transfers->stores;

   for (unsigned i = 0; i < transfers->store_count; i++) {
      if (stores->sources[i] == address || stores->addresses[i] == source)
         OPENCL_TRY(queue_stores(device));
   }

   unsigned slot = 0;
   while (slot < transfers->store_count && stores->addresses[slot] != address)
      slot++;
   stores->addresses[slot] = address;
   stores->sources[slot] = source;
   transfers->store_count = MAX2(transfers->store_count, slot + 1);
   return transfers->store_count == OPENCL_MAX_STORES ? queue_stores(device) : NULL;
}

const char *
opencl_copy_dword(struct opencl_device *device, uint64_t to, uint64_t from)
{
   device->transfers.window_count = 0;
   return gather_store(device, to, from);
}

const char *
opencl_store_dword(struct opencl_device *device, uint64_t address, uint32_t value)
{
   struct opencl_transfers *transfers = &device->transfers;
   for (unsigned i = 0; i < MIN2(transfers->window_count, OPENCL_WINDOWS); i++) {
      struct opencl_window *window = &transfers->windows[i];
      if (address - window->address < window->size_B)
         window->dwords[(address - window->address) / sizeof(value)] = value;
   }

   return gather_store(device, address, OPENCL_IMMEDIATE | value);
}

static bool
poll_mailbox(const struct opencl_transfers *transfers, uint64_t *entries, unsigned count)
{
   const int64_t deadline = os_time_get_nano() + POLL_NS;
   for (unsigned i = 0; i < count; i++) {
      while ((entries[i] = transfers->mailbox_map[i]) >> 32 != transfers->serial) {
         if (os_time_get_nano() > deadline)
            return false;
      }
   }
   return true;
}

static const char *
fetch_window(struct opencl_device *device, uint64_t address, struct opencl_window *window)
{
   struct opencl_transfers *transfers = &device->transfers;
   const struct opencl_allocation *allocation = opencl_find_allocation(device, address);
   window->address = MAX2(ROUND_DOWN_TO(address, 64) - WINDOW_LEAD_B, allocation->address);
   window->size_B =
      MIN2(sizeof(window->dwords), allocation->address + allocation->size_B - window->address);
   const unsigned count = window->size_B / sizeof(uint32_t);

   OPENCL_TRY(queue_stores(device));
   OPENCL_TRY(opencl_choose_queue(device));

   /* The top bit tells a serial number from the high half of a located address. */
   transfers->serial = (transfers->serial + 1) | BITFIELD_BIT(31);
   clSetKernelArg(transfers->fetch, 1, sizeof(window->address), &window->address);
   clSetKernelArg(transfers->fetch, 2, sizeof(transfers->serial), &transfers->serial);
   OPENCL_TRY(opencl_check(run_group(device, transfers->fetch, count), "loading from the device"));
   clFlush(opencl_queue(device));

   uint64_t entries[OPENCL_WINDOW_DWORDS];
   if (!poll_mailbox(transfers, entries, count))
      OPENCL_TRY(opencl_check(read_mailbox(device, entries, count), "waiting for kernels"));
   for (unsigned i = 0; i < count; i++)
      window->dwords[i] = (uint32_t)entries[i];

   opencl_note_idle(device);
   device->read_backs++;
   return NULL;
}

const char *
opencl_load_dword(struct opencl_device *device, uint64_t address, uint32_t *value)
{
   struct opencl_transfers *transfers = &device->transfers;
   struct opencl_window *window = NULL;
   for (unsigned i = 0; i < MIN2(transfers->window_count, OPENCL_WINDOWS); i++) {
      if (address - transfers->windows[i].address < transfers->windows[i].size_B)
         window = &transfers->windows[i];
   }

   if (!window) {
      window = &transfers->windows[transfers->window_count++ % OPENCL_WINDOWS];
      OPENCL_TRY(fetch_window(device, address, window));
   }

   *value = window->dwords[(address - window->address) / sizeof(*value)];
   return NULL;
}
