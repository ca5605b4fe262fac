/* The GPUs that HIP offers. */
#pragma once

#include "core/hip.h"
#include "os/lock.h"
#include "target/target.h"

enum { MAX_GPUS = 64 };

struct gpu {
    int ordinal; /* HIP's */
    ptx2gcn_device_info info;
    const struct target *target; /* NULL for a processor that we do not know */

    struct os_lock lock;
    size_t stack_bytes; /* HIP's limit is at least this */
    ptx2gcn_stream own_stream;
};

/* Opens HIP on the first call. On success there is at least one GPU. */
int gpu_list(struct gpu **gpus, int *count);

/* Fails with a message unless we can compile for the GPU. */
int gpu_check_supported(const struct gpu *gpu);

/* Fails with a message unless the GPU is HIP's current device. */
int gpu_check_current(const struct gpu *gpu);

/* Makes HIP give kernels with a dynamic stack `wanted` bytes per thread, or as many as it can.
 * Fails if that is fewer than `needed`. The GPU must be current. */
int gpu_reserve_stack(struct gpu *gpu, size_t needed, size_t wanted);

/* These wait until they are done, but not for anything that the program has queued. The GPU must be
 * current. */
int gpu_copy(struct gpu *gpu, void *to, const void *from, size_t size);
int gpu_clear(struct gpu *gpu, void *to, size_t size);
