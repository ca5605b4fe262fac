#include "driver/pool.h"

#include "os/process.h"
#include "support/memory.h"

#include <ctype.h>

enum { MAX_LAST_WORDS = 2000 };

struct pool_seat {
    struct task *task; /* being compiled */
    size_t serials;    /* the tasks that existed when the worker was forked */
};

/* The result follows, or the text of the errors. */
struct reply {
    size_t size, errors;
};

static void serve(os_handle channel)
{
    const struct task *task;
    for (bool connected = true; connected && os_read(channel, &task, sizeof task);) {
        struct buffer result = {0};
        struct diag diag = {0};
        if (!codegen_compile(&task->unit, task->target, task->output, &diag, &result) &&
            !diag.errors)
            ptx_unit_error(&task->unit, &diag, "the code generator failed");
        struct buffer *body = diag.errors ? &diag.text : &result;
        struct reply reply = {body->size, diag.errors};
        connected =
            os_send(channel, &reply, sizeof reply) && os_send(channel, body->data, body->size);
        buffer_free(&result);
        buffer_free(&diag.text);
    }
}

void pool_open(struct pool *pool, size_t size)
{
    *pool = (struct pool){xcalloc(size, sizeof *pool->workers), xcalloc(size, sizeof *pool->seats),
                          xcalloc(size, sizeof *pool->ready), size, 0};
    for (size_t i = 0; i < size; i++)
        pool->workers[i].channel = OS_NO_HANDLE;
}

static void retire(struct pool *pool, size_t seat, struct buffer *last_words)
{
    if (pool->workers[seat].channel != OS_NO_HANDLE)
        os_worker_stop(&pool->workers[seat], last_words);
    pool->seats[seat].serials = 0;
}

void pool_close(struct pool *pool)
{
    for (size_t i = 0; i < pool->size; i++)
        retire(pool, i, NULL);
    free(pool->workers);
    free(pool->seats);
    free(pool->ready);
}

static size_t youngest_idle(const struct pool *pool)
{
    size_t best = pool->size;
    for (size_t i = 0; i < pool->size; i++)
        if (!pool->seats[i].task &&
            (best == pool->size || pool->seats[i].serials > pool->seats[best].serials))
            best = i;
    return best;
}

bool pool_submit(struct pool *pool, struct task *task, size_t serials)
{
    size_t seat = youngest_idle(pool);
    struct os_worker *worker = &pool->workers[seat];
    if (pool->seats[seat].serials <= task->serial) {
        retire(pool, seat, NULL);
        if (!os_worker_start(worker, serve))
            return false;
        pool->seats[seat].serials = serials;
    }
    os_send(worker->channel, &task, sizeof task); /* pool_collect notices a dead worker. */
    pool->seats[seat].task = task;
    pool->busy++;
    return true;
}

static void report_death(struct pool *pool, size_t seat, struct task *task)
{
    struct buffer words = {0};
    retire(pool, seat, &words);
    while (words.size && isspace(words.data[words.size - 1]))
        words.size--;
    int length = words.size < MAX_LAST_WORDS ? (int)words.size : MAX_LAST_WORDS;
    char *reason = xformat("the compiler stopped while compiling it for %s: %.*s",
                           task->target->name, length, words.data);
    ptx_unit_error(&task->unit, &task->diag, reason);
    free(reason);
    buffer_free(&words);
}

static bool receive(os_handle channel, struct task *task, struct buffer *result)
{
    struct reply reply;
    result->size = 0;
    if (!os_read(channel, &reply, sizeof reply) ||
        !os_read(channel, buffer_extend(result, reply.size), reply.size))
        return false;
    if (reply.errors)
        buffer_append(&task->diag.text, result->data, result->size);
    task->diag.errors = reply.errors;
    return true;
}

struct task *pool_collect(struct pool *pool, double seconds, struct buffer *result)
{
    os_worker_wait(pool->workers, pool->size, seconds, pool->ready);
    for (size_t i = 0; i < pool->size; i++) {
        struct task *task = pool->seats[i].task;
        if (!pool->ready[i])
            continue;
        if (!task) { /* It was killed while idle. */
            retire(pool, i, NULL);
            continue;
        }
        if (!receive(pool->workers[i].channel, task, result))
            report_death(pool, i, task);
        pool->seats[i].task = NULL;
        pool->busy--;
        return task;
    }
    return NULL;
}
