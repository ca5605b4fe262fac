/* usage: cudart PTX. Does what nvcc's host code does, through the three versions of libcudart. */
#include "../../Inputs/check.h"
#include "cudart/types.h"

#include <dlfcn.h>

static const char *const NAMES[] = {"libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13"};
enum { V11, V12, V13 };

/* A program asks for each function under the version that its library's name gives. */
static void *find(int version, const char *name)
{
    void *library = dlopen(NAMES[version], RTLD_NOW);
    void *function = library ? dlvsym(library, name, NAMES[version]) : NULL;
    expect(function != NULL, 1, name, __FILE__, __LINE__);
    return function;
}

#define CALL(version, name, parameters, ...) ((int(*) parameters)find(version, #name))(__VA_ARGS__)

/* NVIDIA's container with one entry, inside nvcc's wrapper. */
static void *wrap(const char *contents, uint16_t kind, uint32_t sm)
{
    size_t size = (strlen(contents) + 8) / 8 * 8;
    uint64_t *words = calloc(104 + size, 1), *container = words + 3, *entry = container + 2;
    words[0] = 1ULL << 32 | 0x466243b1;
    words[1] = (uintptr_t)container;
    container[0] = 16ULL << 48 | 1ULL << 32 | 0xba55ed50;
    container[1] = 64 + size;
    entry[0] = 64ULL << 32 | kind;
    entry[1] = size;
    entry[3] = (uint64_t)sm << 32;
    memcpy(entry + 8, contents, strlen(contents) + 1);
    return words;
}

static void *register_module(int version, void *wrapper, const void *host, const char *kernel)
{
    void *module = ((void *(*)(void *))find(version, "__cudaRegisterFatBinary"))(wrapper);
    ((void (*)(void *, const void *, const char *, const char *))find(
        version, "__cudaRegisterFunction"))(module, host, kernel, kernel);
    return module;
}

static int launch(int version, const void *host, unsigned blocks, void **arguments)
{
    return CALL(version, cudaLaunchKernel, (const void *, dim3, dim3, void **, size_t, void *),
                host, (dim3){blocks, 1, 1}, (dim3){1, 1, 1}, arguments, 0, NULL);
}

/* The sizes and the offsets of `major` are those in NVIDIA's headers. */
static void check_properties(int version, const char *name, size_t size, size_t major,
                             int capability)
{
    int words[300];
    memset(words, 0x55, sizeof words);
    OK(((int (*)(void *, int))find(version, name))(words, 0));
    EXPECT(words[major / 4] * 10 + words[major / 4 + 1], capability);
    EXPECT(words[size / 4 - 1], 0);
    EXPECT(words[size / 4], 0x55555555);
}

int main(int argc, char **argv)
{
    static int count, counter, machine_only;
    EXPECT(argc, 2);
    char *ptx = read_file(argv[1], NULL);
    void *wrappers[] = {wrap(ptx, 1, 80), wrap("\177ELF", 2, 90)};
    void *module = register_module(V11, wrappers[0], &count, "count");
    ((void (*)(void *, void *, char *, const char *))find(V11, "__cudaRegisterVar"))(
        module, &counter, NULL, "counter");
    register_module(V13, wrappers[1], &machine_only, "kernel");

    int capability = getenv("PTX2GCN_COMPUTE_CAPABILITY") ? 61 : 80, value;
    check_properties(V11, "cudaGetDeviceProperties", 728, 360, capability);
    check_properties(V12, "cudaGetDeviceProperties_v2", 1032, 360, capability);
    check_properties(V13, "cudaGetDeviceProperties", 1008, 360, capability);

    for (int version = V11; version <= V13; version++)
        OK(launch(version, &count, 1, (void *[]){&version}));
    OK(CALL(V12, cudaMemcpyFromSymbol, (void *, void *, size_t, size_t, int), &value, &counter, 4,
            0, 2));
    EXPECT(value, 46);
    EXPECT(CALL(V12, cudaMemcpyFromSymbol, (void *, void *, size_t, size_t, int), &value, &counter,
                4, 1, 2),
           CUDA_ERROR_INVALID_VALUE);
    EXPECT(CALL(V12, cudaGetSymbolAddress, (void *, void *), &(void *){0}, &value),
           cudaErrorInvalidSymbol);

    EXPECT(launch(V13, &count, 0, (void *[]){&value}), CUDA_ERROR_INVALID_VALUE);
    EXPECT(launch(V12, &count, 0, (void *[]){&value}), cudaErrorInvalidConfiguration);
    EXPECT(((int (*)(void))find(V11, "cudaGetLastError"))(), cudaErrorInvalidConfiguration);
    OK(((int (*)(void))find(V13, "cudaGetLastError"))());
    EXPECT(launch(V13, &machine_only, 1, NULL), CUDA_ERROR_NO_BINARY_FOR_GPU);
    for (int i = 0; i < 2; i++)
        EXPECT(((int (*)(void))find(V12, "cudaIpcOpenMemHandle"))(), CUDA_ERROR_NOT_SUPPORTED);

    OK(((int (*)(void))find(V11, "cudaDeviceReset"))());
    OK(launch(V12, &count, 1, (void *[]){&(int){3}}));
    OK(CALL(V13, cudaMemcpyFromSymbol_ptds, (void *, void *, size_t, size_t, int), &value, &counter,
            4, 0, 2));
    EXPECT(value, 44);

    ((void (*)(void *))find(V11, "__cudaUnregisterFatBinary"))(module);
    EXPECT(launch(V12, &count, 1, (void *[]){&value}), cudaErrorInvalidDeviceFunction);
    free(wrappers[0]);
    free(ptx);
    return 0;
}
