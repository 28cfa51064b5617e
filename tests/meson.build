# SPDX-License-Identifier: MIT

# A test program registers as test(NAME, PROGRAM, suite : FOLDER). scripts/test installs cmocka.
dep_cmocka = dependency('cmocka', required : false, disabler : true)
subdir('grlc')
subdir('builders')
subdir('runner')
subdir('bench')
subdir('vulkan')
subdir('decode')
subdir('fixed_function')
