#include <cstdio>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

__global__ void scramble(int *values)
{
    values[threadIdx.x] = threadIdx.x * 7 % 1000;
}

int main()
{
    thrust::device_vector<int> values(1000);
    scramble<<<1, 1000>>>(values.data().get());
    thrust::sort(values.begin(), values.end());
    int first = values.front(), last = values.back();
    printf("%d %d %d\n", first, last, thrust::reduce(values.begin(), values.end()));
}
