/* SPDX-License-Identifier: MIT */

/* Preloaded, it hides from Mesa every GPU but the one at $GRL_RENDER_NODE. Many machines with an
 * Arc card have an older Intel GPU too, whose generation the scripts' drivers leave out.
 */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

int
drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices)
{
   /* Not RTLD_NEXT: the Vulkan loader keeps a driver's libraries out of the global scope. */
   void *libdrm = dlopen("libdrm.so.2", RTLD_NOW | RTLD_NOLOAD);
   __typeof__(drmGetDevices2) *get_all = dlsym(libdrm, "drmGetDevices2");
   __typeof__(drmFreeDevice) *free_device = dlsym(libdrm, "drmFreeDevice");

   const char *wanted = getenv("GRL_RENDER_NODE");
   const int count = get_all(flags, devices, max_devices);
   if (!wanted || !devices || count < 0)
      return count;

   int kept = 0;
   for (int i = 0; i < count; i++) {
      if (devices[i]->available_nodes & 1 << DRM_NODE_RENDER &&
          strcmp(devices[i]->nodes[DRM_NODE_RENDER], wanted) == 0)
         devices[kept++] = devices[i];
      else
         free_device(&devices[i]);
   }
   return kept;
}
