/* SPDX-License-Identifier: MIT */

#pragma once

#include "drm-uapi/i915_drm.h"
#include "shim.h"

shim_handler query_parameter, query_device;
shim_handler context_create, context_destroy, context_execute;
