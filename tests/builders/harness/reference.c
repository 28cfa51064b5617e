/* SPDX-License-Identifier: MIT */

#include "reference.h"

#if EMBREE_VERSION == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

/* How far single precision may move a vertex or a ray, relative to its coordinates. */
#define ROUNDING (32 * FLT_EPSILON)

/* Beyond this, GRL_MAX_EXTENT allows a miss. */
#define MAX_PROMISED (GRL_MAX_EXTENT / 2)

struct vector {
   double x[3];
};

/* An active primitive, in world space. */
struct facet {
   struct vector corners[3];
   uint32_t instance, geometry, primitive;
   uint8_t mask;
};

static struct vector
add_scaled(struct vector a, double scale, struct vector b)
{
   return (struct vector){
      {a.x[0] + scale * b.x[0], a.x[1] + scale * b.x[1], a.x[2] + scale * b.x[2]}};
}

static double
dot(struct vector a, struct vector b)
{
   return a.x[0] * b.x[0] + a.x[1] * b.x[1] + a.x[2] * b.x[2];
}

static struct vector
cross(struct vector a, struct vector b)
{
   return (struct vector){{a.x[1] * b.x[2] - a.x[2] * b.x[1], a.x[2] * b.x[0] - a.x[0] * b.x[2],
                           a.x[0] * b.x[1] - a.x[1] * b.x[0]}};
}

static double
length(struct vector a)
{
   return sqrt(dot(a, a));
}

static struct vector
vector_of(const double x[3])
{
   return (struct vector){{x[0], x[1], x[2]}};
}

static struct vector
edge(const struct facet *facet, unsigned to)
{
   return add_scaled(facet->corners[to], -1, facet->corners[0]);
}

static void
transform_facet(struct facet *facet, const VkTransformMatrixKHR *transform)
{
   for (unsigned c = 0; c < 3; c++) {
      const struct vector old = facet->corners[c];

      for (unsigned axis = 0; axis < 3; axis++) {
         const float *row = transform->matrix[axis];
         facet->corners[c].x[axis] = dot((struct vector){{row[0], row[1], row[2]}}, old) + row[3];
      }
   }
}

static struct facet
object_facet(const struct structure *structure, uint32_t index, uint32_t primitive)
{
   const struct geometry *geometry = structure->geometries[index];
   struct facet facet = {.geometry = index, .primitive = primitive, .mask = 0xff};

   if (geometry->type == VK_GEOMETRY_TYPE_AABBS_KHR) {
      const VkAabbPositionsKHR *box = aabb_at(geometry, primitive);

      facet.corners[0] = (struct vector){{box->maxX, box->minY, box->minZ}};
      facet.corners[1] = (struct vector){{box->minX, box->maxY, box->minZ}};
      facet.corners[2] = (struct vector){{box->minX, box->minY, box->maxZ}};
      if (box->minX > box->maxX)
         facet.corners[0].x[0] = NAN;
      return facet;
   }

   for (unsigned c = 0; c < 3; c++) {
      const struct point p = representable(geometry, corner_at(geometry, primitive, c));
      facet.corners[c] = (struct vector){{p.x[0], p.x[1], p.x[2]}};
   }
   if (geometry->transform)
      transform_facet(&facet, geometry->transform);
   return facet;
}

static const struct instance *
find_instance(const struct structure *structure, uint32_t index)
{
   return structure->info.type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
             ? instance_at(structure->geometries[0], index)
             : NULL;
}

static struct facet
world_facet(const struct structure *structure, uint32_t index, uint32_t geometry,
            uint32_t primitive)
{
   const struct instance *instance = find_instance(structure, index);
   struct facet facet = object_facet(instance ? instance->target : structure, geometry, primitive);

   if (instance) {
      transform_facet(&facet, &instance->vk.transform);
      facet.instance = index;
      facet.mask = instance->vk.mask;
   }
   return facet;
}

static bool
must_be_hit(const struct facet *facet)
{
   for (unsigned i = 0; i < 9; i++) {
      if (!(fabs(facet->corners[i / 3].x[i % 3]) < MAX_PROMISED))
         return false;
   }
   return facet->mask && length(cross(edge(facet, 1), edge(facet, 2))) > 0;
}

static bool
is_invertible(const VkTransformMatrixKHR *transform)
{
   struct vector rows[3];

   for (unsigned i = 0; i < 9; i++)
      rows[i / 3].x[i % 3] = transform->matrix[i / 3][i % 3];
   return fabs(dot(rows[0], cross(rows[1], rows[2]))) > 0;
}

