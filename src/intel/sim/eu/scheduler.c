/* SPDX-License-Identifier: MIT */

/* Each worker is a host thread, and the first is the streamer's. A worker holds a
 * few groups, and gives a thread of one of them a turn, at random. So every group
 * that has started makes progress, and one that has not may start late.
 */

#include "scheduler.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/kernels.h"
#include "eu.h"
#include "util/os_time.h"
#include "util/ralloc.h"

/* The groups that a worker holds while they make progress. Every real chip holds more. */
#define MAX_SHARE 8

/* After so many turns in which threads only polled, a worker is stalled. */
#define STALL_TURNS 1024

/* After so many stalls of every worker, nothing will end the polling. */
#define HANG_STALLS 8192

#define STALL_SLEEP_US 20
#define BRIEF_TURNS    64

struct worker {
   struct eu_core core;
   struct scheduler *scheduler;
   pthread_t thread;

   struct eu_group *groups[SIM_DSS_COUNT];
   unsigned group_count; /* changed under the lock */

   unsigned idle_turns;
   bool progressed; /* since its last stall */
   uint64_t stalls, stalls_epoch;
};

struct scheduler {
   struct eu_shared shared;
   struct worker *workers;
   unsigned worker_count, started_workers;
   unsigned share;

   scheduler_condition *until;
   const void *until_data;
   atomic_int brief_turns;
   atomic_bool paused;

   /* The lock guards all below. The atomics are also read without it. */
   pthread_mutex_t lock;
   pthread_cond_t work_to_do, helper_left;
   struct list_head launches;
   atomic_uint launch_count;
   atomic_uint_fast64_t waiting_groups;
   uint32_t free_dss;
   unsigned last_dss;
   uint64_t random;
   unsigned running_helpers;
   uint64_t epoch; /* counts the events that may end another worker's stall */
   bool faulted, quit;
   struct sim_fault fault;
};

static uint64_t
greatest_common_divisor(uint64_t a, uint64_t b)
{
   while (b) {
      const uint64_t rest = a % b;
      a = b;
      b = rest;
   }
   return a;
}

static bool
seeks_races(const struct scheduler *scheduler)
{
   return scheduler->shared.options->races != SIM_RACES_IGNORE;
}

static void
end_launch(struct scheduler *scheduler, struct launch *launch)
{
   memory_end_walker(scheduler->shared.memory, launch->tag);

   const struct post_sync *post_sync = &launch->post_sync;
   if (post_sync->region) {
      const uint64_t value =
         post_sync->timestamp ? sim_timestamp(scheduler->shared.platform) : post_sync->value;
      memory_post_sync(post_sync->region, post_sync->address, value,
                       post_sync->stays_in_l3 ? launch->tag : 0);
   }

   list_del(&launch->link);
   free(launch);
   scheduler->launch_count--;
}

bool
scheduler_launch(struct scheduler *scheduler, const struct launch *prototype)
{
   const struct eu_program *program =
      prototype->group_count
         ? eu_programs_get(scheduler->shared.programs, prototype->walker.kernel->address)
         : NULL;
   struct launch *launch = program || !prototype->group_count ? malloc(sizeof(*launch)) : NULL;
   if (!launch)
      return false;
   *launch = *prototype;
   launch->program = program;

   pthread_mutex_lock(&scheduler->lock);

   /* Races show in any order, and the intended one spoils nothing before they do. */
   launch->priority =
      seeks_races(scheduler) ? UINT64_MAX - launch->tag : next_random(&scheduler->random);
   launch->group_step = 1;
   if (launch->group_count > 1 && !scheduler->shared.options->ordered_groups) {
      /* A step that has no factor in common with the count comes by every group. */
      launch->next_group = next_random(&scheduler->random) % launch->group_count;
      launch->group_step = next_random(&scheduler->random) % launch->group_count;
      while (greatest_common_divisor(launch->group_step, launch->group_count) != 1)
         launch->group_step++;
   }

   list_addtail(&launch->link, &scheduler->launches);
   scheduler->launch_count++;
   scheduler->waiting_groups += launch->group_count;
   if (!launch->group_count)
      end_launch(scheduler, launch);
   pthread_mutex_unlock(&scheduler->lock);
   return true;
}

