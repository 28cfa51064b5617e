/* SPDX-License-Identifier: MIT */

#include <inttypes.h>

#include "common/intel_gem.h"
#include "launch.h"
#include "operands.h"
#include "report.h"

/* Of each kind of suspect. */
#define MAX_SUSPECTS 8

/* How far past a kernel's pointer argument a word may lie, to count as its own. */
#define POINTER_REACH_B 4096

struct verdict {
   FILE *out;
   const struct listing *listing;
   const struct sources *sources;
};

/* "   ROLE: what it is, at its address", then its line. */
static void
print_place(const struct verdict *verdict, const char *role, const struct entry *entry)
{
   FILE *out = verdict->out;

   fprintf(out, "   %s at 0x%" PRIx64 ": ", role, entry->address);
   if (entry->instruction.kind == INSTRUCTION_WALKER)
      print_launch(out, verdict->listing, entry);
   else
      fputs(instruction_name(&entry->instruction), out);

   if (entry->mark) {
      fputs("\n      ", out);
      print_source_line(out, verdict->sources, entry->mark);
   }
   fputc('\n', out);
}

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

static void
explain_post_sync(const struct verdict *verdict, const struct entry *walker, uint64_t address)
{
   const struct instruction *command = &walker->instruction,
                            *wait = &verdict->listing->active->instruction;
   const uint64_t offset_B = address - field(command, "Destination Address");
   const uint32_t value = field(command, "Immediate Data") >> (8 * offset_B);
   FILE *out = verdict->out;

   print_place(verdict, "the dispatch that should have written it", walker);
   if (field(command, "Operation") != POST_SYNC_WRITE)
      fputs("   Its post-sync writes a timestamp.\n", out);
   else if (!wait_is_over(wait, value))
      fprintf(out, "   Its post-sync writes 0x%x, which does not end the wait.\n", value);
   else if (walker > verdict->listing->active)
      fputs("   Its post-sync would end the wait, but it comes after the wait.\n", out);
   else
      fprintf(out,
              "   Its post-sync of 0x%x would end the wait: it was %s, has not finished, or "
              "its write was overwritten.\n",
              value, field(command, "Predicate Enable") ? "predicated off" : "jumped over");
}

/* Who may have been meant to write the address, when no post-sync does. */
static void
explain_missing_post_sync(const struct verdict *verdict, uint64_t address)
{
   const struct listing *listing = verdict->listing;
   const struct entry *last = NULL, *pointing = NULL;

   for (const struct entry *entry = listing->active; entry > listing->entries && !pointing;) {
      if ((--entry)->instruction.kind != INSTRUCTION_WALKER)
         continue;
      last = last ? last : entry;
      pointing = points_near(listing, entry, address) ? entry : NULL;
   }

   if (last)
      print_place(verdict, "the last dispatch before the wait", last);
   if (last && field(&last->instruction, "Operation")) {
      fputs("   Its post-sync goes to ", verdict->out);
      print_address(verdict->out, listing->state, field(&last->instruction, "Destination Address"));
      fputs(".\n", verdict->out);
   }
   if (pointing && pointing != last)
      print_place(verdict, "the last with a pointer near it", pointing);
}

static void
explain_writers(const struct verdict *verdict, uint64_t address)
{
   const struct listing *listing = verdict->listing;
   const struct entry *walker = find_writer(listing, is_post_sync_to, address);
   const struct entry *store = find_writer(listing, is_store_to, address);

   if (store)
      print_place(verdict, "the streamer's own write", store);

   /* Metakernels use one dword for many waits, and clear it before each. */
   const bool cleared = store && store < listing->active;
   if (walker && (!cleared || (store < walker && walker < listing->active))) {
      explain_post_sync(verdict, walker, address);
   } else {
      fprintf(verdict->out, "   No dispatch %s has a post-sync to the dword.\n",
              cleared ? "between that write and the wait" : "in this batch");
      explain_missing_post_sync(verdict, address);
   }
}

static void
explain_wait(const struct verdict *verdict)
{
   const struct entry *entry = verdict->listing->active;
   const struct instruction *wait = &entry->instruction;
   const uint64_t address = field(wait, "Semaphore Address");
   const void *bytes = find_bytes(verdict->listing->state, address, sizeof(uint32_t));
   uint32_t found = 0;
   FILE *out = verdict->out;

   fputs("Hang: the streamer waits until the dword at ", out);
   print_address(out, verdict->listing->state, address);
   fprintf(out, " %s 0x%" PRIx64, wait_operator(wait), field(wait, "Semaphore Data Dword"));
   if (bytes) {
      memcpy(&found, bytes, sizeof(found));
      fprintf(out, ", and it is 0x%x.\n", found);
   } else {
      fputs("; its value is not in the dump.\n", out);
   }

   print_place(verdict, "the wait", entry);
   if (bytes && wait_is_over(wait, found)) {
      fputs("   That value ends the wait. Either the streamer was only passing, or the write "
            "stayed in a cache: try GRL_DEBUG=safe-waits.\n",
            out);
   }
   explain_writers(verdict, address);
}

