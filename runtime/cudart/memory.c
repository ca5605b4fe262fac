#include "cudart/cudart.h"

/* Unlike the driver API, this one allocates 0 bytes: as NULL. */
cudaError_t cudaMalloc(CUdeviceptr *address, size_t size)
{
    return IN_CONTEXT(ANSWER(address, 0) ?: size ? cuMemAlloc_v2(address, size) : 0);
}

cudaError_t cudaMallocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    return IN_CONTEXT(ANSWER(address, 0) ?: size ? cuMemAllocManaged(address, size, flags) : 0);
}

cudaError_t cudaMallocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height)
{
    TRY(IN_CONTEXT(ANSWER(address, 0) ?: ANSWER(pitch, 0)));
    return width && height ? finish(cuMemAllocPitch_v2(address, pitch, width, height, 4)) : 0;
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *result, struct cudaExtent extent)
{
    CUdeviceptr address;
    size_t pitch, rows;
    if (!result || __builtin_mul_overflow(extent.height, extent.depth, &rows))
        return finish(CUDA_ERROR_INVALID_VALUE);
    TRY(cudaMallocPitch(&address, &pitch, extent.width, rows));
    *result = (struct cudaPitchedPtr){(void *)address, pitch, extent.width, extent.height};
    return 0;
}

/* cudaFree(0) is how programs open a context. */
cudaError_t cudaFree(CUdeviceptr address)
{
    return address ? finish(cuMemFree_v2(address)) : finish(ptx2gcn_cuda_activate());
}

static int fill_3d(struct cudaPitchedPtr to, int byte, struct cudaExtent extent, CUstream stream)
{
    for (size_t z = 0; z < extent.depth; z++)
        TRY(cuMemsetD2D8Async((uintptr_t)to.ptr + z * to.pitch * to.ysize, to.pitch, byte,
                              extent.width, extent.height, stream));
    return 0;
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int byte, struct cudaExtent extent,
                              CUstream stream)
{
    return IN_CONTEXT(fill_3d(to, byte, extent, stream));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent)
{
    return IN_CONTEXT(fill_3d(to, byte, extent, NULL) ?: cuStreamSynchronize(NULL));
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, CUdeviceptr address)
{
    static const int ASKED[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                CU_POINTER_ATTRIBUTE_HOST_POINTER};
    struct cudaPointerAttributes found;
    CUdeviceptr on_device;
    int managed;
    void *answers[] = {&found.type, &managed, &found.device, &on_device,
                       (void *)&found.hostPointer};
    TRY(INITIALISED(cuPointerGetAttributes(5, ASKED, answers, address)));
    found.devicePointer = (void *)on_device;
    if (managed)
        found.type = cudaMemoryTypeManaged;
    if (found.type == cudaMemoryTypeUnregistered)
        found.hostPointer = (void *)address;
    return finish(ANSWER(attributes, found));
}
