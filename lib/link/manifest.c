/* Writes the manifest that format/code_object.c reads. */
#include "format/manifest.h"
#include "link/image.h"

struct listed_kernel {
    const struct kernel_info *info;
    const struct linked_kernel *linked;
    uint32_t position;
};

struct writer {
    struct manifest_header header;
    struct buffer tables, strings;
    VEC(struct listed_kernel) kernels;
};

static uint32_t add_string(struct writer *writer, const char *text)
{
    uint32_t offset = writer->strings.size;
    buffer_append(&writer->strings, text, strlen(text) + 1);
    return offset;
}

static void add_kernels(struct writer *writer)
{
    vec_each (kernel, &writer->kernels) {
        const struct kernel_info *info = kernel->info;
        struct manifest_kernel stored = {.name = add_string(writer, info->name),
                                         .param_count = info->param_count,
                                         .param_bytes = info->param_bytes,
                                         .max_threads = info->max_threads,
                                         .usage = kernel->linked->usage};
        if (kernel->linked->max_threads && kernel->linked->max_threads < stored.max_threads)
            stored.max_threads = kernel->linked->max_threads;
        memcpy(stored.required_block, info->required_block, sizeof stored.required_block);
        buffer_append(&writer->tables, &stored, sizeof stored);
    }
    vec_each (kernel, &writer->kernels) {
        for (size_t i = 0; i < kernel->info->param_count; i++) {
            const struct kernel_param *param = &kernel->info->params[i];
            struct manifest_param stored = {param->offset, param->size,
                                            add_string(writer, param->type)};
            buffer_append(&writer->tables, &stored, sizeof stored);
        }
        writer->header.param_count += kernel->info->param_count;
    }
    writer->header.kernel_count = writer->kernels.count;
}

static void add_data(struct writer *writer, const struct data_block *data)
{
    for (size_t i = 0; i < data->variable_count; i++) {
        const struct variable_info *variable = &data->variables[i];
        struct manifest_variable stored = {variable->offset, variable->size,
                                           add_string(writer, variable->name), variable->kind};
        buffer_append(&writer->tables, &stored, sizeof stored);
    }
    buffer_append(&writer->tables, data->pointers, data->pointer_count * sizeof *data->pointers);
    writer->header.initial_size = data->initial.size;
    writer->header.variable_count = data->variable_count;
    writer->header.pointer_count = data->pointer_count;
}

static int by_name(const void *a, const void *b)
{
    const struct listed_kernel *x = a, *y = b;
    return strcmp(x->info->name, y->info->name);
}

static void add_order(struct writer *writer)
{
    if (writer->kernels.count)
        qsort(writer->kernels.items, writer->kernels.count, sizeof(struct listed_kernel), by_name);
    vec_each (kernel, &writer->kernels)
        buffer_append(&writer->tables, &kernel->position, sizeof kernel->position);
}

struct place manifest_add(struct image *image, const struct link_job *job,
                          const struct linked_kernel *linked)
{
    const struct module_info *module = job->module;
    struct writer writer = {.header = {.version = MANIFEST_VERSION,
                                       .has_data = job->with_data,
                                       .data_size = module->data.size,
                                       .data_alignment = module->data.alignment,
                                       .sm = module->sm,
                                       .isa_version = module->isa_version}};
    for (size_t i = 0; i < module->kernel_count; i++)
        if (job->with_data || linked[i].usage.compiled)
            vec_push(&writer.kernels,
                     (struct listed_kernel){&module->kernels[i], &linked[i], writer.kernels.count});

    buffer_extend(&writer.tables, sizeof writer.header);
    add_string(&writer, "");
    add_kernels(&writer);
    if (job->with_data)
        add_data(&writer, &module->data);
    add_order(&writer);
    buffer_append(&writer.tables, writer.strings.data, writer.strings.size);
    writer.header.string_bytes = writer.strings.size;
    memcpy(writer.tables.data, &writer.header, sizeof writer.header);

    struct place place =
        image_note(image, MANIFEST_OWNER, MANIFEST_NOTE_TYPE, buffer_span(&writer.tables));
    buffer_free(&writer.tables);
    buffer_free(&writer.strings);
    free(writer.kernels.items);
    return place;
}

void manifest_seal(const struct image *image, struct place manifest, struct place block,
                   struct buffer *file)
{
    uint64_t offset = image_file_offset(image, manifest);
    struct manifest_header header;
    memcpy(&header, file->data + offset, sizeof header);
    header.imports_offset = image_file_offset(image, IMPORTS_PLACE);
    header.initial_offset = image_file_offset(image, block);
    header.relocation_offset = image->sections[SECTION_RELA].offset;
    memcpy(file->data + offset, &header, sizeof header);
    header.checksum = manifest_checksum(buffer_span(file), offset);
    memcpy(file->data + offset, &header, sizeof header);
}
