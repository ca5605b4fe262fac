/* Which GPUs a program sees, and what it is told about them. */
#include "cuda/driver.h"
#include "os/process.h"

#include <stdio.h>
#include <string.h>

enum { DRIVER_VERSION = 13000, LAST_ATTRIBUTE = 147 };

static struct {
    struct os_once once;
    atomic_int status;
    struct gpu *gpus[MAX_GPUS];
    int count;
} visible = {.status = CUDA_ERROR_NOT_INITIALIZED};

static void uuid_text(const struct gpu *gpu, char text[48])
{
    uint8_t uuid[16] = {0};
    hip.DeviceGetUuid(uuid, gpu->ordinal);
    text += sprintf(text, "GPU");
    for (int i = 0; i < 16; i++)
        text +=
            sprintf(text, i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-%02x" : "%02x", uuid[i]);
}

/* An item is a number, or the start of a UUID. Returns -1 if it names no GPU. */
static long find_item(const char *item, size_t length, struct gpu **gpus, int count)
{
    char *end, uuid[48];
    long number = strtol(item, &end, 10);
    if (end != item)
        return number < count ? number : -1;
    for (int i = 0; length > strlen("GPU-") && i < count; i++) {
        uuid_text(gpus[i], uuid);
        if (!strncmp(uuid, item, length))
            return i;
    }
    return -1;
}

/* As in CUDA, the list ends at the first item that is not valid. */
static void choose(const char *list, struct gpu **gpus, int count)
{
    uint64_t taken = 0;
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        long index = find_item(list, length, gpus, count);
        if (index < 0 || taken >> index & 1)
            return;
        taken |= 1ULL << index;
        visible.gpus[visible.count++] = gpus[index];
    }
}

static int find_devices(void)
{
    /* HIP reads CUDA_VISIBLE_DEVICES too, but numbers the GPUs in its own order. */
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (list && (!*list || *list == '-'))
        return CUDA_ERROR_NO_DEVICE;
    char *own_list = list ? xformat("%s", list) : NULL;
    struct gpu *all, *ordered[MAX_GPUS];
    int count, usable = 0;
    if (own_list)
        os_set_variable("CUDA_VISIBLE_DEVICES", NULL);
    int error = explain(gpu_list(&all, &count));
    if (own_list)
        os_set_variable("CUDA_VISIBLE_DEVICES", own_list);

    for (int integrated = 0; integrated < 2; integrated++)
        for (int i = 0; i < count; i++)
            if (!!all[i].info.integrated == integrated && !explain(gpu_check_supported(&all[i])))
                ordered[usable++] = &all[i];
    if (own_list)
        choose(own_list, ordered, usable);
    else
        for (; visible.count < usable; visible.count++)
            visible.gpus[visible.count] = ordered[visible.count];
    free(own_list);
    return error || !visible.count ? CUDA_ERROR_NO_DEVICE : 0;
}

static void initialise(void)
{
    visible.status = find_devices();
}

CUresult cuInit(unsigned flags)
{
    if (flags)
        return CUDA_ERROR_INVALID_VALUE;
    os_once(&visible.once, initialise);
    return hip.gone ?: visible.status;
}

int device_gpu(CUdevice device, struct gpu **gpu)
{
    if (visible.status)
        return CUDA_ERROR_NOT_INITIALIZED;
    TRY(hip.gone);
    if (device < 0 || device >= visible.count)
        return CUDA_ERROR_INVALID_DEVICE;
    *gpu = visible.gpus[device];
    return 0;
}

/* For a query that writes to `out`. */
static int query(const void *out, CUdevice device, struct gpu **gpu)
{
    TRY(device_gpu(device, gpu));
    return out ? 0 : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version)
{
    return ANSWER(version, DRIVER_VERSION);
}

CUresult cuDeviceGetCount(int *count)
{
    struct gpu *gpu;
    TRY(device_gpu(0, &gpu));
    return ANSWER(count, visible.count);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    struct gpu *gpu;
    TRY(device_gpu(ordinal, &gpu));
    return ANSWER(device, ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    struct gpu *gpu;
    TRY(query(size > 0 ? name : NULL, device, &gpu));
    snprintf(name, size, "%s", gpu->info.name);
    return 0;
}

CUresult cuDeviceGetUuid_v2(void *uuid, CUdevice device)
{
    struct gpu *gpu;
    TRY(query(uuid, device, &gpu));
    return HIP(DeviceGetUuid, uuid, gpu->ordinal);
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    struct gpu *gpu;
    TRY(device_gpu(device, &gpu));
    return ANSWER(bytes, gpu->info.memory_bytes);
}

/* What this version of HIP does not know, it does not have. */
static int ask_hip(const struct gpu *gpu, enum hip_attribute attribute)
{
    int value;
    return HIP(DeviceGetAttribute, &value, attribute, gpu->ordinal) ? 0 : value;
}

CUresult cuDeviceGetAttribute(int *value, int attribute, CUdevice device)
{
    struct gpu *gpu;
    TRY(query(value, device, &gpu));
    switch (attribute) {
#define ATTRIBUTE(number, name, answer) \
    case number: *value = (answer); return 0;
#include "cuda/attributes.def"
#undef ATTRIBUTE
    default:
        *value = 0;
        return attribute >= 1 && attribute <= LAST_ATTRIBUTE ? 0 : CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
    TRY(cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device)
{
    struct gpu *gpu;
    TRY(query(size > 0 ? text : NULL, device, &gpu));
    snprintf(text, size, "%04X:%02X:%02X.0", ask_hip(gpu, HIP_ATTRIBUTE_PCI_DOMAIN),
             ask_hip(gpu, HIP_ATTRIBUTE_PCI_BUS), ask_hip(gpu, HIP_ATTRIBUTE_PCI_DEVICE));
    return 0;
}

CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *text)
{
    if (!text || !strchr(text, ':'))
        return CUDA_ERROR_INVALID_VALUE;
    /* The domain and the function may be left out. */
    long numbers[3] = {0};
    for (char *end; text; text = *end == ':' ? end + 1 : NULL) {
        memmove(numbers, numbers + 1, 2 * sizeof *numbers);
        numbers[2] = strtol(text, &end, 16);
    }
    for (int i = 0;; i++) {
        struct gpu *gpu;
        TRY(device_gpu(i, &gpu));
        if (numbers[0] == ask_hip(gpu, HIP_ATTRIBUTE_PCI_DOMAIN) &&
            numbers[1] == ask_hip(gpu, HIP_ATTRIBUTE_PCI_BUS) &&
            numbers[2] == ask_hip(gpu, HIP_ATTRIBUTE_PCI_DEVICE))
            return ANSWER(device, i);
    }
}

bool ptx2gcn_cuda_has_matrix_units(CUdevice device, bool f16)
{
    struct gpu *gpu;
    if (device_gpu(device, &gpu))
        return false;
    /* gfx90a's take subnormal halves for zero, and the gradients of training are that small. */
    bool flushes = (gpu->target->features & (TARGET_CDNA2 | TARGET_CDNA3)) == TARGET_CDNA2;
    return gpu->target->generation >= 11 ||
           (gpu->target->features & TARGET_CDNA1 && !(f16 && flushes));
}
