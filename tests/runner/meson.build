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

# Only a debug build lets a kernel print.
if is_variable('prog_debug_clc')
  printing_kernels = custom_target(
    'printing.cl',
    input : 'gpu/printing.cl',
    command : grl_kernel_command,
    kwargs : grl_kernel_rule,
  )
  printing_metakernels = custom_target(
    'printing.grl',
    input : 'gpu/printing.grl',
    command : grl_metakernel_command,
    depends : printing_kernels,
    kwargs : grl_metakernel_rule,
  )
  test('printf',
       executable('test_printf', 'test_printf.c', printing_kernels[0], printing_metakernels,
                  link_with : libsmall, dependencies : idep_small),
       args : 'model', suite : 'runner')
endif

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
