__device__ int calls;

__device__ int triple(int x)
{
    atomicAdd(&calls, 1);
    return 3 * x;
}
