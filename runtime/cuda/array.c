/* CUDA arrays. Ours are plain rows without padding, since kernels sample them in software. */
#include "cuda/driver.h"

unsigned texel_bytes(int format, unsigned channels)
{
    if (channels != 1 && channels != 2 && channels != 4)
        return 0;
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return channels;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2 * channels;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4 * channels;
    default: return 0;
    }
}

static void release_array(struct resource *resource)
{
    cuMemFree_v2((uintptr_t)((CUarray)resource)->texels);
    free(resource);
}

CUresult cuArray3DCreate_v2(CUarray *result, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    CUcontext context;
    TRY(context_enter(&context));
    if (!result || !shape)
        return CUDA_ERROR_INVALID_VALUE;
    if (shape->Flags &
        ~(CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_TEXTURE_GATHER))
        return LACKS("a cubemap, depth or sparse array");
    if (!texel_bytes(shape->Format, 1))
        return LACKS("a compressed, packed or video format for arrays");
    bool layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    struct CUarray_st array = {.shape = *shape,
                               .pitch =
                                   shape->Width * texel_bytes(shape->Format, shape->NumChannels),
                               .rows = shape->Height ? shape->Height : 1,
                               .slices = shape->Depth ? shape->Depth : 1};
    if (!array.pitch || shape->Width > 131072 || array.rows > 65536 || array.slices > 16384 ||
        (layered ? !shape->Depth : shape->Depth && !shape->Height))
        return CUDA_ERROR_INVALID_VALUE;
    CUdeviceptr texels;
    TRY(cuMemAlloc_v2(&texels, array.pitch * array.rows * array.slices));
    array.texels = as_pointer(texels);
    *result = xcalloc(1, sizeof array);
    **result = array;
    resource_attach(&(*result)->resource, context, release_array);
    return 0;
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape)
{
    if (!shape)
        return CUDA_ERROR_INVALID_VALUE;
    return cuArray3DCreate_v2(array,
                              &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0,
                                                         shape->Format, shape->NumChannels, 0});
}

CUresult cuArrayDestroy(CUarray array)
{
    return resource_destroy(array);
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array)
{
    return array ? ANSWER(shape, array->shape) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array)
{
    CUDA_ARRAY3D_DESCRIPTOR full;
    TRY(cuArray3DGetDescriptor_v2(&full, array));
    return ANSWER(shape,
                  (CUDA_ARRAY_DESCRIPTOR){full.Width, full.Height, full.Format, full.NumChannels});
}
