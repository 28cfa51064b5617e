/* SPDX-License-Identifier: MIT */

#include "surface.h"

#include "lsc_descriptor.h"

#define SURFACE_STATE_B 64

static const uint32_t *
bound_state(struct eu_thread *thread, unsigned index)
{
   const struct sim_walker *walker = eu_walker(thread);
   struct port *port = eu_port(thread);
   const uint64_t table = walker->state.binding_table_base + walker->binding_table_offset;
   const uint32_t *entry = port_fetch(port, table + index * sizeof(*entry), sizeof(*entry));
   return port_fetch(port, walker->state.surface_base + (*entry & -SURFACE_STATE_B),
                     SURFACE_STATE_B);
}

static const uint32_t *
unbound_state(struct eu_thread *thread, const struct eu_message *message, uint64_t base)
{
   const uint64_t slot = message->ex_desc >> (message->ex_bso ? 6 : 12);
   return port_fetch(eu_port(thread), base + slot * SURFACE_STATE_B, SURFACE_STATE_B);
}

const uint32_t *
lsc_surface_state(struct eu_thread *thread, const struct eu_message *message)
{
   const enum lsc_addr_surface_type type = LSC_FIELD(message, addr_type);
   if (type == LSC_ADDR_SURFTYPE_BTI)
      return bound_state(thread, lsc_bti_ex_desc_index(&lsc_device, message->ex_desc));

   const struct sim_state *state = &eu_walker(thread)->state;
   return unbound_state(thread, message,
                        type == LSC_ADDR_SURFTYPE_BSS ? state->bindless_surface_base
                                                      : state->surface_base);
}

const uint32_t *
legacy_surface_state(struct eu_thread *thread, const struct eu_message *message)
{
   const unsigned index = GET_BITS(message->desc, 7, 0);
   if (index != GFX9_BTI_BINDLESS)
      return bound_state(thread, index);
   return unbound_state(thread, message, eu_walker(thread)->state.bindless_surface_base);
}
