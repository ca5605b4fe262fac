#include "core/gpu.h"

#include <stdio.h>
#include <string.h>

static struct {
    struct os_once once;
    struct gpu gpus[MAX_GPUS];
    int count, error;
    char message[256];
} found;

static int describe(struct gpu *gpu, int ordinal)
{
    struct hip_properties properties = {0};
    int shared_bytes, multiprocessors;
    ptx2gcn_device_info *info = &gpu->info;
    TRY(HIP(GetDeviceProperties, &properties, ordinal));
    TRY(HIP(DeviceGetAttribute, &shared_bytes, HIP_ATTRIBUTE_SHARED_BYTES, ordinal));
    TRY(HIP(DeviceGetAttribute, &multiprocessors, HIP_ATTRIBUTE_MULTIPROCESSORS, ordinal));
    TRY(HIP(DeviceGetAttribute, &info->integrated, HIP_ATTRIBUTE_INTEGRATED, ordinal));
    snprintf(info->processor, sizeof info->processor, "%.*s", (int)strcspn(properties.target, ":"),
             properties.target);
    snprintf(info->name, sizeof info->name, "%s",
             properties.name[0] ? properties.name : info->processor);
    info->memory_bytes = properties.memory_bytes;
    info->shared_bytes = shared_bytes;
    info->multiprocessors = multiprocessors;
    gpu->ordinal = ordinal;
    gpu->target = target_find(info->processor);
    return 0;
}

static int find_gpus(void)
{
    int count;
    TRY(hip_open());
    TRY(HIP(GetDeviceCount, &count));
    for (; found.count < count && found.count < MAX_GPUS; found.count++)
        TRY(describe(&found.gpus[found.count], found.count));
    return 0;
}

static void find_once(void)
{
    if ((found.error = find_gpus()))
        snprintf(found.message, sizeof found.message, "%s", ptx2gcn_error_message());
}

int gpu_list(struct gpu **gpus, int *count)
{
    os_once(&found.once, find_once);
    *gpus = found.gpus;
    *count = found.error ? 0 : found.count;
    return found.error ? error_set(found.error, "%s", found.message) : 0;
}

int gpu_check_supported(const struct gpu *gpu)
{
    if (gpu->target)
        return 0;
    return error_set(PTX2GCN_ERROR_NO_CODE_FOR_GPU,
                     "%s (%s) is not among the GPUs that `ptx2gcn targets` lists", gpu->info.name,
                     gpu->info.processor);
}

int gpu_check_current(const struct gpu *gpu)
{
    int current;
    TRY(HIP(GetDevice, &current));
    return current == gpu->ordinal
               ? 0
               : error_set(PTX2GCN_ERROR_INVALID_DEVICE,
                           "the kernel is on device %d, but device %d is current", gpu->ordinal,
                           current);
}

/* The limit is the program's too, if it uses HIP itself, so we never lower it. */
static int raise_stack_limit(struct gpu *gpu, size_t bytes)
{
    size_t current;
    TRY(gpu_check_current(gpu));
    TRY(HIP(DeviceGetLimit, &current, HIP_LIMIT_STACK));
    if (current < bytes)
        TRY(HIP(DeviceSetLimit, HIP_LIMIT_STACK, bytes));
    gpu->stack_bytes = bytes;
    return 0;
}

int gpu_reserve_stack(struct gpu *gpu, size_t needed, size_t wanted)
{
    /* Before 6.4, HIP accepts a larger limit and then cuts each dispatch's stack to 16 KiB. */
    size_t most = hip.version < HIP_RELEASE(6, 4) ? 16384 : 128000;
    if (needed > most)
        return error_set(
            PTX2GCN_ERROR_INVALID_VALUE,
            "the kernel or the stack limit asks for %zu bytes of stack per thread, but "
            "this version of HIP gives at most %zu",
            needed, most);
    size_t bytes = wanted < most ? wanted : most;
    os_lock(&gpu->lock);
    int error = bytes > gpu->stack_bytes ? raise_stack_limit(gpu, bytes) : 0;
    os_unlock(&gpu->lock);
    return error;
}

static int open_stream(struct gpu *gpu)
{
    os_lock(&gpu->lock);
    int error = gpu->own_stream
                    ? 0
                    : HIP(StreamCreateWithPriority, &gpu->own_stream, HIP_STREAM_NON_BLOCKING, 0);
    os_unlock(&gpu->lock);
    return error;
}

int gpu_copy(struct gpu *gpu, void *to, const void *from, size_t size)
{
    TRY(open_stream(gpu));
    TRY(HIP(MemcpyAsync, to, from, size, HIP_COPY_DEFAULT, gpu->own_stream));
    return HIP(StreamSynchronize, gpu->own_stream);
}

int gpu_clear(struct gpu *gpu, void *to, size_t size)
{
    TRY(open_stream(gpu));
    TRY(HIP(MemsetAsync, to, 0, size, gpu->own_stream));
    return HIP(StreamSynchronize, gpu->own_stream);
}
