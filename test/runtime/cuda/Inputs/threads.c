/* usage: threads PTX FATBIN. Eight threads load, launch and unload through all three interfaces. */
#include "cudart/types.h"
#include "setup.h"

#include <pthread.h>
#include <ptx2gcn/runtime.h>

enum { THREADS = 8, ROUNDS = 6 };

cudaError_t cudaSetDevice(int device);
cudaError_t cudaLaunchKernel(const void *host, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, CUstream stream);
CUlibrary __cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFunction(CUlibrary library, const void *host, const char *unused,
                            const char *name);
void __cudaUnregisterFatBinary(CUlibrary library);

static char *images[2];
static size_t fatbin_size;
static char common_affine, common_say;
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
    char own_affine;
    CUlibrary library = __cudaRegisterFatBinary(images[0]);
    __cudaRegisterFunction(library, &own_affine, NULL, "affine");
    OK(cudaLaunchKernel(&own_affine, one, one, (void *[]){&word, &(int){10}, &(int){2}}, 0,
                        stream));
    OK(cudaLaunchKernel(&common_affine, one, one, (void *[]){&word, &(int){10}, &(int){3}}, 0,
                        stream));
    OK(cudaLaunchKernel(&common_say, one, one, (void *[]){&number}, 0, CU_STREAM_PER_THREAD));
    OK(cuStreamSynchronize(CU_STREAM_PER_THREAD));
    __cudaUnregisterFatBinary(library);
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
        OK(cuMemcpyAsync((uintptr_t)&value, word, sizeof value, stream));
        OK(cuMemFreeAsync(word, stream));
        OK(cuStreamSynchronize(stream));
        EXPECT(value, thread * 1000 + 123);
        use_runtime();
    }
    OK(cuStreamDestroy_v2(stream));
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
    pthread_barrier_init(&start, NULL, THREADS);
    for (intptr_t i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, work, (void *)i));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
    return 0;
}
