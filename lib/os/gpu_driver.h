/* AMD's kernel driver, for when HIP does not show a GPU. */
#pragma once

#include <stddef.h>

#define OS_GPU_DEVICE "/dev/kfd"

enum os_gpu_driver { GPU_DRIVER_READY, GPU_DRIVER_ABSENT, GPU_DRIVER_DENIED };

enum os_gpu_driver os_gpu_driver_state(void);

struct os_gpu {
    char processor[16]; /* as in "gfx803" */
};

/* The GPUs that the driver knows. Returns how many it wrote. */
size_t os_gpu_driver_list(struct os_gpu *gpus, size_t capacity);
