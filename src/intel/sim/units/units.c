/* SPDX-License-Identifier: MIT */

#include "units.h"

#include "compiler/brw_eu_defines.h"
#include "image/image_messages.h"
#include "lsc.h"
#include "rt/rt_messages.h"

const struct eu_unit shared_functions[EU_SFID_COUNT] = {
   [BRW_SFID_SAMPLER] = {sampler_message},
   [GEN_RT_SFID_BINDLESS_THREAD_DISPATCH] = {btd_message},
   [GEN_RT_SFID_RAY_TRACE_ACCELERATOR] = {rt_trace_message},
   [HSW_SFID_DATAPORT_DATA_CACHE_1] = {legacy_typed_message},
   [GFX12_SFID_TGM] = {lsc_typed_message},
   [GFX12_SFID_SLM] = {lsc_local_message, true},
   [GFX12_SFID_UGM] = {lsc_global_message, true},
};
