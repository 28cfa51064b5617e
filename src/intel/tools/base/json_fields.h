/* SPDX-License-Identifier: MIT */

/* Each sets one key of a JSON object. */

#pragma once

#include <json-c/json.h>
#include <stdbool.h>

static inline void
json_set_count(json_object *object, const char *key, uint64_t count)
{
   json_object_object_add(object, key, json_object_new_uint64(count));
}

static inline void
json_set_real(json_object *object, const char *key, double value)
{
   json_object_object_add(object, key, json_object_new_double(value));
}

static inline void
json_set_flag(json_object *object, const char *key, bool flag)
{
   json_object_object_add(object, key, json_object_new_boolean(flag));
}

static inline void
json_set_text(json_object *object, const char *key, const char *text)
{
   json_object_object_add(object, key, json_object_new_string(text));
}