unsigned
scheduler_walkers(const struct scheduler *scheduler)
{
   return scheduler->launch_count;
}

static bool
is_partly_started(const struct launch *launch)
{
   return launch->started_groups && launch->started_groups < launch->group_count;
}

/* Mostly by priority, so that one walker can get far ahead of another. */
static struct launch *
choose_launch(struct scheduler *scheduler)
{
   /* Otherwise groups of many walkers could take every DSS, each waiting for the next of its own.
    */
   if (scheduler->shared.options->ordered_groups) {
      list_for_each_entry(struct launch, launch, &scheduler->launches, link) {
         if (is_partly_started(launch))
            return launch;
      }
   }

   const bool by_priority = next_random(&scheduler->random) % 8 || seeks_races(scheduler);
   struct launch *best = NULL;
   uint64_t best_rank = 0;
   list_for_each_entry(struct launch, launch, &scheduler->launches, link) {
      const uint64_t rank = by_priority ? launch->priority : next_random(&scheduler->random);
      if (launch->started_groups < launch->group_count && rank >= best_rank) {
         best = launch;
         best_rank = rank;
      }
   }
   return best;
}

static bool
can_start_group(const struct scheduler *scheduler)
{
   return scheduler->waiting_groups && scheduler->free_dss;
}

/* Groups on one DSS share an L1, which hides their races and their misses. Otherwise, reusing
 * the lowest touches the least scratch memory.
 */
static unsigned
take_dss(struct scheduler *scheduler)
{
   const bool rotates = seeks_races(scheduler) || scheduler->shared.memory->l1s;
   const uint32_t later =
      rotates ? scheduler->free_dss & ~BITFIELD_MASK(scheduler->last_dss + 1) : 0;
   scheduler->last_dss = __builtin_ctz(later ? later : scheduler->free_dss);
   scheduler->free_dss &= ~BITFIELD_BIT(scheduler->last_dss);
   return scheduler->last_dss;
}

static bool
start_group(struct worker *worker)
{
   struct scheduler *scheduler = worker->scheduler;
   if (!scheduler->waiting_groups)
      return false;

   struct eu_group *group = NULL;
   pthread_mutex_lock(&scheduler->lock);
   const bool can_start = can_start_group(scheduler);
   if (can_start) {
      struct launch *launch = choose_launch(scheduler);
      group = eu_group_create(&worker->core, launch, launch->next_group, take_dss(scheduler));
      launch->next_group = (launch->next_group + launch->group_step) % launch->group_count;
      launch->started_groups++;
      scheduler->waiting_groups--;
      if (group)
         worker->groups[worker->group_count++] = group;
   }
   pthread_mutex_unlock(&scheduler->lock);

   if (can_start && !group)
      eu_out_of_memory(&worker->core);
   if (group)
      eu_group_start(group);
   return group;
}

static void
end_group(struct worker *worker, unsigned index)
{
   struct scheduler *scheduler = worker->scheduler;
   struct eu_group *group = worker->groups[index];
   struct launch *launch = group->launch;

   pthread_mutex_lock(&scheduler->lock);
   worker->groups[index] = worker->groups[--worker->group_count];
   counters_add(&launch->walker.kernel->counters, &group->counters);
   scheduler->free_dss |= BITFIELD_BIT(group->dss);
   scheduler->epoch++;
   if (++launch->ended_groups == launch->group_count)
      end_launch(scheduler, launch);
   pthread_mutex_unlock(&scheduler->lock);
   eu_group_destroy(group);
}

