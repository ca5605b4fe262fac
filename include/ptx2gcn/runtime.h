/* libptx2gcn_rt: loads ptx2gcn's fat binaries and launches their kernels on an AMD GPU.
 *
 * The library opens HIP (5.7 to 7) on first use. It shares HIP's state with the program: the
 * current device is HIP's, device pointers are HIP's, and a stream is a hipStream_t.
 *
 * Every function may be called from any thread. A module must not be closed while another thread
 * uses it or its kernels. A child that is forked after the first call cannot use the GPU. */
#ifndef PTX2GCN_RUNTIME_H
#define PTX2GCN_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PTX2GCN_RT_API __attribute__((visibility("default")))

/* Every function that can fail returns 0 or an error. The numbers are those that CUDA and HIP have
 * in common; an error of HIP's own is passed on unchanged, also if it is not listed here. */
enum ptx2gcn_error {
    PTX2GCN_SUCCESS = 0,
    PTX2GCN_ERROR_INVALID_VALUE = 1, /* a bad or null argument, or a launch past a limit */
    PTX2GCN_ERROR_OUT_OF_MEMORY = 2,
    PTX2GCN_ERROR_NO_DEVICE = 100, /* no HIP library, or no GPU */
    PTX2GCN_ERROR_INVALID_DEVICE = 101,
    PTX2GCN_ERROR_INVALID_IMAGE = 200, /* not a fat binary, or a damaged one */
    PTX2GCN_ERROR_NO_CODE_FOR_GPU = 209,
    PTX2GCN_ERROR_FILE = 301,
    PTX2GCN_ERROR_NOT_FOUND = 500, /* no kernel or variable of that name */
    PTX2GCN_ERROR_ASSERT = 710,    /* a kernel failed an assertion */
    PTX2GCN_ERROR_TRAP = 719,      /* a kernel executed `trap` */
};

/* Describes the calling thread's latest error. The text holds until its next error. */
PTX2GCN_RT_API const char *ptx2gcn_error_message(void);

/* ---- Devices, numbered as HIP numbers them ---- */

typedef struct ptx2gcn_device_info {
    char name[256];     /* "AMD Radeon RX 7900 XTX" */
    char processor[32]; /* "gfx1100" */
    uint64_t memory_bytes;
    uint32_t shared_bytes; /* the most that one block can use */
    uint32_t multiprocessors;
    int integrated;
} ptx2gcn_device_info;

PTX2GCN_RT_API int ptx2gcn_device_count(int *count);
PTX2GCN_RT_API int ptx2gcn_device_describe(int device, ptx2gcn_device_info *info);

/* Makes `device` the calling thread's current device, as hipSetDevice does. At first it is 0. */
PTX2GCN_RT_API int ptx2gcn_device_select(int device);
PTX2GCN_RT_API int ptx2gcn_device_current(int *device);

enum ptx2gcn_limit {
    PTX2GCN_LIMIT_STACK,  /* bytes per thread for recursion and alloca, as CUDA counts: 1 KiB */
    PTX2GCN_LIMIT_PRINTF, /* bytes of printf records between two synchronisations: 1 MiB */
    PTX2GCN_LIMIT_HEAP,   /* bytes for device-side malloc: 8 MiB */
};

/* For the current device. The last two are fixed by the first launch that needs them. */
PTX2GCN_RT_API int ptx2gcn_device_set_limit(enum ptx2gcn_limit limit, size_t bytes);

/* ---- Modules ---- */

typedef struct ptx2gcn_module ptx2gcn_module;
typedef struct ptx2gcn_kernel ptx2gcn_kernel;

/* Loads a fat binary, or one code object, on the current device. `data` is not used after the call.
 * Each module has its own copy of the variables. */
PTX2GCN_RT_API int ptx2gcn_module_open(const void *data, size_t size, ptx2gcn_module **module);
PTX2GCN_RT_API int ptx2gcn_module_open_file(const char *path, ptx2gcn_module **module);

/* Waits for the module's device, then releases the module and its kernels. NULL is allowed. */
PTX2GCN_RT_API void ptx2gcn_module_close(ptx2gcn_module *module);

/* Names are spelled as in the PTX, so mangled unless declared extern "C". The module owns the
 * kernel. */
PTX2GCN_RT_API int ptx2gcn_module_kernel(ptx2gcn_module *module, const char *name,
                                         ptx2gcn_kernel **kernel);

/* The device address and size of a __device__ or __constant__ variable. Either may be NULL. */
PTX2GCN_RT_API int ptx2gcn_module_variable(ptx2gcn_module *module, const char *name, void **address,
                                           size_t *size);

/* ---- Launching ---- */

typedef struct ptx2gcn_dim {
    uint32_t x, y, z;
} ptx2gcn_dim;

/* A hipStream_t. NULL is the current device's default stream. */
typedef struct ihipStream_t *ptx2gcn_stream;

/* Queues a kernel, whose device must be current. `arguments[i]` points to the value of parameter i;
 * the values are copied before the call returns. */
PTX2GCN_RT_API int ptx2gcn_launch(const ptx2gcn_kernel *kernel, ptx2gcn_dim grid, ptx2gcn_dim block,
                                  size_t dynamic_shared_bytes, ptx2gcn_stream stream,
                                  void *const *arguments);

PTX2GCN_RT_API int ptx2gcn_stream_create(ptx2gcn_stream *stream);
PTX2GCN_RT_API int ptx2gcn_stream_destroy(ptx2gcn_stream stream);

/* These wait for the current device, or for one of its streams. They then write what kernels have
 * printed to standard output, and report a trap or failed assertion, once. */
PTX2GCN_RT_API int ptx2gcn_synchronize(void);
PTX2GCN_RT_API int ptx2gcn_stream_synchronize(ptx2gcn_stream stream);

/* ---- Memory, on the current device ---- */

PTX2GCN_RT_API int ptx2gcn_alloc(size_t size, void **address);
PTX2GCN_RT_API int ptx2gcn_free(void *address);

/* Either side may be host or device memory. Runs in the default stream, and then does what
 * ptx2gcn_stream_synchronize(NULL) does. */
PTX2GCN_RT_API int ptx2gcn_copy(void *to, const void *from, size_t size);

/* These are queued in `stream`. Host memory must stay as it is until they have run. */
PTX2GCN_RT_API int ptx2gcn_copy_async(void *to, const void *from, size_t size,
                                      ptx2gcn_stream stream);
PTX2GCN_RT_API int ptx2gcn_fill_async(void *to, uint8_t byte, size_t size, ptx2gcn_stream stream);

#ifdef __cplusplus
}
#endif

#endif
