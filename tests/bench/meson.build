# SPDX-License-Identifier: MIT

test('workload', executable('test_workload', 'test_workload.c',
                            dependencies : [idep_bench, dep_cmocka]), suite : 'bench')
