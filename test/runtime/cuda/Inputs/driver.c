/* usage: driver IMAGE SCENARIO... */
#include "setup.h"

#include <sys/wait.h>
#include <unistd.h>

static const char *path;
static CUmodule module;

static CUfunction kernel(const char *name)
{
    if (!module) {
        open_primary(0);
        OK(cuModuleLoad(&module, path));
    }
    return function_of(module, name);
}

static void devices(void)
{
    int count = 0, integrated, can;
    EXPECT(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
    printf("cuInit gives %d:", cuInit(0));
    cuDeviceGetCount(&count);
    for (CUdevice i = 0, found; i < count; i++) {
        char name[256], bus[16];
        OK(cuDeviceGetName(name, sizeof name, i));
        OK(cuDeviceGetAttribute(&integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, i));
        OK(cuDeviceGetPCIBusId(bus, sizeof bus, i));
        OK(cuDeviceGetByPCIBusId(&found, bus));
        EXPECT(found, i);
        OK(cuDeviceCanAccessPeer(&can, i, i));
        open_primary(i);
        OK(cuModuleLoad(&module, path));
        CUdeviceptr word = new_word(2);
        OK(affine(kernel("affine"), word, 3, i, NULL));
        EXPECT(read_word(word), 6 + i);
        printf(" [%s%s]", name, integrated ? ", integrated" : "");
    }
    printf(" and the variable is %s\n", getenv("CUDA_VISIBLE_DEVICES") ?: "unset");
}

static void contexts(void)
{
    CUcontext primary = open_primary(0), own, popped;
    CUmodule in_own;
    CUdeviceptr big;
    new_word(0);
    size_t before = free_memory();
    OK(cuCtxCreate_v2(&own, 0, 0));
    OK(cuModuleLoad(&in_own, path));
    OK(cuMemAlloc_v2(&big, 64 << 20));
    OK(cuPointerGetAttribute(&popped, CU_POINTER_ATTRIBUTE_CONTEXT, big + 5));
    EXPECT(popped, own);
    OK(cuCtxPopCurrent_v2(&popped));
    EXPECT(popped, own);
    OK(cuCtxGetCurrent(&popped));
    EXPECT(popped, primary);
    EXPECT(before - free_memory() >= 64 << 20, 1);
    OK(cuCtxDestroy_v2(own));
    EXPECT(before - free_memory() < 32 << 20, 1);
    EXPECT(cuMemFree_v2(big), CUDA_ERROR_INVALID_VALUE);
    OK(cuCtxSetCurrent(own));
    EXPECT(cuMemAlloc_v2(&big, 4), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    OK(cuCtxSetCurrent(NULL));
    EXPECT(cuMemAlloc_v2(&big, 4), CUDA_ERROR_INVALID_CONTEXT);
    OK(cuCtxSetCurrent(primary));
}

static void launches(void)
{
    CUfunction count = kernel("count"), shared = kernel("shared");
    CUdeviceptr word = new_word(5), counter;
    size_t size;
    int value, grid;
    struct {
        CUdeviceptr values;
        int factor, term;
    } packed = {word, 4, 1};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &(size_t){16}, CU_LAUNCH_PARAM_BUFFER_POINTER,
                     &packed, NULL};
    OK(cuLaunchKernel(kernel("affine"), 1, 1, 1, 1, 1, 1, 0, CU_STREAM_PER_THREAD, NULL, extra));
    EXPECT(read_word(word), 21);
    *(size_t *)extra[1] = 12;
    EXPECT(cuLaunchKernel(kernel("affine"), 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra),
           CUDA_ERROR_INVALID_VALUE);

    OK(cuLaunchKernel(count, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(int){3}}, NULL));
    OK(cuModuleGetGlobal_v2(&counter, &size, module, "counter"));
    EXPECT(read_word(counter), 44);
    EXPECT(cuModuleGetFunction(&count, module, "absent"), CUDA_ERROR_NOT_FOUND);
    EXPECT(cuModuleGetGlobal_v2(NULL, NULL, module, "absent"), CUDA_ERROR_NOT_FOUND);

    static const int WANTED[][2] = {{CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1024},
                                    {CU_FUNC_ATTRIBUTE_PTX_VERSION, 80},
                                    {CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, 16},
                                    {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 47 << 10}};
    for (int i = 0; i < 4; i++) {
        OK(cuFuncGetAttribute(&value, WANTED[i][0], shared));
        EXPECT(value, WANTED[i][1]);
    }
    OK(cuFuncSetAttribute(shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 63 << 10));
    EXPECT(cuFuncSetAttribute(shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 64 << 10),
           CUDA_ERROR_INVALID_VALUE);
    for (int kibibytes = 20, blocks = 3; kibibytes < 100; kibibytes *= 2, blocks /= 3) {
        OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, shared, 64, kibibytes << 10));
        EXPECT(value, blocks);
    }
    OK(cuOccupancyMaxPotentialBlockSize(&grid, &value, kernel("bounded"), NULL, 0, 0));
    EXPECT(value, 64);
    EXPECT(grid > 0, 1);
}

