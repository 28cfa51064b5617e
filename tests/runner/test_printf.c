/* SPDX-License-Identifier: MIT */

#include <stdio.h>
#include <unistd.h>

#include "fixture.h"
#include "printing.grl.h"

static void
expect_talk(uint32_t number, const char *expected)
{
   struct runner_batch *batch = new_batch();
   grl_printing_talk(runner_batch_commands(batch), number);

   FILE *file = tmpfile();
   assert_non_null(file);
   const int terminal = dup(STDERR_FILENO);
   dup2(fileno(file), STDERR_FILENO);
   const bool ran = runner_submit(batch, NULL);
   dup2(terminal, STDERR_FILENO);
   close(terminal);
   assert_ran(ran);

   char text[200] = "";
   assert_true(pread(fileno(file), text, sizeof(text) - 1, 0) >= 0);
   fclose(file);
   assert_string_equal(text, expected);
}

static void
each_batch_prints_what_its_kernels_did(UNUSED void **state)
{
   expect_talk(255, "lane 17 has 255, 127.5 and words\nff\nff\n");
   expect_talk(1, "lane 17 has 1, 0.5 and words\n1\n1\n");
}

int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(each_batch_prints_what_its_kernels_did)};
   return run_on_device(tests, argc, argv);
}
