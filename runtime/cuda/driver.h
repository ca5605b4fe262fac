/* What the parts of libcuda share. */
#pragma once

#include "core/module.h"
#include "cuda/api.h"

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
    struct service_host services;
    struct CUstream_st default_stream;

    struct os_lock lock; /* for what follows */
    struct resource *resources;
    VEC(CUstream) thread_streams;
    VEC(CUmemoryPool) pools;
    CUmemoryPool default_pool, pool;
};

/* A CUkernel may be passed for a CUfunction; their first field tells them apart. */
enum handle_kind { HANDLE_FUNCTION = 1, HANDLE_KERNEL };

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
    VEC(CUfunction) functions;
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
/* Waits for a stream or for EVERY_STREAM. */
int context_wait(CUcontext context, ptx2gcn_stream stream);

void resource_attach(struct resource *resource, CUcontext context,
                     void (*release)(struct resource *));
/* NULL is an invalid handle. */
int resource_destroy(void *owner);

/* ---- stream.c ---- */

/* Replaces a default stream's handle by its object, and enters the stream's context. */
int stream_enter(CUstream *stream);

/* ---- pool.c ---- */

/* Gives back what the context's pools hold past their thresholds, or all that is idle. */
void pools_trim(CUcontext context, bool everything);

/* ---- array.c ---- */

/* 0 for a format or a channel count that we do not have. */
unsigned texel_bytes(int format, unsigned channels);

/* ---- registry.c ---- */

/* As in 86. */
int registry_compute_capability(void);
