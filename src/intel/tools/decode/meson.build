# SPDX-License-Identifier: MIT

# Mesa's reader of genxml. Its own build of it is unoptimised.
idep_genxml_reader = declare_dependency(
  link_with : static_library('genxml_reader', mesa_source / 'src/intel/decoder/intel_decoder.c',
                             c_args : '-w', dependencies : idep_mesa_headers),
  dependencies : idep_mesa,
)

decode_instruction_files = files('instruction.c', 'math.c', 'operands.c')

# The fuzzer compiles these again, with the sanitizers.
decode_files = decode_instruction_files + files(
  'ascii85.c',
  'error_state.c',
  'launch.c',
  'listing.c',
  'report.c',
  'sources.c',
  'verdict.c',
  'verdict_json.c',
  'verdict_text.c',
)

shared_library(
  'grl_igt_decoder', 'igt_preload.c', '../base/fail.c', decode_instruction_files,
  include_directories : '..',
  dependencies : idep_genxml_reader,
  gnu_symbol_visibility : 'hidden',
  link_args : '-Wl,--exclude-libs,ALL',
  install : true,
  install_dir : preload_dir,
)
