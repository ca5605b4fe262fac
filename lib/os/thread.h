#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

struct os_thread {
    pthread_t thread;
};

static inline bool os_thread_start(struct os_thread *thread, void *(*run)(void *), void *argument)
{
    return !pthread_create(&thread->thread, NULL, run, argument);
}

static inline void os_thread_join(struct os_thread *thread)
{
    pthread_join(thread->thread, NULL);
}

/* A forked child has none of the other threads. It calls `function` first. */
static inline void os_thread_on_fork(void (*function)(void))
{
    pthread_atfork(NULL, NULL, function);
}

/* Sleeps for about a millisecond. */
static inline void os_thread_nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
