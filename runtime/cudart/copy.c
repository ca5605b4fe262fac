/* The cudaMemcpy family. Addresses are unified, so the direction is only checked. */
#include "cudart/cudart.h"

/* Stands for the stream in a synchronous copy. */
#define WAIT ((CUstream)UINTPTR_MAX)

static int check_kind(int kind)
{
    return kind >= 0 && kind <= cudaMemcpyDefault ? 0 : cudaErrorInvalidMemcpyDirection;
}

static int copy_1d(CUdeviceptr to, CUdeviceptr from, size_t size, int kind, CUstream stream)
{
    TRY(check_kind(kind));
    return stream == WAIT ? cuMemcpy(to, from, size) : cuMemcpyAsync(to, from, size, stream);
}

/* 1 for linear memory, where positions count bytes. */
static size_t element_bytes(CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    if (cuArray3DGetDescriptor_v2(&shape, array))
        return 1;
    return channels_describe(shape.Format, 1).x / 8 * (size_t)shape.NumChannels;
}

static int translate(const struct cudaMemcpy3DParms *p, size_t from_unit, size_t to_unit,
                     CUDA_MEMCPY3D *copy)
{
    TRY(check_kind(p->kind));
    size_t width = p->extent.width * (p->srcArray ? from_unit : to_unit);
    bool rows = p->extent.height > 1 || p->extent.depth > 1;
    if (rows &&
        ((!p->srcArray && width > p->srcPtr.pitch) || (!p->dstArray && width > p->dstPtr.pitch)))
        return cudaErrorInvalidPitchValue;
    *copy = (CUDA_MEMCPY3D){
        .srcXInBytes = p->srcPos.x * from_unit,
        .srcY = p->srcPos.y,
        .srcZ = p->srcPos.z,
        .srcMemoryType = p->srcArray ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED,
        .srcDevice = (uintptr_t)p->srcPtr.ptr,
        .srcArray = p->srcArray,
        .srcPitch = p->srcPtr.pitch,
        .srcHeight = p->srcPtr.ysize,
        .dstXInBytes = p->dstPos.x * to_unit,
        .dstY = p->dstPos.y,
        .dstZ = p->dstPos.z,
        .dstMemoryType = p->dstArray ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED,
        .dstDevice = (uintptr_t)p->dstPtr.ptr,
        .dstArray = p->dstArray,
        .dstPitch = p->dstPtr.pitch,
        .dstHeight = p->dstPtr.ysize,
        .WidthInBytes = width,
        .Height = p->extent.height,
        .Depth = p->extent.depth,
    };
    return 0;
}

static int translate_3d(const struct cudaMemcpy3DParms *p, CUDA_MEMCPY3D *copy)
{
    return p ? translate(p, element_bytes(p->srcArray), element_bytes(p->dstArray), copy)
             : CUDA_ERROR_INVALID_VALUE;
}

static int submit(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    return stream == WAIT ? cuMemcpy3D_v2(copy) : cuMemcpy3DAsync_v2(copy, stream);
}

/* Here positions and widths count bytes in arrays too. */
static cudaError_t copy_2d(struct cudaMemcpy3DParms params, size_t width, size_t height, int kind,
                           CUstream stream)
{
    CUDA_MEMCPY3D copy;
    params.extent = (struct cudaExtent){width, height, 1};
    params.kind = kind;
    return IN_CONTEXT(translate(&params, 1, 1, &copy) ?: submit(&copy, stream));
}

static int find_variable(const void *symbol, size_t offset, size_t size, CUdeviceptr *address,
                         size_t *total)
{
    int error = ptx2gcn_cuda_find_variable(symbol, address, total);
    if (error)
        return error == CUDA_ERROR_NOT_FOUND ? cudaErrorInvalidSymbol : error;
    *address += offset;
    return offset <= *total && size <= *total - offset ? 0 : CUDA_ERROR_INVALID_VALUE;
}

