/* SPDX-License-Identifier: MIT */

#pragma once

#include "eu/message.h"

/* Untyped global and local memory, with buffer surfaces and scratch. */
eu_shared_function lsc_global_message;
eu_shared_function lsc_local_message;

/* Of global memory, typed or not. */
eu_shared_function lsc_fence;