static void
collect_facets(const struct structure *structure, struct util_dynarray *facets)
{
   const bool top_level = structure->info.type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;

   for (uint32_t i = 0; i < (top_level ? structure->geometries[0]->count : 1); i++) {
      const struct instance *instance = find_instance(structure, i);
      const struct structure *object = instance ? instance->target : structure;

      if (!object || (instance && !is_invertible(&instance->vk.transform)))
         continue;

      for (uint32_t geometry = 0; geometry < object->info.geometryCount; geometry++) {
         for (uint32_t primitive = 0; primitive < object->geometries[geometry]->count;
              primitive++) {
            const struct facet facet = world_facet(structure, i, geometry, primitive);
            if (must_be_hit(&facet))
               util_dynarray_append(facets, struct facet, facet);
         }
      }
   }
}

/* A ray and a facet's plane, by Cramer's rule, with the errors that rounding may cause. */
struct crossing {
   double t, u, v;
   double inside; /* the least barycentric coordinate */
   double t_error, uv_error;
};

static struct crossing
cross_facet(const struct facet *facet, const struct host_ray *ray)
{
   const struct vector origin = vector_of(ray->origin), direction = vector_of(ray->direction);
   const struct vector a = edge(facet, 1), b = edge(facet, 2), normal = cross(a, b);
   const struct vector offset = add_scaled(facet->corners[0], -1, origin);
   const struct vector moment = cross(offset, direction);
   const double facing = dot(normal, direction);
   const double size = length(a) + length(b);
   const double shift = ROUNDING * (length(origin) + length(facet->corners[0]) + size);

   struct crossing crossing = {
      .t = dot(offset, normal) / facing,
      .u = dot(b, moment) / facing,
      .v = -dot(a, moment) / facing,
      .t_error = shift * size * size / fabs(facing),
      .uv_error = shift * size * length(direction) / fabs(facing),
   };
   crossing.inside = MIN3(crossing.u, crossing.v, 1 - crossing.u - crossing.v);
   return crossing;
}

static bool
accept_candidate(void *context, const struct host_ray *ray, struct host_hit *candidate)
{
   const struct structure *structure = context;

   if (!candidate->procedural)
      return true;

   const struct instance *instance = find_instance(structure, candidate->instance);
   const struct facet facet = object_facet(instance ? instance->target : structure,
                                           candidate->geometry, candidate->primitive);
   const struct crossing crossing = cross_facet(&facet, ray);

   candidate->t = crossing.t;
   candidate->u = crossing.u;
   candidate->v = crossing.v;
   return crossing.inside >= 0;
}

struct host_hit
trace(const struct structure *structure, const struct host_ray *ray)
{
   const struct host_memory memory = gpu_memory(structure->gpu);
   struct host_tracer tracer = {&memory, accept_candidate, (void *)structure};

   return host_trace(&tracer, structure->address, ray);
}

struct host_ray
ray_from(double x, double y, double z, double dx, double dy, double dz)
{
   return (struct host_ray){{x, y, z}, {dx, dy, dz}, .t_max = INFINITY, .mask = 0xff};
}

/* It gets there at t = 1. */
static struct host_ray
ray_to(const struct facet *facet, double u, double v, struct vector direction)
{
   const struct vector target =
      add_scaled(add_scaled(facet->corners[0], u, edge(facet, 1)), v, edge(facet, 2));
   const struct vector origin = add_scaled(target, -1, direction);

   return ray_from(origin.x[0], origin.x[1], origin.x[2], direction.x[0], direction.x[1],
                   direction.x[2]);
}

static bool
accept_only(void *context, UNUSED const struct host_ray *ray, struct host_hit *candidate)
{
   const struct facet *facet = context;
   return candidate->geometry == facet->geometry && candidate->primitive == facet->primitive;
}

void
expect_reachable(const struct structure *structure, uint32_t geometry, uint32_t primitive)
{
   struct facet facet = object_facet(structure, geometry, primitive);
   const struct vector normal = cross(edge(&facet, 1), edge(&facet, 2));
   const struct vector direction = add_scaled((struct vector){0}, 1 / sqrt(length(normal)), normal);
   const struct host_ray ray = ray_to(&facet, 0.3, 0.3, direction);
   const struct host_memory memory = gpu_memory(structure->gpu);
   struct host_tracer tracer = {&memory, accept_only, &facet};
   const struct host_hit hit = host_trace(&tracer, structure->address, &ray);

   expect(hit.found && fabs(hit.t - 1) < 1e-3, "no ray reaches triangle %u of geometry %u",
          primitive, geometry);
}

