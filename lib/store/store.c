#include "store/store.h"

#include "format/code_object.h"
#include "os/folder.h"
#include "os/library.h"
#include "os/process.h"
#include "store/entry.h"
#include "store/record.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define COMPILER_FROM_LIBRARY "../../../bin/ptx2gcn"

/* From this size on, stored PTX is read from the store's copy instead of being copied again. */
enum { LARGE_SOURCE = 1 << 20 };

enum { SHOWN_NAME = 100 }; /* mangled names run to thousands of characters */

struct store_module {
    char *store;
    char *name;
    bool in_file;
    struct module_source source;
    struct key key;
    struct span mapping; /* of the store's copy; this or `copy` may hold the source */
    struct buffer copy, index_image;
    struct code_object index;
};

static bool may_compile(void)
{
    const char *refused = getenv(NO_COMPILE_VARIABLE);
    return !refused || !*refused || !strcmp(refused, "0");
}

static void refuse(const struct store_module *module, const char *what, enum entry_state state,
                   const char *target, struct diag *diag)
{
    diag_error(diag, module->name,
               "%s is %s the kernel store %s, and --no-compile forbids compiling it; run "
               "`ptx2gcn precompile -t %s` on %s",
               what, state == ENTRY_DAMAGED ? "damaged in" : "not in", module->store, target,
               module->in_file ? "that file" : "its PTX, or run once without --no-compile");
}

static char *compiler_path(void)
{
    static const char here = 0;
    const char *library = os_library_path(&here);
    char *real = library ? os_real_path(library) : NULL;
    char *folder = os_parent_folder(real ? real : ".");
    char *path = xformat("%s/" COMPILER_FROM_LIBRARY, folder);
    free(folder);
    free(real);
    return path;
}

static void keep(const char *store, const struct entry_name *name, struct span contents)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (!entry_write(store, name, contents) && !atomic_flag_test_and_set(&warned))
        fprintf(stderr,
                "ptx2gcn: warning: cannot write to the kernel store %s (%s), so the next run will "
                "compile again; set " STORE_VARIABLE " to another folder\n",
                store, os_error());
}

static enum store_result report_failure(const struct store_module *module, const char *compiler,
                                        struct span errors, struct diag *diag)
{
    if (errors.size) {
        buffer_append(&diag->text, errors.data, errors.size);
        diag->errors++;
        return STORE_BAD_PTX;
    }
    diag_error(diag, module->name,
               "%s gave no usable answer: it was killed, or is from another release than this "
               "library",
               compiler);
    return STORE_NOT_COMPILED;
}

static bool is_large(const struct module_source *source)
{
    size_t size = 0;
    vec_each (part, &source->parts) {
        if (part->ptx.plain_size > SCAN_MAX_PTX_BYTES) /* not worth keeping: it will be refused */
            return false;
        size += part->ptx.bytes.size;
    }
    return size >= LARGE_SOURCE;
}

/* What the compiler is asked for. Without `target`: the index. */
struct request {
    struct entry_name name;
    const char *target;
    size_t kernel;
};

/* The compiler reads the source from `path`, or else from us. */
static enum store_result ask_compiler(const struct store_module *module,
                                      const struct request *request, const char *path,
                                      struct diag *diag, struct buffer *out)
{
    char *compiler = compiler_path(), number[24];
    snprintf(number, sizeof number, "%zu", request->kernel);
    const char *argv[] = {
        compiler, STORE_MISS_COMMAND, module->name, path ? path : "-", request->target, number,
        NULL};
    struct buffer reply = {0}, errors = {0};
    size_t pieces = 0;
    struct span *input = path ? NULL : source_pack(&module->source, &pieces);

    enum store_result result = STORE_OK;
    bool started = os_run_filter((char *const *)argv, input, pieces, &reply, &errors);
    struct span entry = buffer_span(&reply);
    if (!started) {
        diag_error(diag, module->name, "cannot start %s: %s", compiler, os_error());
        result = STORE_NOT_COMPILED;
    } else if (entry_unseal(&request->name, &entry)) {
        buffer_append(out, entry.data, entry.size);
        keep(module->store, &request->name, entry);
    } else {
        result = report_failure(module, compiler, buffer_span(&errors), diag);
    }
    free(input);
    buffer_free(&reply);
    buffer_free(&errors);
    free(compiler);
    return result;
}

/* Compiles an entry, keeps it and appends its contents to `out`. The entry's name comes from the
 * source that the compiler read, so a damaged copy cannot give an answer that we would take. */
static enum store_result compile(const struct store_module *module, const struct request *request,
                                 struct diag *diag, struct buffer *out)
{
    if (!is_large(&module->source) || !record_source(module->store, &module->source))
        return ask_compiler(module, request, NULL, diag, out);
    struct entry_name source = name_source(module->key);
    char *path = entry_path(module->store, &source);
    struct diag attempt = {0};
    enum store_result result = ask_compiler(module, request, path, &attempt, out);
    if (result && record_was_spoilt(module->store, &module->source))
        result = ask_compiler(module, request, NULL, diag, out);
    else
        diag_append(diag, &attempt);
    if (result && !request->target) /* `precompile --used` would fail on it too. */
        entry_remove(module->store, &source);
    buffer_free(&attempt.text);
    free(path);
    return result;
}

