/* SPDX-License-Identifier: MIT */

#pragma once

/* While something temporary exists, a signal that would end the process waits. These nest. */
void hold_signals(void);
void release_signals(void);
