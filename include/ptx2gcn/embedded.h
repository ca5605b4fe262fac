/* What the headers that `ptx2gcn embed` generates are built on. */
#ifndef PTX2GCN_EMBEDDED_H
#define PTX2GCN_EMBEDDED_H

/* Passing a value as a transparent union is an extension, which -Wpedantic would report. */
#pragma GCC system_header

#include <ptx2gcn/runtime.h>

#ifdef __cplusplus
#define PTX2GCN_EXTERN extern "C"
#else
#include <stdbool.h>
#define PTX2GCN_EXTERN extern
#endif

enum { PTX2GCN_MAX_DEVICES = 64 };

/* A fat binary inside the program. Each device loads it on first use, and keeps it. */
typedef struct ptx2gcn_embedded {
    const char *data;
    size_t size;
    ptx2gcn_module *modules[PTX2GCN_MAX_DEVICES];
} ptx2gcn_embedded;

/* A pointer or a 64-bit integer: PTX does not tell the two apart. */
#ifdef __cplusplus
struct ptx2gcn_word {
    uint64_t bits;
    template <typename T> ptx2gcn_word(T *pointer) : bits(reinterpret_cast<uintptr_t>(pointer))
    {
    }
    template <typename T, typename = decltype(T() % 1)> ptx2gcn_word(T integer) : bits(integer)
    {
    }
    ptx2gcn_word(decltype(nullptr)) : bits(0)
    {
    }
};
#else
typedef union __attribute__((transparent_union)) {
    const volatile void *pointer;
    unsigned long unsigned_long;
    long signed_long;
    unsigned long long unsigned_long_long;
    long long signed_long_long;
} ptx2gcn_word;
#endif

/* The module on the current device, as for finding its variables. Do not close it. */
static inline int ptx2gcn_embedded_module(ptx2gcn_embedded *embedded, ptx2gcn_module **module)
{
    int device = 0, error = ptx2gcn_device_current(&device);
    if (error || device >= PTX2GCN_MAX_DEVICES)
        return error ? error : PTX2GCN_ERROR_INVALID_DEVICE;
    ptx2gcn_module **slot = &embedded->modules[device], *opened = NULL;
    *module = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (*module || (error = ptx2gcn_module_open(embedded->data, embedded->size, &opened)))
        return error;
    if (__atomic_compare_exchange_n(slot, module, opened, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        *module = opened;
    else
        ptx2gcn_module_close(opened); /* another thread was first */
    return 0;
}

static inline int ptx2gcn_embedded_launch(ptx2gcn_embedded *embedded, const char *name,
                                          ptx2gcn_dim grid, ptx2gcn_dim block, size_t shared_bytes,
                                          ptx2gcn_stream stream, const void *const *arguments)
{
    ptx2gcn_module *module = NULL;
    ptx2gcn_kernel *kernel = NULL;
    int error = ptx2gcn_embedded_module(embedded, &module);
    if (error || (error = ptx2gcn_module_kernel(module, name, &kernel)))
        return error;
    return ptx2gcn_launch(kernel, grid, block, shared_bytes, stream, (void *const *)arguments);
}

#endif
