/* SPDX-License-Identifier: MIT */

#include "rays.h"

#include <math.h>
#include <stdio.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "peer/hit_key.h"
#include "peer/ray_pipeline.h"
#include "ray_sets.h"
#include "scene/scene.h"

#define SIDE_ON_GPU   4096
#define SIDE_ON_MODEL 64

/* Of t, for two hits on different triangles to count as a tie. */
#define TIE_TOLERANCE 1e-4f

static const struct variant {
   const char *key, *heading;
   enum render_format format;
   bool without_fetch, without_postponing;
} variants[] = {
   {"cwbvh", "CWBVH", RENDER_FORMAT_CWBVH},
   {"without_fetch", "no fetch", RENDER_FORMAT_CWBVH, .without_fetch = true},
   {"without_postponing", "no postp.", RENDER_FORMAT_CWBVH, .without_postponing = true},
   {"woop", "Woop", RENDER_FORMAT_CWBVH_WOOP},
   {"xe", "Xe", RENDER_FORMAT_XE},
};

struct ray_bench {
   const struct bench *bench;
   const struct workload *workload;
   struct device device;
   struct scene scenes[RENDER_FORMAT_COUNT]; /* instances have only the first */
   bool has_instances;
   uint32_t side, count;

   /* On the device, and for the batch that is being timed. */
   struct runner_buffer rays, hits, hit_instances;
   struct runner_batch *batch;
};

/* Of the variant that is set against the peer. */
static double
own_speed(json_object *row)
{
   return json_get_real(row, json_object_object_get(row, "cwbvh") ? "cwbvh" : "xe");
}

static double
mrays_per_second(const struct ray_bench *b, double (*run)(void *context), void *context)
{
   return b->count / bench_median_ms(b->bench->runs, run, context) / 1000;
}

static double
run_own(void *context)
{
   const struct ray_bench *b = context;
   return device_submit(&b->device, b->batch).ms;
}

static double
measure_variant(struct ray_bench *b, const struct variant *variant)
{
   struct render_tracer tracer = b->scenes[variant->format].tracer;
   tracer.hit_instances = b->hit_instances.address;
   if (variant->without_fetch)
      tracer.fetch_after_steps = UINT32_MAX;
   if (variant->without_postponing)
      tracer.postpone_below_percent = 0;

   b->batch = device_batch(&b->device);
   render_cmd_trace(runner_batch_commands(b->batch), &tracer, RENDER_CLOSEST_HIT, b->rays.address,
                    b->hits.address, b->count);
   const double speed = mrays_per_second(b, run_own, b);
   runner_batch_destroy(b->batch);
   return speed;
}

/* Our hits, with their triangles named as the peer names them. The caller frees them. */
static struct render_hit *
read_hits(const struct ray_bench *b)
{
   struct render_hit *hits = device_read(&b->device, b->hits.address, b->hits.size_B);
   if (!b->has_instances)
      return hits;

   uint32_t *instances = device_read(&b->device, b->hit_instances.address, b->hit_instances.size_B);
   for (uint32_t i = 0; i < b->count; i++) {
      if (hits[i].triangle != RENDER_MISS) {
         const struct scene_primitive found =
            scene_find_primitive(&b->scenes[RENDER_FORMAT_XE], hits[i].triangle, instances[i]);
         hits[i].triangle = HIT_KEY(instances[i], found.geometry, found.primitive);
      }
   }
   free(instances);
   return hits;
}

static uint32_t
count_differences(const struct ray_bench *b, const struct render_hit *theirs)
{
   struct render_hit *ours = read_hits(b);
   uint32_t differences = 0;

   for (uint32_t i = 0; i < b->count; i++) {
      const bool tie = ours[i].triangle != RENDER_MISS && theirs[i].triangle != RENDER_MISS &&
                       fabsf(ours[i].t - theirs[i].t) <= TIE_TOLERANCE * ours[i].t;
      differences += ours[i].triangle != theirs[i].triangle && !tie;
   }
   free(ours);
   return differences;
}

static double
run_peer(void *peer)
{
   return peer_submit(peer);
}

/* And compares its hits with those that our last run left. */
static void
measure_peer(const struct ray_bench *b, const struct render_ray *rays, json_object *row)
{
   struct peer *peer = b->bench->peer;
   struct peer_builder builder = bench_rival(b->bench, false);
   const struct call *call = builder_prepare(&builder.base, b->workload, b->bench->traced);
   builder.base.run(&builder.base);
   if (!b->has_instances) {
      call = builder_prepare_top(&builder.base, call);
      builder.base.run(&builder.base);
   }

   struct ray_pipeline pipeline = ray_pipeline_create(peer);
   const struct peer_buffer hits = peer_device_buffer(peer, b->hits.size_B, NULL);
   const struct ray_pipeline_arguments arguments = {
      .structure = *call->structures,
      .rays = peer_device_buffer(peer, b->rays.size_B, rays).address,
      .hits = hits.address,
   };
   ray_pipeline_record(peer, &pipeline, &arguments, b->side);
   json_set_real(row, "vulkan", mrays_per_second(b, run_peer, peer));
   json_set_real(row, "speedup", own_speed(row) / json_get_real(row, "vulkan"));

   struct render_hit *theirs = ALLOCATE(struct render_hit, b->count);
   peer_read(peer, &hits, theirs, b->hits.size_B);
   json_set_count(row, "differences", count_differences(b, theirs));
   free(theirs);

   ray_pipeline_destroy(peer, &pipeline);
   builder_release(&builder.base);
}

