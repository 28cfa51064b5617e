/* SPDX-License-Identifier: MIT */

/* i915's ioctls. Mesa's shim answers the rest of them. */

#include "i915.h"

#include "util/u_math.h"

/* drm_i915_gem_create_ext starts alike. Its extensions say where memory lies. */
static int
create_object(void *argument)
{
   struct drm_i915_gem_create *create = argument;
   create->size = align64(create->size, PAGE_B);
   return buffer_create(create->size, &create->handle);
}

static int
wrap_user_memory(void *argument)
{
   struct drm_i915_gem_userptr *user = argument;
   return buffer_wrap(user_pointer(user->user_ptr), user->user_size, &user->handle);
}

static int
get_mmap_offset(void *argument)
{
   struct drm_i915_gem_mmap_offset *request = argument;
   return buffer_get_mmap_offset(request->handle, &request->offset);
}

shim_handler *const i915_handlers[_IOC_NRMASK + 1] = {
   [_IOC_NR(DRM_IOCTL_I915_GETPARAM)] = query_parameter,
   [_IOC_NR(DRM_IOCTL_I915_QUERY)] = query_device,
   [_IOC_NR(DRM_IOCTL_I915_GEM_CREATE)] = create_object,
   [_IOC_NR(DRM_IOCTL_I915_GEM_CREATE_EXT)] = create_object,
   [_IOC_NR(DRM_IOCTL_I915_GEM_USERPTR)] = wrap_user_memory,
   [_IOC_NR(DRM_IOCTL_I915_GEM_MMAP_OFFSET)] = get_mmap_offset,
   [_IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE)] = context_create,
   [_IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_DESTROY)] = context_destroy,
   [_IOC_NR(DRM_IOCTL_I915_GEM_EXECBUFFER2)] = context_execute,
};
