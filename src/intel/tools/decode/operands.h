/* SPDX-License-Identifier: MIT */

/* What a command does, in the words of the .grl language where it has them. */

#pragma once

#include <stdio.h>

#include "instruction.h"

/* Without a final newline. The separator goes between statements. */
void print_operands(FILE *out, const struct instruction *instruction, const char *separator);

void print_math(FILE *out, const struct instruction *instruction, const char *separator);

/* The operator that ends an MI_SEMAPHORE_WAIT, with memory on its left. */
const char *wait_operator(const struct instruction *wait);
bool wait_is_over(const struct instruction *wait, uint32_t found);
