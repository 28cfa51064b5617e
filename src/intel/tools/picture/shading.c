/* SPDX-License-Identifier: MIT */

#include "shading.h"

#include <stdlib.h>

#include "base/fail.h"
#include "base/vector.h"

#define MAX_EMISSION 1e9f

/* NaN and negative values become 0. */
static float
limit(float value, float max)
{
   return value > 0 ? MIN2(value, max) : 0;
}

static float
strength(const struct render_closure *closure)
{
   return closure->weight[0] + closure->weight[1] + closure->weight[2];
}

static struct render_material
make_material(const struct mesh_material *given)
{
   struct render_closure closures[RENDER_MAX_CLOSURES] = {
      {.kind = RENDER_CLOSURE_DIFFUSE, .exponent = 1},
      {.kind = RENDER_CLOSURE_GLOSSY, .exponent = ceilf(limit(given->shininess, UINT16_MAX))},
      {.kind = RENDER_CLOSURE_EMISSIVE},
   };

   for (unsigned i = 0; i < 3; i++) {
      /* Files without a highlight often keep a specular colour. No surface
       * reflects more than it receives.
       */
      const float diffuse = limit(given->diffuse[i], 1);
      const float glossy =
         closures[RENDER_CLOSURE_GLOSSY].exponent ? limit(given->specular[i], 1) : 0;
      closures[RENDER_CLOSURE_DIFFUSE].weight[i] = diffuse / MAX2(diffuse + glossy, 1);
      closures[RENDER_CLOSURE_GLOSSY].weight[i] = glossy / MAX2(diffuse + glossy, 1);
      closures[RENDER_CLOSURE_EMISSIVE].weight[i] = limit(given->emission[i], MAX_EMISSION);
   }

   struct render_material material = {0};
   for (unsigned i = 0; i < RENDER_MAX_CLOSURES; i++) {
      if (strength(&closures[i]) > 0)
         material.closures[material.closure_count++] = closures[i];
   }
   return material;
}

static double
lamp_power(const struct mesh *mesh, const struct render_material *material, uint32_t triangle)
{
   const struct render_closure *last = &material->closures[MAX2(material->closure_count, 1) - 1];
   if (last->kind != RENDER_CLOSURE_EMISSIVE)
      return 0;

   const uint32_t *corners = mesh->triangles[triangle];
   const struct vector a = vector_load(mesh->vertices[corners[0]]);
   const struct vector ab = vector_between(a, vector_load(mesh->vertices[corners[1]]));
   const struct vector ac = vector_between(a, vector_load(mesh->vertices[corners[2]]));
   const double area = vector_length(vector_cross(ab, ac)) / 2;
   return isfinite(area) ? area * strength(last) : 0;
}

static void
find_lamps(const struct mesh *mesh, struct shading *shading)
{
   double *powers_so_far = ALLOCATE(double, mesh->triangle_count);
   shading->lamps = ALLOCATE(struct render_lamp, mesh->triangle_count);

   for (uint32_t part = 0; part < mesh->part_count; part++) {
      for (uint32_t i = 0; i < mesh->parts[part].triangle_count; i++) {
         const uint32_t triangle = mesh->parts[part].first_triangle + i;
         const double power = lamp_power(mesh, &shading->materials[part], triangle);
         if (power > 0) {
            shading->lamp_power += power;
            powers_so_far[shading->lamp_count] = shading->lamp_power;
            shading->lamps[shading->lamp_count++].triangle = triangle;
         }
      }
   }

   for (uint32_t i = 0; i < shading->lamp_count; i++)
      shading->lamps[i].share_so_far = powers_so_far[i] / shading->lamp_power;
   free(powers_so_far);
}

struct shading
shading_create(const struct mesh *mesh)
{
   struct shading shading = {.materials = ALLOCATE(struct render_material, mesh->part_count)};

   for (uint32_t i = 0; i < mesh->part_count; i++) {
      shading.materials[i] = make_material(&mesh->parts[i].material);
      shading.closure_count = MAX2(shading.closure_count, shading.materials[i].closure_count);
   }
   find_lamps(mesh, &shading);
   return shading;
}

void
shading_finish(struct shading *shading)
{
   free(shading->materials);
   free(shading->lamps);
}
