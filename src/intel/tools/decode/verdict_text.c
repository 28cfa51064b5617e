/* SPDX-License-Identifier: MIT */

#include <inttypes.h>

#include "launch.h"
#include "operands.h"
#include "verdict.h"

/* "   ROLE: what it is, at its address", then its line. Nothing if there is no entry. */
static void
print_place(FILE *out, const struct verdict *verdict, const char *role, const struct entry *entry)
{
   if (!entry)
      return;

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

static void
print_writer(FILE *out, const struct verdict *verdict)
{
   const struct entry *walker = verdict->wait.writer, *wait = verdict->listing->active;
   const struct instruction *command = &walker->instruction;
   const uint64_t offset_B = verdict->wait.address - field(command, "Destination Address");
   const uint32_t value = field(command, "Immediate Data") >> (8 * offset_B);

   print_place(out, verdict, "the dispatch that should have written it", walker);
   if (field(command, "Operation") != POST_SYNC_WRITE)
      fputs("   Its post-sync writes a timestamp.\n", out);
   else if (!wait_is_over(&wait->instruction, value))
      fprintf(out, "   Its post-sync writes 0x%x, which does not end the wait.\n", value);
   else if (walker > wait)
      fputs("   Its post-sync would end the wait, but it comes after the wait.\n", out);
   else
      fprintf(out,
              "   Its post-sync of 0x%x would end the wait: it was %s, has not finished, or "
              "its write was overwritten.\n",
              value, field(command, "Predicate Enable") ? "predicated off" : "jumped over");
}

static void
print_missing_writer(FILE *out, const struct verdict *verdict)
{
   const struct entry *last = verdict->wait.last_dispatch;

   fprintf(out, "   No dispatch %s has a post-sync to the dword.\n",
           verdict->wait.stored_before_wait ? "between that write and the wait" : "in this batch");
   print_place(out, verdict, "the last dispatch before the wait", last);
   if (last && field(&last->instruction, "Operation")) {
      fputs("   Its post-sync goes to ", out);
      print_address(out, verdict->listing->state, field(&last->instruction, "Destination Address"));
      fputs(".\n", out);
   }
   print_place(out, verdict, "the last with a pointer near it", verdict->wait.pointing_dispatch);
}

static void
print_wait(FILE *out, const struct verdict *verdict)
{
   const struct entry *entry = verdict->listing->active;
   const struct wait_verdict *wait = &verdict->wait;

   fputs("Hang: the streamer waits until the dword at ", out);
   print_address(out, verdict->listing->state, wait->address);
   fprintf(out, " %s 0x%x", wait_operator(&entry->instruction), wait->wanted);
   if (wait->has_found)
      fprintf(out, ", and it is 0x%x.\n", wait->found);
   else
      fputs("; its value is not in the dump.\n", out);

   print_place(out, verdict, "the wait", entry);
   if (wait->has_found && wait_is_over(&entry->instruction, wait->found)) {
      fputs("   That value ends the wait. Either the streamer was only passing, or the write "
            "stayed in a cache: try GRL_DEBUG=safe-waits.\n",
            out);
   }

   print_place(out, verdict, "the streamer's own write", wait->store);
   if (wait->writer)
      print_writer(out, verdict);
   else
      print_missing_writer(out, verdict);
}

static void
print_stall(FILE *out, const struct verdict *verdict)
{
   fputs("Hang: the streamer waits for kernels that do not finish.\n", out);
   print_place(out, verdict, "the stall", verdict->listing->active);
   for (unsigned i = 0; i < verdict->unfinished.count; i++)
      print_place(out, verdict, "a dispatch since the last stall", verdict->unfinished.entries[i]);
}

static void
print_loops(FILE *out, const struct verdict *verdict)
{
   for (unsigned i = 0; i < verdict->loops.count; i++) {
      const struct entry *jump = verdict->loops.entries[i];
      char role[64];
      snprintf(role, sizeof(role), "in the loop from L%u to the jump",
               jump_target(verdict->listing, jump)->label);
      print_place(out, verdict, role, jump);
   }
}

static void
print_fault(FILE *out, const struct verdict *verdict)
{
   fprintf(out, "Fault: %s\n", verdict->listing->state->fault);
   if (verdict->faulting_dispatch)
      print_place(out, verdict, "the dispatch", verdict->faulting_dispatch);
   else
      print_place(out, verdict, "the streamer", verdict->listing->active);
}

static void
print_other_hang(FILE *out, const struct verdict *verdict, const char *description)
{
   fprintf(out, "Hang: the streamer %s.\n", description);
   print_loops(out, verdict);
   print_place(out, verdict, "the streamer", verdict->listing->active);
}

static void
print_absent_place(FILE *out, const struct listing *listing)
{
   const struct error_state *state = listing->state;

   fprintf(out, "Hang: the streamer's place, 0x%" PRIx64 ", is not in the dump.\n",
           state->active_head);
   if (!state->buffers.size)
      fputs("   The kernel captured no memory.\n", out);
   if (state->active_head) {
      fprintf(out, "   Engine %s has ACTHD 0x%" PRIx64 " and IPEHR 0x%08x, which is %s.\n",
              state->engine, state->active_head, state->active_header,
              header_name(listing->set, state->active_header));
   }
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
print_verdict(FILE *out, const struct verdict *verdict)
{
   switch (verdict->kind) {
   case VERDICT_FINISHED:
      fputs("No hang: the batch ran to its end.\n", out);
      break;
   case VERDICT_FAULT:
      print_fault(out, verdict);
      break;
   case VERDICT_NOT_IN_DUMP:
      print_absent_place(out, verdict->listing);
      break;
   case VERDICT_WAIT:
      print_wait(out, verdict);
      print_loops(out, verdict);
      break;
   case VERDICT_STALL:
      print_stall(out, verdict);
      print_loops(out, verdict);
      break;
   case VERDICT_ENDLESS_LOOP:
      print_other_hang(out, verdict, "never leaves a loop");
      break;
   case VERDICT_LOOP:
      print_other_hang(out, verdict, "is in a loop, which may be endless");
      break;
   case VERDICT_UNEXPLAINED:
      print_other_hang(out, verdict, "is neither waiting nor in a loop");
      break;
   }

   if (*verdict->listing->state->reason)
      fprintf(out, "The kernel's reason: %s\n", verdict->listing->state->reason);
   if (verdict->listing->count && !has_marks(verdict->listing))
      fputs("Note: for the lines of the .grl source, run again with GRL_DEBUG=lines.\n", out);
}
