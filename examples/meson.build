# SPDX-License-Identifier: MIT

executable('tetrahedron', 'tetrahedron.c', dependencies : idep_runner)
