#include "os/gpu_driver.h"

#include "os/folder.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

#define NODES "/sys/class/kfd/kfd/topology/nodes"
#define VERSION_PROPERTY "gfx_target_version "

enum os_gpu_driver os_gpu_driver_state(void)
{
    struct os_status status;
    if (!os_status(OS_GPU_DEVICE, &status))
        return GPU_DRIVER_ABSENT;
    return os_can_write(OS_GPU_DEVICE) ? GPU_DRIVER_READY : GPU_DRIVER_DENIED;
}

/* Major * 10000 + minor * 100 + stepping; 0 for a CPU. */
static unsigned node_version(const char *node)
{
    char *path = xformat(NODES "/%s/properties", node);
    struct buffer text = {0};
    const char *line =
        os_read_file(path, SIZE_MAX, &text) ? strstr((char *)text.data, VERSION_PROPERTY) : NULL;
    unsigned version = line ? strtoul(line + strlen(VERSION_PROPERTY), NULL, 10) : 0;
    buffer_free(&text);
    free(path);
    return version;
}

size_t os_gpu_driver_list(struct os_gpu *gpus, size_t capacity)
{
    size_t count = 0;
    char **nodes = os_list_folder(NODES);
    for (char **node = nodes; node && *node && count < capacity; node++) {
        unsigned version = node_version(*node);
        if (version)
            snprintf(gpus[count++].processor, sizeof gpus->processor, "gfx%u%x%x", version / 10000,
                     version / 100 % 100, version % 100);
    }
    os_free_list(nodes);
    return count;
}
