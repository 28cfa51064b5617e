/* SPDX-License-Identifier: MIT */

#include "scene.h"

#include "base/fail.h"
#include "structure/structure_mesh.h"
#include "two_levels.h"

uint64_t
scene_vertices(struct scene *scene)
{
   const struct mesh *mesh = scene->mesh;
   if (scene->vertices.address)
      return scene->vertices.address;
   if (mesh->triangle_count > RENDER_MAX_TRIANGLES)
      fail("%s: has more than %u triangles", scene->device->subject, RENDER_MAX_TRIANGLES);

   const size_t count = 3 * (size_t)MAX2(mesh->triangle_count, 1);
   struct render_vertex *vertices = ALLOCATE(struct render_vertex, count), *vertex = vertices;

   for (uint32_t part = 0; part < mesh->part_count; part++) {
      uint32_t(*triangles)[3] = &mesh->triangles[mesh->parts[part].first_triangle];
      for (uint32_t i = 0; i < 3 * mesh->parts[part].triangle_count; i++, vertex++) {
         memcpy(vertex->position, mesh->vertices[triangles[i / 3][i % 3]],
                sizeof(vertex->position));
         vertex->material = part;
      }
   }

   scene->vertices = device_buffer(scene->device, "corners", count * sizeof(*vertices), vertices);
   free(vertices);
   return scene->vertices.address;
}

static uint64_t
create_tracer_scratch(struct scene *scene, uint32_t depth)
{
   const struct device *device = scene->device;

   scene->tracer_scratch =
      device_buffer(device, "tracer's scratch", render_get_tracer_scratch_size(depth), NULL);
   device_check(device, runner_fill(device->runner, scene->tracer_scratch.address, 0,
                                    sizeof(struct render_progress)));
   return scene->tracer_scratch.address;
}

static uint64_t
upload_first_triangles(struct scene *scene)
{
   const struct mesh *mesh = scene->mesh;
   uint32_t *firsts = ALLOCATE(uint32_t, mesh->part_count);

   for (uint32_t i = 0; i < mesh->part_count; i++)
      firsts[i] = mesh->parts[i].first_triangle;
   scene->first_triangles =
      device_buffer(scene->device, "first triangles", mesh->part_count * sizeof(*firsts), firsts);
   free(firsts);
   return scene->first_triangles.address;
}

static struct scene
xe_scene(const struct device *device, const struct mesh *mesh, struct runner_buffer structure,
         uint32_t depth)
{
   struct scene scene = {.device = device, .mesh = mesh, .tree = structure};

   scene.tracer = render_xe_tracer(structure.address, upload_first_triangles(&scene), depth,
                                   create_tracer_scratch(&scene, depth));
   return scene;
}

struct scene
scene_of_build(struct mesh_build *build)
{
   return xe_scene(build->builder.device, build->mesh, own_builder_take_structures(&build->builder),
                   build->validation.depth);
}

static struct scene
cwbvh_scene(const struct mesh *mesh, const struct mesh_build *build, enum render_format format)
{
   const struct device *device = build->builder.device;
   const struct grl_build built = own_builder_build(build->call, 0);
   struct scene scene = {.device = device, .mesh = mesh};
   struct render_cwbvh cwbvh = {
      .triangle_count = mesh->triangle_count,
      .format = format,
   };
   const struct render_cwbvh_sizes sizes = render_get_cwbvh_sizes(&cwbvh);
   const uint64_t vertices = scene_vertices(&scene);

   scene.tree = device_buffer(device, "CWBVH", sizes.structure_B, NULL);
   cwbvh.address = scene.tree.address;

   struct runner_buffer scratch = device_buffer(device, "CWBVH's scratch", sizes.scratch_B, NULL);
   struct runner_batch *batch = device_batch(device);
   render_cmd_encode_cwbvh(runner_batch_commands(batch), &cwbvh, grl_get_binary_tree(&built),
                           vertices, scratch.address);
   device_run(device, batch);
   runner_buffer_destroy(device->runner, &scratch);

   struct cwbvh_counts *counts = device_read(device, cwbvh.address, sizeof(*counts));
   scene.tracer =
      render_cwbvh_tracer(&cwbvh, counts->depth, create_tracer_scratch(&scene, counts->depth));
   free(counts);
   return scene;
}

