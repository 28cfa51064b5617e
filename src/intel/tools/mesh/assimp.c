/* SPDX-License-Identifier: MIT */

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <ctype.h>
#include <signal.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/files.h"
#include "lines.h"
#include "mesh_reader.h"

#define MAX_NODE_DEPTH 1000

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE};
static const char *importing;

static void
report_crash(UNUSED int signal)
{
   const char *const message[] = {"grl: ", importing, ": is damaged: assimp crashed on it\n"};

   for (unsigned i = 0; i < ARRAY_SIZE(message); i++) {
      if (write(STDERR_FILENO, message[i], strlen(message[i])) < 0)
         break;
   }
   _exit(EXIT_FAILURE);
}

/* The importer of OFF logs a wrong index or corner count, and goes on without it. */
static void
fail_on_off_error(const char *message, UNUSED char *user)
{
   const char *cause = strstr(message, ": OFF: ");

   if (cause && strncmp(message, "Error", strlen("Error")) == 0)
      fail("%s%.*s", importing, (int)strcspn(cause, "\r\n"), cause);
}

/* assimp takes line ends at the start of a binary PLY's data for the header's,
 * each version in its own way. So the data gets an edge of one other byte first.
 */
static const struct aiScene *
import_ply(const char *path, const char *content, size_t size_B)
{
   static const char element[] = "\nelement edge 1\nproperty uchar vertex1";
   const char *last_line = strstr(content, "\nend_header");
   const char *header_end = last_line ? strchr(last_line + 1, '\n') : NULL;
   const char *elements = strstr(content, "\nelement ");
   const size_t copy_B = size_B + strlen(element) + 1;
   if (!header_end || !strspn(header_end + 1, "\r\n\f") || !elements || elements > header_end ||
       copy_B >= UINT_MAX)
      return aiImportFile(path, 0);

   const char *data = header_end + 1;
   char *copy = ALLOCATE(char, copy_B);
   char *end = mempcpy(copy, content, elements - content);
   end = mempcpy(stpcpy(end, element), elements, data - elements);
   *end = 1;
   memcpy(end + 1, data, content + size_B - data);

   const struct aiScene *scene = aiImportFileFromMemory(copy, copy_B, 0, "ply");
   free(copy);
   return scene;
}

/* assimp takes a blank line or a comment for a record, and knows keywords in one case. */
static const struct aiScene *
import_text(const char *path, const char *text, const char *format)
{
   char *tidy = tidy_lines(text, strcmp(format, "off") == 0 ? toupper : tolower);
   const size_t size_B = strlen(tidy);

   if (size_B > UINT_MAX)
      fail("%s: has more than 4 GiB of text", path);

   const struct aiScene *scene = aiImportFileFromMemory(tidy, size_B, 0, format);
   free(tidy);
   return scene;
}

/* Without post-processing, which would reorder and drop triangles. Several of
 * assimp's importers trust their input.
 */
static const struct aiScene *
import(const char *path, char *content, size_t size_B)
{
   const char *text_format = mesh_check_records(path, content, size_B);
   const struct sigaction on_crash = {.sa_handler = report_crash};
   struct sigaction before[ARRAY_SIZE(crash_signals)];

   importing = path;
   for (unsigned i = 0; i < ARRAY_SIZE(crash_signals); i++)
      sigaction(crash_signals[i], &on_crash, &before[i]);

   aiAttachLogStream(&(struct aiLogStream){.callback = fail_on_off_error});
   const struct aiScene *scene;
   if (text_format)
      scene = import_text(path, skip_byte_order_mark(content), text_format);
   else if (has_extension(path, ".ply"))
      scene = import_ply(path, content, size_B);
   else
      scene = aiImportFile(path, 0);
   aiDetachAllLogStreams();

   for (unsigned i = 0; i < ARRAY_SIZE(crash_signals); i++)
      sigaction(crash_signals[i], &before[i], NULL);

   if (!scene) {
      const char *cause = aiGetErrorString();
      fail("%s: cannot be read as a mesh: %.*s", path, (int)strcspn(cause, "\r\n"), cause);
   }
   return scene;
}

static void
read_colour(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
            float colour[3])
{
   struct aiColor4D found;

   if (aiGetMaterialColor(material, key, type, index, &found) == aiReturn_SUCCESS)
      memcpy(colour, (float[]){found.r, found.g, found.b}, 3 * sizeof(float));
}

