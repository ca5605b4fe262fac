// Prints what CUDA's libraries answer in the corners of their documentation. answers.txt holds the
// output with CUDA 13.0 on an H100, without the lines that cuBLAS itself prints.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cublas_v2.h>
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))

__device__ int on_device[4];
__constant__ int constant[4];
__managed__ int managed[4];

__global__ void __launch_bounds__(64) bounded(int *out)
{
    *out = on_device[0] + constant[0] + managed[0];
}

__global__ void store(int *out, int value)
{
    *out = value;
}

__global__ void stop()
{
    __trap();
}

static int *device, *pinned, *unified, pageable[64];
static cudaStream_t stream, other;

static void describe(const char *name, void *address)
{
    cudaPointerAttributes is = {};
    int error = cudaPointerGetAttributes(&is, address);
    printf("%s: error %d, type %d, device %d, device pointer %d, host pointer %d\n", name, error,
           is.type, is.device, is.devicePointer == address, is.hostPointer == address);
}

static void pointers()
{
    void *variable, *in_constant, *mapped;
    unsigned flags;
    size_t size = 0;
    CUdeviceptr start = 0;
    SHOW(cudaGetSymbolAddress(&variable, on_device));
    SHOW(cudaGetSymbolAddress(&in_constant, constant));
    describe("device", device + 1);
    describe("pinned", pinned + 1);
    describe("unified", unified + 1);
    describe("pageable", pageable);
    describe("variable", (int *)variable + 1);
    describe("constant", in_constant);
    describe("managed variable", managed + 1);
    SHOW(cuMemGetAddressRange(&start, &size, (CUdeviceptr)variable + 4));
    SHOW(start == (CUdeviceptr)variable && size == sizeof on_device);
    SHOW(cudaFree(variable));
    SHOW(cudaFree(managed));
    SHOW(cudaFree(device + 1));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFreeHost(pageable));
    SHOW(cudaHostGetDevicePointer(&mapped, pageable, 0));
    SHOW(cudaHostGetDevicePointer(&mapped, device, 0));
    SHOW(cudaHostGetFlags(&flags, pinned));
    SHOW(flags);
    SHOW(cudaHostRegister(pinned, 4, 0));
    SHOW(cudaHostRegister(device, 4, 0));
    SHOW(cudaHostUnregister(pageable));
    SHOW(cudaHostUnregister(pinned));
    SHOW(cudaHostAlloc(&mapped, 4, 64));
    SHOW(cudaMallocManaged(&mapped, 4, 0));
    SHOW(cudaMalloc(&mapped, SIZE_MAX));
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemPrefetchAsync(managed, sizeof managed, gpu, 0));
    SHOW(cudaMemPrefetchAsync(device, 4, gpu, 0));
    SHOW(cudaMemAdvise(managed, sizeof managed, cudaMemAdviseSetReadMostly, gpu));
    SHOW(cudaStreamAttachMemAsync(stream, unified));
    for (auto attribute : {CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_MAPPED}) {
        long long answer = 0x5555555555;
        SHOW(cuPointerGetAttribute(&answer, attribute, (CUdeviceptr)unified));
        printf("attribute %d: %llx\n", attribute, answer);
    }
    SHOW(cuPointerGetAttribute(&mapped, CU_POINTER_ATTRIBUTE_HOST_POINTER, (CUdeviceptr)device));
}

