/* What differs between CUDA 11, 12 and 13. This file is compiled once for each CUDART_MAJOR. */
#include "cudart/cudart.h"

#include <string.h>

enum { RUNTIME_VERSION = CUDART_MAJOR == 11 ? 11080 : CUDART_MAJOR == 12 ? 12090 : 13000 };

const cudaError_t invalid_shape_error =
    CUDART_MAJOR < 13 ? cudaErrorInvalidConfiguration : CUDA_ERROR_INVALID_VALUE;

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return finish(ANSWER(version, RUNTIME_VERSION));
}

static int describe(struct cudaDeviceProp *properties, CUdevice device)
{
    int value;
    *properties = (struct cudaDeviceProp){0};
    TRY(cuDeviceGetName(properties->name, sizeof properties->name, device));
    TRY(cuDeviceGetUuid_v2(properties->uuid, device));
    TRY(cuDeviceTotalMem_v2(&properties->totalGlobalMem, device));
#define ZERO(type, name, count)
#define PROPERTY(type, name, count, attribute)                                          \
    for (int i = 0; i < (count); i++) {                                                 \
        TRY(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_##attribute + i, device)); \
        properties->name[i] = value;                                                    \
    }
#include "cudart/properties.def"
    return 0;
}

static cudaError_t get_properties(void *properties, size_t size, CUdevice device)
{
    struct cudaDeviceProp all;
    int error = INITIALISED(properties ? describe(&all, device) : CUDA_ERROR_INVALID_VALUE);
    if (!error)
        memcpy(properties, &all, size);
    return error;
}

#if CUDART_MAJOR == 12
cudaError_t cudaGetDeviceProperties_v2(struct cudaDeviceProp *properties, int device)
{
    return get_properties(properties, sizeof *properties, device);
}

/* CUDA 12's header never calls this name, so a caller may have CUDA 11's shorter structure. */
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    return get_properties(properties, offsetof(struct cudaDeviceProp, hostRegisterSupported),
                          device);
}
#else
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    return get_properties(properties, sizeof *properties, device);
}
#endif

static int describe_function(struct cudaFuncAttributes *attributes, const void *host)
{
    CUfunction function;
    int values[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT + 1];
    TRY(find_kernel(host, &function));
    for (int i = 0; i <= CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT; i++)
        TRY(cuFuncGetAttribute(&values[i], i, function));
    struct cudaFuncAttributes answer = {
        .sharedSizeBytes = values[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES],
        .constSizeBytes = values[CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES],
        .localSizeBytes = values[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES],
        .maxThreadsPerBlock = values[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
        .numRegs = values[CU_FUNC_ATTRIBUTE_NUM_REGS],
        .ptxVersion = values[CU_FUNC_ATTRIBUTE_PTX_VERSION],
        .binaryVersion = values[CU_FUNC_ATTRIBUTE_BINARY_VERSION],
        .maxDynamicSharedSizeBytes = values[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES],
        .preferredShmemCarveout = values[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT],
    };
    return ANSWER(attributes, answer);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *host)
{
    return IN_CONTEXT(describe_function(attributes, host));
}

#if CUDART_MAJOR == 11
cudaError_t cudaGraphInstantiate(CUgraphExec *exec, CUgraph graph, CUgraphNode *failed, char *log,
                                 size_t log_size)
{
    return finish(cuGraphInstantiate_v2(exec, graph, failed, log, log_size));
}

cudaError_t cudaGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphNode *failed, int *result)
{
    return finish(cuGraphExecUpdate(exec, graph, failed, result));
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags)
{
    return finish(cuGetProcAddress(name, function, RUNTIME_VERSION, flags));
}
#else
cudaError_t cudaGraphInstantiate(CUgraphExec *exec, CUgraph graph, unsigned long long flags)
{
    return finish(cuGraphInstantiateWithFlags(exec, graph, flags));
}

cudaError_t cudaGraphExecUpdate(CUgraphExec exec, CUgraph graph, CUgraphExecUpdateResultInfo *info)
{
    return finish(cuGraphExecUpdate_v2(exec, graph, info));
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                    int *status)
{
    return finish(cuGetProcAddress_v2(name, function, RUNTIME_VERSION, flags, status));
}
#endif

#if CUDART_MAJOR < 13
cudaError_t cudaStreamGetCaptureInfo(CUstream stream, int *status, uint64_t *id)
{
    return IN_CONTEXT(cuStreamGetCaptureInfo(stream, status, id));
}
#else
cudaError_t cudaStreamGetCaptureInfo(CUstream stream, int *status, uint64_t *id, CUgraph *graph,
                                     const CUgraphNode **dependencies, const void **edges,
                                     size_t *count)
{
    return IN_CONTEXT(
        cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, edges, count));
}
#endif
