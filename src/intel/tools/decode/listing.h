/* SPDX-License-Identifier: MIT */

/* Every command that a dump's batch can reach, once each. */

#pragma once

#include "error_state.h"
#include "instruction.h"

#define MAX_LISTED_COMMANDS 2000000

/* How far before ACTHD the command whose header IPEHR holds is sought. */
#define MAX_COMMANDS_PASSED 16

struct entry {
   uint64_t address;
   struct instruction instruction;
   uint32_t buffer_rank; /* buffers are listed in the order that the batch enters them */
   uint32_t mark;        /* see grl_source_lines.h */
   uint32_t label;       /* from 1, if a jump leads here */
   bool is_call;         /* a jump into a secondary command buffer, which returns after it */
};

struct listing {
   const struct error_state *state;
   struct instruction_set *set;

   struct entry *entries; /* by buffer, then by address */
   uint32_t count;
   bool too_long;

   /* Where the streamer stood, or NULL. */
   const struct entry *active;

   /* 0 unless the batch sets them. */
   uint64_t general_base, instruction_base;

   uint32_t *buffer_ranks; /* for each of the state's buffers; 0 if it holds no command */
};

struct listing list_commands(const struct error_state *state, struct instruction_set *set);
void free_listing(struct listing *listing);

/* The command that covers an address, or NULL. */
const struct entry *find_entry(const struct listing *listing, uint64_t address);

/* The command that a jump leads to the start of, or NULL. */
const struct entry *jump_target(const struct listing *listing, const struct entry *jump);
