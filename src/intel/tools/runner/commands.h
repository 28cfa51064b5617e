/* SPDX-License-Identifier: MIT */

/* The commands that anv emits round those of GRL, once for each generation. */

#pragma once

#include "grl_driver.h"
#include "sim_platform.h"

#define RUNNER_JUMP_DWORDS 3

struct runner_commands {
   /* Readies the pipeline. Returns the room that it leaves for CFE_STATE, or NULL. */
   uint32_t *(*begin)(struct grl_batch *batch);
   void (*dispatch)(struct grl_batch *batch, const struct grl_dispatch *dispatch,
                    uint64_t code_address);
   void (*flush)(struct grl_batch *batch, enum grl_flush flush);
   void (*end)(struct grl_batch *batch);

   void (*pack_jump)(uint32_t *dwords, uint64_t address);

   /* The last is the field for the scratch surface, or 0. */
   void (*pack_cfe_state)(uint32_t *dwords, const struct sim_platform *platform,
                          uint32_t scratch_space);
};

extern const struct runner_commands gfx125_runner_commands, gfx20_runner_commands,
   gfx30_runner_commands;
