# SPDX-License-Identifier: MIT

rays_spirv = custom_target(
  input : 'rays.comp',
  output : '@PLAINNAME@.h',
  command : [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.2',
             '--vn', 'rays_spirv', '-o', '@OUTPUT@', '@INPUT@'],
)

executable(
  'count_builds', files('count_builds.c', 'rays.c'), rays_spirv,
  dependencies : [idep_bench, dependency('json-c')],
)

executable('time_builds', 'time_builds.c', dependencies : [idep_bench, dependency('json-c')])
