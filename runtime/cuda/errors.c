#include "cuda/driver.h"

#include <stdio.h>

static const struct {
    int number;
    const char *name, *text;
} ERRORS[] = {
#define ERROR(number, driver_name, runtime_name, text) {number, #driver_name, text},
#include "cuda/errors.def"
#undef ERROR
};

static CUresult look_up(CUresult error, bool name, const char **text)
{
    if (!text)
        return CUDA_ERROR_INVALID_VALUE;
    *text = NULL;
    for (size_t i = 0; i < COUNT_OF(ERRORS); i++)
        if (ERRORS[i].number == error)
            *text = name ? ERRORS[i].name : ERRORS[i].text;
    return *text ? 0 : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    return look_up(error, true, name);
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    return look_up(error, false, text);
}

int explain(int error)
{
    if (error)
        fprintf(stderr, "ptx2gcn: error: %s\n", ptx2gcn_error_message());
    return error;
}

CUresult ptx2gcn_cuda_lacks(const char *what, atomic_flag *said)
{
    if (!atomic_flag_test_and_set(said))
        fprintf(stderr, "ptx2gcn: error: %s is not supported\n", what);
    return CUDA_ERROR_NOT_SUPPORTED;
}

int *ptx2gcn_cuda_last_error(void)
{
    static _Thread_local int error;
    return &error;
}