static void copies()
{
    SHOW(cudaMemcpy(device, pageable, 257, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pageable, device + 63, 8, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDefault));
    SHOW(cudaMemcpy(pageable, pageable + 8, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(device, pageable, 4, (cudaMemcpyKind)5));
    SHOW(cudaMemcpy2D(pageable, 8, pageable + 32, 16, 4, 2, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy2D(device, 4, pageable, 8, 8, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 200, pageable, 8, 8, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol(on_device, pageable, 4, 16));
    SHOW(cudaMemcpyToSymbol(on_device, pageable, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyFromSymbol(pageable, on_device, 4, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyToSymbol(pageable, pageable, 4));
    SHOW(cudaMemcpyToSymbol(managed, pageable, 4));
    SHOW(cudaMemcpyPeer(device, 0, device + 8, 7, 4));
    SHOW(cudaMemset(device, 0, 257));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset(nullptr, 0, 4));
    SHOW(cudaMemset(pageable, 0, 4));
    SHOW(cudaMemset(pinned, 0x101, 4) ?: *pinned);
    SHOW(cudaMemset(managed, 2, 4) ?: cudaDeviceSynchronize() ?: *managed);
    SHOW(cudaMemset2D(device, 4, 0, 8, 2));
}

static void launches()
{
    void *arguments[] = {&device};
    cudaFuncAttributes attributes;
    int blocks = -1;
    SHOW(cudaLaunchKernel(bounded, 1, 65, arguments));
    SHOW(cudaLaunchKernel(bounded, 0, 1, arguments));
    SHOW(cudaLaunchKernel(bounded, 1, 1, arguments, 1 << 20));
    SHOW(cudaLaunchKernel(bounded, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((void *)describe, 1, 1, arguments) != 0);
    SHOW(cudaFuncGetAttributes(&attributes, bounded) ?: attributes.maxThreadsPerBlock);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 2048, 0) ?: blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 0, 0));
    SHOW(cudaFuncSetSharedMemConfig((void *)bounded, cudaSharedMemBankSizeEightByte));
    cudaFunction_t function;
    SHOW(cudaGetFuncBySymbol(&function, (void *)bounded));
    SHOW(cudaLaunchKernel((void *)function, 1, 1, arguments));
    CUmodule module;
    SHOW(cuFuncGetModule(&module, function));
    SHOW(cuModuleUnload(module));
}

static void devices()
{
    unsigned flags;
    int value;
    size_t size;
    cudaSharedMemConfig banks;
    SHOW(cudaSetDevice(7));
    SHOW(cudaGetDeviceFlags(&flags) ?: flags);
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    SHOW(cudaGetDeviceFlags(&flags) ?: flags);
    SHOW(cudaSetDeviceFlags(1 << 20));
    SHOW(cudaDeviceSetCacheConfig((cudaFuncCache)7));
    SHOW(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    SHOW(cudaDeviceGetSharedMemConfig(&banks) ?: banks);
    SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize) ?: size);
    SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)0, 0));
    SHOW(cudaDeviceGetByPCIBusId(&value, nullptr));
    SHOW(cudaDeviceGetByPCIBusId(&value, "nonsense"));
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0) ?: value);
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
}

static volatile bool released;

static void hold(void *)
{
    while (!released) {
    }
}

static void events()
{
    cudaEvent_t start, end;
    float time;
    SHOW(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
    SHOW(cudaEventCreate(&start) ?: cudaEventCreate(&end));
    SHOW(cudaEventElapsedTime(&time, start, end));
    SHOW(cudaEventRecordWithFlags(start, stream, 2));
    SHOW(cudaStreamWaitEvent(stream, start, 2));
    SHOW(cudaStreamDestroy(0));
    cudaGetLastError();
    SHOW(cudaEventRecord(start, stream) ?: cudaLaunchHostFunc(stream, hold, nullptr));
    SHOW(cudaEventRecord(end, stream) ?: cudaEventQuery(end));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaGetLastError());
    SHOW(cudaEventElapsedTime(&time, start, end));
    released = true;
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaEventElapsedTime(nullptr, start, end));
}

#define CAPTURING(call)                                           \
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed); \
    SHOW(call);                                                   \
    printf("  the capture ends with %d\n", cudaStreamEndCapture(stream, &graph))

static void captures()
{
    cudaGraph_t graph;
    cudaEvent_t outside, inside;
    cudaEventCreate(&outside);
    cudaEventCreate(&inside);
    cudaEventRecord(outside, other);
    cudaDeviceSynchronize();
    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(0, &graph));
    SHOW(cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)3));
    CAPTURING(cudaDeviceSynchronize());
    CAPTURING(cudaStreamQuery(stream));
    CAPTURING(cudaMemsetAsync(device, 0, 4, 0));
    CAPTURING(cudaMemcpy(pageable, device, 4, cudaMemcpyDeviceToHost));
    CAPTURING(cudaStreamWaitEvent(stream, outside));
    CAPTURING(cudaEventRecord(inside, stream) ?: cudaEventSynchronize(inside));
    CAPTURING(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0));
    CAPTURING(cudaEventRecord(inside, stream));
    SHOW(cudaEventQuery(inside));
    SHOW(cudaStreamWaitEvent(other, inside));
}

