# SPDX-License-Identifier: MIT

llvm_major = ' '.join(mesa_args).split('MESA_LLVM_VERSION_STRING="')[1].split('.')[0]
llvm_headers = run_command('llvm-config-' + llvm_major, '--includedir', check : true).stdout().strip()

# Mesa's intel_clc, linked again so that it also prints its instructions' source lines.
# grlc knows it by its bytes, so nothing of this build's folder or flags may get into it.
debug_clc_hooks = static_library(
  'debug_clc_hooks', 'hooks.c', 'llvm_loops.c', 'nir_places.c', 'spirv_places.c',
  c_args : ['-O1', '-g0', '-fno-sanitize=all', '-D__FILE__=""', '-Wno-builtin-macro-redefined',
            '-isystem' + llvm_headers],
  dependencies : idep_mesa_headers,
)

prog_debug_clc = custom_target(
  input : debug_clc_hooks,
  output : 'debug_clc',
  command : [prog_python, files('link.py'), mesa_build, '@INPUT@', '@OUTPUT@'],
)
