#include "core/hip.h"

#include "os/library.h"
#include "os/thread.h"
#include "support/span.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hip hip;

static const char *const LIBRARIES[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};

static const struct {
    const char *name;
    size_t offset;
} FUNCTIONS[] = {
#define HIP_FUNCTION(name, parameters) {"hip" #name, offsetof(struct hip, name)},
#include "core/hip.def"
    HIP_FUNCTION(GetErrorString, ())
#undef HIP_FUNCTION
};

/* A program that uses HIP itself has chosen a version, and two cannot share a process. */
static void *open_library(void)
{
    void *library = NULL;
    for (size_t i = 0; !library && i < COUNT_OF(LIBRARIES); i++)
        library = os_library_find(LIBRARIES[i]);
    for (size_t i = 0; !library && i < COUNT_OF(LIBRARIES); i++)
        library = os_library_open(LIBRARIES[i]);

    /* AMD's packages do not put their folder on the loader's path. */
    const char *rocm = getenv("ROCM_PATH");
    for (size_t i = 0; !library && i < COUNT_OF(LIBRARIES); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/lib/%s", rocm ? rocm : "/opt/rocm", LIBRARIES[i]);
        library = os_library_open(path);
    }
    return library;
}

static int too_old(void)
{
    return error_set(PTX2GCN_ERROR_NO_DEVICE,
                     "the installed HIP is older than 5.7; `ptx2gcn doctor` says which to install");
}

/* HIP's destructors may have run. */
static void note_exit(void)
{
    hip.gone = HIP_DEINITIALIZED;
}

/* HIP would wait for ever for its threads. CUDA too refuses to work in such a child. */
static void note_fork(void)
{
    hip.gone = HIP_NOT_INITIALIZED;
}

int hip_open(void)
{
    void *library = open_library();
    if (!library)
        return error_set(PTX2GCN_ERROR_NO_DEVICE,
                         "cannot open AMD's HIP library (libamdhip64.so.7, .6 or .5); install "
                         "ROCm's HIP runtime, or set ROCM_PATH to where it is");
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        void *function = os_library_symbol(library, FUNCTIONS[i].name);
        if (!function)
            return too_old();
        memcpy((char *)&hip + FUNCTIONS[i].offset, (const void *)&function, sizeof function);
    }
    if (hip.Init(0))
        return error_set(PTX2GCN_ERROR_NO_DEVICE,
                         "HIP finds no AMD GPU that it can use; `ptx2gcn doctor` may say why");
    /* Registered after HIP's own exit handlers, so it runs before them. */
    atexit(note_exit);
    os_thread_on_fork(note_fork);
    TRY(HIP(RuntimeGetVersion, &hip.version));
    return hip.version < HIP_RELEASE(5, 7) ? too_old() : 0;
}

int hip_failed(const char *function, int error)
{
    /* A program that shares HIP with us must not find our error in its own hipGetLastError. */
    hip.GetLastError();
    return error_set(error, "hip%s failed: %s", function, hip.GetErrorString(error));
}
