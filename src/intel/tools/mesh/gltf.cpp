/* SPDX-License-Identifier: MIT */

/* glTF 2: the default scene, in its default pose. tinygltf unpacks the buffers. */

#include <assimp/types.h>
#include <filesystem>
#include <fnmatch.h>
#include <nlohmann/json.hpp>
#include <tiny_gltf.h>

#include "util/u_dynarray.h"
#include "util/u_math.h"

extern "C" {
#include "base/files.h"
#include "base/guard.h"
#include "mesh_reader.h"
}

std::string path_of_gltf_uri(const std::string &uri); /* in tinygltf.cpp */

using nlohmann::json, std::string, std::to_string;
using numbers = std::vector<double>;
constexpr auto mend_text = json::error_handler_t::replace;

#define REQUIRE(condition, cause) ((condition) ? (void)0 : throw std::runtime_error(cause))
#define ITEM(list, index)         item(list, index, #list)

/* Those given by a part of their name change no geometry. */
static const char known_extensions[] = "@(KHR_mesh_quantization|KHR_draco_mesh_compression"
                                       "|EXT_mesh_gpu_instancing"
                                       "|*_texture_*|*_materials_*|*_lights_*|*_technique*)";
static const string index_keys = " scene nodes children mesh skin joints inverseBindMatrices mode"
                                 " indices POSITION bufferView byteOffset byteStride ";
static const string number_keys = " matrix translation rotation scale weights ";

template <typename List>
static auto &
item(List &list, double index, const char *name)
{
   REQUIRE(index >= 0 && index < list.size(), string("an index is out of range of its ") + name);
   return list[(size_t)index];
}

/* tinygltf recurses without a limit, and takes a member of the wrong type for an absent one. */
static void
tidy(json &value, const string &key, unsigned depth, bool foreign)
{
   const double number = value.is_number() ? value.get<double>() : -1;
   const auto is = [&](const string &keys) { return keys.find(' ' + key + ' ') != string::npos; };

   REQUIRE(depth < 200, "its JSON is nested more than 200 deep");
   if (value.is_structured()) {
      for (auto &[name, member] : value.items())
         tidy(member, value.is_array() ? key : name, depth + 1,
              foreign || key == "extensions" || key == "extras");
   } else if (!std::signbit(number) && number < UINT32_MAX && number == floor(number)) {
      value = (uint32_t)number;
   } else if (!foreign && (is(index_keys) || (is(number_keys) && !value.is_number()))) {
      REQUIRE(false, "'" + key + "' cannot be " + value.dump());
   }
}

static aiMatrix4x4
from_columns(const numbers &matrices, size_t index)
{
   aiMatrix4x4 matrix;
   for (unsigned i = 0; i < 16 && !matrices.empty(); i++)
      matrix[i % 4][i / 4] = ITEM(matrices, 16 * index + i);
   return matrix;
}

/* Each list may be empty. */
static aiMatrix4x4
compose(const numbers &translation, const numbers &rotation, const numbers &scale, size_t i)
{
   aiMatrix4x4 move, stretch;
   aiQuaternion turn;
   for (unsigned j = 0; j < 3; j++) {
      move[j][3] = translation.empty() ? 0 : ITEM(translation, 3 * i + j);
      stretch[j][j] = scale.empty() ? 1 : ITEM(scale, 3 * i + j);
   }
   if (const size_t x = 4 * i; !rotation.empty())
      turn = aiQuaternion(ITEM(rotation, x + 3), rotation[x], rotation[x + 1], rotation[x + 2]);
   return move * aiMatrix4x4(turn.GetMatrix()) * stretch;
}

static mesh_material
read_material(const json &material)
{
   const json none = json::object(), white = {1, 1, 1}, black = {0, 0, 0};
   const json more = material.value("extensions", none);
   const bool glossy = more.contains("KHR_materials_pbrSpecularGlossiness");
   const json model = glossy ? more["KHR_materials_pbrSpecularGlossiness"]
                             : material.value("pbrMetallicRoughness", none);
   mesh_material result;

   for (unsigned i = 0; i < 3; i++) {
      result.diffuse[i] = model.value(glossy ? "diffuseFactor" : "baseColorFactor", white).at(i);
      result.specular[i] = model.value("specularFactor", glossy ? white : black).at(i);
      result.emission[i] = material.value("emissiveFactor", black).at(i);
   }
   result.shininess = 1000 * (glossy ? model.value("glossinessFactor", 1.0)
                                     : pow(1 - model.value("roughnessFactor", 1.0), 2));
   return result;
}

