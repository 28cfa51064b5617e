# SPDX-License-Identifier: MIT

shared_module(
  'grl_drm_shim',
  files('buffers.c', 'contexts.c', 'handles.c', 'interpose.c', 'queries.c', 'syncobjs.c'),
  dependencies : [idep_sim, idep_mesa],
  gnu_symbol_visibility : 'hidden',
  link_args : ['-Wl,--exclude-libs,ALL', '-Wl,--no-undefined'],
  install : true,
  install_dir : preload_dir,
)
