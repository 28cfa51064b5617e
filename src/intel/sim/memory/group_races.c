/* SPDX-License-Identifier: MIT */

#include "group_races.h"

#include <sys/mman.h>

#include "sim_platform.h"

/* Local memory has a footprint for each dword. Global dwords share theirs, the latest winning. */
#define LOCAL_FOOTPRINTS (SIM_MAX_LOCAL_MEMORY_B / 4)
#define GLOBAL_BITS      14

/* Stands for two or more threads. */
#define SEVERAL SIM_MAX_DSS_THREADS

/* The last read or write of a dword. */
struct touch {
   uint32_t time;
   uint32_t instruction_offset : 24;
   uint32_t bytes : 4;
   uint32_t is_atomic : 1;
   uint32_t is_vector : 1; /* of more than a dword */
};

struct footprint {
   struct touch read, write;
   uint32_t key; /* what its place leaves open of a global address */
   uint8_t reader, writer;
};

struct group_races {
   struct group_races *next_spare;

   /* It ticks at each fence and barrier. It runs on from group to group, so that nothing
    * needs clearing.
    */
   uint32_t clock;
   uint32_t started_at, barrier_at;

   /* By space and thread: its last fence, and its last before a barrier. */
   uint32_t fenced_at[2][SIM_MAX_DSS_THREADS], published_at[2][SIM_MAX_DSS_THREADS];

   struct footprint global[1 << GLOBAL_BITS], local[LOCAL_FOOTPRINTS];
};

