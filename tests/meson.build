# SPDX-License-Identifier: MIT

# A test program registers as test(NAME, PROGRAM, suite : FOLDER). scripts/test installs cmocka.
dep_cmocka = dependency('cmocka', required : false, disabler : true)

# Those that are also listed under the suite 'sanitizers'.
sanitized_programs = [prog_grl]

subdir('grlc')
subdir('builders')
subdir('sim')
subdir('runner')
subdir('bench')
subdir('vulkan')
subdir('command')
subdir('decode')
subdir('fixed_function')
subdir('render')
subdir('hardware')

alias_target('sanitized_programs', sanitized_programs)
