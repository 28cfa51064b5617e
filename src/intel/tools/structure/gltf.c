/* SPDX-License-Identifier: MIT */

#include "gltf.h"

#include <float.h>
#include <json-c/json.h>
#include <stdio.h>

#include "util/u_math.h"

#include "base/fail.h"
#include "base/files.h"
#include "base/json_fields.h"
#include "base/vector.h"
#include "structure_mesh.h"

#define GLTF_UNSIGNED_INT 5125
#define GLTF_FLOAT        5126
#define GLTF_LINES        1
#define GLTF_TRIANGLES    4

#define GLB_MAGIC        0x46546c67
#define GLB_JSON_CHUNK   0x4e4f534a
#define GLB_BINARY_CHUNK 0x004e4942

/* It keeps the binary chunk within a util_dynarray, and the file within glTF's 4 GiB. */
#define MAX_BINARY_B  (2u << 30)
#define MAX_TRIANGLES (MAX_BINARY_B / 12)

#define NO_MESH (-1)

struct writer {
   const char *path;
   json_object *root, *roots;
   struct util_dynarray binary;
   struct gltf_counts counts;
};

static void
set_reals(json_object *object, const char *key, const double *values, unsigned count)
{
   json_object *list = allocated(json_object_new_array_ext(count));
   for (unsigned i = 0; i < count; i++)
      json_object_array_add(list, json_object_new_double(values[i]));
   json_object_object_add(object, key, list);
}

/* Returns its index. glTF allows no empty list, so one is made only here. */
static int
append(json_object *object, const char *key, json_object *element)
{
   if (!json_object_object_get(object, key))
      json_object_object_add(object, key, json_new_array());

   json_object *list = json_object_object_get(object, key);
   json_object_array_add(list, element);
   return (int)json_object_array_length(list) - 1;
}

static json_object *
new_accessor(struct writer *writer, const void *data, uint64_t count, bool is_vertices)
{
   const uint64_t size_B = count * (is_vertices ? 3 * sizeof(float) : sizeof(uint32_t));
   json_object *view = json_new_object(), *accessor = json_new_object();

   if (writer->binary.size + size_B > MAX_BINARY_B)
      fail("%s: would hold more than %u MiB of geometry", writer->path, MAX_BINARY_B >> 20);
   json_set_count(view, "buffer", 0);
   json_set_count(view, "byteOffset", writer->binary.size);
   json_set_count(view, "byteLength", size_B);
   memcpy(allocated(util_dynarray_grow_bytes(&writer->binary, size_B, 1)), data, size_B);

   json_set_count(accessor, "bufferView", append(writer->root, "bufferViews", view));
   json_set_count(accessor, "componentType", is_vertices ? GLTF_FLOAT : GLTF_UNSIGNED_INT);
   json_set_count(accessor, "count", count);
   json_set_text(accessor, "type", is_vertices ? "VEC3" : "SCALAR");
   return accessor;
}

static int
add_vertices(struct writer *writer, const float *coordinates, uint64_t count)
{
   json_object *accessor = new_accessor(writer, coordinates, count, true);
   double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};

   for (uint64_t i = 0; i < 3 * count; i++) {
      lower[i % 3] = MIN2(lower[i % 3], coordinates[i]);
      upper[i % 3] = MAX2(upper[i % 3], coordinates[i]);
   }
   set_reals(accessor, "min", lower, 3);
   set_reals(accessor, "max", upper, 3);
   return append(writer->root, "accessors", accessor);
}

static json_object *
add_primitive(json_object *mesh, int vertices, unsigned mode)
{
   json_object *primitive = json_new_object(), *attributes = json_new_object();

   json_set_count(attributes, "POSITION", vertices);
   json_object_object_add(primitive, "attributes", attributes);
   json_set_count(primitive, "mode", mode);
   append(mesh, "primitives", primitive);
   return primitive;
}

static int
add_mesh(struct writer *writer, json_object *mesh, const char *name)
{
   if (!json_object_object_get(mesh, "primitives")) {
      json_object_put(mesh);
      return NO_MESH;
   }
   json_set_text(mesh, "name", name);
   return append(writer->root, "meshes", mesh);
}

/* With only the vertices that it uses, since glTF allows none that is not finite. The numbers are
 * by vertex, and 0 for those that no part has used yet.
 */
