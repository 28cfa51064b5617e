/* SPDX-License-Identifier: MIT */

/* A place is a text such as "box.h:12 < leaves.cl:130": a line, and the calls that it was
 * inlined into. Places are never freed.
 */

#pragma once

#include "compiler/nir/nir.h"

/* The linker sends Mesa's calls of a function to HOOK(function), unless they come from the
 * file that defines it. REAL(function) is Mesa's own.
 */
#define HOOK(function)         CONCAT2(__wrap_, function)
#define REAL(function)         CONCAT2(__real_, function)
#define DECLARE_HOOK(function) __typeof__(function) HOOK(function), REAL(function)

/* spirv_places.c. Returns a place, or NULL, for each word, and blanks out the debug
 * information, which Mesa would refuse.
 */
const char **take_spirv_places(uint32_t *words, size_t count);

/* nir_places.c. While this is not NULL, new instructions get it. */
extern const char *place_being_read;

/* NULL if it has none. */
const char *place_of(const nir_instr *instruction);
