/* SPDX-License-Identifier: MIT */

/* Images: anv transfers them with the sampler and typed writes. */

#include <string.h>

#include "tests.h"

#include "sample_spv.h"

static const VkImageSubresourceLayers layers = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
static const VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS,
                                              0, 1};

static void
change_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects,
              VkImageLayout from, VkImageLayout to)
{
   const VkImageMemoryBarrier layout = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .oldLayout = from,
      .newLayout = to,
      .image = image,
      .subresourceRange = {aspects, 0, VK_REMAINING_MIP_LEVELS, 0, 1},
   };
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                        0, NULL, 0, NULL, 1, &layout);
}

static VkImage
create_image(VkCommandBuffer commands, VkFormat format, VkExtent3D extent, uint32_t levels)
{
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = extent,
      .mipLevels = levels,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
               VK_IMAGE_USAGE_SAMPLED_BIT,
   };
   VkImage image;
   CHECK(vkCreateImage(device, &info, NULL, &image));

   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(device, image, &needs);
   CHECK(vkBindImageMemory(device, image, allocate_mappable(needs), 0));
   destroy_later(VK_OBJECT_TYPE_IMAGE, image);
   change_layout(commands, image,
                 format == VK_FORMAT_D32_SFLOAT_S8_UINT
                    ? VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT
                    : range.aspectMask,
                 VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
   return image;
}

/* Clears an image, fills it from a buffer but for a margin, and reads it all back. */
static void
check_transfers(VkFormat format, size_t texel_B, VkExtent3D size, const VkClearColorValue *color,
                const void *cleared)
{
   enum {
      MARGIN = 5
   };
   const size_t texels = (size_t)size.width * size.height * size.depth;
   const struct buffer source = create_buffer(texels * texel_B, NULL);
   const struct buffer result = create_buffer(texels * texel_B, NULL);
   for (size_t i = 0; i < source.size_B; i++)
      ((uint8_t *)source.map)[i] = (uint8_t)(256 * random_float());

   const VkBufferImageCopy whole = {.imageSubresource = layers, .imageExtent = size};
   const VkBufferImageCopy part = {
      .bufferOffset = MARGIN * texel_B,
      .bufferRowLength = size.width,
      .imageSubresource = layers,
      .imageOffset.x = MARGIN,
      .imageExtent = {size.width - MARGIN, size.height, size.depth},
   };

   VkCommandBuffer commands = begin_commands();
   VkImage image = create_image(commands, format, size, 1);
   vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, color, 1, &range);
   barrier(commands);
   vkCmdCopyBufferToImage(commands, source.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1, &part);
   barrier(commands);
   vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, result.handle, 1, &whole);
   run(commands);

   for (size_t i = 0; i < texels; i++) {
      const void *expected = i % size.width < MARGIN ? cleared : (char *)source.map + i * texel_B;
      assert_memory_equal((char *)result.map + i * texel_B, expected, texel_B);
   }
}

static void
image_of_bytes_is_cleared_and_copied(UNUSED void **state)
{
   check_transfers(VK_FORMAT_R8G8B8A8_UNORM, 4, (VkExtent3D){70, 40, 1},
                   &(VkClearColorValue){.float32 = {1, 0, 0.2f, 0.4f}},
                   (uint8_t[]){255, 0, 51, 102});
}

static void
image_of_floats_in_3d_is_cleared_and_copied(UNUSED void **state)
{
   const VkClearColorValue color = {.float32 = {1, -2, 3, 0.5f}};
   check_transfers(VK_FORMAT_R32G32B32A32_SFLOAT, 16, (VkExtent3D){19, 9, 5}, &color, &color);
}

static void
image_of_depth_and_stencil_is_cleared(UNUSED void **state)
{
   const VkExtent3D size = {37, 21, 1};
   const VkImageSubresourceRange both = {VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT, 0,
                                         1, 0, 1};
   const struct buffer depth = create_buffer(size.width * size.height * 4, NULL);
   const struct buffer stencil = create_buffer(size.width * size.height, NULL);
   VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_DEPTH_BIT, .layerCount = 1},
                             .imageExtent = size};

   VkCommandBuffer commands = begin_commands();
   VkImage image = create_image(commands, VK_FORMAT_D32_SFLOAT_S8_UINT, size, 1);
   vkCmdClearDepthStencilImage(commands, image, VK_IMAGE_LAYOUT_GENERAL,
                               &(VkClearDepthStencilValue){0.25f, 9}, 1, &both);
   barrier(commands);
   vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, depth.handle, 1, &copy);
   copy.imageSubresource.aspectMask = VK_IMAGE_ASPECT_STENCIL_BIT;
   vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, stencil.handle, 1, &copy);
   run(commands);

   for (size_t i = 0; i < stencil.size_B; i++) {
      assert_float_equal(((float *)depth.map)[i], 0.25f, 0);
      assert_int_equal(((uint8_t *)stencil.map)[i], 9);
   }
}

#define SIDE   64
#define LEVELS 7

