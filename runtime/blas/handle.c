/* cuBLAS's handles and copies. */
#include "blas/handle.h"

#include "support/memory.h"

EXPORT int cublasCreate_v2(cublasHandle_t *handle)
{
    REQUIRE(handle);
    if (ptx2gcn_cuda_activate())
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = xcalloc(1, sizeof **handle);
    return 0;
}

EXPORT int cublasDestroy_v2(cublasHandle_t handle)
{
    REQUIRE_HANDLE(handle);
    free(handle);
    return 0;
}

EXPORT int cublasGetVersion_v2(cublasHandle_t handle, int *version)
{
    (void)handle;
    REQUIRE(version);
    *version = blas_version;
    return 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define SETTING(name, type, field, valid)                          \
    EXPORT int cublasSet##name(cublasHandle_t handle, type value)  \
    {                                                              \
        REQUIRE_HANDLE(handle);                                    \
        REQUIRE(valid);                                            \
        handle->field = value;                                     \
        return 0;                                                  \
    }                                                              \
    EXPORT int cublasGet##name(cublasHandle_t handle, type *value) \
    {                                                              \
        REQUIRE_HANDLE(handle);                                    \
        REQUIRE(value);                                            \
        *value = handle->field;                                    \
        return 0;                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

SETTING(Stream_v2, CUstream, stream, true)
SETTING(PointerMode_v2, int, pointer_mode, value == 0 || value == 1)
/* These only permit shortcuts, and we take none. */
SETTING(MathMode, int, math_mode, value >= 0 && value < 32)
SETTING(AtomicsMode, int, atomics_mode, value == 0 || value == 1)
SETTING(SmCountTarget, int, sm_count_target, value >= 0)

/* An offer of memory, which we do not need. */
EXPORT int cublasSetWorkspace_v2(cublasHandle_t handle)
{
    REQUIRE_HANDLE(handle);
    return 0;
}

/* Addresses tell the direction, so this is also cublasGetMatrixAsync; and so on below. */
EXPORT int cublasSetMatrixAsync(int rows, int count, int size, const void *from, int from_leading,
                                void *to, int to_leading, CUstream stream)
{
    REQUIRE(rows >= 0 && count >= 0 && size > 0 && from_leading > 0 && to_leading > 0);
    CUDA_MEMCPY2D copy = {
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = (CUdeviceptr)from,
        .srcPitch = (size_t)from_leading * size,
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = (CUdeviceptr)to,
        .dstPitch = (size_t)to_leading * size,
        .WidthInBytes = (size_t)rows * size,
        .Height = count,
    };
    bool adjacent = rows == from_leading && rows == to_leading;
    return ptx2gcn_cuda_activate() || (adjacent ? cuMemcpyAsync(copy.dstDevice, copy.srcDevice,
                                                                copy.WidthInBytes * count, stream)
                                                : cuMemcpy2DAsync_v2(&copy, stream))
               ? CUBLAS_STATUS_MAPPING_ERROR
               : 0;
}

EXPORT int cublasSetMatrix(int rows, int count, int size, const void *from, int from_leading,
                           void *to, int to_leading)
{
    TRY(cublasSetMatrixAsync(rows, count, size, from, from_leading, to, to_leading, NULL));
    return cuStreamSynchronize(NULL) ? CUBLAS_STATUS_MAPPING_ERROR : 0;
}

EXPORT int cublasSetVectorAsync(int count, int size, const void *from, int from_step, void *to,
                                int to_step, CUstream stream)
{
    return cublasSetMatrixAsync(1, count, size, from, from_step, to, to_step, stream);
}

EXPORT int cublasSetVector(int count, int size, const void *from, int from_step, void *to,
                           int to_step)
{
    return cublasSetMatrix(1, count, size, from, from_step, to, to_step);
}
