# SPDX-License-Identifier: MIT

command_layouts = custom_target(
  input : 'base/gen_commands.py',
  output : 'command_layouts.h',
  command : [prog_python, '-B', '@INPUT@', mesa_source / 'src/intel/genxml'],
  capture : true,
)

sim_files = files(
  'base/fault.c',
  'base/kernels.c',
  'base/platform.c',
  'error_state/error_state.c',
  'eu/arithmetic.c',
  'eu/control.c',
  'eu/decode.c',
  'eu/faults.c',
  'eu/group.c',
  'eu/listing.c',
  'eu/operands.c',
  'eu/polling.c',
  'eu/program.c',
  'eu/programs.c',
  'eu/reply.c',
  'eu/scalar.c',
  'eu/scheduler.c',
  'eu/scoreboard.c',
  'eu/send.c',
  'eu/thread.c',
  'eu/translate.c',
  'eu/wide.c',
  'eu/wide_ops.c',
  'gpu.c',
  'memory/buffers.c',
  'memory/caches.c',
  'memory/group_races.c',
  'memory/l1.c',
  'memory/memory.c',
  'memory/port.c',
  'memory/port_sparse.c',
  'memory/races.c',
  'memory/sparse.c',
  'streamer/access.c',
  'streamer/math.c',
  'streamer/registers.c',
  'streamer/state.c',
  'streamer/stores.c',
  'streamer/streamer.c',
  'streamer/wait.c',
  'streamer/walker.c',
  'units/image/filter.c',
  'units/image/image.c',
  'units/image/sampler.c',
  'units/image/typed.c',
  'units/lsc.c',
  'units/lsc_atomic.c',
  'units/rt/btd.c',
  'units/rt/rt_codec.c',
  'units/rt/rt_intersect.c',
  'units/rt/rt_trace.c',
  'units/rt/rt_traverse.c',
  'units/surface.c',
  'units/units.c',
)

# The lanes' arithmetic, once for CPUs with AVX2 and once for any.
sim_alus = []
foreach name, args : {'avx2' : ['-mavx2', '-mfma', '-mf16c'], 'portable' : ['-O1', '-Wno-psabi']}
  sim_alus += static_library(
    f'sim_alu_@name@', 'eu/alu.c',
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