/* Texel (x, y) of the first level is x + 100 y. Each other is blitted from the one before. */
static VkImage
create_pyramid(VkCommandBuffer commands)
{
   VkImage image =
      create_image(commands, VK_FORMAT_R32_SFLOAT, (VkExtent3D){SIDE, SIDE, 1}, LEVELS);
   const struct buffer source = create_buffer(SIDE * SIDE * sizeof(float), NULL);
   for (unsigned i = 0; i < SIDE * SIDE; i++)
      ((float *)source.map)[i] = i % SIDE + (i - i % SIDE) * 100.0f / SIDE;

   const VkBufferImageCopy whole = {.imageSubresource = layers, .imageExtent = {SIDE, SIDE, 1}};
   vkCmdCopyBufferToImage(commands, source.handle, image, VK_IMAGE_LAYOUT_GENERAL, 1, &whole);
   for (int level = 1, side = SIDE / 2; level < LEVELS; level++, side /= 2) {
      const VkImageBlit blit = {
         {VK_IMAGE_ASPECT_COLOR_BIT, level - 1, 0, 1},
         {{0}, {2 * side, 2 * side, 1}},
         {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
         {{0}, {side, side, 1}},
      };
      barrier(commands);
      vkCmdBlitImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                     &blit, VK_FILTER_LINEAR);
   }
   barrier(commands);
   return image;
}

static void
image_levels_are_averaged_by_blits(UNUSED void **state)
{
   VkCommandBuffer commands = begin_commands();
   VkImage image = create_pyramid(commands);
   struct buffer results[LEVELS];

   for (uint32_t level = 0, side = SIDE; level < LEVELS; level++, side /= 2) {
      const VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                                      .imageExtent = {side, side, 1}};
      results[level] = create_buffer(side * side * sizeof(float), NULL);
      vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, results[level].handle, 1,
                             &copy);
   }
   run(commands);

   for (uint32_t level = 0, side = SIDE; level < LEVELS; level++, side /= 2) {
      for (uint32_t i = 0; i < side * side; i++) {
         const uint32_t corner = (i % side + i / side * 100) << level;
         assert_float_equal(((float *)results[level].map)[i],
                            corner + 101 * ((1 << level) - 1) / 2.0f, 1e-2);
      }
   }
}

struct lookup {
   VkFilter filter;
   VkSamplerAddressMode mode;
   float x, y, lod; /* in texels of the first level */
   float expected;
};

static float
look_up(VkImageView view, const struct lookup *lookup)
{
   const VkSamplerCreateInfo sampler_info = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = lookup->filter,
      .minFilter = lookup->filter,
      .mipmapMode = lookup->filter == VK_FILTER_LINEAR ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                       : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .addressModeU = lookup->mode,
      .maxLod = VK_LOD_CLAMP_NONE,
      .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE,
   };
   VkSampler sampler;
   CHECK(vkCreateSampler(device, &sampler_info, NULL, &sampler));

   const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                                 VK_SHADER_STAGE_COMPUTE_BIT};
   const VkDescriptorSetLayoutCreateInfo set_info = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
      VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &binding};
   VkDescriptorSetLayout set;
   CHECK(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set));

   const struct buffer io =
      create_buffer(3 * sizeof(float), (float[]){lookup->x / SIDE, lookup->y / SIDE, lookup->lod});
   const VkPushConstantRange constants = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(io.address)};
   const VkPipelineLayoutCreateInfo layout_info = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &set, 1, &constants};
   VkPipelineLayout layout;
   CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
   VkPipeline pipeline = create_compute_pipeline(layout, sample_spv, sizeof(sample_spv));

   const VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .descriptorCount = 1,
      .descriptorType = binding.descriptorType,
      .pImageInfo = &(VkDescriptorImageInfo){sampler, view, VK_IMAGE_LAYOUT_GENERAL},
   };
   VkCommandBuffer commands = begin_commands();
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   VK(CmdPushDescriptorSetKHR)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &write);
   vkCmdPushConstants(commands, layout, constants.stageFlags, 0, constants.size, &io.address);
   vkCmdDispatch(commands, 1, 1, 1);
   run(commands);

   vkDestroyPipeline(device, pipeline, NULL);
   vkDestroyPipelineLayout(device, layout, NULL);
   vkDestroyDescriptorSetLayout(device, set, NULL);
   vkDestroySampler(device, sampler, NULL);
   return *(float *)io.map;
}

