#include "driver/product.h"

#include "format/code_object.h"
#include "link/link.h"

#include <string.h>

static bool spooled(struct product *product, bool succeeded)
{
    if (!succeeded)
        diag_error(product->diag, product->scratch_name, "cannot write: %s", os_error());
    return succeeded;
}

static bool has_result(void *self, struct key task)
{
    struct product *product = self;
    return spool_has(&product->spool, task);
}

static bool keep_result(void *self, struct key task, struct span result)
{
    struct product *product = self;
    return spooled(product, spool_put(&product->spool, task, result));
}

static bool is_repeated(const struct buffer *text, const struct buffer *addition)
{
    return text->size && memmem(text->data, text->size, addition->data, addition->size);
}

static void gather_errors(const struct work *work, struct buffer *errors)
{
    size_t shown = 0, left_out = 0, last_left_out = SIZE_MAX;
    vec_each (task, &work->tasks) {
        if (!task->diag.errors || is_repeated(errors, &task->diag.text))
            continue;
        if (shown < DIAG_MAX_ERRORS) {
            buffer_append(errors, task->diag.text.data, task->diag.text.size);
            shown += task->diag.errors;
        } else if (task->unit.kernel != last_left_out) {
            last_left_out = task->unit.kernel;
            left_out++;
        }
    }
    buffer_append(errors, work->diag.text.data, work->diag.text.size);
    if (left_out)
        buffer_printf(errors, "%s: error: %zu more of its kernels cannot be compiled\n",
                      work->module->name, left_out);
}

static void report_errors(struct product *product, struct product_module *module)
{
    buffer_append(&product->diag->text, module->errors.data, module->errors.size);
    product->diag->errors += module->errors.size != 0;
    buffer_free(&module->errors);
}

static bool keep_module(struct product *product, struct product_module *module,
                        const struct work *work)
{
    module->kernel_count = ptx_info(work->parsed.ptx)->kernel_count;
    module->kernels = xrealloc(module->kernels, work->tasks.count * sizeof *module->kernels);
    for (size_t i = 0; i < work->tasks.count; i++) {
        const struct task *task = &work->tasks.items[i];
        module->kernels[i] = (struct product_kernel){task->key, task->unit.needs};
    }
    module->index = source_key(&work->module->source);
    struct buffer index = {0};
    bool kept = parsed_index(&work->parsed, &index, product->diag) &&
                keep_result(product, module->index, buffer_span(&index));
    buffer_free(&index);
    return kept;
}

/* Errors are passed on early, for someone who is watching, but in the order of the input. */
static bool end_module(void *self, const struct work *work)
{
    struct product *product = self;
    struct product_module *module = &product->modules[work->number];
    module->name = work->module->name;
    module->ended = true;
    gather_errors(work, &module->errors);
    bool kept = module->errors.size || keep_module(product, module, work);
    while (product->reported < product->module_count && product->modules[product->reported].ended)
        report_errors(product, &product->modules[product->reported++]);
    return kept;
}

bool product_make(struct product *product, struct inputs *inputs,
                  const struct pipeline_options *options, const char *scratch_folder,
                  const char *scratch_name, struct diag *diag)
{
    size_t count = inputs->modules.count;
    *product =
        (struct product){&options->targets, .modules = xcalloc(count, sizeof *product->modules),
                         .module_count = count, .scratch_name = scratch_name, .diag = diag};
    struct pipeline_client client = {product, .whole_modules = true, .has_result = has_result,
                                     .keep_result = keep_result, .end_module = end_module};
    unsigned errors = diag->errors;
    if (spooled(product, spool_open(&product->spool, scratch_folder)))
        pipeline_run(inputs, options, &client, diag);

    product->module_count = 0;
    for (size_t i = 0; i < count; i++) {
        report_errors(product, &product->modules[i]);
        if (inputs->modules.items[i].source.parts.count)
            product->modules[product->module_count++] = product->modules[i];
        else
            free(product->modules[i].kernels);
    }
    return diag->errors == errors && spooled(product, spool_seal(&product->spool));
}

void product_free(struct product *product)
{
    for (size_t i = 0; i < product->module_count; i++)
        free(product->modules[i].kernels);
    free(product->modules);
    spool_close(&product->spool);
}

static const struct product_kernel *find_kernel(const struct product *product,
                                                const struct product_module *module, size_t kernel,
                                                size_t target)
{
    return &module->kernels[kernel * product->targets->count + target];
}

struct span product_result(const struct product *product, const struct product_module *module,
                           size_t kernel, size_t target)
{
    return spool_get(&product->spool, find_kernel(product, module, kernel, target)->key);
}

bool product_link(const struct product *product, const struct product_module *module, size_t target,
                  struct buffer *out)
{
    struct code_object index;
    const char *problem = code_object_open(&index, spool_get(&product->spool, module->index));
    if (problem) {
        diag_error(product->diag, module->name, "%s", problem);
        return false;
    }
    struct link_kernel *kernels = xcalloc(module->kernel_count, sizeof *kernels);
    for (size_t i = 0; i < module->kernel_count; i++)
        kernels[i] = (struct link_kernel){i, find_kernel(product, module, i, target)->needs,
                                          product_result(product, module, i, target)};
    struct link_job job = {module->name,         product->targets->items[target],
                           &index.module,        kernels,
                           module->kernel_count, .with_data = true};
    bool linked = link_code_object(&job, out, product->diag);
    free(kernels);
    code_object_close(&index);
    os_map_evict(product->spool.mapping);
    return linked;
}
