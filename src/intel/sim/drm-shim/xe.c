/* SPDX-License-Identifier: MIT */

/* xe's ioctls. Mesa's shim knows none of them. */

#include "xe.h"

#include <string.h>

static void
copy_text(char *to, __kernel_size_t *length, const char *text)
{
   if (to)
      memcpy(to, text, MIN2(*length, strlen(text) + 1));
   *length = strlen(text);
}

/* Mesa chooses its back end by this name. */
static int
get_version(void *argument)
{
   struct drm_version *version = argument;
   version->version_major = version->version_minor = 1;
   version->version_patchlevel = 0;
   copy_text(version->name, &version->name_len, "xe");
   copy_text(version->date, &version->date_len, "0");
   copy_text(version->desc, &version->desc_len, "Software Xe GPU");
   return 0;
}

shim_handler *const xe_handlers[_IOC_NRMASK + 1] = {
   [_IOC_NR(DRM_IOCTL_VERSION)] = get_version,
   [_IOC_NR(DRM_IOCTL_GEM_CLOSE)] = xe_close_object,
   [_IOC_NR(DRM_IOCTL_XE_DEVICE_QUERY)] = xe_query_device,
   [_IOC_NR(DRM_IOCTL_XE_GEM_CREATE)] = xe_create_object,
   [_IOC_NR(DRM_IOCTL_XE_GEM_MMAP_OFFSET)] = xe_get_mmap_offset,
   [_IOC_NR(DRM_IOCTL_XE_VM_CREATE)] = xe_create_vm,
   [_IOC_NR(DRM_IOCTL_XE_VM_DESTROY)] = xe_destroy_vm,
   [_IOC_NR(DRM_IOCTL_XE_VM_BIND)] = xe_bind,
   [_IOC_NR(DRM_IOCTL_XE_EXEC_QUEUE_CREATE)] = xe_create_queue,
   [_IOC_NR(DRM_IOCTL_XE_EXEC_QUEUE_DESTROY)] = xe_destroy_queue,
   [_IOC_NR(DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY)] = xe_get_queue_property,
   [_IOC_NR(DRM_IOCTL_XE_EXEC)] = xe_execute,
};
