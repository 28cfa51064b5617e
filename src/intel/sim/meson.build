# SPDX-License-Identifier: MIT

command_layouts = custom_target(
  input : 'gen_commands.py',
  output : 'command_layouts.h',
  command : [prog_python, '-B', '@INPUT@', mesa_source / 'src/intel/genxml'],
  capture : true,
)

sim_files = files(
  'buffers.c', 'caches.c', 'gpu.c', 'scheduler.c', 'sim_error_state.c',
  'streamer.c', 'streamer_memory.c', 'streamer_registers.c', 'streamer_wait.c', 'streamer_walker.c',
  'eu_arithmetic.c', 'eu_control.c', 'eu_decode.c', 'eu_group.c', 'eu_memory.c', 'eu_operands.c',
  'eu_program.c', 'eu_scalar.c', 'eu_send.c', 'eu_thread.c', 'eu_translate.c',
  'lsc.c', 'lsc_atomic.c',
  'image/image.c', 'image/sampler.c', 'image/typed.c',
  'rt/btd.c', 'rt/rt_intersect.c', 'rt/rt_trace.c', 'rt/rt_traverse.c',
)

# The lanes' arithmetic, once for CPUs with AVX2 and once for any.
sim_alus = []
foreach name, args : {'avx2' : ['-mavx2', '-mfma', '-mf16c'], 'portable' : ['-O1', '-Wno-psabi']}
  sim_alus += static_library(
    f'sim_alu_@name@', 'eu_alu.c',
    c_args : args + [f'-DEU_ALU=eu_alu_@name@', '-ffp-contract=off', '-frounding-math', '-g1'],
    dependencies : idep_mesa_headers,
  )
endforeach

libsim = static_library(
  'sim', sim_files, command_layouts,
  link_whole : sim_alus,
  dependencies : idep_mesa_headers,
)

idep_sim = declare_dependency(
  link_with : libsim,
  include_directories : '.',
  dependencies : idep_mesa,
)

subdir('drm-shim')
subdir('opencl')