/* Counts a stall, and returns the least count of any worker that holds a group. */
static uint64_t
count_stall(struct worker *worker)
{
   struct scheduler *scheduler = worker->scheduler;
   pthread_mutex_lock(&scheduler->lock);
   scheduler->epoch += worker->progressed;
   worker->progressed = false;
   worker->stalls = worker->stalls_epoch == scheduler->epoch ? worker->stalls + 1 : 1;
   worker->stalls_epoch = scheduler->epoch;

   uint64_t least = UINT64_MAX;
   for (unsigned i = 0; i < scheduler->worker_count; i++) {
      const struct worker *other = &scheduler->workers[i];
      if (other->group_count)
         least = MIN2(least, other->stalls_epoch == scheduler->epoch ? other->stalls : 0);
   }
   pthread_mutex_unlock(&scheduler->lock);
   return least;
}

static void
handle_stall(struct worker *worker)
{
   worker->idle_turns = 0;
   const uint64_t least = count_stall(worker);
   if (least >= HANG_STALLS)
      eu_group_report_polling(worker->groups[0], worker->scheduler->waiting_groups);

   /* Another worker may yet end the wait. If none can, a later group might. */
   if (least < worker->stalls)
      os_time_sleep(STALL_SLEEP_US);
   else
      start_group(worker);
}

static void
take_turn(struct worker *worker)
{
   const unsigned index = random_below(&worker->core.random, worker->group_count);
   struct eu_group *group = worker->groups[index];
   if (eu_group_take_turn(group)) {
      worker->idle_turns = 0;
      worker->progressed = true;
      if (!group->thread_count)
         end_group(worker, index);
   } else if (++worker->idle_turns == STALL_TURNS) {
      handle_stall(worker);
   }
}

static void
take_turns(struct worker *worker)
{
   struct scheduler *scheduler = worker->scheduler;
   while (!atomic_load_explicit(&scheduler->paused, memory_order_relaxed)) {
      if (worker->group_count < scheduler->share)
         start_group(worker);
      if (!worker->group_count)
         break;
      take_turn(worker);
      if (scheduler->until && scheduler->until(scheduler->until_data))
         scheduler->paused = true;
   }
}

/* Runs until the pause, or until it has no group. Entered and left with the lock held. */
static void
work(struct worker *worker)
{
   struct scheduler *scheduler = worker->scheduler;
   pthread_mutex_unlock(&scheduler->lock);
   const bool faulted = !eu_core_run(&worker->core, (void (*)(void *))take_turns, worker);
   pthread_mutex_lock(&scheduler->lock);

   if (faulted && !scheduler->faulted) {
      scheduler->fault = worker->core.fault;
      scheduler->faulted = true;
      scheduler->paused = true;
   }
}

static bool
has_work(const struct worker *worker)
{
   return !worker->scheduler->paused && (worker->group_count || can_start_group(worker->scheduler));
}

static void *
help(void *data)
{
   struct worker *worker = data;
   struct scheduler *scheduler = worker->scheduler;
   pthread_mutex_lock(&scheduler->lock);
   while (!scheduler->quit) {
      if (has_work(worker)) {
         scheduler->running_helpers++;
         work(worker);
         scheduler->running_helpers--;
         pthread_cond_signal(&scheduler->helper_left);
      } else {
         pthread_cond_wait(&scheduler->work_to_do, &scheduler->lock);
      }
   }
   pthread_mutex_unlock(&scheduler->lock);
   return NULL;
}

/* Helpers start when first needed. If the host refuses one, the rest do its share. */
static void
wake_helpers(struct scheduler *scheduler)
{
   while (scheduler->started_workers < scheduler->worker_count) {
      struct worker *worker = &scheduler->workers[scheduler->started_workers];
      if (pthread_create(&worker->thread, NULL, help, worker) != 0)
         break;
      scheduler->started_workers++;
   }
   pthread_cond_broadcast(&scheduler->work_to_do);
}

