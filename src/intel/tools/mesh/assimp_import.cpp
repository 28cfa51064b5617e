/* SPDX-License-Identifier: MIT */

/* In C++, where assimp can tell which other files a mesh makes it open. */

#include <assimp/DefaultIOSystem.h>
#include <assimp/Importer.hpp>

#include "util/u_dynarray.h"
#include "util/u_math.h"

extern "C" {
#include "base/files.h"
#include "mesh_reader.h"
}

struct checked_files : Assimp::DefaultIOSystem {
   Assimp::IOStream *Open(const char *path, const char *mode) override
   {
      check_not_an_output(path);
      return DefaultIOSystem::Open(path, mode);
   }
};

/* Without post-processing, which would reorder and drop triangles. */
const aiScene *
assimp_import(const mesh_reader *reader, bool from_content, const char **error)
{
   static Assimp::Importer importer;
   const char *extension = strrchr(reader->file.path, '.');

   importer.SetIOHandler(new checked_files);
   const aiScene *scene = from_content
                             ? importer.ReadFileFromMemory(reader->content, reader->size_B, 0,
                                                           extension ? extension + 1 : "")
                             : importer.ReadFile(reader->file.path, 0);
   *error = importer.GetErrorString();
   return scene;
}