static void libraries(void)
{
    CUlibrary library;
    CUkernel count;
    CUcontext own;
    CUdeviceptr counter;
    size_t size;
    char *image = read_file(path, &size);
    OK(cuInit(0));
    OK(cuLibraryLoadData(&library, image));
    memset(image, 0, size);
    free(image);
    OK(cuLibraryGetKernel(&count, library, "count"));
    for (int round = 0; round < 2; round++) {
        OK(cuCtxCreate_v2(&own, 0, 0));
        OK(cuLaunchKernel((CUfunction)count, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&round}, NULL));
        OK(cuLibraryGetGlobal(&counter, NULL, library, "counter"));
        EXPECT(read_word(counter), 41 + round);
        OK(cuCtxDestroy_v2(own));
    }
    EXPECT(cuLibraryGetKernel(&count, library, "absent"), CUDA_ERROR_NOT_FOUND);
    OK(cuLibraryUnload(library));
}

/* The program's text is gone by the time that a kernel is compiled. */
static void late_miss(void)
{
    size_t size;
    char *text = read_file(path, &size);
    open_primary(0);
    OK(cuModuleLoadData(&module, text));
    memset(text, '?', size);
    free(text);
    CUdeviceptr word = new_word(2);
    OK(affine(kernel("affine"), word, 3, 1, NULL));
    printf("computed %d\n", read_word(word));
}

#define HEADER ".version 7.0\n.target sm_70\n.address_size 64\n"

static void linking(void)
{
    char user[] = HEADER ".extern .global .u32 answer;\n"
                         ".entry get(.param .u64 out) { .reg .b64 %a; .reg .b32 %v;\n"
                         "ld.param.u64 %a, [out]; ld.global.u32 %v, [answer]; st.u32 [%a], %v; }";
    char owner[] = HEADER ".visible .global .u32 answer = 42; and what the size leaves out";
    CUlinkState link;
    CUmodule linked;
    void *image;
    size_t size;
    open_primary(0);
    OK(cuLinkCreate_v2(0, NULL, NULL, &link));
    OK(cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, user, sizeof user));
    OK(cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, owner, strstr(owner, " and") - owner));
    OK(cuLinkComplete(link, &image, &size));
    image = memcpy(malloc(size), image, size);
    OK(cuLinkDestroy(link));
    OK(cuModuleLoadData(&linked, image));
    free(image);
    CUdeviceptr word = new_word(0);
    OK(cuLaunchKernel(function_of(linked, "get"), 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&word},
                      NULL));
    EXPECT(read_word(word), 42);
}

