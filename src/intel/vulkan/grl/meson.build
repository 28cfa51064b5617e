# SPDX-License-Identifier: MIT

if run_command(prog_python, '-c', 'import lark', check : false).returncode() != 0
  error('GRL needs the Python module lark, for @0@'.format(prog_python.full_path()))
endif

# In gpu/. Every KERNEL() of a file is compiled.
grl_kernel_files = [
  'collapse.cl',
  'copy.cl',
  'finish.cl',
  'hploc.cl',
  'instances.cl',
  'leaves.cl',
  'pieces.cl',
  'plan.cl',
  'refit.cl',
  'reinsert.cl',
  'rework.cl',
  'sah_subtree.cl',
  'sah_top.cl',
  'small.cl',
  'snapshot.cl',
  'sort.cl',
  'ties.cl',
]
grl_metakernel_files = [
  'best.grl',
  'build.grl',
  'copy.grl',
  'fast.grl',
  'sah.grl',
  'snapshot.grl',
  'update.grl',
]

# A kernel that uses scratch memory fails the build unless it is here, as
# 'file.cl' : ['--allow-scratch', 'kernel', 'the reason'].
# --wide is for files that do less work at 32 lanes: see docs/performance.md.
grl_kernel_options = {
  'finish.cl' : ['--wide'],
  'sort.cl' : ['--wide'],
  'ties.cl' : ['--wide'],
}

grl_files = files(
  'grl_build.c',
  'grl_call.c',
  'grl_capture.c',
  'grl_copy.c',
  'grl_deferred.c',
  'grl_input.c',
  'grl_layout.c',
  'grl_manifest.c',
  'grl_run.c',
  'grl_snapshot.c',
  'grl_stages.c',
  'grl_update.c',
  'streamer/arithmetic.c',
  'streamer/control.c',
  'streamer/registers.c',
  'streamer/registry.c',
)

subdir('anv')

# The stand-alone build sets these, and may set grl_backend_args.
grl_platforms = get_variable('grl_platforms', ['dg2', 'mtl', 'lnl', 'bmg', 'ptl'])
grl_lanes = get_variable('grl_lanes', '16')
grl_clc_cache = get_variable('grl_clc_cache', meson.current_build_dir() / 'clc-cache')

inc_grl = include_directories('include', 'streamer')

if is_variable('grl_backend_args')
  grl_backend_depends = []
elif is_variable('prog_intel_clc')
  grl_backend_args = ['--intel-clc', prog_intel_clc]
  grl_backend_depends = dep_prog_intel_clc
else
  subdir('grlc/backends/grl_clc')
  grl_backend_args = ['--mesa-clc', prog_mesa_clc, '--grl-clc', prog_grl_clc]
  grl_backend_depends = []
endif

grlc_common_files = files(
  'grlc/backends/__init__.py',
  'grlc/backends/intel_clc.py',
  'grlc/backends/mesa_clc.py',
  'grlc/command.py',
  'grlc/kernels.py',
  'grlc/output.py',
  'grlc/source.py',
)
grlc_kernel_files = grlc_common_files + files(
  'grlc/kernel_command.py',
  'grlc/templates/kernels.c.mako',
)
grlc_metakernel_files = grlc_common_files + files(
  'grlc/allocate.py',
  'grlc/check.py',
  'grlc/compiler.py',
  'grlc/datatypes.py',
  'grlc/emit.py',
  'grlc/expressions.py',
  'grlc/flow.py',
  'grlc/flushes.py',
  'grlc/grammar.lark',
  'grlc/headers.py',
  'grlc/ir.py',
  'grlc/lower.py',
  'grlc/metakernel_command.py',
  'grlc/optimize.py',
  'grlc/parse.py',
  'grlc/paths.py',
  'grlc/program.py',
  'grlc/statements.py',
  'grlc/templates/module.c.mako',
  'grlc/templates/module.h.mako',
  'grlc/values.py',
  'grlc/waits.py',
)

# Any folder may use these two commands and rules as the loops below do.
grlc_io_args = ['@INPUT@', '-o', '@OUTDIR@', '--depfile', '@DEPFILE@']
grl_kernel_compiler = [
  prog_python, files('compile_kernels.py'), grlc_io_args, grl_backend_args,
  '--cache', grl_clc_cache,
]
grl_kernel_command = [grl_kernel_compiler, '--lanes', grl_lanes]
foreach platform : grl_platforms
  grl_kernel_command += ['--platform', platform]
endforeach
grl_kernel_rule = {
  'output' : ['@PLAINNAME@.c', '@PLAINNAME@.json'],
  'depfile' : '@PLAINNAME@.d',
  'depend_files' : grlc_kernel_files,
  'depends' : grl_backend_depends,
}

grl_metakernel_command = [
  prog_python, files('compile_metakernels.py'), grlc_io_args, '--compiled-kernels', '@OUTDIR@',
]
grl_metakernel_rule = {
  'output' : ['@PLAINNAME@.h', '@PLAINNAME@.c'],
  'depfile' : '@PLAINNAME@.d',
  'depend_files' : grlc_metakernel_files,
}

grl_kernels = []
foreach file : grl_kernel_files
  grl_kernels += custom_target(
    file,
    input : 'gpu' / file,
    command : [grl_kernel_command, grl_kernel_options.get(file, [])],
    kwargs : grl_kernel_rule,
  )
endforeach

grl_metakernels = []
foreach file : grl_metakernel_files
  grl_metakernels += custom_target(
    file,
    input : 'gpu' / file,
    command : grl_metakernel_command,
    depends : grl_kernels,
    kwargs : grl_metakernel_rule,
  )
endforeach

grl_library_options = {
  'include_directories' : [inc_grl, inc_include, inc_src, inc_intel],
  'dependencies' : [dep_valgrind, idep_genxml, idep_nir_headers, idep_intel_dev],
  'gnu_symbol_visibility' : 'hidden',
}

grl_packers = []
foreach version : ['125', '200', '300']
  grl_packers += static_library(
    'grl_packer' + version,
    'streamer/genX_packer.c',
    c_args : [no_override_init_args, '-DGFX_VERx10=' + version],
    kwargs : grl_library_options,
  )
endforeach

libgrl = static_library(
  'grl',
  [grl_files, grl_kernels, grl_metakernels],
  link_whole : grl_packers,
  kwargs : grl_library_options,
)

idep_grl = declare_dependency(
  include_directories : inc_grl,
  link_with : libgrl,
  dependencies : grl_library_options['dependencies'],
)
