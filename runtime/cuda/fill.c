/* The cuMemset family. */
#include "cuda/memory.h"
#include "cuda/work.h"

int work_from_fill(struct work *work, const CUDA_MEMSET_NODE_PARAMS *params)
{
    unsigned size = params ? params->elementSize : 0;
    if ((size != 1 && size != 2 && size != 4) || params->dst % size ||
        (params->height > 1 && (params->pitch % size || params->pitch / size < params->width)))
        return CUDA_ERROR_INVALID_VALUE;
    *work = (struct work){CU_GRAPH_NODE_TYPE_MEMSET, .fill = *params};
    return 0;
}

/* As in CUDA, even a synchronous fill waits only if the host can see the memory. */
static int fill(CUDA_MEMSET_NODE_PARAMS params, CUstream stream, bool wait)
{
    struct work work;
    struct allocation found;
    TRY(stream_enter(&stream));
    TRY(work_from_fill(&work, &params));
    TRY(work_submit(stream, &work));
    if (!wait || (allocation_find(as_pointer(params.dst), &found) && allocation_on_device(&found)))
        return 0;
    return context_wait(stream->resource.context, stream->hip);
}

#define FILLS(bits, type)                                                                         \
    CUresult cuMemsetD##bits##_v2(CUdeviceptr to, type value, size_t count)                       \
    {                                                                                             \
        return fill((CUDA_MEMSET_NODE_PARAMS){to, 0, value, sizeof value, count, 1}, NULL, true); \
    }                                                                                             \
    CUresult cuMemsetD##bits##Async(CUdeviceptr to, type value, size_t count, CUstream stream)    \
    {                                                                                             \
        return fill((CUDA_MEMSET_NODE_PARAMS){to, 0, value, sizeof value, count, 1}, stream,      \
                    false);                                                                       \
    }                                                                                             \
    CUresult cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, type value, size_t width,       \
                                    size_t height)                                                \
    {                                                                                             \
        return fill((CUDA_MEMSET_NODE_PARAMS){to, pitch, value, sizeof value, width, height},     \
                    NULL, true);                                                                  \
    }                                                                                             \
    CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, type value, size_t width,     \
                                      size_t height, CUstream stream)                             \
    {                                                                                             \
        return fill((CUDA_MEMSET_NODE_PARAMS){to, pitch, value, sizeof value, width, height},     \
                    stream, false);                                                               \
    }

FILLS(8, uint8_t)
FILLS(16, uint16_t)
FILLS(32, uint32_t)