struct gltf : tinygltf::Model {
   mesh_reader *reader = NULL;
   json document;
   std::map<int, int> parents;
   std::map<int, aiMatrix4x4> worlds;
   std::map<std::tuple<int, int, numbers>, uint32_t> shapes; /* by mesh, skin and weights */

   /* tinygltf looks in the current folder too, and trips on padding, '+' and MIME types. */
   void prepare_buffers()
   {
      std::filesystem::current_path(std::filesystem::absolute(reader->file.path).parent_path());
      size_t total_B = reader->size_B;
      for (json &buffer : document["buffers"]) {
         string uri = buffer.value("uri", "");
         if (uri.rfind("data:", 0) == 0)
            uri.replace(0, uri.find(','), "data:application/octet-stream;base64");
         else if (std::error_code absent; std::filesystem::is_regular_file(uri, absent))
            buffer["byteLength"] = std::filesystem::file_size(uri);
         for (size_t at; uri.rfind("data:", 0) && (at = uri.find('+')) != uri.npos;)
            uri.replace(at, 1, "%2B");
         if (uri.rfind("data:", 0))
            check_not_an_output(path_of_gltf_uri(uri).c_str());
         buffer["uri"] = uri;
         guard_allow(total_B += buffer.value("byteLength", 0u));
      }
   }

   /* tinygltf gets the document only after it is checked and mended. False for version 1. */
   bool load()
   {
      string bytes(reader->content, reader->size_B), error;
      struct {
         uint32_t magic, version, size_B, json_B, type;
      } glb = {};
      const size_t header_B = bytes.copy((char *)&glb, bytes.rfind("glTF", 0) ? 0 : sizeof(glb));
      if (glb.version == 1)
         return false;
      REQUIRE(glb.size_B <= bytes.size(), "it is truncated");
      const json raw = header_B ? bytes.substr(header_B, glb.json_B) : bytes; /* maybe in Latin-1 */
      document = json::parse(json::parse(raw.dump(0, ' ', false, mend_text)).get<string>());
      if (document["meshes"].is_object()) /* as in version 1 */
         return false;

      for (const char *unneeded : {"extras", "images", "textures", "animations", "cameras"})
         document.erase(unneeded);
      tidy(document, "", 0, false);
      for (const string name : document["extensionsRequired"])
         REQUIRE(fnmatch(known_extensions, name.c_str(), FNM_EXTMATCH) == 0,
                 "it requires the extension " + name);

      prepare_buffers();

      string text = document.dump();
      text.append(-text.size() % 4, ' ');
      tinygltf::TinyGLTF parser;
      if (header_B) {
         bytes.replace(header_B, glb.json_B, text);
         glb.size_B += text.size() - glb.json_B;
         glb.json_B = text.size();
         const auto *start = (const uint8_t *)memcpy(bytes.data(), &glb, header_B);
         REQUIRE(parser.LoadBinaryFromMemory(this, &error, NULL, start, bytes.size()), error);
      } else {
         REQUIRE(parser.LoadASCIIFromString(this, &error, NULL, text.data(), text.size(), ""),
                 error);
      }
      return true;
   }

   numbers read_view(int index, size_t offset_B, size_t count, size_t width, int type, bool unit)
   {
      const auto &view = ITEM(bufferViews, index);
      const auto &data = ITEM(buffers, view.buffer).data;
      const size_t size_B = tinygltf::GetComponentSizeInBytes(type);
      const size_t stride_B = view.byteStride ? view.byteStride : width * size_B;
      REQUIRE(size_B <= sizeof(float), "an accessor has an unknown component type");
      REQUIRE(view.byteLength <= data.size() && view.byteOffset <= data.size() - view.byteLength &&
                 MAX2(count, offset_B) <= view.byteLength &&
                 offset_B + count * stride_B + width * size_B <= view.byteLength + stride_B,
              "an accessor is out of range of its buffer");

      /* Signed integer types have even codes. */
      const double largest = ldexp(1, 8 * size_B - (type % 2 == 0)) - 1;
      numbers values(count * width);
      for (size_t i = 0, start_B = view.byteOffset + offset_B; i < values.size(); i++) {
         uint32_t bits = 0;
         memcpy(&bits, &data[start_B + i / width * stride_B + i % width * size_B], size_B);
         const double integer = bits > largest ? bits - 2 * (largest + 1) : bits;
         const double value = unit ? fmax(integer / largest, -1) : integer;
         values[i] = type == TINYGLTF_COMPONENT_TYPE_FLOAT ? uif(bits) : value;
      }
      return values;
   }

