#include "cuda/work.h"

static void release_stream(struct resource *resource)
{
    CUstream stream = (CUstream)resource;
    if (stream->capture)
        capture_leave(stream);
    hip.StreamDestroy(stream->hip);
    free(stream);
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
    CUcontext context;
    int hip_least, hip_greatest;
    TRY(context_enter(&context));
    TRY(HIP(DeviceGetStreamPriorityRange, &hip_least, &hip_greatest));
    /* HIP also has a priority below the default, but CUDA programs take 0 for the least. */
    if (least)
        *least = 0;
    if (greatest)
        *greatest = hip_greatest;
    return 0;
}

CUresult cuStreamCreateWithPriority(CUstream *result, unsigned flags, int priority)
{
    CUcontext context;
    int greatest;
    ptx2gcn_stream hip_stream;
    TRY(context_enter(&context));
    if (!result || flags & ~CU_STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(cuCtxGetStreamPriorityRange(NULL, &greatest));
    priority = priority > 0 ? 0 : priority < greatest ? greatest : priority;
    TRY(HIP(StreamCreateWithPriority, &hip_stream, flags, priority));
    CUstream stream = *result = xcalloc(1, sizeof *stream);
    *stream = (struct CUstream_st){
        .hip = hip_stream, .flags = flags, .priority = priority, .id = unique_id()};
    resource_attach(&stream->resource, context, release_stream);
    return 0;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return cuStreamCreateWithPriority(stream, flags, 0);
}

static bool is_default(CUstream stream)
{
    return (uintptr_t)stream <= (uintptr_t)CU_STREAM_PER_THREAD;
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    return resource_destroy(is_default(stream) ? NULL : stream);
}

/* Its address names the thread. A later thread that gets the same one takes the streams over. */
static _Thread_local char thread;

static CUstream find_thread_stream(CUcontext context)
{
    CUstream found = NULL;
    os_lock(&context->lock);
    vec_each (stream, &context->thread_streams)
        if ((*stream)->thread == &thread)
            found = *stream;
    os_unlock(&context->lock);
    return found;
}

static int thread_stream(CUcontext context, CUstream *stream)
{
    if ((*stream = find_thread_stream(context)))
        return 0;
    TRY(cuStreamCreate(stream, 0));
    (*stream)->thread = &thread;
    os_lock(&context->lock);
    vec_push(&context->thread_streams, *stream);
    os_unlock(&context->lock);
    return 0;
}

int stream_enter(CUstream *stream)
{
    CUcontext context;
    if (!is_default(*stream)) {
        context = (*stream)->resource.context;
        TRY(context_bind(context));
        return context->fault;
    }
    TRY(context_enter(&context));
    if (*stream == CU_STREAM_PER_THREAD)
        return thread_stream(context, stream);
    /* 0 is the per-thread stream in code compiled for that. The legacy stream can stand in for it,
     * except in a capture; and then CUDA does not allow the legacy stream. */
    CUstream own = !*stream && captures_exist() ? find_thread_stream(context) : NULL;
    *stream = own && own->capture ? own : &context->default_stream;
    return 0;
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags)
{
    TRY(stream_enter(&stream));
    return ANSWER(flags, stream->flags);
}

CUresult cuStreamGetPriority(CUstream stream, int *priority)
{
    TRY(stream_enter(&stream));
    return ANSWER(priority, stream->priority);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
    TRY(stream_enter(&stream));
    return ANSWER(id, stream->id);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    TRY(stream_enter(&stream));
    return ANSWER(context, stream->resource.context);
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device)
{
    TRY(stream_enter(&stream));
    return ANSWER(device, stream->resource.context->device);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    TRY(stream_enter(&stream));
    if (stream->capture)
        return capture_spoil(stream);
    TRY(context_wait(stream->resource.context, stream->hip));
    pools_trim(stream->resource.context, false);
    return 0;
}

CUresult cuStreamQuery(CUstream stream)
{
    TRY(stream_enter(&stream));
    if (stream->capture)
        return capture_spoil(stream);
    CUcontext context = stream->resource.context;
    TRY(hip.StreamQuery(stream->hip));
    return context_note(context, services_collect(&context->services));
}

static int call_in_stream(CUstream stream, struct host_work host)
{
    TRY(stream_enter(&stream));
    if (!host.function && !host.callback)
        return CUDA_ERROR_INVALID_VALUE;
    return work_submit(stream, &(struct work){CU_GRAPH_NODE_TYPE_HOST, .host = host});
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    return call_in_stream(stream, (struct host_work){.function = function, .data = data});
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data, unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE
                 : call_in_stream(stream, (struct host_work){NULL, callback, stream, data});
}
