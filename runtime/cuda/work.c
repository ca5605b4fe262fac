/* Queueing work in one of HIP's streams. */
#include "cuda/work.h"

#include "cuda/memory.h"

/* How many of these bytes HIP can take at once: it refuses what runs on into a second mapping. */
static size_t piece(const void *start, size_t size)
{
    struct allocation found;
    if (!allocation_find(start, &found) || found.kind != MEMORY_MAPPED)
        return size;
    size_t left = found.start + found.size - (const uint8_t *)start;
    return size < left ? size : left;
}

static int copy_bytes(uint8_t *to, const uint8_t *from, size_t size, ptx2gcn_stream stream)
{
    for (size_t at = 0, part; at < size; at += part) {
        part = piece(to + at, piece(from + at, size - at));
        TRY(HIP(MemcpyAsync, to + at, from + at, part, HIP_COPY_DEFAULT, stream));
    }
    return 0;
}

static bool in_one_piece(const void *start, size_t pitch, size_t width, size_t height)
{
    size_t size = pitch * (height - 1) + width;
    return piece(start, size) == size;
}

static int copy_slice(const struct copy_work *copy, uint8_t *to, const uint8_t *from,
                      ptx2gcn_stream stream)
{
    if (in_one_piece(to, copy->to_pitch, copy->width, copy->height) &&
        in_one_piece(from, copy->from_pitch, copy->width, copy->height))
        return HIP(Memcpy2DAsync, to, copy->to_pitch, from, copy->from_pitch, copy->width,
                   copy->height, HIP_COPY_DEFAULT, stream);
    for (size_t y = 0; y < copy->height; y++)
        TRY(copy_bytes(to + y * copy->to_pitch, from + y * copy->from_pitch, copy->width, stream));
    return 0;
}

static int run_copy(const struct copy_work *copy, ptx2gcn_stream stream)
{
    bool whole_rows =
        copy->height == 1 || (copy->to_pitch == copy->width && copy->from_pitch == copy->width);
    size_t slice = copy->width * copy->height;
    if (!slice || !copy->depth)
        return 0;
    if (whole_rows && (copy->depth == 1 || (copy->to_slice == slice && copy->from_slice == slice)))
        return copy_bytes(copy->to, copy->from, slice * copy->depth, stream);

    for (size_t z = 0; z < copy->depth; z++)
        TRY(copy_slice(copy, copy->to + z * copy->to_slice, copy->from + z * copy->from_slice,
                       stream));
    /* CUDA is done with pageable memory when the call returns. HIP promises that only in 1D. */
    struct allocation found;
    bool pageable = !allocation_find(copy->to, &found) || !allocation_find(copy->from, &found);
    return pageable ? HIP(StreamSynchronize, stream) : 0;
}

static int fill_row(uint8_t *to, const CUDA_MEMSET_NODE_PARAMS *fill, ptx2gcn_stream stream)
{
    for (size_t size = fill->width * fill->elementSize, part; size; size -= part, to += part) {
        part = piece(to, size);
        TRY(fill->elementSize == 1   ? HIP(MemsetAsync, to, fill->value, part, stream)
            : fill->elementSize == 2 ? HIP(MemsetD16Async, to, fill->value, part / 2, stream)
                                     : HIP(MemsetD32Async, to, fill->value, part / 4, stream));
    }
    return 0;
}

static int run_fill(const CUDA_MEMSET_NODE_PARAMS *fill, ptx2gcn_stream stream)
{
    uint8_t *to = as_pointer(fill->dst);
    if (fill->width && fill->height > 1 && fill->elementSize == 1 &&
        in_one_piece(to, fill->pitch, fill->width, fill->height))
        return HIP(Memset2DAsync, to, fill->pitch, fill->value, fill->width, fill->height, stream);
    for (size_t y = 0; y < fill->height; y++)
        TRY(fill_row(to + y * fill->pitch, fill, stream));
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
    return explain(kernel_launch(work->function->kernel, &work->launch, stream, work->arguments));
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
