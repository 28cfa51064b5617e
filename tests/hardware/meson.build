# SPDX-License-Identifier: MIT

# What scripts/hardware-check runs, besides the Vulkan tests and bench/time_builds.

shared_library('grl_one_gpu', 'one_gpu.c', c_args : '-D_GNU_SOURCE',
               dependencies : dependency('libdrm').partial_dependency(compile_args : true))

probe_kernels = {}
foreach platform : ['dg2', 'mtl', 'lnl', 'bmg', 'ptl']
  name = platform == 'dg2' ? 'probes.cl' : platform + '-probes.cl'
  probe_kernels += {platform : custom_target(
    name,
    input : 'gpu/probes.cl',
    command : [grl_kernel_compiler, '--lanes', '16', '--platform', platform, '--name', name],
    kwargs : grl_kernel_rule + {'output' : [name + '.c', name + '.json'], 'depfile' : name + '.d'},
  )}
endforeach

probe_metakernels = {}
foreach file : ['probes.grl', 'planted.grl']
  probe_metakernels += {file : custom_target(
    'hardware ' + file,
    input : 'gpu' / file,
    command : grl_metakernel_command,
    depends : probe_kernels['dg2'],
    kwargs : grl_metakernel_rule,
  )}
endforeach

probe_rays_spirv = custom_target(
  input : 'rays.comp',
  output : '@PLAINNAME@.h',
  command : [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.2',
             '--vn', 'probe_rays_spirv', '-o', '@OUTPUT@', '@INPUT@'],
)

probe_options = {
  'include_directories' : include_directories('gpu', '../../src/intel/vulkan/grl'),
  'dependencies' : idep_bench,
}
libprobes = static_library(
  'probes', 'borrowed.c', 'compute.c', 'rays.c', probe_metakernels['probes.grl'], probe_rays_spirv,
  kwargs : probe_options,
)

foreach platform, kernels : probe_kernels
  executable('probes-' + platform, 'main.c', kernels, c_args : f'-DPLATFORM="@platform@"',
             link_with : libprobes, build_by_default : platform == 'dg2', kwargs : probe_options)
endforeach

executable('planted', 'planted.c', probe_metakernels['planted.grl'], link_with : libprobes,
           kwargs : probe_options)
