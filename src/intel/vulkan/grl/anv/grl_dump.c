/* SPDX-License-Identifier: MIT */

#include "grl_dump.h"

#include <errno.h>
#include <sys/stat.h>

#include "util/hash_table.h"
#include "util/u_process.h"
#include "vk_acceleration_structure.h"

#include "grl_hooks.h"

#define DUMP_DIRECTORY "bvh_dump"

#define DEFAULT_CAPTURE_MIB 4096

/* Lives as long as its command buffer, which may be submitted many times. */
struct snapshot {
   struct list_head link;
   const struct anv_cmd_buffer *owner;
   const struct vk_acceleration_structure *structure; /* NULL once that is destroyed */
   struct grl_event event;
   struct anv_bo *bo, *clock; /* a device's snapshots share the clock */
};

/* Guards what follows, which all devices of the process share. */
static simple_mtx_t mutex = SIMPLE_MTX_INITIALIZER;

static struct list_head snapshots = {&snapshots, &snapshots};
static unsigned dump_count;

static struct grl_capture_options options;
static struct grl_capture *capture; /* NULL unless one is going on */

/* By structure, since its buffer may be destroyed before it is. NULL if no capture is wanted. */
static struct hash_table_u64 *addresses;

static bool
read_range(const char *text)
{
   char *end;

   options.first_submission = options.last_submission = strtoull(text, &end, 10);
   if (*end == '-')
      options.last_submission = *++end ? strtoull(end, &end, 10) : UINT64_MAX;
   return *text != '-' && !*end && options.first_submission <= options.last_submission;
}

static char *
read_variable(const char *name)
{
   const char *value = secure_getenv(name);
   return value && *value ? strdup(value) : NULL;
}

static void
read_environment(void)
{
   options.folder = read_variable("GRL_CAPTURE");
   if (!options.folder)
      return;

   options.trigger = read_variable("GRL_CAPTURE_TRIGGER");
   options.application = util_get_process_name();

   char *range = read_variable("GRL_CAPTURE_SUBMISSIONS"), *size = read_variable("GRL_CAPTURE_MIB");
   char *end = "";
   const double size_MiB = size ? strtod(size, &end) : DEFAULT_CAPTURE_MIB;

   if (!read_range(range ? range : options.trigger ? "0" : "0-")) {
      mesa_loge("no capture: GRL_CAPTURE_SUBMISSIONS takes N, FIRST-LAST or FIRST-, not '%s'",
                range);
   } else if (*end || !(size_MiB > 0 && size_MiB < 1e12)) {
      mesa_loge("no capture: GRL_CAPTURE_MIB takes a number above 0, not '%s'", size);
   } else {
      options.max_size_B = size_MiB * (1 << 20);
      addresses = _mesa_hash_table_u64_create(NULL);
   }
   free(range);
   free(size);
}

bool
grl_follows_submissions(void)
{
   static once_flag once = ONCE_FLAG_INIT;

   call_once(&once, read_environment);
   return addresses || INTEL_DEBUG(DEBUG_BVH_BLAS) || INTEL_DEBUG(DEBUG_BVH_TLAS);
}

static bool
is_dumped(const struct grl_event *event)
{
   return (event->kind == GRL_EVENT_BUILD || event->kind == GRL_EVENT_UPDATE) &&
          (event->top_level ? INTEL_DEBUG(DEBUG_BVH_TLAS) : INTEL_DEBUG(DEBUG_BVH_BLAS));
}

/* A process makes one capture, which is named for its first device. */
static void
start_capture(const struct anv_device *device)
{
   static bool started;
   if (!addresses || started)
      return;

   started = true;
   options.device = strdup(device->info->name);
   memcpy(options.driver_uuid, device->physical->driver_uuid, GRL_UUID_B);
   capture = grl_capture_create(&options);
   if (!capture)
      mesa_loge("no capture: %s", strerror(ENOMEM));
}

static void
end_capture_if_due(void)
{
   const char *ending = capture ? grl_capture_ending(capture) : NULL;
   if (!ending)
      return;

   if (*ending)
      mesa_loge("%s: the capture stopped: %s", options.folder, ending);
   else
      mesa_logi("%s: the capture is complete", options.folder);
   grl_capture_destroy(capture);
   capture = NULL;
}

/* A capture that went on without the event would pass for complete. */
static void
lose_event(void)
{
   static const char reason[] = "no memory to save an acceleration structure";

   if (capture)
      grl_capture_stop(capture, reason);
   else
      mesa_logw("%s", reason);
}

