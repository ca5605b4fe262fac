#include "driver/emit.h"

#include "driver/ir_merge.h"
#include "format/fatbin.h"
#include "os/folder.h"
#include "os/output.h"
#include "os/process.h"

#include <string.h>

/* Memory or a file. */
struct sink {
    struct buffer *memory;
    struct os_output file;
    const char *path;
    struct diag *diag;
};

static bool sink_check(struct sink *sink, bool succeeded)
{
    if (!succeeded)
        diag_error(sink->diag, sink->path, "cannot write: %s", os_error());
    return succeeded;
}

static bool sink_open(struct sink *sink, const char *path, struct diag *diag)
{
    *sink = (struct sink){.path = path, .diag = diag};
    return sink_check(sink, os_output_open(&sink->file, path));
}

static bool sink_write(void *context, const void *data, size_t size)
{
    struct sink *sink = context;
    if (!sink->memory)
        return sink_check(sink, os_write(sink->file.handle, data, size));
    buffer_append(sink->memory, data, size);
    return true;
}

static bool sink_close(struct sink *sink, bool complete)
{
    bool kept = os_output_close(&sink->file, complete);
    return complete && sink_check(sink, kept);
}

static bool write_bundle(const struct product *product, size_t number, struct sink *sink)
{
    const struct product_module *module = &product->modules[number];
    struct fatbin_module bundle = {.name = os_file_name(module->name)};
    struct buffer objects[TARGET_COUNT] = {0};
    bool written = true;
    for (size_t i = 0; written && i < product->targets->count; i++) {
        written = product_link(product, module, i, &objects[i]);
        bundle.entries[bundle.entry_count++] =
            (struct fatbin_entry){product->targets->items[i], buffer_span(&objects[i])};
    }
    written = written &&
              fatbin_write(&bundle, number, number + 1 == product->module_count, sink_write, sink);
    for (size_t i = 0; i < bundle.entry_count; i++)
        buffer_free(&objects[i]);
    return written;
}

static size_t object_count(const struct product *product)
{
    return product->module_count * product->targets->count;
}

/* `object` counts through modules, then targets. */
static bool make_object(const struct product *product, enum ptx2gcn_emit form, size_t object,
                        struct buffer *out)
{
    const struct product_module *module = &product->modules[object / product->targets->count];
    size_t target = object % product->targets->count;
    if (form == PTX2GCN_EMIT_HSACO)
        return product_link(product, module, target, out);

    if (object_count(product) > 1)
        buffer_printf(out, "; module %zu for %s\n", object / product->targets->count,
                      product->targets->items[target]->name);
    struct span *texts = xcalloc(module->kernel_count, sizeof *texts);
    for (size_t i = 0; i < module->kernel_count; i++)
        texts[i] = product_result(product, module, i, target);
    bool made = true;
    if (form == PTX2GCN_EMIT_LLVM && module->kernel_count > 1)
        made = ir_merge(texts, module->kernel_count, module->name, out, product->diag);
    else
        for (size_t i = 0; i < module->kernel_count; i++)
            buffer_append(out, texts[i].data, texts[i].size);
    free(texts);
    os_map_evict(product->spool.mapping);
    return made;
}

static bool write_object(const struct product *product, enum ptx2gcn_emit form, size_t object,
                         struct sink *sink)
{
    struct buffer bytes = {0};
    bool written =
        make_object(product, form, object, &bytes) && sink_write(sink, bytes.data, bytes.size);
    buffer_free(&bytes);
    return written;
}

static bool write_all(const struct product *product, enum ptx2gcn_emit form, struct sink *sink)
{
    bool bundles = form == PTX2GCN_EMIT_FATBIN, written = true;
    size_t count = bundles ? product->module_count : object_count(product);
    for (size_t i = 0; written && i < count; i++)
        written = bundles ? write_bundle(product, i, sink) : write_object(product, form, i, sink);
    return written;
}

static char *object_path(const struct product *product, const char *path, size_t object,
                         struct arena *arena)
{
    const char *name = os_file_name(path), *suffix = strrchr(name, '.');
    if (!suffix || suffix == name)
        suffix = name + strlen(name);
    struct buffer result = {0};
    buffer_append(&result, path, suffix - path);
    if (product->module_count > 1)
        buffer_printf(&result, ".%zu", object / product->targets->count);
    if (product->targets->count > 1)
        buffer_printf(&result, ".%s",
                      product->targets->items[object % product->targets->count]->name);
    buffer_printf(&result, "%s", suffix);
    char *kept = arena_string(arena, (char *)result.data, result.size);
    buffer_free(&result);
    return kept;
}

/* No file is put in place until all are written. */
static bool write_separately(const struct product *product, const char *path)
{
    size_t count = object_count(product), opened = 0;
    struct sink *sinks = xcalloc(count, sizeof *sinks);
    struct arena paths = {0};
    os_allow_handles(count);
    bool written = true;
    for (size_t i = 0; written && i < count; i++) {
        written = sink_open(&sinks[i], object_path(product, path, i, &paths), product->diag);
        opened += written;
        written = written && write_object(product, PTX2GCN_EMIT_HSACO, i, &sinks[i]);
    }
    for (size_t i = 0; i < opened; i++)
        written = sink_close(&sinks[i], written);
    arena_free(&paths);
    free(sinks);
    return written;
}

static bool is_several_files(const struct product *product, enum ptx2gcn_emit form)
{
    return form == PTX2GCN_EMIT_HSACO && object_count(product) > 1;
}

static bool refuse_several(const struct product *product)
{
    diag_error(product->diag, "ptx2gcn",
               "%zu code objects (one per module and target) need a file each; name an output "
               "file, or choose one target",
               object_count(product));
    return false;
}

bool emit_to_file(const struct product *product, enum ptx2gcn_emit form, const char *path)
{
    if (is_several_files(product, form))
        return os_is_stream(path) ? refuse_several(product) : write_separately(product, path);
    struct sink sink;
    return sink_open(&sink, path, product->diag) &&
           sink_close(&sink, write_all(product, form, &sink));
}

bool emit_to_memory(const struct product *product, enum ptx2gcn_emit form, struct buffer *out)
{
    if (is_several_files(product, form))
        return refuse_several(product);
    return write_all(product, form, &(struct sink){.memory = out});
}