static bool
is_stall(const struct entry *entry)
{
   return entry->instruction.kind == INSTRUCTION_PIPE_CONTROL &&
          field(&entry->instruction, "Command Streamer Stall Enable");
}

static void
explain_stall(const struct verdict *verdict)
{
   const struct listing *listing = verdict->listing;
   unsigned suspects = 0;

   fputs("Hang: the streamer waits for kernels that do not finish.\n", verdict->out);
   print_place(verdict, "the stall", listing->active);
   for (const struct entry *entry = listing->active;
        entry > listing->entries && !is_stall(entry - 1) && suspects < MAX_SUSPECTS;) {
      if ((--entry)->instruction.kind == INSTRUCTION_WALKER) {
         print_place(verdict, "a dispatch since the last stall", entry);
         suspects++;
      }
   }
}

/* The next jump from here on that leads back to the streamer's place or before it. */
static const struct entry *
find_loop(const struct listing *listing, const struct entry *from)
{
   for (const struct entry *jump = from; jump < listing->entries + listing->count; jump++) {
      const struct entry *target = jump_target(listing, jump);
      const bool returns = target && target > listing->entries && target[-1].is_call;
      if (target && target <= listing->active && !returns)
         return jump;
   }
   return NULL;
}

/* Innermost first. */
static void
explain_loops(const struct verdict *verdict)
{
   const struct entry *jump = find_loop(verdict->listing, verdict->listing->active);

   for (unsigned i = 0; jump && i < MAX_SUSPECTS; i++) {
      char role[64];
      snprintf(role, sizeof(role), "in the loop from L%u to the jump",
               jump_target(verdict->listing, jump)->label);
      print_place(verdict, role, jump);
      jump = find_loop(verdict->listing, jump + 1);
   }
}

static void
explain_model_fault(const struct verdict *verdict)
{
   const struct listing *listing = verdict->listing;
   const struct entry *walker = find_entry(listing, listing->state->faulting_walker);

   fprintf(verdict->out, "Fault: %s\n", listing->state->fault);
   if (walker)
      print_place(verdict, "the dispatch", walker);
   else if (listing->active)
      print_place(verdict, "the streamer", listing->active);
}

static bool
has_marks(const struct listing *listing)
{
   for (uint32_t i = 0; i < listing->count; i++) {
      if (listing->entries[i].mark)
         return true;
   }
   return false;
}

void
print_verdict(FILE *out, const struct listing *listing, const struct sources *sources)
{
   const struct verdict verdict = {out, listing, sources};
   const struct error_state *state = listing->state;
   const struct entry *active = listing->active;

   /* The model tells why it stopped. Of hardware, only the streamer's place does. */
   enum stop stop = state->stop;
   if (stop == STOP_UNKNOWN && active && active->instruction.kind == INSTRUCTION_WAIT)
      stop = STOP_WAITING;

   if (stop == STOP_FINISHED) {
      fputs("No hang: the batch ran to its end.\n", out);
   } else if (stop == STOP_FAULT) {
      explain_model_fault(&verdict);
   } else if (!active) {
      fprintf(out, "Hang: the streamer's place, 0x%" PRIx64 ", is not in the dump.\n",
              state->active_head);
   } else if (stop == STOP_WAITING && active->instruction.kind == INSTRUCTION_WAIT) {
      explain_wait(&verdict);
      explain_loops(&verdict);
   } else if (stop == STOP_UNKNOWN && is_stall(active)) {
      explain_stall(&verdict);
      explain_loops(&verdict);
   } else {
      fputs(stop == STOP_LOOPING ? "Hang: the streamer never leaves a loop.\n"
            : find_loop(listing, active)
               ? "Hang: the streamer is in a loop, which may be endless.\n"
               : "Hang: the streamer is neither waiting nor in a loop.\n",
            out);
      explain_loops(&verdict);
      print_place(&verdict, "the streamer", active);
   }

   if (!has_marks(listing))
      fputs("Note: for the lines of the .grl source, run again with GRL_DEBUG=lines.\n", out);
}
