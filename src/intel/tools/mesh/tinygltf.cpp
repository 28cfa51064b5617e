/* SPDX-License-Identifier: MIT */

/* Debian's build of the library lacks Draco. */
#define TINYGLTF_ENABLE_DRACO
#define TINYGLTF_IMPLEMENTATION
#include <tiny_gltf.h>
