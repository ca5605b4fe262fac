/* Finding the API's functions by name. */
#include "cuda/driver.h"
#include "os/library.h"

#include <stdio.h>
#include <string.h>

/* Most functions with a _v2 have had it since before cuGetProcAddress. These changed later; for
 * each name the newest form comes first. */
static const struct {
    const char *name;
    int since;
    const char *suffix;
} REVISIONS[] = {
    {"cuCtxCreate", 12050, "_v4"},
    {"cuCtxCreate", 11040, "_v3"},
    {"cuCtxCreate", 0, "_v2"},
    {"cuCtxGetDevice", 13000, "_v2"},
    {"cuCtxSynchronize", 13000, "_v2"},
    {"cuGetProcAddress", 12000, "_v2"},
    {"cuGraphAddKernelNode", 12000, "_v2"},
    {"cuGraphExecKernelNodeSetParams", 12000, "_v2"},
    {"cuGraphExecUpdate", 12000, "_v2"},
    {"cuGraphKernelNodeGetParams", 12000, "_v2"},
    {"cuGraphKernelNodeSetParams", 12000, "_v2"},
    {"cuStreamGetCaptureInfo", 12030, "_v3"},
    {"cuStreamGetCaptureInfo", 11030, "_v2"},
    {"cuStreamGetCtx", 12050, "_v2"},
};

static const char *suffix_for(const char *name, int version)
{
    const char *suffix = "_v2";
    for (size_t i = 0; i < COUNT_OF(REVISIONS); i++) {
        if (strcmp(REVISIONS[i].name, name) != 0)
            continue;
        if (version >= REVISIONS[i].since)
            return REVISIONS[i].suffix;
        suffix = "";
    }
    return suffix;
}

static void *find_function(const char *name, const char *revision, bool per_thread)
{
    static const char *const STREAMS[] = {"_ptsz", "_ptds", ""};
    void *self = os_library_find(os_library_path(REVISIONS)), *function = NULL;
    for (size_t i = per_thread ? 0 : 2; !function && i < COUNT_OF(STREAMS); i++) {
        char symbol[128];
        snprintf(symbol, sizeof symbol, "%s%s%s", name, revision, STREAMS[i]);
        function = os_library_symbol(self, symbol);
    }
    return function;
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                             int *status)
{
    if (!name || !function)
        return CUDA_ERROR_INVALID_VALUE;
    bool per_thread =
        flags ? flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : this_thread.per_thread;
    *function = strncmp(name, "cu", 2) != 0
                    ? NULL
                    : find_function(name, suffix_for(name, version), per_thread)
                          ?: find_function(name, "", per_thread);
    if (status)
        *status = *function ? 0 : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return 0;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    TRY(cuGetProcAddress_v2(name, function, version, flags, NULL));
    return *function ? 0 : CUDA_ERROR_NOT_FOUND;
}

/* Only NVIDIA's own libraries ask for these tables, which are not documented. */
CUresult cuGetExportTable(const void **table, const void *id)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    (void)id;
    if (table)
        *table = NULL;
    if (atomic_flag_test_and_set(&said))
        return CUDA_ERROR_NOT_SUPPORTED;
    const char *caller = os_library_path(__builtin_return_address(0));
    return explain(
        error_set(CUDA_ERROR_NOT_SUPPORTED,
                  "%s contains NVIDIA's CUDA runtime, which works only with NVIDIA's driver. "
                  "Link it again with the shared runtime: `nvcc -cudart shared`, or "
                  "`-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared` with CMake",
                  caller && *caller ? caller : "the program"));
}

/* There is no profiler to start or stop, which is also CUDA's usual state. */
CUresult cuProfilerStart(void)
{
    return 0;
}
