# SPDX-License-Identifier: MIT

subdir('decode')
subdir('runner')
subdir('platforms')

# What the command shares with the tests.
tools_files = files(
  'base/fail.c',
  'base/files.c',
  'base/guard.c',
  'base/signals.c',
  'base/statements.c',
  'base/text.c',
  'capture/capture.c',
  'capture/cut.c',
  'capture/events.c',
  'capture/folder.c',
  'capture/inputs.c',
  'capture/manifest.c',
  'capture/overlap.c',
  'capture/survey.c',
  'mesh/assemble.c',
  'mesh/assimp.c',
  'mesh/assimp_import.cpp',
  'mesh/gltf.cpp',
  'mesh/load.c',
  'mesh/mesh.c',
  'mesh/mtl.c',
  'mesh/obj.c',
  'mesh/off.c',
  'mesh/ply.c',
  'mesh/shapes.c',
  'mesh/stl.c',
  'polygon/cut.c',
  'polygon/cut_like.c',
  'structure/as_file.c',
  'structure/gltf.c',
  'structure/host_trace.c',
  'structure/instanced.c',
  'structure/structure_mesh.c',
  'structure/tree.c',
  'structure/walkable.c',
  'validate/coverage.c',
  'validate/inputs.c',
  'validate/instances.c',
  'validate/leaves.c',
  'validate/pieces.c',
  'validate/tree.c',
  'validate/validate.c',
)

# The rest is unused, and takes long to compile.
idep_tinygltf = declare_dependency(
  compile_args : ['-DTINYGLTF_NO_STB_IMAGE', '-DTINYGLTF_NO_STB_IMAGE_WRITE'],
  dependencies : [dependency('draco'), dependency('nlohmann_json')],
)
libtinygltf = static_library('tinygltf', 'mesh/tinygltf.cpp', cpp_args : ['-O1', '-g0', '-w'],
                             dependencies : idep_tinygltf)
tools_dependencies = [idep_grl, idep_mesa, idep_tinygltf, dependency('assimp'),
                      dependency('json-c')]

idep_tools = declare_dependency(
  link_with : static_library('tools', tools_files, link_with : libtinygltf,
                             cpp_args : ['-O1', '-g1', '-Wno-missing-field-initializers'],
                             dependencies : tools_dependencies),
  include_directories : include_directories('.'),
  dependencies : tools_dependencies,
)

subdir('scene')
subdir('bench')

command_files = files(
  'command/arguments.c',
  'command/bench.c',
  'command/build.c',
  'command/capture_options.c',
  'command/decode.c',
  'command/demo.c',
  'command/export.c',
  'command/info.c',
  'command/load_scene.c',
  'command/main.c',
  'command/options.c',
  'command/render.c',
  'command/replay.c',
  'command/report.c',
  'command/survey_report.c',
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

# For `scripts/grl --device model:NAME`.
foreach platform, kernels : grl_platform_kernels
  executable(
    'grl-' + platform,
    objects : prog_grl.extract_all_objects(recursive : false),
    link_whole : [kernels, render_platform_kernels[platform]],
    dependencies : command_dependencies,
    build_by_default : false,
  )
endforeach
