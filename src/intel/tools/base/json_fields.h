/* SPDX-License-Identifier: MIT */

/* Short forms of json-c's calls, for reports. */

#pragma once

#include <json-c/json.h>
#include <stdbool.h>

#include "fail.h"

static inline json_object *
json_new_object(void)
{
   return allocated(json_object_new_object());
}

static inline json_object *
json_new_array(void)
{
   return allocated(json_object_new_array());
}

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

/* Printed with four decimals. */
static inline void
json_set_rounded(json_object *object, const char *key, double value)
{
   json_object *real = json_object_new_double(value);

   json_object_set_serializer(real, json_object_double_to_json_string, "%.4f", NULL);
   json_object_object_add(object, key, real);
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

/* Where the key is missing, these give 0, false and NULL. */

static inline double
json_get_real(json_object *object, const char *key)
{
   return json_object_get_double(json_object_object_get(object, key));
}

static inline bool
json_get_flag(json_object *object, const char *key)
{
   return json_object_get_boolean(json_object_object_get(object, key));
}

static inline const char *
json_get_text(json_object *object, const char *key)
{
   return json_object_get_string(json_object_object_get(object, key));
}

/* On one line. It lasts as long as the object. */
static inline const char *
json_text(json_object *object)
{
   return json_object_to_json_string_ext(object,
                                         JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
}
