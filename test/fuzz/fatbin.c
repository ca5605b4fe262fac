/* Our fat binaries and code objects, as the runtime reads them. */
#include "format/fatbin.h"

#include "format/elf_file.h"
#include "format/manifest.h"

#include <stdlib.h>

/* Otherwise no mutation would get past the checksum. */
static void repair_checksum(uint8_t *image, size_t size)
{
    struct elf_file elf;
    if (!elf_open(&elf, (struct span){image, size}))
        return;
    struct span manifest = elf_note(&elf, MANIFEST_OWNER, MANIFEST_NOTE_TYPE);
    if (manifest.size < sizeof(struct manifest_header))
        return;
    size_t offset = manifest.data - image;
    uint64_t checksum = manifest_checksum(elf.bytes, offset);
    memcpy(image + offset + offsetof(struct manifest_header, checksum), &checksum, sizeof checksum);
}

static size_t touch_all(const struct code_object *object)
{
    const struct module_info *module = &object->module;
    size_t sum = 0;
    for (size_t i = 0; i < module->kernel_count; i++) {
        sum += code_object_find(object, module->kernels[i].name) + object->usage[i].vgprs;
        for (size_t j = 0; j < module->kernels[i].param_count; j++)
            sum += strlen(module->kernels[i].params[j].type);
    }
    for (size_t i = 0; i < module->data.variable_count; i++)
        sum += strlen(module->data.variables[i].name);
    for (size_t i = 0; i < module->data.pointer_count; i++)
        sum += module->data.initial.data[module->data.pointers[i] + 7];
    return sum;
}

static void load(struct span stored)
{
    uint8_t *image = malloc(stored.size), *copy = malloc(stored.size);
    memcpy(image, stored.data, stored.size);
    repair_checksum(image, stored.size);
    struct code_object object;
    if (!code_object_open(&object, (struct span){image, stored.size})) {
        volatile struct imports imports = {1, touch_all(&object)};
        code_object_instantiate(&object, target_find("gfx1103"),
                                &(struct imports){imports.data, imports.services}, copy);
        code_object_close(&object);
    }
    free(image);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fatbin_reader reader = {.file = {data, size}};
    for (struct fatbin_module module; fatbin_next(&reader, &module);)
        for (size_t i = 0; i < module.entry_count; i++)
            load(module.entries[i].image);
    return 0;
}
