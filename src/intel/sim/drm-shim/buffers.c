/* SPDX-License-Identifier: MIT */

/* Buffer objects are ranges of one sparse file. No range is used twice, so a new
 * object is zero, as the kernel's are, and only touched pages take memory.
 */

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/u_math.h"

#include "shim.h"

static struct handle_table buffers;
static int file = -1;
static uint64_t file_size_B = PAGE_B;

int
buffer_file(void)
{
   return file;
}

const struct buffer_object *
buffer_lookup(uint32_t handle)
{
   return handle_lookup(&buffers, handle);
}

static int
add_buffer(struct buffer_object buffer, uint32_t *handle)
{
   struct buffer_object *object = handle_create(&buffers, sizeof(*object), handle);
   if (!object)
      return ENOMEM;
   *object = buffer;
   return 0;
}

int
buffer_create(uint64_t size_B, uint32_t *handle)
{
   struct buffer_object buffer = {.size_B = align64(size_B, PAGE_B), .file_offset = file_size_B};

   if (file < 0)
      file = memfd_create("GPU memory", MFD_CLOEXEC);
   if (ftruncate(file, (off_t)(file_size_B + buffer.size_B)))
      return errno;

   buffer.map =
      mmap(NULL, buffer.size_B, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)file_size_B);
   if (buffer.map == MAP_FAILED)
      return errno;

   file_size_B += buffer.size_B;
   return add_buffer(buffer, handle);
}

int
buffer_wrap(void *memory, uint64_t size_B, uint32_t *handle)
{
   return add_buffer((struct buffer_object){.map = memory, .size_B = size_B}, handle);
}

int
buffer_get_mmap_offset(uint32_t handle, __u64 *offset)
{
   const struct buffer_object *buffer = buffer_lookup(handle);
   if (!buffer || !buffer->file_offset)
      return ENOENT;

   *offset = buffer->file_offset;
   return 0;
}

int
buffer_close(void *argument)
{
   const struct drm_gem_close *request = argument;
   const struct buffer_object *buffer = buffer_lookup(request->handle);

   if (buffer && buffer->file_offset) {
      munmap(buffer->map, buffer->size_B);
      fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)buffer->file_offset,
                (off_t)buffer->size_B);
   }
   return handle_destroy(&buffers, request->handle);
}
