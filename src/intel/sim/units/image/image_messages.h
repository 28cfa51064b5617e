/* SPDX-License-Identifier: MIT */

/* The shared functions that work on typed surfaces. */

#pragma once

#include "eu/message.h"

/* Texel fetches and size queries. Nothing is filtered. */
eu_shared_function sampler_message;

/* Typed reads, writes and atomics, which DG2 sends to data cache port 1. */
eu_shared_function typed_message;