static void graphs()
{
    cudaGraph_t graph, second;
    cudaGraphNode_t node, empty;
    cudaGraphExec_t exec;
    CUDA_KERNEL_NODE_PARAMS params = {nullptr, 1, 1, 1, 1, 1, 1};
    int value = 5;
    void *arguments[] = {&unified, &value};
    params.kernelParams = arguments;
    SHOW(cudaGetKernel(&params.kern, store));
    SHOW(cudaGraphCreate(&graph, 0) ?: cudaGraphCreate(&second, 0));
    SHOW(cuGraphAddKernelNode(&node, graph, nullptr, 0, &params));
    SHOW(cudaGraphAddEmptyNode(&empty, second, &node, 1));
    SHOW(cudaGraphInstantiate(&exec, graph) ?: cudaGraphLaunch(exec, stream));
    SHOW(cudaStreamSynchronize(stream) ?: *unified);
    SHOW(cuGraphAddKernelNode(&node, second, nullptr, 0, &params));
    SHOW(cuGraphExecKernelNodeSetParams(exec, node, &params));
    memset(&params, 0xff, sizeof params);
    SHOW(cuGraphKernelNodeGetParams(node, &params));
    SHOW((intptr_t)params.kern != -1 && (intptr_t)params.ctx != -1);
}

static void pools()
{
    cudaMemPool_t pool, own;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}};
    void *block = device;
    uint64_t value = 1;
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMallocAsync(&block, 0, stream) ?: block != nullptr);
    SHOW(cudaMallocAsync(&block, 1ULL << 50, stream));
    SHOW(cudaMallocAsync(&block, 100, stream));
    describe("pooled", block);
    SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &value) ?: value);
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value));
    SHOW(cudaFree(block));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaFreeAsync(device, stream));
    SHOW(cudaFreeAsync(pageable, stream));
    SHOW(cudaMemPoolCreate(&own, &properties) ?: cudaDeviceSetMemPool(0, own));
    SHOW(cudaMemPoolDestroy(own) ?: cudaDeviceGetMemPool(&own, 0) ?: own == pool);
    properties.maxSize = 64 << 20;
    SHOW(cudaMemPoolCreate(&own, &properties));
    SHOW(cudaMallocFromPoolAsync(&block, 1 << 30, own, stream));
}

static void arrays()
{
    cudaArray_t array;
    cudaTextureObject_t texture;
    cudaChannelFormatDesc words = cudaCreateChannelDesc<int>(), three = {8, 8, 8, 0};
    cudaResourceDesc source = {};
    cudaTextureDesc sampler = {};
    SHOW(cudaMallocArray(&array, &three, 4));
    SHOW(cudaMalloc3DArray(&array, &words, {4, 0, 2}));
    SHOW(cudaMallocArray(&array, &words, 4, 2));
    SHOW(cudaMemcpy2DToArray(array, 4, 0, pageable, 16, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2DToArray(array, 0, 1, pageable, 16, 16, 2, cudaMemcpyHostToDevice));
    source.res.array.array = array;
    sampler.addressMode[0] = cudaAddressModeMirror;
    sampler.normalizedCoords = 1;
    SHOW(cudaCreateTextureObject(&texture, &source, &sampler, nullptr));
    sampler = {};
    SHOW(cudaGetTextureObjectTextureDesc(&sampler, texture));
    printf("sampler: %d %d %d %g\n", sampler.addressMode[0], sampler.normalizedCoords,
           sampler.readMode, sampler.borderColor[2]);
    sampler.filterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&texture, &source, &sampler, nullptr));
    sampler.readMode = cudaReadModeNormalizedFloat;
    SHOW(cudaCreateTextureObject(&texture, &source, &sampler, nullptr));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaFreeArray(array) ?: cudaFreeArray(nullptr));
}

static void driver()
{
    const char *ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.global .u32 word = 7;\n"
                      ".entry nothing(.param .u32 a, .param .u64 b) { ret; }";
    CUcontext primary, own, current;
    CUmodule module;
    CUfunction function;
    CUdeviceptr address;
    size_t size, offset;
    int value;
    void *found, *arguments[] = {&size, &size};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, pageable, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    SHOW(cuCtxGetCurrent(&primary) ?: cuCtxDestroy(primary));
    SHOW(cuModuleLoadData(&module, ptx) ?: cuModuleGetFunction(&function, module, "nothing"));
    SHOW(cuModuleGetFunction(&function, module, "word"));
    SHOW(cuModuleGetFunction(&function, module, "nothing"));
    SHOW(cuModuleGetGlobal(&address, &size, module, "word") ?: size);
    SHOW(cuFuncGetParamInfo(function, 1, &offset, &size) ?: offset * 100 + size);
    SHOW(cuFuncGetParamInfo(function, 2, &offset, &size));
    size = 16;
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra));
    SHOW(cuCtxCreate(&own, nullptr, 0, 0));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    SHOW(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
    SHOW(cuCtxDestroy(own) ?: cuCtxGetCurrent(&current) ?: current == primary);
    SHOW(cuModuleUnload(module));
    SHOW(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address));
    SHOW(cuModuleLoadData(&module, ""));
    SHOW(cuModuleLoadData(&module, "nonsense"));
    SHOW(cuMemAlloc(&address, 0));
    SHOW(cuMemAllocPitch(&address, &size, 10, 10, 3));
    SHOW(cuMemsetD32((CUdeviceptr)device + 2, 0, 1));
    SHOW(cuMemFree(0));
    SHOW(cuGetProcAddress("cuNothing", &found, 12000, 0, nullptr) ?: found != nullptr);
    SHOW(cuGetProcAddress("cuMemcpy", &found, 12000, 0, nullptr) ?: found == cuMemcpy);
    SHOW(cuGetProcAddress("cuMemcpy", &found, 12000, 2, nullptr) ?: found == cuMemcpy);
}

