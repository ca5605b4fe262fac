/* Executables and their symbols. HIP puts one code object into each, so one is one image. */
#include "sim/hsa/image.h"

#include <string.h>

HSA_API hsa_status hsa_code_object_reader_create_from_memory(const void *data, size_t size,
                                                             struct span **reader)
{
    if (!data || !size)
        return HSA_INVALID_ARGUMENT;
    *reader = xcalloc(1, sizeof **reader);
    **reader = (struct span){data, size};
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_code_object_reader_destroy(struct span *reader)
{
    free(reader);
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_executable_create_alt(int profile, int rounding, const char *options,
                                             struct image **image)
{
    (void)profile, (void)rounding, (void)options;
    return ANSWER(image, struct image *, xcalloc(1, sizeof **image));
}

HSA_API hsa_status hsa_executable_load_agent_code_object(struct image *image, struct agent *agent,
                                                         struct span *reader, const char *options,
                                                         struct image **loaded)
{
    (void)options;
    if (image->agent)
        return HSA_FROZEN_EXECUTABLE;
    hsa_status status = image_load(image, agent, *reader);
    if (status)
        image_unload(image);
    else if (loaded)
        *loaded = image;
    return status;
}

HSA_API hsa_status hsa_executable_destroy(struct image *image)
{
    image_unload(image);
    free(image);
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_executable_get_symbol_by_name(struct image *image, const char *name,
                                                     struct agent *const *agent,
                                                     struct symbol **symbol)
{
    *symbol = agent && *agent == image->agent ? image_find(image, name) : NULL;
    return *symbol ? HSA_SUCCESS : HSA_INVALID_SYMBOL_NAME;
}

HSA_API hsa_status hsa_executable_iterate_symbols(
    struct image *image, hsa_status (*visit)(struct image *, struct symbol *, void *), void *data)
{
    hsa_status status = HSA_SUCCESS;
    for (size_t i = 0; i < image->symbols.count && !status; i++)
        status = visit(image, &image->symbols.items[i], data);
    return status;
}

enum symbol_attribute {
    SYMBOL_IS_KERNEL = 0,
    SYMBOL_NAME_LENGTH = 1,
    SYMBOL_NAME = 2,
    VARIABLE_SIZE = 9,
    VARIABLE_IS_CONSTANT = 10,
    KERNEL_ARGUMENT_SIZE = 11,
    KERNEL_ARGUMENT_ALIGNMENT = 12,
    KERNEL_GROUP_SIZE = 13,
    KERNEL_PRIVATE_SIZE = 14,
    KERNEL_HAS_DYNAMIC_STACK = 15,
    VARIABLE_ADDRESS = 21,
    KERNEL_ADDRESS = 22,
};

struct descriptor {
    uint32_t group_size, private_size, argument_size;
    uint8_t others[44];
    uint16_t properties;
};

enum { USES_DYNAMIC_STACK = 1 << 11 };

static hsa_status kernel_info(const struct descriptor *kernel, enum symbol_attribute attribute,
                              void *value)
{
    switch (attribute) {
    case KERNEL_ADDRESS: return ANSWER(value, const void *, kernel);
    case KERNEL_ARGUMENT_SIZE: return ANSWER(value, uint32_t, kernel->argument_size);
    case KERNEL_ARGUMENT_ALIGNMENT: return ANSWER(value, uint32_t, 16);
    case KERNEL_GROUP_SIZE: return ANSWER(value, uint32_t, kernel->group_size);
    case KERNEL_PRIVATE_SIZE: return ANSWER(value, uint32_t, kernel->private_size);
    case KERNEL_HAS_DYNAMIC_STACK:
        return ANSWER(value, bool, (kernel->properties & USES_DYNAMIC_STACK) != 0);
    default: return HSA_INVALID_ARGUMENT;
    }
}

HSA_API hsa_status hsa_executable_symbol_get_info(struct symbol *symbol,
                                                  enum symbol_attribute attribute, void *value)
{
    size_t length = strlen(symbol->name);
    switch (attribute) {
    case SYMBOL_IS_KERNEL: return ANSWER(value, uint32_t, symbol->kernel != NULL);
    case SYMBOL_NAME_LENGTH: return ANSWER(value, uint32_t, length);
    case SYMBOL_NAME: memcpy(value, symbol->name, length); return HSA_SUCCESS; /* without a NUL */
    case VARIABLE_ADDRESS: return ANSWER(value, void *, symbol->address);
    case VARIABLE_SIZE: return ANSWER(value, uint32_t, symbol->size);
    case VARIABLE_IS_CONSTANT: return ANSWER(value, bool, symbol->constant);
    default:
        return symbol->kernel ? kernel_info((const void *)symbol->address, attribute, value)
                              : HSA_INVALID_ARGUMENT;
    }
}
