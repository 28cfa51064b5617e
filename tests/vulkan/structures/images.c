/* SPDX-License-Identifier: MIT */

/* Transfers of images, which anv does with the sampler and typed writes. */

#include <string.h>

#include "tests.h"

static const VkImageSubresourceLayers layers = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1};
static const VkImageSubresourceRange range = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkImage
create_image(VkCommandBuffer commands, VkFormat format, VkExtent3D extent)
{
   const VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = extent,
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
   };
   VkImage image;
   CHECK(vkCreateImage(device, &info, NULL, &image));

   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(device, image, &needs);
   CHECK(vkBindImageMemory(device, image, allocate_mappable(needs), 0));
   destroy_later(VK_OBJECT_TYPE_IMAGE, image);

   const VkImageMemoryBarrier layout = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .image = image,
      .subresourceRange = range,
   };
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                        0, 0, NULL, 0, NULL, 1, &layout);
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
   VkImage image = create_image(commands, format, size);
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

static const struct CMUnitTest tests[] = {
   TEST(image_of_bytes_is_cleared_and_copied),
   TEST(image_of_floats_in_3d_is_cleared_and_copied),
};

const struct test_list image_tests = {tests, ARRAY_SIZE(tests)};
