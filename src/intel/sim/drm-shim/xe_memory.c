/* SPDX-License-Identifier: MIT */

/* xe's objects and address spaces. */

#include <stdio.h>

#include "xe.h"

struct binding {
   uint64_t address, size_B;
   uint8_t *map;
   uint32_t handle; /* 0 for the user's own memory */
   uint32_t flags;
   bool sparse; /* null, or bound over what was; it stays when its object goes */
};

struct vm {
   struct util_dynarray bindings;
};

static struct handle_table vms;

int
xe_create_object(void *argument)
{
   struct drm_xe_gem_create *create = argument;
   const unsigned regions = shim_platform()->has_device_memory ? 2 : 1;
   const bool cached = create->cpu_caching == DRM_XE_GEM_CPU_CACHING_WB;

   if (!create->size || create->size % PAGE_B || !create->placement ||
       create->placement >> regions ||
       (cached ? create->placement & BITFIELD_BIT(XE_REGION_DEVICE)
               : create->cpu_caching != DRM_XE_GEM_CPU_CACHING_WC))
      return EINVAL;
   return buffer_create(create->size, &create->handle);
}

int
xe_get_mmap_offset(void *argument)
{
   struct drm_xe_gem_mmap_offset *request = argument;
   return buffer_get_mmap_offset(request->handle, &request->offset);
}

static void
unbind_object(struct vm *vm, uint32_t handle)
{
   util_dynarray_foreach_reverse(&vm->bindings, struct binding, binding)
   {
      if (binding->handle == handle && binding->sparse)
         *binding = (struct binding){binding->address, binding->size_B, .sparse = true};
      else if (binding->handle == handle)
         *binding = util_dynarray_pop(&vm->bindings, struct binding);
   }
}

/* The kernel would keep an object that is still bound. Here, using it is a fault. */
int
xe_close_object(void *argument)
{
   const struct drm_gem_close *request = argument;
   util_dynarray_foreach(&vms.objects, struct vm *, vm) {
      if (*vm && request->handle)
         unbind_object(*vm, request->handle);
   }
   return buffer_close(argument);
}

/* A scratch page is not given even if it is asked for, so that a stray access shows. */
int
xe_create_vm(void *argument)
{
   struct drm_xe_vm_create *create = argument;
   return handle_create(&vms, sizeof(struct vm), &create->vm_id) ? 0 : ENOMEM;
}

int
xe_destroy_vm(void *argument)
{
   const struct drm_xe_vm_destroy *destroy = argument;
   struct vm *vm = handle_lookup(&vms, destroy->vm_id);
   if (vm)
      util_dynarray_fini(&vm->bindings);
   return handle_destroy(&vms, destroy->vm_id);
}

bool
xe_vm_exists(uint32_t id)
{
   return handle_lookup(&vms, id);
}

static int
add_binding(struct vm *vm, struct binding binding)
{
   struct binding *entry = util_dynarray_grow(&vm->bindings, struct binding, 1);
   if (entry)
      *entry = binding;
   return entry ? 0 : ENOMEM;
}

/* What lies on either side of the range stays. */
static int
unbind_range(struct vm *vm, uint64_t start, uint64_t end, bool *was_sparse)
{
   int error = 0;
   for (size_t i = util_dynarray_num_elements(&vm->bindings, struct binding); i-- && !error;) {
      struct binding *entry = util_dynarray_element(&vm->bindings, struct binding, i);
      const struct binding old = *entry;
      const uint64_t old_end = old.address + old.size_B;
      if (old_end <= start || old.address >= end)
         continue;

      *was_sparse |= old.sparse;
      if (old.address < start)
         entry->size_B = start - old.address;
      else
         *entry = util_dynarray_pop(&vm->bindings, struct binding);
      if (old_end > end) {
         uint8_t *map = old.map ? old.map + (end - old.address) : NULL;
         error = add_binding(
            vm, (struct binding){end, old_end - end, map, old.handle, old.flags, old.sparse});
      }
   }
   return error;
}

static int
apply(struct vm *vm, const struct drm_xe_vm_bind_op *op)
{
   const struct buffer_object *object = buffer_lookup(op->obj);
   if (op->op == DRM_XE_VM_BIND_OP_UNMAP_ALL) {
      if (object)
         unbind_object(vm, op->obj);
      return object ? 0 : ENOENT;
   }
   if (!op->range || (op->addr | op->range | op->obj_offset) % PAGE_B)
      return EINVAL;

   struct binding binding = {op->addr, op->range, .handle = op->obj, .flags = op->flags};
   if (op->flags & DRM_XE_VM_BIND_FLAG_NULL) {
      if (op->op != DRM_XE_VM_BIND_OP_MAP || op->obj || op->obj_offset)
         return EINVAL;
      binding.sparse = true;
   } else if (op->op == DRM_XE_VM_BIND_OP_MAP_USERPTR) {
      binding.map = user_pointer(op->userptr);
   } else if (op->op == DRM_XE_VM_BIND_OP_MAP) {
      if (!object || op->range > object->size_B || op->obj_offset > object->size_B - op->range)
         return object ? EINVAL : ENOENT;
      binding.map = (uint8_t *)object->map + op->obj_offset;
   } else if (op->op != DRM_XE_VM_BIND_OP_UNMAP) {
      return EINVAL;
   }

   const int error = unbind_range(vm, op->addr, op->addr + op->range, &binding.sparse);
   return error || op->op == DRM_XE_VM_BIND_OP_UNMAP ? error : add_binding(vm, binding);
}

int
xe_bind(void *argument)
{
   const struct drm_xe_vm_bind *bind = argument;
   const struct drm_xe_vm_bind_op *ops =
      bind->num_binds > 1 ? user_pointer(bind->vector_of_binds) : &bind->bind;
   struct vm *vm = handle_lookup(&vms, bind->vm_id);

   int error = vm ? 0 : EINVAL;
   for (uint32_t i = 0; i < bind->num_binds && !error; i++)
      error = apply(vm, &ops[i]);
   return error ? error : xe_signal_syncs(bind->syncs, bind->num_syncs);
}

int
xe_map_vm(uint32_t id, struct sim_gpu *gpu)
{
   const struct vm *vm = handle_lookup(&vms, id);
   if (!vm)
      return ECANCELED;

   util_dynarray_foreach(&vm->bindings, struct binding, binding) {
      if (!binding->map && !(binding->flags & DRM_XE_VM_BIND_FLAG_NULL))
         continue;

      char name[32];
      snprintf(name, sizeof(name), "object %u", binding->handle);
      const struct sim_buffer buffer = {
         .name = binding->handle ? name
                 : binding->map  ? "user memory"
                                 : "a null binding",
         .address = binding->address,
         .size_B = binding->size_B,
         .map = binding->map,
         .read_only = binding->flags & DRM_XE_VM_BIND_FLAG_READONLY,
         .capture = binding->flags & DRM_XE_VM_BIND_FLAG_DUMPABLE,
         .sparse = binding->sparse,
      };
      if (!sim_map(gpu, &buffer))
         return ENOMEM;
   }
   return 0;
}
