#include "driver/precompile.h"

#include "format/code_object.h"
#include "link/link.h"
#include "store/upkeep.h"

#include <string.h>

struct filling {
    const struct precompile_options *options;
    struct precompile_tally *tally;
    struct buffer *failures; /* per module */
    struct diag *diag;
};

const char *precompile_kernel_name(const struct task *task)
{
    return ptx_info(task->unit.module)->kernels[task->unit.kernel].name;
}

bool precompile_link(const struct task *task, struct span object, struct buffer *out,
                     struct diag *diag)
{
    struct link_kernel kernel = {task->unit.kernel, task->unit.needs, object};
    struct link_job job = {
        task->work->module->name, task->target, ptx_info(task->unit.module), &kernel, 1,
        .with_data = false};
    return link_code_object(&job, out, diag);
}

static bool is_stored(const struct filling *filling, struct entry_name name)
{
    return entry_read(filling->options->store, &name, NULL) == ENTRY_SOUND;
}

enum kernel_state { KERNEL_UNWANTED, KERNEL_PRESENT, KERNEL_NEEDED };

static enum kernel_state kernel_state(const struct filling *filling, struct key module,
                                      const struct module_info *info, size_t kernel,
                                      const struct target *target)
{
    const struct precompile_options *options = filling->options;
    const char *name = info->kernels[kernel].name;
    uint32_t first_shard; /* Small modules must not all start with the same one. */
    memcpy(&first_shard, module.bytes, sizeof first_shard);
    if ((first_shard + kernel) % options->shard_count != options->shard ||
        (options->used && !is_stored(filling, name_use(module, name))))
        return KERNEL_UNWANTED;
    return is_stored(filling, name_kernel(module, name, target)) ? KERNEL_PRESENT : KERNEL_NEEDED;
}

static bool is_complete(struct filling *filling, struct key module, const struct module_info *info)
{
    const struct target_list *targets = &filling->options->pipeline.targets;
    size_t present = 0;
    for (size_t kernel = 0; kernel < info->kernel_count; kernel++) {
        for (size_t i = 0; i < targets->count; i++) {
            enum kernel_state state =
                kernel_state(filling, module, info, kernel, targets->items[i]);
            if (state == KERNEL_NEEDED)
                return false;
            present += state == KERNEL_PRESENT;
        }
    }
    filling->tally->present += present;
    return true;
}

static bool needs_module(void *self, const struct module *module)
{
    struct filling *filling = self;
    struct key key = source_key(&module->source);
    if (filling->options->used && !is_stored(filling, name_source(key)))
        return false;
    struct entry_name name = name_index(key);
    struct buffer image = {0};
    struct code_object index;
    bool needed = true;
    if (entry_read(filling->options->store, &name, &image) == ENTRY_SOUND &&
        !code_object_open(&index, buffer_span(&image))) {
        needed = !is_complete(filling, key, &index.module);
        code_object_close(&index);
    }
    buffer_free(&image);
    return needed;
}

static bool needs_kernel(void *self, const struct work *work, size_t kernel,
                         const struct target *target)
{
    struct filling *filling = self;
    enum kernel_state state = kernel_state(filling, source_key(&work->module->source),
                                           ptx_info(work->parsed.ptx), kernel, target);
    filling->tally->present += state == KERNEL_PRESENT;
    return state == KERNEL_NEEDED;
}

static bool has_result(void *self, struct key task)
{
    return is_stored(self, name_unit(task));
}

static bool put(struct filling *filling, struct entry_name name, struct span contents)
{
    return store_put(filling->options->store, &name, contents, filling->diag);
}

static bool keep_result(void *self, struct key task, struct span result)
{
    return put(self, name_unit(task), result);
}

static void fail_kernel(struct filling *filling, const struct task *task, const struct diag *why)
{
    struct buffer *failures = &filling->failures[task->work->number];
    buffer_printf(failures, "failed: kernel %s in %s%s%s\n%s", precompile_kernel_name(task),
                  task->work->module->name, task->target ? " for " : "",
                  task->target ? task->target->name : "", why->text.data);
    filling->tally->failed += task->target ? 1 : filling->options->pipeline.targets.count;
}

static void fail_module(struct filling *filling, const struct work *work, const struct diag *why)
{
    buffer_printf(&filling->failures[work->number], "failed: every kernel in %s\n%s",
                  work->module->name, why->text.data);
    filling->tally->failed_modules++;
}

static bool store_kernel(struct filling *filling, struct key module, const struct task *task)
{
    struct entry_name unit = name_unit(task->key);
    struct buffer object = {0}, linked = {0};
    struct diag diag = {0};
    bool writable = true;
    if (entry_read(filling->options->store, &unit, &object) != ENTRY_SOUND) {
        diag_error(&diag, unit.text, "removed from the store while in use; precompile again");
    } else if (precompile_link(task, buffer_span(&object), &linked, &diag)) {
        writable = put(filling, name_kernel(module, precompile_kernel_name(task), task->target),
                       buffer_span(&linked));
        filling->tally->compiled += writable;
    }
    if (diag.errors)
        fail_kernel(filling, task, &diag);
    buffer_free(&diag.text);
    buffer_free(&linked);
    buffer_free(&object);
    return writable;
}

static bool store_index(struct filling *filling, struct key module, const struct work *work)
{
    struct buffer index = {0};
    struct diag diag = {0};
    bool writable = true;
    if (!parsed_index(&work->parsed, &index, &diag))
        fail_module(filling, work, &diag);
    else if (!is_stored(filling, name_index(module)))
        writable = put(filling, name_index(module), buffer_span(&index));
    buffer_free(&diag.text);
    buffer_free(&index);
    return writable;
}

static bool end_module(void *self, const struct work *work)
{
    struct filling *filling = self;
    if (!work->parsed.ptx) {
        fail_module(filling, work, &work->diag);
        return true;
    }
    struct key module = source_key(&work->module->source);
    bool writable = store_index(filling, module, work);
    vec_each (task, &work->tasks) {
        if (task->diag.errors)
            fail_kernel(filling, task, &task->diag);
        else
            writable = writable && store_kernel(filling, module, task);
    }
    return writable;
}

bool precompile(struct inputs *inputs, const struct precompile_options *options,
                struct precompile_tally *tally, struct diag *diag)
{
    size_t count = inputs->modules.count;
    struct filling filling = {options, tally, xcalloc(count, sizeof(struct buffer)), diag};
    struct pipeline_client client = {&filling,
                                     .needs_module = needs_module,
                                     .needs_kernel = needs_kernel,
                                     .has_result = has_result,
                                     .keep_result = keep_result,
                                     .end_module = end_module};
    bool complete = pipeline_run(inputs, &options->pipeline, &client, diag);
    for (size_t i = 0; i < count; i++) {
        buffer_append(&tally->failures, filling.failures[i].data, filling.failures[i].size);
        buffer_free(&filling.failures[i]);
    }
    free(filling.failures);
    return complete;
}
