/* SPDX-License-Identifier: MIT */

#include "report.h"

#include <stdio.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "sim.h"

static const char *
primitive_name(enum grl_block_type leaf_type)
{
   if (leaf_type == GRL_BLOCK_QUAD)
      return "triangles";
   return leaf_type == GRL_BLOCK_PROCEDURAL ? "aabbs" : "instances";
}

json_object *
report_structure(const struct validation *validation)
{
   const struct grl_header *header = &validation->header;
   json_object *report = json_new_object();

   json_set_count(report, primitive_name(header->leaf_type), header->primitive_count);
   json_set_count(report, "geometries", header->geometry_count);
   json_set_flag(report, "valid", !*validation->error);
   json_set_flag(report, "updatable", header->flags & GRL_STRUCTURE_UPDATABLE);
   json_set_flag(report, "split", header->flags & GRL_STRUCTURE_SPLIT);
   json_set_rounded(report, "cost", validation->cost);
   json_set_count(report, "depth", validation->depth);
   json_set_count(report, "nodes", header->node_count);
   json_set_count(report, "leaves", header->leaf_count);
   json_set_count(report, "compacted_bytes", header->size_B);
   return report;
}

json_object *
report_captured(const struct captured *captured, const struct validation *validation,
                const char *error)
{
   json_object *report = *error ? json_new_object() : report_structure(validation);
   char address[32];

   snprintf(address, sizeof(address), "0x%" PRIx64, captured->event.address);
   json_set_count(report, "id", captured->id);
   json_set_text(report, "event", grl_event_names[captured->event.kind]);
   json_set_text(report, "name", captured->name);
   json_set_text(report, "level", captured->event.top_level ? "top" : "bottom");
   json_set_text(report, "address", address);
   json_set_count(report, "submission", captured->submission);
   if (captured->source)
      json_set_count(report, "source", captured->source->id);
   if (captured->event.geometries)
      json_set_count(report, "flags", captured->event.flags);
   if (*error) {
      json_set_flag(report, "valid", false);
      json_set_text(report, "error", error);
   }
   return report;
}

json_object *
report_scene(const struct scene_build *build, const struct mesh_scene *meshes)
{
   const struct device *device = build->builder.device;
   json_object *report = report_structure(&build->validation);
   uint64_t triangles = 0, size_B = 0;

   for (uint32_t i = 0; i < meshes->mesh_count; i++) {
      triangles += meshes->meshes[i].triangle_count;
      size_B += device_structure_size(device, build->bottoms->structures[i]);
   }
   json_set_count(report, "meshes", meshes->mesh_count);
   json_set_count(report, "mesh_triangles", triangles);
   json_set_count(report, "mesh_bytes", size_B);
   json_set_text(report, "device", runner_device_name(device->runner));
   return report;
}

static void
add_counters(json_object *object, const struct sim_counters *counters, bool on_model)
{
   json_set_count(object, "walkers", counters->walkers);
   json_set_count(object, "stalls", counters->stalls);
   json_set_count(object, "semaphore_waits", counters->semaphore_waits);
   if (!on_model)
      return;

   json_set_count(object, "groups", counters->groups);
   json_set_count(object, "eu_instructions", counters->eu_instructions);
   json_set_count(object, "eu_lanes", counters->eu_lanes);
   json_set_count(object, "read_bytes", counters->read_B);
   json_set_count(object, "written_bytes", counters->written_B);
   json_set_count(object, "atomics", counters->atomics);
   json_set_count(object, "local_bytes", counters->local_B);
   json_set_count(object, "local_atomics", counters->local_atomics);
   json_set_count(object, "barriers", counters->barriers);
}

static json_object *
report_kernels(const struct sim_gpu *gpu)
{
   json_object *kernels = json_new_object();
   const struct sim_kernel *kernel;

   for (unsigned i = 0; (kernel = sim_get_kernel(gpu, i)); i++) {
      if (kernel->counters.walkers) {
         json_object *counters = json_new_object();
         add_counters(counters, &kernel->counters, true);
         json_object_object_add(kernels, kernel->name, counters);
      }
   }
   return kernels;
}

json_object *
report_build(const struct mesh_build *build)
{
   struct runner *runner = build->builder.device->runner;
   json_object *report = report_structure(&build->validation);

   json_set_count(report, "reserved_bytes", build->call->reserved_B);
   json_set_count(report, "scratch_bytes", build->builder.scratch.size_B);
   json_set_text(report, "device", runner_device_name(runner));
   json_set_rounded(report, "ms", build->builder.result.ms);
   add_counters(report, build->builder.result.counters, runner_is_model(runner));
   if (runner_is_model(runner))
      json_object_object_add(report, "kernels", report_kernels(runner_gpu(runner)));
   return report;
}

static void
print_text(const char *path, json_object *report)
{
   static const struct {
      const char *key, *label;
   } rows[] = {
      {"triangles", "triangles"},
      {"aabbs", "AABBs"},
      {"instances", "instances"},
      {"geometries", "geometries"},
      {"cost", "cost (blocks a ray)"},
      {"depth", "depth"},
      {"nodes", "nodes"},
      {"leaves", "leaves"},
      {"compacted_bytes", "bytes"},
      {"meshes", "meshes"},
      {"mesh_triangles", "their triangles"},
      {"mesh_bytes", "their bytes"},
      {"reserved_bytes", "reserved bytes"},
      {"scratch_bytes", "scratch bytes"},
      {"device", "device"},
      {"ms", "milliseconds"},
      {"walkers", "walkers"},
      {"stalls", "stalls"},
      {"eu_instructions", "EU instructions"},
      {"picture", "picture"},
   };

   printf("%s: valid%s\n", path, json_get_flag(report, "updatable") ? ", updatable" : "");
   for (unsigned i = 0; i < ARRAY_SIZE(rows); i++) {
      json_object *value = json_object_object_get(report, rows[i].key);
      if (value)
         printf("  %-21s%s\n", rows[i].label, json_object_get_string(value));
   }
}

void
print_report(const struct arguments *arguments, const char *path, json_object *report)
{
   if (option_text(arguments, &json_option)) {
      print_json(report);
   } else {
      print_text(path, report);
      json_object_put(report);
   }
}
