/* SPDX-License-Identifier: MIT */

#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runner/runner.h"
#include "util/macros.h"

/* Open for all tests of a program. */
extern struct runner *runner;

#define assert_ran(call)                 \
   do {                                  \
      if (!(call))                       \
         fail_msg("%s", runner_error()); \
   } while (0)

/* The call fails, with this in its message. */
#define assert_refused(call, part)                                     \
   do {                                                                \
      assert_false(call);                                              \
      if (!strstr(runner_error(), part))                               \
         fail_msg("\"%s\" does not say \"%s\"", runner_error(), part); \
   } while (0)

/* Zeros unless data is given. */
uint64_t upload(const void *data, uint64_t size_B);
uint32_t read_dword(uint64_t address);

struct runner_batch *new_batch(void);
struct grl_allocation allocate(struct runner_batch *batch, enum grl_memory memory, uint64_t size_B);
struct runner_result submit(struct runner_batch *batch);

/* Runs the tests on the device that is the program's argument, or else $GRL_TEST_DEVICE. */
#define run_on_device(tests, argc, argv) \
   (open_device(argc, argv), close_device(cmocka_run_group_tests(tests, NULL, NULL)))

void open_device(int argc, char **argv);
int close_device(int failures);
