# SPDX-License-Identifier: MIT

small_kernels = []
foreach file, options : {
  'lanes.cl' : [],
  'small.cl' : ['--allow-scratch', 'look_up', 'it tests scratch memory'],
}
  small_kernels += custom_target(
    file,
    input : 'gpu' / file,
    command : [grl_kernel_command, options],
    kwargs : grl_kernel_rule,
  )
endforeach

small_metakernels = custom_target(
  'small.grl',
  input : 'gpu/small.grl',
  command : grl_metakernel_command,
  depends : small_kernels,
  kwargs : grl_metakernel_rule,
)

idep_small = declare_dependency(
  sources : small_metakernels[0],
  include_directories : include_directories('gpu'),
  dependencies : [idep_runner, dep_cmocka],
)
libsmall = static_library('small', 'fixture.c', small_kernels, small_metakernels[1],
                          dependencies : idep_small)

# Each program with its devices. Without one, it takes $GRL_TEST_DEVICE.
foreach name, devices : {
  'opencl' : [['opencl']],
  'portable' : [[]],
  'runner' : [['model'], ['opencl']],
}
  program = executable('test_' + name, f'test_@name@.c', link_with : libsmall,
                       dependencies : idep_small)
  foreach device : devices
    # An OpenCL driver's compiler is not ours to sanitize.
    suites = ['runner']
    if device != ['opencl']
      suites += 'sanitizers'
      sanitized_programs += program
    endif
    test(' on '.join([name] + device), program, args : device, suite : suites,
         env : {'GRL_OPENCL_SOURCES' : meson.current_source_dir() / 'gpu'})
  endforeach
endforeach
