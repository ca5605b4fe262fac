/* What a stream runs at once, or a graph keeps for later. */
#pragma once

#include "cuda/driver.h"

struct kernel_work {
    CUfunction function;
    struct launch launch;
    void *const *arguments;
    const void *packed; /* in their place */
};

struct copy_work {
    uint8_t *to;
    const uint8_t *from;
    size_t width, height, depth; /* the width in bytes */
    size_t to_pitch, from_pitch, to_slice, from_slice;
};

struct host_work {
    CUhostFn function;
    CUstreamCallback callback; /* in its place */
    CUstream handle;           /* for the callback */
    void *data;
};

struct work {
    int type; /* CU_GRAPH_NODE_TYPE_... */
    union {
        struct kernel_work kernel;
        struct copy_work copy;
        CUDA_MEMSET_NODE_PARAMS fill;
        struct host_work host;
    };
};

/* Queues or captures the work. The stream has been entered. */
int work_submit(CUstream stream, const struct work *work);

/* These check what an application asks for, and describe it. */
int work_from_launch(struct work *work, CUcontext context,
                     const CUDA_KERNEL_NODE_PARAMS_v1 *params);
int work_from_copy(struct work *work, const CUDA_MEMCPY3D *params);
int work_from_fill(struct work *work, const CUDA_MEMSET_NODE_PARAMS *params);

/* ---- graph.c ---- */

CUgraphNode graph_append(CUgraph graph, const struct work *work);

/* ---- capture.c: the functions that take a stream expect it to be capturing ---- */

bool captures_exist(void);
int capture_append(CUstream stream, const struct work *work);
/* For a call that a capture does not allow. Returns the error. */
int capture_spoil(CUstream stream);
uint64_t capture_id(CUstream stream);
/* Makes any stream wait for an event that was recorded in the capture with this id. */
int capture_join(CUstream stream, uint64_t id);
void capture_leave(CUstream stream);
