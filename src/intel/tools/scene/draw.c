/* SPDX-License-Identifier: MIT */

#include "draw.h"

#include <stdio.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/json_fields.h"
#include "picture/image.h"
#include "picture/shading.h"
#include "sim.h"

/* A bar's steps are batches, each of which drains its paths. */
#define PROGRESS_STEPS   40
#define MIN_STEP_SAMPLES 4096

const struct picture default_picture = {
   .mode = RENDER_MODE_AO,
   .width = 512,
   .height = 512,
   .samples = 4,
   .max_bounces = 64,
   .view.fov_degrees = DEFAULT_FOV_DEGREES,
   .path_memory_B = 256 << 20,
   .sky = NAN,
   .sun = NAN,
   .ao_distance = NAN,
};

/* A scene without lamps gets daylight, with the sun behind the camera's left shoulder. */
static void
set_lights(struct render_frame *frame, const struct picture *picture, const struct shading *shading)
{
   static const struct vector day_sky = {0.3, 0.38, 0.5}, day_sun = {3.2, 2.9, 2.4},
                              white = {1, 1, 1};
   const bool day = !shading->lamp_count || picture->mode == RENDER_MODE_AO;

   vector_store(frame->sky, isnan(picture->sky) ? vector_scale(day_sky, day)
                                                : vector_scale(white, picture->sky));
   vector_store(frame->sun, isnan(picture->sun) ? vector_scale(day_sun, day)
                                                : vector_scale(white, picture->sun));

   const struct vector right = vector_unit(vector_load(frame->camera.right));
   const struct vector behind = {-right.z, 0, right.x};
   const struct vector above = vector_add((struct vector){0, M_SQRT2, 0}, behind, 1);
   vector_store(frame->towards_sun, vector_unit(vector_add(above, right, -1)));

   if (frame->sun[0] > 0)
      frame->sun_share = shading->lamp_count ? 0.5 : 1;
   if (shading->lamp_count)
      frame->lamp_density = (1 - frame->sun_share) / shading->lamp_power;
   frame->lamp_count = shading->lamp_count;
}

static struct render_frame
describe_frame(const struct scene *scene, const struct picture *picture,
               const struct shading *shading)
{
   struct render_frame frame = {
      .mode = picture->mode,
      .colours_instances = picture->colours_instances,
      .width = picture->width,
      .height = picture->height,
      .samples = picture->mode == RENDER_MODE_HEAT ? 1 : picture->samples,
      .max_bounces = picture->mode == RENDER_MODE_PATH ? picture->max_bounces : 0,
      .ao_distance = isnan(picture->ao_distance)
                        ? vector_length(mesh_bounds(scene_outline(scene)).size) / 4
                        : picture->ao_distance,
   };

   if (!place_camera(scene_outline(scene), &picture->view, (double)frame.width / frame.height,
                     &frame.camera))
      fail("%s: the eye is at the point that it should look at", scene->device->subject);
   set_lights(&frame, picture, shading);
   return frame;
}

static uint64_t
sample_count(const struct render_frame *frame)
{
   return (uint64_t)frame->width * frame->height * frame->samples;
}

static void
print_progress(uint64_t done, uint64_t total)
{
   fputs("\rrendering [", stderr);
   for (unsigned step = 0; step < PROGRESS_STEPS; step++)
      fputc(step < done * PROGRESS_STEPS / total ? '#' : '.', stderr);
   fprintf(stderr, "] %3u%%", (unsigned)(100 * done / total));
}

struct effort {
   double ms;
   uint64_t batches, walkers;
};

static struct effort
run_samples(const struct scene *scene, const struct render_frame *frame)
{
   const bool show_progress = isatty(STDERR_FILENO);
   const uint64_t total = sample_count(frame);
   const uint64_t step = CLAMP(show_progress ? DIV_ROUND_UP(total, PROGRESS_STEPS) : total,
                               MIN_STEP_SAMPLES, RENDER_MAX_RAYS);
   struct effort effort = {0};

   for (uint64_t done = 0; done < total; done += step) {
      if (show_progress)
         print_progress(done, total);

      struct runner_batch *batch = device_batch(scene->device);
      render_cmd_samples(runner_batch_commands(batch), frame, &scene->tracer, done,
                         MIN2(step, total - done));
      const struct runner_result result = device_run(scene->device, batch);
      effort.ms += result.ms;
      effort.walkers += result.counters->walkers;
      effort.batches++;
   }

   if (show_progress)
      fputs("\r\033[K", stderr);
   return effort;
}

