#include "core/module.h"

#include <string.h>

static int initialise(const struct variables *variables, struct gpu *gpu)
{
    const struct data_block *layout = variables->layout;
    uint8_t *bytes = xcalloc(layout->size, 1);
    if (layout->initial.size)
        memcpy(bytes, layout->initial.data, layout->initial.size);
    for (size_t i = 0; i < layout->pointer_count; i++) {
        uint64_t pointer;
        memcpy(&pointer, bytes + layout->pointers[i], sizeof pointer);
        pointer += (uintptr_t)variables->address;
        memcpy(bytes + layout->pointers[i], &pointer, sizeof pointer);
    }
    int error = gpu_copy(gpu, variables->address, bytes, layout->size);
    free(bytes);
    return error;
}

bool variables_managed(const struct data_block *layout)
{
    for (size_t i = 0; i < layout->variable_count; i++)
        if (layout->variables[i].kind == VARIABLE_MANAGED)
            return true;
    return false;
}

int variables_create(struct variables *variables, const struct data_block *layout, struct gpu *gpu)
{
    *variables = (struct variables){.layout = layout};
    if (!layout->size)
        return 0;
    size_t alignment = layout->alignment ? layout->alignment : 1;
    size_t size = layout->size + alignment - 1;
    TRY(variables_managed(layout)
            ? HIP(MallocManaged, &variables->allocation, size, HIP_ATTACH_GLOBAL)
            : HIP(Malloc, &variables->allocation, size));
    variables->address = (uint8_t *)align_up((uintptr_t)variables->allocation, alignment);
    return initialise(variables, gpu);
}

void variables_destroy(struct variables *variables)
{
    if (variables->allocation && !hip.gone)
        hip.Free(variables->allocation);
    *variables = (struct variables){0};
}

bool variables_find(const struct variables *variables, const char *name, struct variable *found)
{
    for (size_t i = 0; variables->layout && i < variables->layout->variable_count; i++) {
        const struct variable_info *info = &variables->layout->variables[i];
        if (!strcmp(info->name, name)) {
            *found = (struct variable){variables->address + info->offset, info->size,
                                       info->kind == VARIABLE_MANAGED};
            return true;
        }
    }
    return false;
}
