/* SPDX-License-Identifier: MIT */

/* A stored structure has its triangles' positions, but not their indices. Putting the ears back,
 * the last first, gives the face's outline again, and so each triangle's corners.
 */

#include <math.h>

#include "base/fail.h"
#include "polygon.h"

/* A corner of the earlier outline. The last triangle's are the first three. */
struct link {
   const float *position;
   uint32_t next;
   uint32_t rank; /* along the outline, from the first link */
};

struct outline {
   struct link *links;
   uint32_t (*ears)[3]; /* links */
   uint32_t count;
};

/* An update may have stored NaNs. */
static bool
same_place(const float *p, const float *q)
{
   for (unsigned axis = 0; axis < 3; axis++) {
      if (p[axis] != q[axis] && !(isnan(p[axis]) && isnan(q[axis])))
         return false;
   }
   return true;
}

static bool
put_ears_back(struct outline *outline, const float (*vertices)[3], const uint32_t (*earlier)[3])
{
   struct link *links = outline->links;
   const uint32_t last = outline->count - 3;

   links[0] = (struct link){vertices[earlier[last][0]], 1};
   links[1] = (struct link){vertices[earlier[last][2]], 0};
   for (uint32_t tip = 2; tip < outline->count; tip++) {
      const uint32_t triangle = last + 2 - tip, *ear = earlier[triangle];
      uint32_t a = 0;

      while (!same_place(links[a].position, vertices[ear[0]]) ||
             !same_place(links[links[a].next].position, vertices[ear[2]])) {
         a = links[a].next;
         if (a == 0 || outline->count > POLYGON_MAX_CONCAVE_CORNERS)
            return false;
      }
      memcpy(outline->ears[triangle], (uint32_t[]){a, tip, links[a].next}, sizeof(*earlier));
      links[tip] = (struct link){vertices[ear[1]], links[a].next};
      links[a].next = tip;
   }

   for (uint32_t rank = 0, at = 0; rank < outline->count; rank++, at = links[at].next)
      links[at].rank = rank;
   return true;
}

static double
distance(const float *p, const float *q)
{
   const double x = (double)p[0] - q[0], y = (double)p[1] - q[1], z = (double)p[2] - q[2];
   return sqrt(x * x + y * y + z * z);
}

/* The correlation of the cuts' lengths, then and now, if the first link is this corner. */
static double
likeness(const struct outline *outline, const struct polygon *polygon, uint32_t start)
{
   double product = 0, norm = 0;

   for (uint32_t i = 0; i < 3 * (outline->count - 2); i++) {
      const struct link *p = &outline->links[outline->ears[i / 3][i % 3]];
      const struct link *q = &outline->links[outline->ears[i / 3][(i + 1) % 3]];
      const double now =
         distance(polygon->vertices[polygon->corners[(start + p->rank) % polygon->count]],
                  polygon->vertices[polygon->corners[(start + q->rank) % polygon->count]]);
      product += now * distance(p->position, q->position);
      norm += now * now;
   }
   return product / sqrt(norm);
}

/* The last triangle starts at its lowest corner, so the face's first is there, or among the ears
 * that were cut just before it. Only the shape can tell which.
 */
static uint32_t
find_start(const struct outline *outline, const struct polygon *polygon)
{
   uint32_t best = 0;
   double best_likeness = 0;

   for (uint32_t start = 0; outline->links[1].rank + start < outline->count; start++) {
      const double value = likeness(outline, polygon, start);
      if (value > best_likeness) {
         best_likeness = value;
         best = start;
      }
   }
   return best;
}

bool
polygon_cut_like(const struct polygon *polygon, const float (*earlier_vertices)[3],
                 const uint32_t (*earlier)[3], uint32_t (*triangles)[3])
{
   const uint32_t count = polygon->count;
   struct outline outline = {ALLOCATE(struct link, count),
                             allocated(calloc(count - 2, sizeof(*triangles))), count};
   const bool found = put_ears_back(&outline, earlier_vertices, earlier);

   if (found) {
      const uint32_t start = find_start(&outline, polygon);
      for (uint32_t i = 0; i < 3 * (count - 2); i++) {
         uint32_t *corner = &outline.ears[i / 3][i % 3];
         *corner = polygon->corners[(start + outline.links[*corner].rank) % count];
      }
      memcpy(triangles, outline.ears, (count - 2) * sizeof(*triangles));
   }
   free(outline.links);
   free(outline.ears);
   return found;
}
