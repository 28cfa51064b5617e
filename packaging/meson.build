# SPDX-License-Identifier: MIT

# What `meson install` installs, besides the programs and preloaded libraries
# that their own folders mark. The product's folder has no rules of its own,
# since Mesa only links it.

product = meson.project_source_root() / 'src/intel/vulkan/grl'
data_dir = get_option('datadir') / 'grl'
include_dir = get_option('includedir') / 'grl'
libexec_dir = get_option('libexecdir') / 'grl'

# The product, with the one file of Mesa's that it calls. It is static, so that
# a program's own kernels join its list of them.
static_library('grl', mesa_source / 'src/util/fast_idiv_by_const.c', link_whole : libgrl,
               c_args : '-w', dependencies : idep_mesa_headers, install : true)
install_subdir(product / 'include', install_dir : include_dir, strip_directory : true)
install_headers(product / 'streamer/grl_registry.h', product / 'streamer/grl_streamer.h',
                subdir : 'grl')

# A driver for it outside Mesa. It is shared, to keep its copy of Mesa to itself.
shared_library(
  'grl_runner',
  link_whole : [librunner, libsim],
  dependencies : runner_dependencies,
  link_args : '-Wl,--version-script=' + meson.current_source_dir() / 'runner.map',
  link_depends : 'runner.map',
  version : meson.project_version(),
  install : true,
)
install_headers('../src/intel/sim/sim.h', '../src/intel/sim/sim_executor.h',
                '../src/intel/sim/sim_platform.h', subdir : 'grl')
install_headers('../src/intel/sim/opencl/opencl.h', subdir : 'grl/opencl')
install_headers('../src/intel/tools/runner/runner.h', subdir : 'grl/runner')

# Given a target, Meson would add its private flags, which name Mesa's cache.
pkgconfig = import('pkgconfig')
pkgconfig.generate(
  name : 'grl',
  description : 'Records builds of ray-tracing acceleration structures for Intel Xe GPUs',
  subdirs : 'grl',
  libraries : ['-L${libdir}', '-lgrl'],
)
pkgconfig.generate(
  name : 'grl-runner',
  description : 'Runs what GRL records, on a software GPU or through OpenCL',
  requires : 'grl',
  libraries : ['-L${libdir}', '-lgrl_runner'],
)

# Our shim is preloaded in front of Mesa's.
install_data(mesa_build / 'src/intel/tools/libintel_noop_drm_shim.so', install_dir : preload_dir)

# grlc looks for gpu/ and include/ beside its own folder.
foreach dir : ['gpu', 'grlc', 'include']
  install_subdir(product / dir, install_dir : data_dir,
                 exclude_directories : ['__pycache__', 'backends/__pycache__'])
endforeach
install_data('../src/intel/tools/runner/gpu/portable_nvidia.h', install_dir : data_dir / 'gpu')
install_data(product / 'compile_metakernels.py', install_dir : data_dir)
install_data(prog_intel_clc.full_path(), install_dir : libexec_dir, install_mode : 'rwxr-xr-x')

from_bindir = run_command(
  'realpath', '-ms', '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / data_dir, get_option('prefix') / libexec_dir,
  check : true,
).stdout().strip().split('\n')
configure_file(
  input : 'grlc.in',
  output : 'grlc',
  configuration : {'DATA_DIR' : from_bindir[0], 'LIBEXEC_DIR' : from_bindir[1]},
  install_dir : get_option('bindir'),
  install_mode : 'rwxr-xr-x',
)

install_data('../examples/tetrahedron.c', install_dir : get_option('datadir') / 'doc/grl/examples')
install_data('../LICENSE', install_dir : get_option('datadir') / 'doc/grl')

subdir('man')
