/* SPDX-License-Identifier: MIT */

#include "listing.h"

#include "base/fail.h"
#include "common/intel_gem.h"
#include "util/bitset.h"

/* A place from which to decode, and the source mark in force there. */
struct start {
   uint64_t address;
   uint32_t mark;
};

struct explorer {
   struct listing *listing;
   struct util_dynarray entries; /* struct entry */
   struct util_dynarray pending; /* struct start */
   BITSET_WORD **listed;         /* for each buffer, its dwords */
   uint32_t ranked_buffers;
};

static size_t
index_of(const struct error_state *state, const struct dump_buffer *buffer)
{
   return buffer - (const struct dump_buffer *)state->buffers.data;
}

static void
add_start(struct explorer *explorer, uint64_t address, uint32_t mark)
{
   *APPEND(&explorer->pending, struct start) = (struct start){address, mark};
}

/* Stops at a dword that is listed already, so that no dword is decoded twice. */
static struct instruction
claim_instruction(struct instruction_set *set, const struct dump_buffer *buffer,
                  BITSET_WORD *listed, uint32_t index)
{
   const uint32_t *dwords = &buffer->dwords[index];
   const uint32_t available = buffer->dword_count - index;

   /* A run of zeros is measured here, lest each jump into one scan it to its end. */
   const uint32_t wanted = *dwords ? decode_instruction(set, dwords, available).length : available;
   uint32_t length = 0;
   for (; length < wanted && !BITSET_TEST(listed, index + length); length++) {
      if (!*dwords && dwords[length])
         break;
      BITSET_SET(listed, index + length);
   }
   return decode_instruction(set, dwords, length);
}

/* Neither anv nor the runner ever moves these two. */
static void
note_bases(struct listing *listing, const struct instruction *command)
{
   if (field(command, "General State Base Address Modify Enable"))
      listing->general_base = field(command, "General State Base Address");
   if (field(command, "Instruction Base Address Modify Enable"))
      listing->instruction_base = field(command, "Instruction Base Address");
}

/* Lists commands up to the end of their straight run. */
static void
explore(struct explorer *explorer, struct start start)
{
   struct listing *listing = explorer->listing;
   const struct dump_buffer *buffer = find_buffer(listing->state, start.address);
   if (!buffer || (start.address - buffer->address) % 4)
      return;

   const size_t which = index_of(listing->state, buffer);
   if (!explorer->listed[which]) {
      explorer->listed[which] = ALLOCATE(BITSET_WORD, BITSET_WORDS(buffer->dword_count));
      listing->buffer_ranks[which] = ++explorer->ranked_buffers;
   }

   uint64_t last_stored = 0;
   uint32_t index = (start.address - buffer->address) / 4;
   while (index < buffer->dword_count && !BITSET_TEST(explorer->listed[which], index)) {
      if (listing->count == MAX_LISTED_COMMANDS) {
         listing->too_long = true;
         return;
      }

      const struct instruction instruction =
         claim_instruction(listing->set, buffer, explorer->listed[which], index);
      if (instruction.kind == INSTRUCTION_NOOP)
         start.mark = field(&instruction, "Identification Number");
      else if (instruction.kind == INSTRUCTION_STORE_IMMEDIATE)
         last_stored = intel_48b_address(field(&instruction, "Immediate Data"));
      else if (instruction.kind == INSTRUCTION_BASE_ADDRESS)
         note_bases(listing, &instruction);

      /* anv calls a secondary by storing the way back into its last jump. */
      const uint64_t address = buffer->address + index * 4ull;
      const bool is_call =
         instruction.kind == INSTRUCTION_JUMP && last_stored == address + instruction.length * 4ull;

      listing->count++;
      *APPEND(&explorer->entries, struct entry) = (struct entry){
         .address = address,
         .instruction = instruction,
         .buffer_rank = listing->buffer_ranks[which],
         .mark = start.mark,
         .is_call = is_call,
      };
      index += instruction.length;

      if (is_call)
         add_start(explorer, last_stored, start.mark);
      if (instruction.kind == INSTRUCTION_JUMP)
         add_start(explorer, jump_address(&instruction), start.mark);
      if (!falls_through(&instruction))
         return;
   }
}

