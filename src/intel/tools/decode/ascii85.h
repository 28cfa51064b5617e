/* SPDX-License-Identifier: MIT */

/* Turns a buffer's line of a dump into its bytes, a piece at a time. A dword is
 * five digits from '!' to 'u', the highest first, or 'z' for zero.
 */

#pragma once

#include <zlib.h>

#include "util/u_dynarray.h"

enum ascii85_status {
   ASCII85_OK,
   ASCII85_DAMAGED,
   ASCII85_TOO_LARGE,
};

struct ascii85 {
   struct util_dynarray bytes;
   size_t limit_B;
   enum ascii85_status status; /* once it is not OK, further text is ignored */

   uint32_t dword;
   unsigned digits;

   bool compressed, stream_ended;
   z_stream stream;
};

void ascii85_start(struct ascii85 *decoder, bool compressed, size_t limit_B);
void ascii85_add(struct ascii85 *decoder, const char *text);

/* The bytes are then the caller's: as many as could be decoded. */
void ascii85_finish(struct ascii85 *decoder);
