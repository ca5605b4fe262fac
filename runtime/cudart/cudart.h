/* libcudart translates to libcuda, which holds all state. */
#pragma once

#include "core/error.h"
#include "cuda/api.h"
#include "cudart/types.h"

#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* Keeps an error for cudaGetLastError. Every function of the API returns through this. */
static inline cudaError_t finish(int error)
{
    if (error && error != CUDA_ERROR_NOT_READY)
        *ptx2gcn_cuda_last_error() = error;
    return error;
}

/* The result of `call`, made once the thread has a context, or once the driver is initialised. */
#define IN_CONTEXT(call) finish(ptx2gcn_cuda_activate() ?: (call))
#define INITIALISED(call) finish(cuInit(0) ?: (call))

#define LACKING(name)                \
    cudaError_t name(void)           \
    {                                \
        return finish(LACKS(#name)); \
    }

/* For a grid or a block that CUDA does not allow. */
extern const cudaError_t invalid_shape_error;

/* Takes a host function, or a kernel's handle. */
int find_kernel(const void *host, CUfunction *function);

/* From the driver API's format and channel count. */
struct cudaChannelFormatDesc channels_describe(int format, unsigned count);

#pragma GCC visibility pop
