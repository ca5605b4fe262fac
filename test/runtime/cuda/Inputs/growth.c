/* usage: growth PTX FATBIN CYCLES. Nothing that is made and released in a loop may use up memory.
 */
#include "libraries.h"

#include <malloc.h>
#include <ptx2gcn/runtime.h>

static char *ptx, *fatbin;
static size_t fatbin_size;

static void runtime_modules(void)
{
    ptx2gcn_module *module;
    OK(ptx2gcn_module_open(fatbin, fatbin_size, &module));
    ptx2gcn_module_close(module);
}

static void driver_modules(void)
{
    CUmodule module;
    OK(cuModuleLoadData(&module, ptx));
    function_of(module, "saxpy");
    OK(cuModuleUnload(module));
}

/* The graph is not launched: HIP's pool of commands swings by a megabyte, which would hide a leak.
 */
static void libraries(void)
{
    CUlibrary library;
    CUkernel kernel;
    CUgraph graph;
    CUgraphExec exec;
    OK(cuLibraryLoadData(&library, fatbin));
    OK(cuLibraryGetKernel(&kernel, library, "saxpy"));
    OK(cuStreamBeginCapture_v2(CU_STREAM_PER_THREAD, 0));
    void *zero = &(uint64_t){0};
    OK(cuLaunchKernel((CUfunction)kernel, 1, 1, 1, 1, 1, 1, 0, CU_STREAM_PER_THREAD,
                      (void *[]){zero, zero, zero, zero}, NULL));
    OK(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph));
    OK(cuGraphInstantiateWithFlags(&exec, graph, 0));
    OK(cuGraphExecDestroy(exec) | cuGraphDestroy(graph));
    OK(cuLibraryUnload(library));
}

/* As when a program opens and closes a library with kernels. */
static void registrations(void)
{
    static int kernel, variable;
    CUdeviceptr address;
    CUlibrary library = __cudaRegisterFatBinary(ptx);
    __cudaRegisterFunction(library, &kernel, NULL, "saxpy");
    __cudaRegisterVar(library, &variable, NULL, "variable");
    OK(cuFuncLoad(ptx2gcn_cuda_find_kernel(&kernel)));
    OK(cudaGetSymbolAddress(&address, &variable));
    __cudaUnregisterFatBinary(library);
}

static void blas_handles(void)
{
    void *handle, *matmul, *layout;
    OK(cublasCreate_v2(&handle) | cublasLtMatmulDescCreate(&matmul, COMPUTE_32F, REAL_32F) |
       cublasLtMatrixLayoutCreate(&layout, REAL_32F, 1, 1, 1));
    OK(cublasDestroy_v2(handle) | cublasLtMatmulDescDestroy(matmul) |
       cublasLtMatrixLayoutDestroy(layout));
}

static void memory(void)
{
    static size_t size;
    CUdeviceptr device, managed, pooled;
    void *pinned;
    size = size % 50000 + 4099;
    OK(cuMemAlloc_v2(&device, size));
    OK(cuMemAllocManaged(&managed, size, CU_MEM_ATTACH_GLOBAL));
    OK(cuMemAllocHost_v2(&pinned, size));
    OK(cuMemAllocAsync(&pooled, size, NULL));
    OK(cuMemFreeAsync(pooled, NULL) | cuMemFree_v2(device) | cuMemFree_v2(managed) |
       cuMemFreeHost(pinned));
    OK(cuCtxSynchronize());
}

/* Destroying the context must release what the program leaves behind. */
static void contexts(void)
{
    CUcontext context;
    CUdeviceptr memory;
    CUevent event;
    CUtexObject texture;
    CUDA_RESOURCE_DESC array = {CU_RESOURCE_TYPE_ARRAY};
    OK(cuCtxCreate_v2(&context, 0, 0));
    OK(cuMemAlloc_v2(&memory, 4096));
    OK(cuEventCreate(&event, 0));
    OK(cuArrayCreate_v2(&array.res.array.hArray,
                        &(CUDA_ARRAY_DESCRIPTOR){8, 8, CU_AD_FORMAT_FLOAT, 1}));
    OK(cuTexObjectCreate(&texture, &array, &(CUDA_TEXTURE_DESC){0}, NULL));
    OK(cuCtxDestroy_v2(context));
}

static long long heap_bytes(void)
{
    struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
}

/* The smallest leak costs 32 bytes a cycle. HIP's own lists and caches come and go by less. */
static int measure(const char *name, void (*cycle)(void), int cycles)
{
    for (int i = 0; i < cycles / 4; i++) /* until those have filled */
        cycle();
    long long host = -heap_bytes(), device = free_memory();
    for (int i = 0; i < cycles; i++)
        cycle();
    host += heap_bytes();
    device -= free_memory();
    printf("%s: %d cycles took %lld bytes on the host and %lld on the device\n", name, cycles, host,
           device);
    return host > 4LL * cycles || device > 0;
}

int main(int argc, char **argv)
{
    EXPECT(argc, 4);
    ptx = read_file(argv[1], NULL);
    fatbin = read_file(argv[2], &fatbin_size);
    int cycles = strtol(argv[3], NULL, 10);
    open_primary(0);
    return measure("runtime modules", runtime_modules, cycles) |
           measure("driver modules", driver_modules, cycles) |
           measure("libraries", libraries, cycles) |
           measure("registrations", registrations, cycles) |
           measure("cuBLAS handles", blas_handles, cycles) | measure("memory", memory, cycles) |
           measure("contexts", contexts, cycles);
}
