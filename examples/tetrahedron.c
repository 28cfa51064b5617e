/* SPDX-License-Identifier: MIT */

/* Builds a tetrahedron's structure through grl.h, and saves it for `grl info`.
 * The runner stands where a driver and its GPU would.
 *
 *    cc tetrahedron.c $(pkg-config --cflags --libs grl-runner) -o tetrahedron
 *    ./tetrahedron tetrahedron.as
 */

#include <stdio.h>
#include <stdlib.h>

#include <grl.h>
#include <runner/runner.h>

static const float vertices[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const uint16_t triangles[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};

static void
fail(const char *message)
{
   fprintf(stderr, "tetrahedron: %s\n", message);
   exit(EXIT_FAILURE);
}

static void
check_grl(enum grl_result result)
{
   if (result != GRL_SUCCESS)
      fail(grl_result_string(result));
}

static void
check_runner(bool done)
{
   if (!done)
      fail(runner_error());
}

static uint64_t
create_buffer(struct runner *runner, const char *name, uint64_t size_B, const void *data)
{
   struct runner_buffer buffer;
   check_runner(runner_buffer_create(runner, name, size_B, data, &buffer));
   return buffer.address;
}

/* Returns the structure's address. */
static uint64_t
record_build(struct runner *runner, struct grl_batch *commands)
{
   const VkAccelerationStructureGeometryTrianglesDataKHR mesh = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
      .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
      .vertexData.deviceAddress = create_buffer(runner, "vertices", sizeof(vertices), vertices),
      .vertexStride = sizeof(vertices[0]),
      .maxVertex = 3,
      .indexType = VK_INDEX_TYPE_UINT16,
      .indexData.deviceAddress = create_buffer(runner, "indices", sizeof(triangles), triangles),
   };
   const VkAccelerationStructureGeometryKHR geometry = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
      .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
      .geometry.triangles = mesh,
   };
   const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 4};
   VkAccelerationStructureBuildGeometryInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
      .mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
      .geometryCount = 1,
      .pGeometries = &geometry,
   };

   struct grl_sizes sizes;
   check_grl(grl_get_build_sizes(&info, &range.primitiveCount, &sizes));
   info.scratchData.deviceAddress = create_buffer(runner, "scratch", sizes.build_scratch_B, NULL);

   const struct grl_build build = {
      .info = &info,
      .ranges = &range,
      .destination = create_buffer(runner, "structure", sizes.structure_B, NULL),
   };
   check_grl(grl_cmd_build(commands, &build, 1));
   return build.destination;
}

static struct runner_batch *
create_batch(struct runner *runner)
{
   struct runner_batch *batch = runner_batch_create(runner, 0);
   check_runner(batch != NULL);
   return batch;
}

static void
save(struct runner *runner, uint64_t structure, uint64_t size_B, const char *path)
{
   const uint8_t driver_uuid[GRL_UUID_B] = {0};
   const uint64_t serialized = create_buffer(runner, "serialized", size_B, NULL);
   struct runner_batch *batch = create_batch(runner);
   check_grl(grl_cmd_serialize(runner_batch_commands(batch), structure, serialized, driver_uuid));
   check_runner(runner_submit(batch, NULL));

   void *bytes = malloc(size_B);
   if (!bytes)
      fail("out of memory");
   check_runner(runner_read(runner, serialized, bytes, size_B));

   FILE *file = fopen(path, "wb");
   if (!file || fwrite(bytes, size_B, 1, file) != 1 || fclose(file) != 0) {
      perror(path);
      exit(EXIT_FAILURE);
   }
   free(bytes);
}

int
main(int argc, char **argv)
{
   if (argc != 2) {
      fputs("Usage: tetrahedron OUT.as\n", stderr);
      return 2;
   }

   struct runner *runner = runner_open(&(struct runner_options){.device = "model"});
   check_runner(runner != NULL);
   struct runner_batch *batch = create_batch(runner);
   struct grl_batch *commands = runner_batch_commands(batch);

   uint64_t size_B;
   const uint64_t answer = create_buffer(runner, "size", sizeof(size_B), NULL);
   const uint64_t structure = record_build(runner, commands);
   runner_batch_barrier(batch);
   check_grl(grl_cmd_query(commands, GRL_QUERY_SERIALIZED_SIZE, structure, answer));
   check_runner(runner_submit(batch, NULL));
   check_runner(runner_read(runner, answer, &size_B, sizeof(size_B)));

   save(runner, structure, size_B, argv[1]);
   runner_close(runner);
   return EXIT_SUCCESS;
}
