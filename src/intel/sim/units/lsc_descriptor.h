/* SPDX-License-Identifier: MIT */

#pragma once

#include "compiler/brw_eu.h"

/* All that Mesa's accessors ask about the device. The fields that we read are the same
 * on every platform.
 */
static const struct intel_device_info lsc_device = {.ver = 12, .verx10 = 125, .has_lsc = true};

#define LSC_FIELD(message, name) lsc_msg_desc_##name(&lsc_device, (message)->desc)
