/* SPDX-License-Identifier: MIT */

/* Notes what the rework needs of a draft's vertices, while the gathering has them at hand. */

#pragma once

#include "draft.h"
#include "pairing.h"

INLINE float
least_area(local struct pairing *pairing, uint triangle)
{
   const float3 origin = pairing->positions[0][triangle].xyz;
   const float3 normal = fabs(cross(pairing->positions[1][triangle].xyz - origin,
                                    pairing->positions[2][triangle].xyz - origin));
   return 0.5f * (normal.x + normal.y + normal.z);
}

INLINE float
squared_length(local struct pairing *pairing, uint from, uint to)
{
   const float3 edge =
      pairing->positions[to][local_id()].xyz - pairing->positions[from][local_id()].xyz;
   return dot(edge, edge);
}

INLINE uint3
end_of_edge(job_ref job, local struct pairing *pairing, uint corner)
{
   const uint index = ((local uint *)&pairing->names[local_id()])[corner];
   return job->flags & GRL_STRUCTURE_UPDATABLE
             ? index
             : as_uint3(pairing->positions[corner][local_id()].xyz);
}

/* For the thread's own triangle, with the one so many places on if that is not 0. */
INLINE void
describe_draft(job_ref job, local struct pairing *pairing, uint draft, uint delta, bool may_pair)
{
   const float a = squared_length(pairing, 0, 1), b = squared_length(pairing, 1, 2),
               c = squared_length(pairing, 2, 0);
   const uint from = a >= fmax(b, c) ? 0 : b >= c ? 1 : 2, to = next_corner(from);
   const float area =
      least_area(pairing, local_id()) + (delta ? least_area(pairing, local_id() + delta) : 0.0f);

   global uint4 *shape = (global uint4 *)&draft_shapes(job)[draft];
   shape[0] = (uint4)(end_of_edge(job, pairing, from), may_pair && delta == 0 ? from : NO_EDGE);
   shape[1] = (uint4)(end_of_edge(job, pairing, to), as_uint(area));
   *(global uint4 *)&draft_notes(job)[draft] = (uint4)(EMPTY_SLOT, EMPTY_SLOT, false, 0);
}
