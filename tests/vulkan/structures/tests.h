/* SPDX-License-Identifier: MIT */

#pragma once

#include "rays.h"
#include "util/macros.h"

struct test_list {
   const struct CMUnitTest *tests;
   size_t count;
};

/* Seeds the random numbers, so that a test runs the same alone. */
int start_test(void **state);

#define TEST(function) cmocka_unit_test_setup_teardown(function, start_test, end_test)

/* Builds a structure, copies it into no more room than it needs, and wipes the original. */
struct structure *build_and_compact(const struct structure *structure);

extern const struct test_list build_tests, copy_tests, command_buffer_tests, frame_tests;
extern const struct test_list pipeline_tests, image_tests, queue_tests, sparse_tests;
