#include "environment.h"

#include "os/folder.h"
#include "os/process.h"
#include "support/memory.h"

#include <string.h>

static void add_to_list(const char *variable, const char *item, bool in_front)
{
    const char *old = getenv(variable);
    char *list = !old || !*old ? xformat("%s", item)
                               : xformat("%s:%s", in_front ? item : old, in_front ? old : item);
    os_set_variable(variable, list);
    free(list);
}

static bool holds_hip(const char *folder)
{
    bool found = false;
    for (int major = 5; major <= 7 && !found; major++) {
        char *path = xformat("%s/libamdhip64.so.%d", *folder ? folder : ".", major);
        found = os_can_read(path);
        free(path);
    }
    return found;
}

static bool library_path_holds_hip(void)
{
    const char *list = getenv("LD_LIBRARY_PATH");
    if (!list)
        return false;
    char *copy = xformat("%s", list), *rest = copy;
    bool found = false;
    while (rest && !found)
        found = holds_hip(strsep(&rest, ":;"));
    free(copy);
    return found;
}

/* A system's HIP 5 does not count: Debian 12's is too old for our code objects. */
static bool system_holds_hip(void)
{
    struct span cache;
    if (!os_map("/etc/ld.so.cache", &cache))
        return false;
    static const char names[][20] = {"libamdhip64.so.6", "libamdhip64.so.7"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        found = found || memmem(cache.data, cache.size, names[i], strlen(names[i]));
    os_unmap(cache);
    return found;
}

static bool offer_folder(const char *parent, const char *name)
{
    char *folder = xformat("%s/%s", parent, name);
    bool usable = holds_hip(folder);
    if (usable)
        add_to_list("LD_LIBRARY_PATH", folder, false);
    free(folder);
    return usable;
}

/* scripts/setup makes these folders. They hold links to HIP and what it needs and no more, since
 * conda's whole lib folder would replace the system's libraries in every program. */
static char *offer_hip(const char *simulator)
{
    if (library_path_holds_hip())
        return NULL;
    const char *named = getenv("PTX2GCN_SIM_HIP");
    if (named && *named)
        return offer_folder(named, "") ? NULL
                                       : xformat("PTX2GCN_SIM_HIP: no libamdhip64 in %s", named);
    const char *rocm = getenv("ROCM_PATH");
    if (system_holds_hip() || offer_folder(rocm ? rocm : "/opt/rocm", "lib") ||
        offer_folder(simulator, "hip"))
        return NULL;
    char *cache = os_cache_folder();
    if (cache)
        offer_folder(cache, "ptx2gcn-tools/hip/sim");
    free(cache);
    return NULL;
}

/* Only a preloaded library comes before the real one that HIP's DT_RPATH names. */
static char *preload_runtime(const char *simulator)
{
    char *library = xformat("%s/libhsa-runtime64.so.1", simulator), *error = NULL;
    if (!os_can_read(library)) {
        error = xformat("%s: %s", library, os_error());
    } else if (strpbrk(library, ":;")) {
        error = xformat("%s: cannot preload from a path with a colon or semicolon", library);
    } else if (strchr(library, ' ')) { /* which would separate entries of LD_PRELOAD */
        add_to_list("LD_LIBRARY_PATH", simulator, false);
        add_to_list("LD_PRELOAD", "libptx2gcn_sim_hsa.so", false);
    } else {
        add_to_list("LD_PRELOAD", library, false);
    }
    free(library);
    /* AddressSanitizer would refuse to start behind a preloaded library. */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0", true);
    return error;
}

char *environment_prepare(void)
{
    char *program = os_executable_path();
    if (!program)
        return xformat("cannot find this program's folder: %s", os_error());
    char *bin = os_parent_folder(program), *prefix = os_parent_folder(bin);
    char *simulator = xformat("%s/lib/ptx2gcn/sim", prefix);
    char *error = preload_runtime(simulator);
    if (!error)
        error = offer_hip(simulator);
    free(simulator);
    free(prefix);
    free(bin);
    free(program);
    return error;
}
