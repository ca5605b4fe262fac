/* Worker processes that compile units. A worker is a fork, so it is handed a task by address and
 * sees the parsed module without any copying. It serves until a task is newer than it is. */
#pragma once

#include "codegen/codegen.h"
#include "os/worker.h"
#include "store/key.h"

/* One kernel for one target. */
struct task {
    struct key key; /* equal for tasks with the same result */
    struct unit unit;
    const struct target *target; /* NULL if the kernel's PTX was refused */
    enum codegen_output output;
    struct diag diag;

    size_t serial; /* tasks are numbered as they are made */
    struct work *work;
    struct task *twin; /* another with this key, waiting for the result */
    double share;      /* of all progress */
};

struct pool {
    struct os_worker *workers;
    struct pool_seat *seats;
    bool *ready;
    size_t size, busy;
};

void pool_open(struct pool *pool, size_t size);
void pool_close(struct pool *pool);

/* Needs busy < size. `serials` counts the tasks that exist. False if no worker could be started. */
bool pool_submit(struct pool *pool, struct task *task, size_t serials);

/* Waits up to `seconds` for a task to end. Its result replaces `result`, or errors are in its diag.
 */
struct task *pool_collect(struct pool *pool, double seconds, struct buffer *result);
