#include "driver/inputs.h"

#include "os/output.h"

#include <errno.h>
#include <string.h>

#define MAX_STREAM_BYTES SCAN_MAX_PTX_BYTES

/* A process may hold only about 65,000 mappings, and a folder more files than that. */
enum { MIN_MAPPED_BYTES = 1 << 16 };

enum { MAX_HELD_BYTES = 16 << 20 }; /* of a stream */

const char *input_name(const char *path)
{
    return strcmp(path, "-") ? path : "<stdin>";
}

/* A long stream goes to a scratch file, so that one past the limit is refused in little memory. */
static bool read_stream(struct input_file *file, os_handle stream)
{
    bool complete = os_read_rest(stream, MAX_HELD_BYTES, &file->memory);
    file->bytes = buffer_span(&file->memory);
    if (complete || errno != EFBIG)
        return complete;
    os_handle scratch = os_scratch_file(NULL);
    bool sound = scratch != OS_NO_HANDLE;
    for (uint64_t total = 0; sound && file->memory.size;) {
        total += file->memory.size;
        errno = EFBIG;
        sound =
            total <= MAX_STREAM_BYTES && os_write(scratch, file->memory.data, file->memory.size);
        file->memory.size = 0;
        sound = sound && (os_read_rest(stream, MAX_HELD_BYTES, &file->memory) || errno == EFBIG);
    }
    buffer_free(&file->memory);
    sound = sound && os_map_handle(scratch, &file->bytes);
    os_close(scratch);
    return sound;
}

static void report_unread(const char *name, uint64_t size, struct diag *diag)
{
    unsigned limit = SCAN_MAX_PTX_BYTES >> 20;
    if (errno == EFBIG)
        diag_error(diag, name, "over the limit of %u MiB for a pipe; name a file instead", limit);
    else if (errno == ENOMEM && size > SCAN_MAX_PTX_BYTES)
        diag_error(diag, name,
                   "not enough memory to read it; as PTX it is over the limit of %u MiB", limit);
    else
        diag_error(diag, name, "%s%s", os_error(),
                   errno == EISDIR ? "; `ptx2gcn precompile` takes folders" : "");
}

bool input_open(struct input_file *file, const char *path, struct diag *diag)
{
    *file = (struct input_file){0};
    struct os_status status = {0};
    bool read;
    if (!strcmp(path, "-")) {
        read = read_stream(file, OS_STDIN);
    } else if (os_status(path, &status) && status.size >= MIN_MAPPED_BYTES) {
        read = os_map(path, &file->bytes);
    } else {
        os_handle stream = os_open(path);
        read = stream != OS_NO_HANDLE && read_stream(file, stream);
        os_close(stream);
    }
    if (!read) {
        report_unread(input_name(path), status.size, diag);
        buffer_free(&file->memory);
    }
    return read;
}

void input_close(struct input_file *file)
{
    if (!file->memory.data)
        os_unmap(file->bytes);
    buffer_free(&file->memory);
}

void inputs_add_source(struct inputs *inputs, struct module_source source)
{
    vec_push(&inputs->modules,
             (struct module){source.parts.items[0].name, source, .scope = inputs->modules.count});
}

void inputs_add(struct inputs *inputs, struct input_file *file, struct scan *scan, const char *name,
                size_t scope)
{
    struct span mapping = file->memory.data ? (struct span){0} : file->bytes;
    vec_each (found, &scan->modules) {
        char *label = scan_module_name(scan, found, name);
        struct module_source source = {0};
        source_add(&source,
                   source_part(found->ptx, arena_string(&inputs->names, label, strlen(label))));
        vec_push(&inputs->modules, (struct module){source.parts.items[0].name, source, mapping,
                                                   scope, found->relocatable});
        os_map_evict(mapping);
        free(label);
    }
    if (scan->modules.count)
        vec_push(&inputs->files, *file);
    else
        input_close(file);
    scan_free(scan);
}

void inputs_free(struct inputs *inputs)
{
    vec_each (module, &inputs->modules)
        free(module->source.parts.items);
    vec_each (file, &inputs->files)
        input_close(file);
    free(inputs->modules.items);
    free(inputs->files.items);
    arena_free(&inputs->names);
}

uint64_t module_size(const struct module *module)
{
    uint64_t size = 0;
    vec_each (part, &module->source.parts)
        size +=
            part->ptx.plain_size < SCAN_MAX_PTX_BYTES ? part->ptx.plain_size : SCAN_MAX_PTX_BYTES;
    return size;
}