static bool
accept_none(UNUSED void *context, UNUSED const struct host_ray *ray, UNUSED struct host_hit *hit)
{
   return false;
}

/* Lines are uniform if they enter each face alike, weighted by the cosine. */
double
blocks_fetched(const struct structure *structure)
{
   const unsigned count = 3000;
   struct gpu *gpu = structure->gpu;
   const struct host_memory memory = gpu_memory(gpu);
   struct host_tracer tracer = {&memory, accept_none};

   for (unsigned i = 0; i < count; i++) {
      const double sine = sqrtf(random_between(gpu, 0, 1)),
                   angle = random_between(gpu, 0, 2 * M_PI);
      const unsigned x = i % 3, y = (i + 1) % 3, z = (i + 2) % 3;
      struct host_ray ray = {.t_min = -2, .t_max = 2, .mask = 0xff};

      ray.origin[x] = random_between(gpu, 0, 1);
      ray.origin[y] = random_between(gpu, 0, 1);
      ray.origin[z] = i % 2;
      ray.direction[x] = sine * cos(angle);
      ray.direction[y] = sine * sin(angle);
      ray.direction[z] = sqrt(1 - sine * sine);
      host_trace(&tracer, structure->address, &ray);
   }
   return (double)tracer.blocks_fetched / count;
}

double
blocks_of_aimed_rays(const struct structure *structure, double reach, uint8_t mask)
{
   const unsigned count = 2000;
   const struct host_memory memory = gpu_memory(structure->gpu);
   struct host_tracer tracer = {&memory, accept_candidate, (void *)structure};
   unsigned short state[3] = {7, 8, 9};

   for (unsigned i = 0; i < count; i++) {
      const double z = 2 * erand48(state) - 1, angle = 2 * M_PI * erand48(state);
      const double away[3] = {sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
      struct host_ray ray = {.t_max = 2, .mask = mask};

      for (unsigned axis = 0; axis < 3; axis++) {
         ray.origin[axis] = 3 * reach * away[axis];
         ray.direction[axis] = reach * (erand48(state) - 0.5) - ray.origin[axis];
      }
      host_trace(&tracer, structure->address, &ray);
   }
   return (double)tracer.blocks_fetched / count;
}

static const struct facet *
brute_force(const struct util_dynarray *facets, const struct host_ray *ray)
{
   const struct facet *closest = NULL;
   double t_max = ray->t_max;

   util_dynarray_foreach(facets, struct facet, facet) {
      const struct crossing crossing = cross_facet(facet, ray);

      if ((facet->mask & ray->mask) && crossing.inside >= 0 && crossing.t >= ray->t_min &&
          crossing.t < t_max) {
         closest = facet;
         t_max = crossing.t;
      }
   }
   return closest;
}

static RTCScene
embree_scene(const struct util_dynarray *facets)
{
   const size_t count = util_dynarray_num_elements(facets, struct facet);
   RTCDevice device = rtcNewDevice("threads=1");
   RTCScene scene = rtcNewScene(device);
   RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
   float *vertices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                             3 * sizeof(float), 3 * count);
   uint32_t *indices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                               3 * sizeof(uint32_t), count);

   for (size_t i = 0; i < 9 * count; i++) {
      const struct facet *facet = util_dynarray_element(facets, struct facet, i / 9);
      vertices[i] = (float)facet->corners[i / 3 % 3].x[i % 3];
      indices[i / 3] = i / 3;
   }

   rtcCommitGeometry(mesh);
   rtcAttachGeometry(scene, mesh);
   rtcReleaseGeometry(mesh);
   rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
   rtcCommitScene(scene);
   assert_int_equal(rtcGetDeviceError(device), RTC_ERROR_NONE);
   rtcReleaseDevice(device);
   return scene;
}

/* Embree 3 uses a scene's device after it has dropped the scene's reference to it. */
static void
release_embree_scene(RTCScene scene)
{
   RTCDevice device = rtcGetSceneDevice(scene);
   rtcReleaseScene(scene);
   rtcReleaseDevice(device);
}

