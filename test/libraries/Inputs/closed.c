#include <stdio.h>

int cudnnCreate(void), cufftPlan1d(void), cusolverDnSgetrf_bufferSize(void), cusparseCreate(void);
const char *cudnnGetErrorString(int status);

int main(void)
{
    cudnnCreate();
    int dnn = cudnnCreate(), fft = cufftPlan1d();
    int solver = cusolverDnSgetrf_bufferSize(), sparse = cusparseCreate();
    printf("%d (%s), %d, %d, %d\n", dnn, cudnnGetErrorString(dnn), fft, solver, sparse);
}
