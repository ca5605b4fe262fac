/* ptx2gcn doctor. docs/troubleshooting.md gives the sources of what it says about ROCm. */
#include "commands.h"

#include "driver/native.h"
#include "os/folder.h"
#include "os/gpu_driver.h"
#include "ptx2gcn/compiler.h"
#include "store/upkeep.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

static const char HELP[] =
    "Checks HIP, the GPUs and the kernel store, and says how to fix each problem.\n"
    "\n"
    "usage: ptx2gcn doctor\n"
    "\n"
    "The exit status is 1 if there is a problem.\n";

#define POLARIS_FIX                                                                             \
    "Polaris and Fiji (gfx803) need ROCm 5.7 to 6.4. ROCm 7 refuses them, and then may see no " \
    "GPU at all"

enum { HIP_MAJOR = 10000000, HIP_MINOR = 100000, OLDEST_HIP = 5 * HIP_MAJOR + 7 * HIP_MINOR };
enum { LOW_SPACE = 256 << 20 };

/* The first row that matches the start of a processor's name applies. */
static const struct {
    const char *prefix, *versions;
} ROCM_VERSIONS[] = {
    {"gfx803", "ROCm 5.7 to 6.4 accept it; ROCm 7 refuses it"},
    {"gfx908", NULL},
    {"gfx90a", NULL},
    {"gfx90", "ROCm 5.7 to 7 accept it, though AMD no longer supports it"},
    {"gfx101", "ROCm 5.7 to 7 accept it, though AMD does not support it"},
    {"gfx1150", "it needs ROCm 6.1 or later"},
    {"gfx1151", "it needs ROCm 6.1 or later"},
    {"gfx120", "it needs ROCm 6.2 or later"},
};

static unsigned problems;

__attribute__((format(printf, 2, 3))) static void problem(const char *fix, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("  problem: ", stdout);
    vprintf(format, args);
    printf("\n      fix: %s\n", fix);
    va_end(args);
    problems++;
}

static const char *rocm_versions(const char *processor)
{
    for (size_t i = 0; i < COUNT_OF(ROCM_VERSIONS); i++)
        if (!strncmp(processor, ROCM_VERSIONS[i].prefix, strlen(ROCM_VERSIONS[i].prefix)))
            return ROCM_VERSIONS[i].versions;
    return NULL;
}

static void check_installation(void)
{
    char *library = installed_path(CUDA_LIBRARY_FOLDER "/libcuda.so.1");
    printf("ptx2gcn %s\n", ptx2gcn_version());
    if (!os_can_read(library))
        problem("build or install ptx2gcn again", "%s is missing, which `ptx2gcn run` needs",
                library);
    free(library);
}

static void check_hip(const struct native *native)
{
    if (!*native->hip_path) {
        puts("HIP: not loaded");
        problem("install ROCm's HIP runtime, 5.7 to 7 (AMD's or conda-forge's hip-runtime-amd), "
                "and set ROCM_PATH if it is not in /opt/rocm. " POLARIS_FIX,
                "%s", native->problem);
        return;
    }
    int version = native->hip_version;
    if (version)
        printf("HIP %d.%d: %s\n", version / HIP_MAJOR, version % HIP_MAJOR / HIP_MINOR,
               native->hip_path);
    else
        printf("HIP: %s\n", native->hip_path);
    if (version && version < OLDEST_HIP)
        problem("install ROCm 5.7 or later. " POLARIS_FIX, "this HIP is too old");
}

static bool hip_lists(const struct native *native, const char *processor)
{
    for (int i = 0; i < native->gpu_count; i++)
        if (!strcmp(native->gpus[i].processor, processor))
            return true;
    return false;
}

static void explain_no_gpu(const struct native *native)
{
    enum os_gpu_driver state = os_gpu_driver_state();
    if (state == GPU_DRIVER_ABSENT)
        problem(
            "load the amdgpu kernel driver; give a container --device /dev/kfd --device /dev/dri. "
            "Without a GPU, compile with -t TARGETS and run under ptx2gcn-sim",
            OS_GPU_DEVICE " does not exist");
    else if (state == GPU_DRIVER_DENIED)
        problem("sudo usermod -aG render,video $USER, then log in again",
                "you may not use " OS_GPU_DEVICE);
    else if (*native->hip_path)
        problem("see whether rocminfo lists the card. " POLARIS_FIX, "%s", native->problem);
}

