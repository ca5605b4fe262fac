#include "sim/hsa/system.h"

#include "os/folder.h"
#include "os/library.h"
#include "sim/hsa/ranges.h"
#include "support/memory.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const struct engine *system_engine;
struct agent system_agents[1 + SIM_MAX_CARDS];
static size_t agent_count;

uint64_t system_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

pthread_t system_start_thread(void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        system_fail("cannot start a thread: %s", strerror(error));
    return thread;
}

void system_fail(const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    fflush(stdout);
    dprintf(STDERR_FILENO, "ptx2gcn-sim: error: %s\n", (const char *)text.data);
    if (system_engine)
        system_engine->save_stats();
    _exit(1); /* HIP's exit handlers would wait for the queue that failed */
}

static const struct engine *open_engine(void)
{
    char *folder = os_parent_folder(os_library_path(&agent_count));
    char *path = xformat("%s/" ENGINE_LIBRARY, folder);
    void *library = os_library_open(path);
    free(path);
    free(folder);
    if (!library)
        system_fail("%s", os_library_error());
    return os_library_symbol(library, ENGINE_SYMBOL);
}

static void create_agents(void)
{
    const char *list = getenv(SIM_GPUS_VARIABLE);
    struct sim_cards cards;
    const char *error = list ? sim_parse_cards(list, &cards) : "not set; use ptx2gcn-sim";
    if (error)
        system_fail(SIM_GPUS_VARIABLE ": %s", error);
    system_engine = open_engine();
    agent_count = 1 + cards.count;
    for (unsigned node = 1; node < agent_count; node++) {
        struct agent *agent = &system_agents[node];
        agent->node = node;
        agent->card = cards.items[node - 1];
        agent->gpu = system_engine->create(agent->card.model, ranges_find_for_gpu, agent);
    }
}

HSA_API hsa_status hsa_init(void)
{
    static struct os_once once;
    os_once(&once, create_agents);
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_iterate_agents(hsa_status (*visit)(struct agent *, void *), void *data)
{
    hsa_status status = HSA_SUCCESS;
    for (size_t i = 0; i < agent_count && !status; i++)
        status = visit(&system_agents[i], data);
    return status;
}

enum system_attribute {
    SYSTEM_VERSION_MAJOR = 0,
    SYSTEM_VERSION_MINOR = 1,
    SYSTEM_TIMESTAMP = 2,
    SYSTEM_TIMESTAMP_FREQUENCY = 3,
    SYSTEM_SHARED_VIRTUAL_MEMORY = 0x201,
    SYSTEM_SHARED_BY_DEFAULT = 0x202,
    SYSTEM_DMA_BUFFERS = 0x204,
    SYSTEM_VIRTUAL_MEMORY_API = 0x205,
    SYSTEM_XNACK = 0x206,
};

HSA_API hsa_status hsa_system_get_info(enum system_attribute attribute, void *value)
{
    switch (attribute) {
    case SYSTEM_VERSION_MAJOR:
    case SYSTEM_VERSION_MINOR: return ANSWER(value, uint16_t, 1);
    case SYSTEM_TIMESTAMP: return ANSWER(value, uint64_t, system_time());
    case SYSTEM_TIMESTAMP_FREQUENCY: return ANSWER(value, uint64_t, NANOSECONDS_PER_SECOND);
    case SYSTEM_SHARED_VIRTUAL_MEMORY:
    case SYSTEM_SHARED_BY_DEFAULT:
    case SYSTEM_DMA_BUFFERS:
    case SYSTEM_XNACK: return ANSWER(value, bool, false);
    case SYSTEM_VIRTUAL_MEMORY_API: return ANSWER(value, bool, true);
    }
    return HSA_INVALID_ARGUMENT;
}

HSA_API hsa_status hsa_status_string(hsa_status status, const char **text)
{
    (void)status;
    *text = "refused by the simulator";
    return HSA_SUCCESS;
}
