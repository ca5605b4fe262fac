/* usage: threads PTX FATBIN. Eight threads load, launch and unload through every library. */
#include "libraries.h"

#include <pthread.h>
#include <ptx2gcn/runtime.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 6 };

int cufftPlan1d(void);

static char *images[2];
static size_t fatbin_size;
static int common_affine, common_say, common_fail, common_counter;
static pthread_barrier_t start;

static void use_runtime(void)
{
    const ptx2gcn_dim one = {1, 1, 1};
    ptx2gcn_module *module;
    ptx2gcn_kernel *kernel;
    void *word;
    int value;
    OK(ptx2gcn_module_open(images[1], fatbin_size, &module));
    OK(ptx2gcn_module_kernel(module, "recurse", &kernel));
    OK(ptx2gcn_alloc(sizeof value, &word));
    OK(ptx2gcn_launch(kernel, one, one, 0, NULL, (void *[]){&(int){4}, &word}));
    OK(ptx2gcn_copy(&value, word, sizeof value));
    EXPECT(value, 5);
    OK(ptx2gcn_free(word));
    ptx2gcn_module_close(module);
}

static void use_driver(int round, CUstream stream, CUdeviceptr word)
{
    CUmodule module;
    CUgraph graph;
    CUgraphExec exec;
    CUevent event;
    OK(cuModuleLoadData(&module, images[round % 2]));
    OK(cuStreamBeginCapture_v2(stream, 0));
    OK(affine(function_of(module, "affine"), word, 10, 1, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiateWithFlags(&exec, graph, 0));
    OK(cuGraphLaunch(exec, stream));
    OK(cuEventCreate(&event, 0));
    OK(cuEventRecord(event, stream));
    OK(cuEventSynchronize(event));
    OK(cuEventDestroy_v2(event) | cuGraphExecDestroy(exec) | cuGraphDestroy(graph));
    OK(cuModuleUnload(module));
}

static void use_cudart(int number, CUstream stream, CUdeviceptr word)
{
    const dim3 one = {1, 1, 1};
    int own_affine = 0;
    CUdeviceptr counter;
    CUlibrary library = __cudaRegisterFatBinary(images[0]);
    __cudaRegisterFunction(library, &own_affine, NULL, "affine");
    OK(cudaLaunchKernel(&own_affine, one, one, (void *[]){&word, &(int){10}, &(int){2}}, 0,
                        stream));
    OK(cudaLaunchKernel(&common_affine, one, one, (void *[]){&word, &(int){10}, &(int){3}}, 0,
                        stream));
    OK(cudaLaunchKernel(&common_fail, one, one, (void *[]){&(int){0}}, 0, stream));
    OK(cudaGetSymbolAddress(&counter, &common_counter));
    OK(cudaLaunchKernel(&common_say, one, one, (void *[]){&number}, 0, CU_STREAM_PER_THREAD));
    OK(cuStreamSynchronize(CU_STREAM_PER_THREAD));
    __cudaUnregisterFatBinary(library);
}

static void use_textures(CUdeviceptr word)
{
    CUtexObject texture;
    CUDA_RESOURCE_DESC memory = {CU_RESOURCE_TYPE_LINEAR,
                                 .res.linear = {word, CU_AD_FORMAT_FLOAT, 1, sizeof(float)}};
    OK(cuTexObjectCreate(&texture, &memory, &(CUDA_TEXTURE_DESC){0}, NULL));
    OK(cuTexObjectDestroy(texture));
}

static void use_blas(float value, CUstream stream)
{
    void *handle, *matmul, *layout;
    CUdeviceptr x;
    float result;
    OK(cuMemAlloc_v2(&x, 2 * sizeof value));
    OK(cuMemcpyAsync(x, (uintptr_t)&value, sizeof value, stream));
    OK(cublasCreate_v2(&handle) | cublasLtMatmulDescCreate(&matmul, COMPUTE_32F, REAL_32F));
    OK(cublasSetStream_v2(handle, stream) | cublasLtMatrixLayoutCreate(&layout, REAL_32F, 1, 1, 1));
    OK(cublasLtMatmul(handle, matmul, &(float){1}, x, layout, x, layout, &(float){0}, 0, layout,
                      x + sizeof value, layout, NULL, NULL, 0, stream));
    OK(cublasSdot_v2(handle, 1, x, 1, x + sizeof value, 1, &result));
    EXPECT(result, value * value * value);
    OK(cublasLtMatrixLayoutDestroy(layout) | cublasLtMatmulDescDestroy(matmul));
    OK(cublasDestroy_v2(handle) | cuMemFree_v2(x));
    EXPECT(cufftPlan1d() != 0, 1);
}

/* The locks of the rounds would order most accesses by chance. Here half of the threads only look
 * things up, while the others change the same tables. */
static void contend(int thread)
{
    static atomic_int changing = THREADS / 2;
    static _Atomic CUdeviceptr newest;
    CUdeviceptr memory;
    pthread_barrier_wait(&start);
    for (int i = 0, host = 0; thread < THREADS / 2 && i < 50; i++) {
        CUlibrary library = __cudaRegisterFatBinary(images[0]);
        __cudaRegisterFunction(library, &host, NULL, "affine");
        OK(cuMemAlloc_v2(&memory, 4));
        atomic_store_explicit(&newest, memory, memory_order_relaxed);
        use_textures(memory);
        OK(cuMemFree_v2(memory));
        __cudaUnregisterFatBinary(library);
    }
    if (thread < THREADS / 2)
        atomic_fetch_sub_explicit(&changing, 1, memory_order_relaxed);
    while (thread >= THREADS / 2 && atomic_load_explicit(&changing, memory_order_relaxed)) {
        memory = atomic_load_explicit(&newest, memory_order_relaxed);
        if (thread % 2)
            cuMemGetAddressRange_v2(NULL, NULL, memory); /* it may be gone by now */
        else
            EXPECT(ptx2gcn_cuda_find_kernel(&common_affine) != NULL, 1);
        usleep(100);
    }
}

static void *work(void *argument)
{
    int thread = (intptr_t)argument, value;
    CUstream stream;
    CUdeviceptr word;
    pthread_barrier_wait(&start);
    OK(cudaSetDevice(thread % 2));
    OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    for (int round = 0; round < ROUNDS; round++) {
        OK(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
        OK(cuMemAllocAsync(&word, sizeof value, stream));
        OK(cuMemsetD32Async(word, thread, 1, stream));
        use_driver(round, stream, word);
        use_cudart(thread * ROUNDS + round, stream, word);
        use_textures(word);
        use_blas(thread + round, stream);
        OK(cuMemcpyAsync((uintptr_t)&value, word, sizeof value, stream));
        OK(cuMemFreeAsync(word, stream));
        OK(cuStreamSynchronize(stream));
        EXPECT(value, thread * 1000 + 123);
        use_runtime();
    }
    OK(cuStreamDestroy_v2(stream));
    contend(thread);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    EXPECT(argc, 3);
    images[0] = read_file(argv[1], NULL);
    images[1] = read_file(argv[2], &fatbin_size);
    CUlibrary common = __cudaRegisterFatBinary(images[0]);
    __cudaRegisterFunction(common, &common_affine, NULL, "affine");
    __cudaRegisterFunction(common, &common_say, NULL, "say");
    __cudaRegisterFunction(common, &common_fail, NULL, "fail");
    __cudaRegisterVar(common, &common_counter, NULL, "counter");
    pthread_barrier_init(&start, NULL, THREADS);
    for (intptr_t i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, work, (void *)i));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
    return 0;
}
