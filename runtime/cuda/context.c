/* Contexts. HIP has none, so ours are owners of resources on HIP's one state per GPU. */
#include "cuda/work.h"

enum { DEEPEST_STACK = 64, API_VERSION = 3020 };

static struct os_lock contexts_lock;
static struct CUctx_st primaries[MAX_GPUS];
static VEC(CUcontext) created;

_Thread_local struct thread_state this_thread;

/* The contexts under the current one. */
static _Thread_local struct {
    CUcontext items[DEEPEST_STACK];
    unsigned depth;
} below;

uint64_t unique_id(void)
{
    static _Atomic uint64_t last;
    return ++last;
}

static int bind_gpu(const struct gpu *gpu)
{
    TRY(hip.gone);
    if (this_thread.bound != gpu)
        TRY(HIP(SetDevice, gpu->ordinal));
    this_thread.bound = gpu;
    return 0;
}

int context_bind(CUcontext context)
{
    if (!context) {
        struct gpu *gpu;
        TRY(device_gpu(0, &gpu));
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    return context->id ? bind_gpu(context->gpu) : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

int context_enter(CUcontext *context)
{
    *context = this_thread.current;
    TRY(context_bind(*context));
    return (*context)->fault;
}

int context_note(CUcontext context, int error)
{
    /* A failed assertion has printed its own message. */
    if (error == CUDA_ERROR_LAUNCH_FAILED)
        explain(error);
    if (error == CUDA_ERROR_LAUNCH_FAILED || error == CUDA_ERROR_ASSERT)
        context->fault = error;
    return error ? error : context->fault;
}

int context_wait(CUcontext context, ptx2gcn_stream stream)
{
    TRY(context_bind(context));
    return context_note(context, services_synchronize(&context->services, stream));
}

void resource_attach(struct resource *resource, CUcontext context,
                     void (*release)(struct resource *))
{
    os_lock(&context->lock);
    *resource = (struct resource){NULL, context->resources, context, release};
    if (resource->next)
        resource->next->previous = resource;
    context->resources = resource;
    os_unlock(&context->lock);
}

int resource_destroy(void *owner)
{
    struct resource *resource = owner;
    if (!resource)
        return CUDA_ERROR_INVALID_HANDLE;
    /* Destructors of static objects come here, and often abort on an error. */
    if (hip.gone)
        return 0;
    CUcontext context = resource->context;
    TRY(bind_gpu(context->gpu));
    os_lock(&context->lock);
    *(resource->previous ? &resource->previous->next : &context->resources) = resource->next;
    if (resource->next)
        resource->next->previous = resource->previous;
    os_unlock(&context->lock);
    resource->release(resource);
    return 0;
}

static void open_context(CUcontext context, CUdevice device, struct gpu *gpu)
{
    context->gpu = gpu;
    context->device = device;
    context->fault = context->cache_config = 0;
    context->peers = 0;
    context->default_stream = (struct CUstream_st){.resource.context = context, .id = unique_id()};
    services_open(&context->services, gpu);
    context->id = unique_id();
}

static void close_context(CUcontext context)
{
    if (context_bind(context))
        return;
    context_wait(context, EVERY_STREAM);
    /* The newest first, so allocations go before their pools. */
    while (context->resources)
        resource_destroy(context->resources);
    services_close(&context->services);
    free(context->streams.items);
    free(context->pools.items);
    context->streams = (__typeof__(context->streams)){0};
    context->pools = (__typeof__(context->pools)){0};
    context->default_pool = context->pool = NULL;
    context->id = 0;
}

static int lock_primary(CUdevice device, CUcontext *context, struct gpu **gpu)
{
    TRY(device_gpu(device, gpu));
    *context = &primaries[device];
    os_lock(&contexts_lock);
    return 0;
}

static int open_primary(CUcontext *primary, CUdevice device, bool retain)
{
    static bool held_for_runtime[MAX_GPUS];
    struct gpu *gpu;
    if (!primary)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(lock_primary(device, primary, &gpu));
    if (!(*primary)->id)
        open_context(*primary, device, gpu);
    (*primary)->references += retain || !held_for_runtime[device];
    held_for_runtime[device] |= !retain;
    os_unlock(&contexts_lock);
    return 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    return open_primary(context, device, true);
}

CUresult ptx2gcn_cuda_primary(CUcontext *context, CUdevice device)
{
    TRY(cuInit(0));
    return open_primary(context, device, false);
}

CUresult ptx2gcn_cuda_activate(void)
{
    CUcontext context = this_thread.current;
    if (context && context->id)
        return context->fault;
    TRY(ptx2gcn_cuda_primary(&this_thread.current, context ? context->device : 0));
    return this_thread.current->fault;
}

int context_for_device(CUdevice device, CUcontext *context)
{
    *context = this_thread.current;
    if (*context && (*context)->id && (*context)->device == device)
        return 0;
    return ptx2gcn_cuda_primary(context, device);
}

bool *ptx2gcn_cuda_per_thread(void)
{
    return &this_thread.per_thread;
}

CUdevice ptx2gcn_cuda_device(void)
{
    return this_thread.current ? this_thread.current->device : 0;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    CUcontext context;
    struct gpu *gpu;
    if (hip.gone)
        return 0;
    TRY(lock_primary(device, &context, &gpu));
    bool held = context->references;
    if (held && !--context->references)
        close_context(context);
    os_unlock(&contexts_lock);
    return held ? 0 : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    CUcontext context;
    struct gpu *gpu;
    TRY(lock_primary(device, &context, &gpu));
    close_context(context);
    os_unlock(&contexts_lock);
    return 0;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    struct gpu *gpu;
    TRY(device_gpu(device, &gpu));
    TRY(ANSWER(flags, primaries[device].flags));
    return ANSWER(active, primaries[device].id != 0);
}

/* The flags say how to wait and what to tune; none changes a result. */
static int set_flags(CUcontext context, unsigned flags)
{
    if (flags & ~CU_CTX_FLAGS_ALL)
        return CUDA_ERROR_INVALID_VALUE;
    context->flags = flags;
    return 0;
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags)
{
    struct gpu *gpu;
    TRY(device_gpu(device, &gpu));
    return set_flags(&primaries[device], flags);
}

CUresult cuCtxCreate_v2(CUcontext *result, unsigned flags, CUdevice device)
{
    struct gpu *gpu;
    TRY(device_gpu(device, &gpu));
    if (!result || flags & ~CU_CTX_FLAGS_ALL)
        return CUDA_ERROR_INVALID_VALUE;
    CUcontext context = NULL;
    os_lock(&contexts_lock);
    vec_each (old, &created)
        if (!(*old)->id)
            context = *old;
    if (!context)
        vec_push(&created, context = xcalloc(1, sizeof *context));
    context->flags = flags;
    open_context(context, device, gpu);
    os_unlock(&contexts_lock);
    *result = context;
    return cuCtxPushCurrent_v2(context);
}

CUresult cuCtxCreate_v3(CUcontext *context, void *affinities, int count, unsigned flags,
                        CUdevice device)
{
    return affinities && count ? LACKS("execution affinity")
                               : cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, const CUctxCreateParams *params, unsigned flags,
                        CUdevice device)
{
    if (params && params->cigParams)
        return LACKS("a context shared with graphics");
    return params ? cuCtxCreate_v3(context, params->execAffinityParams,
                                   params->numExecAffinityParams, flags, device)
                  : cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxDestroy_v2(CUcontext context)
{
    if (!context || context == &primaries[context->device] || !context->id)
        return CUDA_ERROR_INVALID_CONTEXT;
    os_lock(&contexts_lock);
    close_context(context);
    os_unlock(&contexts_lock);
    return this_thread.current == context ? cuCtxPopCurrent_v2(NULL) : 0;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    if (!context)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (below.depth == DEEPEST_STACK)
        return explain(
            error_set(CUDA_ERROR_OUT_OF_MEMORY, "a thread can push %d contexts", DEEPEST_STACK));
    below.items[below.depth++] = this_thread.current;
    this_thread.current = context;
    return 0;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    if (!this_thread.current)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (context)
        *context = this_thread.current;
    this_thread.current = below.depth ? below.items[--below.depth] : NULL;
    return 0;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    if (!context)
        return this_thread.current ? cuCtxPopCurrent_v2(NULL) : 0;
    this_thread.current = context;
    return 0;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    struct gpu *gpu;
    TRY(device_gpu(0, &gpu));
    return ANSWER(context, this_thread.current);
}

/* Several functions take NULL for the current context. */
static int or_current(CUcontext *context)
{
    if (!*context)
        *context = this_thread.current;
    return context_bind(*context);
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    TRY(or_current(&context));
    return ANSWER(device, context->device);
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    TRY(or_current(&context));
    return ANSWER(id, context->id);
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned *version)
{
    TRY(or_current(&context));
    return ANSWER(version, API_VERSION);
}

CUresult cuCtxGetFlags(unsigned *flags)
{
    TRY(context_bind(this_thread.current));
    return ANSWER(flags, this_thread.current->flags);
}

CUresult cuCtxSetFlags(unsigned flags)
{
    TRY(context_bind(this_thread.current));
    return set_flags(this_thread.current, flags);
}

/* A preference that CUDA too may ignore. */
CUresult cuCtxSetCacheConfig(int config)
{
    TRY(context_bind(this_thread.current));
    if ((unsigned)config > CU_FUNC_CACHE_PREFER_EQUAL)
        return CUDA_ERROR_INVALID_VALUE;
    this_thread.current->cache_config = config;
    return 0;
}

CUresult cuCtxGetCacheConfig(int *config)
{
    TRY(context_bind(this_thread.current));
    return ANSWER(config, this_thread.current->cache_config);
}

/* As on NVIDIA's GPUs since Maxwell, the banks' width is fixed. */
CUresult cuCtxSetSharedMemConfig(int config)
{
    TRY(context_bind(this_thread.current));
    return (unsigned)config > CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE ? CUDA_ERROR_INVALID_VALUE
                                                                        : 0;
}

CUresult cuCtxGetSharedMemConfig(int *config)
{
    TRY(context_bind(this_thread.current));
    return ANSWER(config, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
    TRY(or_current(&context));
    if (capture_spoil_context(context, false))
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    TRY(context_wait(context, EVERY_STREAM));
    pools_trim(context, false);
    return 0;
}

CUresult cuCtxSynchronize(void)
{
    return cuCtxSynchronize_v2(NULL);
}

_Static_assert(CU_LIMIT_MALLOC_HEAP_SIZE + 1 == LIMIT_COUNT, "limits are numbered alike");

CUresult cuCtxSetLimit(int limit, size_t value)
{
    TRY(context_bind(this_thread.current));
    if (limit < 0 || limit >= LIMIT_COUNT)
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    return services_set_limit(&this_thread.current->services, limit, value);
}

CUresult cuCtxGetLimit(size_t *value, int limit)
{
    TRY(context_bind(this_thread.current));
    if (limit < 0 || limit >= LIMIT_COUNT)
        return CUDA_ERROR_UNSUPPORTED_LIMIT;
    return ANSWER(value, this_thread.current->services.limits[limit]);
}
