/* SPDX-License-Identifier: MIT */

#include <stdio.h>

#include "base/fail.h"
#include "load_scene.h"
#include "report.h"
#include "scene/ray_file.h"
#include "sim.h"

static const struct command_option any_hit_option = {
   "any-hit", NULL, "stop at the first hit found, not the closest"};

/* The caller frees both. */
struct hits {
   struct render_hit *hits;
   uint32_t *instances; /* NULL unless the scene has them */
};

static struct hits
trace_rays(const struct scene *scene, const struct ray_file *file, enum render_goal goal,
           struct runner_result *result)
{
   const struct device *device = scene->device;
   const uint64_t count = MAX2(file->count, 1);
   struct runner_buffer rays =
      device_buffer(device, "rays", count * sizeof(*file->rays), file->rays);
   struct runner_buffer hits =
      device_buffer(device, "hits", count * sizeof(struct render_hit), NULL);
   struct runner_buffer instances = scene_hit_instances(scene, count);

   struct render_tracer tracer = scene->tracer;
   struct runner_batch *batch = device_batch(device);
   tracer.hit_instances = instances.address;
   render_cmd_trace(runner_batch_commands(batch), &tracer, goal, rays.address, hits.address,
                    file->count);
   *result = device_run(device, batch);

   const struct hits found = {
      device_read(device, hits.address, hits.size_B),
      instances.address ? device_read(device, instances.address, instances.size_B) : NULL,
   };
   runner_buffer_destroy(device->runner, &rays);
   runner_buffer_destroy(device->runner, &hits);
   runner_buffer_destroy(device->runner, &instances);
   return found;
}

/* Nine digits give the float back. Adding 0 turns -0 into 0. */
static void
print_hit(const struct scene *scene, const struct hits *hits, uint32_t ray, bool json)
{
   const struct render_hit *hit = &hits->hits[ray];
   if (hit->triangle == RENDER_MISS) {
      fputs(json ? "null" : "miss\n", stdout);
      return;
   }

   const struct scene_primitive found =
      scene_find_primitive(scene, hit->triangle, hits->instances ? hits->instances[ray] : 0);
   printf(json ? "{\"geometry\": %u, \"primitive\": %u, \"t\": %.9g, \"u\": %.9g, \"v\": %.9g"
               : "%u %u %.9g %.9g %.9g",
          found.geometry, found.primitive, hit->t + 0.0, hit->u + 0.0, hit->v + 0.0);
   if (hits->instances)
      printf(json ? ", \"instance\": %u" : " %u", hits->instances[ray]);
   putchar(json ? '}' : '\n');
}

/* Streamed, since millions of json-c objects would take gigabytes. */
static void
print_hits(const struct scene *scene, const struct hits *hits, uint32_t count,
           const struct runner_result *result, bool json)
{
   if (json) {
      printf("{\"ms\": %.3f, \"read_bytes\": %" PRIu64 ", \"hits\": [", result->ms,
             result->counters->read_B);
   }
   for (uint32_t i = 0; i < count; i++) {
      if (json)
         fputs(i ? ",\n" : "\n", stdout);
      print_hit(scene, hits, i, json);
   }
   if (json)
      puts("]}");
}

static void
run_trace(const struct arguments *arguments)
{
   const char *path = arguments->operands[0];
   struct device device = open_device(arguments, path);
   const struct ray_file rays = ray_file_load(arguments->operands[1]);

   struct mesh mesh;
   struct scene scene = load_scene(arguments, &device, &mesh);
   struct runner_result result;
   const struct hits hits = trace_rays(
      &scene, &rays, option_text(arguments, &any_hit_option) ? RENDER_ANY_HIT : RENDER_CLOSEST_HIT,
      &result);
   print_hits(&scene, &hits, rays.count, &result, option_text(arguments, &json_option));

   free(hits.hits);
   free(hits.instances);
   free(rays.rays);
   scene_finish(&scene);
   mesh_finish(&mesh);
   device_close(&device);
}

const struct command trace_command = {
   .name = "trace",
   .operands = "MESH|FILE.as|CAPTURE RAYS",
   .summary = "Trace the rays of a file",
   .details = "RAYS has a ray a line: ox oy oz dx dy dz [tmin tmax]. The output has a line\n"
              "a ray: 'miss', or 'geometry primitive t u v', and in a scene then 'instance'.\n",
   .min_operands = 2,
   .max_operands = 2,
   .options = OPTIONS(&builder_option, &format_option, &any_hit_option, &build_option, &mask_option,
                      &device_option, &seed_option, &json_option),
   .run = run_trace,
};
