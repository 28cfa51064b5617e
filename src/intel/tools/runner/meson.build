# SPDX-License-Identifier: MIT

runner_sources = custom_target(
  output : 'runner_sources.c',
  depfile : 'runner_sources.d',
  command : [prog_python, files('embed_sources.py'), '@OUTPUT@', '@DEPFILE@',
             meson.project_source_root() / 'src/intel/vulkan/grl',
             meson.project_source_root() / 'src/render', meson.current_source_dir() / 'gpu'],
)

runner_dependencies = [idep_grl, idep_sim, idep_sim_opencl]

runner_commands = []
foreach version : ['125', '200', '300']
  runner_commands += static_library(
    'runner_commands' + version, 'genX_commands.c',
    c_args : '-DGFX_VERx10=' + version,
    dependencies : runner_dependencies,
  )
endforeach

librunner = static_library(
  'runner', files('batch.c', 'kernel.c', 'memory.c', 'printf.c', 'runner.c'), runner_sources,
  link_whole : runner_commands,
  include_directories : include_directories('..'),
  dependencies : runner_dependencies,
)

idep_runner = declare_dependency(
  link_with : librunner,
  include_directories : include_directories('..'),
  dependencies : runner_dependencies,
)
