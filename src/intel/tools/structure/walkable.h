/* SPDX-License-Identifier: MIT */

#pragma once

#include "tree.h"

/* Whether the links, counts and indices of any bytes are such that the tree reader and the renderer
 * stay within them. Boxes, masks, vertices and matrices may still be anything, so that a wrong
 * build can be drawn as rays would find it.
 */
bool tree_is_walkable(const void *structure, uint64_t size_B);
