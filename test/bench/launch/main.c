/* usage: launch CODE_OBJECT. The interfaces take turns, a batch of launches each. While a batch is
 * queued, a host function holds the stream up, so that the simulated GPU takes no time from it. */
#include "../../runtime/Inputs/check.h"
#include "cuda/api.h"
#include "cudart/types.h"

#include <dlfcn.h>
#include <ptx2gcn/runtime.h>
#include <semaphore.h>
#include <time.h>

enum { BATCH = 100, ROUNDS = 1000, REGISTERED = 18000 };
enum { BARE, RUNTIME, DRIVER, CUDART, WAYS };

cudaError_t cudaLaunchKernel(const void *host, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, CUstream stream);
CUlibrary __cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFunction(CUlibrary library, const void *host, const char *unused,
                            const char *name);

static int (*hip_launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                         unsigned, void *, void **, void **);
static void *hip_function;
static ptx2gcn_kernel *kernel;
static CUfunction function;
static const char *host_function;
static sem_t entered, released;

static int launch(int way)
{
    static uint64_t zero;
    void *arguments[] = {&zero, &zero, &zero, &zero};
    switch (way) {
    case BARE: return hip_launch(hip_function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL);
    case RUNTIME:
        return ptx2gcn_launch(kernel, (ptx2gcn_dim){1, 1, 1}, (ptx2gcn_dim){1, 1, 1}, 0, NULL,
                              arguments);
    case DRIVER: return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL);
    default:
        return cudaLaunchKernel(host_function, (dim3){1, 1, 1}, (dim3){1, 1, 1}, arguments, 0,
                                NULL);
    }
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static void hold(void *unused)
{
    (void)unused;
    sem_post(&entered);
    sem_wait(&released);
}

static double time_batch(int way)
{
    OK(cuLaunchHostFunc(NULL, hold, NULL));
    sem_wait(&entered);
    double start = nanoseconds();
    for (int i = 0; i < BATCH; i++)
        OK(launch(way));
    double each = (nanoseconds() - start) / BATCH;
    sem_post(&released);
    OK(cuCtxSynchronize());
    return each;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_medians(const char *name)
{
    static double times[WAYS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int way = 0; way < WAYS; way++)
            times[way][round] = time_batch(way);
    printf("| %s |", name);
    for (int way = 0; way < WAYS; way++) {
        qsort(times[way], ROUNDS, sizeof(double), compare);
        double median = times[way][ROUNDS / 2];
        printf(way ? " %.0f (%+.1f%%) |" : " %.0f |", median,
               100 * (median / times[BARE][ROUNDS / 2] - 1));
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    static const char *const NAMES[] = {"plain", "checked"};
    static char hosts[REGISTERED];
    EXPECT(argc, 2);
    char *image = read_file(argv[1], NULL);
    double start = nanoseconds();
    CUlibrary library = __cudaRegisterFatBinary(image);
    for (int i = 0; i < REGISTERED; i++)
        __cudaRegisterFunction(library, &hosts[i * 7919 % REGISTERED], NULL, NAMES[i % 2]);
    EXPECT(ptx2gcn_cuda_find_kernel(hosts) != NULL, 1);
    printf("Registering %d kernels and finding one: %.1f ms\n\n", REGISTERED,
           (nanoseconds() - start) / 1e6);

    ptx2gcn_module *module;
    CUmodule cuda_module;
    void *hip_module, *hip = NULL;
    OK(ptx2gcn_module_open_file(argv[1], &module));
    OK(ptx2gcn_cuda_activate() || cuModuleLoadData(&cuda_module, image));
    for (char name[] = "libamdhip64.so.7"; !hip; name[sizeof name - 2]--)
        hip = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    hip_launch = dlsym(hip, "hipModuleLaunchKernel");
    OK(((int (*)(void **, void *))dlsym(hip, "hipModuleLoadData"))(&hip_module, image));
    sem_init(&entered, 0, 0);
    sem_init(&released, 0, 0);

    puts("| ns per launch | `hipModuleLaunchKernel` | `ptx2gcn_launch` | `cuLaunchKernel` | "
         "`cudaLaunchKernel` |\n| --- | ---: | ---: | ---: | ---: |");
    for (int i = 0; i < 2; i++) {
        OK(((int (*)(void **, void *, const char *))dlsym(hip, "hipModuleGetFunction"))(
            &hip_function, hip_module, NAMES[i]));
        OK(ptx2gcn_module_kernel(module, NAMES[i], &kernel));
        OK(cuModuleGetFunction(&function, cuda_module, NAMES[i]));
        host_function = &hosts[i * 7919 % REGISTERED];
        print_medians(i ? "a kernel that may trap" : "a plain kernel");
    }
    return 0;
}
