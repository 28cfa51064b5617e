/* SPDX-License-Identifier: MIT */

#include <stdio.h>
#include <stdlib.h>

#include "util/u_debug.h"

#include "fixture.h"

struct runner *runner;

uint64_t
upload(const void *data, uint64_t size_B)
{
   struct runner_buffer buffer;
   assert_ran(runner_buffer_create(runner, "test", size_B, data, &buffer));
   if (!data)
      assert_ran(runner_fill(runner, buffer.address, 0, size_B));
   return buffer.address;
}

uint32_t
read_dword(uint64_t address)
{
   uint32_t value = 0;
   assert_ran(runner_read(runner, address, &value, sizeof(value)));
   return value;
}

struct runner_batch *
new_batch(void)
{
   struct runner_batch *batch = runner_batch_create(runner, 0);
   assert_ran(batch);
   return batch;
}

struct grl_allocation
allocate(struct runner_batch *batch, enum grl_memory memory, uint64_t size_B)
{
   struct grl_batch *commands = runner_batch_commands(batch);
   return commands->driver->allocate(commands, memory, size_B);
}

struct runner_result
submit(struct runner_batch *batch)
{
   struct runner_result result;
   assert_ran(runner_submit(batch, &result));
   return result;
}

void
open_device(int argc, char **argv)
{
   const char *device = argc > 1 ? argv[1] : debug_get_option("GRL_TEST_DEVICE", "model");
   runner = runner_open(&(struct runner_options){.device = device});
   if (!runner) {
      fprintf(stderr, "%s\n", runner_error());
      exit(EXIT_FAILURE);
   }
   printf("# on %s\n", runner_device_name(runner));
}

int
close_device(int failures)
{
   runner_close(runner);
   return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
