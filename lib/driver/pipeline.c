#include "driver/pipeline.h"

#include "driver/linkage.h"
#include "os/clock.h"
#include "os/process.h"

#include <search.h>
#include <string.h>

/* All per job. Costs are in PTX statements, of which a worker compiles some 20,000 a second. Each
 * batch costs a fork per worker; reading starts early enough that no worker runs dry. */
enum { BATCH_COST = 40000, LOW_COST = 10000, LIVE_TEXT_BYTES = 64 << 20 };

#define PROGRESS_SECONDS 0.1
#define SERVICE_SECONDS 0.0005 /* how long parsing may keep a finished worker waiting */

struct pipeline {
    struct inputs *inputs;
    const struct pipeline_options *options;
    const struct pipeline_client *client;
    struct diag *diag;
    bool stopped;

    bool *pending; /* per module */
    bool may_defer;
    size_t next_module;
    struct work **live; /* per module */
    uint64_t live_bytes;

    struct pool pool;

    VEC(struct task *) queue; /* those from `head` up to `released` are next */
    size_t head, released, queued_cost, serials;
    void *unfinished; /* a tsearch tree of the tasks that are queued or being compiled */
    struct buffer result;

    double total_bytes, done_bytes, serviced, reported;
    size_t done_kernels;
};

static void free_work(struct pipeline *p, struct work *work)
{
    p->live[work->number] = NULL;
    p->live_bytes -= module_size(work->module);
    vec_each (task, &work->tasks)
        buffer_free(&task->diag.text);
    free(work->tasks.items);
    buffer_free(&work->diag.text);
    parsed_close(&work->parsed);
    free(work);
}

static void release_work(struct pipeline *p, struct work *work)
{
    if (--work->unfinished)
        return;
    p->stopped = p->stopped || !p->client->end_module(p->client->self, work);
    free_work(p, work);
}

static void finish_task(struct pipeline *p, struct task *task)
{
    p->done_bytes += task->share;
    p->done_kernels++;
    release_work(p, task->work);
}

static void enqueue(struct pipeline *p, struct task *task)
{
    tsearch(task, &p->unfinished, key_compare);
    vec_push(&p->queue, task);
    p->queued_cost += task->unit.cost;
}

static void settle(struct pipeline *p, struct task *task)
{
    tdelete(task, &p->unfinished, key_compare);
    if (task->diag.errors) {
        /* Errors name a kernel and its lines, so each twin has to fail for itself. */
        if (task->twin)
            enqueue(p, task->twin);
        finish_task(p, task);
        return;
    }
    p->stopped |= !p->client->keep_result(p->client->self, task->key, buffer_span(&p->result));
    for (struct task *twin; task; task = twin) {
        twin = task->twin;
        finish_task(p, task);
    }
}

static void dispatch(struct pipeline *p)
{
    while (!p->stopped && p->head < p->released && p->pool.busy < p->pool.size) {
        struct task *task = p->queue.items[p->head];
        if (!pool_submit(&p->pool, task, p->serials)) {
            if ((p->stopped = !p->pool.busy))
                diag_error(p->diag, "ptx2gcn", "cannot start a worker: %s", os_error());
            return;
        }
        p->queued_cost -= task->unit.cost;
        p->head++;
    }
}

static void report_progress(struct pipeline *p)
{
    if (!p->options->progress || p->serviced - p->reported < PROGRESS_SECONDS)
        return;
    p->reported = p->serviced;
    double done = p->done_bytes < p->total_bytes ? p->done_bytes / p->total_bytes : 1;
    p->options->progress(p->options->progress_context, done, p->done_kernels);
}

/* Takes in what workers have finished, and gives them more. */
static void service(struct pipeline *p, double seconds)
{
    dispatch(p);
    struct task *task;
    if (!p->stopped && p->pool.busy && (task = pool_collect(&p->pool, seconds, &p->result))) {
        dispatch(p);
        settle(p, task);
    }
    p->serviced = os_seconds();
    report_progress(p);
}

static struct key task_key(const struct task *task)
{
    struct key key = key_with(task->unit.key, sizeof task->unit.key, task->target->name);
    if (task->output == CODEGEN_OBJECT)
        return key;
    const struct module_info *info = ptx_info(task->unit.module);
    return key_with(&key, sizeof key, info->kernels[task->unit.kernel].name);
}

static bool plan_kernel(struct pipeline *p, struct work *work, size_t kernel)
{
    const struct pipeline_client *client = p->client;
    struct task task = {.work = work, .output = p->options->output};
    for (size_t i = 0; i < p->options->targets.count; i++) {
        const struct target *target = p->options->targets.items[i];
        if (client->needs_kernel && !client->needs_kernel(client->self, work, kernel, target))
            continue;
        if (!task.target && !ptx_unit(work->parsed.ptx, kernel, &task.diag, &task.unit)) {
            task.unit = (struct unit){.module = work->parsed.ptx, .kernel = kernel};
            if (!task.diag.errors)
                ptx_unit_error(&task.unit, &task.diag, "it calls a function with errors");
            vec_push(&work->tasks, task);
            return false;
        }
        task.target = target;
        task.key = task_key(&task);
        vec_push(&work->tasks, task);
    }
    return true;
}

/* Returns whether the tasks are worth compiling. */
static bool plan_module(struct pipeline *p, struct work *work)
{
    bool whole = p->client->whole_modules;
    size_t count = ptx_info(work->parsed.ptx)->kernel_count, refused = 0;
    for (size_t kernel = 0; kernel < count && !p->stopped; kernel++) {
        if (whole && refused == DIAG_MAX_ERRORS) {
            diag_error(&work->diag, work->module->name,
                       "too many errors; %zu kernels were not checked", count - kernel);
            return false;
        }
        refused += !plan_kernel(p, work, kernel);
        if (os_seconds() - p->serviced > SERVICE_SECONDS)
            service(p, 0);
    }
    return !whole || (ptx_check_rest(work->parsed.ptx, &work->diag) && !refused);
}

