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
example_test = executable('example_test', 'example_test.c', example_kernels, example_metakernels,
                          dependencies : [idep_runner, dep_cmocka])
test('example', example_test, suite : ['grlc', 'sanitizers'])
sanitized_programs += example_test

harness_dependencies = [idep_grl, idep_sim, idep_genxml_reader]
harness_generations = []
foreach version : ['125', '200', '300']
  harness_generations += static_library(
    'harness' + version, 'genX_harness.c',
    c_args : '-DGFX_VERx10=' + version,
    dependencies : harness_dependencies,
  )
endforeach
shared_module('harness', 'harness.c', link_with : harness_generations,
              dependencies : harness_dependencies)
