/* A program that links HIP itself. */
#include <stdio.h>

int hipGetDeviceCount(int *count);

int main(void)
{
    int count = 0, status = hipGetDeviceCount(&count);
    printf("%d GPUs\n", count);
    return status;
}
