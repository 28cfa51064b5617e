/* SPDX-License-Identifier: MIT */

#pragma once

#include <json-c/json.h>

#include "peer_builder.h"
#include "scene/own_builder.h"

enum bench_validation {
   VALIDATE_LAST,
   VALIDATE_ALL,
   VALIDATE_NONE,
};

struct bench {
   struct device device;
   struct peer *peer; /* NULL if there is none */
   const char *why_no_peer;

   unsigned runs;
   enum bench_validation validation;
   enum work traced; /* what builds the trees that rays are timed on */
   bool profile;
   double bytes_per_ms; /* of the OpenCL device's memory, when profiling */
};

/* The structures of one call. */
struct trees {
   char error[512];    /* empty if all are valid */
   double cost;        /* the mean */
   unsigned depth;     /* the greatest */
   uint64_t size_B;    /* the sum */
   double path_blocks; /* see diffuse_path_blocks(); 0 if there are several */
};

/* One kind of work on one input, by both builders. */
struct bench_row {
   const struct workload *workload;
   enum work work;

   double ms;
   double peer_ms; /* 0 without a peer */
   uint64_t reserved_B, peer_reserved_B;
   uint64_t scratch_B, peer_scratch_B;
   struct trees trees; /* all 0 if not validated */
   struct sim_counters counters;
   uint64_t read_backs;

   /* When profiling on an OpenCL device; lasts until the next row. */
   struct opencl_statistics profile;
   double floor_ms; /* to read the input and write the structures once */
};

/* Of as many runs, after a few that bring the GPU's clock up. */
double bench_median_ms(unsigned runs, double (*run)(void *context), void *context);

/* The Vulkan driver's builder. Against our builds that prefer nothing, it makes its best trees. */
struct peer_builder bench_rival(const struct bench *bench, bool timed);

struct bench_row bench_measure(const struct bench *bench, const struct workload *workload,
                               enum work work);

/* CPU time in grl_cmd_*(), for builds that prefer nothing. */
double bench_recording_ms(const struct bench *bench, const struct workload *workload);

void bench_print_heading(const struct bench *bench, bool has_builds);
void bench_print_row(const struct bench *bench, const struct bench_row *row);
json_object *bench_heading_json(const struct bench *bench);
json_object *bench_row_json(const struct bench *bench, const struct bench_row *row);
