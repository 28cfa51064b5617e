# SPDX-License-Identifier: MIT

dep_opencl = dependency('OpenCL')

idep_sim_opencl = declare_dependency(
  link_with : static_library(
    'sim_opencl',
    files('device.c', 'executor.c', 'memory.c', 'profile.c', 'program.c', 'queues.c',
          'source.c', 'transfer.c'),
    include_directories : include_directories('..'),
    dependencies : [idep_mesa_headers, dep_opencl],
  ),
  include_directories : include_directories('..'),
  dependencies : [idep_mesa, dep_opencl],
)
