#include "driver/miss.h"

#include "driver/precompile.h"

#include <string.h>

struct miss {
    char *store;
    const struct target *target;
    size_t kernel;
    struct buffer object, *entry;
    struct diag *diag;
};

static bool needs_kernel(void *self, const struct work *work, size_t kernel,
                         const struct target *target)
{
    (void)work;
    (void)target;
    const struct miss *miss = self;
    return kernel == miss->kernel;
}

static bool has_result(void *self, struct key task)
{
    struct miss *miss = self;
    struct entry_name name = name_unit(task);
    return entry_read(miss->store, &name, &miss->object) == ENTRY_SOUND;
}

static bool keep_result(void *self, struct key task, struct span result)
{
    struct miss *miss = self;
    struct entry_name name = name_unit(task);
    entry_write(miss->store, &name, result); /* The caller warns if the store is not writable. */
    buffer_append(&miss->object, result.data, result.size);
    return true;
}

static bool seal(struct buffer *entry, struct entry_name name)
{
    struct key key = entry_seal(&name, buffer_span(entry));
    buffer_append(entry, &key, sizeof key);
    return true;
}

static bool end_module(void *self, const struct work *work)
{
    struct miss *miss = self;
    const struct task *task = work->tasks.items;
    const struct diag *errors = task ? &task->diag : &work->diag;
    if (errors->errors) {
        diag_append(miss->diag, errors);
        return false;
    }
    struct key module = source_key(&work->module->source);
    if (!miss->target)
        return parsed_index(&work->parsed, miss->entry, miss->diag) &&
               seal(miss->entry, name_index(module));
    if (!task) {
        diag_error(miss->diag, work->module->name, "it has no kernel %zu", miss->kernel);
        return false;
    }
    return precompile_link(task, buffer_span(&miss->object), miss->entry, miss->diag) &&
           seal(miss->entry, name_kernel(module, precompile_kernel_name(task), miss->target));
}

static bool answer(struct span packed, const char *name, const struct target *target, size_t kernel,
                   struct buffer *entry, struct diag *diag)
{
    struct module_source source = {0};
    if (!source_unpack(packed, name, &source)) {
        diag_error(diag, name, "the request is damaged");
        free(source.parts.items);
        return false;
    }
    struct inputs inputs = {0};
    inputs_add_source(&inputs, source);
    struct pipeline_options options = {.jobs = 1};
    if (target)
        target_list_add(&options.targets, target);
    struct miss miss = {store_folder(), target, kernel, .entry = entry, .diag = diag};
    struct pipeline_client client = {&miss, .needs_kernel = needs_kernel, .has_result = has_result,
                                     .keep_result = keep_result, .end_module = end_module};
    bool answered = pipeline_run(&inputs, &options, &client, diag);
    buffer_free(&miss.object);
    free(miss.store);
    inputs_free(&inputs);
    return answered;
}

bool miss_answer(const char *path, const char *name, const struct target *target, size_t kernel,
                 struct buffer *entry, struct diag *diag)
{
    struct input_file file = {0};
    bool piped = !strcmp(path, "-");
    bool read = piped ? os_read_rest(OS_STDIN, SIZE_MAX, &file.memory) : os_map(path, &file.bytes);
    struct span packed = piped ? buffer_span(&file.memory) : file.bytes;
    if (!piped && packed.size >= sizeof(struct key))
        packed.size -= sizeof(struct key); /* The caller checks our answer, and so the source. */
    if (!read)
        diag_error(diag, name, "%s: %s", path, os_error());
    bool answered = read && answer(packed, name, target, kernel, entry, diag);
    input_close(&file);
    return answered;
}
