/* SPDX-License-Identifier: MIT */

#include "replay.h"

#include "base/fail.h"
#include "render.h"
#include "structure/structure_mesh.h"

/* A wider stride says nothing more of the build, and would only take memory. */
#define MAX_STRIDE_B 256

struct replay
replay_create(struct builder *builder, struct capture *capture)
{
   return (struct replay){
      .builder = builder,
      .capture = capture,
      .addresses = builder_keep(builder, ALLOCATE(uint64_t, capture->count)),
   };
}

bool
replay_can_build(struct capture *capture, struct captured *captured)
{
   return captured_origin(captured) || (captured_is_sound(capture, captured) &&
                                        captured->validation.header.leaf_type == GRL_BLOCK_QUAD);
}

static uint64_t *
address_of(const struct replay *replay, const struct captured *captured)
{
   return &replay->addresses[captured - replay->capture->structures];
}

static struct captured_inputs
load_inputs(const struct replay *replay, const struct captured *captured)
{
   struct captured_inputs inputs;
   if (!captured_inputs_load(replay->capture, captured, &inputs))
      fail("%s/%s", replay->capture->path, inputs.error);
   return inputs;
}

/* Takes over the data. */
static uint64_t
upload(const struct replay *replay, struct call *call, void *data, uint64_t size_B)
{
   call->input_B += size_B;
   return replay->builder->upload(replay->builder, builder_keep(replay->builder, data),
                                  MAX2(size_B, 1));
}

static void *
copy_of(const void *data, uint64_t size_B)
{
   return memcpy(ALLOCATE(uint8_t, size_B), data, size_B);
}