static int
compare_entries(const void *a, const void *b)
{
   const struct entry *left = a, *right = b;
   if (left->buffer_rank != right->buffer_rank)
      return left->buffer_rank < right->buffer_rank ? -1 : 1;
   return (left->address > right->address) - (left->address < right->address);
}

static int
compare_to_range(const void *key, const void *element)
{
   const struct entry *place = key, *entry = element;
   const bool inside = place->buffer_rank == entry->buffer_rank &&
                       place->address - entry->address < entry->instruction.length * 4ull;
   return inside ? 0 : compare_entries(place, entry);
}

const struct entry *
find_entry(const struct listing *listing, uint64_t address)
{
   const struct dump_buffer *buffer = find_buffer(listing->state, address);
   if (!buffer || !listing->count)
      return NULL;

   const struct entry key = {
      .address = address,
      .buffer_rank = listing->buffer_ranks[index_of(listing->state, buffer)],
   };
   return bsearch(&key, listing->entries, listing->count, sizeof(key), compare_to_range);
}

const struct entry *
jump_target(const struct listing *listing, const struct entry *jump)
{
   if (jump->instruction.kind != INSTRUCTION_JUMP)
      return NULL;

   const uint64_t address = jump_address(&jump->instruction);
   const struct entry *target = find_entry(listing, address);
   return target && (target->address == address || !target->instruction.dwords[0]) ? target : NULL;
}

static void
place_labels(struct listing *listing)
{
   for (uint32_t i = 0; i < listing->count; i++) {
      const struct entry *target = jump_target(listing, &listing->entries[i]);
      if (target)
         listing->entries[target - listing->entries].label = 1;
   }

   uint32_t labels = 0;
   for (uint32_t i = 0; i < listing->count; i++) {
      if (listing->entries[i].label)
         listing->entries[i].label = ++labels;
   }
}

/* On hardware ACTHD may have passed the command whose header IPEHR holds. */
static const struct entry *
find_active(const struct listing *listing)
{
   const struct error_state *state = listing->state;
   const struct entry *at = find_entry(listing, state->active_head);
   const struct entry *entry = at ? at : find_entry(listing, state->active_head - 4);

   for (unsigned i = 0; entry && state->active_header && i <= MAX_COMMANDS_PASSED; i++) {
      if (entry->instruction.dwords[0] == state->active_header)
         return entry;
      entry = find_entry(listing, entry->address - 4);
   }
   return at;
}

struct listing
list_commands(const struct error_state *state, struct instruction_set *set)
{
   const size_t buffer_count = util_dynarray_num_elements(&state->buffers, struct dump_buffer);
   struct listing listing = {state, set, .buffer_ranks = ALLOCATE(uint32_t, buffer_count)};
   struct explorer explorer = {&listing, .listed = ALLOCATE(BITSET_WORD *, buffer_count)};

   /* The streamer's place comes last, in case the way there is not in the dump. */
   add_start(&explorer, state->active_head, 0);
   add_start(&explorer, state->batch_address, 0);
   while (explorer.pending.size)
      explore(&explorer, util_dynarray_pop(&explorer.pending, struct start));

   for (size_t i = 0; i < buffer_count; i++)
      free(explorer.listed[i]);
   free(explorer.listed);
   util_dynarray_fini(&explorer.pending);

   listing.entries = explorer.entries.data;
   if (listing.count)
      qsort(listing.entries, listing.count, sizeof(struct entry), compare_entries);
   place_labels(&listing);
   listing.active = find_active(&listing);
   return listing;
}

void
free_listing(struct listing *listing)
{
   free(listing->entries);
   free(listing->buffer_ranks);
}
