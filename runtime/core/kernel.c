#include "core/kernel.h"

#include <string.h>

enum {
    /* Our frames hold 64-bit spills and the callee-saved registers of AMD's calling convention. */
    STACK_GROWTH = 8,
    HIDDEN_BYTES = 256,
    HIDDEN_DYNAMIC_LDS_SIZE = 120,
};

/* A launch takes so little time that calls within it would show. */
#define INLINE static inline __attribute__((always_inline))

INLINE int check(const ptx2gcn_kernel *kernel, const struct launch *launch)
{
    const struct kernel_info *info = kernel->info;
    const uint32_t *required = info->required_block;
    const ptx2gcn_dim grid = launch->grid, block = launch->block;
    const uint32_t shared_limit = kernel->services->gpu->info.shared_bytes;
    const int invalid = PTX2GCN_ERROR_INVALID_VALUE;

    if (!shape_valid(grid, block))
        return error_set(invalid, "%s: a grid of %ux%ux%u blocks of %ux%ux%u threads is not valid",
                         info->name, grid.x, grid.y, grid.z, block.x, block.y, block.z);
    if (block_threads(block) > info->max_threads)
        return error_set(invalid, "%s: a block of %u threads is past its launch bounds of %u",
                         info->name, block_threads(block), info->max_threads);
    if (required[0] && (block.x != required[0] || block.y != required[1] || block.z != required[2]))
        return error_set(invalid, "%s: it requires blocks of %ux%ux%u threads", info->name,
                         required[0], required[1], required[2]);
    if ((uint64_t)grid.x * block.x > UINT32_MAX)
        return error_set(
            invalid, "%s: %u blocks of %u threads in x are past the 2^32 - 1 threads of AMD's GPUs",
            info->name, grid.x, block.x);
    if (launch->shared_bytes > shared_limit ||
        launch->shared_bytes + kernel->usage->shared_bytes > shared_limit)
        return error_set(
            invalid,
            "%s: %u static and %zu dynamic bytes of shared memory are past the GPU's %u per block",
            info->name, kernel->usage->shared_bytes, launch->shared_bytes, shared_limit);
    return 0;
}

int kernel_check(const ptx2gcn_kernel *kernel, const struct launch *launch)
{
    return check(kernel, launch);
}

INLINE void pack(const ptx2gcn_kernel *kernel, void *const *arguments, uint8_t *packed)
{
    const struct kernel_param *params = kernel->info->params;
    for (uint32_t i = 0, count = kernel->info->param_count; i < count; i++) {
        /* The commonest sizes become single moves. */
        if (params[i].size == 8)
            memcpy(packed + params[i].offset, arguments[i], 8);
        else if (params[i].size == 4)
            memcpy(packed + params[i].offset, arguments[i], 4);
        else
            memcpy(packed + params[i].offset, arguments[i], params[i].size);
    }
}

void kernel_pack(const ptx2gcn_kernel *kernel, void *const *arguments, uint8_t *packed)
{
    pack(kernel, arguments, packed);
}

/* HIP has no packed form of this launch. */
__attribute__((noinline)) static int queue_cooperative(const ptx2gcn_kernel *kernel,
                                                       const struct launch *launch,
                                                       ptx2gcn_stream stream, uint8_t *packed,
                                                       void *lds_size)
{
    const struct kernel_info *info = kernel->info;
    void *arguments[info->param_count + 1];
    for (uint32_t i = 0; i < info->param_count; i++)
        arguments[i] = packed + info->params[i].offset;
    arguments[info->param_count] = lds_size;
    return HIP(ModuleLaunchCooperativeKernel, kernel->function, launch->grid.x, launch->grid.y,
               launch->grid.z, launch->block.x, launch->block.y, launch->block.z,
               launch->shared_bytes, stream, arguments);
}

INLINE int queue(const ptx2gcn_kernel *kernel, const struct launch *launch, ptx2gcn_stream stream,
                 void *const *arguments)
{
    size_t hidden = align_up(kernel->info->param_bytes, 8), size = hidden + HIDDEN_BYTES;
    uint8_t buffer[size];
    uint32_t lds_size = launch->shared_bytes;
    /* HIP 5.7 and 6.0 take this hidden argument for an ordinary one, and read it from us. */
    memcpy(buffer + hidden + HIDDEN_DYNAMIC_LDS_SIZE, &lds_size, sizeof lds_size);
    pack(kernel, arguments, buffer);

    /* HIP 7 refuses any other size for a kernel without parameters, and the others ignore it. */
    size = kernel->info->param_count ? size : 0;
    void *extra[] = {(void *)1, buffer, (void *)2, &size, (void *)3};
    TRY(launch->cooperative ? queue_cooperative(kernel, launch, stream, buffer, &lds_size)
                            : HIP(ModuleLaunchKernel, kernel->function, launch->grid.x,
                                  launch->grid.y, launch->grid.z, launch->block.x, launch->block.y,
                                  launch->block.z, lds_size, stream, NULL, extra));
    if (kernel->usage->needs & (NEED_PRINTF | NEED_FAULT))
        services_note_launch(kernel->services, stream);
    return 0;
}

__attribute__((noinline)) static int provide_and_queue(const ptx2gcn_kernel *kernel,
                                                       const struct launch *launch,
                                                       ptx2gcn_stream stream,
                                                       void *const *arguments)
{
    struct service_host *services = kernel->services;
    const struct kernel_usage *usage = kernel->usage;
    if (usage->dynamic_stack) {
        size_t limit = services->limits[PTX2GCN_LIMIT_STACK];
        TRY(gpu_reserve_stack(services->gpu,
                              usage->scratch_bytes > limit ? usage->scratch_bytes : limit,
                              usage->scratch_bytes + STACK_GROWTH * limit));
    }
    os_lock(&services->lock);
    int error =
        services_provide(services, usage->needs) ?: queue(kernel, launch, stream, arguments);
    os_unlock(&services->lock);
    return error;
}

int kernel_launch(const ptx2gcn_kernel *kernel, const struct launch *launch, ptx2gcn_stream stream,
                  void *const *arguments)
{
    TRY(check(kernel, launch));
    if (kernel->usage->dynamic_stack || kernel->usage->needs & (NEED_PRINTF | NEED_HEAP))
        return provide_and_queue(kernel, launch, stream, arguments);
    return queue(kernel, launch, stream, arguments);
}