bool
scheduler_run(struct scheduler *scheduler, scheduler_condition *until, const void *data)
{
   if (!scheduler->launch_count || (until && until(data)))
      return true;

   struct worker *first = &scheduler->workers[0];
   pthread_mutex_lock(&scheduler->lock);
   scheduler->until = until;
   scheduler->until_data = data;
   scheduler->paused = false;
   scheduler->epoch++;

   const unsigned held_groups = SIM_DSS_COUNT - util_bitcount(scheduler->free_dss);
   if (scheduler->waiting_groups > 1 || held_groups > first->group_count)
      wake_helpers(scheduler);

   while (scheduler->running_helpers || (!scheduler->paused && scheduler->launch_count)) {
      if (has_work(first))
         work(first);
      else
         pthread_cond_wait(&scheduler->helper_left, &scheduler->lock);
   }
   scheduler->paused = true;
   pthread_mutex_unlock(&scheduler->lock);
   return !scheduler->faulted;
}

static bool
brief_time_is_up(const void *data)
{
   struct scheduler *scheduler = *(struct scheduler *const *)data;
   return scheduler->brief_turns-- <= 0;
}

bool
scheduler_run_briefly(struct scheduler *scheduler)
{
   scheduler->brief_turns = BRIEF_TURNS;
   return scheduler_run(scheduler, brief_time_is_up, &scheduler);
}

const struct sim_fault *
scheduler_fault(const struct scheduler *scheduler)
{
   return &scheduler->fault;
}

struct eu_programs *
scheduler_programs(const struct scheduler *scheduler)
{
   return scheduler->shared.programs;
}

void
scheduler_end_batch(struct scheduler *scheduler)
{
   pthread_mutex_lock(&scheduler->lock);
   for (unsigned i = 0; i < scheduler->worker_count; i++) {
      struct worker *worker = &scheduler->workers[i];
      while (worker->group_count)
         eu_group_destroy(worker->groups[--worker->group_count]);
      eu_core_end_batch(&worker->core);
   }
   list_for_each_entry_safe(struct launch, launch, &scheduler->launches, link)
      free(launch);
   list_inithead(&scheduler->launches);

   scheduler->launch_count = 0;
   scheduler->waiting_groups = 0;
   scheduler->free_dss = BITFIELD_MASK(SIM_DSS_COUNT);
   scheduler->faulted = false;
   eu_programs_end_batch(scheduler->shared.programs);
   pthread_mutex_unlock(&scheduler->lock);
}

struct scheduler *
scheduler_create(void *context, const struct sim_options *options, struct memory *memory,
                 const struct eu_unit *units)
{
   const unsigned count = options->threads;
   struct scheduler *scheduler = rzalloc(context, struct scheduler);
   struct worker *workers = rzalloc_array(context, struct worker, count);
   struct eu_programs *programs = eu_programs_create(context, options, &memory->buffers);
   if (!scheduler || !workers || !programs)
      return NULL;

   *scheduler = (struct scheduler){
      .shared = {options, options->platform, memory, programs, units},
      .workers = workers,
      .worker_count = count,
      .started_workers = 1,
      .share = MIN2(SIM_DSS_COUNT / count, MAX_SHARE),
      .paused = true,
      .lock = PTHREAD_MUTEX_INITIALIZER,
      .work_to_do = PTHREAD_COND_INITIALIZER,
      .helper_left = PTHREAD_COND_INITIALIZER,
      .free_dss = BITFIELD_MASK(SIM_DSS_COUNT),
      .random = options->seed,
   };
   list_inithead(&scheduler->launches);

   uint64_t seeds = next_random(&scheduler->random);
   for (unsigned i = 0; i < count; i++) {
      workers[i].scheduler = scheduler;
      eu_core_init(&workers[i].core, &scheduler->shared, next_random(&seeds));
   }
   return scheduler;
}

void
scheduler_destroy(struct scheduler *scheduler)
{
   pthread_mutex_lock(&scheduler->lock);
   scheduler->quit = true;
   pthread_cond_broadcast(&scheduler->work_to_do);
   pthread_mutex_unlock(&scheduler->lock);

   for (unsigned i = 1; i < scheduler->started_workers; i++)
      pthread_join(scheduler->workers[i].thread, NULL);
   for (unsigned i = 0; i < scheduler->worker_count; i++)
      eu_core_finish(&scheduler->workers[i].core);
}