static struct image
read_image(const struct device *device, const struct render_frame *frame)
{
   const size_t count = (size_t)frame->width * frame->height;
   struct render_pixel *pixels = device_read(device, frame->pixels, count * sizeof(*pixels));
   const struct image image = {frame->width, frame->height,
                               allocated(calloc(count, sizeof(*image.pixels)))};

   for (size_t i = 0; i < count; i++) {
      for (unsigned c = 0; c < 3; c++) {
         const uint64_t sum = (uint64_t)pixels[i].sum[c][1] << 32 | pixels[i].sum[c][0];
         image.pixels[i][c] = (double)sum / RENDER_PIXEL_ONE / frame->samples;
      }
   }
   free(pixels);
   return image;
}

static struct image
render_image(struct scene *scene, struct render_frame *frame, const struct shading *shading,
             struct effort *effort)
{
   const struct device *device = scene->device;
   struct runner_buffer paths =
      device_buffer(device, "paths", render_place_paths(frame, shading->closure_count, 0), NULL);
   struct runner_buffer pixels = device_buffer(
      device, "pixels", sizeof(struct render_pixel) * frame->width * frame->height, NULL);
   struct runner_buffer materials =
      device_buffer(device, "materials", scene->mesh->part_count * sizeof(*shading->materials),
                    shading->materials);
   struct runner_buffer lamps = device_buffer(
      device, "lamps", MAX2(shading->lamp_count, 1) * sizeof(*shading->lamps), shading->lamps);
   struct runner_buffer instances = scene_hit_instances(scene, frame->path_count);

   render_place_paths(frame, shading->closure_count, paths.address);
   frame->pixels = pixels.address;
   frame->materials = materials.address;
   frame->lamps = lamps.address;
   frame->hit_instances = instances.address;
   frame->transforms = scene->transforms.address;
   frame->vertices = scene_vertices(scene);

   device_check(device, runner_fill(device->runner, pixels.address, 0, pixels.size_B));
   *effort = run_samples(scene, frame);
   const struct image image = read_image(device, frame);

   runner_buffer_destroy(device->runner, &paths);
   runner_buffer_destroy(device->runner, &pixels);
   runner_buffer_destroy(device->runner, &materials);
   runner_buffer_destroy(device->runner, &lamps);
   runner_buffer_destroy(device->runner, &instances);
   return image;
}

static json_object *
report_mean(const struct image *image)
{
   const size_t count = (size_t)image->width * image->height;
   json_object *mean = json_new_array();

   for (unsigned c = 0; c < 3; c++) {
      double sum = 0;
      for (size_t i = 0; i < count; i++)
         sum += image->pixels[i][c];
      json_object_array_add(mean, json_object_new_double(sum / count));
   }
   return mean;
}

json_object *
draw_picture(struct scene *scene, const struct picture *picture, const char *path)
{
   struct shading shading = shading_create(scene->mesh);
   if (picture->mode != RENDER_MODE_PATH)
      shading.closure_count = 0;

   struct render_frame frame = describe_frame(scene, picture, &shading);
   const uint32_t path_B = render_bytes_per_path(shading.closure_count);
   frame.path_count = MIN3(picture->path_memory_B / path_B, sample_count(&frame), RENDER_MAX_PATHS);

   struct effort effort;
   const struct image image = render_image(scene, &frame, &shading, &effort);
   json_object *report = json_new_object();

   json_set_text(report, "picture", path);
   json_set_count(report, "width", frame.width);
   json_set_count(report, "height", frame.height);
   json_set_count(report, "samples", frame.samples);
   json_set_count(report, "closures", shading.closure_count);
   json_set_count(report, "bytes_per_path", path_B);
   json_set_count(report, "paths_in_flight", frame.path_count);
   json_set_count(report, "batches", effort.batches);
   json_set_count(report, "walkers", effort.walkers);
   json_set_real(report, "ms", effort.ms);
   json_object_object_add(report, "mean", report_mean(&image));

   if (picture->mode == RENDER_MODE_HEAT)
      json_set_count(report, "scale", image_save_heat(&image, path));
   else
      image_save(&image, picture->mode == RENDER_MODE_PATH, path);

   free(image.pixels);
   shading_finish(&shading);
   return report;
}
