/* SPDX-License-Identifier: MIT */

#pragma once

#include "sim_platform.h"
#include "util/os_time.h"

/* In ticks of the timestamp register. It follows the host's clock. */
static inline uint64_t
clock_ticks(const struct sim_platform *platform)
{
   return (uint64_t)((double)os_time_get_nano() * (platform->timestamp_Hz / 1e9));
}
