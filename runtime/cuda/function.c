/* What programs ask about kernels. */
#include "cuda/library.h"

static int function_enter(CUfunction *function)
{
    CUcontext context = NULL;
    if (*function && handle_kind(*function) == HANDLE_KERNEL)
        TRY(context_enter(&context));
    TRY(function_resolve(function, context));
    return context_bind((*function)->module->resource.context);
}

static int constant_bytes(const struct data_block *data)
{
    int bytes = 0;
    for (size_t i = 0; i < data->variable_count; i++)
        if (data->variables[i].kind == VARIABLE_CONST)
            bytes += data->variables[i].size;
    return bytes;
}

static int read_attribute(CUfunction function, int attribute)
{
    const ptx2gcn_kernel *kernel = function->kernel;
    const struct variables *variables = &function->module->variables;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kernel->info->max_threads;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return kernel->usage->shared_bytes;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
        return constant_bytes(variables->layout ? variables->layout : &kernel->module->data);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return kernel->usage->scratch_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return kernel->usage->vgprs;
    /* Host code takes both for the __CUDA_ARCH__ with which the kernel was compiled. */
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return kernel->module->sm;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return function->max_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return function->carveout;
    default: return 0;
    }
}

CUresult cuFuncGetAttribute(int *value, int attribute, CUfunction function)
{
    TRY(function_enter(&function));
    if (attribute < 0 || attribute > CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
        return CUDA_ERROR_INVALID_VALUE;
    return ANSWER(value, read_attribute(function, attribute));
}

static int64_t spare_shared_bytes(const ptx2gcn_kernel *kernel)
{
    return (int64_t)kernel->services->gpu->info.shared_bytes - kernel->usage->shared_bytes;
}

CUresult cuFuncSetAttribute(CUfunction function, int attribute, int value)
{
    TRY(function_enter(&function));
    const ptx2gcn_kernel *kernel = function->kernel;
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT && value >= -1 &&
        value <= 100) {
        function->carveout = value;
        return 0;
    }
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0)
        return CUDA_ERROR_INVALID_VALUE;
    if (value > spare_shared_bytes(kernel))
        return explain(error_set(
            CUDA_ERROR_INVALID_VALUE,
            "%s: %u static and %d dynamic bytes of shared memory are past the GPU's %u per block",
            kernel->info->name, kernel->usage->shared_bytes, value,
            kernel->services->gpu->info.shared_bytes));
    function->max_dynamic_shared_bytes = value;
    return 0;
}

static int accept_preference(CUfunction function, unsigned choice, unsigned last)
{
    return !function ? CUDA_ERROR_INVALID_HANDLE : choice > last ? CUDA_ERROR_INVALID_VALUE : 0;
}

/* Preferences that CUDA too may ignore. */
CUresult cuFuncSetCacheConfig(CUfunction function, int config)
{
    return accept_preference(function, config, CU_FUNC_CACHE_PREFER_EQUAL);
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, int config)
{
    return accept_preference(function, config, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

CUresult cuFuncLoad(CUfunction function)
{
    return function_enter(&function);
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
    TRY(function_enter(&function));
    return ANSWER(module, function->module);
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
    if (function && handle_kind(function) == HANDLE_KERNEL)
        return cuKernelGetName(name, (CUkernel)function);
    TRY(function_enter(&function));
    return ANSWER(name, function->kernel->info->name);
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    TRY(function_enter(&function));
    const struct kernel_info *info = function->kernel->info;
    if (index >= info->param_count)
        return CUDA_ERROR_INVALID_VALUE;
    if (size)
        *size = info->params[index].size;
    return ANSWER(offset, info->params[index].offset);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function,
                                                     int block_size, size_t shared_bytes)
{
    TRY(function_enter(&function));
    const ptx2gcn_kernel *kernel = function->kernel;
    TRY(ANSWER(block_size > 0 ? blocks : NULL, 0));
    if ((unsigned)block_size > kernel->info->max_threads || shared_bytes > INT32_MAX ||
        (int64_t)shared_bytes > spare_shared_bytes(kernel))
        return 0;
    TRY(HIP(ModuleOccupancyMaxActiveBlocksPerMultiprocessor, blocks, kernel->function, block_size,
            shared_bytes));
    /* HIP's estimate can be 0 for a block that does run, and programs divide by it. */
    *blocks = *blocks < 1                               ? 1
              : *blocks > MAX_BLOCKS_PER_MULTIPROCESSOR ? MAX_BLOCKS_PER_MULTIPROCESSOR
                                                        : *blocks;
    return 0;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_for_block, size_t shared_bytes,
                                          int limit)
{
    TRY(function_enter(&function));
    TRY(ANSWER(grid_size, 0));
    TRY(ANSWER(block_size, 0));
    int most = function->kernel->info->max_threads, best = 0;
    for (int size = limit > 0 && limit < most ? limit : most; size > 0;
         size = (size - 1) / 32 * 32) {
        int blocks;
        TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, function, size, shared_for_block ? shared_for_block(size) : shared_bytes));
        if (blocks * size > best) {
            best = blocks * size;
            *block_size = size;
            *grid_size = blocks * function->kernel->services->gpu->info.multiprocessors;
        }
    }
    return 0;
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, CUfunction function, int blocks,
                                                 int block_size)
{
    int possible;
    TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(&possible, function, block_size, 0));
    TRY(function_enter(&function));
    if (blocks < 1 || blocks > possible)
        return CUDA_ERROR_INVALID_VALUE;
    const ptx2gcn_kernel *kernel = function->kernel;
    size_t share = kernel->services->gpu->info.shared_bytes / blocks;
    return ANSWER(bytes,
                  share > kernel->usage->shared_bytes ? share - kernel->usage->shared_bytes : 0);
}
