#include "cuda/work.h"

#include "cuda/memory.h"

static int run_copy(const struct copy_work *copy, ptx2gcn_stream stream)
{
    bool whole_rows =
        copy->height == 1 || (copy->to_pitch == copy->width && copy->from_pitch == copy->width);
    size_t slice = copy->width * copy->height;
    if (!slice || !copy->depth)
        return 0;
    if (whole_rows && (copy->depth == 1 || (copy->to_slice == slice && copy->from_slice == slice)))
        return HIP(MemcpyAsync, copy->to, copy->from, slice * copy->depth, HIP_COPY_DEFAULT,
                   stream);

    for (size_t z = 0; z < copy->depth; z++)
        TRY(HIP(Memcpy2DAsync, copy->to + z * copy->to_slice, copy->to_pitch,
                copy->from + z * copy->from_slice, copy->from_pitch, copy->width, copy->height,
                HIP_COPY_DEFAULT, stream));
    /* CUDA is done with pageable memory when the call returns. HIP promises that only in 1D. */
    struct allocation found;
    bool pageable = !allocation_find(copy->to, &found) || !allocation_find(copy->from, &found);
    return pageable ? HIP(StreamSynchronize, stream) : 0;
}

static int fill_row(void *to, const CUDA_MEMSET_NODE_PARAMS *fill, ptx2gcn_stream stream)
{
    switch (fill->elementSize) {
    case 1: return HIP(MemsetAsync, to, fill->value, fill->width, stream);
    case 2: return HIP(MemsetD16Async, to, fill->value, fill->width, stream);
    default: return HIP(MemsetD32Async, to, fill->value, fill->width, stream);
    }
}

static int run_fill(const CUDA_MEMSET_NODE_PARAMS *fill, ptx2gcn_stream stream)
{
    if (fill->width && fill->height > 1 && fill->elementSize == 1)
        return HIP(Memset2DAsync, as_pointer(fill->dst), fill->pitch, fill->value, fill->width,
                   fill->height, stream);
    for (size_t y = 0; fill->width && y < fill->height; y++)
        TRY(fill_row(as_pointer(fill->dst + y * fill->pitch), fill, stream));
    return 0;
}

static void call_host(ptx2gcn_stream stream, int status, void *data)
{
    (void)stream;
    struct host_work *host = data;
    if (host->callback)
        host->callback(host->handle, status, host->data);
    else
        host->function(host->data);
    free(host);
}

static int run_host(const struct host_work *host, ptx2gcn_stream stream)
{
    struct host_work *copy = xcalloc(1, sizeof *copy);
    *copy = *host;
    int error = HIP(StreamAddCallback, stream, call_host, copy, 0);
    if (error)
        free(copy);
    return error;
}

static int run_kernel(const struct kernel_work *work, ptx2gcn_stream stream)
{
    return explain(kernel_launch(work->function->kernel, &work->launch, stream, work->arguments,
                                 work->packed));
}

int work_submit(CUstream stream, const struct work *work)
{
    if (stream->capture)
        return capture_append(stream, work);
    switch (work->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return run_kernel(&work->kernel, stream->hip);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return run_copy(&work->copy, stream->hip);
    case CU_GRAPH_NODE_TYPE_MEMSET: return run_fill(&work->fill, stream->hip);
    case CU_GRAPH_NODE_TYPE_HOST: return run_host(&work->host, stream->hip);
    default: return 0;
    }
}
