/* SPDX-License-Identifier: MIT */

#include "l1.h"

#include "util/u_math.h"

static void
empty(struct l1 *l1)
{
   l1->life++;
   l1->line_count = 0;
}

void
l1_follow_flushes(struct l1 *l1, uint32_t flushes)
{
   if (l1->flushes != flushes)
      empty(l1);
   l1->flushes = flushes;
}

void
l1_evict(struct l1 *l1, struct sim_counters *counters)
{
   counters->l1_evicted_lines += l1->line_count;
   empty(l1);
}

static bool
is_in_use(const struct l1 *l1, const struct l1_line *line)
{
   return line->life == l1->life && line->dwords;
}

/* Finds the line, or makes room for it. The hash keeps arrays that lie 2^n bytes apart from
 * meeting in one set.
 */
static struct l1_line *
use_line(struct l1 *l1, uint64_t number)
{
   const size_t set_count = ARRAY_SIZE(l1->sets);
   struct l1_line *set = l1->sets[(number + number / set_count * 37) % set_count];
   unsigned way = 0;
   while (way < L1_WAYS - 1 && set[way].number != number && is_in_use(l1, &set[way]))
      way++;

   struct l1_line line = set[way];
   l1->line_count += !is_in_use(l1, &line);
   if (!is_in_use(l1, &line) || line.number != number)
      line = (struct l1_line){number, l1->life};
   for (; way > 0; way--)
      set[way] = set[way - 1];
   set[0] = line;
   return set;
}

static uint16_t
dwords_in_line(uint64_t address, uint64_t end)
{
   const unsigned end_B = MIN2(end - address + address % LINE_B, LINE_B);
   return BITFIELD_MASK(DIV_ROUND_UP(end_B, 4)) & ~BITFIELD_MASK(address % LINE_B / 4);
}

void
l1_load(struct l1 *l1, uint64_t address, uint32_t size_B, struct sim_counters *counters)
{
   for (uint64_t at = address; at < address + size_B; at = align64(at + 1, LINE_B)) {
      struct l1_line *line = use_line(l1, at / LINE_B);
      if (dwords_in_line(at, address + size_B) & ~line->dwords) {
         counters->l1_misses++;
         counters->l3_B += LINE_B;
         line->dwords = UINT16_MAX;
      }
   }
}

/* A store fetches nothing. Its line is charged now for the write-back that must come. */
void
l1_store(struct l1 *l1, uint64_t address, uint32_t size_B, struct sim_counters *counters)
{
   for (uint64_t at = address; at < address + size_B; at = align64(at + 1, LINE_B)) {
      struct l1_line *line = use_line(l1, at / LINE_B);
      counters->l3_B += line->dirty ? 0 : LINE_B;
      line->dwords |= dwords_in_line(at, address + size_B);
      line->dirty = true;
   }
}
