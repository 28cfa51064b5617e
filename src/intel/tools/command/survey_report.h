/* SPDX-License-Identifier: MIT */

/* What 'grl info' prints of a capture. */

#pragma once

#include "capture/survey.h"

json_object *survey_json(const struct survey *survey);
void print_survey(const struct survey *survey);
