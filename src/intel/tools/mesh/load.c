/* SPDX-License-Identifier: MIT */

/* Chooses a file's reader, and makes a mesh or a scene of what that gives. */

#include <fnmatch.h>

#include "base/fail.h"
#include "base/files.h"
#include "base/guard.h"
#include "mesh_reader.h"

typedef void format_reader(struct mesh_reader *reader);

/* Our formats that have a mark. Its pattern is fnmatch()'s. */
static const struct {
   const char *extension, *first_word;
   format_reader *read;
} formats[] = {
   {".off", "*([stcn4])off*([0-9])", mesh_read_off},
   {".ply", "ply", mesh_read_ply},
   {".stl", "solid*", mesh_read_stl},
};

/* Whether the text starts so, after any blank lines and comments. */
static bool
opens_with(const struct mesh_reader *reader, const char *pattern)
{
   char start[4096];
   struct statements file = {.rest = start};

   snprintf(start, sizeof(start), "%s", reader->file.rest + strspn(reader->file.rest, " \t\r\n"));
   return next_statement(&file) && !fnmatch(pattern, file.keyword, FNM_EXTMATCH | FNM_CASEFOLD);
}

static void
read_with_library(struct mesh_reader *reader)
{
   struct guard guard = guard_start(reader->file.path, reader->size_B, reader);
   const bool gltf = starts_with(reader->content, "glTF") || opens_with(reader, "{*");

   if (guard.inside && !(gltf && mesh_read_gltf(reader)))
      mesh_read_with_assimp(reader);
   guard_transfer_array(&guard, &reader->instances);
   guard_transfer_array(&guard, &reader->shapes);
   util_dynarray_foreach(&reader->shapes, struct shape, shape) {
      guard_transfer_array(&guard, &shape->vertices);
      guard_transfer_array(&guard, &shape->faces);
      guard_transfer_array(&guard, &shape->parts);
   }
   guard_end(&guard);
}

/* The content outranks the name, except in OBJ, which has no mark. */
static format_reader *
choose_reader(const struct mesh_reader *reader)
{
   if (mesh_is_binary_stl(reader))
      return mesh_read_stl;
   if (has_extension(reader->file.path, ".obj"))
      return mesh_read_obj;

   for (unsigned i = 0; i < ARRAY_SIZE(formats); i++) {
      if (opens_with(reader, formats[i].first_word))
         return formats[i].read;
   }
   for (unsigned i = 0; i < ARRAY_SIZE(formats); i++) {
      if (has_extension(reader->file.path, formats[i].extension))
         return formats[i].read;
   }
   return read_with_library;
}

static struct mesh_reader *
read_shapes(const char *path)
{
   size_t size_B;
   char *content = read_file(path, &size_B);
   if (!size_B)
      fail("%s: is empty", path);

   struct mesh_reader *reader = mesh_reader_create(path, content, size_B);
   format_reader *read = choose_reader(reader);
   const bool own = read != read_with_library;
   if (own && size_B > 4 && starts_with(content, "\xff\xfe") && !content[3])
      fail("%s: is in UTF-16, and not in ASCII or UTF-8", path);

   reader->file.decimal_commas = read != mesh_read_obj;
   read(reader);
   free(content);
   if (own)
      mesh_add_instance(reader, 0, mesh_identity);
   if (reader->instances.size == 0)
      fail("%s: has no triangles", path);
   return reader;
}

struct mesh
mesh_load_like(const char *path, const struct mesh *earlier)
{
   struct mesh_reader *reader = read_shapes(path);
   const uint32_t count = util_dynarray_num_elements(&reader->instances, struct mesh_instance);
   const struct mesh mesh = mesh_assemble(reader, reader->instances.data, count, earlier);
   ralloc_free(reader);
   return mesh;
}

struct mesh
mesh_load(const char *path)
{
   return mesh_load_like(path, NULL);
}

struct mesh_scene
mesh_scene_load(const char *path)
{
   struct mesh_reader *reader = read_shapes(path);
   const uint32_t shapes = util_dynarray_num_elements(&reader->shapes, struct shape);
   uint32_t *number = allocated(rzalloc_array(reader, uint32_t, shapes)); /* its mesh's, from 1 */
   struct mesh_scene scene = {ALLOCATE(struct mesh, shapes),
                              (void *)ALLOCATE(char, reader->instances.size)};

   util_dynarray_foreach(&reader->instances, struct mesh_instance, instance) {
      if (!number[instance->mesh]) {
         struct mesh_instance unmoved = {instance->mesh};
         memcpy(unmoved.transform, mesh_identity, sizeof(mesh_identity));
         scene.meshes[scene.mesh_count] = mesh_assemble(reader, &unmoved, 1, NULL);
         number[instance->mesh] = ++scene.mesh_count;
      }
      instance->mesh = number[instance->mesh] - 1;
      scene.instances[scene.instance_count++] = *instance;
   }
   ralloc_free(reader);
   return scene;
}
