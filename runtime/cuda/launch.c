/* Launching kernels. The usual launch takes no lock, and makes few calls on its way to HIP. */
#include "cuda/library.h"
#include "cuda/work.h"

enum { RECENT_BITS = 8 };

/* What the kernels that this thread has launched lately are in their contexts. */
static _Thread_local struct recent {
    const void *name; /* a host function or a CUkernel */
    uint64_t context_id, removals;
    CUfunction function;
} recents[1 << RECENT_BITS];

static inline int find_function(const void *name, CUcontext context, CUfunction *function)
{
    struct recent *recent = &recents[(uintptr_t)name * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS)];
    struct recent wanted = {name, context->id, registry_removals, recent->function};
    if (recent->name != name || recent->context_id != wanted.context_id ||
        recent->removals != wanted.removals) {
        CUfunction found = wanted.function = ptx2gcn_cuda_find_kernel(name);
        TRY(found ? function_resolve(&wanted.function, context) : CUDA_ERROR_NOT_FOUND);
        /* A CUfunction stands for itself, but only until its module is unloaded. */
        if (wanted.function != found)
            *recent = wanted;
    }
    *function = wanted.function;
    return 0;
}

static int check_cooperative(CUfunction function, const struct launch *launch, CUcontext context)
{
    int supported, blocks;
    TRY(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, context->device));
    if (!supported)
        return LACKS("a cooperative launch on this GPU");
    TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, block_threads(launch->block),
                                                    launch->shared_bytes));
    uint64_t wanted = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    return wanted > (uint64_t)blocks * context->gpu->info.multiprocessors
               ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
               : 0;
}

/* Programs launch empty grids and go on, so a shape that CUDA too refuses gets no message. */
static int refuse(int error, const struct launch *launch)
{
    return shape_valid(launch->grid, launch->block) ? explain(error) : error;
}

__attribute__((noinline)) static int submit_as_work(CUfunction function,
                                                    const struct launch *launch, CUstream stream,
                                                    void *const *arguments)
{
    TRY(refuse(kernel_check(function->kernel, launch), launch));
    if (launch->cooperative)
        TRY(check_cooperative(function, launch, stream->resource.context));
    return work_submit(stream, &(struct work){CU_GRAPH_NODE_TYPE_KERNEL,
                                              .kernel = {function, *launch, arguments}});
}

/* The stream has been entered, and the function is no CUkernel. */
static inline int submit(CUfunction function, const struct launch *launch, CUstream stream,
                         void *const *arguments)
{
    const ptx2gcn_kernel *kernel = function->kernel;
    if (kernel->services != &stream->resource.context->services)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!arguments && kernel->info->param_count)
        return CUDA_ERROR_INVALID_VALUE;
    if (launch->cooperative || stream->capture)
        return submit_as_work(function, launch, stream, arguments);
    int error = kernel_launch(kernel, launch, stream->hip, arguments);
    return error ? refuse(error, launch) : 0;
}

CUresult ptx2gcn_cuda_launch(const void *host, const struct launch *launch, CUstream stream,
                             void **arguments)
{
    CUfunction function;
    if (!context_ready(this_thread.current))
        TRY(ptx2gcn_cuda_activate());
    TRY(stream_enter(&stream));
    TRY(find_function(host, stream->resource.context, &function));
    return submit(function, launch, stream, arguments);
}

int launch_unpack(void *const *extra, const struct kernel_info *info, void **arguments)
{
    uint8_t *packed = NULL;
    const size_t *size = NULL;
    for (; extra && *extra; extra += 2)
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            packed = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    for (uint32_t i = 0; i < info->param_count; i++) {
        const struct kernel_param *param = &info->params[i];
        if (!packed || !size || *size < param->offset + param->size)
            return CUDA_ERROR_INVALID_VALUE;
        arguments[i] = packed + param->offset;
    }
    return 0;
}

__attribute__((noinline)) static int submit_packed(CUfunction function, const struct launch *launch,
                                                   CUstream stream, void *const *extra)
{
    void *arguments[function->kernel->info->param_count + 1];
    TRY(launch_unpack(extra, function->kernel->info, arguments));
    return submit(function, launch, stream, arguments);
}

__attribute__((always_inline)) static inline int launch_handle(CUfunction function,
                                                               const struct launch *launch,
                                                               CUstream stream, void **arguments,
                                                               void **extra)
{
    TRY(stream_enter(&stream));
    if (!function)
        return CUDA_ERROR_INVALID_HANDLE;
    if (handle_kind(function) != HANDLE_FUNCTION)
        TRY(find_function(function, stream->resource.context, &function));
    if (extra && *extra)
        return arguments ? CUDA_ERROR_INVALID_VALUE
                         : submit_packed(function, launch, stream, extra);
    return submit(function, launch, stream, arguments);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    struct launch launch = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, false};
    return launch_handle(function, &launch, stream, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void **arguments)
{
    struct launch launch = {
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, true};
    return launch_handle(function, &launch, stream, arguments, NULL);
}

/* The attributes that are not named here only tune, or allow kernels to overlap. */
CUresult ptx2gcn_cuda_launch_attributes(const CUlaunchAttribute *attributes, unsigned count,
                                        bool *cooperative)
{
    *cooperative = false;
    if (count && !attributes)
        return CUDA_ERROR_INVALID_VALUE;
    for (unsigned i = 0; i < count; i++) {
        const __typeof__(attributes->value) *value = &attributes[i].value;
        switch (attributes[i].id) {
        case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: *cooperative = value->cooperative; break;
        case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
            if ((value->clusterDim.x | value->clusterDim.y | value->clusterDim.z) > 1)
                return LACKS("a launch in clusters");
            break;
        case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
        case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
            return LACKS("an event as a launch attribute");
        default: break;
        }
    }
    return 0;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra)
{
    bool cooperative;
    if (!config)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(ptx2gcn_cuda_launch_attributes(config->attrs, config->numAttrs, &cooperative));
    struct launch launch = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                            {config->blockDimX, config->blockDimY, config->blockDimZ},
                            config->sharedMemBytes,
                            cooperative};
    return launch_handle(function, &launch, config->hStream, arguments, extra);
}
