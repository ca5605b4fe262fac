/* The functions that name a kernel by its host function. */
#include "cudart/cudart.h"

int find_kernel(const void *host, CUfunction *function)
{
    *function = ptx2gcn_cuda_find_kernel(host);
    return *function ? 0 : cudaErrorInvalidDeviceFunction;
}

#define WITH_FUNCTION(host, call)                           \
    __extension__({                                         \
        CUfunction function;                                \
        IN_CONTEXT(find_kernel(host, &function) ?: (call)); \
    })

static cudaError_t refuse_launch(int error, dim3 grid, dim3 block)
{
    return finish(error == CUDA_ERROR_NOT_FOUND ? cudaErrorInvalidDeviceFunction
                  : shape_valid(grid, block)    ? error
                                                : invalid_shape_error);
}

static cudaError_t launch(const void *host, const struct launch *sizes, CUstream stream,
                          void **arguments)
{
    int error = ptx2gcn_cuda_launch(host, sizes, stream, arguments);
    return error ? refuse_launch(error, sizes->grid, sizes->block) : 0;
}

cudaError_t cudaLaunchKernel(const void *host, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, CUstream stream)
{
    return launch(host, &(struct launch){grid, block, shared_bytes, false}, stream, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *host, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, CUstream stream)
{
    return launch(host, &(struct launch){grid, block, shared_bytes, true}, stream, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *host,
                                void **arguments)
{
    bool cooperative;
    if (!config)
        return finish(CUDA_ERROR_INVALID_VALUE);
    TRY(finish(ptx2gcn_cuda_launch_attributes(config->attrs, config->numAttrs, &cooperative)));
    return launch(
        host,
        &(struct launch){config->gridDim, config->blockDim, config->dynamicSmemBytes, cooperative},
        config->stream, arguments);
}

cudaError_t cudaGetKernel(CUkernel *kernel, const void *host)
{
    CUfunction found;
    return finish(find_kernel(host, &found) ?: ANSWER(kernel, (CUkernel)found));
}

cudaError_t cudaGetFuncBySymbol(CUfunction *result, const void *host)
{
    return WITH_FUNCTION(host, cuKernelGetFunction(result, (CUkernel)function));
}

cudaError_t cudaFuncSetAttribute(const void *host, int attribute, int value)
{
    return WITH_FUNCTION(host, cuFuncSetAttribute(function, attribute, value));
}

cudaError_t cudaFuncSetCacheConfig(const void *host, int config)
{
    return WITH_FUNCTION(host, cuFuncSetCacheConfig(function, config));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *host, int config)
{
    return WITH_FUNCTION(host, cuFuncSetSharedMemConfig(function, config));
}

cudaError_t cudaFuncGetName(const char **name, const void *host)
{
    return WITH_FUNCTION(host, cuFuncGetName(name, function));
}

cudaError_t cudaFuncGetParamInfo(const void *host, size_t index, size_t *offset, size_t *size)
{
    return WITH_FUNCTION(host, cuFuncGetParamInfo(function, index, offset, size));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *host,
                                                          int block_size, size_t shared_bytes)
{
    return WITH_FUNCTION(host, cuOccupancyMaxActiveBlocksPerMultiprocessor(
                                   blocks, function, block_size, shared_bytes));
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *host, int blocks,
                                                      int block_size)
{
    return WITH_FUNCTION(
        host, cuOccupancyAvailableDynamicSMemPerBlock(bytes, function, blocks, block_size));
}

/* cudaKernelNodeParams is the driver's structure, with a host function in it. */
static int translate_node(const CUDA_KERNEL_NODE_PARAMS_v1 *params,
                          CUDA_KERNEL_NODE_PARAMS_v1 *translated)
{
    if (!params)
        return CUDA_ERROR_INVALID_VALUE;
    *translated = *params;
    return find_kernel(params->func, &translated->func);
}

cudaError_t cudaGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    CUDA_KERNEL_NODE_PARAMS_v1 own;
    return IN_CONTEXT(translate_node(params, &own)
                          ?: cuGraphAddKernelNode(node, graph, after, count, &own));
}

cudaError_t cudaGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    CUDA_KERNEL_NODE_PARAMS_v1 own;
    return IN_CONTEXT(translate_node(params, &own) ?: cuGraphKernelNodeSetParams(node, &own));
}

cudaError_t cudaGraphExecKernelNodeSetParams(CUgraphExec exec, CUgraphNode node,
                                             const CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    CUDA_KERNEL_NODE_PARAMS_v1 own;
    return IN_CONTEXT(translate_node(params, &own)
                          ?: cuGraphExecKernelNodeSetParams(exec, node, &own));
}

cudaError_t cudaGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1 *params)
{
    TRY(finish(cuGraphKernelNodeGetParams(node, params)));
    params->func = (CUfunction)ptx2gcn_cuda_host_symbol(params->func);
    return finish(params->func ? 0 : cudaErrorInvalidDeviceFunction);
}
