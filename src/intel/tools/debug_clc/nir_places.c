/* SPDX-License-Identifier: MIT */

/* Mesa 25.0's instructions have no room for a place, so a table holds them. One that a pass
 * makes takes the place of the one that it is put beside, or of which it is a copy.
 */

#include "compiler/nir/nir_control_flow.h"
#include "util/hash_table.h"

#include "places.h"

DECLARE_HOOK(gc_alloc_size);
DECLARE_HOOK(gc_zalloc_size);
DECLARE_HOOK(nir_instr_insert);
DECLARE_HOOK(nir_instr_remove_v);
DECLARE_HOOK(nir_cf_list_clone);
DECLARE_HOOK(nir_function_impl_clone);
DECLARE_HOOK(nir_shader_clone);

const char *place_being_read;

/* A pass may take an instruction out first, and then build its replacement in the gap. */
static const nir_instr *before_gap;
static const nir_block *block_of_gap;
static const char *place_of_gap;

/* For an instruction that has no neighbour. */
static const char *last_place;

static struct hash_table *
table(void)
{
   static struct hash_table *places;
   return places = places ? places : _mesa_pointer_hash_table_create(NULL);
}

const char *
place_of(const nir_instr *instruction)
{
   const struct hash_entry *entry =
      instruction ? _mesa_hash_table_search(table(), instruction) : NULL;
   return entry ? entry->data : NULL;
}

static void
set_place(const nir_instr *instruction, const char *place)
{
   if (place)
      _mesa_hash_table_insert(table(), instruction, (void *)place);
}

/* Memory is used again. */
static void *
forget(void *memory)
{
   if (memory)
      _mesa_hash_table_remove_key(table(), memory);
   return memory;
}

void *
HOOK(gc_alloc_size)(gc_ctx *context, size_t size, size_t alignment)
{
   return forget(REAL(gc_alloc_size)(context, size, alignment));
}

void *
HOOK(gc_zalloc_size)(gc_ctx *context, size_t size, size_t alignment)
{
   return forget(REAL(gc_zalloc_size)(context, size, alignment));
}

void
HOOK(nir_instr_remove_v)(nir_instr *instruction)
{
   /* If the last new instruction has its place, it has been replaced already. */
   place_of_gap = place_of(instruction);
   block_of_gap = place_of_gap == last_place ? NULL : instruction->block;
   before_gap = block_of_gap ? nir_instr_prev(instruction) : NULL;
   REAL(nir_instr_remove_v)(instruction);
}

static const char *
place_at(nir_cursor cursor)
{
   switch (cursor.option) {
   case nir_cursor_before_block:
      if (cursor.block == block_of_gap && !before_gap)
         return place_of_gap;
      return place_of(nir_block_first_instr(cursor.block));
   case nir_cursor_after_block:
      return place_of(nir_block_last_instr(cursor.block));
   case nir_cursor_after_instr:
      return cursor.instr == before_gap ? place_of_gap : place_of(cursor.instr);
   default:
      return place_of(cursor.instr);
   }
}

void
HOOK(nir_instr_insert)(nir_cursor cursor, nir_instr *instruction)
{
   if (!place_of(instruction)) {
      const char *place = place_being_read ? place_being_read : place_at(cursor);
      last_place = place ? place : last_place;
      set_place(instruction, last_place);
   }
   block_of_gap = NULL;
   before_gap = NULL;
   REAL(nir_instr_insert)(cursor, instruction);
}

/* The two lists of control flow have one shape. */
static void
copy_places(struct exec_list *originals, struct exec_list *copies)
{
   foreach_two_lists(original_node, originals, copy_node, copies)
   {
      nir_cf_node *original = exec_node_data(nir_cf_node, original_node, node);
      nir_cf_node *copy = exec_node_data(nir_cf_node, copy_node, node);
      if (original->type == nir_cf_node_if) {
         copy_places(&nir_cf_node_as_if(original)->then_list, &nir_cf_node_as_if(copy)->then_list);
         copy_places(&nir_cf_node_as_if(original)->else_list, &nir_cf_node_as_if(copy)->else_list);
      } else if (original->type == nir_cf_node_loop) {
         copy_places(&nir_cf_node_as_loop(original)->body, &nir_cf_node_as_loop(copy)->body);
      } else {
         nir_instr *from = nir_block_first_instr(nir_cf_node_as_block(original));
         nir_instr *to = nir_block_first_instr(nir_cf_node_as_block(copy));
         for (; from && to; from = nir_instr_next(from), to = nir_instr_next(to))
            set_place(to, place_of(from));
      }
   }
}

void
HOOK(nir_cf_list_clone)(nir_cf_list *copy, nir_cf_list *original, nir_cf_node *parent,
                        struct hash_table *remapped)
{
   REAL(nir_cf_list_clone)(copy, original, parent, remapped);
   copy_places(&original->list, &copy->list);
}

/* A function of libclc has no places, and so takes that of its call, which has just gone. */
nir_function_impl *
HOOK(nir_function_impl_clone)(nir_shader *shader, const nir_function_impl *original)
{
   place_being_read = place_of_gap;
   nir_function_impl *copy = REAL(nir_function_impl_clone)(shader, original);
   place_being_read = NULL;
   copy_places((struct exec_list *)&original->body, &copy->body);
   return copy;
}

nir_shader *
HOOK(nir_shader_clone)(void *context, const nir_shader *original)
{
   nir_shader *copy = REAL(nir_shader_clone)(context, original);
   copy_places(&nir_shader_get_entrypoint(original)->body, &nir_shader_get_entrypoint(copy)->body);
   return copy;
}
