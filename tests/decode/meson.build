# SPDX-License-Identifier: MIT

planted_kernels = custom_target(
  'planted.cl',
  input : 'gpu/planted.cl',
  command : grl_kernel_command,
  kwargs : grl_kernel_rule,
)
planted_metakernels = custom_target(
  'planted.grl',
  input : 'gpu/planted.grl',
  command : grl_metakernel_command,
  depends : planted_kernels,
  kwargs : grl_metakernel_rule,
)
executable('planted', 'planted.c', planted_kernels, planted_metakernels,
           dependencies : [idep_runner, idep_tools])

decode_sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
executable(
  'fuzz_error_state', 'fuzz_error_state.c', decode_files, planted_kernels,
  c_args : [decode_sanitizers, '-O1'],
  link_args : decode_sanitizers,
  dependencies : [idep_tools, idep_genxml_reader, dependency('json-c')],
)
