# SPDX-License-Identifier: MIT

scene_files = files(
  '../picture/camera.c',
  '../picture/image.c',
  '../picture/shading.c',
  'builder.c',
  'device.c',
  'draw.c',
  'mesh_build.c',
  'own_builder.c',
  'ray_file.c',
  'replay.c',
  'scene.c',
  'scene_build.c',
  'two_levels.c',
)
scene_dependencies = [idep_render, idep_runner, idep_tools, dependency('libpng')]

idep_scene = declare_dependency(
  link_with : static_library('scene', scene_files, dependencies : scene_dependencies),
  dependencies : scene_dependencies,
)
