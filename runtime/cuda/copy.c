/* Copying. Addresses are unified, so HIP works out the direction. */
#include "cuda/memory.h"
#include "cuda/work.h"

/* One side of a CUDA_MEMCPY3D. */
struct side {
    int type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    size_t x, y, z, pitch, rows;
};

static int locate(struct side side, const CUDA_MEMCPY3D *extent, uint8_t **start, size_t *pitch,
                  size_t *slice)
{
    uint8_t *base =
        side.type == CU_MEMORYTYPE_HOST ? (uint8_t *)side.host : as_pointer(side.device);
    if (side.type == CU_MEMORYTYPE_ARRAY) {
        CUarray array = side.array;
        if (!array ||
            !span_holds((struct span){NULL, array->pitch}, side.x, extent->WidthInBytes) ||
            !span_holds((struct span){NULL, array->rows}, side.y, extent->Height) ||
            !span_holds((struct span){NULL, array->slices}, side.z, extent->Depth))
            return CUDA_ERROR_INVALID_VALUE;
        base = array->texels;
        side.pitch = array->pitch;
        side.rows = array->rows;
    }
    *pitch = side.pitch ? side.pitch : extent->WidthInBytes;
    *slice = *pitch * (side.rows ? side.rows : extent->Height);
    if (!base || side.type < CU_MEMORYTYPE_HOST || side.type > CU_MEMORYTYPE_UNIFIED ||
        (*pitch < extent->WidthInBytes && extent->Height * extent->Depth > 1))
        return CUDA_ERROR_INVALID_VALUE;
    *start = base + side.z * *slice + side.y * *pitch + side.x;
    return 0;
}

int work_from_copy(struct work *work, const CUDA_MEMCPY3D *p)
{
    if (!p)
        return CUDA_ERROR_INVALID_VALUE;
    *work =
        (struct work){CU_GRAPH_NODE_TYPE_MEMCPY,
                      .copy = {.width = p->WidthInBytes, .height = p->Height, .depth = p->Depth}};
    struct copy_work *copy = &work->copy;
    if (!copy->width || !copy->height || !copy->depth)
        return 0;
    struct side to = {p->dstMemoryType, p->dstHost, p->dstDevice, p->dstArray, p->dstXInBytes,
                      p->dstY,          p->dstZ,    p->dstPitch,  p->dstHeight};
    struct side from = {p->srcMemoryType, p->srcHost, p->srcDevice, p->srcArray, p->srcXInBytes,
                        p->srcY,          p->srcZ,    p->srcPitch,  p->srcHeight};
    TRY(locate(to, p, &copy->to, &copy->to_pitch, &copy->to_slice));
    return locate(from, p, (uint8_t **)&copy->from, &copy->from_pitch, &copy->from_slice);
}

/* The context of memory that the host cannot see, else NULL. */
static CUcontext device_owner(const void *address)
{
    struct allocation found;
    return allocation_find(address, &found) && allocation_on_device(&found) ? found.context : NULL;
}

/* As in CUDA, a synchronous copy within one GPU does not wait, since the host sees neither side.
 * One between two GPUs comes after all earlier work of both, and before all later work. */
static int submit(const struct work *work, CUstream stream, bool wait)
{
    if (!wait)
        return stream_enter(&stream) ?: work_submit(stream, work);
    CUcontext to = device_owner(work->copy.to), from = device_owner(work->copy.from);
    if (to && from && to != from) {
        TRY(context_wait(to, EVERY_STREAM));
        TRY(context_wait(from, EVERY_STREAM));
    }
    TRY(stream_enter(&stream));
    TRY(work_submit(stream, work));
    CUcontext context = stream->resource.context;
    if (to == context && from == context)
        return 0;
    TRY(capture_forbid(stream));
    return context_wait(context, stream->hip);
}

static int copy_1d(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream, bool wait)
{
    struct work work = {CU_GRAPH_NODE_TYPE_MEMCPY, .copy = {.to = as_pointer(to),
                                                            .from = as_pointer(from),
                                                            .width = size,
                                                            .height = 1,
                                                            .depth = 1}};
    return size && (!to || !from) ? CUDA_ERROR_INVALID_VALUE : submit(&work, stream, wait);
}

static int copy_3d(const CUDA_MEMCPY3D *params, CUstream stream, bool wait)
{
    struct work work;
    TRY(work_from_copy(&work, params));
    return submit(&work, stream, wait);
}

static int copy_2d(const CUDA_MEMCPY2D *p, CUstream stream, bool wait)
{
    if (!p)
        return CUDA_ERROR_INVALID_VALUE;
#define SIDE(side)                                                        \
    .side##XInBytes = p->side##XInBytes, .side##Y = p->side##Y,           \
    .side##MemoryType = p->side##MemoryType, .side##Host = p->side##Host, \
    .side##Device = p->side##Device, .side##Array = p->side##Array, .side##Pitch = p->side##Pitch
    CUDA_MEMCPY3D params = {SIDE(src), SIDE(dst), .WidthInBytes = p->WidthInBytes,
                            .Height = p->Height, .Depth = 1};
#undef SIDE
    return copy_3d(&params, stream, wait);
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size)
{
    return copy_1d(to, from, size, NULL, true);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return copy_1d(to, from, size, stream, false);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream stream)
{
    return to_context && from_context ? cuMemcpyAsync(to, from, size, stream)
                                      : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t size)
{
    return to_context && from_context ? cuMemcpy(to, from, size) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *params)
{
    return copy_2d(params, NULL, true);
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *params, CUstream stream)
{
    return copy_2d(params, stream, false);
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *params)
{
    return copy_3d(params, NULL, true);
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *params, CUstream stream)
{
    return copy_3d(params, stream, false);
}

/* The address of bytes in an array, or 0 if they are not all inside. */
static CUdeviceptr in_array(CUarray array, size_t offset, size_t size)
{
    bool inside =
        array &&
        span_holds((struct span){NULL, array->pitch * array->rows * array->slices}, offset, size);
    return inside ? (uintptr_t)array->texels + offset : 0;
}

CUresult cuMemcpyDtoA_v2(CUarray to, size_t offset, CUdeviceptr from, size_t size)
{
    return cuMemcpy(in_array(to, offset, size), from, size);
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr to, CUarray from, size_t offset, size_t size)
{
    return cuMemcpy(to, in_array(from, offset, size), size);
}

CUresult cuMemcpyAtoA_v2(CUarray to, size_t to_offset, CUarray from, size_t from_offset,
                         size_t size)
{
    return cuMemcpy(in_array(to, to_offset, size), in_array(from, from_offset, size), size);
}

CUresult cuMemcpyHtoAAsync_v2(CUarray to, size_t offset, const void *from, size_t size,
                              CUstream stream)
{
    return cuMemcpyAsync(in_array(to, offset, size), (uintptr_t)from, size, stream);
}

CUresult cuMemcpyAtoHAsync_v2(void *to, CUarray from, size_t offset, size_t size, CUstream stream)
{
    return cuMemcpyAsync((uintptr_t)to, in_array(from, offset, size), size, stream);
}
