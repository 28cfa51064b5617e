/* SPDX-License-Identifier: MIT */

#pragma once

#include "eu/message.h"

/* By SFID. The gateway is the EU's own. */
extern const struct eu_unit shared_functions[EU_SFID_COUNT];
