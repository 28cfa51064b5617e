# SPDX-License-Identifier: MIT

bench_files = files(
  'peer/buffer.c',
  'peer/commands.c',
  'peer/device.c',
  'peer/dispatch.c',
  'peer/ray_pipeline.c',
  'peer/shaders.c',
  'frame.c',
  'inputs.c',
  'measure.c',
  'meshes.c',
  'paths.c',
  'peer_builder.c',
  'random.c',
  'ray_sets.c',
  'rays.c',
  'recording.c',
  'report.c',
  'work.c',
  'workload.c',
)
foreach stage : ['rgen', 'rmiss', 'rchit']
  bench_files += custom_target(
    input : 'peer/trace.' + stage,
    output : '@PLAINNAME@.h',
    command : [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.2',
               '--vn', stage + '_spirv', '-o', '@OUTPUT@', '@INPUT@'],
    depend_files : ['peer/hit_key.h', 'peer/ray_tiles.h'],
  )
endforeach
bench_dependencies = [idep_scene, dependency('dl')]

idep_bench = declare_dependency(
  link_with : static_library('bench', bench_files, dependencies : bench_dependencies),
  dependencies : bench_dependencies,
)
