#include "driver/inputs.h"

#include "os/file.h"

#include <errno.h>
#include <string.h>

#define MAX_STREAM_BYTES SCAN_MAX_PTX_BYTES

/* A process may hold only about 65,000 mappings, and a folder more files than that. */
enum { MIN_MAPPED_BYTES = 1 << 16 };

const char *input_name(const char *path)
{
    return strcmp(path, "-") ? path : "<stdin>";
}

bool input_open(struct input_file *file, const char *path, struct diag *diag)
{
    *file = (struct input_file){0};
    bool standard = !strcmp(path, "-");
    struct os_status status;
    if (!standard && os_status(path, &status) && status.size >= MIN_MAPPED_BYTES) {
        if (os_map(path, &file->bytes))
            return true;
    } else if (standard ? os_read_rest(OS_STDIN, MAX_STREAM_BYTES, &file->memory)
                        : os_read_file(path, MAX_STREAM_BYTES, &file->memory)) {
        file->bytes = buffer_span(&file->memory);
        return true;
    }
    if (errno == EFBIG)
        diag_error(diag, input_name(path),
                   "over the limit of %u MiB for a pipe; name a file instead",
                   (unsigned)(MAX_STREAM_BYTES >> 20));
    else
        diag_error(diag, input_name(path), "%s%s", os_error(),
                   errno == EISDIR ? "; `ptx2gcn precompile` takes folders" : "");
    buffer_free(&file->memory);
    return false;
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