cudaError_t cudaGetSymbolAddress(CUdeviceptr *result, const void *symbol)
{
    CUdeviceptr address;
    size_t size;
    return IN_CONTEXT(find_variable(symbol, 0, 0, &address, &size) ?: ANSWER(result, address));
}

cudaError_t cudaGetSymbolSize(size_t *result, const void *symbol)
{
    CUdeviceptr address;
    size_t size;
    return IN_CONTEXT(find_variable(symbol, 0, 0, &address, &size) ?: ANSWER(result, size));
}

cudaError_t cudaMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, int kind,
                            CUstream stream)
{
    return IN_CONTEXT(copy_1d(to, from, size, kind, stream));
}

cudaError_t cudaMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size, int kind)
{
    return cudaMemcpyAsync(to, from, size, kind, WAIT);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, CUdeviceptr from, size_t size,
                                    size_t offset, int kind, CUstream stream)
{
    CUdeviceptr to;
    size_t total;
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost)
        return finish(cudaErrorInvalidMemcpyDirection);
    return IN_CONTEXT(find_variable(symbol, offset, size, &to, &total)
                          ?: copy_1d(to, from, size, kind, stream));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, CUdeviceptr from, size_t size, size_t offset,
                               int kind)
{
    return cudaMemcpyToSymbolAsync(symbol, from, size, offset, kind, WAIT);
}

cudaError_t cudaMemcpyFromSymbolAsync(CUdeviceptr to, const void *symbol, size_t size,
                                      size_t offset, int kind, CUstream stream)
{
    CUdeviceptr from;
    size_t total;
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice)
        return finish(cudaErrorInvalidMemcpyDirection);
    return IN_CONTEXT(find_variable(symbol, offset, size, &from, &total)
                          ?: copy_1d(to, from, size, kind, stream));
}

cudaError_t cudaMemcpyFromSymbol(CUdeviceptr to, const void *symbol, size_t size, size_t offset,
                                 int kind)
{
    return cudaMemcpyFromSymbolAsync(to, symbol, size, offset, kind, WAIT);
}

cudaError_t cudaMemcpyPeerAsync(CUdeviceptr to, int to_device, CUdeviceptr from, int from_device,
                                size_t size, CUstream stream)
{
    CUcontext target, source;
    TRY(IN_CONTEXT(ptx2gcn_cuda_primary(&target, to_device)
                       ?: ptx2gcn_cuda_primary(&source, from_device)));
    return finish(stream == WAIT ? cuMemcpyPeer(to, target, from, source, size)
                                 : cuMemcpyPeerAsync(to, target, from, source, size, stream));
}

cudaError_t cudaMemcpyPeer(CUdeviceptr to, int to_device, CUdeviceptr from, int from_device,
                           size_t size)
{
    return cudaMemcpyPeerAsync(to, to_device, from, from_device, size, WAIT);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, void *from, size_t from_pitch,
                              size_t width, size_t height, int kind, CUstream stream)
{
    struct cudaMemcpy3DParms ends = {.srcPtr = {from, from_pitch, 0, 0},
                                     .dstPtr = {to, to_pitch, 0, 0}};
    return copy_2d(ends, width, height, kind, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, void *from, size_t from_pitch, size_t width,
                         size_t height, int kind)
{
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, WAIT);
}

