/* SPDX-License-Identifier: MIT */

#include "report.h"

#include <inttypes.h>

#include "launch.h"
#include "operands.h"
#include "verdict.h"

/* A new line, and spaces up to the column of operands. */
#define NEXT_LINE "\n                                          "

static void
print_jump(FILE *out, const struct listing *listing, const struct entry *jump)
{
   const uint64_t address = jump_address(&jump->instruction);
   const struct entry *target = jump_target(listing, jump);

   if (target)
      fprintf(out, " <L%u>", target->label);
   else if (find_entry(listing, address))
      fputs(", which is in the middle of a command", out);
   else if (!find_buffer(listing->state, address))
      fputs(", which is not in the dump", out);
}

static void
print_entry(FILE *out, const struct listing *listing, const struct entry *entry)
{
   fprintf(out, "%2s 0x%012" PRIx64 "  %-22s ", entry == listing->active ? "=>" : "",
           entry->address, instruction_name(&entry->instruction));

   if (entry->instruction.kind == INSTRUCTION_WALKER) {
      print_launch(out, listing, entry);
      fputs(NEXT_LINE, out);
   }
   print_operands(out, &entry->instruction, NEXT_LINE);
   if (entry->instruction.kind == INSTRUCTION_JUMP)
      print_jump(out, listing, entry);
   fputc('\n', out);
}

static void
print_commands(FILE *out, const struct listing *listing, const struct sources *sources)
{
   uint32_t mark = 0;

   for (uint32_t i = 0; i < listing->count; i++) {
      const struct entry *entry = &listing->entries[i];
      if (i == 0 || entry->buffer_rank != entry[-1].buffer_rank) {
         fprintf(out, "\nBuffer at 0x%" PRIx64 ":\n",
                 find_buffer(listing->state, entry->address)->address);
      }
      if (entry->label)
         fprintf(out, "L%u:\n", entry->label);

      if (entry->mark != mark && entry->mark) {
         fputs("   // ", out);
         print_source_line(out, sources, entry->mark);
         fputc('\n', out);
      } else if (entry->mark != mark) {
         fputs("   // end of the metakernel\n", out);
      }

      /* A mark has just been printed as its line. */
      const bool is_mark = entry->instruction.kind == INSTRUCTION_NOOP && (entry->mark || mark);
      if (!is_mark || entry == listing->active)
         print_entry(out, listing, entry);
      mark = entry->mark;

      const uint64_t next = entry->address + entry->instruction.length * 4ull;
      if (falls_through(&entry->instruction) && !find_buffer(listing->state, next))
         fputs("   The dump ends here, but the batch does not.\n", out);
   }
}

static void
print_notes(FILE *out, const struct listing *listing)
{
   const struct error_state *state = listing->state;

   if (state->notes & DUMP_DAMAGED)
      fputs("Note: the file is damaged or cut short. What could be read follows.\n", out);
   if (state->notes & DUMP_TOO_LARGE) {
      fprintf(out,
              "Note: part of the file is left out. The limits are %llu GiB of text, %u buffers, "
              "%u MiB for one and %u MiB for all.\n",
              MAX_DUMP_TEXT_B >> 30, MAX_DUMP_ENTRIES, MAX_DUMP_BUFFER_B >> 20,
              MAX_DUMP_MEMORY_B >> 20);
   }
   if (state->active_header && listing->active &&
       listing->active->instruction.dwords[0] != state->active_header) {
      fprintf(out,
              "Note: no command at ACTHD, or among the %u before, has the header in IPEHR. "
              "The streamer may stand elsewhere.\n",
              MAX_COMMANDS_PASSED);
   }
   if (listing->too_long)
      fprintf(out, "Note: only %u commands are listed.\n", MAX_LISTED_COMMANDS);
}

static void
print_report(FILE *out, const struct listing *listing, const struct sources *sources)
{
   const struct error_state *state = listing->state;
   const struct verdict verdict = reach_verdict(listing, sources);

   print_verdict(out, &verdict);
   print_notes(out, listing);

   fprintf(out, "\nDevice 0x%04x, engine %s, batch at 0x%" PRIx64 ", %u commands\n", state->pci_id,
           *state->engine ? state->engine : "unknown", state->batch_address, listing->count);
   if (state->active_head)
      fprintf(out, "   ACTHD = 0x%" PRIx64 ", IPEHR = 0x%08x\n", state->active_head,
              state->active_header);
   for (unsigned i = 0; i < ARRAY_SIZE(state->gpr); i++) {
      if (state->gpr[i])
         fprintf(out, "   REG%u = 0x%" PRIx64 "\n", i, state->gpr[i]);
   }
   print_commands(out, listing, sources);
}

struct dump {
   struct error_state state;
   struct instruction_set set;
   struct listing listing;
};

/* Returns NULL, or why there is no listing. Close the dump either way. */
static const char *
open_dump(struct dump *dump, gzFile file)
{
   *dump = (struct dump){0};

   const char *error = read_error_state(file, &dump->state);
   if (error)
      return error;

   const struct error_state *state = &dump->state;
   uint32_t pci_id = state->pci_id;
   error = find_known_device(&pci_id, state->ip_version);
   if (error)
      return error;
   if (!state->batch_address && !state->memory_listed)
      return "the dump holds no batch: it is cut short, or the kernel captured none";

   open_instruction_set(&dump->set, pci_id, state->engine);
   dump->listing = list_commands(state, &dump->set);
   if (!dump->listing.count && (!state->memory_listed || (state->notes & DUMP_DAMAGED)))
      return "the batch's content is missing: the dump is damaged or cut short";
   return NULL;
}

static void
close_dump(struct dump *dump)
{
   free_listing(&dump->listing);
   close_instruction_set(&dump->set);
   free_error_state(&dump->state);
}

const char *
decode_error_state(FILE *out, gzFile file, const struct sources *sources)
{
   struct dump dump;
   const char *error = open_dump(&dump, file);

   if (!error)
      print_report(out, &dump.listing, sources);
   close_dump(&dump);
   return error;
}

const char *
decode_error_state_json(json_object **out, gzFile file, const struct sources *sources)
{
   struct dump dump;
   const char *error = open_dump(&dump, file);

   if (!error) {
      const struct verdict verdict = reach_verdict(&dump.listing, sources);
      *out = verdict_json(&verdict);
   }
   close_dump(&dump);
   return error;
}