static enum store_result add_image(struct store_module *module, const void *image,
                                   struct diag *diag)
{
    struct span bytes = nv_container_at(image);
    struct nv_container container = {0};
    const char *problem = NULL;
    if (bytes.size)
        problem = nv_container_read(bytes, &container);
    else if (strncmp(image, "\177ELF", 4) != 0)
        container.ptx = stored_from_text((struct span){image, strlen(image)});

    if (problem || !container.ptx.bytes.data) {
        diag_error(diag, module->name, "%s", problem ? problem : NV_NO_PTX_MESSAGE);
        return problem ? STORE_BAD_IMAGE : STORE_NO_PTX;
    }
    source_add(&module->source, source_part(container.ptx, module->name));
    return STORE_OK;
}

static void copy_source(struct store_module *module)
{
    if (is_large(&module->source) && record_source(module->store, &module->source) &&
        record_adopt(module->store, &module->source, &module->mapping))
        return;
    vec_each (part, &module->source.parts)
        buffer_append(&module->copy, part->ptx.bytes.data, part->ptx.bytes.size);
    size_t offset = 0;
    vec_each (part, &module->source.parts) {
        part->ptx.bytes.data = module->copy.data + offset;
        offset += part->ptx.bytes.size;
    }
}

static enum store_result load_index(struct store_module *module, struct diag *diag)
{
    struct entry_name name = name_index(module->key);
    enum entry_state state = entry_read(module->store, &name, &module->index_image);
    if (state != ENTRY_SOUND && !may_compile()) {
        refuse(module, "a module", state, "native", diag);
        return STORE_NOT_COMPILED;
    }
    enum store_result result = STORE_OK;
    if (state != ENTRY_SOUND &&
        (result = compile(module, &(struct request){.name = name}, diag, &module->index_image)))
        return result;
    const char *problem = code_object_open(&module->index, buffer_span(&module->index_image));
    if (problem)
        diag_error(diag, module->name, "%s/%s: %s", module->store, name.text, problem);
    return problem ? STORE_NOT_COMPILED : STORE_OK;
}

static void free_module(struct store_module *module)
{
    buffer_free(&module->index_image);
    buffer_free(&module->copy);
    os_unmap(module->mapping);
    free(module->source.parts.items);
    free(module->name);
    free(module->store);
    free(module);
}

enum store_result store_module_open(const void *const *images, size_t count, bool copy,
                                    struct diag *diag, struct store_module **module)
{
    struct store_module *opened = xcalloc(1, sizeof *opened);
    const char *file = os_library_path(images[0]);
    opened->store = store_folder();
    opened->in_file = file;
    opened->name = xformat("<PTX in %s>", file ? file : "memory");

    enum store_result result = STORE_OK;
    for (size_t i = 0; i < count && !result; i++)
        result = add_image(opened, images[i], diag);
    if (!result) {
        opened->key = source_key(&opened->source);
        result = load_index(opened, diag);
    }
    if (result)
        free_module(opened);
    else if (copy)
        copy_source(opened);
    *module = result ? NULL : opened;
    return result;
}

void store_module_close(struct store_module *module)
{
    if (!module)
        return;
    code_object_close(&module->index);
    free_module(module);
}

const struct module_info *store_module_info(const struct store_module *module)
{
    return &module->index.module;
}

ptrdiff_t store_module_find(const struct store_module *module, const char *kernel)
{
    return code_object_find(&module->index, kernel);
}

static void record_use(const struct store_module *module, const char *kernel)
{
    struct entry_name use = name_use(module->key, kernel);
    if (entry_touch(module->store, &use) || entry_write(module->store, &use, (struct span){0}))
        record_source(module->store, &module->source);
}

static bool read_generic(const struct store_module *module, const char *kernel,
                         const struct target *target, struct buffer *object)
{
    if (!target->generic)
        return false;
    struct entry_name name = name_kernel(module->key, kernel, target_find(target->generic));
    return entry_read(module->store, &name, object) == ENTRY_SOUND;
}

enum store_result store_module_kernel(const struct store_module *module, size_t kernel,
                                      const struct target *target, struct diag *diag,
                                      struct buffer *object)
{
    const char *symbol = module->index.module.kernels[kernel].name;
    record_use(module, symbol);
    struct entry_name name = name_kernel(module->key, symbol, target);
    enum entry_state state = entry_read(module->store, &name, object);
    if (state == ENTRY_SOUND || read_generic(module, symbol, target, object))
        return STORE_OK;

    char *what = xformat("kernel %.*s%s for %s", SHOWN_NAME, symbol,
                         strlen(symbol) > SHOWN_NAME ? "..." : "", target->name);
    enum store_result result = STORE_NOT_COMPILED;
    if (may_compile()) {
        fprintf(stderr, "ptx2gcn: compiling %s (%s the kernel store)\n", what,
                state == ENTRY_DAMAGED ? "damaged in" : "not in");
        result = compile(module, &(struct request){name, target->name, kernel}, diag, object);
    } else {
        refuse(module, what, state, target->name, diag);
    }
    free(what);
    return result;
}