static const struct facet *
embree(RTCScene scene, const struct util_dynarray *facets, const struct host_ray *ray)
{
   struct RTCRayHit query = {
      .ray = {ray->origin[0], ray->origin[1], ray->origin[2], ray->t_min, ray->direction[0],
              ray->direction[1], ray->direction[2], .tfar = ray->t_max, .mask = UINT32_MAX},
      .hit.geomID = RTC_INVALID_GEOMETRY_ID,
   };

#if EMBREE_VERSION == 4
   rtcIntersect1(scene, &query, NULL);
#else
   struct RTCIntersectContext context;
   rtcInitIntersectContext(&context);
   rtcIntersect1(scene, &context, &query);
#endif
   return query.hit.geomID == RTC_INVALID_GEOMETRY_ID
             ? NULL
             : util_dynarray_element(facets, struct facet, query.hit.primID);
}

static bool
is_certain(const struct crossing *crossing)
{
   return crossing->inside > crossing->uv_error && crossing->t > crossing->t_error;
}

/* Two tracers may differ only at an edge, or between equally close primitives. */
static void
judge(const struct structure *structure, const struct host_ray *ray, const struct facet *wanted)
{
   const struct host_hit hit = trace(structure, ray);
   const struct crossing other =
      wanted ? cross_facet(wanted, ray) : (struct crossing){.t = INFINITY};
   struct crossing own = {.t = INFINITY};

   if (hit.found) {
      const struct facet facet = world_facet(structure, hit.instance, hit.geometry, hit.primitive);

      own = cross_facet(&facet, ray);
      expect((facet.mask & ray->mask) &&
                isfinite(length(edge(&facet, 1)) + length(edge(&facet, 2))) &&
                !(fabs(hit.t - own.t) > own.t_error || fabs(hit.u - own.u) > own.uv_error ||
                  fabs(hit.v - own.v) > own.uv_error),
             "a ray hits %u/%u/%u at t %g, u %g, v %g, but meets its input at t %g, u %g, v %g",
             hit.instance, hit.geometry, hit.primitive, hit.t, hit.u, hit.v, own.t, own.u, own.v);
      expect(!must_be_hit(&facet) || !is_certain(&own) ||
                !(own.t + own.t_error < other.t - other.t_error),
             "a ray hits %u/%u/%u at t %g, and the reference nothing before %g", hit.instance,
             hit.geometry, hit.primitive, hit.t, other.t);
   }
   expect(!wanted || !is_certain(&other) || !(other.t + other.t_error < own.t - own.t_error),
          "a ray misses %u/%u/%u at t %g, and hits nothing before %g", wanted->instance,
          wanted->geometry, wanted->primitive, other.t, own.t);
}

static struct host_ray
random_ray(struct gpu *gpu, const struct util_dynarray *facets)
{
   const uint32_t count = util_dynarray_num_elements(facets, struct facet);
   const struct facet *facet =
      util_dynarray_element(facets, struct facet, random_below(gpu, count));
   const double reach = length(edge(facet, 1)) * (1 << random_below(gpu, 6));
   const double u = random_between(gpu, -0.1f, 0.6f), v = random_between(gpu, -0.1f, 0.6f);
   struct vector direction;

   for (unsigned axis = 0; axis < 3; axis++)
      direction.x[axis] = reach * random_between(gpu, -1, 1);
   return ray_to(facet, u, v, direction);
}

void
compare_hits(const struct structure *structure, enum reference reference, unsigned rays)
{
   struct gpu *gpu = structure->gpu;
   struct util_dynarray facets;

   util_dynarray_init(&facets, gpu);
   collect_facets(structure, &facets);
   if (facets.size == 0) {
      const struct host_ray ray = ray_from(-1, -1, -1, 1, 1, 1);
      judge(structure, &ray, NULL);
      return;
   }

   RTCScene scene = reference == EMBREE ? embree_scene(&facets) : NULL;
   unsigned hits = 0;

   for (unsigned i = 0; i < rays; i++) {
      struct host_ray ray = random_ray(gpu, &facets);

      /* Debian builds Embree without ray masks. */
      if (!scene && i % 4 == 0)
         ray.mask = 1 + random_below(gpu, 0xff);

      const struct facet *wanted =
         scene ? embree(scene, &facets, &ray) : brute_force(&facets, &ray);
      judge(structure, &ray, wanted);
      hits += wanted != NULL;
   }
   expect(hits >= rays / 8, "only %u of %u rays hit anything, which tests little", hits, rays);

   if (scene)
      release_embree_scene(scene);
   util_dynarray_fini(&facets);
}
