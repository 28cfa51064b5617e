# SPDX-License-Identifier: MIT

foreach name : ['own_builder', 'workload']
  test(name, executable('test_' + name, f'test_@name@.c', dependencies : [idep_bench, dep_cmocka]),
       suite : 'bench')
endforeach
