# SPDX-License-Identifier: MIT

project(
  'grl', 'c', 'cpp',
  version : '1.0.0',
  license : 'MIT',
  meson_version : '>= 1.0',
  default_options : ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2', 'werror=true'],
)

fs = import('fs')
cc = meson.get_compiler('c')
prog_python = find_program('/usr/bin/python3')

add_project_arguments('-Wmissing-prototypes', '-Wshadow', '-Wno-missing-field-initializers',
                      language : 'c')

# So that `grl decode` can quote a metakernel's lines.
add_project_arguments('-DGRL_EMBED_SOURCES', language : 'c')

# Mesa is built apart. Define what it would give src/intel/vulkan/grl.
mesa_dir = get_option('mesa')
if mesa_dir == ''
  message('Setting up Mesa, which takes a few minutes the first time')
  setup = run_command('scripts/setup', '--mesa', check : false)
  assert(setup.returncode() == 0, setup.stderr())
  mesa_dir = setup.stdout().strip()
endif
mesa_source = mesa_dir / 'source'
mesa_build = mesa_dir / 'build'

mesa_args = run_command(prog_python, 'scripts/lib/mesa_defines.py', mesa_build,
                        check : true).stdout().strip().split('\n')
foreach dir : ['include', 'src', 'src/intel', 'src/intel/dev', 'src/compiler', 'src/compiler/nir',
               'src/intel/genxml', 'src/util/format']
  mesa_args += ['-isystem' + mesa_source / dir, '-isystem' + mesa_build / dir]
endforeach

idep_mesa_headers = declare_dependency(compile_args : mesa_args)
idep_genxml = idep_mesa_headers
idep_nir_headers = idep_mesa_headers
idep_intel_dev = idep_mesa_headers
dep_valgrind = dependency('', required : false)
inc_include = []
inc_src = []
inc_intel = []
no_override_init_args = ['-Wno-override-init']
prog_intel_clc = find_program(mesa_build / 'src/intel/compiler/intel_clc')
dep_prog_intel_clc = []
if get_option('grl_clc') != ''
  grl_backend_args = ['--mesa-clc', find_program(get_option('grl_clc') / 'mesa_clc'),
                      '--grl-clc', find_program(get_option('grl_clc') / 'grl_clc')]
elif get_option('debug')
  subdir('src/intel/tools/debug_clc')
  grl_backend_args = ['--intel-clc', prog_intel_clc, '--debug-clc', prog_debug_clc]
endif

# The compiler's instruction accessors, the batch decoder, isl, device info and util.
mesa_archives = []
foreach archive : [
  'intel/decoder/libintel_decoder_brw', 'intel/compiler/libintel_compiler',
  'intel/common/libintel_common', 'intel/isl/libisl', 'intel/dev/libintel_dev',
  'intel/isl/libisl_tiled_memcpy', 'intel/isl/libisl_tiled_memcpy_sse41',
  'compiler/nir/libnir', 'compiler/libcompiler', 'util/libmesa_util', 'util/libmesa_util_sse41',
  'util/blake3/libblake3', 'c11/impl/libmesa_util_c11',
]
  mesa_archives += mesa_build / 'src' / archive + '.a'
endforeach
foreach version : [40, 50, 60, 70, 75, 80, 90, 110, 120, 125, 200, 300]
  mesa_archives += mesa_build / f'src/intel/isl/libisl_per_hw_ver@version@.a'
endforeach
idep_mesa = declare_dependency(
  link_args : ['-Wl,--gc-sections', '-Wl,--start-group', mesa_archives, '-Wl,--end-group',
               '-lstdc++', '-lm'],
  dependencies : [idep_mesa_headers, dependency('threads'), dependency('zlib'),
                  dependency('expat'), dependency('libdrm')],
)

grl_platforms = get_option('platforms')
grl_lanes = get_option('lanes')
grl_clc_cache = mesa_dir / 'clc-cache'

# Where libraries for LD_PRELOAD are installed.
preload_dir = get_option('libdir') / 'grl'

subdir('src/intel/vulkan/grl')
subdir('src/intel/sim')
subdir('src/render')
subdir('src/intel/tools')
subdir('bench')
subdir('examples')
subdir('packaging')
subdir('tests')