struct scene
scene_of_mesh(const struct device *device, const struct mesh *mesh, enum render_format format,
              VkBuildAccelerationStructureFlagsKHR flags)
{
   /* As one geometry of unpaired triangles, a leaf's primitive is a triangle's number. */
   struct mesh input = *mesh;
   struct mesh_part whole = {.triangle_count = mesh->triangle_count};
   if (format != RENDER_FORMAT_XE) {
      input.parts = &whole;
      input.part_count = 1;
      flags |= ALLOW_DATA_ACCESS;
   }

   struct mesh_build *build = build_mesh(device, format == RENDER_FORMAT_XE ? mesh : &input, flags);
   const struct scene scene =
      format == RENDER_FORMAT_XE ? scene_of_build(build) : cwbvh_scene(mesh, build, format);
   mesh_build_destroy(build);
   return scene;
}

struct scene
scene_of_structure(const struct device *device, const struct as_file *file,
                   struct scene_options options, struct mesh *mesh)
{
   *mesh = structure_mesh(file, device->subject, RENDER_MAX_TRIANGLES);
   if (options.format != RENDER_FORMAT_XE)
      return scene_of_mesh(device, mesh, options.format, options.flags);

   const struct runner_buffer structure =
      device_buffer(device, "structure", file->structure_B, file->structure);
   return xe_scene(device, mesh, structure, file->validation.depth);
}

struct scene
scene_of_instances(const struct device *device, const struct instanced *instanced, uint8_t ray_mask,
                   struct mesh *mesh)
{
   const struct two_levels levels = two_levels_create(instanced, ray_mask, device->subject);
   const uint64_t transforms_B = MAX2(instanced->instance_count, 1) * sizeof(*levels.transforms);
   struct scene scene = {
      .device = device,
      .mesh = mesh,
      .tree =
         device_buffer(device, "scene", levels.block_count * sizeof(*levels.blocks), levels.blocks),
      .first_parts = levels.first_parts,
      .transforms = device_buffer(device, "transforms", transforms_B, levels.transforms),
      .outline = levels.outline,
   };

   *mesh = levels.mesh;
   scene.tracer = render_scene_tracer(scene.tree.address, levels.top_block_count,
                                      upload_first_triangles(&scene), levels.depth,
                                      create_tracer_scratch(&scene, levels.depth));
   free(levels.blocks);
   free(levels.transforms);
   return scene;
}

struct runner_buffer
scene_hit_instances(const struct scene *scene, uint64_t ray_count)
{
   if (!scene->first_parts)
      return (struct runner_buffer){0};
   return device_buffer(scene->device, "hit instances", ray_count * sizeof(uint32_t), NULL);
}

/* The last part that starts at or before it: earlier ones that do are empty. */
static uint32_t
part_of(const struct mesh *mesh, uint32_t triangle)
{
   uint32_t first = 0, last = mesh->part_count - 1;

   while (first < last) {
      const uint32_t middle = (first + last + 1) / 2;
      if (mesh->parts[middle].first_triangle <= triangle)
         first = middle;
      else
         last = middle - 1;
   }
   return first;
}

struct scene_primitive
scene_find_primitive(const struct scene *scene, uint32_t triangle, uint32_t instance)
{
   const uint32_t part = part_of(scene->mesh, triangle);
   return (struct scene_primitive){part - (scene->first_parts ? scene->first_parts[instance] : 0),
                                   triangle - scene->mesh->parts[part].first_triangle};
}

const struct mesh *
scene_outline(const struct scene *scene)
{
   return scene->first_parts ? &scene->outline : scene->mesh;
}

void
scene_finish(struct scene *scene)
{
   struct runner *runner = scene->device->runner;

   runner_buffer_destroy(runner, &scene->vertices);
   runner_buffer_destroy(runner, &scene->tree);
   runner_buffer_destroy(runner, &scene->first_triangles);
   runner_buffer_destroy(runner, &scene->tracer_scratch);
   runner_buffer_destroy(runner, &scene->transforms);
   free(scene->first_parts);
   mesh_finish(&scene->outline);
}
