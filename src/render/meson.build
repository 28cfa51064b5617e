# SPDX-License-Identifier: MIT

render_kernel_lanes = {
  'cwbvh_plan.cl' : grl_lanes,
  'cwbvh_write.cl' : grl_lanes,
  'path_film.cl' : grl_lanes,
  'path_light.cl' : grl_lanes,
  'path_shade.cl' : grl_lanes,
  # At 16 lanes, a ray and a node do not fit in DG2's registers. From Xe2 on, 8 means 16.
  'path_trace.cl' : '8',
  'trace_rays.cl' : '8',
}
render_includes = ['-I', meson.current_source_dir() / 'include']

platform_args = []
foreach platform : grl_platforms
  platform_args += ['--platform', platform]
endforeach

render_kernels = []
foreach file, lanes : render_kernel_lanes
  render_kernels += custom_target(
    file,
    input : 'gpu' / file,
    command : [grl_kernel_compiler, render_includes, platform_args, '--lanes', lanes],
    kwargs : grl_kernel_rule,
  )
endforeach

render_metakernels = []
foreach file : ['cwbvh_encode.grl', 'path_tracer.grl', 'trace_rays.grl']
  render_metakernels += custom_target(
    file,
    input : 'gpu' / file,
    command : [grl_metakernel_command, render_includes],
    depends : render_kernels,
    kwargs : grl_metakernel_rule,
  )
endforeach

inc_render = include_directories('include')
idep_render = declare_dependency(
  link_with : static_library('render', 'render.c', render_kernels, render_metakernels,
                             include_directories : inc_render, dependencies : idep_grl),
  include_directories : inc_render,
  dependencies : idep_grl,
)
