/* Statuses and versions, which cuBLASLt gives under names of its own. */
#include "blas/blas.h"

#include "os/rebind.h"
#include "support/span.h"

static const struct status {
    int number;
    const char *name, *text;
} STATUSES[] = {
    {0, "CUBLAS_STATUS_SUCCESS", "success"},
    {1, "CUBLAS_STATUS_NOT_INITIALIZED", "there is no handle, or no usable GPU"},
    {3, "CUBLAS_STATUS_ALLOC_FAILED", "out of memory"},
    {7, "CUBLAS_STATUS_INVALID_VALUE", "an argument is not valid"},
    {8, "CUBLAS_STATUS_ARCH_MISMATCH", "the GPU lacks a feature"},
    {11, "CUBLAS_STATUS_MAPPING_ERROR", "a copy to or from the GPU failed"},
    {13, "CUBLAS_STATUS_EXECUTION_FAILED", "a kernel could not be run"},
    {14, "CUBLAS_STATUS_INTERNAL_ERROR", "internal error"},
    {15, "CUBLAS_STATUS_NOT_SUPPORTED", "the operation is not supported"},
    {16, "CUBLAS_STATUS_LICENSE_ERROR", "a licence is missing"},
};

/* MAGMA drops cuBLAS's statuses and would return wrong results. Its callers, PyTorch among them,
 * check cudaGetLastError. */
void blas_fail_loudly(void)
{
    if (os_library_loaded("libmagma"))
        *ptx2gcn_cuda_last_error() = CUDA_ERROR_NOT_SUPPORTED;
}

static struct status find_status(int number)
{
    for (size_t i = 0; i < COUNT_OF(STATUSES); i++)
        if (STATUSES[i].number == number)
            return STATUSES[i];
    return (struct status){number, "unknown status", "unknown status"};
}

EXPORT const char *cublasGetStatusName(int status)
{
    return find_status(status).name;
}

EXPORT const char *cublasGetStatusString(int status)
{
    return find_status(status).text;
}

EXPORT size_t cublasLtGetVersion(void)
{
    return blas_version;
}

EXPORT size_t cublasGetCudartVersion(void)
{
    return blas_version / 10000 * 1000 + blas_version / 100 % 100 * 10;
}

EXPORT int cublasGetProperty(int part, int *value)
{
    int parts[] = {blas_version / 10000, blas_version / 100 % 100, blas_version % 100};
    REQUIRE(value && (unsigned)part < COUNT_OF(parts));
    *value = parts[part];
    return 0;
}
