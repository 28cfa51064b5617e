/* SPDX-License-Identifier: MIT */

#include "caches.h"

void
caches_init(struct caches *caches)
{
   caches->first_tag = caches->next_tag = 1;
}

uint16_t
caches_add_writer(struct caches *caches, const struct writer *writer)
{
   if (caches->next_tag == TAG_COUNT - 1)
      return 0;
   caches->writers[caches->next_tag] = *writer;
   return caches->next_tag++;
}

static enum cache_level
level_of(const struct caches *caches, uint16_t tag)
{
   const unsigned index = tag & ~TAG_ATOMIC;
   if (index < caches->first_tag)
      return CACHE_MEMORY;

   const struct writer *writer = &caches->writers[index];
   const enum cache_level at_once = (tag & TAG_ATOMIC) || writer->fenced ? CACHE_L3 : CACHE_L1;
   return writer->ended ? MAX2(writer->level, at_once) : at_once;
}

static void
update(struct caches *caches)
{
   while (caches->first_tag < caches->next_tag &&
          level_of(caches, caches->first_tag) == CACHE_MEMORY)
      caches->first_tag++;

   caches->stale = false;
   for (uint16_t tag = caches->first_tag; tag < caches->next_tag; tag++)
      caches->stale |= caches_hide_from_kernel(caches, tag, TAG_COUNT) != NULL;
}

void
caches_flush(struct caches *caches, enum cache_level level)
{
   for (unsigned tag = caches->first_tag; tag < caches->next_tag; tag++) {
      struct writer *writer = &caches->writers[tag];
      writer->level = MAX2(writer->level, level);
   }
   update(caches);
}

void
caches_flush_all(struct caches *caches, struct buffers *buffers)
{
   caches->first_tag = caches->next_tag;
   caches->stale = false;
   if (caches->next_tag > TAG_COUNT / 2) {
      buffers_clear_tags(buffers);
      caches_init(caches);
   }
}

static void
note_wait(struct caches *caches, bool for_all, uint64_t post_sync_address)
{
   for (unsigned tag = caches->first_tag; tag < caches->next_tag; tag++) {
      struct writer *writer = &caches->writers[tag];
      if (writer->ended && !writer->first_reader &&
          (for_all || writer->post_sync_address == post_sync_address))
         writer->first_reader = caches->next_tag;
   }
   update(caches);
}

void
caches_note_stall(struct caches *caches)
{
   note_wait(caches, true, 0);
}

void
caches_note_semaphore(struct caches *caches, uint64_t address)
{
   note_wait(caches, false, address);
}

const struct sim_kernel *
caches_hide_from_kernel(const struct caches *caches, uint16_t tag, uint16_t reader_tag)
{
   if (level_of(caches, tag) >= CACHE_L3)
      return NULL;

   /* Walkers that nothing orders race; the shuffled order is there to show that. */
   const struct writer *writer = &caches->writers[tag];
   return writer->first_reader && reader_tag >= writer->first_reader ? writer->kernel : NULL;
}

const struct sim_kernel *
caches_hide_from_streamer(const struct caches *caches, uint16_t tag, enum cache_level needed)
{
   return level_of(caches, tag) < needed ? caches->writers[tag & ~TAG_ATOMIC].kernel : NULL;
}
