# SPDX-License-Identifier: MIT

# Debian 12 has version 3, and Debian 13 version 4.
embree_version = cc.has_header('embree4/rtcore.h') ? '4' : '3'
dep_embree = declare_dependency(
  compile_args : '-DEMBREE_VERSION=' + embree_version,
  dependencies : cc.find_library('embree' + embree_version, required : false, disabler : true),
)

builder_test_files = files(
  'batches.c',
  'best.c',
  'budgets.c',
  'commands.c',
  'copies.c',
  'fixtures.c',
  'game_inputs.c',
  'geometry.c',
  'hard_inputs.c',
  'harness/geometry.c',
  'harness/gpu.c',
  'harness/main.c',
  'harness/reference.c',
  'harness/structure.c',
  'harness/upload.c',
  'instances.c',
  'layouts.c',
  'property.c',
  'quality.c',
  'rays.c',
  'scales.c',
  'sizes.c',
  'stages.c',
  'top_levels.c',
  'updates.c',
  'validator.c',
)

builder_test_dependencies = [dep_cmocka, dep_embree, idep_genxml_reader, idep_runner, idep_tools]
builder_tests = executable(
  'builders', builder_test_files,
  include_directories : include_directories('../../src/intel/vulkan/grl'),
  dependencies : builder_test_dependencies,
)

# The longest first.
foreach area : ['hard', 'batches', 'scales', 'quality', 'updates', 'geometry', 'instances',
                'property', 'commands', 'copies', 'sizes', 'rays', 'validator', 'layouts', 'budgets', 'games', 'tops']
  foreach builder : ['sah', 'fast', 'best']
    test(f'@area@ @builder@', builder_tests, args : f'@area@/*/@builder@/*', suite : 'builders')
  endforeach
endforeach
foreach area : ['best', 'stages']
  test(area, builder_tests, args : f'@area@/*', suite : 'builders')
endforeach
test('fixtures', builder_tests, args : 'fixtures/*', workdir : meson.project_source_root(),
     suite : 'builders')

# A part on each other platform. For all, run `GRL_TEST_DEVICE=model:bmg builders-bmg`.
foreach platform, kernels : grl_platform_kernels
  program = executable(
    'builders-' + platform,
    objects : builder_tests.extract_all_objects(recursive : false),
    link_whole : kernels,
    dependencies : builder_test_dependencies,
  )
  foreach area : ['budgets', 'games', 'commands', 'copies', 'instances', 'layouts', 'property', 'updates']
    test(f'@area@ on @platform@', program, args : f'@area@/*/1', suite : 'builders',
         env : {'GRL_TEST_DEVICE' : 'model:' + platform})
  endforeach
endforeach

sanitized_programs += builder_tests
foreach pattern : ['property/*/1', 'batches/mixed*/1', 'sizes/*/sah/1', 'validator/*/1']
  test(pattern, builder_tests, args : pattern, suite : 'sanitizers')
endforeach
