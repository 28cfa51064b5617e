# SPDX-License-Identifier: MIT

# Built or found as Mesa's other build-time compilers are, so that a cross build can have it.
if get_option('precomp-compiler') == 'system'
  prog_grl_clc = find_program('grl_clc', native : true)
else
  prog_grl_clc = executable(
    'grl_clc',
    files('main.c', 'passes.c'),
    include_directories : [inc_grl, inc_include, inc_src, inc_intel, inc_intel_compiler],
    c_args : [pre_args, no_override_init_args],
    link_args : [ld_args_build_id],
    dependencies : [idep_intel_compiler_brw, idep_intel_dev, idep_genxml, idep_mda],
    native : not meson.can_run_host_binaries(),
    install : get_option('install-precomp-compiler'),
  )
endif
