/* SPDX-License-Identifier: MIT */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/rand_xor.h"

#include "base/fail.h"
#include "random.h"
#include "workload.h"

/* In units of the mesh's size. */
#define MOVE         0.125f
#define INSTANCE_GAP 2.0f

uint32_t
workload_primitives(const struct workload *workload)
{
   if (workload->instance_count)
      return workload->instance_count;
   return workload->slice_count ? workload->slice_count * workload->slice_triangles
                                : workload->mesh->triangle_count;
}

float *
moved_vertices(const struct mesh *mesh)
{
   float *vertices = ALLOCATE(float, 3 * (size_t)mesh->vertex_count);
   memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof(*mesh->vertices));

   const float distance = MOVE * mesh_extent(mesh, 0);
   for (size_t i = 0; i < mesh->vertex_count; i++)
      vertices[3 * i] += distance;
   return vertices;
}

float
instances_span(const struct mesh *mesh, uint32_t count)
{
   return INSTANCE_GAP * mesh_extent(mesh, 0) * cbrtf((float)(count - 1));
}

VkAccelerationStructureInstanceKHR *
workload_instances(const struct workload *workload, uint64_t structure, bool moved)
{
   const float size = mesh_extent(workload->mesh, 0);
   const float room = instances_span(workload->mesh, workload->instance_count);
   uint64_t state[2];
   s_rand_xorshift128plus(state, false);

   VkAccelerationStructureInstanceKHR *instances =
      ALLOCATE(VkAccelerationStructureInstanceKHR, workload->instance_count);
   for (uint32_t i = 0; i < workload->instance_count; i++) {
      const float angle = i ? 2 * (float)M_PI * random_fraction(state) : 0;
      const float x = room * random_fraction(state) + (moved ? MOVE * size : 0);
      const float y = room * random_fraction(state);
      const float z = room * random_fraction(state);

      instances[i] = (VkAccelerationStructureInstanceKHR){
         .transform.matrix = {{cosf(angle), 0, sinf(angle), x},
                              {0, 1, 0, y},
                              {-sinf(angle), 0, cosf(angle), z}},
         .instanceCustomIndex = i,
         .mask = 0xff,
         .accelerationStructureReference = structure,
      };
   }
   return instances;
}
