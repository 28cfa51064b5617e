/* SPDX-License-Identifier: MIT */

/* The port's accesses while sparse addresses are in use. */

#pragma once

#include "port.h"

/* Translates the address and returns NULL, if its bytes lie together in memory. Otherwise
 * the access is made here, and the result stands in for those bytes.
 */
void *port_translate(struct port *port, uint64_t *address, uint32_t size_B, enum access access);

/* The same for each lane. Returns those that have no stand-in among the pointers. */
uint32_t port_translate_lanes(struct port *port, uint32_t mask, const uint64_t *addresses,
                              uint32_t size_B, enum access access, uint64_t *translated,
                              uint8_t **pointers);
