# SPDX-License-Identifier: MIT

# anv compiles these as its own, with its flags and private headers.
grl_anv_files = files('grl_batch.c', 'grl_defer.c', 'grl_dump.c', 'grl_entrypoints.c')
grl_anv_per_hw_ver_files = files('genX_grl_batch.c')
