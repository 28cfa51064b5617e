/* SPDX-License-Identifier: MIT */

#pragma once

#include <errno.h>

#include "drm-uapi/xe_drm.h"
#include "shim.h"

/* Their instances are their bits in a placement. */
enum xe_region {
   XE_REGION_SYSTEM,
   XE_REGION_DEVICE,
};

shim_handler xe_query_device;
shim_handler xe_create_object, xe_get_mmap_offset, xe_close_object;
shim_handler xe_create_vm, xe_destroy_vm, xe_bind;
shim_handler xe_create_queue, xe_destroy_queue, xe_get_queue_property, xe_execute;

bool xe_vm_exists(uint32_t id);

/* Maps all that is bound in a VM. */
int xe_map_vm(uint32_t id, struct sim_gpu *gpu);

/* Signals those that ask for it. Waits need nothing: all earlier work has ended. */
static inline int
xe_signal_syncs(uint64_t address, uint32_t count)
{
   const struct drm_xe_sync *syncs = user_pointer(address);
   int error = 0;
   for (uint32_t i = 0; i < count && !error; i++) {
      const bool is_timeline = syncs[i].type == DRM_XE_SYNC_TYPE_TIMELINE_SYNCOBJ;
      if (!is_timeline && syncs[i].type != DRM_XE_SYNC_TYPE_SYNCOBJ)
         error = EOPNOTSUPP;
      else if (syncs[i].flags & DRM_XE_SYNC_FLAG_SIGNAL)
         error = syncobj_signal_point(syncs[i].handle, is_timeline ? syncs[i].timeline_value : 0);
   }
   return error;
}
