#include "sim/hsa/signal.h"

#include "support/memory.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Returns at once if the event was announced since its count was `seen`. */
static void event_sleep(struct event *event, uint32_t seen, uint64_t deadline)
{
    struct timespec until = {(time_t)(deadline / NANOSECONDS_PER_SECOND),
                             (long)(deadline % NANOSECONDS_PER_SECOND)};
    event->sleepers++;
    syscall(SYS_futex, &event->count, FUTEX_WAIT_BITSET_PRIVATE, seen,
            deadline == FOREVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    event->sleepers--;
}

static void event_announce(struct event *event)
{
    event->count++;
    if (event->sleepers)
        syscall(SYS_futex, &event->count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static struct watcher {
    struct os_lock lock;
    VEC(struct watch) arrivals;
    struct event work;
    bool started;
} watchers[WATCHER_COUNT];

static void announce(struct signal *signal)
{
    event_announce(&signal->changed);
    if (signal->watches)
        for (size_t i = 0; i < COUNT_OF(watchers); i++)
            event_announce(&watchers[i].work);
}

/* Signals are reused and never freed: a waiter may see the new value and destroy the signal while
 * the thread that changed it is still announcing the change. */
static struct os_lock free_lock;
static struct signal *free_signals;

struct signal *signal_create(int64_t kind, int64_t value)
{
    os_lock(&free_lock);
    struct signal *signal = free_signals;
    if (signal)
        free_signals = signal->next_free;
    os_unlock(&free_lock);
    if (!signal)
        signal = xcalloc(1, sizeof *signal);
    signal->kind = kind;
    signal->value = value;
    signal->start_time = signal->end_time = 0;
    return signal;
}

void signal_destroy(struct signal *signal)
{
    os_lock(&free_lock);
    signal->next_free = free_signals;
    free_signals = signal;
    os_unlock(&free_lock);
}

bool signal_satisfies(int64_t value, enum hsa_condition condition, int64_t operand)
{
    switch (condition) {
    case HSA_EQUAL: return value == operand;
    case HSA_NOT_EQUAL: return value != operand;
    case HSA_LESS: return value < operand;
    default: return value >= operand;
    }
}

int64_t signal_wait(struct signal *signal, int64_t mask, enum hsa_condition condition,
                    int64_t operand, uint64_t deadline)
{
    for (;;) {
        uint32_t seen = signal->changed.count;
        int64_t value = signal->value;
        if (signal_satisfies(value & mask, condition, operand) || system_time() >= deadline)
            return value;
        event_sleep(&signal->changed, seen, deadline);
    }
}

void signal_store(struct signal *signal, int64_t value)
{
    if (signal->kind == SIGNAL_DOORBELL) {
        /* Producers may ring out of order. */
        int64_t rung = signal->value;
        while (rung < value && !atomic_compare_exchange_weak(&signal->value, &rung, value))
            ;
    } else {
        signal->value = value;
    }
    announce(signal);
}

static void signal_add(struct signal *signal, int64_t amount)
{
    signal->value += amount;
    announce(signal);
}

void signal_complete(struct signal *signal, uint64_t start_time)
{
    if (!signal)
        return;
    signal->start_time = start_time;
    signal->end_time = system_time();
    signal_add(signal, -1);
}

/* Returns whether the watch goes on. */
static bool check(struct watcher *watcher, const struct watch *watch)
{
    int64_t value = watch->signal->value;
    if (!signal_satisfies(value, watch->condition, watch->operand))
        return true;
    if (watch->handler(value, watch->argument)) {
        event_announce(&watcher->work);
        return true;
    }
    watch->signal->watches--;
    return false;
}

static void *run_watcher(void *argument)
{
    struct watcher *watcher = argument;
    VEC(struct watch) watches = {0};
    for (;;) {
        uint32_t seen = watcher->work.count;
        os_lock(&watcher->lock);
        vec_each (watch, &watcher->arrivals)
            vec_push(&watches, *watch);
        watcher->arrivals.count = 0;
        os_unlock(&watcher->lock);

        size_t kept = 0;
        vec_each (watch, &watches)
            if (check(watcher, watch))
                watches.items[kept++] = *watch;
        watches.count = kept;
        event_sleep(&watcher->work, seen, FOREVER);
    }
    return NULL;
}

void signal_watch(enum watcher_name name, struct watch watch)
{
    struct watcher *watcher = &watchers[name];
    watch.signal->watches++;
    os_lock(&watcher->lock);
    vec_push(&watcher->arrivals, watch);
    if (!watcher->started)
        pthread_detach(system_start_thread(run_watcher, watcher));
    watcher->started = true;
    os_unlock(&watcher->lock);
    event_announce(&watcher->work);
}

HSA_API hsa_status hsa_signal_create(int64_t value, uint32_t consumer_count,
                                     struct agent *const *consumers, struct signal **signal)
{
    (void)consumer_count, (void)consumers;
    return ANSWER(signal, struct signal *, signal_create(SIGNAL_USER, value));
}

HSA_API hsa_status hsa_amd_signal_create(int64_t value, uint32_t consumer_count,
                                         struct agent *const *consumers, uint64_t attributes,
                                         struct signal **signal)
{
    (void)attributes;
    return hsa_signal_create(value, consumer_count, consumers, signal);
}

HSA_API hsa_status hsa_signal_destroy(struct signal *signal)
{
    if (!signal)
        return HSA_INVALID_ARGUMENT;
    signal_destroy(signal);
    return HSA_SUCCESS;
}

HSA_API int64_t hsa_signal_load_relaxed(struct signal *signal)
{
    return signal->value;
}

HSA_API void hsa_signal_silent_store_relaxed(struct signal *signal, int64_t value)
{
    signal->value = value;
}

HSA_API void hsa_signal_store_relaxed(struct signal *signal, int64_t value)
{
    signal_store(signal, value);
}

HSA_API void hsa_signal_store_screlease(struct signal *signal, int64_t value)
{
    signal_store(signal, value);
}

HSA_API void hsa_signal_add_relaxed(struct signal *signal, int64_t amount)
{
    signal_add(signal, amount);
}

HSA_API void hsa_signal_subtract_relaxed(struct signal *signal, int64_t amount)
{
    signal_add(signal, -amount);
}

HSA_API int64_t hsa_signal_wait_scacquire(struct signal *signal, enum hsa_condition condition,
                                          int64_t operand, uint64_t timeout, int spin_hint)
{
    (void)spin_hint;
    uint64_t deadline;
    if (__builtin_add_overflow(system_time(), timeout, &deadline))
        deadline = FOREVER;
    return signal_wait(signal, -1, condition, operand, deadline);
}

HSA_API hsa_status hsa_amd_signal_async_handler(struct signal *signal, enum hsa_condition condition,
                                                int64_t operand, bool (*handler)(int64_t, void *),
                                                void *argument)
{
    signal_watch(WATCHER_HANDLERS, (struct watch){signal, condition, operand, handler, argument});
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_profiling_get_async_copy_time(struct signal *signal, uint64_t times[2])
{
    times[0] = signal->start_time;
    times[1] = signal->end_time;
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_profiling_get_dispatch_time(struct agent *agent, struct signal *signal,
                                                       uint64_t times[2])
{
    (void)agent;
    return hsa_amd_profiling_get_async_copy_time(signal, times);
}
