/* SPDX-License-Identifier: MIT */

/* What we add to the no-op shim's description of the device.
 *
 * It gets the model's topology, and a compute engine, since anv sets up no binding
 * tables for a compute-only queue on the render engine. Features that both shims lack
 * are refused here, as Mesa's would also complain on standard error.
 */

#include <errno.h>
#include <string.h>

#include "i915.h"

#define EUS_PER_DSS 16

int
query_parameter(void *argument)
{
   const struct drm_i915_getparam *request = argument;
   const bool is_lacking =
      request->param == I915_PARAM_PXP_STATUS || request->param == I915_PARAM_IRQ_ACTIVE;
   return is_lacking ? ENODEV : ASK_NEXT_SHIM;
}

/* With a length of 0, the item asks only for the size. */
static int
answer(struct drm_i915_query_item *item, const void *data, int size_B)
{
   if (item->length >= size_B)
      memcpy(user_pointer(item->data_ptr), data, size_B);
   item->length = item->length == 0 || item->length >= size_B ? size_B : -EINVAL;
   return 0;
}

/* anv allots ray stacks for each DSS. Like the kernel, put them all in one slice. */
static int
answer_topology(struct drm_i915_query_item *item)
{
   const struct drm_i915_query_topology_info info = {
      .max_slices = 1,
      .max_subslices = SIM_DSS_COUNT,
      .max_eus_per_subslice = EUS_PER_DSS,
      .subslice_offset = 1,
      .subslice_stride = SIM_DSS_COUNT / 8,
      .eu_offset = 1 + SIM_DSS_COUNT / 8,
      .eu_stride = EUS_PER_DSS / 8,
   };

   uint8_t topology[sizeof(info) + 1 + SIM_DSS_COUNT / 8 + SIM_DSS_COUNT * EUS_PER_DSS / 8];
   memset(topology, 0xff, sizeof(topology));
   memcpy(topology, &info, sizeof(info));
   topology[sizeof(info)] = 1;
   return answer(item, topology, sizeof(topology));
}

int
query_device(void *argument)
{
   static const struct {
      uint32_t count, reserved[3];
      struct drm_i915_engine_info engines[2];
   } engines = {
      .count = ARRAY_SIZE(engines.engines),
      .engines[0].engine.engine_class = I915_ENGINE_CLASS_RENDER,
      .engines[1].engine.engine_class = I915_ENGINE_CLASS_COMPUTE,
   };

   /* The first with which Mesa uses compute engines. */
   static const struct drm_i915_query_guc_submission_version firmware = {0, 1, 1, 3};

   const struct drm_i915_query *query = argument;
   struct drm_i915_query_item *item = user_pointer(query->items_ptr);
   if (query->num_items != 1)
      return ASK_NEXT_SHIM;

   switch (item->query_id) {
   case DRM_I915_QUERY_TOPOLOGY_INFO:
   case DRM_I915_QUERY_GEOMETRY_SUBSLICES:
      return answer_topology(item);
   case DRM_I915_QUERY_ENGINE_INFO:
      return answer(item, &engines, sizeof(engines));
   case DRM_I915_QUERY_GUC_SUBMISSION_VERSION:
      return answer(item, &firmware, sizeof(firmware));
   case DRM_I915_QUERY_HWCONFIG_BLOB:
      return ENODEV;
   default:
      return ASK_NEXT_SHIM;
   }
}
