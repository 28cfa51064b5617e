/* SPDX-License-Identifier: MIT */

/* Bindless thread dispatch: rays wait for shaders, and are gathered into threads. */

#pragma once

#include "eu/message.h"

#define BTD_MAX_LANES 16

/* What the lanes of one message ask for. */
struct btd_calls {
   uint64_t globals;
   unsigned count;
   struct btd_call {
      uint64_t record; /* the address of a BINDLESS_SHADER_RECORD */
      uint16_t stack_id;
   } call[BTD_MAX_LANES];
};

bool btd_has_shader(struct eu_thread *thread, uint64_t record);

/* Starts a thread for each record. The call stack handler stands in for an empty one. */
void btd_dispatch(struct eu_thread *parent, struct btd_calls *calls);
