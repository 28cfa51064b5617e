/* SPDX-License-Identifier: MIT */

/* A .as file is Vulkan's serialized form of a structure. */

#pragma once

#include "validate/validate.h"

/* What we write. Any other is read too. */
extern const uint8_t as_file_driver_uuid[GRL_UUID_B];

struct as_file {
   void *serialized;
   size_t size_B;

   void *structure; /* an aligned copy */
   size_t structure_B;
   struct validation validation;
};

/* Takes over serialized, which is from malloc() and may hold any bytes. If they
 * are not a valid structure, validation.error says why.
 */
bool as_file_parse(void *serialized, size_t size_B, struct as_file *file);

/* The same, but the structure is only taken out, and not validated. */
bool as_file_unwrap(void *serialized, size_t size_B, struct as_file *file);

/* Fails with the path and the cause, unless the structure is valid. */
struct as_file as_file_load(const char *path);

void as_file_finish(struct as_file *file);
