/* SPDX-License-Identifier: MIT */

/* Where a build or an update keeps things, as offsets that depend on its shape
 * alone and grow with it. The size query is answered from the same.
 */

#pragma once

#include "grl_input.h"

struct grl_layout {
   struct grl_sizes sizes;
   uint32_t max_nodes;

   /* In a build's scratch, which starts with its struct grl_progress. Beside each array
    * are the stage that writes it and the last that reads it.
    */
   uint64_t leaves_B;        /* leaves; stays */
   uint64_t nodes_B;         /* builder; stays. Before that the rework has both */
   uint64_t node_boxes_B;    /* builder; stays */
   uint64_t far_deltas_B;    /* rework; finish */
   uint64_t builder_state_B; /* leaves; builder */
   uint64_t leaf_blocks_B;   /* collapse; finish */
   uint64_t refit_entries_B; /* collapse; finish */
   uint64_t parents_B;       /* collapse; finish */

   /* In the destination, until the collapse writes over them. */
   uint64_t builder_items_B; /* any stage before the collapse; itself or the next */
   uint64_t costs_B;         /* builder (first the SAH levels' cells); plan */

   /* In an update's scratch, which starts with the nodes' boxes. */
   uint64_t leaf_boxes_B;
};

struct grl_layout grl_get_layout(const struct grl_shape *shape);

/* A build's own shape, unless it fits its destination only without ALLOW_UPDATE. */
enum grl_result grl_get_fitting_shape(const struct grl_build *build, struct grl_shape *shape);
