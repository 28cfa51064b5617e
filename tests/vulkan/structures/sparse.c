/* SPDX-License-Identifier: MIT */

/* Buffers whose tiles lie apart in memory, or have none. */

#include <string.h>

#include "tests.h"

#define TILE_B ((VkDeviceSize)65536)

/* More than a tile of vertices, one of which lies across the edge. */
#define TRIANGLES 1900

static void
bind_tile(const struct buffer *buffer, VkDeviceSize tile, VkDeviceMemory memory, VkDeviceSize place)
{
   const VkSparseMemoryBind bind = {tile * TILE_B, TILE_B, memory, place * TILE_B};
   const VkBindSparseInfo info = {
      .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO,
      .bufferBindCount = 1,
      .pBufferBinds = &(VkSparseBufferMemoryBindInfo){buffer->handle, 1, &bind},
   };
   CHECK(vkQueueBindSparse(queue, 1, &info, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(queue));
}

/* No tile is bound yet. The map is that of the memory, which has room for all. */
static struct buffer
create_sparse_buffer(size_t size_B, VkBufferCreateFlags flags, VkDeviceMemory *memory)
{
   struct buffer buffer = {.size_B = DIV_ROUND_UP(size_B, TILE_B) * TILE_B};
   const VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT | flags,
      .size = buffer.size_B,
      .usage = EVERY_BUFFER_USAGE,
   };
   CHECK(vkCreateBuffer(device, &info, NULL, &buffer.handle));

   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
   assert_int_equal(needs.alignment, TILE_B);
   *memory = allocate_mappable(needs);
   destroy_later(VK_OBJECT_TYPE_BUFFER, buffer.handle);
   CHECK(vkMapMemory(device, *memory, 0, VK_WHOLE_SIZE, 0, &buffer.map));
   memset(buffer.map, POISON, buffer.size_B);
   buffer.address = address_of_buffer(buffer.handle);
   return buffer;
}

static struct buffer
create_reversed_buffer(size_t size_B)
{
   VkDeviceMemory memory;
   const struct buffer buffer = create_sparse_buffer(size_B, 0, &memory);
   const VkDeviceSize count = buffer.size_B / TILE_B;
   assert_true(count > 1);
   for (VkDeviceSize tile = 0; tile < count; tile++)
      bind_tile(&buffer, tile, memory, count - 1 - tile);
   return buffer;
}

static void
copy(const struct buffer *to, const struct buffer *from)
{
   VkCommandBuffer commands = begin_commands();
   vkCmdCopyBuffer(commands, from->handle, to->handle, 1,
                   &(VkBufferCopy){.size = MIN2(from->size_B, to->size_B)});
   run(commands);
}

static void
build_and_update(VkBuildAccelerationStructureFlagsKHR flags)
{
   struct structure *structure = make_triangles(1, TRIANGLES, flags | ALLOW_UPDATE);
   const VkDeviceSize size_B = structure->sizes.accelerationStructureSize;
   const struct buffer input = create_reversed_buffer(structure->input.size_B);
   structure->geometries[0].geometry.triangles.vertexData.deviceAddress = input.address;
   structure->scratch = create_reversed_buffer(structure->sizes.buildScratchSize);
   structure->info.scratchData.deviceAddress = structure->scratch.address;
   place_structure(structure, create_reversed_buffer(size_B), size_B);

   copy(&input, &structure->input);
   check_structure(built(structure));

   scatter(structure);
   copy(&input, &structure->input);
   VkCommandBuffer commands = begin_commands();
   record_update(commands, structure, structure);
   run(commands);
   check_structure(structure);
}

static void
sparse_input_scratch_and_storage(UNUSED void **state)
{
   build_and_update(0);
   build_and_update(FAST_BUILD);
}

static void
assert_tiles(const struct buffer *buffer, const uint8_t expected[3])
{
   const uint8_t *bytes = buffer->map;
   for (size_t i = 0; i < 3 * TILE_B; i++) {
      if (bytes[i] != expected[i / TILE_B])
         fail_msg("byte %zu is 0x%x, not 0x%x", i, bytes[i], expected[i / TILE_B]);
   }
}

static void
sparse_tiles_come_and_go(UNUSED void **state)
{
   VkDeviceMemory memory;
   const struct buffer sparse =
      create_sparse_buffer(3 * TILE_B, VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT, &memory);
   const struct buffer plain = create_buffer(3 * TILE_B, NULL);
   for (int tile = 0; tile < 3; tile++)
      memset((uint8_t *)plain.map + tile * TILE_B, 1 + tile, TILE_B);

   bind_tile(&sparse, 0, memory, 2);
   bind_tile(&sparse, 2, memory, 1);
   copy(&sparse, &plain);
   assert_tiles(&sparse, (uint8_t[]){POISON, 3, 1});
   copy(&plain, &sparse);
   assert_tiles(&plain, (uint8_t[]){1, 0, 3});

   bind_tile(&sparse, 0, VK_NULL_HANDLE, 0);
   bind_tile(&sparse, 1, memory, 2);
   bind_tile(&sparse, 2, memory, 0);
   copy(&plain, &sparse);
   assert_tiles(&plain, (uint8_t[]){0, 1, POISON});
}

static const struct CMUnitTest tests[] = {
   TEST(sparse_input_scratch_and_storage),
   TEST(sparse_tiles_come_and_go),
};

const struct test_list sparse_tests = {tests, ARRAY_SIZE(tests)};
