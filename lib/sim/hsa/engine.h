/* The interpreter and the statistics, as a library of their own. The HSA library is preloaded into
 * every process under ptx2gcn-sim and needs only libc; it opens this one, with LLVM inside it, when
 * HIP starts, and keeps its symbols local, apart from those of comgr's LLVM. */
#pragma once

#include "sim/gpu/gpu.h"

struct engine {
    struct gpu *(*create)(const struct gpu_model *model, gpu_find_range *find_range, void *context);
    /* Also counts what it ran. */
    bool (*run)(struct gpu *gpu, const struct gpu_dispatch *dispatch, struct gpu_stats *stats,
                struct buffer *fault);
    void (*forget_code)(struct gpu *gpu, uint64_t base, uint64_t size);
    /* Adds this process's counts to the statistics file, if there is one. */
    void (*save_stats)(void);
};

#define ENGINE_LIBRARY "libptx2gcn_sim_engine.so"
#define ENGINE_SYMBOL "ptx2gcn_sim_engine"
