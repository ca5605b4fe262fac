/* The interpreter and the statistics, as a library of their own. The HSA library is preloaded into
 * every process under ptx2gcn-sim and needs only libc; it opens this one, with LLVM inside it, when
 * HIP starts, and keeps its symbols local, apart from those of comgr's LLVM. */
#pragma once

#include "sim/gpu/gpu.h"

struct engine {
    __typeof__(gpu_create) *create;
    __typeof__(gpu_run) *run; /* also counts what it ran */
    __typeof__(gpu_forget_code) *forget_code;
    /* Adds this process's counts to the statistics file, if there is one. */
    void (*save_stats)(void);
};

#define ENGINE_LIBRARY "libptx2gcn_sim_engine.so"
#define ENGINE_SYMBOL "ptx2gcn_sim_engine"
