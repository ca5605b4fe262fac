#include "cuda/work.h"

static void release_stream(struct resource *resource)
{
    CUstream stream = (CUstream)resource;
    CUcontext context = resource->context;
    if (stream->capture)
        capture_leave(stream);
    os_lock(&context->lock);
    for (size_t i = 0; i < context->streams.count; i++)
        if (context->streams.items[i] == stream)
            context->streams.items[i] = context->streams.items[--context->streams.count];
    os_unlock(&context->lock);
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

static int create(CUstream *result, unsigned flags, int priority, const void *thread)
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
    *stream = (struct CUstream_st){.hip = hip_stream,
                                   .flags = flags,
                                   .priority = priority,
                                   .id = unique_id(),
                                   .thread = thread};
    resource_attach(&stream->resource, context, release_stream);
    os_lock(&context->lock);
    vec_push(&context->streams, stream);
    os_unlock(&context->lock);
    return 0;
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
    return create(stream, flags, priority, NULL);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return cuStreamCreateWithPriority(stream, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    return resource_destroy(stream_is_default(stream) ? NULL : stream);
}

/* A thread is known by the address of its state. A later one that gets the same takes the streams
 * over. */
static int find_thread_stream(CUcontext context, CUstream *stream)
{
    *stream = NULL;
    os_lock(&context->lock);
    for (size_t i = 0; !*stream && i < context->streams.count; i++)
        if (context->streams.items[i]->thread == &this_thread)
            *stream = context->streams.items[i];
    os_unlock(&context->lock);
    return *stream ? 0 : create(stream, 0, 0, &this_thread);
}

static int thread_stream(CUcontext context, CUstream *stream)
{
    static _Thread_local struct {
        uint64_t context_id;
        CUstream stream;
    } last;
    if (last.context_id != context->id) {
        TRY(find_thread_stream(context, stream));
        last.context_id = context->id;
        last.stream = *stream;
    }
    *stream = last.stream;
    return 0;
}

int stream_find(CUstream *stream)
{
    CUcontext context;
    if (!stream_is_default(*stream)) {
        context = (*stream)->resource.context;
        TRY(context_bind(context));
        return context->fault;
    }
    TRY(context_enter(&context));
    if (*stream == CU_STREAM_PER_THREAD || (!*stream && this_thread.per_thread))
        return thread_stream(context, stream);
    *stream = &context->default_stream;
    return 0;
}

int stream_enter_slowly(CUstream *stream)
{
    TRY(stream_find(stream));
    return !(*stream)->hip && capture_spoil_context((*stream)->resource.context, true)
               ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
               : 0;
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags)
{
    TRY(stream_find(&stream));
    return ANSWER(flags, stream->flags);
}

CUresult cuStreamGetPriority(CUstream stream, int *priority)
{
    TRY(stream_find(&stream));
    return ANSWER(priority, stream->priority);
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id)
{
    TRY(stream_find(&stream));
    return ANSWER(id, stream->id);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    TRY(stream_find(&stream));
    return ANSWER(context, stream->resource.context);
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, void **green_context)
{
    if (green_context)
        *green_context = NULL;
    return cuStreamGetCtx(stream, context);
}

CUresult cuStreamGetDevice(CUstream stream, CUdevice *device)
{
    TRY(stream_find(&stream));
    return ANSWER(device, stream->resource.context->device);
}

/* The default stream comes last: asking HIP about it makes later work wait for the other streams.
 */
static bool all_streams_idle(CUcontext context)
{
    bool idle = true;
    os_lock(&context->lock);
    vec_each (stream, &context->streams)
        idle = idle && !hip.StreamQuery((*stream)->hip);
    os_unlock(&context->lock);
    return idle && !hip.StreamQuery(NULL);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    TRY(stream_enter(&stream));
    TRY(capture_forbid(stream));
    CUcontext context = stream->resource.context;
    TRY(context_wait(context, stream->hip));
    if (pools_past_threshold(context) && all_streams_idle(context))
        pools_trim(context, false);
    return 0;
}

CUresult cuStreamQuery(CUstream stream)
{
    TRY(stream_enter(&stream));
    TRY(capture_forbid(stream));
    CUcontext context = stream->resource.context;
    TRY(hip.StreamQuery(stream->hip));
    return context_note(context, services_collect(&context->services));
}

static int call_in_stream(CUstream stream, struct host_work host)
{
    TRY(stream_enter(&stream));
    if (!host.function && !host.callback)
        return CUDA_ERROR_INVALID_VALUE;
    if (host.callback)
        TRY(capture_forbid(stream));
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
