#include "cudart/cudart.h"
#include "support/span.h"

static const struct error {
    int number;
    const char *name, *text;
} ERRORS[] = {
#define ERROR(number, driver_name, name, text) {number, #name, text},
#include "cuda/errors.def"
#undef ERROR
#define ERROR(number, name, text) {number, #name, text},
#include "cudart/errors.def"
#undef ERROR
};

static const struct error *find(cudaError_t number)
{
    static const struct error unknown = {0, "unrecognized error code", "unrecognized error code"};
    for (size_t i = 0; i < COUNT_OF(ERRORS); i++)
        if (ERRORS[i].number == number)
            return &ERRORS[i];
    return &unknown;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return find(error)->name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return find(error)->text;
}

cudaError_t cudaPeekAtLastError(void)
{
    return *ptx2gcn_cuda_last_error();
}

cudaError_t cudaGetLastError(void)
{
    int *last = ptx2gcn_cuda_last_error(), error = *last;
    *last = 0;
    return error;
}
