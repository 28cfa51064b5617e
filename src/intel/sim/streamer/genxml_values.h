/* SPDX-License-Identifier: MIT */

/* genxml's register offsets and enumerations. It has them only among its functions that pack
 * commands, which need these definitions.
 */

#pragma once

#include <stdint.h>

#define __gen_address_type                                    uint64_t
#define __gen_user_data                                       void
#define __gen_combine_address(data, location, address, delta) ((address) + (delta))
#include "genxml/gen125_pack.h"