static void show_floats(const char *name, const float *values, int count)
{
    cudaDeviceSynchronize();
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(std::isnan(values[i]) ? " nan" : " %g", values[i]);
    putchar('\n');
}

static void blas()
{
    cublasHandle_t handle;
    float *x = (float *)unified, *y = x + 8, zero = 0, one = 1;
    const float ODD[] = {INFINITY, 0, -0.0F, -0.0F, NAN, 1e-40F};
    memcpy(x, ODD, sizeof ODD);
    SHOW(cublasCreate(&handle));
    cublasScopy(handle, 6, x, 1, y, 1);
    show_floats("Scopy", y, 6);
    cublasCcopy(handle, 3, (cuComplex *)x, 1, (cuComplex *)y, 1);
    show_floats("Ccopy", y, 6);
    cublasSscal(handle, 6, &one, y, 1);
    show_floats("Sscal by 1", y, 6);
    cublasSscal(handle, 6, &zero, y, 1);
    show_floats("Sscal by 0", y, 6);
    memset(y, 0, sizeof ODD);
    cublasSaxpy(handle, 6, &zero, x, 1, y, 1);
    show_floats("Saxpy by 0", y, 6);
    SHOW(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 0, 1, 1, &one, x, 0, x, 1, &one, y, 0));
    SHOW(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, -1, 1, 1, &one, x, 1, x, 1, &one, y, 1));
    SHOW(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, nullptr, x, 1, x, 1, &one, y, 1));
    SHOW(
        cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, x, 1, x, 1, &one, nullptr, 1));
    SHOW(cublasSgemv(handle, CUBLAS_OP_N, 1, 1, &one, x, 1, x, 0, &one, y, 1));
    SHOW(cublasSetMatrix(4, 2, 4, pageable, 2, device, 4));
    SHOW(cublasSetMatrix(0, 2, 4, pageable, 0, device, 0));
    SHOW(cublasSetVector(4, 4, pageable, 0, device, 1));
    SHOW(cublasSdot(handle, 0, x, 1, x, 1, &one) ?: one);
    float three = 3;
    x[0] = 2, x[1] = -5, y[0] = 1, y[1] = 10;
    SHOW(cublasSaxpy(handle, 2, &three, x, 0, y, -1));
    show_floats("Saxpy with steps 0 and -1", y, 2);
    SHOW(cublasSscal(handle, 2, &three, y, -1));
    show_floats("Sscal with step -1", y, 2);
    SHOW(cublasSgemv(handle, CUBLAS_OP_T, 2, 1, &three, x, 2, x, 0, &zero, y, 1));
    show_floats("Sgemv with step 0", y, 1);
    SHOW(cublasSgemv(handle, CUBLAS_OP_N, 2, 0, &three, x, 2, x, 1, &zero, y, 1));
    show_floats("Sgemv without terms", y, 2);
    SHOW(cublasSger(handle, 1, 1, &three, x, 0, x, 1, y, 1));
    SHOW(cublasSetMathMode(handle, (cublasMath_t)9));
    SHOW(cublasSetWorkspace(handle, device + 1, 4));
    SHOW(cublasDestroy(handle));
}

static void faults()
{
    cudaGetLastError();
    stop<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&device, 4));
    SHOW(cudaFree(nullptr));
    SHOW(cudaDeviceReset());
    SHOW(cudaGetLastError());
}

static int run(void (*group)())
{
    SHOW(cudaMalloc(&device, 256) ?: cudaMallocHost(&pinned, 256));
    SHOW(cudaMallocManaged(&unified, 256));
    SHOW(cudaStreamCreate(&stream) ?: cudaStreamCreate(&other));
    group();
    return 0;
}

// Each group has a process of its own, so that none depends on what another left behind.
int main()
{
    int status;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (auto group : {pointers, copies, devices, events, captures, graphs, pools, arrays, driver,
                       blas, launches, faults})
        if (!fork())
            return run(group);
        else
            SHOW(wait(&status) < 0 || status);
}
