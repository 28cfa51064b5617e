# SPDX-License-Identifier: MIT

idep_grl = declare_dependency(include_directories : include_directories('include'))
