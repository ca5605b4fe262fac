/* usage: loading CODE_OBJECT PTX NAME KERNELS. Prints the CPU milliseconds of each way to load the
 * module, the best of three. Its kernels are named by NAME and a number. */
#include "../../runtime/Inputs/check.h"
#include "cuda/api.h"

#include <dlfcn.h>
#include <ptx2gcn/runtime.h>
#include <time.h>

static char *fatbin, *ptx, *stem;
static size_t fatbin_size;
static int kernel_count;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static const char *kernel_name(int number)
{
    static char name[256];
    snprintf(name, sizeof name, "%s%d", stem, number);
    return name;
}

static void bare(void)
{
    void *hip = NULL, *module, *function;
    for (char name[] = "libamdhip64.so.7"; !hip; name[sizeof name - 2]--)
        hip = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    OK(((int (*)(void **, void *))dlsym(hip, "hipModuleLoadData"))(&module, fatbin));
    OK(((int (*)(void **, void *, const char *))dlsym(hip, "hipModuleGetFunction"))(
        &function, module, kernel_name(0)));
}

static void runtime(void)
{
    ptx2gcn_module *module;
    ptx2gcn_kernel *kernel;
    OK(ptx2gcn_module_open(fatbin, fatbin_size, &module));
    OK(ptx2gcn_module_kernel(module, kernel_name(0), &kernel));
}

static void load_module(const void *image, int kernels)
{
    CUmodule module;
    CUfunction function;
    OK(cuModuleLoadData(&module, image));
    for (int i = 0; i < kernels; i++)
        OK(cuModuleGetFunction(&function, module, kernel_name(i)));
}

static void compiled_module(void)
{
    load_module(fatbin, 1);
}

static void text_module(void)
{
    load_module(ptx, 1);
}

static void whole_text_module(void)
{
    load_module(ptx, kernel_count);
}

static void text_library(void)
{
    CUlibrary library;
    CUkernel kernel;
    OK(cuLibraryLoadData(&library, ptx));
    OK(cuLibraryGetKernel(&kernel, library, kernel_name(0)));
}

static void registered_text(void)
{
    static long hosts[4], *host = hosts;
    CUlibrary library = ptx2gcn_cuda_register(ptx);
    ptx2gcn_cuda_register_symbol(library, SYMBOL_KERNEL, host, kernel_name(0));
    OK(cuFuncLoad(ptx2gcn_cuda_find_kernel(host++)));
}

int main(int argc, char **argv)
{
    static const struct scenario WAYS[] = {
        {"`hipModuleLoadData`, compiled", bare},
        {"`ptx2gcn_module_open`, compiled", runtime},
        {"`cuModuleLoadData`, compiled", compiled_module},
        {"`cuModuleLoadData`, PTX", text_module},
        {"`cuLibraryLoadData`, PTX", text_library},
        {"registered with `libcudart`, PTX", registered_text},
        {"`cuModuleLoadData`, PTX, every kernel", whole_text_module},
        {0},
    };
    EXPECT(argc, 5);
    fatbin = read_file(argv[1], &fatbin_size);
    ptx = read_file(argv[2], NULL);
    stem = argv[3];
    kernel_count = strtol(argv[4], NULL, 10);
    OK(ptx2gcn_cuda_activate());
    for (const struct scenario *way = WAYS; way->name; way++) {
        double best = 1e9;
        for (int i = 0; i < 3; i++) {
            double start = milliseconds();
            way->run();
            double took = milliseconds() - start;
            best = took < best ? took : best;
        }
        printf("%s\t%.2f\n", way->name, best);
    }
    return 0;
}