/* assimp ends the list with a white one for parts that have none, which daylight would burn out. */
static bool
is_placeholder(const struct aiScene *scene, unsigned index)
{
   struct aiString name = {0};
   float diffuse[3] = {0};

   aiGetMaterialString(scene->mMaterials[index], AI_MATKEY_NAME, &name);
   read_colour(scene->mMaterials[index], AI_MATKEY_COLOR_DIFFUSE, diffuse);
   return index == scene->mNumMaterials - 1 && MIN3(diffuse[0], diffuse[1], diffuse[2]) == 1 &&
          (!name.length || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0);
}

static struct mesh_material
read_material(const struct aiScene *scene, unsigned index)
{
   struct mesh_material result = mesh_default_material;

   if (index < scene->mNumMaterials && !is_placeholder(scene, index)) {
      const struct aiMaterial *material = scene->mMaterials[index];
      read_colour(material, AI_MATKEY_COLOR_DIFFUSE, result.diffuse);
      read_colour(material, AI_MATKEY_COLOR_SPECULAR, result.specular);
      read_colour(material, AI_MATKEY_COLOR_EMISSIVE, result.emission);
      aiGetMaterialFloatArray(material, AI_MATKEY_SHININESS, &result.shininess, NULL);
   }
   return result;
}

static bool
is_identity(const struct aiMatrix4x4 *m)
{
   struct aiMatrix4x4 identity;

   aiIdentityMatrix4(&identity);
   return aiMatrix4AreEqual(m, &identity);
}

static void
read_part(struct mesh_reader *reader, const struct aiScene *scene, const struct aiMesh *part,
          const struct aiMatrix4x4 *transform)
{
   const uint32_t first_vertex = mesh_vertex_count(reader);
   const bool moved = !is_identity(transform);

   for (unsigned i = 0; part->mVertices && i < part->mNumVertices; i++) {
      struct aiVector3D v = part->mVertices[i];
      if (moved)
         aiTransformVecByMatrix4(&v, transform);
      mesh_add_vertex(reader, (float[]){v.x, v.y, v.z});
   }
   const uint32_t vertex_count = mesh_vertex_count(reader) - first_vertex;

   reader->new_part = true;
   reader->material = read_material(scene, part->mMaterialIndex);

   struct util_dynarray corners = {0};
   for (unsigned i = 0; part->mFaces && i < part->mNumFaces; i++) {
      const struct aiFace *face = &part->mFaces[i];
      if (face->mNumIndices < 3)
         continue; /* a point or a line */

      util_dynarray_clear(&corners);
      for (unsigned j = 0; j < face->mNumIndices; j++) {
         if (face->mIndices[j] >= vertex_count) {
            fail("%s: face %u uses vertex %u, but there are only %u", reader->path, i,
                 face->mIndices[j], vertex_count);
         }
         *APPEND(&corners, uint32_t) = first_vertex + face->mIndices[j];
      }
      mesh_add_face(reader, corners.data, face->mNumIndices);
   }
   util_dynarray_fini(&corners);
}

static void
read_node(struct mesh_reader *reader, const struct aiScene *scene, const struct aiNode *node,
          struct aiMatrix4x4 transform, unsigned depth)
{
   if (depth > MAX_NODE_DEPTH)
      fail("%s: its nodes are nested more than %u deep", reader->path, MAX_NODE_DEPTH);

   aiMultiplyMatrix4(&transform, &node->mTransformation);
   for (unsigned i = 0; i < node->mNumMeshes; i++) {
      if (node->mMeshes[i] >= scene->mNumMeshes)
         fail("%s: a node uses part %u, which is missing", reader->path, node->mMeshes[i]);
      read_part(reader, scene, scene->mMeshes[node->mMeshes[i]], &transform);
   }
   for (unsigned i = 0; i < node->mNumChildren; i++)
      read_node(reader, scene, node->mChildren[i], transform, depth + 1);
}

void
mesh_read_with_assimp(struct mesh_reader *reader, char *content, size_t size_B)
{
   const struct aiScene *scene = import(reader->path, content, size_B);
   struct aiMatrix4x4 identity;

   aiIdentityMatrix4(&identity);
   if (scene->mRootNode)
      read_node(reader, scene, scene->mRootNode, identity, 0);
   aiReleaseImport(scene);
}
