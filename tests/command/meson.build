# SPDX-License-Identifier: MIT

foreach name : ['count_triangles', 'fuzz_mesh', 'misbehave']
  sanitized_programs += executable(name, name + '.c', dependencies : idep_tools)
endforeach
