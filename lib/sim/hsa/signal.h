/* Signals. Whoever waits for one sleeps in the kernel; nothing polls. */
#pragma once

#include "sim/hsa/system.h"

/* Something to sleep on until it is announced. A zeroed one is ready for use. */
struct event {
    _Atomic uint32_t count, sleepers;
};

/* It begins as amd_signal_t does. */
struct signal {
    int64_t kind;
    _Atomic int64_t value;
    uint64_t mailbox, event_id;
    uint64_t start_time, end_time;
    uint64_t reserved[2];
    struct event changed;
    _Atomic uint32_t watches;
    struct signal *next_free;
};

enum { SIGNAL_USER = 1, SIGNAL_DOORBELL = -1 };

#define FOREVER UINT64_MAX

struct signal *signal_create(int64_t kind, int64_t value);
void signal_destroy(struct signal *signal);
bool signal_satisfies(int64_t value, enum hsa_condition condition, int64_t operand);

/* Waits until the value's bits under `mask` satisfy the condition, or system_time() reaches the
 * deadline. Returns the value. */
int64_t signal_wait(struct signal *signal, int64_t mask, enum hsa_condition condition,
                    int64_t operand, uint64_t deadline);
void signal_store(struct signal *signal, int64_t value);

/* Marks the end of work that began at `start_time`. The signal may be NULL. */
void signal_complete(struct signal *signal, uint64_t start_time);

/* Each has a thread, so an application's callback that blocks holds up no copy. */
enum watcher_name { WATCHER_HANDLERS, WATCHER_COPIES, WATCHER_COUNT };

/* Calls `handler` once the condition holds, and goes on watching if it returns true. */
struct watch {
    struct signal *signal;
    enum hsa_condition condition;
    int64_t operand;
    bool (*handler)(int64_t value, void *argument);
    void *argument;
};

void signal_watch(enum watcher_name name, struct watch watch);
