# SPDX-License-Identifier: MIT

bench_files = files(
  'peer/buffer.c',
  'peer/commands.c',
  'peer/device.c',
  'builder.c',
  'measure.c',
  'own_builder.c',
  'peer_builder.c',
  'report.c',
  'workload.c',
)
bench_dependencies = [idep_tools, idep_runner, dependency('json-c'), dependency('dl')]

idep_bench = declare_dependency(
  link_with : static_library('bench', bench_files, dependencies : bench_dependencies),
  dependencies : bench_dependencies,
)
