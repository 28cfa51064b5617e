/* SPDX-License-Identifier: MIT */

/* The hardware's two layouts of leaves. */

#include "harness/suite.h"
#include "structure/as_file.h"

/* The bits are those of InstanceLeafV2 in level-zero-raytracing-support. */
static void
xe3_instance_leaves(struct gpu *gpu)
{
   gpu->layout = GRL_LAYOUT_XE3_64_BIT;

   struct structure *target = build_geometry(random_soup(gpu, 3), 0);
   struct geometry *instances = new_geometry(gpu, VK_GEOMETRY_TYPE_INSTANCES_KHR);
   VkAccelerationStructureInstanceKHR *vk =
      &add_instance(instances, target, translation(1, 2, 3))->vk;
   vk->mask = 0xa5;
   vk->instanceShaderBindingTableRecordOffset = 0x123456;
   vk->flags = VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR;

   struct structure *top = build_geometry(instances, 0);
   for (unsigned moves = 0; moves < 2; moves++) {
      const uint64_t *words = (void *)(stored_bytes(top) + GRL_ROOT_OFFSET_B + GRL_BLOCK_B);
      assert_int_equal(words[0], 0x4a5123456);
      assert_int_equal(words[1], target->address + GRL_ROOT_OFFSET_B);
      move_by_serializing(target);
      deserialize(top, serialize(top)->data + SERIALIZED_OFFSET_B);
   }
}

/* An update and a copy go by the structure's own layout. */
static void
every_operation_keeps_the_layout(struct gpu *gpu)
{
   gpu->layout = GRL_LAYOUT_XE3_64_BIT;

   struct structure *const targets[] = {build_geometry(random_sheet(gpu, 20), 0), NULL};
   struct structure *top = build_geometry(random_instances(gpu, CROWD, targets, 2), UPDATABLE);

   deform_all(top);
   update_elsewhere(top);
   move_by_copy(top, GRL_QUERY_COMPACTED_SIZE);
   move_by_serializing(top);
   assert_int_equal(top->validation.header.layout, GRL_LAYOUT_XE3_64_BIT);
}

static void
serialized_data_names_its_layout(struct gpu *gpu)
{
   for (gpu->layout = 0; gpu->layout < GRL_LAYOUTS; gpu->layout++) {
      const struct buffer *buffer = serialize(build_geometry(random_sheet(gpu, 20), 0));
      const size_t size_B = buffer->size_B - SERIALIZED_OFFSET_B;
      const uint8_t *data = buffer->data + SERIALIZED_OFFSET_B;

      assert_int_equal(grl_is_compatible(data, test_driver_uuid), gpu->layout == GRL_LAYOUT_XE);
      for (enum grl_hardware_layout layout = 0; layout < GRL_LAYOUTS; layout++) {
         assert_int_equal(grl_is_compatible_with_layout(data, test_driver_uuid, layout),
                          layout == gpu->layout);

         struct as_file file;
         uint8_t *named = memcpy(malloc(size_B), data, size_B);
         memcpy(named + GRL_UUID_B, grl_get_format_uuid(layout), GRL_UUID_B);
         assert_int_equal(as_file_parse(named, size_B, &file), layout == gpu->layout);
         as_file_finish(&file);
      }
   }
}

const struct test layout_tests[] = {
   TEST(xe3_instance_leaves, ONCE),
   TEST(every_operation_keeps_the_layout, EACH_BUILDER),
   TEST(serialized_data_names_its_layout, ONCE),
   {0},
};
