/* SPDX-License-Identifier: MIT */

/* Reads any bytes with each of our own readers, and cuts their polygons. */

#include <setjmp.h>

#include "../fuzz_main.h"
#include "base/fail.h"
#include "mesh/mesh_reader.h"

static jmp_buf refusal;

/* In place of base/fail.c, which ends the process. */
void
fail(UNUSED const char *format, ...)
{
   longjmp(refusal, 1);
}

void *
allocated(void *pointer)
{
   if (!pointer)
      abort();
   return pointer;
}

static void
check_indices(const struct mesh *mesh)
{
   for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
      if (mesh->triangles[i / 3][i % 3] >= mesh->vertex_count)
         abort();
   }
}

static void
assemble_twice(struct mesh_reader *reader)
{
   struct mesh mesh = mesh_assemble(reader, reader->instances.data, 1, NULL);
   struct mesh again = mesh_assemble(reader, reader->instances.data, 1, &mesh);

   check_indices(&mesh);
   check_indices(&again);
   mesh_finish(&mesh);
   mesh_finish(&again);
   accepted++;
}

static void
try_reader(void (*read)(struct mesh_reader *), struct mesh_reader *reader)
{
   if (setjmp(refusal))
      return;
   read(reader);
   mesh_add_instance(reader, 0, mesh_identity);
   if (reader->instances.size)
      assemble_twice(reader);
}

/* The bytes are an OBJ file's library of materials too, as m.mtl in the current folder. */
static void
save_library(const uint8_t *data, size_t size_B)
{
   FILE *file = allocated(fopen("m.mtl", "w"));

   fwrite(data, 1, size_B, file);
   fclose(file);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B)
{
   void (*const readers[])(struct mesh_reader *) = {mesh_read_obj, mesh_read_off, mesh_read_ply,
                                                    mesh_read_stl};

   if (memmem(data, size_B, "m.mtl", strlen("m.mtl")))
      save_library(data, size_B);
   for (unsigned i = 0; i < ARRAY_SIZE(readers); i++) {
      char *content = memcpy(ALLOCATE(char, size_B + 1), data, size_B);
      struct mesh_reader *reader = mesh_reader_create("m", content, size_B);

      try_reader(readers[i], reader);
      ralloc_free(reader);
      free(content);
   }
   return 0;
}
