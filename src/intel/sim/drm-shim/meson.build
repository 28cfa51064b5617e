# SPDX-License-Identifier: MIT

shared_module(
  'grl_drm_shim',
  files('batches.c', 'buffers.c', 'handles.c', 'i915.c', 'i915_contexts.c', 'i915_queries.c',
        'interpose.c', 'shaders.c', 'syncobjs.c', 'xe.c', 'xe_memory.c', 'xe_queries.c',
        'xe_queues.c'),
  dependencies : [idep_sim, idep_mesa],
  gnu_symbol_visibility : 'hidden',
  link_args : ['-Wl,--exclude-libs,ALL', '-Wl,--no-undefined'],
  install : true,
  install_dir : preload_dir,
)
