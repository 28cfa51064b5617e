/* SPDX-License-Identifier: MIT */

#include "random.h"

#include "util/rand_xor.h"

float
random_fraction(uint64_t state[2])
{
   return ldexpf((float)(rand_xorshift128plus(state) >> 40), -24);
}

struct vector
random_point(uint64_t state[2])
{
   const double x = random_fraction(state), y = random_fraction(state), z = random_fraction(state);
   return (struct vector){x, y, z};
}

struct vector
random_direction(uint64_t state[2])
{
   struct vector v;
   do {
      v = vector_add((struct vector){-1, -1, -1}, random_point(state), 2);
   } while (vector_dot(v, v) > 1 || vector_dot(v, v) == 0);
   return vector_unit(v);
}