static struct anv_bo *
allocate_zeroed(struct anv_device *device, uint64_t size_B)
{
   const enum anv_bo_alloc_flags flags =
      ANV_BO_ALLOC_MAPPED | ANV_BO_ALLOC_HOST_CACHED_COHERENT | ANV_BO_ALLOC_INTERNAL;
   struct anv_bo *bo;

   if (anv_device_alloc_bo(device, "bvh snapshot", size_B, flags, 0, &bo) != VK_SUCCESS)
      return NULL;
   memset(bo->map, 0, sizeof(struct grl_snapshot));
   return bo;
}

static struct anv_bo *
get_clock(struct anv_device *device)
{
   list_for_each_entry(struct snapshot, other, &snapshots, link) {
      if (other->owner->device == device)
         return anv_bo_ref(other->clock);
   }
   return allocate_zeroed(device, sizeof(struct grl_snapshot));
}

static void
free_snapshot(struct snapshot *snapshot)
{
   if (snapshot->bo)
      anv_device_release_bo(snapshot->owner->device, snapshot->bo);
   if (snapshot->clock)
      anv_device_release_bo(snapshot->owner->device, snapshot->clock);
   free(snapshot->event.geometries);
   free(snapshot);
}

/* Takes over the event. */
static void
record_snapshot(struct anv_grl_batch *batch, const struct grl_event *event,
                const struct grl_build *build, const struct vk_acceleration_structure *structure)
{
   struct anv_cmd_buffer *cmd_buffer = batch->cmd_buffer;

   simple_mtx_lock(&mutex);
   start_capture(cmd_buffer->device);
   const bool wanted = capture || is_dumped(event);
   struct snapshot *snapshot = wanted ? calloc(1, sizeof(*snapshot)) : NULL;
   if (snapshot) {
      *snapshot = (struct snapshot){.owner = cmd_buffer, .structure = structure, .event = *event};
      snapshot->event.object = (uintptr_t)structure;
      snapshot->bo = allocate_zeroed(cmd_buffer->device, grl_snapshot_size(event));
      snapshot->clock = get_clock(cmd_buffer->device);
   } else {
      free(event->geometries);
   }

   if (snapshot && snapshot->bo && snapshot->clock) {
      list_addtail(&snapshot->link, &snapshots);
      if (anv_reloc_list_add_bo(cmd_buffer->batch.relocs, snapshot->bo) != VK_SUCCESS ||
          anv_reloc_list_add_bo(cmd_buffer->batch.relocs, snapshot->clock) != VK_SUCCESS)
         batch->base.out_of_memory = true;
      grl_cmd_snapshot(&batch->base, event, build, snapshot->bo->offset, snapshot->clock->offset);
   } else if (wanted) {
      lose_event();
      if (snapshot)
         free_snapshot(snapshot);
   }
   simple_mtx_unlock(&mutex);
}

void
grl_dump_build(struct anv_grl_batch *batch, const struct grl_build *build)
{
   VK_FROM_HANDLE(vk_acceleration_structure, structure, build->info->dstAccelerationStructure);
   struct grl_event event;

   if (!grl_follows_submissions())
      return;
   if (grl_describe_event(build, structure->size, &event)) {
      record_snapshot(batch, &event, build, structure);
      return;
   }

   simple_mtx_lock(&mutex);
   start_capture(batch->cmd_buffer->device);
   lose_event();
   simple_mtx_unlock(&mutex);
}

void
grl_dump_copy(struct anv_grl_batch *batch, enum grl_event_kind kind,
              VkAccelerationStructureKHR source, VkAccelerationStructureKHR destination)
{
   VK_FROM_HANDLE(vk_acceleration_structure, from, source);
   VK_FROM_HANDLE(vk_acceleration_structure, to, destination);
   if (!grl_follows_submissions())
      return;

   const struct grl_event event = {
      .kind = kind,
      .address = vk_acceleration_structure_get_va(to),
      .source = from ? vk_acceleration_structure_get_va(from) : 0,
      .room_B = from ? MIN2(from->size, to->size) : to->size,
   };
   record_snapshot(batch, &event, NULL, to);
}