static void
add_part(struct writer *writer, json_object *object, const struct mesh *mesh,
         const struct mesh_part *part, uint32_t *numbers)
{
   uint32_t *indices = ALLOCATE(uint32_t, 3 * (size_t)part->triangle_count);
   float *vertices = ALLOCATE(float, 9 * (size_t)part->triangle_count);
   uint32_t index_count = 0, vertex_count = 0;

   for (uint32_t i = 0; i < part->triangle_count; i++) {
      if (!mesh_triangle_is_finite(mesh, part->first_triangle + i))
         continue;

      const uint32_t *corners = mesh->triangles[part->first_triangle + i];
      for (unsigned c = 0; c < 3; c++) {
         if (!numbers[corners[c]]) {
            memcpy(&vertices[3 * (size_t)vertex_count], mesh->vertices[corners[c]],
                   sizeof(*mesh->vertices));
            numbers[corners[c]] = ++vertex_count;
         }
         indices[index_count++] = numbers[corners[c]] - 1;
      }
   }

   if (index_count) {
      json_object *primitive =
         add_primitive(object, add_vertices(writer, vertices, vertex_count), GLTF_TRIANGLES);
      json_set_count(
         primitive, "indices",
         append(writer->root, "accessors", new_accessor(writer, indices, index_count, false)));
      writer->counts.triangles += index_count / 3;
   }
   free(indices);
   free(vertices);
}

static int
add_triangles(struct writer *writer, const void *structure, const char *name)
{
   struct mesh mesh = tree_mesh(structure, writer->path, MAX_TRIANGLES);
   uint32_t *numbers = ALLOCATE(uint32_t, mesh.vertex_count);
   json_object *object = json_new_object();

   for (uint32_t i = 0; i < mesh.part_count; i++)
      add_part(writer, object, &mesh, &mesh.parts[i], numbers);
   free(numbers);
   mesh_finish(&mesh);
   return add_mesh(writer, object, name);
}

struct outlines {
   unsigned depth; /* 0 for the leaves */
   struct util_dynarray coordinates;
};

static void
add_outline(void *context, const struct tree_child *child, unsigned depth)
{
   struct outlines *outlines = context;
   if (!child->mask || (outlines->depth ? depth != outlines->depth : child->type == GRL_BLOCK_NODE))
      return;

   /* An edge joins two corners that differ on one axis. */
   for (unsigned edge = 0; edge < 8 * 3; edge++) {
      const unsigned from = edge / 3, to = from | 1 << edge % 3;
      for (unsigned i = 0; from != to && i < 6; i++) {
         const bool upper = (i < 3 ? from : to) >> i % 3 & 1;
         *APPEND(&outlines->coordinates, float) =
            (upper ? child->box.upper : child->box.lower)[i % 3];
      }
   }
}

static int
add_boxes(struct writer *writer, const void *structure, unsigned depth, const char *name)
{
   struct outlines outlines = {depth};
   json_object *object = json_new_object();

   tree_walk(structure, add_outline, &outlines);
   const uint64_t count = util_dynarray_num_elements(&outlines.coordinates, float) / 3;
   if (count)
      add_primitive(object, add_vertices(writer, outlines.coordinates.data, count), GLTF_LINES);
   writer->counts.boxes += count / 24;
   util_dynarray_fini(&outlines.coordinates);
   return add_mesh(writer, object, name);
}

static int
add_content(struct writer *writer, const void *structure, const char *name)
{
   const int mesh = ((const struct grl_header *)structure)->leaf_type == GRL_BLOCK_QUAD
                       ? add_triangles(writer, structure, name)
                       : add_boxes(writer, structure, 0, name);
   writer->counts.meshes += mesh != NO_MESH;
   return mesh;
}

static json_object *
new_node(const char *name, int mesh)
{
   json_object *node = json_new_object();

   json_set_text(node, "name", name);
   if (mesh != NO_MESH)
      json_set_count(node, "mesh", mesh);
   return node;
}

static void
add_root(struct writer *writer, json_object *node)
{
   append(writer->roots, "nodes", json_object_new_int(append(writer->root, "nodes", node)));
}

static void
set_matrix(json_object *node, const struct vector columns[4])
{
   double matrix[16] = {[15] = 1};
   for (unsigned i = 0; i < 4; i++)
      vector_store_doubles(&matrix[4 * i], columns[i]);
   set_reals(node, "matrix", matrix, 16);
}

static void
turn_pair(struct vector *a, struct vector *b, double angle)
{
   const struct vector first = vector_add(vector_scale(*a, cos(angle)), *b, sin(angle));
   *b = vector_add(vector_scale(*b, cos(angle)), *a, -sin(angle));
   *a = first;
}

/* A node's matrix must not shear. Jacobi's rotations turn the columns until they are at right
 * angles, and the same turns of the identity's columns give the rows of a rotation that undoes
 * that.
 */
