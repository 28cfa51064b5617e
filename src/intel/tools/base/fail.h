/* SPDX-License-Identifier: MIT */

#pragma once

#include <stddef.h>

#include "util/macros.h"
#include "util/u_dynarray.h"

#define EXIT_USAGE 2

/* Prints "grl: MESSAGE" and exits with status 1. A message about a file starts
 * with its path and a colon.
 */
_Noreturn void fail(const char *format, ...) PRINTFLIKE(1, 2);

/* Returns the result of an allocation, or fails if it is NULL. */
void *allocated(void *pointer);

/* Zeroed, and never NULL. */
#define ALLOCATE(type, count) ((type *)allocated(calloc(MAX2(count, 1), sizeof(type))))

/* The place of one more element at the end of a util_dynarray. */
#define APPEND(array, type) ((type *)allocated(util_dynarray_grow(array, type, 1)))
