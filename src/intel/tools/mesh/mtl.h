/* SPDX-License-Identifier: MIT */

/* The materials of an OBJ file. Meshes often travel without them, so nothing here is an error. */

#pragma once

#include "mesh_reader.h"
#include "statements.h"

struct mtl;

/* ralloc_free() destroys it. */
struct mtl *mtl_create(void);

/* These take the OBJ file's statements mtllib and usemtl. */
void mtl_read_libraries(struct mtl *mtl, struct statements *obj);
void mtl_use(const struct mtl *mtl, struct statements *obj, struct mesh_reader *reader);
