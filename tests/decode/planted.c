/* SPDX-License-Identifier: MIT */

/* Runs one metakernel of planted.grl on the model, and prints its error state.
 * Usage: planted wrong_value|endless_loop|stray_write
 */

#include <string.h>

#include "base/fail.h"
#include "planted.grl.h"
#include "runner/runner.h"
#include "sim_error_state.h"

int
main(int argc, char **argv)
{
   const char *bug = argc == 2 ? argv[1] : "";
   struct runner *runner = runner_open(&(struct runner_options){0});
   struct runner_buffer values, sync;
   if (!runner || !runner_buffer_create(runner, "values", 64 * sizeof(uint32_t), NULL, &values) ||
       !runner_buffer_create(runner, "sync", 32 * sizeof(uint32_t), NULL, &sync))
      fail("%s", runner_error());

   struct runner_batch *batch = allocated(runner_batch_create(runner, 0));
   struct grl_batch *commands = runner_batch_commands(batch);
   if (strcmp(bug, "wrong_value") == 0)
      grl_planted_wrong_value(commands, values.address, sync.address);
   else if (strcmp(bug, "endless_loop") == 0)
      grl_planted_endless_loop(commands, values.address, sync.address);
   else if (strcmp(bug, "stray_write") == 0)
      grl_planted_stray_write(commands, values.address, sync.address);
   else
      fail("no bug is named '%s'", bug);

   struct runner_result result;
   if (runner_submit(batch, &result) || !result.fault)
      fail("the bug did not stop the batch");

   const bool written =
      sim_write_error_state(stdout, runner_gpu(runner), result.batch_address, result.fault);
   runner_close(runner);
   return !written;
}