static void
image_is_sampled_as_vulkan_says(UNUSED void **state)
{
   static const struct lookup lookups[] = {
      {VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_REPEAT, -2.25f, 3.75f, 0, 361},
      {VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT, 66.5f, 0.5f, 0, 61},
      {VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, 99, 1.5f, 0, 163},
      {VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_REPEAT, 5, 1, 1.75f, 155.5f},
      {VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_REPEAT, 5, 1, 99, 101 * 31.5f},
      {VK_FILTER_LINEAR, VK_SAMPLER_ADDRESS_MODE_REPEAT, 10.75f, 2.25f, 0, 185.25f},
      {VK_FILTER_LINEAR, VK_SAMPLER_ADDRESS_MODE_REPEAT, 0.25f, 0.5f, 0, 63 / 4.0f},
      {VK_FILTER_LINEAR, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, 64, 0.5f, 0, (63 + 1) / 2.0f},
      {VK_FILTER_LINEAR, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, 0, 32.5f, 1.25f, 3200.75f},
   };
   VkCommandBuffer commands = begin_commands();
   const VkImageViewCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = create_pyramid(commands),
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = VK_FORMAT_R32_SFLOAT,
      .subresourceRange = range,
   };
   run(commands);

   VkImageView view;
   CHECK(vkCreateImageView(device, &info, NULL, &view));
   for (unsigned i = 0; i < ARRAY_SIZE(lookups); i++)
      assert_float_equal(look_up(view, &lookups[i]), lookups[i].expected, 1e-2);
   vkDestroyImageView(device, view, NULL);
}

/* Each frame is cleared, blitted to the swapchain's format, read back and presented. */
static void
swapchain_without_a_window_takes_frames(UNUSED void **state)
{
   const VkHeadlessSurfaceCreateInfoEXT headless = {
      VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
   const VkExtent3D size = {40, 30, 1};
   VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .minImageCount = 4,
      .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
      .imageExtent = {size.width, size.height},
      .imageArrayLayers = 1,
      .imageUsage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
      .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .presentMode = VK_PRESENT_MODE_FIFO_KHR,
   };
   VkSwapchainKHR swapchain;
   VkImage images[8];
   VkFence acquired;

   CHECK(((PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(
      vulkan_instance, "vkCreateHeadlessSurfaceEXT"))(vulkan_instance, &headless, NULL,
                                                      &info.surface));
   CHECK(vkCreateSwapchainKHR(device, &info, NULL, &swapchain));
   CHECK(vkGetSwapchainImagesKHR(device, swapchain, &(uint32_t){ARRAY_SIZE(images)}, images));
   CHECK(vkCreateFence(device, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                       &acquired));

   for (uint32_t frame = 0, index; frame < 6; frame++) {
      CHECK(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, VK_NULL_HANDLE, acquired, &index));
      CHECK(vkWaitForFences(device, 1, &acquired, true, UINT64_MAX));
      CHECK(vkResetFences(device, 1, &acquired));

      const struct buffer result = create_buffer(size.width * size.height * 4, NULL);
      const VkClearColorValue color = {.float32 = {1, frame / 255.0f, 0, 1}};
      const VkImageBlit blit = {
         layers, {{0}, {3, 3, 1}}, layers, {{0}, {size.width, size.height, 1}}};
      const VkBufferImageCopy whole = {.imageSubresource = layers, .imageExtent = size};
      VkCommandBuffer commands = begin_commands();
      VkImage source =
         create_image(commands, VK_FORMAT_R32G32B32A32_SFLOAT, (VkExtent3D){3, 3, 1}, 1);

      vkCmdClearColorImage(commands, source, VK_IMAGE_LAYOUT_GENERAL, &color, 1, &range);
      change_layout(commands, images[index], range.aspectMask, VK_IMAGE_LAYOUT_UNDEFINED,
                    VK_IMAGE_LAYOUT_GENERAL);
      barrier(commands);
      vkCmdBlitImage(commands, source, VK_IMAGE_LAYOUT_GENERAL, images[index],
                     VK_IMAGE_LAYOUT_GENERAL, 1, &blit, VK_FILTER_NEAREST);
      barrier(commands);
      vkCmdCopyImageToBuffer(commands, images[index], VK_IMAGE_LAYOUT_GENERAL, result.handle, 1,
                             &whole);
      change_layout(commands, images[index], range.aspectMask, VK_IMAGE_LAYOUT_GENERAL,
                    VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
      run(commands);

      for (size_t at_B = 0; at_B < result.size_B; at_B += 4)
         assert_memory_equal((char *)result.map + at_B, ((uint8_t[]){0, frame, 255, 255}), 4);
      CHECK(vkQueuePresentKHR(
         queue, &(VkPresentInfoKHR){VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                                    .pSwapchains = &swapchain, .pImageIndices = &index}));
   }
   CHECK(vkDeviceWaitIdle(device));
   vkDestroyFence(device, acquired, NULL);
   vkDestroySwapchainKHR(device, swapchain, NULL);
   vkDestroySurfaceKHR(vulkan_instance, info.surface, NULL);
}

static const struct CMUnitTest tests[] = {
   TEST(image_of_depth_and_stencil_is_cleared), TEST(image_levels_are_averaged_by_blits),
   TEST(image_is_sampled_as_vulkan_says),       TEST(swapchain_without_a_window_takes_frames),
   TEST(image_of_bytes_is_cleared_and_copied),  TEST(image_of_floats_in_3d_is_cleared_and_copied),
};

const struct test_list image_tests = {tests, ARRAY_SIZE(tests)};
