/* SPDX-License-Identifier: MIT */

#include "grl_dump.h"

#include <errno.h>
#include <sys/stat.h>

#include "anv_private.h"
#include "vk_acceleration_structure.h"

#include "../include/grl.h"
#include "../include/grl_format.h"
#include "grl_hooks.h"

#define DIRECTORY "bvh_dump"

/* Lives as long as its command buffer, which may be submitted many times. */
struct dump {
   struct list_head link;
   const struct anv_cmd_buffer *owner;
   struct anv_bo *bo;
   bool top_level;
};

static struct list_head dumps = {&dumps, &dumps};
static unsigned file_count;
static simple_mtx_t mutex = SIMPLE_MTX_INITIALIZER;

static uint64_t
max_serialized_size_B(const struct grl_build *build, bool top_level)
{
   VK_FROM_HANDLE(vk_acceleration_structure, structure, build->info->dstAccelerationStructure);

   const uint64_t max_instances = top_level ? structure->size / sizeof(struct grl_instance) : 0;
   return sizeof(struct grl_serialized_header) + max_instances * sizeof(uint64_t) + structure->size;
}

void
grl_record_dump(struct anv_cmd_buffer *cmd_buffer, struct grl_batch *batch,
                const struct grl_build *build)
{
   struct anv_device *device = cmd_buffer->device;
   const bool top_level = build->info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
   if (!(top_level ? INTEL_DEBUG(DEBUG_BVH_TLAS) : INTEL_DEBUG(DEBUG_BVH_BLAS)))
      return;

   const enum anv_bo_alloc_flags flags =
      ANV_BO_ALLOC_MAPPED | ANV_BO_ALLOC_HOST_CACHED_COHERENT | ANV_BO_ALLOC_INTERNAL;
   struct dump *dump = calloc(1, sizeof(*dump));
   if (!dump || anv_device_alloc_bo(device, "bvh dump", max_serialized_size_B(build, top_level),
                                    flags, 0, &dump->bo) != VK_SUCCESS) {
      mesa_logw("no memory to dump an acceleration structure");
      free(dump);
      return;
   }
   dump->owner = cmd_buffer;
   dump->top_level = top_level;
   memset(dump->bo->map, 0, sizeof(struct grl_serialized_header));

   simple_mtx_lock(&mutex);
   list_addtail(&dump->link, &dumps);
   simple_mtx_unlock(&mutex);

   if (anv_reloc_list_add_bo(cmd_buffer->batch.relocs, dump->bo) != VK_SUCCESS)
      batch->out_of_memory = true;
   batch->driver->flush(batch, GRL_FLUSH_FOR_STREAMER);
   grl_cmd_serialize(batch, build->destination, dump->bo->offset, device->physical->driver_uuid);
}

static void
write_file(const struct grl_serialized_header *data, uint64_t size_B, bool top_level)
{
   char path[64];
   snprintf(path, sizeof(path), DIRECTORY "/%s_%u.as", top_level ? "tlas" : "blas", file_count++);

   mkdir(DIRECTORY, 0777);
   FILE *file = fopen(path, "wb");
   if (!file) {
      mesa_loge("%s: %s", path, strerror(errno));
      return;
   }

   const bool written = fwrite(data, size_B, 1, file) == 1;
   if (fclose(file) != 0 || !written) {
      mesa_loge("%s: %s", path, strerror(errno));
      remove(path);
      return;
   }
   mesa_logi("wrote %s", path);
}

bool
grl_follows_submissions(void)
{
   return INTEL_DEBUG(DEBUG_BVH_BLAS) || INTEL_DEBUG(DEBUG_BVH_TLAS);
}

/* Writes what the GPU has serialized since the last call. */
void
grl_after_submit(struct anv_queue *queue, VkResult result)
{
   if (!grl_follows_submissions())
      return;

   simple_mtx_lock(&mutex);
   list_for_each_entry(struct dump, dump, &dumps, link) {
      struct grl_serialized_header *header = dump->bo->map;
      if (dump->owner->device != queue->device || header->serialized_size_B == 0)
         continue;

      write_file(header, MIN2(header->serialized_size_B, dump->bo->size), dump->top_level);
      header->serialized_size_B = 0;
   }
   simple_mtx_unlock(&mutex);
}

void
grl_forget_commands(struct anv_cmd_buffer *cmd_buffer)
{
   if (!grl_follows_submissions())
      return;

   simple_mtx_lock(&mutex);
   list_for_each_entry_safe(struct dump, dump, &dumps, link) {
      if (dump->owner == cmd_buffer) {
         anv_device_release_bo(cmd_buffer->device, dump->bo);
         list_del(&dump->link);
         free(dump);
      }
   }
   simple_mtx_unlock(&mutex);
}
