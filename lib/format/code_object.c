#include "format/code_object.h"

#include "format/elf_file.h"
#include "format/manifest.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static const char DAMAGED[] = "the code object is damaged";

/* The manifest's tables, each known to lie inside it. */
struct tables {
    struct span kernels, params, variables, pointers, by_name, strings;
};

uint64_t manifest_checksum(struct span image, size_t manifest_offset)
{
    size_t field = manifest_offset + offsetof(struct manifest_header, checksum);
    size_t rest = field + sizeof(uint64_t);
    return XXH64(image.data + rest, image.size - rest, XXH64(image.data, field, 0));
}

static struct span take(struct span *rest, uint64_t count, size_t size)
{
    struct span table = span_slice(*rest, 0, count * size);
    *rest = span_from(*rest, count * size);
    return table;
}

static bool find_tables(struct span manifest, const struct manifest_header *header,
                        struct tables *tables)
{
    struct span rest = span_from(manifest, sizeof *header);
    tables->kernels = take(&rest, header->kernel_count, sizeof(struct manifest_kernel));
    tables->params = take(&rest, header->param_count, sizeof(struct manifest_param));
    tables->variables = take(&rest, header->variable_count, sizeof(struct manifest_variable));
    tables->pointers = take(&rest, header->pointer_count, sizeof(uint64_t));
    tables->by_name = take(&rest, header->kernel_count, sizeof(uint32_t));
    tables->strings = take(&rest, header->string_bytes, 1);
    return tables->strings.size && tables->strings.data[tables->strings.size - 1] == 0;
}

static const char *string_at(const struct tables *tables, uint32_t offset)
{
    return offset < tables->strings.size ? (const char *)tables->strings.data + offset : NULL;
}

static bool read_params(const struct tables *tables, size_t first, const struct kernel_info *kernel,
                        struct kernel_param *params)
{
    for (size_t i = first; i < first + kernel->param_count; i++) {
        struct manifest_param stored;
        if (!span_read(tables->params, i * sizeof stored, &stored))
            return false;
        params[i] =
            (struct kernel_param){stored.offset, stored.size, string_at(tables, stored.type)};
        if (!params[i].type || (uint64_t)stored.offset + stored.size > kernel->param_bytes)
            return false;
    }
    return true;
}

static bool read_kernels(const struct tables *tables, struct kernel_info *kernels,
                         struct kernel_usage *usage, struct kernel_param *params)
{
    struct manifest_kernel stored;
    for (size_t i = 0, first = 0; span_read(tables->kernels, i * sizeof stored, &stored); i++) {
        kernels[i] = (struct kernel_info){
            .name = string_at(tables, stored.name),
            .params = params + first,
            .param_count = stored.param_count,
            .param_bytes = stored.param_bytes,
            .max_threads = stored.max_threads,
        };
        memcpy(kernels[i].required_block, stored.required_block, sizeof stored.required_block);
        usage[i] = stored.usage;
        if (!kernels[i].name || !read_params(tables, first, &kernels[i], params))
            return false;
        first += stored.param_count;
    }
    return true;
}

static bool read_variables(const struct tables *tables, uint64_t data_size,
                           struct variable_info *variables)
{
    struct manifest_variable stored;
    for (size_t i = 0; span_read(tables->variables, i * sizeof stored, &stored); i++) {
        const char *name = string_at(tables, stored.name);
        if (!name || stored.kind > VARIABLE_MANAGED || stored.offset > data_size ||
            stored.size > data_size - stored.offset)
            return false;
        variables[i] = (struct variable_info){name, stored.offset, stored.size, stored.kind};
    }
    return true;
}

static bool read_pointers(const struct tables *tables, struct span initial, uint64_t *pointers)
{
    for (size_t i = 0; span_read(tables->pointers, i * sizeof *pointers, &pointers[i]); i++)
        if (!span_holds(initial, pointers[i], sizeof(uint64_t)))
            return false;
    return true;
}

static bool read_order(const struct tables *tables, size_t kernel_count, uint32_t *by_name)
{
    for (size_t i = 0; span_read(tables->by_name, i * sizeof *by_name, &by_name[i]); i++)
        if (by_name[i] >= kernel_count)
            return false;
    return true;
}