static void schedule(struct pipeline *p, struct task *task)
{
    task->serial = p->serials++;
    task->work->unfinished++;
    struct task **equal = tfind(task, &p->unfinished, key_compare);
    if (equal) {
        task->twin = (*equal)->twin;
        (*equal)->twin = task;
    } else if (p->client->has_result(p->client->self, task->key)) {
        finish_task(p, task);
    } else {
        enqueue(p, task);
    }
}

static void schedule_module(struct pipeline *p, struct work *work)
{
    double cost = 1;
    vec_each (task, &work->tasks)
        cost += (double)task->unit.cost;
    double bytes_per_cost = (double)module_size(work->module) / cost;
    p->done_bytes += bytes_per_cost;
    vec_each (task, &work->tasks) {
        task->share = bytes_per_cost * (double)task->unit.cost;
        if (task->target)
            schedule(p, task);
    }
}

static bool shares_scope(const struct inputs *inputs, size_t number)
{
    const struct module *module = &inputs->modules.items[number];
    return (number && module[-1].scope == module->scope) ||
           (number + 1 < inputs->modules.count && module[1].scope == module->scope);
}

static void load_module(struct pipeline *p, size_t number)
{
    struct work *work = p->live[number] = xcalloc(1, sizeof *work);
    *work = (struct work){&p->inputs->modules.items[number], number, .unfinished = 1};
    p->live_bytes += module_size(work->module);
    bool parsed = parsed_open(&work->parsed, work->module, &work->diag);
    p->pending[number] = parsed && p->may_defer && shares_scope(p->inputs, number) &&
                         ptx_unresolved(work->parsed.ptx, 0);
    if (p->pending[number]) {
        p->total_bytes -= (double)module_size(work->module);
        free_work(p, work);
        return;
    }
    if (parsed && plan_module(p, work))
        schedule_module(p, work);
    else
        p->done_bytes += (double)module_size(work->module);
    release_work(p, work);
}

static bool can_load(struct pipeline *p, size_t cost_per_job)
{
    while (p->next_module < p->inputs->modules.count && !p->pending[p->next_module])
        p->next_module++;
    return !p->stopped && p->next_module < p->inputs->modules.count &&
           p->queued_cost < cost_per_job * p->pool.size &&
           p->live_bytes < (uint64_t)LIVE_TEXT_BYTES * p->pool.size;
}

static int compare_costs(const void *a, const void *b)
{
    size_t left = (*(struct task *const *)a)->unit.cost,
           right = (*(struct task *const *)b)->unit.cost;
    return (left < right) - (left > right);
}

/* Longest first within a batch, and batches in turn, so that no module stays in memory for long. */
static void release_batch(struct pipeline *p)
{
    if (p->released == p->queue.count)
        return;
    struct task **tasks = p->queue.items;
    qsort(tasks + p->released, p->queue.count - p->released, sizeof *tasks, compare_costs);
    p->released = p->queue.count -= p->head;
    memmove(tasks, tasks + p->head, p->queue.count * sizeof *tasks);
    p->head = 0;
}

static void select_modules(struct pipeline *p)
{
    const struct pipeline_client *client = p->client;
    for (size_t i = 0; i < p->inputs->modules.count; i++) {
        const struct module *module = &p->inputs->modules.items[i];
        p->pending[i] = p->pending[i] && module->source.parts.count &&
                        (!client->needs_module || client->needs_module(client->self, module));
        if (p->pending[i])
            p->total_bytes += (double)module_size(module);
    }
}

static void compile_pending(struct pipeline *p)
{
    select_modules(p);
    p->next_module = 0;
    while (!p->stopped && (p->pool.busy || p->head < p->queue.count || can_load(p, LOW_COST))) {
        /* With one job, parsing waits its turn, so that one processor is all that is used. */
        bool may_overlap = p->pool.size > 1 || (!p->pool.busy && p->head == p->queue.count);
        if (may_overlap && can_load(p, LOW_COST))
            while (can_load(p, BATCH_COST))
                load_module(p, p->next_module++);
        release_batch(p);
        service(p, PROGRESS_SECONDS);
    }
}

static void keep_node(void *node)
{
    (void)node;
}

bool pipeline_run(struct inputs *inputs, const struct pipeline_options *options,
                  const struct pipeline_client *client, struct diag *diag)
{
    size_t count = inputs->modules.count;
    struct pipeline p = {inputs,
                         options,
                         client,
                         diag,
                         .pending = xcalloc(count, sizeof(bool)),
                         .may_defer = true,
                         .live = xcalloc(count, sizeof(struct work *))};
    memset(p.pending, true, count);
    pool_open(&p.pool, options->jobs ? options->jobs : os_processor_count());

    linkage_join_relocatable(inputs);
    /* Other modules that lack a symbol are rare, so they are set aside rather than looked for. */
    compile_pending(&p);
    if (!p.stopped)
        linkage_join(inputs, p.pending);
    p.may_defer = false;
    compile_pending(&p);

    pool_close(&p.pool);
    tdestroy(p.unfinished, keep_node);
    for (size_t i = 0; i < count; i++)
        if (p.live[i])
            free_work(&p, p.live[i]);
    buffer_free(&p.result);
    free(p.queue.items);
    free(p.live);
    free(p.pending);
    return !p.stopped;
}
