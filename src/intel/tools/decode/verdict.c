/* SPDX-License-Identifier: MIT */

#include "verdict.h"

#include "common/intel_gem.h"
#include "launch.h"

/* How far past a kernel's pointer argument a word may lie, to count as its own. */
#define POINTER_REACH_B 4096

static bool
is_post_sync_to(const struct entry *entry, uint64_t address)
{
   return entry->instruction.kind == INSTRUCTION_WALKER &&
          field(&entry->instruction, "Operation") &&
          address - field(&entry->instruction, "Destination Address") < sizeof(uint64_t);
}

static bool
is_store_to(const struct entry *entry, uint64_t address)
{
   const struct instruction *command = &entry->instruction;

   switch (command->kind) {
   case INSTRUCTION_STORE_IMMEDIATE:
      return address - field(command, "Address") < (command->length > 4 ? 8 : 4);
   case INSTRUCTION_PIPE_CONTROL:
      return field(command, "Post Sync Operation") && address - field(command, "Address") < 8;
   case INSTRUCTION_STORE_REGISTER:
   case INSTRUCTION_ATOMIC:
      return address == field(command, "Memory Address");
   case INSTRUCTION_COPY:
      return address == field(command, "Destination Memory Address");
   default:
      return false;
   }
}

static bool
points_near(const struct listing *listing, const struct entry *walker, uint64_t address)
{
   const struct launch launch = describe_launch(listing, walker);
   for (unsigned i = 0; i < launch.argument_count; i++) {
      if (launch.arguments[i] && address - intel_48b_address(launch.arguments[i]) < POINTER_REACH_B)
         return true;
   }
   return false;
}

/* The nearest before the wait; failing that the last after it, which a loop may have run. */
static const struct entry *
find_writer(const struct listing *listing, bool (*writes)(const struct entry *, uint64_t),
            uint64_t address)
{
   const uint32_t wait = listing->active - listing->entries;
   for (uint32_t back = 1; back < listing->count; back++) {
      const struct entry *entry =
         &listing->entries[(wait + listing->count - back) % listing->count];
      if (writes(entry, address))
         return entry;
   }
   return NULL;
}

/* Who may have been meant to write the dword, when no post-sync does. */
static void
find_other_dispatches(const struct listing *listing, struct wait_verdict *wait)
{
   for (const struct entry *entry = listing->active; entry > listing->entries;) {
      if ((--entry)->instruction.kind != INSTRUCTION_WALKER)
         continue;
      if (!wait->last_dispatch)
         wait->last_dispatch = entry;
      if (points_near(listing, entry, wait->address)) {
         wait->pointing_dispatch = entry == wait->last_dispatch ? NULL : entry;
         return;
      }
   }
}

static struct wait_verdict
examine_wait(const struct listing *listing)
{
   const struct entry *active = listing->active;
   struct wait_verdict wait = {
      .address = field(&active->instruction, "Semaphore Address"),
      .wanted = field(&active->instruction, "Semaphore Data Dword"),
   };

   const void *bytes = find_bytes(listing->state, wait.address, sizeof(wait.found));
   wait.has_found = bytes;
   if (bytes)
      memcpy(&wait.found, bytes, sizeof(wait.found));

   /* Metakernels use one dword for many waits, and clear it before each. */
   wait.store = find_writer(listing, is_store_to, wait.address);
   wait.stored_before_wait = wait.store && wait.store < active;

   const struct entry *walker = find_writer(listing, is_post_sync_to, wait.address);
   if (walker && (!wait.stored_before_wait || (wait.store < walker && walker < active)))
      wait.writer = walker;
   else
      find_other_dispatches(listing, &wait);
   return wait;
}

static bool
is_stall(const struct entry *entry)
{
   return entry->instruction.kind == INSTRUCTION_PIPE_CONTROL &&
          field(&entry->instruction, "Command Streamer Stall Enable");
}

static struct suspects
find_unfinished(const struct listing *listing)
{
   struct suspects walkers = {0};

   for (const struct entry *entry = listing->active;
        entry > listing->entries && !is_stall(entry - 1) && walkers.count < MAX_SUSPECTS;) {
      if ((--entry)->instruction.kind == INSTRUCTION_WALKER)
         walkers.entries[walkers.count++] = entry;
   }
   return walkers;
}

/* The jumps after the streamer's place that lead back to it, or before it. */
static struct suspects
find_loops(const struct listing *listing)
{
   struct suspects jumps = {0};

   for (const struct entry *jump = listing->active;
        jump < listing->entries + listing->count && jumps.count < MAX_SUSPECTS; jump++) {
      const struct entry *target = jump_target(listing, jump);
      const bool returns = target && target > listing->entries && target[-1].is_call;
      if (target && target <= listing->active && !returns)
         jumps.entries[jumps.count++] = jump;
   }
   return jumps;
}

/* The model tells why it stopped. Of hardware, only the streamer's place does. */
static void
examine_hang(struct verdict *verdict)
{
   const struct listing *listing = verdict->listing;
   const enum stop stop = listing->state->stop;

   verdict->loops = find_loops(listing);
   if (stop != STOP_LOOPING && listing->active->instruction.kind == INSTRUCTION_WAIT) {
      verdict->kind = VERDICT_WAIT;
      verdict->wait = examine_wait(listing);
   } else if (stop == STOP_UNKNOWN && is_stall(listing->active)) {
      verdict->kind = VERDICT_STALL;
      verdict->unfinished = find_unfinished(listing);
   } else if (stop == STOP_LOOPING) {
      verdict->kind = VERDICT_ENDLESS_LOOP;
   } else {
      verdict->kind = verdict->loops.count ? VERDICT_LOOP : VERDICT_UNEXPLAINED;
   }
}

struct verdict
reach_verdict(const struct listing *listing, const struct sources *sources)
{
   struct verdict verdict = {listing, sources};

   if (listing->state->stop == STOP_FINISHED) {
      verdict.kind = VERDICT_FINISHED;
   } else if (listing->state->stop == STOP_FAULT) {
      verdict.kind = VERDICT_FAULT;
      verdict.faulting_dispatch = find_entry(listing, listing->state->faulting_walker);
   } else if (!listing->active) {
      verdict.kind = VERDICT_NOT_IN_DUMP;
   } else {
      examine_hang(&verdict);
   }
   return verdict;
}
