# SPDX-License-Identifier: MIT

sim_test_kernels = custom_target(
  'eu_kernels.cl',
  input : 'gpu/eu_kernels.cl',
  command : [grl_kernel_command, '--allow-scratch', 'private_array', 'it tests scratch memory'],
  kwargs : grl_kernel_rule,
)

sim_tests = executable(
  'sim', 'rig.c', 'eu.c', 'ordering.c', 'streamer.c', sim_test_kernels,
  dependencies : [idep_grl, idep_sim, dep_cmocka],
)
test('sim', sim_tests, suite : ['sim', 'sanitizers'])
sanitized_programs += sim_tests