struct group_races *
group_races_take(struct group_races **spares)
{
   struct group_races *races = *spares;
   if (races) {
      *spares = races->next_spare;
   } else {
      races =
         mmap(NULL, sizeof(*races), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (races == MAP_FAILED)
         return NULL;
   }

   if (races->clock > UINT32_MAX / 2)
      memset(races, 0, sizeof(*races));
   races->started_at = races->barrier_at = ++races->clock;
   return races;
}

void
group_races_give_back(struct group_races **spares, struct group_races *races)
{
   races->next_spare = *spares;
   *spares = races;
}

void
group_races_free(struct group_races *spares)
{
   while (spares) {
      struct group_races *races = spares;
      spares = races->next_spare;
      munmap(races, sizeof(*races));
   }
}

void
group_races_fence(struct group_races *races, enum space space, unsigned thread)
{
   races->fenced_at[space][thread] = ++races->clock;
}

void
group_races_barrier(struct group_races *races)
{
   races->barrier_at = ++races->clock;
   memcpy(races->published_at, races->fenced_at, sizeof(races->fenced_at));
}

static ALWAYS_INLINE struct footprint *
footprint_of(struct group_races *races, enum space space, uint64_t dword)
{
   if (space == SPACE_LOCAL)
      return &races->local[dword];

   const uint32_t key = dword >> GLOBAL_BITS;
   struct footprint *footprint = &races->global[(dword + 997 * key) % ARRAY_SIZE(races->global)];
   if (footprint->key != key)
      *footprint = (struct footprint){.key = key};
   return footprint;
}

static ALWAYS_INLINE bool
is_published(const struct group_races *races, enum space space, const struct footprint *footprint)
{
   const uint32_t time = footprint->write.time;
   if (time < races->started_at)
      return true;
   return time < (footprint->writer == SEVERAL ? races->barrier_at
                                               : races->published_at[space][footprint->writer]);
}

static ALWAYS_INLINE bool
hides_write(const struct group_races *races, const struct thread_access *access,
            const struct footprint *footprint)
{
   const uint32_t *fenced_at = races->fenced_at[access->space], time = footprint->write.time;
   return footprint->writer != access->thread && !is_published(races, access->space, footprint) &&
          !(time < fenced_at[access->thread] &&
            (footprint->writer == SEVERAL || time < fenced_at[footprint->writer]));
}

static ALWAYS_INLINE bool
overtakes_read(const struct group_races *races, const struct thread_access *access,
               const struct footprint *footprint)
{
   return footprint->reader != access->thread && footprint->read.time >= races->barrier_at &&
          footprint->read.time >= races->fenced_at[access->space][access->thread];
}

/* Kernels load a whole record from global memory for some of its fields, while others change. */
static ALWAYS_INLINE bool
meet(enum space space, struct touch load, struct touch write)
{
   return (load.bytes & write.bytes) &&
          (space == SPACE_LOCAL || !load.is_vector || write.is_vector || write.is_atomic);
}

static ALWAYS_INLINE struct race
judge(const struct group_races *races, const struct thread_access *access,
      const struct footprint *footprint, struct touch touch)
{
   /* Two atomics never race, and two stores may well be of the same value. */
   const struct touch write = footprint->write, read = footprint->read;
   const bool may_race = access->access == ACCESS_LOAD
                            ? meet(access->space, touch, write)
                            : write.is_atomic != touch.is_atomic && (write.bytes & touch.bytes);
   if (may_race && hides_write(races, access, footprint)) {
      return (struct race){write.time < races->barrier_at ? RACE_BARRIER_WITHOUT_FENCE
                                                          : RACE_WRITE_WITHOUT_BARRIER,
                           .other_offset = write.instruction_offset};
   }
   if (access->access != ACCESS_LOAD && meet(access->space, read, touch) &&
       overtakes_read(races, access, footprint))
      return (struct race){RACE_READ_WITHOUT_BARRIER, .other_offset = read.instruction_offset};
   return (struct race){RACE_NONE};
}

static ALWAYS_INLINE void
note(const struct group_races *races, const struct thread_access *access,
     struct footprint *footprint, struct touch touch)
{
   if (access->access == ACCESS_LOAD) {
      const bool joins =
         overtakes_read(races, access, footprint) && footprint->read.bytes == touch.bytes;
      footprint->reader = joins ? SEVERAL : access->thread;
      footprint->read = touch;
      return;
   }

   /* Another thread's atomic would still race with the store that came before this one. */
   const bool follows = touch.is_atomic && hides_write(races, access, footprint);
   if (touch.is_atomic && !footprint->write.is_atomic && footprint->writer == access->thread &&
       footprint->write.time >= races->barrier_at &&
       footprint->write.time >= races->fenced_at[access->space][access->thread])
      return;
   footprint->writer = follows ? SEVERAL : access->thread;
   footprint->write = touch;
}

static ALWAYS_INLINE void
follow_lane(struct group_races *races, const struct thread_access *access, uint64_t address,
            struct race *race)
{
   const uint64_t end = address + access->size_B;
   uint64_t unused_dwords = access->unused_dwords;
   for (uint64_t at = address; at < end; at = next_dword(at), unused_dwords >>= 1) {
      if (unused_dwords & 1)
         continue;

      struct footprint *footprint = footprint_of(races, access->space, at / 4);
      const unsigned bytes = ((1u << MIN2(end - at, 4)) - 1) << at % 4 & 0xf;
      const struct touch touch = {races->clock, access->instruction_offset, bytes,
                                  access->access == ACCESS_ATOMIC, access->size_B > 4};
      const struct race found = judge(races, access, footprint, touch);
      if (unlikely(found.kind) && !race->kind) {
         *race = found;
         race->address = at;
         race->writes = access->access != ACCESS_LOAD;
      }
      note(races, access, footprint, touch);
   }
}

/* With the space and the kind as constants, little is left to decide for each dword. */
static ALWAYS_INLINE void
follow_lanes(struct group_races *races, struct thread_access access, enum space space,
             enum access kind, uint32_t mask, const uint64_t *addresses, struct race *race)
{
   access.space = space;
   access.access = kind;
   uint64_t last = UINT64_MAX;
   foreach_lane(lane, mask) {
      if (addresses[lane] != last)
         follow_lane(races, &access, addresses[lane], race);
      last = addresses[lane];
   }
}

void
group_races_access(struct group_races *races, const struct thread_access *access, uint32_t mask,
                   const uint64_t *addresses, struct race *race)
{
#define FOLLOW(space, kind) follow_lanes(races, *access, space, kind, mask, addresses, race)
   const bool is_local = access->space == SPACE_LOCAL;
   if (access->access == ACCESS_LOAD)
      is_local ? FOLLOW(SPACE_LOCAL, ACCESS_LOAD) : FOLLOW(SPACE_GLOBAL, ACCESS_LOAD);
   else if (access->access == ACCESS_ATOMIC)
      is_local ? FOLLOW(SPACE_LOCAL, ACCESS_ATOMIC) : FOLLOW(SPACE_GLOBAL, ACCESS_ATOMIC);
   else
      is_local ? FOLLOW(SPACE_LOCAL, ACCESS_STORE) : FOLLOW(SPACE_GLOBAL, ACCESS_STORE);
#undef FOLLOW
}
