/* SPDX-License-Identifier: MIT */

/* What an OpenCL kernel needs of NIR beyond Mesa's own passes. Each returns its progress. */

#pragma once

#include "compiler/nir/nir.h"

/* Calls of the atomic_min() on floats that gpu/portable.h declares become atomics. */
bool lower_float_atomics(nir_shader *nir);

/* Casts of a private aggregate to its first member become references to that member. */
bool name_first_members(nir_shader *nir);

/* Keeps the vectorizer from moving global accesses across barriers. */
bool widen_global_barriers(nir_shader *nir);

/* Arguments and group counts are read from the walker's indirect data, and constants
 * from behind the code.
 */
bool lower_inputs(nir_shader *nir);
