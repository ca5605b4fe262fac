/* What the host code that nvcc and clang generate calls. Its handle is a CUlibrary. */
#include "cudart/cudart.h"
#include "support/span.h"

/* Arguments of one launch may make another. */
static _Thread_local struct {
    cudaLaunchConfig_t items[16];
    unsigned count;
} configurations;

CUlibrary __cudaRegisterFatBinary(const void *wrapper)
{
    return ptx2gcn_cuda_register(wrapper);
}

void __cudaRegisterFatBinaryEnd(CUlibrary library)
{
    (void)library;
}

void __cudaUnregisterFatBinary(CUlibrary library)
{
    cuLibraryUnload(library);
}

/* These three have more parameters, which repeat what the PTX says. */
void __cudaRegisterFunction(CUlibrary library, const void *host, const char *unused,
                            const char *name)
{
    (void)unused;
    ptx2gcn_cuda_register_symbol(library, SYMBOL_KERNEL, host, name);
}

void __cudaRegisterVar(CUlibrary library, const void *host, const char *unused, const char *name)
{
    (void)unused;
    ptx2gcn_cuda_register_symbol(library, SYMBOL_VARIABLE, host, name);
}

void __cudaRegisterManagedVar(CUlibrary library, void **pointer, const char *unused,
                              const char *name)
{
    (void)unused;
    ptx2gcn_cuda_register_symbol(library, SYMBOL_MANAGED, (const void *)pointer, name);
}

/* Texture references, which CUDA 12 removed. A program that only declares some can still run. */
void __cudaRegisterTexture(void)
{
}

/* Comes before host code touches a managed variable. Returns whether that is now possible. */
char __cudaInitModule(CUlibrary library)
{
    CUmodule module;
    return !IN_CONTEXT(cuLibraryGetModule(&module, library));
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, CUstream stream)
{
    if (configurations.count == COUNT_OF(configurations.items))
        return finish(cudaErrorInvalidConfiguration);
    configurations.items[configurations.count++] =
        (cudaLaunchConfig_t){grid, block, shared_bytes, stream, NULL, 0};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       CUstream *stream)
{
    if (!configurations.count)
        return finish(cudaErrorMissingConfiguration);
    const cudaLaunchConfig_t *top = &configurations.items[--configurations.count];
    *grid = top->gridDim;
    *block = top->blockDim;
    *shared_bytes = top->dynamicSmemBytes;
    *stream = top->stream;
    return 0;
}
