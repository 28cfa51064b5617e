/* SPDX-License-Identifier: MIT */

#include "ray_sets.h"

#include <float.h>

#include "util/rand_xor.h"

#include "base/fail.h"
#include "peer/ray_tiles.h"
#include "picture/camera.h"
#include "random.h"

const char *const ray_set_names[RAY_SET_COUNT] = {"primary", "incoherent"};

static void
make_primary(const struct mesh *mesh, uint32_t side, struct render_ray *rays)
{
   struct render_camera camera;
   place_camera(mesh, &(struct view){.fov_degrees = DEFAULT_FOV_DEGREES}, 1, &camera);

   for (uint32_t i = 0; i < side * side; i++) {
      const uint32_t tile = i / (TILE_WIDTH * TILE_HEIGHT), tiles_across = side / TILE_WIDTH;
      const uint32_t x = tile % tiles_across * TILE_WIDTH + i % TILE_WIDTH;
      const uint32_t y = tile / tiles_across * TILE_HEIGHT + i / TILE_WIDTH % TILE_HEIGHT;

      struct vector direction = vector_load(camera.forward);
      direction = vector_add(direction, vector_load(camera.right), (2.0 * x + 1) / side - 1);
      direction = vector_add(direction, vector_load(camera.up), 1 - (2.0 * y + 1) / side);

      rays[i].t_max = FLT_MAX;
      memcpy(rays[i].origin, camera.position, sizeof(camera.position));
      vector_store(rays[i].direction, direction);
   }
}

static void
make_incoherent(const struct mesh *mesh, uint32_t count, struct render_ray *rays)
{
   const struct centred_box bounds = mesh_bounds(mesh);
   uint64_t state[2];
   s_rand_xorshift128plus(state, false);

   for (uint32_t i = 0; i < count; i++) {
      const struct vector p = vector_add((struct vector){-1, -1, -1}, random_point(state), 2);
      const struct vector offset = {p.x * bounds.size.x, p.y * bounds.size.y, p.z * bounds.size.z};

      rays[i].t_max = FLT_MAX;
      vector_store(rays[i].origin, vector_add(bounds.centre, offset, 0.5));
      vector_store(rays[i].direction, random_direction(state));
   }
}

struct render_ray *
make_rays(const struct mesh *mesh, enum ray_set set, uint32_t side)
{
   struct render_ray *rays = ALLOCATE(struct render_ray, side * side);

   if (set == RAYS_PRIMARY)
      make_primary(mesh, side, rays);
   else
      make_incoherent(mesh, side * side, rays);
   return rays;
}
