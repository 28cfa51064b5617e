/* SPDX-License-Identifier: MIT */

#include "listing.h"

#include <stdio.h>

#include "base/fault.h"
#include "compiler/brw_disasm.h"
#include "compiler/brw_eu.h"

#define INSTRUCTIONS_BEFORE 5
#define INSTRUCTIONS_AFTER  2

/* Reads a kernel's lines by rising offset. */
struct line_reader {
   const char *rest;
   const char *place; /* ends at a newline */
};

static struct line_reader
read_lines(const char *lines)
{
   return (struct line_reader){lines ? lines : "", ""};
}

/* Returns the length of the instruction's place, which is 0 if it has none. */
static int
advance_to(struct line_reader *reader, uint32_t offset)
{
   char *end;
   while (strtoul(reader->rest, &end, 10) <= offset && *end == ' ') {
      reader->place = end + 1;
      reader->rest = reader->place + strcspn(reader->place, "\n");
   }
   return (int)strcspn(reader->place, "\n");
}

void
eu_print_place(struct sim_fault *fault, const char *lines, uint32_t offset)
{
   struct line_reader reader = read_lines(lines);
   const int length = advance_to(&reader, offset);
   fault_print(fault, "+0x%x%s%.*s", offset, length ? ", " : "", length, reader.place);
}

/* On one line, without the padding. */
static void
disassemble(FILE *out, const struct brw_isa_info *isa, const struct eu_program *program,
            const struct eu_extent *extent)
{
   char text[512] = "";
   FILE *stream = extent->is_known ? fmemopen(text, sizeof(text) - 1, "w") : NULL;
   if (stream) {
      const char *code = (const char *)program->code + extent->offset;
      brw_disassemble(isa, code, 0, (int)(extent[1].offset - extent->offset), NULL, stream);
      fclose(stream);
   }

   char *rest;
   for (char *word = strtok_r(text, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
      fprintf(out, " %s", word);
   fputs(stream ? "\n" : " (not disassembled)\n", out);
}

void
eu_list_neighbours(struct sim_fault *fault, const struct brw_isa_info *isa,
                   const struct eu_program *program, const char *lines)
{
   FILE *out = fmemopen(fault->listing, sizeof(fault->listing) - 1, "w");
   if (!out)
      return;

   unsigned index = 0;
   while (program->extents[index].offset < fault->instruction_offset)
      index++;

   struct line_reader reader = read_lines(lines);
   const char *last_place = NULL;
   for (unsigned i = index - MIN2(index, INSTRUCTIONS_BEFORE);
        i <= index + INSTRUCTIONS_AFTER && i < program->instruction_count; i++) {
      const struct eu_extent *extent = &program->extents[i];
      const int length = advance_to(&reader, extent->offset);
      if (length && reader.place != last_place)
         fprintf(out, "   // %.*s\n", length, reader.place);
      last_place = reader.place;

      fprintf(out, "%s +0x%04x ", i == index ? "=>" : "  ", extent->offset);
      disassemble(out, isa, program, extent);
   }
   fclose(out);
}

static int
most_first(const void *first, const void *second)
{
   const struct sim_line_count *a = first, *b = second;
   return a->instructions != b->instructions ? a->instructions < b->instructions ? 1 : -1
                                             : strcmp(a->line, b->line);
}

struct sim_line_count *
eu_count_lines(const struct eu_program *program, const char *lines)
{
   const unsigned instruction_count = program ? program->instruction_count : 0;
   struct sim_line_count *counts = calloc(instruction_count + 1, sizeof(*counts));
   struct line_reader reader = read_lines(lines);
   unsigned line_count = 0;
   uint64_t runs = 0;

   for (unsigned i = 0; i < instruction_count && counts; i++) {
      const struct eu_extent *extent = &program->extents[i];
      runs = extent->starts_block ? extent->runs : runs;
      if (!runs)
         continue;

      char line[sizeof(counts->line)] = "(no line)";
      if (advance_to(&reader, extent->offset))
         snprintf(line, sizeof(line), "%.*s", (int)strcspn(reader.place, " \n"), reader.place);

      struct sim_line_count *count = counts;
      while (count->instructions && strcmp(count->line, line) != 0)
         count++;
      line_count += !count->instructions;
      memcpy(count->line, line, sizeof(line));
      count->instructions += runs;
   }
   if (counts)
      qsort(counts, line_count, sizeof(*counts), most_first);
   return counts;
}
