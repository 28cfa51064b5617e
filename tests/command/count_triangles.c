/* SPDX-License-Identifier: MIT */

/* Usage: count_triangles FILE [--instances]. Loads a mesh as grl does, without the time of a build.
 */

#include <stdio.h>

#include "mesh/mesh.h"

int
main(int argc, char **argv)
{
   if (argc == 2) {
      struct mesh mesh = mesh_load(argv[1]);
      printf("%u\n", mesh.triangle_count);
      mesh_finish(&mesh);
      return 0;
   }

   struct mesh_scene scene = mesh_scene_load(argv[1]);
   for (uint32_t i = 0; i < scene.mesh_count; i++)
      printf("mesh of %u\n", scene.meshes[i].triangle_count);
   for (uint32_t i = 0; i < scene.instance_count; i++) {
      const float(*rows)[4] = scene.instances[i].transform;
      printf("%u at %g %g %g\n", scene.instances[i].mesh, rows[0][3], rows[1][3], rows[2][3]);
   }
   mesh_scene_finish(&scene);
   return 0;
}
