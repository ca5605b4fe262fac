// An ordinary CUDA program, for nvcc.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

#define OK(call)                                                    \
    if (cudaError_t error = (call)) {                               \
        printf("line %d: %s\n", __LINE__, cudaGetErrorName(error)); \
        return 1;                                                   \
    }

__managed__ int total = 5;
__constant__ float scale;

template <typename T> __global__ void add(T amount)
{
    atomicAdd(&total, amount);
}

__global__ void sample(cudaTextureObject_t texture, cudaSurfaceObject_t surface)
{
    surf2Dwrite(scale * tex2D<float>(texture, threadIdx.x + 1.0F, 1.0F), surface, 4 * threadIdx.x,
                0);
}

__global__ void in_step(int *slots)
{
    slots[blockIdx.x] = blockIdx.x + 1;
    cooperative_groups::this_grid().sync();
    if (!blockIdx.x && !threadIdx.x)
        printf("the last block wrote %d\n", slots[gridDim.x - 1]);
}

__global__ void insist(int limit)
{
    assert(threadIdx.x < limit);
}

static int graphs()
{
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed));
    add<<<2, 3>>>(100);
    OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    OK(cudaGraphInstantiateWithFlags(&exec, graph, 0));
    for (int i = 0; i < 2; i++)
        OK(cudaGraphLaunch(exec, 0));
    OK(cudaDeviceSynchronize());
    printf("total %d\n", total);
    return cudaGraphExecDestroy(exec) || cudaGraphDestroy(graph);
}

static int textures()
{
    float texels[2][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}}, factor = 2;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc in = {}, out = {};
    cudaTextureDesc sampler = {};
    sampler.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    OK(cudaMallocArray(&in.res.array.array, &format, 4, 2));
    OK(cudaMallocArray(&out.res.array.array, &format, 4, 2, cudaArraySurfaceLoadStore));
    OK(cudaMemcpy2DToArray(in.res.array.array, 0, 0, texels, 16, 16, 2, cudaMemcpyHostToDevice));
    OK(cudaCreateTextureObject(&texture, &in, &sampler, nullptr));
    OK(cudaCreateSurfaceObject(&surface, &out));
    OK(cudaMemcpyToSymbol(scale, &factor, sizeof factor));
    sample<<<1, 4>>>(texture, surface);
    cudaMemcpy3DParms copy = {};
    copy.srcArray = out.res.array.array;
    copy.srcPos = make_cudaPos(1, 0, 0);
    copy.dstPtr = make_cudaPitchedPtr(texels, 16, 4, 2);
    copy.extent = make_cudaExtent(3, 1, 1);
    copy.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&copy));
    printf("filtered %g %g %g\n", texels[0][0], texels[0][1], texels[0][2]);
    return cudaDestroyTextureObject(texture) || cudaDestroySurfaceObject(surface) ||
           cudaFreeArray(in.res.array.array);
}

int main()
{
    cudaDeviceProp device;
    cudaFuncAttributes attributes;
    OK(cudaGetDeviceProperties(&device, 0));
    OK(cudaFuncGetAttributes(&attributes, add<int>));
    printf("capability %d.%d, PTX %d, warp %d, shared %zu of %zu\n", device.major, device.minor,
           attributes.ptxVersion, device.warpSize, device.sharedMemPerBlock,
           device.sharedMemPerBlockOptin);
    total += 1;
    add<<<1, 10>>>('\1');
    if (graphs() || textures())
        return 1;

    int *slots;
    void *arguments[] = {&slots};
    cudaPitchedPtr box;
    char corner;
    OK(cudaMalloc3D(&box, {3, 4, 5}));
    OK(cudaMemset3DAsync(box, 6, {3, 4, 5}));
    OK(cudaMemcpy(&corner, (char *)box.ptr + 19 * box.pitch + 2, 1, cudaMemcpyDeviceToHost));
    printf("filled with %d\n", corner);
    OK(cudaMalloc(&slots, 16));
    OK(cudaLaunchCooperativeKernel(in_step, 4, 64, arguments));
    insist<<<1, 4>>>(3);
    printf("%s\n", cudaGetErrorString(cudaDeviceSynchronize()));
}
