/* cuBLASLt's descriptors. Programs may hold them in their own memory, so each must fit in the
 * opaque struct of CUDA 11's header. */
#pragma once

#include "blas/blas.h"

struct layout {
    int32_t type, order, batch_count, batch_mode;
    uint64_t rows, columns;
    int64_t leading, batch_step;
};

struct matmul {
    int32_t compute_type, scale_type, pointer_mode, operations[3];
    int32_t epilogue, bias_type, sm_count_target;
    int8_t fast_accumulation;
    const void *bias;
    int64_t bias_batch_step;
};

/* Only stored: our one algorithm needs neither workspace nor alignment. */
struct preference {
    uint64_t workspace_bytes, implementations;
    uint32_t search_mode, reduction_schemes, alignments[4];
    float waves;
};

_Static_assert(sizeof(struct layout) <= 64 && sizeof(struct matmul) <= 88 &&
                   sizeof(struct preference) <= 64,
               "a descriptor is too large");