static json_object *
measure_set(struct ray_bench *b, enum ray_set set)
{
   struct render_ray *rays = make_rays(scene_outline(&b->scenes[RENDER_FORMAT_XE]), set, b->side);
   json_object *row = json_new_object();

   json_set_text(row, "input", b->workload->name);
   json_set_text(row, "rays", ray_set_names[set]);
   json_set_count(row, "count", b->count);
   device_check(&b->device, runner_write(b->device.runner, b->rays.address, rays, b->rays.size_B));

   bool compares = b->bench->peer && b->bench->peer->has_ray_pipelines;
   for (unsigned i = 0; i < ARRAY_SIZE(variants); i++) {
      if (!b->scenes[variants[i].format].device)
         continue;
      json_set_real(row, variants[i].key, measure_variant(b, &variants[i]));

      /* The peer is set against the first variant, while its hits are still there. */
      if (compares)
         measure_peer(b, rays, row);
      compares = false;
   }
   free(rays);
   return row;
}

/* Of trees that are built anew, as the peer's are. It sets the mesh. */
static struct scene
build_instances(const struct ray_bench *b, struct mesh *mesh)
{
   struct own_builder own = own_builder(&b->device);
   const struct call *call = builder_prepare(&own.base, b->workload, b->bench->traced);
   own.base.run(&own.base);
   own_builder_require_valid(&own, call);

   struct own_memory memory = own_builder_read_memory(&own, call);
   struct instanced instanced =
      instanced_link(host_memory_at(&memory.base, *call->structures).data, &memory.base);
   for (uint32_t i = 0; i < instanced.bottom_count; i++) {
      struct validation validation;
      if (!validate_structure(instanced.bottoms[i].data, instanced.bottoms[i].size_B, NULL,
                              &validation))
         fail("%s: the build is not valid: %s", b->device.subject, validation.error);
   }

   const struct scene scene = scene_of_instances(&b->device, &instanced, UINT8_MAX, mesh);
   instanced_finish(&instanced);
   own_memory_finish(&memory);
   builder_release(&own.base);
   return scene;
}

void
bench_rays(const struct bench *bench, const struct workload *workload, json_object *rows)
{
   struct workload for_rays = *workload;
   struct ray_bench b = {bench, &for_rays, .device = {bench->device.runner, workload->name}};
   struct mesh instanced_meshes = {0};

   for_rays.is_for_rays = true;
   b.has_instances = workload->instance_count || workload->top;
   b.side = runner_is_model(bench->device.runner) ? SIDE_ON_MODEL : SIDE_ON_GPU;
   b.count = b.side * b.side;
   b.rays = device_buffer(&b.device, "rays", b.count * sizeof(struct render_ray), NULL);
   b.hits = device_buffer(&b.device, "hits", b.count * sizeof(struct render_hit), NULL);
   if (b.has_instances) {
      b.hit_instances = device_buffer(&b.device, "hit instances", b.count * sizeof(uint32_t), NULL);
      b.scenes[RENDER_FORMAT_XE] = build_instances(&b, &instanced_meshes);
   }
   for (unsigned format = 0; !b.has_instances && format < RENDER_FORMAT_COUNT; format++)
      b.scenes[format] =
         scene_of_mesh(&b.device, workload->mesh, format, work_flags[bench->traced]);

   for (unsigned set = 0; set < RAY_SET_COUNT; set++)
      json_object_array_add(rows, measure_set(&b, set));

   for (unsigned format = 0; format < RENDER_FORMAT_COUNT && b.scenes[format].device; format++)
      scene_finish(&b.scenes[format]);
   mesh_finish(&instanced_meshes);
   runner_buffer_destroy(bench->device.runner, &b.rays);
   runner_buffer_destroy(bench->device.runner, &b.hits);
   runner_buffer_destroy(bench->device.runner, &b.hit_instances);
}

static void
print_row(json_object *row)
{
   const int decimals = own_speed(row) < 100 ? 3 : 0;

   printf("%-14s %-10s", json_get_text(row, "input"), json_get_text(row, "rays"));
   for (unsigned i = 0; i < ARRAY_SIZE(variants); i++) {
      if (json_object_object_get(row, variants[i].key))
         printf(" %9.*f", decimals, json_get_real(row, variants[i].key));
      else
         printf(" %9s", "-");
   }

   if (json_get_real(row, "vulkan") > 0) {
      printf(" %9.*f %8.2f %7.0f\n", decimals, json_get_real(row, "vulkan"),
             json_get_real(row, "speedup"), json_get_real(row, "differences"));
   } else {
      printf(" %9s %8s %7s\n", "-", "-", "-");
   }
}

void
bench_print_rays(json_object *rows)
{
   printf(
      "\nMillions of rays a second, to the closest hit. The last two columns set CWBVH, or Xe\n"
      "for instances, against Vulkan: its speed, and the rays whose hits differ but for ties.\n\n"
      "%-14s %-10s",
      "input", "rays");
   for (unsigned i = 0; i < ARRAY_SIZE(variants); i++)
      printf(" %9s", variants[i].heading);
   printf(" %9s %8s %7s\n", "Vulkan", "speed-up", "differ");

   for (size_t i = 0; i < json_object_array_length(rows); i++)
      print_row(json_object_array_get_idx(rows, i));
}
