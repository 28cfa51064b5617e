/* SPDX-License-Identifier: MIT */

/* The ray unit and the bindless thread dispatcher (BTD), as shared functions. */

#pragma once

#include "eu/message.h"

eu_shared_function rt_trace_message;
eu_shared_function btd_message;
