/* What libcuda exports for our libcudart, whose versions thereby share one state. */
#pragma once

#include "core/shape.h"
#include "cuda/types.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Stores a query's answer, unless the place for it is NULL. */
#define ANSWER(place, ...)                                                \
    __extension__({                                                       \
        __typeof__(place) place_ = (place);                               \
        place_ ? (*place_ = (__VA_ARGS__), 0) : CUDA_ERROR_INVALID_VALUE; \
    })

/* Says once that `what` is not supported, and gives that error. */
#define LACKS(what)                                  \
    __extension__({                                  \
        static atomic_flag said_ = ATOMIC_FLAG_INIT; \
        ptx2gcn_cuda_lacks(what, &said_);            \
    })

enum symbol_kind { SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_MANAGED };

#pragma GCC visibility push(default)

CUresult ptx2gcn_cuda_lacks(const char *what, atomic_flag *said);

/* The calling thread's error, for cudaGetLastError. */
int *ptx2gcn_cuda_last_error(void);

/* Whether stream 0 is the per-thread stream for the calling thread; see cuda/per_thread.h. */
bool *ptx2gcn_cuda_per_thread(void);

/* Opens a device's primary context. All these calls together hold one reference to it. */
CUresult ptx2gcn_cuda_primary(CUcontext *context, CUdevice device);
/* Makes sure that the thread has a current context, and fails if a kernel has faulted in it. */
CUresult ptx2gcn_cuda_activate(void);
/* The current context's device, or 0. */
CUdevice ptx2gcn_cuda_device(void);
/* Whether WMMA or MFMA instructions there can multiply f16, or else bf16. */
bool ptx2gcn_cuda_has_matrix_units(CUdevice device, bool f16);

/* Nothing is read or copied: the image and the names must last until cuLibraryUnload. */
CUlibrary ptx2gcn_cuda_register(const void *image);
void ptx2gcn_cuda_register_symbol(CUlibrary library, enum symbol_kind kind, const void *host,
                                  const char *name);

/* Takes a host function or a handle, and gives a CUkernel or a CUfunction; NULL if there is none.
 */
CUfunction ptx2gcn_cuda_find_kernel(const void *host);
/* All of cudaLaunchKernel in one call. Gives CUDA_ERROR_NOT_FOUND for an unknown `host`. */
CUresult ptx2gcn_cuda_launch(const void *host, const struct launch *launch, CUstream stream,
                             void **arguments);
/* Refuses those that we lack, and says whether they ask for a cooperative launch. */
CUresult ptx2gcn_cuda_launch_attributes(const CUlaunchAttribute *attributes, unsigned count,
                                        bool *cooperative);
CUresult ptx2gcn_cuda_find_variable(const void *host, CUdeviceptr *address, size_t *size);
const void *ptx2gcn_cuda_host_symbol(CUfunction function);

#pragma GCC visibility pop
