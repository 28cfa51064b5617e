/* SPDX-License-Identifier: MIT */

#include "races.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "base/fault.h"

/* Older episodes are taken to be harmless. */
#define RING_EPISODES (1u << 24)
#define RING_B        (RING_EPISODES * sizeof(struct episode))

bool
races_init(struct races *races, const struct caches *caches)
{
   struct episode *ring = mmap(NULL, RING_B, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
   if (ring == MAP_FAILED)
      return false;

   *races = (struct races){caches, ring, .next_episode = 1, .first_episode = 1, .first_tag = 1};
   return true;
}

void
races_finish(struct races *races)
{
   if (races->episodes)
      munmap(races->episodes, RING_B);
}

void
races_forget(struct races *races, uint16_t next_tag)
{
   races->first_episode = races->next_episode;
   races->first_tag = next_tag;
   races->clock = 0;
}

static struct episode *
episode_at(const struct races *races, uint32_t index)
{
   return &races->episodes[index % RING_EPISODES];
}

static bool
is_recent(const struct races *races, uint32_t index)
{
   const uint32_t next = atomic_load_explicit(&races->next_episode, memory_order_relaxed);
   return index && next - index - 1 < MIN2(next - races->first_episode, RING_EPISODES);
}

static uint32_t
begin_episode(struct races *races, const struct racer *racer, bool partial,
              uint32_t written_back_at)
{
   const uint32_t index = races->next_episode++;
   *episode_at(races, index) = (struct episode){racer->tag, racer->dss, partial, written_back_at};
   return index;
}

static uint32_t
episode_of_write(struct races *races, struct racer *racer, enum access access, bool partial)
{
   if (access == ACCESS_STORE) {
      if (!is_recent(races, racer->cached[partial]))
         racer->cached[partial] = begin_episode(races, racer, partial, UINT32_MAX);
      return racer->cached[partial];
   }

   const uint32_t now = races->clock;
   const struct episode *last = episode_at(races, racer->uncached);
   if (!is_recent(races, racer->uncached) || last->written_back_at != now ||
       last->partial != partial)
      racer->uncached = begin_episode(races, racer, partial, now);
   return racer->uncached;
}

void
races_fence(struct races *races, struct racer *racer, bool writes_back, bool invalidates)
{
   const uint32_t now = races->clock++;
   for (unsigned i = 0; i < ARRAY_SIZE(racer->cached) && writes_back; i++) {
      if (is_recent(races, racer->cached[i]))
         episode_at(races, racer->cached[i])->written_back_at = now;
      racer->cached[i] = 0;
   }
   if (invalidates)
      racer->invalidated_at = races->clock;
}

/* Whether the streamer waited for one walker before it launched the other. */
static bool
precedes(const struct races *races, uint16_t first, uint16_t second)
{
   const uint16_t first_reader = races->caches->writers[first].first_reader;
   return first_reader && second >= first_reader;
}

static bool
overlap(const struct races *races, uint16_t a, uint16_t b)
{
   return a != b && a >= races->first_tag && !precedes(races, a, b) && !precedes(races, b, a);
}

/* A post-sync flushes one DSS after another. A walker beside the writer may load a line
 * into one that has been flushed while the writer's has not.
 */
static uint16_t
find_reloader(const struct races *races, const struct region *region, uint64_t address,
              uint16_t writer)
{
   const uint64_t line = address - address % LINE_B;
   for (uint64_t at = line; at < line + LINE_B; at += 4) {
      const uint16_t reader =
         region_holds(region, at, 1) ? region->readers[region_dword(region, at)] : 0;
      if (overlap(races, reader, writer))
         return reader;
   }
   return 0;
}

static struct race
judge_read(const struct races *races, const struct racer *racer, const struct region *region,
           uint64_t address, const struct episode *write, bool past_l1)
{
   struct race race = {RACE_NONE, address, region, write->tag};
   const uint32_t written_back_at = write->written_back_at;

   if (precedes(races, write->tag, racer->tag) &&
       races->caches->writers[write->tag].level >= CACHE_L3) {
      if (!past_l1 && !racer->invalidated_at)
         race.loader_tag = find_reloader(races, region, address, write->tag);
      race.kind = race.loader_tag ? RACE_LINE_RELOADED : RACE_NONE;
      return race;
   }

   /* A dword's parts may have several writers, and one DSS has one L1. */
   if (write->partial || write->dss == racer->dss)
      return race;

   if (written_back_at == UINT32_MAX)
      race.kind = RACE_NOT_WRITTEN_BACK;
   else if (!past_l1 && racer->invalidated_at <= written_back_at)
      race.kind = RACE_NOT_INVALIDATED;
   if (race.kind && overlap(races, write->tag, racer->tag))
      race.kind = RACE_READ_WITHOUT_WAIT;
   return race;
}

/* A group that has fenced may have met the reader through atomics. And the groups of one
 * DSS take turns with its scratch memory and its ray stacks.
 */
static bool
overtakes_reader(const struct races *races, const struct racer *racer, const struct region *region,
                 size_t dword)
{
   const uint16_t reader = region->readers[dword];
   const uint32_t last = region->episodes[dword];
   return overlap(races, reader, racer->tag) && !racer->invalidated_at &&
          !(is_recent(races, last) && episode_at(races, last)->dss == racer->dss);
}

void
races_access(struct races *races, struct racer *racer, const struct region *region,
             uint64_t address, uint32_t size_B, uint64_t unused_dwords, enum access access,
             struct race *race)
{
   const bool reads = access == ACCESS_LOAD || access == ACCESS_ATOMIC;
   const bool partial = (address | size_B) % 4 != 0;
   const uint32_t own = access == ACCESS_LOAD ? 0 : episode_of_write(races, racer, access, partial);
   uint32_t judged = 0;

   for (uint64_t at = address; at < address + size_B; at = next_dword(at), unused_dwords >>= 1) {
      if (unused_dwords & 1) {
         judged = 0;
         continue;
      }

      const size_t dword = region_dword(region, at);
      const uint32_t last = __atomic_load_n(&region->episodes[dword], __ATOMIC_ACQUIRE);
      if (reads && !race->kind && last != judged && is_recent(races, last)) {
         *race =
            judge_read(races, racer, region, at, episode_at(races, last), access == ACCESS_ATOMIC);
         judged = at % LINE_B + 4 < LINE_B ? last : 0;
      }

      if (access == ACCESS_LOAD) {
         region->readers[dword] = racer->tag;
         continue;
      }
      if (!race->kind && !partial && overtakes_reader(races, racer, region, dword))
         *race = (struct race){RACE_WRITE_WITHOUT_WAIT, at, region, region->readers[dword]};
      __atomic_store_n(&region->episodes[dword], own, __ATOMIC_RELEASE);
   }
}

static void
explain_within_group(const struct race *race, struct sim_fault *fault)
{
   fault->instruction_offset = race->other_offset;
   fault_print(fault, "race: it %s ", race->writes ? "writes" : "reads");
   if (race->region)
      region_print_address(race->region, race->address, fault);
   else
      fault_print(fault, "byte %" PRIu64 " of local memory", race->address);

   fault_print(fault, ", which another thread of the group %s",
               race->kind == RACE_READ_WITHOUT_BARRIER ? "read" : "wrote");
   if (race->kind == RACE_BARRIER_WITHOUT_FENCE)
      fault_print(fault, ". No barrier since has fenced %s memory",
                  race->region ? "global" : "local");
   else
      fault_print(fault, ", with no barrier between");
}

void
races_explain(const struct races *races, const struct race *race, struct sim_fault *fault)
{
   const struct writer *writers = races->caches->writers;
   const bool writes = race->kind == RACE_WRITE_WITHOUT_WAIT;
   fault->kind = SIM_FAULT_RACE;
   fault->address = race->address;
   if (race->kind >= RACE_READ_WITHOUT_BARRIER) {
      explain_within_group(race, fault);
      return;
   }

   fault_print(fault, "race: it %s ", writes ? "writes" : "reads");
   region_print_address(race->region, race->address, fault);
   fault_print(fault, ", which kernel %s %s", writers[race->other_tag].kernel->name,
               writes ? "read" : "wrote");

   switch (race->kind) {
   case RACE_NOT_WRITTEN_BACK:
      fault_print(
         fault,
         " in another group. That group has not fenced since, so the write may still be in its L1");
      break;
   case RACE_NOT_INVALIDATED:
      fault_print(
         fault,
         " in another group. This group has not fenced since, so its L1 may hold the old line");
      break;
   case RACE_LINE_RELOADED:
      fault_print(fault,
                  " while kernel %s loaded the same line. No stall or fence has come since, "
                  "so this group's L1 may hold the old line",
                  writers[race->loader_tag].kernel->name);
      break;
   default:
      fault_print(fault, ", with no wait between the two walkers");
   }
}