static bool
take_out_shear(struct vector columns[3], struct vector rotation[3])
{
   struct vector rows[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
   bool sheared = false;

   for (unsigned round = 0; round < 30; round++) {
      const unsigned i = round % 3, j = (round + 1) % 3;
      const double a = vector_dot(columns[i], columns[i]), b = vector_dot(columns[j], columns[j]);
      const double across = vector_dot(columns[i], columns[j]);

      if (fabs(across) > 8 * FLT_EPSILON * sqrt(a * b)) {
         const double angle = atan(2 * across / (a - b)) / 2;
         turn_pair(&columns[i], &columns[j], angle);
         turn_pair(&rows[i], &rows[j], angle);
         sheared = true;
      }
   }

   rotation[0] = (struct vector){rows[0].x, rows[1].x, rows[2].x};
   rotation[1] = (struct vector){rows[0].y, rows[1].y, rows[2].y};
   rotation[2] = (struct vector){rows[0].z, rows[1].z, rows[2].z};
   return sheared;
}

static void
add_instance(struct writer *writer, const struct tree_instance *leaf, int mesh)
{
   struct vector columns[4], rotation[4] = {0};
   char name[32];

   snprintf(name, sizeof(name), "instance %u", leaf->index);
   for (unsigned i = 0; i < 4; i++)
      columns[i] =
         (struct vector){leaf->to_world[0][i], leaf->to_world[1][i], leaf->to_world[2][i]};

   json_object *node = new_node(name, mesh);
   if (take_out_shear(columns, rotation)) {
      json_object *child = node;
      set_matrix(child, rotation);
      node = new_node(name, NO_MESH);
      append(node, "children", json_object_new_int(append(writer->root, "nodes", child)));
   }
   set_matrix(node, columns);
   add_root(writer, node);
   writer->counts.instances++;
}

static struct writer
start(const char *path)
{
   struct writer writer = {path, json_new_object(), json_new_object()};
   json_object *asset = json_new_object();

   json_set_text(asset, "version", "2.0");
   json_set_text(asset, "generator", "grl");
   json_object_object_add(writer.root, "asset", asset);
   json_set_count(writer.root, "scene", append(writer.root, "scenes", writer.roots));
   return writer;
}

static void
write_chunk(FILE *file, uint32_t type, const void *data, uint64_t size_B)
{
   const uint32_t header[] = {align64(size_B, 4), type};

   fwrite(header, sizeof(header), 1, file);
   fwrite(data, 1, size_B, file);
   fprintf(file, "%*s", (int)(header[0] - size_B), "");
}

static struct gltf_counts
finish(struct writer *writer, const void *structure, unsigned box_depth)
{
   for (unsigned depth = 1; depth <= box_depth; depth++) {
      char name[32];
      snprintf(name, sizeof(name), "boxes at depth %u", depth);
      const int mesh = add_boxes(writer, structure, depth, name);
      if (mesh == NO_MESH)
         break;
      add_root(writer, new_node(name, mesh));
   }
   if (writer->binary.size) {
      json_object *buffer = json_new_object();
      json_set_count(buffer, "byteLength", writer->binary.size);
      append(writer->root, "buffers", buffer);
   }

   char *content;
   size_t size_B;
   FILE *file = allocated(open_memstream(&content, &size_B));
   const char *text = json_object_to_json_string_ext(writer->root, JSON_C_TO_STRING_PLAIN);

   fwrite((const uint32_t[]){GLB_MAGIC, 2, 0}, sizeof(uint32_t), 3, file);
   write_chunk(file, GLB_JSON_CHUNK, allocated((void *)text), strlen(text));
   if (writer->binary.size)
      write_chunk(file, GLB_BINARY_CHUNK, writer->binary.data, writer->binary.size);
   if (fclose(file) != 0)
      fail("out of memory");

   ((uint32_t *)content)[2] = writer->counts.size_B = size_B;
   write_file(writer->path, content, size_B);
   free(content);
   json_object_put(writer->root);
   util_dynarray_fini(&writer->binary);
   return writer->counts;
}

struct gltf_counts
gltf_write_structure(const char *path, const void *structure, const char *name, unsigned box_depth)
{
   struct writer writer = start(path);

   add_root(&writer, new_node(name, add_content(&writer, structure, name)));
   return finish(&writer, structure, box_depth);
}

struct gltf_counts
gltf_write_scene(const char *path, const struct instanced *scene, const char *const *names,
                 unsigned box_depth)
{
   struct writer writer = start(path);
   int *meshes = ALLOCATE(int, scene->bottom_count);

   for (uint32_t i = 0; i < scene->bottom_count; i++)
      meshes[i] = add_content(&writer, scene->bottoms[i].data, names[i]);
   for (uint32_t i = 0; i < scene->instance_count; i++) {
      if (scene->instances[i].bottom != NO_BOTTOM)
         add_instance(&writer, &scene->instances[i].leaf, meshes[scene->instances[i].bottom]);
   }
   free(meshes);
   return finish(&writer, scene->top, box_depth);
}
