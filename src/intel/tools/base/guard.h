/* SPDX-License-Identifier: MIT */

/* Runs a library that trusts its input in a process of its own, so that its crash, its hang and
 * its runaway memory each become a message about the file.
 */

#pragma once

#include <stdio.h>

#include "util/u_dynarray.h"

struct guard {
   bool inside;
   FILE *results;
   void *owner; /* the ralloc parent of the arrays that are received */
};

/* Returns twice: first inside, where fail() works as ever, and then outside if all went well. */
struct guard guard_start(const char *path, size_t size_B, void *owner);

/* Inside, raises the limits to those of a file of this size. Outside it does nothing. */
void guard_allow(size_t size_B);

/* Inside it sends the array, and outside it receives it. */
void guard_transfer_array(struct guard *guard, struct util_dynarray *array);

/* Returns only outside. */
void guard_end(struct guard *guard);
