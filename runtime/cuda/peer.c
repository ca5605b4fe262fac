/* Access to another GPU's memory. HIP grants it to the whole process, for all of that memory, so we
 * never take it back: another context or a memory pool may rely on it. */
#include "cuda/driver.h"

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer)
{
    struct gpu *gpu, *peer_gpu;
    TRY(device_gpu(device, &gpu));
    TRY(device_gpu(peer, &peer_gpu));
    return HIP(DeviceCanAccessPeer, can, gpu->ordinal, peer_gpu->ordinal);
}

int peer_open(CUcontext context, const struct gpu *gpu)
{
    TRY(context_bind(context));
    int error = HIP(DeviceEnablePeerAccess, gpu->ordinal, 0);
    return error == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ? 0 : error;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
    CUcontext context;
    int can;
    TRY(context_bind(peer));
    TRY(context_enter(&context));
    if (flags)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(cuDeviceCanAccessPeer(&can, context->device, peer->device));
    if (!can)
        return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    TRY(peer_open(context, peer->gpu));
    uint64_t bit = 1ULL << peer->device;
    return atomic_fetch_or(&context->peers, bit) & bit ? CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED : 0;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer)
{
    CUcontext context;
    TRY(context_bind(peer));
    TRY(context_enter(&context));
    uint64_t bit = 1ULL << peer->device;
    return atomic_fetch_and(&context->peers, ~bit) & bit ? 0 : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
}
