/* What our libraries ask about a GPU, and CUDA's API cannot tell. */
#include "cuda/driver.h"

bool ptx2gcn_cuda_has_matrix_units(CUdevice device)
{
    struct gpu *gpu;
    return !device_gpu(device, &gpu) &&
           (gpu->target->features & TARGET_CDNA1 || gpu->target->generation >= 11);
}
