/* Copies of this process that do work which may crash. */
#pragma once

#include "os/file.h"

struct os_worker {
    int process;
    os_handle channel; /* both ways */
    os_handle log;     /* its standard error */
};

/* The worker sees memory as it is now, calls `serve` and exits. It dies with the calling thread. */
bool os_worker_start(struct os_worker *worker, void (*serve)(os_handle channel));

/* Waits up to `seconds` for workers to send something or die, and sets `ready` for those. A worker
 * whose channel is OS_NO_HANDLE is passed over. */
void os_worker_wait(const struct os_worker *workers, size_t count, double seconds, bool *ready);

/* Ends a worker and waits for it. If it was dead already, appends to `last_words` (unless NULL)
 * what it printed, else how it died. */
void os_worker_stop(struct os_worker *worker, struct buffer *last_words);
