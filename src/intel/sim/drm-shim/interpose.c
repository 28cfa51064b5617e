/* SPDX-License-Identifier: MIT */

/* The C library's functions that we stand in for. Mesa's shim hides every real DRM
 * device, so whatever is sent to one is for the model.
 */

/* Or mmap would be another name for mmap64. */
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "shim.h"

#define DRM_MAJOR 226

pthread_mutex_t shim_lock = PTHREAD_MUTEX_INITIALIZER;

static int
refuse_sharing(UNUSED void *argument)
{
   return EOPNOTSUPP;
}

static shim_handler *const shared_handlers[_IOC_NRMASK + 1] = {
   [_IOC_NR(DRM_IOCTL_GEM_CLOSE)] = buffer_close,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE)] = syncobj_create,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY)] = syncobj_destroy,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_RESET)] = syncobj_reset,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL)] = syncobj_signal,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT)] = syncobj_wait,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL)] = syncobj_timeline_signal,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT)] = syncobj_timeline_wait,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY)] = syncobj_query,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER)] = syncobj_transfer,
   [_IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD)] = refuse_sharing,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD)] = refuse_sharing,
   [_IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE)] = refuse_sharing,
};

static int
handle(unsigned number, void *argument)
{
   const bool is_xe = shim_platform()->kernel_driver == SIM_KERNEL_XE;
   shim_handler *handler = (is_xe ? xe_handlers : i915_handlers)[number];
   if (!handler)
      handler = shared_handlers[number];
   if (handler)
      return handler(argument);

   /* Mesa's shim would take it for i915's with that number. */
   return is_xe && number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END ? EINVAL : ASK_NEXT_SHIM;
}

PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   int error = ASK_NEXT_SHIM;
   if (_IOC_TYPE(request) == DRM_IOCTL_BASE) {
      pthread_mutex_lock(&shim_lock);
      error = handle(_IOC_NR(request), argument);
      pthread_mutex_unlock(&shim_lock);
   }

   if (error == ASK_NEXT_SHIM) {
      __typeof__(ioctl) *next = dlsym(RTLD_NEXT, "ioctl");
      return next(fd, request, argument);
   }
   if (!error)
      return 0;
   errno = error;
   return -1;
}

static bool
is_drm_device(int fd)
{
   struct stat status;
   return fd >= 0 && fstat(fd, &status) == 0 && S_ISCHR(status.st_mode) &&
          major(status.st_rdev) == DRM_MAJOR;
}

PUBLIC void *
mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
   __typeof__(mmap64) *next = dlsym(RTLD_NEXT, "mmap64");
   return next(addr, len, prot, flags, is_drm_device(fd) ? buffer_file() : fd, offset);
}

PUBLIC void *
mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
   return mmap64(addr, len, prot, flags, fd, offset);
}
