/* The functions of ptx2gcn/runtime.h. */
#include "core/module.h"
#include "os/file.h"

#define REQUIRE(pointer) \
    TRY((pointer)        \
            ? 0          \
            : error_set(PTX2GCN_ERROR_INVALID_VALUE, "%s: `" #pointer "` is NULL", __func__))

static struct service_host services[MAX_GPUS];
static struct os_once services_once;

static void open_services(void)
{
    struct gpu *gpus;
    int count;
    gpu_list(&gpus, &count);
    for (int i = 0; i < count; i++)
        services_open(&services[i], &gpus[i]);
}

static int find_device(int device, struct service_host **host)
{
    struct gpu *gpus;
    int count;
    TRY(gpu_list(&gpus, &count));
    if (device < 0 || device >= count)
        return error_set(PTX2GCN_ERROR_INVALID_DEVICE, "there is no device %d: HIP finds %d",
                         device, count);
    os_once(&services_once, open_services);
    *host = &services[device];
    return 0;
}

static int open_hip(void)
{
    struct service_host *first;
    TRY(find_device(0, &first));
    return hip.gone ? error_set(PTX2GCN_ERROR_NO_DEVICE,
                                "HIP has shut down, or was opened before this process was forked")
                    : 0;
}

int ptx2gcn_device_current(int *device)
{
    REQUIRE(device);
    TRY(open_hip());
    return HIP(GetDevice, device);
}

static int current_device(struct service_host **host)
{
    int device;
    TRY(ptx2gcn_device_current(&device));
    return find_device(device, host);
}

int ptx2gcn_device_count(int *count)
{
    struct gpu *gpus;
    REQUIRE(count);
    return gpu_list(&gpus, count);
}

int ptx2gcn_device_describe(int device, ptx2gcn_device_info *info)
{
    struct service_host *host = NULL;
    REQUIRE(info);
    TRY(find_device(device, &host));
    *info = host->gpu->info;
    return 0;
}

int ptx2gcn_device_select(int device)
{
    struct service_host *host = NULL;
    TRY(open_hip());
    TRY(find_device(device, &host));
    return HIP(SetDevice, device);
}

int ptx2gcn_device_set_limit(enum ptx2gcn_limit limit, size_t bytes)
{
    struct service_host *host = NULL;
    TRY(current_device(&host));
    return services_set_limit(host, limit, bytes);
}

static int open_module(const char *name, struct span file, ptx2gcn_module **module)
{
    ptx2gcn_module opened = {0};
    TRY(current_device(&opened.services));
    int error = module_add_fatbin(&opened, name, file);
    if (error) {
        module_clear(&opened);
        return error;
    }
    *module = xcalloc(1, sizeof opened);
    **module = opened;
    return 0;
}

int ptx2gcn_module_open(const void *data, size_t size, ptx2gcn_module **module)
{
    REQUIRE(module);
    *module = NULL;
    REQUIRE(data);
    return open_module("the fat binary in memory", (struct span){data, size}, module);
}

int ptx2gcn_module_open_file(const char *path, ptx2gcn_module **module)
{
    struct span file;
    REQUIRE(module);
    *module = NULL;
    REQUIRE(path);
    if (!os_map(path, &file))
        return error_set(PTX2GCN_ERROR_FILE, "%s: %s", path, os_error());
    int error = open_module(path, file, module);
    os_unmap(file);
    return error;
}

void ptx2gcn_module_close(ptx2gcn_module *module)
{
    if (!module)
        return;
    int before;
    bool alive = !hip.gone && !hip.GetDevice(&before);
    if (alive) {
        hip.SetDevice(module->services->gpu->ordinal);
        /* The text of a failed assertion lies in the module. */
        services_flush(module->services);
    }
    module_clear(module);
    free(module);
    if (alive)
        hip.SetDevice(before);
}

int ptx2gcn_module_kernel(ptx2gcn_module *module, const char *name, ptx2gcn_kernel **kernel)
{
    REQUIRE(module);
    REQUIRE(name);
    REQUIRE(kernel);
    return module_find_kernel(module, name, kernel);
}

int ptx2gcn_module_variable(ptx2gcn_module *module, const char *name, void **address, size_t *size)
{
    struct variable found;
    REQUIRE(module);
    REQUIRE(name);
    TRY(module_find_variable(module, name, &found));
    if (address)
        *address = found.address;
    if (size)
        *size = found.size;
    return 0;
}

int ptx2gcn_launch(const ptx2gcn_kernel *kernel, ptx2gcn_dim grid, ptx2gcn_dim block,
                   size_t dynamic_shared_bytes, ptx2gcn_stream stream, void *const *arguments)
{
    struct launch launch = {grid, block, dynamic_shared_bytes, false};
    if (!kernel || (!arguments && kernel->info->param_count))
        return error_set(PTX2GCN_ERROR_INVALID_VALUE, "a launch needs a kernel and its arguments");
    if (hip.gone)
        return open_hip();
    return kernel_launch(kernel, &launch, stream, arguments);
}

int ptx2gcn_stream_create(ptx2gcn_stream *stream)
{
    TRY(open_hip());
    return HIP(StreamCreateWithPriority, stream, 0, 0);
}

int ptx2gcn_stream_destroy(ptx2gcn_stream stream)
{
    TRY(open_hip());
    return HIP(StreamDestroy, stream);
}

int ptx2gcn_stream_synchronize(ptx2gcn_stream stream)
{
    struct service_host *host = NULL;
    TRY(current_device(&host));
    return services_synchronize(host, stream);
}

int ptx2gcn_synchronize(void)
{
    return ptx2gcn_stream_synchronize(EVERY_STREAM);
}

int ptx2gcn_alloc(size_t size, void **address)
{
    TRY(open_hip());
    return HIP(Malloc, address, size);
}

int ptx2gcn_free(void *address)
{
    TRY(open_hip());
    return HIP(Free, address);
}

int ptx2gcn_copy_async(void *to, const void *from, size_t size, ptx2gcn_stream stream)
{
    TRY(open_hip());
    return HIP(MemcpyAsync, to, from, size, HIP_COPY_DEFAULT, stream);
}

int ptx2gcn_copy(void *to, const void *from, size_t size)
{
    TRY(ptx2gcn_copy_async(to, from, size, NULL));
    return ptx2gcn_stream_synchronize(NULL);
}

int ptx2gcn_fill_async(void *to, uint8_t byte, size_t size, ptx2gcn_stream stream)
{
    TRY(open_hip());
    return HIP(MemsetAsync, to, byte, size, stream);
}
