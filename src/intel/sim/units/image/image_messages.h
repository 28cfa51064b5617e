/* SPDX-License-Identifier: MIT */

/* The shared functions that work on typed surfaces. */

#pragma once

#include "eu/message.h"

/* Texel fetches, size queries, and samples at an explicit level of detail. */
eu_shared_function sampler_message;

/* Typed reads, writes and atomics, through data cache port 1 or through the LSC. */
eu_shared_function legacy_typed_message;
eu_shared_function lsc_typed_message;
