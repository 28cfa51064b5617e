/* SPDX-License-Identifier: MIT */

#include "borrowed.h"

#include "dev/intel_device_info.h"

#include "anv/grl_borrow.h"
#include "base/fail.h"
#include "sim_platform.h"

/* The driver's batch, but with a device's description in the form of this program's Mesa. */
struct proxy {
   struct grl_batch base;
   struct grl_batch *real;
};

static struct grl_batch *
real(struct grl_batch *batch)
{
   return container_of(batch, struct proxy, base)->real;
}

static void
begin(struct grl_batch *batch)
{
   real(batch)->driver->begin(real(batch));
}

static uint32_t *
emit(struct grl_batch *batch, unsigned dwords)
{
   return allocated(real(batch)->driver->emit(real(batch), dwords));
}

static uint64_t
address(struct grl_batch *batch, const uint32_t *location)
{
   return real(batch)->driver->address(real(batch), location);
}

static struct grl_allocation
allocate(struct grl_batch *batch, enum grl_memory memory, uint64_t size_B)
{
   return real(batch)->driver->allocate(real(batch), memory, size_B);
}

static void
dispatch(struct grl_batch *batch, const struct grl_dispatch *launch)
{
   real(batch)->driver->dispatch(real(batch), launch);
}

static void
flush(struct grl_batch *batch, enum grl_flush kind)
{
   real(batch)->driver->flush(real(batch), kind);
}

static const struct grl_driver forwarder = {begin, emit, address, allocate, dispatch, flush};

struct request {
   struct gpu *gpu;
   metakernel record;
   uint64_t memory;
   uint32_t first_round, rounds;
};

static void
record_rounds(struct grl_batch *batch, void *data)
{
   const struct request *request = data;
   struct intel_device_info devinfo;
   intel_get_device_info_for_build(sim_find_platform(request->gpu->platform)->pci_id, &devinfo);

   struct proxy proxy = {*batch, batch};
   proxy.base.driver = &forwarder;
   proxy.base.devinfo = &devinfo;
   request->gpu->layout = batch->layout;

   const uint64_t sync = allocate(&proxy.base, GRL_MEMORY_STREAMER, sizeof(uint64_t)).address;
   for (uint32_t i = 0; i < request->rounds; i++)
      request->record(&proxy.base, request->memory, sync, request->first_round + i);
   if (proxy.base.out_of_memory)
      fail("out of memory, or this program has no kernels for %s", request->gpu->platform);
}

void
gpu_run(struct gpu *gpu, metakernel record, uint64_t memory, uint32_t first_round, uint32_t rounds)
{
   struct peer *peer = gpu->peer;
   struct request request = {gpu, record, memory, first_round, rounds};
   const VkCopyAccelerationStructureInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
      .pNext = &(struct grl_borrow){GRL_STRUCTURE_TYPE_BORROW, NULL, record_rounds, &request},
   };
   peer->CmdCopyAccelerationStructureKHR(peer_begin(peer, false), &info);
   peer_end(peer);
   peer_submit(peer);
}

/* Of anv's builders, only GRL has indirect builds. */
static bool
has_grl(const struct peer *peer)
{
   VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
   peer->GetPhysicalDeviceProperties2(
      peer->physical_device,
      &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver});

   VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR};
   peer->GetPhysicalDeviceFeatures2(
      peer->physical_device,
      &(VkPhysicalDeviceFeatures2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &structures});

   return driver.driverID == VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA &&
          structures.accelerationStructureIndirectBuild;
}

struct gpu
gpu_open(const char *platform)
{
   if (!sim_find_platform(platform))
      fail("no platform is named '%s'", platform);

   const char *reason;
   struct gpu gpu = {peer_open("", &reason), platform};
   if (!gpu.peer)
      fail("%s", reason);
   if (!has_grl(gpu.peer))
      fail("the driver of %s does not build with GRL", gpu.peer->name);

   /* For the layout. */
   gpu_run(&gpu, NULL, 0, 0, 0);
   return gpu;
}
