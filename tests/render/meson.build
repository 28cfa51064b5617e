# SPDX-License-Identifier: MIT

test(
  'cwbvh',
  executable('cwbvh_test', 'cwbvh_test.c', 'binary_trees.c',
             dependencies : [dep_cmocka, idep_mesa, idep_render, idep_runner]),
  suite : 'render',
)
