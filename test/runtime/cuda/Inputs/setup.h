/* For programs that use libcuda directly. */
#pragma once

#include "../../Inputs/check.h"
#include "cuda/api.h"

static inline CUcontext open_primary(CUdevice device)
{
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, device));
    OK(cuCtxSetCurrent(context));
    return context;
}

static inline CUfunction function_of(CUmodule module, const char *name)
{
    CUfunction function;
    OK(cuModuleGetFunction(&function, module, name));
    return function;
}

/* *value = *value * factor + term */
static inline CUresult affine(CUfunction function, CUdeviceptr value, int factor, int term,
                              CUstream stream)
{
    return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&value, &factor, &term},
                          NULL);
}

static inline CUdeviceptr new_word(int value)
{
    CUdeviceptr address;
    OK(cuMemAlloc_v2(&address, sizeof value));
    OK(cuMemcpy(address, (uintptr_t)&value, sizeof value));
    return address;
}

static inline int read_word(CUdeviceptr address)
{
    int value;
    OK(cuMemcpy((uintptr_t)&value, address, sizeof value));
    return value;
}

static inline size_t free_memory(void)
{
    size_t free_bytes;
    OK(cuMemGetInfo_v2(&free_bytes, NULL));
    return free_bytes;
}
