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
static atomic_int capture_count;

bool captures_exist(void)
{
    return capture_count;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, int mode)
{
    (void)mode; /* it says which calls to forbid meanwhile, and none of them would disturb us */
    stream = stream ? stream : CU_STREAM_PER_THREAD;
    TRY(stream_enter(&stream));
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
    TRY(stream_enter(&stream));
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

int capture_spoil(CUstream stream)
{
    os_lock(&lock);
    struct capture *capture = stream->capture;
    if (capture)
        capture->spoiled = true;
    os_unlock(&lock);
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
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
    int error = 0;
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
    uint64_t id;
    describe(stream, &id, NULL);
    return id;
}

/* A node added to the graph comes after all before it, so it needs no dependencies named. */
CUresult cuStreamGetCaptureInfo_v3(CUstream stream, int *status, uint64_t *id, CUgraph *graph,
                                   const CUgraphNode **dependencies, const void **edges,
                                   size_t *count)
{
    TRY(stream_enter(&stream));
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
    if (!mode)
        return CUDA_ERROR_INVALID_VALUE;
    int before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return 0;
}