static const char *read_tables(struct code_object *object, const struct manifest_header *header,
                               const struct tables *tables)
{
    /* One allocation holds all arrays, the most aligned first. */
    struct kernel_info *kernels =
        malloc(1 + header->param_count * sizeof(struct kernel_param) +
               header->variable_count * sizeof(struct variable_info) + tables->pointers.size +
               header->kernel_count * (sizeof *kernels + sizeof(struct kernel_usage)) +
               tables->by_name.size);
    if (!kernels)
        return "out of memory";
    struct kernel_param *params = (void *)(kernels + header->kernel_count);
    struct variable_info *variables = (void *)(params + header->param_count);
    uint64_t *pointers = (void *)(variables + header->variable_count);
    struct kernel_usage *usage = (void *)(pointers + header->pointer_count);
    uint32_t *by_name = (void *)(usage + header->kernel_count);

    struct data_block *data = &object->module.data;
    if (!read_kernels(tables, kernels, usage, params) ||
        !read_variables(tables, data->size, variables) ||
        !read_pointers(tables, data->initial, pointers) ||
        !read_order(tables, header->kernel_count, by_name)) {
        free(kernels);
        return DAMAGED;
    }
    object->module.kernels = object->memory = kernels;
    object->usage = usage;
    object->by_name = by_name;
    data->variables = variables;
    data->pointers = pointers;
    return NULL;
}

static const char *read_manifest(struct code_object *object, struct span manifest)
{
    struct manifest_header header;
    if (span_read(manifest, 0, &header.version) && header.version > MANIFEST_VERSION)
        return "the code object is from a later release of ptx2gcn; upgrade, or compile it again";
    if (!span_read(manifest, 0, &header) ||
        header.checksum != manifest_checksum(object->image, manifest.data - object->image.data))
        return "the code object is damaged: its checksum does not match";

    object->has_data = header.has_data;
    object->imports_offset = header.imports_offset;
    object->relocation_offset = header.relocation_offset;
    object->module = (struct module_info){
        .sm = header.sm,
        .isa_version = header.isa_version,
        .kernel_count = header.kernel_count,
        .data = {.size = header.data_size,
                 .alignment = header.data_alignment,
                 .initial = span_slice(object->image, header.initial_offset, header.initial_size),
                 .variable_count = header.variable_count,
                 .pointer_count = header.pointer_count},
    };
    struct tables tables;
    if (!object->module.data.initial.data || header.initial_size > header.data_size ||
        !span_holds(object->image, header.imports_offset, sizeof(struct imports)) ||
        !span_holds(object->image, header.relocation_offset, sizeof(Elf64_Rela)) ||
        !find_tables(manifest, &header, &tables))
        return DAMAGED;
    return read_tables(object, &header, &tables);
}

const char *code_object_open(struct code_object *object, struct span image)
{
    *object = (struct code_object){.image = image};
    struct elf_file elf;
    if (!elf_open(&elf, image))
        return elf_starts(image) ? "the code object is truncated" : "not a code object";
    if (elf.header.e_machine != EM_AMDGPU)
        return "not a code object for an AMD GPU";
    struct span manifest = elf_note(&elf, MANIFEST_OWNER, MANIFEST_NOTE_TYPE);
    if (!manifest.data)
        return "the code object has no manifest: it is damaged, or ptx2gcn did not make it";
    object->target = target_from_elf_flags(elf.header.e_flags);
    if (!object->target)
        return "the code object is for a GPU that this release does not know";
    return read_manifest(object, manifest);
}

void code_object_close(struct code_object *object)
{
    free(object->memory);
    *object = (struct code_object){0};
}

ptrdiff_t code_object_find(const struct code_object *object, const char *name)
{
    for (size_t low = 0, high = object->module.kernel_count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(name, object->module.kernels[object->by_name[middle]].name);
        if (order == 0)
            return object->by_name[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

void code_object_instantiate(const struct code_object *object, const struct target *device,
                             const struct imports *imports, uint8_t *copy)
{
    memcpy(copy, object->image.data, object->image.size);
    memcpy(copy + object->imports_offset, imports, sizeof *imports);
    if (object->has_data && imports->data) {
        /* AMD's loader refuses R_AMDGPU_NONE, so the relocation moves to a spare word instead. */
        Elf64_Rela relocation;
        memcpy(&relocation, copy + object->relocation_offset, sizeof relocation);
        relocation.r_offset += sizeof *imports;
        memcpy(copy + object->relocation_offset, &relocation, sizeof relocation);
    }
    if (target_fit(object->target, device) == FIT_GENERIC) {
        copy[EI_ABIVERSION] = ELF_ABI_V5;
        memcpy(copy + offsetof(Elf64_Ehdr, e_flags), &device->elf_flags, sizeof device->elf_flags);
    }
}
