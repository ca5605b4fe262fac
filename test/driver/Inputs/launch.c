/* launch PTX KERNEL...: runs kernels from kernels.py through the CUDA driver API, and prints what
 * each stores. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *cuda;

// NOLINTBEGIN(bugprone-macro-parentheses): `types` is a parameter list.
#define CALL(name, types, ...) check(#name, ((int(*) types)dlsym(cuda, #name))(__VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses)

static void check(const char *name, int error)
{
    if (error) {
        printf("%s failed\n", name);
        exit(1);
    }
}

/* Without NVIDIA's header, the types above only agree with the library's in layout. */
__attribute__((no_sanitize("function"))) int main(int argc, char **argv)
{
    static char text[1 << 21];
    FILE *file = fopen(argv[1], "rb");
    check("fread", !file || !fread(text, 1, sizeof text - 1, file));
    check("dlopen", !(cuda = dlopen("libcuda.so.1", RTLD_NOW)));
    void *context, *module, *kernel, *out;
    CALL(cuInit, (int), 0);
    CALL(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
    CALL(cuCtxSetCurrent, (void *), context);
    CALL(cuMemAlloc_v2, (void **, size_t), &out, 8);
    CALL(cuModuleLoadData, (void **, const void *), &module, text);
    text[0] = 0; /* The image may be reused once it is loaded. */
    for (int i = 2; i < argc; i++) {
        unsigned result;
        CALL(cuModuleGetFunction, (void **, void *, const char *), &kernel, module, argv[i]);
        CALL(cuLaunchKernel, (void *, int, int, int, int, int, int, int, void *, void **, void **),
             kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&out}, NULL);
        CALL(cuMemcpyDtoH_v2, (void *, void *, size_t), &result, out, sizeof result);
        printf("%s: %u\n", argv[i], result);
        fflush(stdout);
    }
    return 0;
}
