/* SPDX-License-Identifier: MIT */

/* The rows of 'grl bench' that time rays. */

#pragma once

#include "bench.h"

/* Adds a row to the array for each set of rays. */
void bench_rays(const struct bench *bench, const struct workload *workload, json_object *rows);

void bench_print_rays(json_object *rows);
