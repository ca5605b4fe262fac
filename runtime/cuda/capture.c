/* Stream capture. The order in which work is submitted respects every dependency between the
 * streams, so a capture is just the list of its work. */
#include "cuda/work.h"

struct capture {
    struct capture *next;
    uint64_t id;
    CUgraph graph;
    VEC(CUstream) streams; /* the origin first */
    bool spoiled;
};

static struct os_lock lock;
static struct capture *captures;
atomic_int capture_count;

/* The mode says which calls to forbid meanwhile, and none of them would disturb us. */
CUresult cuStreamBeginCapture_v2(CUstream stream, int mode)
{
    TRY(stream_find(&stream));
    if ((unsigned)mode > CU_STREAM_CAPTURE_MODE_RELAXED)
        return CUDA_ERROR_INVALID_VALUE;
    if (!stream->hip)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (stream->capture)
        return CUDA_ERROR_ILLEGAL_STATE;
    struct capture *capture = xcalloc(1, sizeof *capture);
    capture->id = unique_id();
    cuGraphCreate(&capture->graph, 0);
    vec_push(&capture->streams, stream);
    os_lock(&lock);
    capture->next = captures;
    stream->capture = captures = capture;
    capture_count++;
    os_unlock(&lock);
    return 0;
}

/* With the lock held. Returns the graph, unless the capture was spoiled. */
static CUgraph finish(struct capture *capture)
{
    struct capture **link = &captures;
    while (*link != capture)
        link = &(*link)->next;
    *link = capture->next;
    capture_count--;
    vec_each (stream, &capture->streams)
        (*stream)->capture = NULL;
    CUgraph graph = capture->spoiled ? NULL : capture->graph;
    if (!graph)
        cuGraphDestroy(capture->graph);
    free(capture->streams.items);
    free(capture);
    return graph;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    TRY(stream_find(&stream));
    TRY(ANSWER(graph, NULL));
    os_lock(&lock);
    struct capture *capture = stream->capture;
    int error = !capture                              ? CUDA_ERROR_ILLEGAL_STATE
                : capture->streams.items[0] != stream ? CUDA_ERROR_STREAM_CAPTURE_UNMATCHED
                : !(*graph = finish(capture))         ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
                                                      : 0;
    os_unlock(&lock);
    return error;
}

void capture_leave(CUstream stream)
{
    os_lock(&lock);
    struct capture *capture = stream->capture;
    if (capture && capture->streams.items[0] == stream) {
        capture->spoiled = true;
        finish(capture);
    } else if (capture) {
        vec_each (member, &capture->streams)
            if (*member == stream)
                *member = capture->streams.items[0];
    }
    os_unlock(&lock);
}

int capture_append(CUstream stream, const struct work *work)
{
    os_lock(&lock);
    struct capture *capture = stream->capture;
    bool sound = capture && !capture->spoiled;
    if (sound)
        graph_append(capture->graph, work);
    os_unlock(&lock);
    return sound ? 0 : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

bool capture_spoil(uint64_t id)
{
    bool found = false;
    os_lock(&lock);
    for (struct capture *capture = captures; capture; capture = capture->next)
        if (capture->id == id)
            found = capture->spoiled = true;
    os_unlock(&lock);
    return found;
}

bool capture_spoil_context(CUcontext context, bool only_blocking)
{
    bool found = false;
    if (!capture_count)
        return false;
    os_lock(&lock);
    for (struct capture *capture = captures; capture; capture = capture->next)
        vec_each (stream, &capture->streams)
            if ((*stream)->resource.context == context &&
                !(only_blocking && (*stream)->flags & CU_STREAM_NON_BLOCKING))
                found = capture->spoiled = true;
    os_unlock(&lock);
    return found;
}

int capture_forbid(CUstream stream)
{
    return stream->capture && capture_spoil(capture_id(stream))
               ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED
               : 0;
}

static int join(CUstream stream, struct capture *capture)
{
    if (stream->capture)
        return stream->capture == capture ? 0 : CUDA_ERROR_STREAM_CAPTURE_MERGE;
    if (!stream->hip)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (stream->resource.context != capture->streams.items[0]->resource.context)
        return LACKS("a capture across devices");
    vec_push(&capture->streams, stream);
    stream->capture = capture;
    return 0;
}

int capture_join(CUstream stream, uint64_t id)
{
    int error = CUDA_ERROR_INVALID_VALUE; /* if that capture has ended */
    os_lock(&lock);
    for (struct capture *capture = captures; capture; capture = capture->next)
        if (capture->id == id && (error = join(stream, capture)))
            capture->spoiled = true;
    os_unlock(&lock);
    return error;
}

static int describe(CUstream stream, uint64_t *id, CUgraph *graph)
{
    os_lock(&lock);
    const struct capture *capture = stream->capture;
    int status = !capture           ? CU_STREAM_CAPTURE_STATUS_NONE
                 : capture->spoiled ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                    : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (id)
        *id = capture ? capture->id : 0;
    if (graph)
        *graph = capture ? capture->graph : NULL;
    os_unlock(&lock);
    return status;
}

uint64_t capture_id(CUstream stream)
{
    uint64_t id = 0;
    if (stream->capture)
        describe(stream, &id, NULL);
    return id;
}

/* A node added to the graph comes after all before it, so it needs no dependencies named. */
CUresult cuStreamGetCaptureInfo_v3(CUstream stream, int *status, uint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, const void **edges,
                                   size_t *count)
{
    TRY(stream_find(&stream));
    if (dependencies)
        *dependencies = NULL;
    if (edges)
        *edges = NULL;
    if (count)
        *count = 0;
    return ANSWER(status, describe(stream, id, graph));
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, int *status, uint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, size_t *count)
{
    return cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, NULL, count);
}

CUresult cuStreamGetCaptureInfo(CUstream stream, int *status, uint64_t *id)
{
    return cuStreamGetCaptureInfo_v2(stream, status, id, NULL, NULL, NULL);
}

CUresult cuStreamIsCapturing(CUstream stream, int *status)
{
    return cuStreamGetCaptureInfo(stream, status, NULL);
}

CUresult cuThreadExchangeStreamCaptureMode(int *mode)
{
    static _Thread_local int thread_mode;
    if (!mode || (unsigned)*mode > CU_STREAM_CAPTURE_MODE_RELAXED)
        return CUDA_ERROR_INVALID_VALUE;
    int before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return 0;
}
