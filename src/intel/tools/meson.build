# SPDX-License-Identifier: MIT

subdir('decode')
subdir('runner')

# What the command shares with the tests.
tools_files = files(
  'base/fail.c',
  'base/files.c',
  'mesh/assimp.c',
  'mesh/lines.c',
  'mesh/mesh.c',
  'mesh/mtl.c',
  'mesh/obj.c',
  'mesh/records.c',
  'mesh/statements.c',
  'mesh/triangulate.c',
  'structure/as_file.c',
  'structure/host_trace.c',
  'structure/structure_mesh.c',
  'structure/tree.c',
  'validate/coverage.c',
  'validate/inputs.c',
  'validate/instances.c',
  'validate/leaves.c',
  'validate/tree.c',
  'validate/validate.c',
)
tools_dependencies = [idep_grl, idep_mesa, dependency('assimp')]

idep_tools = declare_dependency(
  link_with : static_library('tools', tools_files, dependencies : tools_dependencies),
  include_directories : include_directories('.'),
  dependencies : tools_dependencies,
)

subdir('scene')
subdir('bench')

command_files = files(
  'command/arguments.c',
  'command/bench.c',
  'command/build.c',
  'command/decode.c',
  'command/demo.c',
  'command/info.c',
  'command/main.c',
  'command/options.c',
  'command/render.c',
  'command/report.c',
  'command/trace.c',
  'command/update.c',
) + decode_files
command_dependencies = [idep_bench, idep_genxml_reader]

prog_grl = executable(
  'grl', command_files,
  c_args : '-DGRL_VERSION="@0@"'.format(meson.project_version()),
  dependencies : command_dependencies,
  install : true,
)
