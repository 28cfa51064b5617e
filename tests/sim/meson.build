# SPDX-License-Identifier: MIT

sim_test_kernels = []
foreach file, platforms : {
  'eu_kernels.cl' : ['dg2', 'mtl', 'lnl', 'bmg', 'ptl'],
  'simd8_kernels.cl' : ['dg2', 'mtl'],
}
  options = ['--allow-scratch', 'private_array', 'it tests scratch memory']
  foreach platform : platforms
    options += ['--platform', platform]
  endforeach
  sim_test_kernels += custom_target(
    file,
    input : 'gpu' / file,
    command : [grl_kernel_compiler, '--lanes', '16', options],
    kwargs : grl_kernel_rule,
  )
endforeach
sim_test_library = static_library('sim_test_kernels', sim_test_kernels, dependencies : idep_grl)

foreach version, platforms : {'125' : ['dg2', 'mtl'], '200' : ['lnl', 'bmg'], '300' : ['ptl']}
  program = executable(
    'sim' + version, 'rig.c', 'eu.c', 'platforms.c', 'profile.c', 'races.c', 'sparse.c', 'spliced.c',
    version == '125' ? ['ordering.c', 'streamer.c'] : [],
    c_args : '-DGFX_VERx10=' + version,
    link_whole : sim_test_library,
    dependencies : [idep_genxml_reader, idep_grl, idep_sim, dep_cmocka],
  )
  foreach platform : platforms
    test('sim ' + platform, program, args : platform, suite : ['sim', 'sanitizers'])
  endforeach
  sanitized_programs += program
endforeach
