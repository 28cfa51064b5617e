# SPDX-License-Identifier: MIT

shaders = []
foreach stage : ['comp', 'rgen', 'rmiss', 'rchit', 'rahit', 'rint', 'rcall']
  shaders += custom_target(
    input : stage == 'comp' ? 'trace.comp' : 'pipeline.glsl',
    output : stage + '_spv.h',
    depend_files : 'rays.glsl',
    command : [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.2',
               '-S', stage, '-D' + stage, '--vn', stage + '_spv', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach
shaders += custom_target(
  input : 'sample.comp',
  output : 'sample_spv.h',
  command : [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.2',
             '--vn', 'sample_spv', '-o', '@OUTPUT@', '@INPUT@'],
)

# test_structures.py runs it under scripts/with-anv.
executable(
  'structures',
  'brute_force.c', 'builds.c', 'command_buffers.c', 'copies.c', 'device.c', 'frames.c',
  'images.c', 'main.c',
  'pipelines.c', 'queues.c', 'rays.c', 'sparse.c', 'structure.c', shaders,
  dependencies : [dep_cmocka, idep_mesa, dependency('vulkan')],
)