static void
write_dump(const struct snapshot *snapshot)
{
   char path[64];
   snprintf(path, sizeof(path), DUMP_DIRECTORY "/%s_%u.as",
            snapshot->event.top_level ? "tlas" : "blas", dump_count++);
   mkdir(DUMP_DIRECTORY, 0777);

   struct grl_serialized_header *data = grl_serialize_snapshot(
      &snapshot->event, snapshot->bo->map, snapshot->owner->device->physical->driver_uuid);
   FILE *file = data ? fopen(path, "wb") : NULL;
   const bool written = file && fwrite(data, data->serialized_size_B, 1, file) == 1;

   if (file && fclose(file) == 0 && written) {
      mesa_logi("wrote %s", path);
   } else {
      mesa_loge("%s: %s", path, strerror(errno));
      if (file)
         remove(path);
   }
   free(data);
}

static uint64_t *
time_of(const struct snapshot *snapshot)
{
   return &((struct grl_snapshot *)snapshot->bo->map)->time;
}

static int
compare_times(const void *a, const void *b)
{
   const uint64_t first = *time_of(*(struct snapshot *const *)a);
   const uint64_t second = *time_of(*(struct snapshot *const *)b);
   return (first > second) - (first < second);
}

/* Writes the snapshots that have run since the last call, in the order in which they ran. */
static void
collect(const struct anv_device *device)
{
   struct util_dynarray ready = {0};

   list_for_each_entry(struct snapshot, snapshot, &snapshots, link) {
      if (snapshot->owner->device != device || !*time_of(snapshot))
         continue;

      struct snapshot **place = util_dynarray_grow(&ready, struct snapshot *, 1);
      if (place)
         *place = snapshot;
      else
         lose_event();
   }
   if (ready.size)
      qsort(ready.data, ready.size / sizeof(void *), sizeof(void *), compare_times);

   util_dynarray_foreach(&ready, struct snapshot *, place) {
      const struct snapshot *snapshot = *place;
      const struct grl_event *event = &snapshot->event;

      if (is_dumped(event))
         write_dump(snapshot);
      if (capture && snapshot->structure) {
         grl_capture_add(capture, event, snapshot->structure->base.object_name, snapshot->bo->map);
         _mesa_hash_table_u64_insert(addresses, event->object, (void *)(uintptr_t)event->address);
      }
      *time_of(snapshot) = 0;
   }
   util_dynarray_fini(&ready);
}

void
grl_after_submit(struct anv_queue *queue, VkResult result)
{
   if (!grl_follows_submissions())
      return;

   simple_mtx_lock(&mutex);
   start_capture(queue->device);
   if (capture)
      grl_capture_begin_submission(capture);
   collect(queue->device);
   if (capture)
      grl_capture_end_submission(capture);
   end_capture_if_due();
   simple_mtx_unlock(&mutex);
}

/* With a submission thread, a program can see a fence before grl_after_submit() has run. */
static void
collect_if_run(const struct snapshot *snapshot)
{
   if (*time_of(snapshot))
      collect(snapshot->owner->device);
}

void
grl_forget_commands(struct anv_cmd_buffer *cmd_buffer)
{
   grl_discard_deferred(&cmd_buffer->state.grl_deferred);
   if (!grl_follows_submissions())
      return;

   simple_mtx_lock(&mutex);
   list_for_each_entry_safe(struct snapshot, snapshot, &snapshots, link) {
      if (snapshot->owner == cmd_buffer) {
         collect_if_run(snapshot);
         list_del(&snapshot->link);
         free_snapshot(snapshot);
      }
   }
   simple_mtx_unlock(&mutex);
}

static uint64_t
address_of(uint64_t object)
{
   return (uintptr_t)_mesa_hash_table_u64_search(addresses, object);
}

void
grl_name_structure(VkAccelerationStructureKHR handle, const char *name)
{
   const uint64_t object = (uintptr_t)vk_acceleration_structure_from_handle(handle);

   simple_mtx_lock(&mutex);
   if (capture)
      grl_capture_rename(capture, address_of(object), object, name);
   simple_mtx_unlock(&mutex);
}

void
grl_forget_structure(VkAccelerationStructureKHR handle)
{
   VK_FROM_HANDLE(vk_acceleration_structure, structure, handle);
   const uint64_t object = (uintptr_t)structure;
   if (!structure)
      return;

   simple_mtx_lock(&mutex);
   list_for_each_entry(struct snapshot, snapshot, &snapshots, link) {
      if (snapshot->structure == structure) {
         collect_if_run(snapshot);
         snapshot->structure = NULL;
      }
   }
   if (capture) {
      grl_capture_forget(capture, address_of(object), object);
      _mesa_hash_table_u64_remove(addresses, object);
   }
   simple_mtx_unlock(&mutex);
}