cudaError_t cudaMemcpy2DToArrayAsync(CUarray to, size_t x, size_t y, void *from, size_t pitch,
                                     size_t width, size_t height, int kind, CUstream stream)
{
    struct cudaMemcpy3DParms ends = {
        .srcPtr = {from, pitch, 0, 0}, .dstArray = to, .dstPos = {x, y, 0}};
    return copy_2d(ends, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DToArray(CUarray to, size_t x, size_t y, void *from, size_t pitch,
                                size_t width, size_t height, int kind)
{
    return cudaMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, WAIT);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, CUarray from, size_t x, size_t y,
                                       size_t width, size_t height, int kind, CUstream stream)
{
    struct cudaMemcpy3DParms ends = {
        .srcArray = from, .srcPos = {x, y, 0}, .dstPtr = {to, pitch, 0, 0}};
    return copy_2d(ends, width, height, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, CUarray from, size_t x, size_t y,
                                  size_t width, size_t height, int kind)
{
    return cudaMemcpy2DFromArrayAsync(to, pitch, from, x, y, width, height, kind, WAIT);
}

cudaError_t cudaMemcpy2DArrayToArray(CUarray to, size_t to_x, size_t to_y, CUarray from,
                                     size_t from_x, size_t from_y, size_t width, size_t height,
                                     int kind)
{
    struct cudaMemcpy3DParms ends = {
        .srcArray = from, .srcPos = {from_x, from_y, 0}, .dstArray = to, .dstPos = {to_x, to_y, 0}};
    return copy_2d(ends, width, height, kind, WAIT);
}

/* The old array copies run on from row to row, as our arrays do. */
static size_t array_offset(CUarray array, size_t x, size_t y)
{
    CUDA_ARRAY3D_DESCRIPTOR shape;
    return cuArray3DGetDescriptor_v2(&shape, array) ? 0
                                                    : y * shape.Width * element_bytes(array) + x;
}

cudaError_t cudaMemcpyToArrayAsync(CUarray to, size_t x, size_t y, const void *from, size_t size,
                                   int kind, CUstream stream)
{
    size_t offset = array_offset(to, x, y);
    return IN_CONTEXT(check_kind(kind)
                          ?: stream == WAIT ? cuMemcpyDtoA_v2(to, offset, (uintptr_t)from, size)
                                            : cuMemcpyHtoAAsync_v2(to, offset, from, size, stream));
}

cudaError_t cudaMemcpyToArray(CUarray to, size_t x, size_t y, const void *from, size_t size,
                              int kind)
{
    return cudaMemcpyToArrayAsync(to, x, y, from, size, kind, WAIT);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, CUarray from, size_t x, size_t y, size_t size,
                                     int kind, CUstream stream)
{
    size_t offset = array_offset(from, x, y);
    return IN_CONTEXT(check_kind(kind)
                          ?: stream == WAIT ? cuMemcpyAtoD_v2((uintptr_t)to, from, offset, size)
                                            : cuMemcpyAtoHAsync_v2(to, from, offset, size, stream));
}

cudaError_t cudaMemcpyFromArray(void *to, CUarray from, size_t x, size_t y, size_t size, int kind)
{
    return cudaMemcpyFromArrayAsync(to, from, x, y, size, kind, WAIT);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *params, CUstream stream)
{
    CUDA_MEMCPY3D copy;
    return IN_CONTEXT(translate_3d(params, &copy) ?: submit(&copy, stream));
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *params)
{
    return cudaMemcpy3DAsync(params, WAIT);
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *p, CUstream stream)
{
    if (!p)
        return finish(CUDA_ERROR_INVALID_VALUE);
    struct cudaMemcpy3DParms params = {p->srcArray, p->srcPos, p->srcPtr, p->dstArray,
                                       p->dstPos,   p->dstPtr, p->extent, cudaMemcpyDefault};
    return cudaMemcpy3DAsync(&params, stream);
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *params)
{
    return cudaMemcpy3DPeerAsync(params, WAIT);
}

cudaError_t cudaGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, const struct cudaMemcpy3DParms *params)
{
    CUDA_MEMCPY3D copy;
    return finish(translate_3d(params, &copy)
                      ?: cuGraphAddMemcpyNode(node, graph, after, count, &copy));
}

cudaError_t cudaGraphAddMemcpyNode1D(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                     size_t count, void *to, void *from, size_t size, int kind)
{
    struct cudaMemcpy3DParms params = {
        .srcPtr.ptr = from, .dstPtr.ptr = to, .extent = {size, 1, 1}, .kind = kind};
    return cudaGraphAddMemcpyNode(node, graph, after, count, &params);
}
