/* SPDX-License-Identifier: MIT */

/* Debian's build of the library lacks Draco. */
#define TINYGLTF_ENABLE_DRACO
#define TINYGLTF_IMPLEMENTATION
#include <tiny_gltf.h>

/* The library keeps this to itself. */
std::string
path_of_gltf_uri(const std::string &uri)
{
   return tinygltf::dlib::urldecode(uri);
}
