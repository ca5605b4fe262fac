#include <cstdio>
#include <cublas_v2.h>

int main()
{
    float values[] = {1, 2, 3}, *x, dot = 0;
    cublasHandle_t handle;
    cudaMalloc(&x, sizeof values);
    cudaMemcpy(x, values, sizeof values, cudaMemcpyHostToDevice);
    cublasCreate(&handle);
    cublasSdot(handle, 3, x, 1, x, 1, &dot);
    printf("%g\n", dot);
}
