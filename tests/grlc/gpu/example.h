/* SPDX-License-Identifier: MIT */

#pragma once

#include "grl_shared.h"

#define EXAMPLE_GROUP_SIZE 32

enum example_mode {
   EXAMPLE_KEEP,
   EXAMPLE_MARK = 7,
};

struct example_state {
   uint64_t sync;
   uint32_t count; /* of the values that are left */
   uint32_t passes;
};

/* Passed by value, so it cannot hold pointers. */
struct example_job {
   uint64_t state;
   uint64_t values;
   uint32_t mode;
};

/* Fields that start within a dword, and an array. */
struct example_mixture {
   uint8_t bytes[2];
   uint16_t word;
   uint32_t dwords[5];
   uint64_t qword;
};