   /* An accessor's components, element by element. */
   numbers read(int index, int width, size_t least_count = 0)
   {
      const auto &a = ITEM(accessors, index);
      REQUIRE(tinygltf::GetNumComponentsInType(a.type) == width && a.count >= least_count &&
                 a.count <= 3 * MESH_MAX_ELEMENTS,
              "accessor " + to_string(index) + " has the wrong type or count");
      numbers values = a.bufferView == -1 ? numbers(a.count * width)
                                          : read_view(a.bufferView, a.byteOffset, a.count, width,
                                                      a.componentType, a.normalized);

      if (const auto &s = a.sparse; s.isSparse) {
         const auto rows = read_view(s.indices.bufferView, s.indices.byteOffset, s.count, 1,
                                     s.indices.componentType, false);
         const auto given = read_view(s.values.bufferView, s.values.byteOffset, s.count, width,
                                      a.componentType, a.normalized);
         for (size_t i = 0; i < given.size(); i++)
            ITEM(values, rows[i / width] * width + i % width) = given[i];
      }
      return values;
   }

   aiMatrix4x4 world(int index, unsigned depth = 0)
   {
      const auto &node = ITEM(nodes, index);
      REQUIRE(depth <= MESH_MAX_NODE_DEPTH, "its nodes loop, or are nested more than 1000 deep");
      if (worlds.count(index))
         return worlds[index];
      const auto above = parents.count(index) ? world(parents[index], depth + 1) : aiMatrix4x4();
      return worlds[index] = above * (node.matrix.empty()
                                         ? compose(node.translation, node.rotation, node.scale, 0)
                                         : from_columns(node.matrix, 0));
   }

   /* In world space. */
   numbers skinned(const numbers &rest, const std::map<string, int> &attributes,
                   const tinygltf::Skin &skin)
   {
      const auto binds =
         skin.inverseBindMatrices == -1 ? numbers() : read(skin.inverseBindMatrices, 16);
      std::vector<aiMatrix4x4> joints;
      joints.reserve(skin.joints.size());
      for (const int joint : skin.joints)
         joints.push_back(world(joint) * from_columns(binds, joints.size()));

      numbers posed(rest.size());
      for (unsigned set = 0; set == 0 || attributes.count("JOINTS_" + to_string(set)); set++) {
         const string j = "JOINTS_" + to_string(set), w = "WEIGHTS_" + to_string(set);
         REQUIRE(attributes.count(j) && attributes.count(w), "a skin lacks " + j + " or " + w);
         const numbers indices = read(attributes.at(j), 4), weights = read(attributes.at(w), 4);
         for (size_t i = 0; i < rest.size() / 3 * 4; i++) {
            const aiVector3D v(rest[i / 4 * 3], rest[i / 4 * 3 + 1], rest[i / 4 * 3 + 2]);
            for (unsigned axis = 0; axis < 3 && ITEM(weights, i) != 0; axis++)
               posed[i / 4 * 3 + axis] += weights[i] * (ITEM(joints, ITEM(indices, i)) * v)[axis];
         }
      }
      return posed;
   }

