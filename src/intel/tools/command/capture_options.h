/* SPDX-License-Identifier: MIT */

/* What the commands that take a capture share. */

#pragma once

#include "capture/capture.h"
#include "command.h"

extern const struct command_option build_option;

/* Warns if the capture is not whole. */
struct capture *open_capture(const char *path);

/* By --build, or NULL without it. Fails if there is no such structure. */
struct captured *chosen_structure(const struct arguments *arguments, struct capture *capture);

/* That one, or else the last top level. Fails unless it passes the test. */
struct captured *shown_structure(const struct arguments *arguments, struct capture *capture,
                                 captured_test *passes);

/* Warns of the structures that it has to leave out, and of wrong ones that it takes. */
struct instanced shown_scene(struct capture *capture, const struct captured *top,
                             captured_test *passes);

/* Such as: build 7 "name". It lasts until the next call. */
const char *structure_title(const struct captured *captured);

void refuse_without_capture(const struct arguments *arguments, const struct command_option *option);
