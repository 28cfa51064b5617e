/* SPDX-License-Identifier: MIT */

/* A probe tries one assumption of docs/hardware.md, and fails with what it found instead. */

#pragma once

#include "borrowed.h"

struct probe {
   const char *name;
   void (*run)(struct gpu *gpu);
};

#define PROBE(function)   \
   {                      \
#function, function \
   }

/* Each ends with an empty entry. */
extern const struct probe compute_probes[], ray_probes[];
