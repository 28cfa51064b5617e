/* SPDX-License-Identifier: MIT */

/* What a driver tells of an application's shaders: see patches/mesa/driver. */

#include <stdio.h>

#include "shim.h"
#include "util/hash_table.h"
#include "util/ralloc.h"

struct shader {
   uint64_t address, size_B;
   char *description;
};

static struct hash_table_u64 *shaders;

void
grl_shim_forget_shader(uint64_t address)
{
   pthread_mutex_lock(&shim_lock);
   if (shaders) {
      ralloc_free(_mesa_hash_table_u64_search(shaders, address));
      _mesa_hash_table_u64_remove(shaders, address);
   }
   pthread_mutex_unlock(&shim_lock);
}

/* Without memory, a shader stays nameless. */
void
grl_shim_name_shader(uint64_t address, uint64_t size_B, const char *stage, const char *name)
{
   grl_shim_forget_shader(address);
   pthread_mutex_lock(&shim_lock);
   shaders = shaders ? shaders : _mesa_hash_table_u64_create(NULL);

   struct shader *shader = shaders ? ralloc(shaders, struct shader) : NULL;
   if (shader) {
      *shader = (struct shader){
         address, size_B,
         name ? ralloc_asprintf(shader, "%s shader of the pipeline '%s'", stage, name)
              : ralloc_asprintf(shader, "%s shader", stage)};
      _mesa_hash_table_u64_insert(shaders, address, shader);
   }
   pthread_mutex_unlock(&shim_lock);
}

const char *
shim_describe_shader(uint64_t address)
{
   if (!shaders)
      return NULL;

   hash_table_u64_foreach(shaders, entry)
   {
      const struct shader *shader = entry.data;
      if (address - shader->address < shader->size_B)
         return shader->description;
   }
   return NULL;
}
