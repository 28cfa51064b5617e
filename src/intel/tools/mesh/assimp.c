/* SPDX-License-Identifier: MIT */

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <sys/stat.h>

#include "base/files.h"
#include "mesh_reader.h"

static void
read_colour(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
            float colour[3])
{
   struct aiColor4D found;

   if (aiGetMaterialColor(material, key, type, index, &found) == aiReturn_SUCCESS)
      memcpy(colour, (float[]){found.r, found.g, found.b}, 3 * sizeof(float));
}

/* False for that of the mesh which assimp makes up to show a skeleton. */
static bool
read_material(const struct aiScene *scene, unsigned index, struct mesh_material *result)
{
   const struct aiMaterial *material = scene->mMaterials[index];
   struct aiString name = {0};

   aiGetMaterialString(material, AI_MATKEY_NAME, &name);
   read_colour(material, AI_MATKEY_COLOR_DIFFUSE, result->diffuse);
   read_colour(material, AI_MATKEY_COLOR_SPECULAR, result->specular);
   read_colour(material, AI_MATKEY_COLOR_EMISSIVE, result->emission);
   aiGetMaterialFloatArray(material, AI_MATKEY_SHININESS, &result->shininess, NULL);

   /* It ends the list with a white one for parts that have none, which daylight would burn out. */
   if (index == scene->mNumMaterials - 1 &&
       MIN3(result->diffuse[0], result->diffuse[1], result->diffuse[2]) == 1 &&
       (!name.length || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0))
      *result = mesh_default_material;
   return strcmp(name.data, "SkeletonMaterial") != 0;
}

static void
read_shape(struct mesh_reader *reader, const struct aiScene *scene, const struct aiMesh *mesh)
{
   if (!mesh->mVertices || (mesh->mMaterialIndex < scene->mNumMaterials &&
                            !read_material(scene, mesh->mMaterialIndex, &reader->material)))
      return;

   for (unsigned i = 0; i < mesh->mNumVertices; i++)
      mesh_add_vertex(reader, (const float *)&mesh->mVertices[i]);
   for (unsigned i = 0; mesh->mFaces && i < mesh->mNumFaces; i++) {
      const struct aiFace *face = &mesh->mFaces[i];
      if (face->mNumIndices < 3)
         continue;
      for (unsigned j = 0; j < face->mNumIndices; j++)
         mesh_add_corner(reader, face->mIndices[j], 0, mesh->mNumVertices);
      mesh_end_face(reader);
   }
}

static void
read_node(struct mesh_reader *reader, const struct aiScene *scene, const struct aiNode *node,
          struct aiMatrix4x4 transform, unsigned depth)
{
   if (!node)
      refuse(&reader->file, "assimp lost one of its nodes");
   if (depth > MESH_MAX_NODE_DEPTH)
      refuse(&reader->file, "its nodes are nested more than %u deep", MESH_MAX_NODE_DEPTH);

   aiMultiplyMatrix4(&transform, &node->mTransformation);
   for (unsigned i = 0; i < node->mNumMeshes; i++) {
      if (node->mMeshes[i] >= scene->mNumMeshes)
         refuse(&reader->file, "a node uses part %u, which is missing", node->mMeshes[i]);
      mesh_add_instance(reader, node->mMeshes[i], (const float *)&transform);
   }
   for (unsigned i = 0; i < node->mNumChildren; i++)
      read_node(reader, scene, node->mChildren[i], transform, depth + 1);
}

/* assimp takes any end of a text DXF file for the right one. This cuts up the content. */
static bool
is_truncated_dxf(const struct mesh_reader *reader)
{
   struct statements dxf = reader->file;
   if (!has_extension(dxf.path, ".dxf") || strlen(reader->content) != reader->size_B)
      return false;

   while (next_statement(&dxf)) {
      if (keyword_is(&dxf, "EOF"))
         return false;
   }
   return true;
}

void
mesh_read_with_assimp(struct mesh_reader *reader)
{
   const struct statements *file = &reader->file;
   const char *error;
   struct stat status;

   /* A pipe has been emptied. */
   const bool pipe = stat(file->path, &status) == 0 && S_ISFIFO(status.st_mode);
   const struct aiScene *scene = assimp_import(reader, pipe, &error);

   if (is_truncated_dxf(reader))
      refuse(file, "is truncated: it does not end with 'EOF'");
   if (!scene)
      refuse(file, "cannot be read as a mesh%s: %s", pipe ? " from a pipe" : "", error);

   for (unsigned i = 0; i < scene->mNumMeshes; i++) {
      read_shape(reader, scene, scene->mMeshes[i]);
      mesh_add_shape(reader);
   }
   read_node(reader, scene, scene->mRootNode, (struct aiMatrix4x4){1, .b2 = 1, .c3 = 1, .d4 = 1},
             0);
}
