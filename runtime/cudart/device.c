/* Choosing and setting up devices. */
#include "cudart/cudart.h"

cudaError_t cudaGetDeviceCount(int *count)
{
    return finish(ANSWER(count, 0) ?: cuInit(0) ?: cuDeviceGetCount(count));
}

cudaError_t cudaGetDevice(int *device)
{
    return INITIALISED(ANSWER(device, ptx2gcn_cuda_device()));
}

cudaError_t cudaSetDevice(int device)
{
    CUcontext context;
    return finish(ptx2gcn_cuda_primary(&context, device) ?: cuCtxSetCurrent(context));
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned use_them)
{
    CUcontext context;
    return finish(ptx2gcn_cuda_primary(&context, device)
                      ?: use_them ? cuDevicePrimaryCtxSetFlags_v2(device, device_flags)
                                  : 0);
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return INITIALISED(cuDevicePrimaryCtxSetFlags_v2(ptx2gcn_cuda_device(), flags));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    int active;
    TRY(INITIALISED(cuDevicePrimaryCtxGetState(ptx2gcn_cuda_device(), flags, &active)));
    *flags |= CU_CTX_MAP_HOST;
    return 0;
}

cudaError_t cudaDeviceReset(void)
{
    return INITIALISED(cuDevicePrimaryCtxReset_v2(ptx2gcn_cuda_device()));
}

/* All our devices claim the same capability, and the discrete ones come first. */
cudaError_t cudaChooseDevice(int *device, const void *wanted)
{
    return INITIALISED(ANSWER(wanted ? device : NULL, 0));
}

cudaError_t cudaDeviceEnablePeerAccess(int device, unsigned flags)
{
    CUcontext peer;
    return IN_CONTEXT(ptx2gcn_cuda_primary(&peer, device) ?: cuCtxEnablePeerAccess(peer, flags));
}

cudaError_t cudaDeviceDisablePeerAccess(int device)
{
    CUcontext peer;
    return IN_CONTEXT(ptx2gcn_cuda_primary(&peer, device) ?: cuCtxDisablePeerAccess(peer));
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags, int *status)
{
    return finish(cuGetProcAddress_v2(name, function, version, flags, status));
}
