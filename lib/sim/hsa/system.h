/* The simulated machine: one CPU agent and the GPUs that ptx2gcn-sim names. */
#pragma once

#include "os/lock.h"
#include "sim/hsa/engine.h"
#include "sim/hsa/hsa.h"
#include "sim/settings.h"

#include <pthread.h>

struct agent {
    unsigned node;        /* 0 is the CPU */
    struct sim_card card; /* of a GPU */
    struct gpu *gpu;      /* NULL for the CPU */
    _Atomic uint64_t memory_used;
};

#define AGENT_MEMORY_SIZE (UINT64_C(8) << 30)

enum { NANOSECONDS_PER_SECOND = 1000000000 };

/* Both hold from hsa_init on. */
extern const struct engine *system_engine;
extern struct agent system_agents[1 + SIM_MAX_CARDS];

/* HSA's timestamp, in nanoseconds. */
uint64_t system_time(void);

/* The thread leaves the process's signals to the application's threads. */
pthread_t system_start_thread(void *(*run)(void *), void *argument);

/* Reports what a GPU would hang or abort on, and ends the process with status 1. */
_Noreturn void system_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
