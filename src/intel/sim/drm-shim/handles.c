/* SPDX-License-Identifier: MIT */

#include <errno.h>

#include "shim.h"

static void **
find_slot(const struct handle_table *table, uint32_t handle)
{
   if (handle == 0 || handle > util_dynarray_num_elements(&table->objects, void *))
      return NULL;
   return util_dynarray_element(&table->objects, void *, handle - 1);
}

void *
handle_create(struct handle_table *table, size_t size_B, uint32_t *handle)
{
   if (util_dynarray_contains(&table->free_handles, uint32_t))
      *handle = util_dynarray_pop(&table->free_handles, uint32_t);
   else if (util_dynarray_grow(&table->objects, void *, 1))
      *handle = util_dynarray_num_elements(&table->objects, void *);
   else
      return NULL;

   return *find_slot(table, *handle) = calloc(1, size_B);
}

void *
handle_lookup(const struct handle_table *table, uint32_t handle)
{
   void **slot = find_slot(table, handle);
   return slot ? *slot : NULL;
}

int
handle_destroy(struct handle_table *table, uint32_t handle)
{
   void **slot = find_slot(table, handle);
   if (!slot || !*slot)
      return ENOENT;

   free(*slot);
   *slot = NULL;
   util_dynarray_append(&table->free_handles, uint32_t, handle);
   return 0;
}
