/* usage: streams IMAGE SCENARIO... */
#include "setup.h"

#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

CUresult cuMemsetD32Async_ptsz(CUdeviceptr to, uint32_t value, size_t count, CUstream stream);
CUresult cuStreamSynchronize_ptsz(CUstream stream);

static CUmodule module;
static CUfunction step;
static CUstream first, second;
static CUevent event;

static atomic_bool gate_open;

static void wait_at_gate(void *calls)
{
    while (!gate_open)
        usleep(1000);
    ++*(int *)calls;
}

/* Holds `first` up until the gate opens. */
static void block_first(void)
{
    static int calls;
    gate_open = false;
    OK(cuLaunchHostFunc(first, wait_at_gate, &calls));
}

static void events(void)
{
    CUdeviceptr word = new_word(1);
    CUevent end, untimed;
    float milliseconds;
    OK(cuEventCreate(&end, 0));
    OK(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
    OK(cuEventQuery(end));
    block_first();
    OK(affine(step, word, 10, 2, first));
    OK(cuEventRecord(event, first));
    OK(cuStreamWaitEvent(second, event, 0));
    OK(affine(step, word, 10, 3, second));
    OK(cuEventRecord(end, second));
    EXPECT(cuStreamQuery(second), CUDA_ERROR_NOT_READY);
    EXPECT(cuEventQuery(end), CUDA_ERROR_NOT_READY);
    gate_open = true;
    OK(cuEventSynchronize(end));
    EXPECT(read_word(word), 123);
    OK(cuEventElapsedTime_v2(&milliseconds, event, end));
    EXPECT(milliseconds >= 0, 1);
    OK(cuEventRecord(untimed, NULL));
    EXPECT(cuEventElapsedTime_v2(&milliseconds, event, untimed), CUDA_ERROR_INVALID_HANDLE);
}

static void copies(void)
{
    enum { WIDTH = 10, HEIGHT = 5, DEPTH = 3 };
    uint16_t host[DEPTH][HEIGHT][WIDTH], back[DEPTH][HEIGHT][WIDTH];
    CUdeviceptr device;
    size_t pitch;
    for (int i = 0; i < DEPTH * HEIGHT * WIDTH; i++)
        ((uint16_t *)host)[i] = i;
    OK(cuMemAllocPitch_v2(&device, &pitch, sizeof host[0][0], HEIGHT * DEPTH, 4));
    OK(cuMemsetD2D16_v2(device, pitch, 999, WIDTH, HEIGHT * DEPTH));
    OK(cuMemsetD2D8_v2(device + 2, pitch, 1, 2, 2));
    CUDA_MEMCPY3D box = {.srcXInBytes = 4,
                         .srcY = 1,
                         .srcMemoryType = CU_MEMORYTYPE_HOST,
                         .srcHost = host,
                         .srcPitch = sizeof host[0][0],
                         .srcHeight = HEIGHT,
                         .dstXInBytes = 6,
                         .dstY = 2,
                         .dstZ = 1,
                         .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                         .dstDevice = device,
                         .dstPitch = pitch,
                         .dstHeight = HEIGHT,
                         .WidthInBytes = 8,
                         .Height = 3,
                         .Depth = 2};
    OK(cuCtxSynchronize());
    OK(cuMemcpy3DAsync_v2(&box, first));
    memset(host, 0, sizeof host); /* pageable memory is free again once the call returns */
    OK(cuStreamSynchronize(first));
    OK(cuMemcpy2D_v2(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                      .srcDevice = device,
                                      .srcPitch = pitch,
                                      .dstMemoryType = CU_MEMORYTYPE_HOST,
                                      .dstHost = back,
                                      .dstPitch = sizeof back[0][0],
                                      .WidthInBytes = sizeof back[0][0],
                                      .Height = HEIGHT * DEPTH}));
    for (int i = 0; i < DEPTH * HEIGHT * WIDTH; i++) {
        int x = i % WIDTH, y = i / WIDTH % HEIGHT, z = i / WIDTH / HEIGHT;
        bool copied = z >= 1 && y >= 2 && x >= 3 && x < 7;
        EXPECT(back[z][y][x], copied                  ? i - WIDTH * HEIGHT - WIDTH - 1
                              : !z && y < 2 && x == 1 ? 257
                                                      : 999);
    }
}

