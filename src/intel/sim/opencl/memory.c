/* SPDX-License-Identifier: MIT */

/* Buffers, by the addresses that kernels know them by. */

#include "opencl_private.h"

static int
side_of(const struct rb_node *node, const void *address)
{
   const struct opencl_allocation *allocation = rb_node_data(struct opencl_allocation, node, node);
   const uint64_t wanted = *(const uint64_t *)address;
   return wanted < allocation->address ? -1 : wanted - allocation->address >= allocation->size_B;
}

static int
side_of_other(const struct rb_node *node, const struct rb_node *other)
{
   return side_of(node, &rb_node_data(struct opencl_allocation, other, node)->address);
}

const struct opencl_allocation *
opencl_find_allocation(struct opencl_device *device, uint64_t address)
{
   const struct rb_node *node = rb_tree_search(&device->allocations, &address, side_of);
   if (!node)
      unreachable("the address lies in no allocation");
   return rb_node_data(struct opencl_allocation, node, node);
}

const char *
opencl_allocate(struct opencl_device *device, uint64_t size_B, uint64_t *address)
{
   struct opencl_allocation *allocation = rzalloc(device, struct opencl_allocation);
   if (!allocation)
      return opencl_fail("out of memory");

   /* A read-back fetches whole dwords. */
   allocation->size_B = align64(size_B, sizeof(uint32_t));

   cl_int status;
   allocation->buffer =
      clCreateBuffer(device->context, CL_MEM_READ_WRITE, allocation->size_B, NULL, &status);
   const char *error = opencl_check(status, "allocating memory");
   if (!error)
      error = opencl_locate(device, allocation->buffer, &allocation->address);

   if (error) {
      if (allocation->buffer)
         clReleaseMemObject(allocation->buffer);
      ralloc_free(allocation);
      return error;
   }

   rb_tree_insert(&device->allocations, &allocation->node, side_of_other);
   *address = allocation->address;
   return NULL;
}

void
opencl_free(struct opencl_device *device, uint64_t address)
{
   struct opencl_allocation *allocation = (void *)opencl_find_allocation(device, address);
   clReleaseMemObject(allocation->buffer);
   rb_tree_remove(&device->allocations, &allocation->node);
   ralloc_free(allocation);
}

/* A blocking write may return before the data has arrived, and other queues would not wait. */
static const char *
wait_for(struct opencl_device *device, cl_int status, const char *doing)
{
   return opencl_check(status ? status : clFinish(opencl_queue(device)), doing);
}

const char *
opencl_write(struct opencl_device *device, uint64_t address, const void *data, uint64_t size_B)
{
   const struct opencl_allocation *allocation = opencl_find_allocation(device, address);
   const cl_int status =
      clEnqueueWriteBuffer(opencl_queue(device), allocation->buffer, CL_FALSE,
                           address - allocation->address, size_B, data, 0, NULL, NULL);
   return wait_for(device, status, "writing a buffer");
}

const char *
opencl_read(struct opencl_device *device, uint64_t address, void *data, uint64_t size_B)
{
   const struct opencl_allocation *allocation = opencl_find_allocation(device, address);
   const cl_int status =
      clEnqueueReadBuffer(opencl_queue(device), allocation->buffer, CL_FALSE,
                          address - allocation->address, size_B, data, 0, NULL, NULL);
   return wait_for(device, status, "reading a buffer");
}

const char *
opencl_fill(struct opencl_device *device, uint64_t address, uint8_t byte, uint64_t size_B)
{
   const struct opencl_allocation *allocation = opencl_find_allocation(device, address);
   const cl_int status = clEnqueueFillBuffer(opencl_queue(device), allocation->buffer, &byte, 1,
                                             address - allocation->address, size_B, 0, NULL, NULL);
   return wait_for(device, status, "filling a buffer");
}
