#include <cstdio>

extern __device__ int calls;
__device__ int triple(int x);
__constant__ int base;

__global__ void fill(int *out)
{
    out[threadIdx.x] = base + triple(threadIdx.x);
}

int main()
{
    int results[4], hundred = 100, count, *device;
    cudaMalloc(&device, sizeof results);
    cudaMemcpyToSymbol(base, &hundred, sizeof hundred);
    fill<<<1, 4>>>(device);
    cudaMemcpy(results, device, sizeof results, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&count, calls, sizeof count);
    printf("%d %d %d %d, %d calls\n", results[0], results[1], results[2], results[3], count);
    return cudaGetLastError();
}
