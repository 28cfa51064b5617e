/* SPDX-License-Identifier: MIT */

#pragma once

#include "peer/peer.h"

#include "work.h"

struct peer_builder {
   struct builder base;
   struct peer *peer;
   bool timed; /* or run() returns 0, and the commands hold nothing but the call */
};

struct peer_builder peer_builder(struct peer *peer, bool timed);