   void read_primitive(const tinygltf::Primitive &primitive, const numbers &weights, int skin)
   {
      if (primitive.mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.count("POSITION"))
         return;
      numbers positions = read(primitive.attributes.at("POSITION"), 3);
      const size_t count = positions.size() / 3, first = reader->shape->vertex_count;

      for (size_t i = 0; i < MIN2(weights.size(), primitive.targets.size()); i++) {
         const bool moves = weights[i] != 0 && primitive.targets[i].count("POSITION");
         const auto offsets =
            moves ? read(primitive.targets[i].at("POSITION"), 3, count) : numbers();
         for (size_t j = 0; moves && j < positions.size(); j++)
            positions[j] += weights[i] * offsets[j];
      }
      if (skin != -1)
         positions = skinned(positions, primitive.attributes, ITEM(skins, skin));
      const std::vector<float> rounded(positions.begin(), positions.end());
      for (size_t i = 0; i < count; i++)
         mesh_add_vertex(reader, &rounded[3 * i]);

      reader->new_part = true;
      reader->material = primitive.material < 0
                            ? mesh_default_material
                            : read_material(document["materials"].at(primitive.material));

      const numbers indices = primitive.indices == -1 ? numbers() : read(primitive.indices, 1);
      const bool fan = primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN;
      const unsigned step = primitive.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1;
      REQUIRE(primitive.mode <= TINYGLTF_MODE_TRIANGLE_FAN, "a primitive has an unknown mode");
      for (size_t i = 0; i + 2 < (primitive.indices == -1 ? count : indices.size()); i += step) {
         const bool flip = primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2;
         for (const size_t corner : {fan ? 0 : i + flip, i + !flip, i + 2})
            mesh_add_corner(reader, indices.empty() ? corner : indices[corner], first, count);
         mesh_end_face(reader);
      }
   }

   int skin_of(const tinygltf::Node &node)
   {
      const auto &primitives = ITEM(meshes, node.mesh).primitives;
      return !primitives.empty() && primitives[0].attributes.count("JOINTS_0") ? node.skin : -1;
   }

   /* Nodes that pose a mesh alike share its shape. */
   uint32_t shape_of(const tinygltf::Node &node)
   {
      const auto &mesh = ITEM(meshes, node.mesh);
      const numbers &weights = node.weights.empty() ? mesh.weights : node.weights;
      const auto [shape, is_new] = shapes.insert({{node.mesh, skin_of(node), weights}, 0});

      if (is_new) {
         shape->second = mesh_add_shape(reader);
         for (const auto &primitive : mesh.primitives)
            read_primitive(primitive, weights, skin_of(node));
      }
      return shape->second;
   }

   /* One, unless the node has EXT_mesh_gpu_instancing. */
   void add_instances(const json &node, uint32_t shape, const aiMatrix4x4 &place)
   {
      const json::json_pointer instancing("/extensions/EXT_mesh_gpu_instancing/attributes");
      const json copies = node.value(instancing, json::object());
      const auto column = [&](const char *name, int width) {
         return copies.contains(name) ? read(copies[name], width) : numbers();
      };
      const numbers t = column("TRANSLATION", 3), r = column("ROTATION", 4), s = column("SCALE", 3);
      const size_t count = copies.empty() ? 1 : ITEM(accessors, copies.front()).count;

      for (size_t i = 0; i < MAX4(count, t.size() / 3, r.size() / 4, s.size() / 3); i++) {
         const aiMatrix4x4 matrix = place * compose(t, r, s, i);
         mesh_add_instance(reader, shape, &matrix.a1);
      }
   }

   void read_node(int index, unsigned depth)
   {
      const aiMatrix4x4 place = world(index, depth);
      const auto &node = nodes[index];

      /* A skin's joints have placed its shape already. */
      if (node.mesh != -1) {
         const uint32_t shape = shape_of(node);
         add_instances(document["nodes"][index], shape,
                       skin_of(node) == -1 ? place : aiMatrix4x4());
      }
      for (const int child : node.children)
         read_node(child, depth + 1);
   }
};

bool
mesh_read_gltf(struct mesh_reader *reader)
try {
   gltf file;
   file.reader = reader;
   if (!file.load())
      return false;

   for (size_t i = 0; i < file.nodes.size(); i++) {
      for (const int child : file.nodes[i].children)
         REQUIRE(file.parents.insert({child, i}).second, "a node has a parent more than once");
   }
   REQUIRE(!file.scenes.empty(), "it has no scene");
   for (const int root : item(file.scenes, MAX2(file.defaultScene, 0), "scenes").nodes)
      file.read_node(root, 0);
   return true;
} catch (const std::exception &error) {
   refuse(&reader->file, "cannot be read as a mesh: %s", error.what());
}
