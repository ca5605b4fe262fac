/* What the parts of libcuda share. */
#pragma once

#include "core/module.h"
#include "cuda/api.h"
#include "support/map.h"

#include <string.h>

enum { DEFAULT_SHARED_BYTES = 48 << 10, MAX_BLOCKS_PER_MULTIPROCESSOR = 16 };

/* Something that a context releases when it is destroyed. It comes first in its owner. */
struct resource {
    struct resource *previous, *next;
    CUcontext context;
    void (*release)(struct resource *resource); /* frees the owner too */
};

struct CUstream_st {
    struct resource resource;
    ptx2gcn_stream hip;
    unsigned flags;
    int priority;
    uint64_t id;
    _Atomic(struct capture *) capture;
    const void *thread; /* for a per-thread default stream */
};

struct CUctx_st {
    struct gpu *gpu;
    CUdevice device;
    atomic_uint flags;
    unsigned references; /* of a primary context */
    /* 0 while destroyed. Contexts are reused and never freed, so stale handles are harmless. */
    _Atomic uint64_t id;
    atomic_int fault; /* as on NVIDIA's GPUs, it stays until the context is reset */
    atomic_int cache_config;
    _Atomic uint64_t peers; /* a bit for each device that it has asked to reach */
    struct service_host services;
    struct CUstream_st default_stream;

    struct os_lock lock; /* for what follows */
    struct resource *resources;
    VEC(CUstream) streams;
    VEC(CUmemoryPool) pools;
    CUmemoryPool default_pool, pool;
};

/* A CUkernel may be passed for a CUfunction, and either for a host function. Their first field
 * tells them apart; on x86-64, these are instructions that fault. */
enum handle_kind { HANDLE_FUNCTION = 0x46f40b0f, HANDLE_KERNEL = 0x4bf40b0f };

static inline enum handle_kind handle_kind(const void *handle)
{
    enum handle_kind kind;
    memcpy(&kind, handle, sizeof kind);
    return kind;
}

struct CUfunc_st {
    enum handle_kind kind;
    const ptx2gcn_kernel *kernel;
    CUmodule module;
    atomic_int max_dynamic_shared_bytes, carveout;
    _Atomic(const void *) host_symbol; /* the runtime API's name for it */
};

struct CUmod_st {
    struct resource resource;
    struct os_lock lock;
    ptx2gcn_module loaded;
    struct store_module *store; /* NULL for one of our fat binaries */
    struct variables variables; /* of the store's module, once needed */
    struct map functions;       /* from a kernel's description to its CUfunction */
    VEC(void *) published;      /* its variables that are in the table of allocations */
    bool in_library;
};

struct CUarray_st {
    struct resource resource;
    CUDA_ARRAY3D_DESCRIPTOR shape;
    uint8_t *texels;
    size_t pitch, rows, slices;
};

static inline void *as_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

/* ---- errors.c ---- */

/* CUDA has only numbers for errors, so what the user must know goes to standard error. Prints the
 * thread's error message if `error` is not 0, and returns `error`. */
int explain(int error);

/* ---- device.c ---- */

/* Fails before cuInit, and for a device that does not exist. */
int device_gpu(CUdevice device, struct gpu **gpu);

/* ---- context.c ---- */

extern _Thread_local struct thread_state {
    CUcontext current;
    const struct gpu *bound; /* HIP's current device */
    bool per_thread;         /* in a call for which stream 0 is the per-thread stream */
} this_thread __attribute__((visibility("hidden")));

/* Whether entering the context would succeed and have nothing to do. */
static inline bool context_ready(CUcontext context)
{
    return context && context->id && context->gpu == this_thread.bound && !context->fault &&
           !hip.gone;
}

uint64_t unique_id(void);

/* Makes the context's GPU HIP's current device. Fails for a destroyed context. */
int context_bind(CUcontext context);
/* Binds the thread's current context, and fails if a kernel has faulted in it. */
int context_enter(CUcontext *context);
/* For calls that need no context in CUDA: the current one if it is on the device, else the primary.
 */
int context_for_device(CUdevice device, CUcontext *context);
/* Takes the result of a call to the context's services, and keeps a fault. */
int context_note(CUcontext context, int error);
/* Binds the context, and waits for a stream or for EVERY_STREAM. */
int context_wait(CUcontext context, ptx2gcn_stream stream);

void resource_attach(struct resource *resource, CUcontext context,
                     void (*release)(struct resource *));
/* NULL is an invalid handle. */
int resource_destroy(void *owner);

/* ---- peer.c ---- */

/* Lets a context's kernels reach the memory of a GPU. */
int peer_open(CUcontext context, const struct gpu *gpu);

/* ---- pool.c ---- */

/* Gives back what the context's pools hold past their thresholds, or all that is idle. That waits
 * for all of the GPU's streams. */
void pools_trim(CUcontext context, bool everything);
bool pools_past_threshold(CUcontext context);

/* ---- array.c ---- */

/* 0 for a format or a channel count that we do not have. */
unsigned texel_bytes(int format, unsigned channels);

/* ---- registry.c ---- */

/* As in 86. */
int registry_compute_capability(void);
