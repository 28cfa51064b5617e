/* SPDX-License-Identifier: MIT */

#pragma once

#include <math.h>

struct vector {
   double x, y, z;
};

static inline struct vector
vector_load(const float v[3])
{
   return (struct vector){v[0], v[1], v[2]};
}

static inline void
vector_store(float to[3], struct vector v)
{
   to[0] = v.x;
   to[1] = v.y;
   to[2] = v.z;
}

static inline struct vector
vector_load_doubles(const double v[3])
{
   return (struct vector){v[0], v[1], v[2]};
}

static inline void
vector_store_doubles(double to[3], struct vector v)
{
   to[0] = v.x;
   to[1] = v.y;
   to[2] = v.z;
}

static inline struct vector
vector_scale(struct vector v, double scale)
{
   return (struct vector){v.x * scale, v.y * scale, v.z * scale};
}

/* a + b * scale */
static inline struct vector
vector_add(struct vector a, struct vector b, double scale)
{
   return (struct vector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static inline struct vector
vector_between(struct vector from, struct vector to)
{
   return vector_add(to, from, -1);
}

static inline double
vector_dot(struct vector a, struct vector b)
{
   return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector
vector_cross(struct vector a, struct vector b)
{
   return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double
vector_length(struct vector v)
{
   return sqrt(vector_dot(v, v));
}

static inline struct vector
vector_unit(struct vector v)
{
   return vector_scale(v, 1 / vector_length(v));
}