static int
compare_words(const void *a, const void *b)
{
   return (*(const uint32_t *)a > *(const uint32_t *)b) -
          (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Gives the vertices that are used new numbers, in their old order. Returns how many they are. */
static uint32_t
renumber(uint32_t *numbers, uint32_t count)
{
   uint32_t *used = copy_of(numbers, count * sizeof(*numbers)), used_count = 0;

   qsort(used, count, sizeof(*used), compare_words);
   for (uint32_t i = 0; i < count; i++) {
      if (i == 0 || used[i] != used[used_count - 1])
         used[used_count++] = used[i];
   }
   for (uint32_t i = 0; i < count; i++) {
      numbers[i] =
         (uint32_t *)bsearch(&numbers[i], used, used_count, sizeof(*used), compare_words) - used;
   }
   free(used);
   return used_count;
}

static uint64_t
upload_indices(const struct replay *replay, struct call *call, const uint32_t *numbers,
               uint32_t count, VkIndexType type)
{
   const size_t index_B = type == VK_INDEX_TYPE_UINT16 ? 2 : 4;
   uint8_t *indices = ALLOCATE(uint8_t, count * index_B);

   for (uint32_t i = 0; i < count; i++)
      memcpy(&indices[i * index_B], &numbers[i], index_B);
   return upload(replay, call, indices, count * index_B);
}

static struct geometry_places
upload_triangles(const struct replay *replay, struct call *call,
                 const struct grl_event_geometry *given, const struct captured_geometry *geometry)
{
   const uint8_t *corners = geometry->records;
   const size_t corner_B = grl_input_record_size(given) / 3;
   const uint32_t count = 3 * geometry->count, vertex_B = grl_vertex_size(given->vertex_format);
   const bool keeps_stride =
      given->stride_B >= vertex_B && given->stride_B <= MAX_STRIDE_B && given->stride_B % 4 == 0;
   struct geometry_places places = {
      .stride_B = keeps_stride ? given->stride_B : corner_B,
      .vertex_count = count,
   };

   uint32_t *numbers = ALLOCATE(uint32_t, count);
   if (given->index_B) {
      for (uint32_t i = 0; i < count; i++)
         memcpy(&numbers[i], &corners[(i + 1) * corner_B - sizeof(*numbers)], sizeof(*numbers));
      places.vertex_count = renumber(numbers, count);
      places.index_type = given->index_B == 2 && places.vertex_count <= UINT16_MAX + 1
                             ? VK_INDEX_TYPE_UINT16
                             : VK_INDEX_TYPE_UINT32;
      places.indices = upload_indices(replay, call, numbers, count, places.index_type);
   }

   /* A driver may read a last vertex's unused component. */
   const uint64_t size_B = places.vertex_count * places.stride_B + sizeof(double);
   uint8_t *vertices = ALLOCATE(uint8_t, size_B);
   for (uint32_t i = 0; i < count; i++)
      memcpy(&vertices[(given->index_B ? numbers[i] : i) * places.stride_B], &corners[i * corner_B],
             vertex_B);
   places.data = upload(replay, call, vertices, size_B);
   free(numbers);

   if (given->has_transform) {
      const size_t transform_B = sizeof(geometry->header->transform);
      places.transform =
         upload(replay, call, copy_of(geometry->header->transform, transform_B), transform_B);
   }
   return places;
}

static struct geometry_places
upload_records(const struct replay *replay, struct call *call, const struct captured *captured,
               const struct captured_geometry *geometry)
{
   const uint64_t size_B =
      (uint64_t)geometry->count * grl_input_record_size(captured->event.geometries);
   VkAccelerationStructureInstanceKHR *copy = copy_of(geometry->records, size_B);

   for (uint32_t i = 0; captured->event.top_level && i < geometry->count; i++) {
      const struct captured *bottom =
         capture_bottom(replay->capture, captured, copy[i].accelerationStructureReference);
      copy[i].accelerationStructureReference = bottom ? *address_of(replay, bottom) : 0;
   }
   return (struct geometry_places){upload(replay, call, copy, size_B)};
}

static void
fill_geometries(const struct replay *replay, struct call *call, uint32_t index,
                const struct captured *captured)
{
   struct captured_inputs inputs = load_inputs(replay, captured);

   for (uint32_t i = 0; i < captured->event.geometry_count; i++) {
      const struct grl_event_geometry *given = &captured->event.geometries[i];
      const struct captured_geometry *geometry = &inputs.geometries[i];
      const struct geometry_places places = given->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR
                                               ? upload_triangles(replay, call, given, geometry)
                                               : upload_records(replay, call, captured, geometry);

      call->geometries[index][i] = captured_geometry_at(given, &places);
      call->ranges[index][i].primitiveCount = geometry->count;
   }
   captured_inputs_finish(&inputs);
}

static VkBuildAccelerationStructureFlagsKHR
replayed_flags(const struct replay *replay, VkBuildAccelerationStructureFlagsKHR flags)
{
   return replay->overrides_preference ? (flags & ~ANY_PREFERENCE) | replay->preference : flags;
}

/* For a structure whose inputs were not kept. */
static void
describe_leaves(const struct replay *replay, struct call *call, uint32_t index,
                const struct captured *captured)
{
   const struct mesh mesh =
      tree_mesh(captured->structure, replay->capture->path, RENDER_MAX_TRIANGLES);

   builder_describe_mesh(replay->builder, call, index, &mesh, replayed_flags(replay, 0));
   builder_keep(replay->builder, mesh.vertices);
   builder_keep(replay->builder, mesh.triangles);
   builder_keep(replay->builder, mesh.parts);
}

static bool
holds_aabbs(struct capture *capture, struct captured *captured)
{
   return !captured_is_sound(capture, captured) ||
          captured->validation.header.leaf_type != GRL_BLOCK_QUAD;
}

static bool
has_damaged_inputs(const struct replay *replay, const struct captured *origin)
{
   return origin && !captured_has_whole_inputs(replay->capture, origin, (char[INPUT_ERROR_B]){0});
}

static void
make_bottoms(struct replay *replay, const struct captured *top)
{
   struct capture *capture = replay->capture;
   struct captured_inputs inputs = load_inputs(replay, top);
   struct util_dynarray missing = {0};
   const uint64_t mark = capture_new_mark(capture);
   uint32_t count;
   const VkAccelerationStructureInstanceKHR *instances = captured_instances(&inputs, &count);

   for (uint32_t i = 0; i < count; i++) {
      struct captured *bottom =
         capture_bottom(capture, top, instances[i].accelerationStructureReference);
      if (!bottom || *address_of(replay, bottom) || bottom->mark == mark ||
          (replay->hides_aabbs && holds_aabbs(capture, bottom)))
         continue;

      bottom->mark = mark;
      if (replay->takes_stored && captured_is_sound(capture, bottom)) {
         *address_of(replay, bottom) =
            replay->builder->upload(replay->builder, bottom->structure, bottom->size_B);
      } else if (replay_can_build(capture, bottom) &&
                 !has_damaged_inputs(replay, captured_origin(bottom))) {
         *APPEND(&missing, struct captured *) = bottom;
      }
   }

   if (missing.size) {
      replay_record(replay, missing.data, util_dynarray_num_elements(&missing, struct captured *),
                    false);
      replay->builder->run(replay->builder);
   }
   util_dynarray_fini(&missing);
   captured_inputs_finish(&inputs);
}

/* The kernels trust an update to have its build's counts. */
static bool
has_same_counts(const struct replay *replay, const struct captured *a, const struct captured *b)
{
   if (a->event.geometry_count != b->event.geometry_count)
      return false;

   struct captured_inputs first = load_inputs(replay, a), second = load_inputs(replay, b);
   bool same = true;
   for (uint32_t i = 0; i < a->event.geometry_count; i++) {
      same &= a->event.geometries[i].type == b->event.geometries[i].type &&
              first.geometries[i].count == second.geometries[i].count;
   }
   captured_inputs_finish(&first);
   captured_inputs_finish(&second);
   return same;
}

/* Without its first build, an update starts from a build of its own inputs. */
static const struct captured *
first_build(const struct replay *replay, const struct captured *update)
{
   const struct captured *first = update->source ? captured_origin(update->source) : NULL;
   return first && !has_damaged_inputs(replay, first) && has_same_counts(replay, first, update)
             ? first
             : update;
}

struct call *
replay_record(struct replay *replay, struct captured *const *list, uint32_t count, bool as_updates)
{
   struct builder *builder = replay->builder;
   struct call *call = builder_create_call(builder, count);

   for (uint32_t i = 0; i < count; i++) {
      const struct captured *last = captured_origin(list[i]);
      if (!last) {
         describe_leaves(replay, call, i, list[i]);
         continue;
      }

      const struct captured *first = as_updates ? first_build(replay, last) : last;
      const bool top_level = last->event.top_level;
      if (top_level) {
         make_bottoms(replay, first);
         make_bottoms(replay, last);
      }
      builder_describe(builder, call, i,
                       top_level ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                                 : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
                       first->event.geometry_count,
                       replayed_flags(replay, first->event.flags | captured_flags(&last->event)));
      fill_geometries(replay, call, i, first);
   }

   builder_allocate(builder, call);
   for (uint32_t i = 0; i < count; i++)
      *address_of(replay, list[i]) = call->structures[i];
   builder_record_build(builder, call);
   if (!as_updates)
      return call;

   builder->run(builder);
   call->input_B = 0;
   for (uint32_t i = 0; i < count; i++)
      fill_geometries(replay, call, i, captured_origin(list[i]));
   builder_record_update(builder, call);
   return call;
}
