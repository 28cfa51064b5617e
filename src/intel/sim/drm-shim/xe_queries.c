/* SPDX-License-Identifier: MIT */

/* The platform, as xe describes a device. */

#include <string.h>
#include <time.h>

#include "dev/intel_hwconfig_types.h"
#include "util/os_misc.h"
#include "util/timespec.h"
#include "xe.h"

#define DEVICE_MEMORY_B (UINT64_C(12) << 30)
#define DEVICE_PAGE_B   (64 << 10)
#define ADDRESS_BITS    48
#define L3_BANKS        16

/* DRM_SCHED_PRIORITY_NORMAL, as for a user without privileges. */
#define HIGHEST_PRIORITY 1

/* With a size of 0, the query asks only for the size. */
static int
answer(struct drm_xe_device_query *query, const void *data, uint32_t size_B)
{
   if (query->size && query->size != size_B)
      return EINVAL;
   if (query->size)
      memcpy(user_pointer(query->data), data, size_B);
   query->size = size_B;
   return 0;
}

static int
answer_engines(struct drm_xe_device_query *query)
{
   static const struct {
      uint32_t count, pad;
      struct drm_xe_engine engines[2];
   } list = {
      .count = ARRAY_SIZE(list.engines),
      .engines[0].instance.engine_class = DRM_XE_ENGINE_CLASS_RENDER,
      .engines[1].instance.engine_class = DRM_XE_ENGINE_CLASS_COMPUTE,
   };
   return answer(query, &list, sizeof(list));
}

static int
answer_regions(struct drm_xe_device_query *query, const struct sim_platform *platform)
{
   uint64_t system_B;
   if (!os_get_total_physical_memory(&system_B))
      return EIO;

   const struct {
      uint32_t count, pad;
      struct drm_xe_mem_region regions[2];
   } list = {
      .count = 1 + platform->has_device_memory,
      .regions =
         {
            {DRM_XE_MEM_REGION_CLASS_SYSMEM, XE_REGION_SYSTEM, PAGE_B, system_B},
            {DRM_XE_MEM_REGION_CLASS_VRAM, XE_REGION_DEVICE, DEVICE_PAGE_B, DEVICE_MEMORY_B,
             .cpu_visible_size = DEVICE_MEMORY_B},
         },
   };
   return answer(query, &list,
                 offsetof(__typeof__(list), regions) + list.count * sizeof(*list.regions));
}

static int
answer_config(struct drm_xe_device_query *query, const struct sim_platform *platform)
{
   const struct {
      uint32_t count, pad;
      uint64_t info[5];
   } config = {
      .count = ARRAY_SIZE(config.info),
      .info =
         {
            [DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = platform->pci_id,
            [DRM_XE_QUERY_CONFIG_FLAGS] =
               platform->has_device_memory ? DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM : 0,
            [DRM_XE_QUERY_CONFIG_MIN_ALIGNMENT] =
               platform->has_device_memory ? DEVICE_PAGE_B : PAGE_B,
            [DRM_XE_QUERY_CONFIG_VA_BITS] = ADDRESS_BITS,
            [DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY] = HIGHEST_PRIORITY,
         },
   };
   return answer(query, &config, sizeof(config));
}

static int
answer_gts(struct drm_xe_device_query *query, const struct sim_platform *platform)
{
   const struct {
      uint32_t count, pad;
      struct drm_xe_gt gt;
   } list = {
      .count = 1,
      .gt =
         {
            .type = DRM_XE_QUERY_GT_TYPE_MAIN,
            .reference_clock = platform->timestamp_Hz,
            .near_mem_regions =
               BITFIELD_BIT(platform->has_device_memory ? XE_REGION_DEVICE : XE_REGION_SYSTEM),
            .far_mem_regions = platform->has_device_memory ? BITFIELD_BIT(XE_REGION_SYSTEM) : 0,
            .ip_ver_major = platform->ip_version.major,
            .ip_ver_minor = platform->ip_version.minor,
            .ip_ver_rev = platform->ip_version.revision,
         },
   };
   return answer(query, &list, sizeof(list));
}

static int
answer_topology(struct drm_xe_device_query *query, const struct sim_platform *platform)
{
   const struct {
      uint16_t gt_id, type;
      uint32_t mask_B;
      uint64_t mask;
   } masks[] = {
      {0, DRM_XE_TOPO_DSS_GEOMETRY, 8, BITFIELD64_MASK(SIM_DSS_COUNT)},
      {0, DRM_XE_TOPO_DSS_COMPUTE, 8, BITFIELD64_MASK(SIM_DSS_COUNT)},
      {0, DRM_XE_TOPO_L3_BANK, 8, BITFIELD64_MASK(L3_BANKS)},
      {0, DRM_XE_TOPO_SIMD16_EU_PER_DSS, 8, BITFIELD64_MASK(platform->dss_eus)},
   };
   return answer(query, masks, sizeof(masks));
}

/* Only what compute work depends on. Mesa has defaults for the rest. */
static int
answer_hwconfig(struct drm_xe_device_query *query, const struct sim_platform *platform)
{
   const struct {
      uint32_t key, length, value;
   } items[] = {
      {INTEL_HWCONFIG_MAX_SLICES_SUPPORTED, 1, SIM_DSS_COUNT / SIM_SLICE_DSS},
      {INTEL_HWCONFIG_MAX_DUAL_SUBSLICES_SUPPORTED, 1, SIM_DSS_COUNT},
      {INTEL_HWCONFIG_MAX_NUM_EU_PER_DSS, 1, platform->dss_eus},
      {INTEL_HWCONFIG_NUM_THREADS_PER_EU, 1, platform->eu_threads},
   };
   return answer(query, items, sizeof(items));
}

static int
answer_cycles(struct drm_xe_device_query *query, const struct sim_platform *platform)
{
   struct drm_xe_query_engine_cycles cycles = {0};
   if (query->size == sizeof(cycles))
      memcpy(&cycles, user_pointer(query->data), sizeof(cycles));

   struct timespec now;
   if (clock_gettime(cycles.clockid, &now))
      return EINVAL;
   cycles.cpu_timestamp = timespec_to_nsec(&now);
   cycles.engine_cycles = sim_timestamp(platform);
   cycles.width = 64;
   return answer(query, &cycles, sizeof(cycles));
}

int
xe_query_device(void *argument)
{
   /* The first with which Mesa uses compute engines. */
   static const struct drm_xe_query_uc_fw_version firmware = {
      XE_QUERY_UC_TYPE_GUC_SUBMISSION, .major_ver = 1, .minor_ver = 1, .patch_ver = 3};

   struct drm_xe_device_query *query = argument;
   const struct sim_platform *platform = shim_platform();
   switch (query->query) {
   case DRM_XE_DEVICE_QUERY_ENGINES:
      return answer_engines(query);
   case DRM_XE_DEVICE_QUERY_MEM_REGIONS:
      return answer_regions(query, platform);
   case DRM_XE_DEVICE_QUERY_CONFIG:
      return answer_config(query, platform);
   case DRM_XE_DEVICE_QUERY_GT_LIST:
      return answer_gts(query, platform);
   case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
      return answer_topology(query, platform);
   case DRM_XE_DEVICE_QUERY_HWCONFIG:
      return answer_hwconfig(query, platform);
   case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES:
      return answer_cycles(query, platform);
   case DRM_XE_DEVICE_QUERY_UC_FW_VERSION:
      return answer(query, &firmware, sizeof(firmware));
   default:
      return EINVAL;
   }
}
