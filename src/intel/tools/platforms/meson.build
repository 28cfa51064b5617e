# SPDX-License-Identifier: MIT

# The kernels for each of the software GPU's other platforms, compiled only when a program
# needs them. Linked whole, they take the place of those in libgrl and librender.
grl_platform_kernels = {}
render_platform_kernels = {}

foreach platform : ['mtl', 'lnl', 'bmg', 'ptl']
  product = {}
  foreach file : grl_kernel_files
    product += {file : ['--lanes', grl_lanes, grl_kernel_options.get(file, [])]}
  endforeach
  render = {}
  foreach file, lanes : render_kernel_lanes
    render += {file : ['--lanes', lanes, render_includes]}
  endforeach

  libraries = []
  foreach folder, kernel_files : {'intel/vulkan/grl' : product, 'render' : render}
    sources = []
    foreach file, options : kernel_files
      name = f'@platform@-@file@'
      sources += custom_target(
        name,
        input : meson.project_source_root() / 'src' / folder / 'gpu' / file,
        command : [grl_kernel_compiler, options, '--platform', platform, '--name', name],
        kwargs : grl_kernel_rule + {'output' : [name + '.c', name + '.json'], 'depfile' : name + '.d'},
      )
    endforeach
    libraries += static_library(platform + '_' + fs.name(folder), sources,
                                kwargs : grl_library_options, build_by_default : false)
  endforeach
  grl_platform_kernels += {platform : libraries[0]}
  render_platform_kernels += {platform : libraries[1]}
endforeach
