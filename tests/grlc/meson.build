# SPDX-License-Identifier: MIT

example_kernels = custom_target(
  'example.cl',
  input : 'gpu/example.cl',
  command : grl_kernel_command,
  kwargs : grl_kernel_rule,
)
example_metakernels = custom_target(
  'example.grl',
  input : 'gpu/example.grl',
  command : grl_metakernel_command,
  depends : example_kernels,
  kwargs : grl_metakernel_rule,
)
libexample = static_library('example', example_kernels, example_metakernels,
                            dependencies : idep_grl, build_by_default : false)
