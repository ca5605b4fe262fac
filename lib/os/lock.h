/* Locks between the threads of one process. */
#pragma once

#include <pthread.h>

/* A zeroed lock is free, and needs no clean-up. */
struct os_lock {
    pthread_mutex_t mutex;
};

static inline void os_lock(struct os_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

static inline void os_unlock(struct os_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

/* A zeroed os_once has not run. */
struct os_once {
    pthread_once_t once;
};

static inline void os_once(struct os_once *once, void (*function)(void))
{
    pthread_once(&once->once, function);
}
