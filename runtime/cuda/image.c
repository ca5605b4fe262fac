#include "cuda/image.h"

#include "os/file.h"
#include "scan/stored.h"

#include <stdio.h>
#include <string.h>

/* Applications may keep a list in their own caches. After this header, each part is a 64-bit size
 * and that many bytes, a multiple of 8 and ending in a NUL. */
struct list_header {
    char magic[24];
    uint64_t size;
};

static const char LIST_MAGIC[] = "\x7fptx2gcn PTX list 1";

/* What nvcc passes to __cudaRegisterFatBinary. */
struct wrapper {
    char magic[4];
    uint32_t version;
    const void *data;
    const void *const *linked; /* version 2, from a device link: its inputs, then NULL */
};

/* Comparing as strings never reads past the end of a short text. */
static bool starts_with(const void *address, const char *magic)
{
    return !strncmp(address, magic, strlen(magic));
}

static const struct wrapper *as_wrapper(const void *address)
{
    return starts_with(address, "\xb1\x43\x62\x46") ? address : NULL;
}

static void read_list(const uint8_t *list, struct image *image)
{
    uint64_t end, size;
    memcpy(&end, list + offsetof(struct list_header, size), sizeof end);
    for (size_t at = sizeof(struct list_header); at < end; at += sizeof size + size) {
        memcpy(&size, list + at, sizeof size);
        vec_push(&image->parts, list + at + sizeof size);
    }
}

struct image image_read(const void *address)
{
    const struct wrapper *wrapper = as_wrapper(address);
    struct image image = {.ours = fatbin_at(wrapper ? wrapper->data : address)};
    if (image.ours.size)
        return image;
    if (wrapper && wrapper->version == 2 && wrapper->linked && *wrapper->linked)
        for (const void *const *part = wrapper->linked; *part; part++)
            vec_push(&image.parts, *part);
    else if (starts_with(address, LIST_MAGIC))
        read_list(address, &image);
    else
        vec_push(&image.parts, address);
    return image;
}

static const char *find_damage(struct span file)
{
    struct nv_container container;
    struct fatbin_module module;
    struct fatbin_reader reader = {.file = file};
    if (!file.size || as_wrapper(file.data))
        return "is neither PTX nor a fat binary";
    if (nv_container_starts(file))
        return nv_container_read(file, &container);
    while (fatbin_starts(file) && fatbin_next(&reader, &module))
        ;
    return reader.error;
}

int image_read_file(const char *path, struct buffer *file)
{
    if (!path)
        return CUDA_ERROR_INVALID_VALUE;
    if (!os_read_file(path, SIZE_MAX / 2, file))
        return CUDA_ERROR_FILE_NOT_FOUND;
    const char *damage = find_damage(buffer_span(file));
    return damage ? explain(error_set(CUDA_ERROR_INVALID_IMAGE, "%s: %s", path, damage)) : 0;
}

void image_append(struct buffer *list, const void *part, size_t size)
{
    if (!list->size)
        memcpy(buffer_extend(list, sizeof(struct list_header)), LIST_MAGIC, sizeof LIST_MAGIC);
    uint64_t padded = align_up(size + 1, 8);
    buffer_append(list, &padded, sizeof padded);
    buffer_append(list, part, size);
    buffer_extend(list, padded - size);
    ((struct list_header *)list->data)->size = list->size;
}

void *image_copy(const void *address)
{
    struct image image = image_read(address);
    struct buffer copy = {0};
    buffer_append(&copy, image.ours.data, image.ours.size);
    vec_each (part, &image.parts) {
        struct span container = nv_container_at(*part);
        image_append(&copy, container.size ? container.data : *part,
                     container.size ? container.size : strlen(*part));
    }
    free((void *)image.parts.items);
    return copy.data;
}

static unsigned compiled_architecture(struct span file)
{
    struct fatbin_reader reader = {.file = file};
    struct fatbin_module module;
    struct code_object object;
    if (!fatbin_next(&reader, &module) || !module.entry_count ||
        code_object_open(&object, module.entries[0].image))
        return 0;
    unsigned sm = object.module.sm;
    code_object_close(&object);
    return sm;
}

unsigned image_architecture(const void *address)
{
    struct image image = image_read(address);
    if (image.ours.size)
        return compiled_architecture(image.ours);
    struct nv_container container;
    struct span bytes = nv_container_at(image.parts.items[0]);
    free((void *)image.parts.items);
    return bytes.size && !nv_container_read(bytes, &container) && container.ptx.bytes.data
               ? container.ptx.sm
               : 0;
}

int store_error(enum store_result result)
{
    switch (result) {
    case STORE_OK: return 0;
    case STORE_BAD_IMAGE: return CUDA_ERROR_INVALID_IMAGE;
    case STORE_NO_PTX: return CUDA_ERROR_NO_BINARY_FOR_GPU;
    case STORE_NOT_COMPILED: return CUDA_ERROR_JIT_COMPILATION_DISABLED;
    default: return CUDA_ERROR_INVALID_PTX;
    }
}

int image_open(const struct image *image, bool copy, struct diag *diag, struct store_module **store)
{
    vec_each (part, &image->parts)
        if (starts_with(*part, "\177ELF")) {
            diag_error(
                diag, "ptx2gcn",
                "the program loads NVIDIA machine code (a cubin), which cannot run on an AMD GPU. "
                "Only PTX can be translated, so compilers that make machine code at run time, "
                "as Triton's and CuPy's do, are not supported");
            return CUDA_ERROR_NO_BINARY_FOR_GPU;
        }
    const void *first = image->parts.items[0];
    enum store_result result =
        store_module_open(image->parts.items, image->parts.count, copy, diag, store);
    bool foreign =
        result == STORE_BAD_PTX && !nv_container_at(first).size && !strstr(first, ".version");
    return foreign ? CUDA_ERROR_INVALID_IMAGE : store_error(result);
}

static void **option_value(struct jit_options options, int key)
{
    for (unsigned i = 0; options.keys && options.values && i < options.count; i++)
        if (options.keys[i] == key)
            return &options.values[i];
    return NULL;
}

/* The option for a log's size follows the one for its buffer, and returns the length. */
static void write_log(struct jit_options options, int key, const char *text)
{
    void **buffer = option_value(options, key), **size = option_value(options, key + 1);
    if (!buffer || !*buffer || !size || !(unsigned)(uintptr_t)*size)
        return;
    snprintf(*buffer, (unsigned)(uintptr_t)*size, "%s", text);
    *size = (void *)strlen(*buffer);
}

void jit_report(struct jit_options options, struct diag *diag)
{
    const char *errors = diag->text.size ? (const char *)diag->text.data : "";
    write_log(options, CU_JIT_INFO_LOG_BUFFER, "");
    write_log(options, CU_JIT_ERROR_LOG_BUFFER, errors);
    fputs(errors, stderr);
    buffer_free(&diag->text);
}
