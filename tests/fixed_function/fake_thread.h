/* SPDX-License-Identifier: MIT */

/* Stands in for the EU: GPU addresses are the host's, and a fault is a failed mock_assert(). */

#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "eu/message.h"

struct eu_thread {
   struct sim_walker walker;
   struct sim_counters counters;
   char fault[200];
};

extern struct eu_thread fake;

#define assert_faults(call, text)                  \
   do {                                            \
      expect_assert_failure(call);                 \
      assert_non_null(strstr(fake.fault, (text))); \
   } while (0)