static void host_memory(void)
{
    int *pinned, *registered = aligned_alloc(4096, 4096), type;
    CUdeviceptr managed, mapped;
    OK(cuMemAllocHost_v2((void **)&pinned, 4));
    OK(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
    EXPECT(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (uintptr_t)registered),
           CUDA_ERROR_INVALID_VALUE);
    OK(cuMemHostRegister_v2(registered, 4096, 0));
    EXPECT(cuMemHostRegister_v2(registered + 5, 4, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    int *all[] = {pinned, (int *)managed, registered + 3};
    for (int i = 0; i < 3; i++) {
        *all[i] = 7;
        OK(cuMemHostGetDevicePointer_v2(&mapped, all[i], 0));
        OK(affine(step, mapped, 2, i, NULL));
        OK(cuCtxSynchronize());
        EXPECT(*all[i], 14 + i);
        OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (uintptr_t)all[i]));
        EXPECT(type, i == 1 ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST);
    }
    EXPECT(cuMemFree_v2((uintptr_t)pinned), CUDA_ERROR_INVALID_VALUE);
    OK(cuMemFreeHost(pinned));
    OK(cuMemFree_v2(managed));
    OK(cuMemHostUnregister(registered));
    EXPECT(cuMemHostUnregister(registered), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    free(registered);
}

static uint64_t pool_value(int attribute)
{
    CUmemoryPool pool;
    uint64_t value;
    OK(cuDeviceGetDefaultMemPool(&pool, 0));
    OK(cuMemPoolGetAttribute(pool, attribute, &value));
    return value;
}

/* A block that changes streams must wait for its last user. */
static void pools(void)
{
    CUdeviceptr block, again, result = new_word(0);
    OK(cuMemAllocAsync(&block, 1 << 20, first));
    block_first();
    OK(cuMemsetD32Async(block, 1, 1, first));
    OK(cuMemFreeAsync(block, first));
    OK(cuMemAllocAsync(&again, 1000000, second));
    EXPECT(again, block);
    OK(cuMemsetD32Async(again, 2, 1, second));
    EXPECT(cuStreamQuery(second), CUDA_ERROR_NOT_READY);
    gate_open = true;
    OK(cuMemcpyAsync(result, again, 4, second));
    EXPECT(pool_value(CU_MEMPOOL_ATTR_USED_MEM_CURRENT), 1000000);
    OK(cuMemFreeAsync(again, second));
    EXPECT(pool_value(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 1 << 20);
    OK(cuCtxSynchronize());
    EXPECT(pool_value(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 0);
    EXPECT(read_word(result), 2);

    CUmemoryPool own;
    OK(cuMemPoolCreate(&own,
                       &(struct pool_properties){.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}}));
    OK(cuMemAllocFromPoolAsync(&block, 4, own, first));
    OK(cuMemPoolDestroy(own));
    OK(cuMemsetD32Async(block, 1, 1, first));
    OK(cuMemFreeAsync(block, first));
}

/* Waiting for one stream must not wait for another, which here would never end. */
static void independence(void)
{
    CUfunction say = function_of(module, "say");
    CUdeviceptr block, word = new_word(0);
    CUstream blocking;
    OK(cuStreamCreate(&blocking, 0));
    OK(cuLaunchKernel(say, 1, 1, 1, 1, 1, 1, 0, second, (void *[]){&(int){1}}, NULL));
    OK(cuCtxSynchronize());
    gate_open = false;
    OK(cuLaunchHostFunc(blocking, wait_at_gate, &(int){0}));

    OK(cuLaunchKernel(say, 1, 1, 1, 1, 1, 1, 0, second, (void *[]){&(int){2}}, NULL));
    OK(cuMemAllocAsync(&block, 4, second));
    OK(cuMemFreeAsync(block, second));
    OK(cuStreamSynchronize(second));
    OK(cuMemsetD32Async_ptsz(word, 5, 1, NULL));
    OK(cuStreamSynchronize_ptsz(NULL));
    puts("not held up");

    gate_open = true;
    OK(cuStreamSynchronize(blocking));
    EXPECT(read_word(word), 5);
    OK(cuStreamSynchronize(second));
    EXPECT(pool_value(CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT), 0);
}

static void *open_gate_soon(void *unused)
{
    usleep(50000);
    gate_open = true;
    return unused;
}

/* A plain copy between two GPUs waits for the one that is not current too. */
static void peers(void)
{
    CUdeviceptr source = new_word(1);
    CUcontext home;
    OK(cuCtxGetCurrent(&home));
    open_primary(1);
    CUdeviceptr copy = new_word(0);
    block_first();
    OK(affine(step, source, 10, 2, first));
    pthread_t opener;
    OK(pthread_create(&opener, NULL, open_gate_soon, NULL));
    OK(cuMemcpy(copy, source, sizeof(int)));
    EXPECT(read_word(copy), 12);
    OK(pthread_join(opener, NULL));

    for (int round = 0; round < 2; round++) {
        EXPECT(cuCtxDisablePeerAccess(home), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
        OK(cuCtxEnablePeerAccess(home, 0));
        EXPECT(cuCtxEnablePeerAccess(home, 0), CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
        OK(cuDevicePrimaryCtxReset_v2(1));
        open_primary(1);
    }
    OK(cuCtxSetCurrent(home));
}

/* As llama.cpp grows its pool. */
static void virtual_memory(void)
{
    const CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                            .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    int supported;
    size_t size;
    CUdeviceptr range;
    CUmemGenericAllocationHandle handle;
    OK(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                            0));
    OK(cuMemGetAllocationGranularity(&size, &properties, 1));
    EXPECT(cuMemAddressReserve(&range, 8 * size, 0, 0, 0),
           supported ? 0 : CUDA_ERROR_NOT_SUPPORTED);
    for (int i = 0; supported && i < 2; i++) {
        OK(cuMemCreate(&handle, size, &properties, 0));
        OK(cuMemMap(range + i * size, size, 0, handle, 0));
        OK(cuMemRelease(handle));
        OK(cuMemSetAccess(range + i * size, size, &access, 1));
    }
    if (!supported)
        return;
    int values[2] = {5, 6};
    CUdeviceptr seam = range + size - 4;
    OK(cuMemcpy(seam, (uintptr_t)values, sizeof values));
    OK(cuLaunchKernel(step, 2, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&seam, &(int){2}, &(int){1}},
                      NULL));
    OK(cuMemcpy((uintptr_t)values, seam, sizeof values));
    EXPECT(values[0] * 100 + values[1], 1113);
    OK(cuMemsetD2D8_v2(seam, 4, 0, 1, 2));
    OK(cuMemsetD16_v2(seam + 2, 1, 2));
    OK(cuMemcpy2D_v2(&(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                      .srcDevice = seam,
                                      .srcPitch = 4,
                                      .dstMemoryType = CU_MEMORYTYPE_HOST,
                                      .dstHost = values,
                                      .dstPitch = 4,
                                      .WidthInBytes = 3,
                                      .Height = 2}));
    EXPECT(values[0] + values[1], 0x10001);
    OK(cuMemUnmap(range, 2 * size));
    OK(cuMemAddressFree(range, 8 * size));
}

/* Appends `digit` and the next two to the decimal number, with a fork into the second stream. */
static CUgraph capture(CUdeviceptr word, int digit)
{
    CUgraph graph;
    int status;
    OK(cuStreamBeginCapture_v2(first, 0));
    OK(affine(step, word, 10, digit, first));
    OK(cuEventRecord(event, first));
    OK(cuStreamWaitEvent(second, event, 0));
    OK(cuStreamIsCapturing(second, &status));
    EXPECT(status, CU_STREAM_CAPTURE_STATUS_ACTIVE);
    OK(affine(step, word, 10, digit + 1, second));
    OK(cuEventRecord(event, second));
    OK(cuStreamWaitEvent(first, event, 0));
    OK(affine(step, word, 10, digit + 2, first));
    EXPECT(cuStreamEndCapture(second, &graph), CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    OK(cuStreamEndCapture(first, &graph));
    OK(cuStreamIsCapturing(second, &status));
    EXPECT(status, CU_STREAM_CAPTURE_STATUS_NONE);
    return graph;
}

static void graphs(void)
{
    CUdeviceptr word = new_word(0);
    CUgraphExec exec;
    CUgraphNode nodes[3];
    CUDA_KERNEL_NODE_PARAMS_v1 params;
    CUgraph graph = capture(word, 1);
    OK(cuGraphInstantiateWithFlags(&exec, graph, 0));
    OK(cuGraphDestroy(graph));
    OK(cuCtxSynchronize());
    EXPECT(read_word(word), 0);
    OK(cuGraphLaunch(exec, first));

    graph = capture(word, 4);
    OK(cuGraphExecUpdate_v2(exec, graph, &(CUgraphExecUpdateResultInfo){0}));
    OK(cuGraphLaunch(exec, first));
    OK(cuGraphGetNodes(graph, nodes, &(size_t){3}));
    OK(cuGraphKernelNodeGetParams(nodes[1], &params));
    params.kernelParams = (void *[]){params.kernelParams[0], params.kernelParams[1], &(int){9}};
    OK(cuGraphExecKernelNodeSetParams(exec, nodes[1], &params));
    OK(cuGraphLaunch(exec, first));
    OK(cuStreamSynchronize(first));
    EXPECT(read_word(word), 123456496);
    OK(cuGraphExecDestroy(exec));
    OK(cuGraphDestroy(graph));

    EXPECT(cuStreamBeginCapture_v2(CU_STREAM_LEGACY, 0), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    OK(cuStreamBeginCapture_v2(first, 0));
    EXPECT(cuStreamSynchronize(first), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    EXPECT(cuStreamEndCapture(first, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    EXPECT(graph, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario SCENARIOS[] = {
        {"events", events},
        {"copies", copies},
        {"host-memory", host_memory},
        {"pools", pools},
        {"virtual-memory", virtual_memory},
        {"graphs", graphs},
        {"independence", independence},
        {"peers", peers},
        {0},
    };
    EXPECT(argc > 2, 1);
    open_primary(0);
    OK(cuModuleLoad(&module, argv[1]));
    step = function_of(module, "affine");
    OK(cuStreamCreate(&first, CU_STREAM_NON_BLOCKING));
    OK(cuStreamCreate(&second, CU_STREAM_NON_BLOCKING));
    OK(cuEventCreate(&event, 0));
    run_scenarios(SCENARIOS, argv, 2);
    return cuDevicePrimaryCtxRelease_v2(0);
}
