#include "cuda/work.h"

struct CUevent_st {
    struct resource resource;
    void *hip;
    unsigned flags;
    atomic_bool recorded;
    _Atomic uint64_t capture; /* the id of the one in which it was last recorded, or 0 */
};

static void release_event(struct resource *resource)
{
    hip.EventDestroy(((CUevent)resource)->hip);
    free(resource);
}

CUresult cuEventCreate(CUevent *result, unsigned flags)
{
    CUcontext context;
    void *hip_event;
    TRY(context_enter(&context));
    if (!result ||
        flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS) ||
        (flags & CU_EVENT_INTERPROCESS && !(flags & CU_EVENT_DISABLE_TIMING)))
        return CUDA_ERROR_INVALID_VALUE;
    /* Only cuIpcGetEventHandle would need the last flag. HIP numbers the others alike. */
    TRY(HIP(EventCreateWithFlags, &hip_event, flags & ~CU_EVENT_INTERPROCESS));
    CUevent event = *result = xcalloc(1, sizeof *event);
    event->hip = hip_event;
    event->flags = flags;
    resource_attach(&event->resource, context, release_event);
    return 0;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    return resource_destroy(event);
}

/* Recording and waiting have one flag, with the same number. */
static int check_flags(CUstream stream, unsigned flags)
{
    if (flags & ~CU_EVENT_WAIT_EXTERNAL)
        return CUDA_ERROR_INVALID_VALUE;
    return flags && capture_forbid(stream) ? LACKS("an external event in a graph") : 0;
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags)
{
    TRY(stream_enter(&stream));
    if (!event || event->resource.context->gpu != stream->resource.context->gpu)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(check_flags(stream, flags));
    if ((event->capture = capture_id(stream)))
        return 0;
    event->recorded = true;
    return HIP(EventRecord, event->hip, stream->hip);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return cuEventRecordWithFlags(event, stream, 0);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(stream_enter(&stream));
    TRY(check_flags(stream, flags));
    if (event->capture)
        return capture_join(stream, event->capture);
    if (!event->recorded)
        return 0;
    if (capture_forbid(stream))
        return CUDA_ERROR_STREAM_CAPTURE_ISOLATION;
    return HIP(StreamWaitEvent, stream->hip, event->hip, 0);
}

static int event_enter(CUevent event)
{
    if (!event)
        return CUDA_ERROR_INVALID_HANDLE;
    TRY(context_bind(event->resource.context));
    if (!event->capture)
        return 0;
    return capture_spoil(event->capture) ? CUDA_ERROR_CAPTURED_EVENT : CUDA_ERROR_INVALID_VALUE;
}

static int observe(CUevent event, bool wait)
{
    TRY(event_enter(event));
    TRY(wait ? HIP(EventSynchronize, event->hip) : hip.EventQuery(event->hip));
    CUcontext context = event->resource.context;
    return context_note(context, services_collect(&context->services));
}

CUresult cuEventQuery(CUevent event)
{
    return observe(event, false);
}

CUresult cuEventSynchronize(CUevent event)
{
    return observe(event, true);
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
    TRY(event_enter(start));
    TRY(event_enter(end));
    if (!start->recorded || !end->recorded || (start->flags | end->flags) & CU_EVENT_DISABLE_TIMING)
        return CUDA_ERROR_INVALID_HANDLE;
    return HIP(EventElapsedTime, milliseconds, start->hip, end->hip);
}