static void refusals(void)
{
    static const char CUBIN[64] = {127, 'E', 'L', 'F', 2, 1, 1, [16] = 2, [18] = (char)190};
    char log[200];
    const int keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    CUmodule refused;
    open_primary(0);
    EXPECT(cuModuleLoadDataEx(&refused, HEADER ".entry {", 2, keys, values),
           CUDA_ERROR_INVALID_PTX);
    EXPECT(strstr(log, ":4:8: error:") && (size_t)values[1] == strlen(log), 1);
    EXPECT(cuModuleLoadData(&refused, CUBIN), CUDA_ERROR_NO_BINARY_FOR_GPU);
    EXPECT(cuModuleLoad(&refused, "/absent.ptx"), CUDA_ERROR_FILE_NOT_FOUND);

    CUresult (*lacking)(void);
    void *found;
    OK(cuGetProcAddress("cuIpcGetMemHandle", (void **)&lacking, 12000, 0));
    EXPECT(lacking(), CUDA_ERROR_NOT_SUPPORTED);
    EXPECT(lacking(), CUDA_ERROR_NOT_SUPPORTED);
    EXPECT(cuGetProcAddress("cuNothing", &found, 12000, 0), CUDA_ERROR_NOT_FOUND);
    EXPECT(!cuGetProcAddress("cuMemAlloc", &found, 11030, 0) && found == cuMemAlloc_v2, 1);
    EXPECT(!cuGetProcAddress("cuCtxCreate", &found, 3020, 0) && found == cuCtxCreate_v2, 1);
    EXPECT(!cuGetProcAddress("cuCtxCreate", &found, 11040, 0) && found == cuCtxCreate_v3, 1);
    EXPECT(!cuGetProcAddress("cuCtxGetDevice", &found, 12090, 0) && found == cuCtxGetDevice, 1);
    EXPECT(cuGetExportTable((const void **)&found, log), CUDA_ERROR_NOT_SUPPORTED);
}

static void forking(void)
{
    CUfunction step = kernel("affine");
    CUdeviceptr word = new_word(2);
    int status;
    if (!fork()) {
        alarm(20);
        EXPECT(affine(step, word, 3, 1, NULL), CUDA_ERROR_NOT_INITIALIZED);
        EXPECT(cuCtxSynchronize(), CUDA_ERROR_NOT_INITIALIZED);
        EXPECT(cuInit(0), CUDA_ERROR_NOT_INITIALIZED);
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && !status, 1);
    OK(affine(step, word, 5, 1, NULL));
    EXPECT(read_word(word), 11);
}

static void faults(void)
{
    for (int how = 1; how <= 2; how++) {
        int error = how == 1 ? CUDA_ERROR_ASSERT : CUDA_ERROR_LAUNCH_FAILED;
        CUevent done;
        CUdeviceptr word;
        OK(cuLaunchKernel(kernel("fail"), 1, 3, 1, 64, 1, 1, 0, NULL, (void *[]){&how}, NULL));
        OK(cuEventCreate(&done, 0));
        OK(cuEventRecord(done, NULL));
        EXPECT(how == 1 ? cuEventSynchronize(done) : cuCtxSynchronize(), error);
        EXPECT(cuMemAlloc_v2(&word, 4), error);
        EXPECT(cuStreamSynchronize(NULL), error);
        OK(cuDevicePrimaryCtxReset_v2(0));
        module = NULL;
    }
    OK(cuLaunchKernel(kernel("say"), 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&(int){9}}, NULL));
    OK(cuModuleUnload(module));
    module = NULL;
}

int main(int argc, char **argv)
{
    static const struct scenario SCENARIOS[] = {
        {"devices", devices},   {"contexts", contexts},
        {"launches", launches}, {"libraries", libraries},
        {"linking", linking},   {"refusals", refusals},
        {"faults", faults},     {"late-miss", late_miss},
        {"forking", forking},   {0},
    };
    EXPECT(argc > 2, 1);
    path = argv[1];
    return run_scenarios(SCENARIOS, argv, 2);
}
