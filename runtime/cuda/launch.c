#include "cuda/library.h"
#include "cuda/work.h"

static int read_extra(void *const *extra, const struct kernel_info *info, const void **packed)
{
    const size_t *size = NULL;
    for (; *extra; extra += 2)
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            *packed = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    if (!info->param_count)
        return 0;
    const struct kernel_param *last = &info->params[info->param_count - 1];
    return *packed && size && *size >= last->offset + last->size ? 0 : CUDA_ERROR_INVALID_VALUE;
}

int work_from_launch(struct work *work, CUcontext context, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    struct kernel_work *run = &work->kernel;
    work->type = CU_GRAPH_NODE_TYPE_KERNEL;
    *run = (struct kernel_work){
        .function = params->func,
        .launch = {.grid = {params->gridDimX, params->gridDimY, params->gridDimZ},
                   .block = {params->blockDimX, params->blockDimY, params->blockDimZ},
                   .shared_bytes = params->sharedMemBytes},
        .arguments = params->kernelParams,
    };
    /* Programs launch empty grids and go on, so this one is refused without a word. */
    if (!shape_valid(run->launch.grid, run->launch.block))
        return CUDA_ERROR_INVALID_VALUE;
    TRY(function_resolve(&run->function, context));
    const ptx2gcn_kernel *kernel = run->function->kernel;
    if (kernel->services->gpu != context->gpu)
        return CUDA_ERROR_INVALID_HANDLE;
    if (params->extra && *params->extra && !params->kernelParams)
        TRY(read_extra(params->extra, kernel->info, &run->packed));
    else if (kernel->info->param_count && !params->kernelParams)
        return CUDA_ERROR_INVALID_VALUE;
    return explain(kernel_check(kernel, &run->launch));
}

static int check_cooperative(const struct kernel_work *run, CUcontext context)
{
    const struct launch *launch = &run->launch;
    int supported, blocks;
    TRY(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, context->device));
    if (!supported)
        return LACKS("a cooperative launch on this GPU");
    TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, run->function, block_threads(launch->block), launch->shared_bytes));
    uint64_t wanted = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    return wanted > (uint64_t)blocks * context->gpu->info.multiprocessors
               ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
               : 0;
}

static int launch(const CUDA_KERNEL_NODE_PARAMS_v1 *params, CUstream stream, bool cooperative)
{
    struct work work;
    TRY(stream_enter(&stream));
    TRY(work_from_launch(&work, stream->resource.context, params));
    if ((work.kernel.launch.cooperative = cooperative))
        TRY(check_cooperative(&work.kernel, stream->resource.context));
    return work_submit(stream, &work);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    return launch(&(CUDA_KERNEL_NODE_PARAMS_v1){function, grid_x, grid_y, grid_z, block_x, block_y,
                                                block_z, shared_bytes, arguments, extra},
                  stream, false);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void **arguments)
{
    return launch(&(CUDA_KERNEL_NODE_PARAMS_v1){function, grid_x, grid_y, grid_z, block_x, block_y,
                                                block_z, shared_bytes, arguments, NULL},
                  stream, true);
}

/* The attributes that are not named here only tune, or allow kernels to overlap. */
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra)
{
    bool cooperative = false;
    if (!config || (config->numAttrs && !config->attrs))
        return CUDA_ERROR_INVALID_VALUE;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            cooperative = attribute->value.cooperative;
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION &&
            attribute->value.clusterDim.x * attribute->value.clusterDim.y *
                    attribute->value.clusterDim.z >
                1)
            return LACKS("a launch in clusters");
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
            attribute->id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
            return LACKS("an event as a launch attribute");
    }
    CUDA_KERNEL_NODE_PARAMS_v1 params = {function,          config->gridDimX,
                                         config->gridDimY,  config->gridDimZ,
                                         config->blockDimX, config->blockDimY,
                                         config->blockDimZ, config->sharedMemBytes,
                                         arguments,         extra};
    return launch(&params, config->hStream, cooperative);
}
