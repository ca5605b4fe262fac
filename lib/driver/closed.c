#include "driver/closed.h"

#include "os/folder.h"
#include "os/lock.h"

#include <regex.h>
#include <stdlib.h>

#define NAMES                                                                                     \
    "(cublas|cublasLt|cuda|cudadevrt|cudart|cudnn|cudnn_(adv|cnn|engines|graph|heuristic|ops).*|" \
    "cudss|cufft|cufftw|cufile|cupti|curand|cusolver|cusolverMg|cusparse|cusparseLt|cutensor|"    \
    "cutensorMg|nccl|npp[cis].*|nvblas|nvcomp|nvcuda|nvcuvid|nvidia-.*|nvinfer.*|nvJitLink|"      \
    "nvjpeg|"                                                                                     \
    "nvoptix|nvperf.*|nvrtc|nvrtc-builtins|nvshmem.*|nvvm)"

/* As in libcudart.so.12, libcudart-d0da41ae.so.11.0 from a Python wheel, and cudart64_12.dll. */
#define ON_LINUX "lib" NAMES "((-[0-9a-f]+)?\\.so(\\..*)?|(_static.*)?\\.a)"
#define ON_WINDOWS NAMES "((64_.*)?\\.dll|(_static.*)?\\.lib)"

static regex_t closed_name;

static void compile_pattern(void)
{
    regcomp(&closed_name, "^(" ON_LINUX "|" ON_WINDOWS ")$", REG_EXTENDED | REG_NOSUB);
}

static bool has_closed_name(const char *path)
{
    static struct os_once once;
    os_once(&once, compile_pattern);
    return !regexec(&closed_name, os_file_name(path), 0, NULL, 0);
}

bool is_closed_library(const char *path)
{
    char *real = os_real_path(path);
    bool closed = has_closed_name(path) || (real && has_closed_name(real));
    free(real);
    return closed;
}
