# SPDX-License-Identifier: MIT

trace_spv = custom_target(
  input : 'trace.comp',
  output : 'trace_spv.h',
  command : [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.2',
             '--vn', 'trace_spv', '-o', '@OUTPUT@', '@INPUT@'],
)

# test_structures.py runs it under scripts/with-anv.
executable(
  'structures',
  'brute_force.c', 'builds.c', 'command_buffers.c', 'copies.c', 'device.c', 'main.c', 'rays.c',
  'structure.c', trace_spv,
  dependencies : [dep_cmocka, idep_mesa, dependency('vulkan')],
)
