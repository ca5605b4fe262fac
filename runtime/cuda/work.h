/* What a stream runs at once, or a graph keeps for later. */
#pragma once

#include "cuda/stream.h"

struct kernel_work {
    CUfunction function;
    struct launch launch;
    void *const *arguments;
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
int work_from_copy(struct work *work, const CUDA_MEMCPY3D *params);
int work_from_fill(struct work *work, const CUDA_MEMSET_NODE_PARAMS *params);

/* ---- launch.c ---- */

/* Points `arguments`, one for each parameter, into the buffer that a launch's `extra` names. */
int launch_unpack(void *const *extra, const struct kernel_info *info, void **arguments);

/* ---- graph.c ---- */

CUgraphNode graph_append(CUgraph graph, const struct work *work);

/* ---- capture.c ---- */

int capture_append(CUstream stream, const struct work *work);
/* 0 if the stream is not capturing. */
uint64_t capture_id(CUstream stream);
/* Makes any stream wait for an event that was recorded in the capture with this id. */
int capture_join(CUstream stream, uint64_t id);
void capture_leave(CUstream stream);

/* For a call that a capture does not allow. These return whether they found one to spoil. */
bool capture_spoil(uint64_t id);
bool capture_spoil_context(CUcontext context, bool only_blocking);

/* Spoils the capture that the stream is in, if any, and then fails. */
int capture_forbid(CUstream stream);
