/* SPDX-License-Identifier: MIT */

/* Times the builds of whatever Vulkan driver the loader finds, and rays through its trees, by GPU
 * timestamps. It prints a line of JSON for each kind of work. scripts/hardware-check runs it.
 */

#include <getopt.h>
#include <math.h>
#include <stdio.h>

#include "util/os_time.h"

#include "base/fail.h"
#include "base/json_fields.h"
#include "bench/bench.h"
#include "bench/peer/ray_pipeline.h"
#include "bench/peer/ray_tiles.h"
#include "bench/ray_sets.h"

enum setting {
   SUBDIVIDE,
   GRID,
   SLICES,
   INSTANCES,
   RUNS,
   SIDE,
   SETTING_COUNT,
};

static const struct {
   const char *name, *meaning;
   unsigned least, most, if_absent;
} settings[SETTING_COUNT] = {
   {"subdivide", "cut each triangle into four, N times", 0, 4, 0},
   {"grid", "set N x N copies of that side by side", 1, 8, 1},
   {"slices", "cut that into N structures, which one call builds", 0, 100000, 0},
   {"instances", "time a top level of N instances instead, and no rays", 0, 1000000, 0},
   {"runs", "take the median of N", 1, 100000, 15},
   {"side", "trace N x N rays; a multiple of 8", TILE_WIDTH, 4096, 2048},
};

static _Noreturn void
show_usage(FILE *stream, int status)
{
   fprintf(stream, "Usage: time_builds [OPTION]... MESH\n");
   for (unsigned i = 0; i < SETTING_COUNT; i++) {
      fprintf(stream, "  --%-9s N  %s (%u to %u, default %u)\n", settings[i].name,
              settings[i].meaning, settings[i].least, settings[i].most, settings[i].if_absent);
   }
   exit(status);
}

/* Returns the mesh's path. */
static const char *
read_arguments(int argc, char **argv, unsigned values[SETTING_COUNT])
{
   struct option options[SETTING_COUNT + 2] = {[SETTING_COUNT] = {"help", .val = 'h'}};
   for (int i = 0; i < SETTING_COUNT; i++) {
      options[i] = (struct option){settings[i].name, required_argument, .val = i};
      values[i] = settings[i].if_absent;
   }

   for (int i; (i = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
      if (i == 'h')
         show_usage(stdout, EXIT_SUCCESS);
      if (i >= SETTING_COUNT)
         show_usage(stderr, EXIT_USAGE);

      char *end;
      const long value = strtol(optarg, &end, 10);
      if (end == optarg || *end || value < settings[i].least || value > settings[i].most)
         show_usage(stderr, EXIT_USAGE);
      values[i] = value;
   }
   if (optind != argc - 1 || values[SIDE] % TILE_WIDTH || (values[SLICES] && values[INSTANCES]))
      show_usage(stderr, EXIT_USAGE);
   return argv[optind];
}

struct clocks {
   struct peer *peer;

   /* The least by which the host's time for a submission and its wait exceeded the GPU's. */
   double host_extra_ms;
};

static double
gpu_ms(void *context)
{
   struct clocks *clocks = context;
   const int64_t start_ns = os_time_get_nano();
   const double ms = peer_submit(clocks->peer);
   const double host_ms = (double)(os_time_get_nano() - start_ns) / 1e6;

   clocks->host_extra_ms = fmin(clocks->host_extra_ms, host_ms - ms);
   return ms;
}

static json_object *
time_rays(struct peer *peer, uint64_t top, const struct mesh *mesh, enum ray_set set,
          const unsigned *values)
{
   const uint32_t count = values[SIDE] * values[SIDE];
   struct render_ray *rays = make_rays(mesh, set, values[SIDE]);
   struct render_hit *hits = ALLOCATE(struct render_hit, count);
   const struct peer_buffer found = peer_device_buffer(peer, count * sizeof(*hits), NULL);
   const struct ray_pipeline_arguments arguments = {
      top, peer_device_buffer(peer, count * sizeof(*rays), rays).address, found.address};

   struct ray_pipeline pipeline = ray_pipeline_create(peer);
   ray_pipeline_record(peer, &pipeline, &arguments, values[SIDE]);
   const double ms = bench_median_ms(values[RUNS], gpu_ms, &(struct clocks){peer});
   peer_read(peer, &found, hits, count * sizeof(*hits));
   ray_pipeline_destroy(peer, &pipeline);

   uint32_t hit_count = 0;
   for (uint32_t i = 0; i < count; i++)
      hit_count += hits[i].triangle != RENDER_MISS;
   free(hits);
   free(rays);

   json_object *result = json_new_object();
   json_set_count(result, "count", count);
   json_set_count(result, "hits", hit_count);
   json_set_real(result, "ms", ms);
   return result;
}

static void
time_work(struct peer *peer, const struct workload *workload, enum work work,
          const unsigned *values)
{
   struct peer_builder builder = peer_builder(peer, true);
   const struct call *call = builder_prepare(&builder.base, workload, work);
   struct clocks clocks = {peer, INFINITY};

   json_object *row = json_new_object();
   json_set_text(row, "device", peer->name);
   json_set_text(row, "work", work_names[work]);
   json_set_count(row, "primitives", workload_primitives(workload));
   json_set_real(row, "ms", bench_median_ms(values[RUNS], gpu_ms, &clocks));
   json_set_real(row, "host_extra_ms", clocks.host_extra_ms);

   if (!workload->instance_count) {
      const uint64_t top = *builder_prepare_top(&builder.base, call)->structures;
      builder.base.run(&builder.base);
      for (unsigned set = 0; set < RAY_SET_COUNT; set++) {
         json_object_object_add(row, ray_set_names[set],
                                time_rays(peer, top, workload->mesh, set, values));
      }
   }

   puts(json_object_to_json_string(row));
   fflush(stdout);
   json_object_put(row);
   builder_release(&builder.base);
}

static void
replace_mesh(struct mesh *mesh, struct mesh with)
{
   mesh_finish(mesh);
   *mesh = with;
}

int
main(int argc, char **argv)
{
   unsigned values[SETTING_COUNT];
   const char *path = read_arguments(argc, argv, values);
   struct mesh mesh = mesh_load(path);

   const uint64_t triangles =
      ((uint64_t)mesh.triangle_count << 2 * values[SUBDIVIDE]) * values[GRID] * values[GRID];
   if (triangles < MAX2(values[SLICES], 1) || triangles > UINT32_MAX / 36)
      fail("%s: %llu triangles are too few or too many", path, (unsigned long long)triangles);
   for (unsigned i = 0; i < values[SUBDIVIDE]; i++)
      replace_mesh(&mesh, subdivided_mesh(&mesh));
   if (values[GRID] > 1)
      replace_mesh(&mesh, grid_of_meshes(&mesh, values[GRID]));

   const char *reason;
   struct peer *peer = peer_open("", &reason);
   if (!peer)
      fail("%s", reason);
   if (!peer->has_ray_pipelines)
      fail("%s has no ray-tracing pipelines", peer->name);

   const struct workload workload = {
      .name = path,
      .mesh = &mesh,
      .slice_count = values[SLICES],
      .slice_triangles = mesh.triangle_count / MAX2(values[SLICES], 1),
      .instance_count = values[INSTANCES],
   };
   const enum work works[] = {WORK_BEST, WORK_SAH, WORK_FAST, WORK_UPDATE};
   for (unsigned i = 0; i < ARRAY_SIZE(works); i++)
      time_work(peer, &workload, works[i], values);

   peer_close(peer);
   mesh_finish(&mesh);
   return EXIT_SUCCESS;
}
