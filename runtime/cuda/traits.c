/* What our libraries ask about a GPU, and CUDA's API cannot tell. */
#include "cuda/driver.h"

bool ptx2gcn_cuda_has_matrix_units(CUdevice device, bool f16)
{
    struct gpu *gpu;
    if (device_gpu(device, &gpu))
        return false;
    /* gfx90a's take subnormal halves for zero, and the gradients of training are that small. */
    bool flushes = (gpu->target->features & (TARGET_CDNA2 | TARGET_CDNA3)) == TARGET_CDNA2;
    return gpu->target->generation >= 11 ||
           (gpu->target->features & TARGET_CDNA1 && !(f16 && flushes));
}