static void check_driver_gpus(const struct native *native)
{
    struct os_gpu known[NATIVE_MAX_GPUS];
    size_t count = os_gpu_driver_list(known, COUNT_OF(known));
    for (size_t i = 0; i < count; i++) {
        const char *processor = known[i].processor, *versions = rocm_versions(processor);
        if (hip_lists(native, processor))
            continue;
        printf("  The kernel driver has a %s that HIP does not list%s%s\n", processor,
               versions ? ": " : "", versions ? versions : "");
    }
}

static void check_variables(void)
{
    static const char *const filters[] = {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                          "ROCR_VISIBLE_DEVICES"};
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if (getenv(filters[i]))
            printf("  %s=%s may hide GPUs\n", filters[i], getenv(filters[i]));
    if (getenv("HSA_OVERRIDE_GFX_VERSION"))
        puts("  HSA_OVERRIDE_GFX_VERSION disguises the card. Unset it: ptx2gcn compiles for the "
             "real one");
}

static void check_gpus(const struct native *native)
{
    printf("GPUs: %d\n", native->gpu_count);
    for (int i = 0; i < native->gpu_count; i++) {
        const ptx2gcn_device_info *gpu = &native->gpus[i];
        printf("  %d: %s, %s, %s%s\n", i, gpu->name, gpu->processor,
               format_size(gpu->memory_bytes).text, gpu->integrated ? ", integrated" : "");
        if (rocm_versions(gpu->processor))
            printf("     %s\n", rocm_versions(gpu->processor));
        if (!target_find(gpu->processor))
            problem("use a card that `ptx2gcn targets` lists", "%s is not supported",
                    gpu->processor);
    }
    check_driver_gpus(native);
    check_variables();
    if (!native->gpu_count)
        explain_no_gpu(native);
}

/* The store itself, or the folder in which it would be created. */
static char *nearest_existing(const char *store, struct os_status *status)
{
    char *path = os_absolute_path(store);
    while (!os_status(path, status) && strlen(path) > 1) {
        char *parent = os_parent_folder(path);
        free(path);
        path = parent;
    }
    return path;
}

static void check_store_folder(const char *store)
{
    struct os_status status = {0};
    char *folder = nearest_existing(store, &status);
    uint64_t space;
    if (status.kind != OS_FOLDER || !os_can_write(folder))
        problem("set " STORE_VARIABLE " to a folder of your own",
                "cannot write in %s, so missing kernels are compiled again in every run", folder);
    else if (os_free_space(folder, &space) && space < LOW_SPACE)
        problem("ptx2gcn store prune --unused, or set " STORE_VARIABLE
                " to a folder on another disk",
                "only %s are free", format_size(space).text);
    if (os_status(store, &status) && status.kind == OS_FOLDER && status.others_write)
        problem("chmod go-w on that folder", "other users can put code in the store");
    free(folder);
}

static void check_store(void)
{
    char *store = store_folder();
    struct store_census census = {0};
    struct store_amount sound = {0};
    struct diag diag = {0};
    store_count(store, &census, &diag);
    size_t kernels = census.kinds[ENTRY_KERNEL].count;
    printf("Kernel store: %s, %zu kernel%s, %s\n", store, kernels, plural(kernels),
           format_size(census.total.bytes).text);
    check_store_folder(store);
    if (!store_verify(store, &sound, &diag))
        problem("ptx2gcn store verify lists them, and ptx2gcn store prune removes damaged ones",
                "some entries are damaged or unreadable");
    if (census.outdated.count)
        printf("  %s are from another version of the compiler; ptx2gcn store prune frees them\n",
               format_size(census.outdated.bytes).text);
    buffer_free(&diag.text);
    free(store);
}

int command_doctor(int argc, char **argv)
{
    static const struct option names[] = {OPTIONS_END};
    next_option(argc, argv, ":h", names, HELP);
    if (optind < argc)
        usage_error("doctor does not take '%s'", argv[optind]);

    struct native native;
    native_probe(&native);
    check_installation();
    check_hip(&native);
    check_gpus(&native);
    check_store();
    if (problems)
        printf("%u problem%s\n", problems, plural(problems));
    else
        puts("No problems");
    return problems ? EXIT_FAILURE : EXIT_SUCCESS;
}
