#include "link/image.h"

enum { DESCRIPTOR_SIZE = 64, DESCRIPTOR_ENTRY_FIELD = 16 };

struct ranked {
    const void *key;
    size_t position;
};

static int by_address(const void *a, const void *b)
{
    uintptr_t x = (uintptr_t)((const struct ranked *)a)->key;
    uintptr_t y = (uintptr_t)((const struct ranked *)b)->key;
    return (x > y) - (x < y);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct ranked *)a)->key, ((const struct ranked *)b)->key);
}

/* For each position, the first that has an equal key. Frees `keys`; the caller frees the result. */
static size_t *find_firsts(struct ranked *keys, size_t count,
                           int (*compare)(const void *, const void *))
{
    size_t *firsts = xcalloc(count, sizeof *firsts);
    qsort(keys, count, sizeof *keys, compare);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t first = SIZE_MAX;
        for (; end < count && compare(&keys[start], &keys[end]) == 0; end++)
            if (keys[end].position < first)
                first = keys[end].position;
        for (size_t i = start; i < end; i++)
            firsts[keys[i].position] = first;
    }
    free(keys);
    return firsts;
}

/* Where a variable's symbol points: to .bss once past the initial bytes. */
static struct place place_in_block(const struct data_block *data, struct place block,
                                   uint64_t offset)
{
    if (offset < data->initial.size)
        return (struct place){SECTION_DATA, block.offset + offset};
    return (struct place){SECTION_BSS, offset - data->initial.size};
}

/* Modules linked into one may each have a private variable of some name, and AMD's loader refuses
 * a name that is defined twice: only the first is global. */
static void add_variables(struct image *image, const struct module_info *module, struct place block)
{
    const struct data_block *data = &module->data;
    size_t count = data->variable_count;
    struct ranked *names = xcalloc(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = (struct ranked){data->variables[i].name, i};
    size_t *firsts = find_firsts(names, count, by_text);
    for (size_t i = 0; i < count; i++) {
        const struct variable_info *variable = &data->variables[i];
        struct symbol symbol = {0, STT_OBJECT, place_in_block(data, block, variable->offset),
                                variable->size};
        if (firsts[i] == i)
            image_global(image, variable->name, "", symbol);
        else
            image_local(image, variable->name, symbol);
    }
    free(firsts);
}

/* Comes before any kernel, so that the relocation of imports.data is the first. */
static struct place add_data_block(struct image *image, const struct module_info *module)
{
    const struct data_block *data = &module->data;
    struct place block = image_append(image, SECTION_DATA, data->initial, data->alignment);
    /* At least one spare byte keeps the address of an empty variable inside the segment. */
    image->sections[SECTION_BSS].zeros = align_up(data->size + 1, 8) - data->initial.size;

    vec_push(&image->fixups, (struct fixup){RELOC_ABS64, IMPORTS_PLACE, block});
    for (size_t i = 0; i < data->pointer_count; i++) {
        uint64_t offset = 0;
        span_read(data->initial, data->pointers[i], &offset);
        vec_push(&image->fixups, (struct fixup){RELOC_ABS64,
                                                {SECTION_DATA, block.offset + data->pointers[i]},
                                                {SECTION_DATA, block.offset + offset}});
    }
    image_global(image, DATA_SYMBOL, "",
                 (struct symbol){0, STT_OBJECT, place_in_block(data, block, 0), data->size});
    add_variables(image, module, block);
    return block;
}

/* Kernels that share code get a descriptor each, by which tools tell their launches apart. */
static struct placed_object share_code(struct image *image, struct placed_object placed)
{
    uint8_t descriptor[DESCRIPTOR_SIZE];
    memcpy(descriptor, image_bytes(image, placed.descriptor), sizeof descriptor);
    placed.descriptor = image_append(image, SECTION_RODATA,
                                     (struct span){descriptor, sizeof descriptor}, DESCRIPTOR_SIZE);
    struct fixup entry = {RELOC_REL64, placed.descriptor, placed.code};
    entry.at.offset += DESCRIPTOR_ENTRY_FIELD;
    entry.to.offset += DESCRIPTOR_ENTRY_FIELD; /* the field counts from the descriptor's start */
    vec_push(&image->fixups, entry);
    return placed;
}

static size_t *find_shared_code(const struct link_job *job)
{
    struct ranked *objects = xcalloc(job->kernel_count, sizeof *objects);
    for (size_t i = 0; i < job->kernel_count; i++)
        objects[i] = (struct ranked){job->kernels[i].object.data, i};
    return find_firsts(objects, job->kernel_count, by_address);
}

static const char *name_kernel(struct image *image, const struct placed_object *placed,
                               const char *name, struct buffer *note, struct linked_kernel *linked)
{
    image_global(image, name, "", (struct symbol){0, STT_FUNC, placed->code, placed->code_size});
    image_global(image, name, ".kd",
                 (struct symbol){0, STT_OBJECT, placed->descriptor, DESCRIPTOR_SIZE});
    linked->usage.code_bytes = placed->code_size;
    return metadata_add(note, placed->metadata, name, linked) ? NULL : "its object has no metadata";
}

static bool add_kernels(struct image *image, const struct link_job *job,
                        struct linked_kernel *linked, struct diag *diag)
{
    size_t *firsts = find_shared_code(job);
    struct placed_object *placed = xcalloc(job->kernel_count, sizeof *placed);
    struct buffer note = {0};
    metadata_begin(&note, job->kernel_count);
    const char *error = NULL;
    for (size_t i = 0; i < job->kernel_count && !error; i++) {
        const struct link_kernel *kernel = &job->kernels[i];
        const char *name = job->module->kernels[kernel->index].name;
        linked[kernel->index].usage = (struct kernel_usage){.compiled = 1, .needs = kernel->needs};
        if (firsts[i] == i)
            error = object_place(image, kernel->object, &placed[i]);
        else
            placed[i] = share_code(image, placed[firsts[i]]);
        if (!error)
            error = name_kernel(image, &placed[i], name, &note, &linked[kernel->index]);
        if (error)
            diag_error(diag, job->name, "cannot link kernel '%s' for %s: %s", name,
                       job->target->name, error);
    }
    metadata_end(&note, job->target);
    image_note(image, METADATA_OWNER, METADATA_NOTE_TYPE, buffer_span(&note));
    buffer_free(&note);
    free(placed);
    free(firsts);
    return !error;
}

bool link_code_object(const struct link_job *job, struct buffer *out, struct diag *diag)
{
    if (job->module->data.alignment > PAGE_BYTES) {
        diag_error(diag, job->name, "AMD's loader cannot align a variable to more than %d bytes",
                   PAGE_BYTES);
        return false;
    }
    struct image image;
    image_init(&image, job->target);
    struct linked_kernel *linked = xcalloc(job->module->kernel_count, sizeof *linked);
    struct place block = job->with_data ? add_data_block(&image, job->module) : IMPORTS_PLACE;
    bool ok = add_kernels(&image, job, linked, diag);
    if (ok) {
        struct place manifest = manifest_add(&image, job, linked);
        image_lay_out(&image);
        image_write(&image, out);
        manifest_seal(&image, manifest, block, out);
    }
    free(linked);
    image_free(&image);
    return ok;
}
