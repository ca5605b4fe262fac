/* Decides which wavefront runs next. Workgroups start in order, one at a time on each host thread
 * for as long as they finish; more become resident when they seem to wait for each other. */
#include "os/clock.h"
#include "os/process.h"
#include "os/thread.h"
#include "sim/gpu/wave.h"
#include "support/memory.h"

#include <fenv.h>
#include <stdatomic.h>
#include <xxhash.h>

enum {
    TURNS_PER_PASS = 32,        /* of each wavefront, before the next workgroup runs */
    LONGEST_QUANTUM = 512,      /* in instructions */
    PATIENCE = 64,              /* passes with no workgroup finished, before more start anyway */
    MAX_RESIDENT_WAVES = 8192,  /* on one thread; more than a real GPU holds */
    SOLO_INSTRUCTIONS = 200000, /* a dispatch shorter than this is not worth more threads */
    DEADLOCK_SECONDS = 5
};

/* What the threads of a dispatch share. */
struct team {
    uint64_t group_count;
    atomic_uint_fast64_t next_group;
    atomic_uint busy; /* threads whose wavefronts do more than spin */
    _Atomic(struct scheduler *) failed;
    struct scheduler *members; /* the first runs on the caller's thread */
    unsigned size, started;
};

struct scheduler {
    struct run run;
    struct team *team;
    struct os_thread thread;
    VEC(struct group *) resident;
    unsigned passes_unfinished;
    bool busy;
    double idle_since;
};

static unsigned next_random(struct group *group)
{
    group->random = group->random * 1664525 + 1013904223;
    return group->random >> 16;
}

static bool can_run(const struct wave *wave)
{
    if (wave->state == WAVE_AT_BARRIER)
        return wave->barrier_phase && wave->barrier_phase != wave->group->barrier_phase;
    return wave->state != WAVE_ENDED;
}

/* Wavefronts leave a barrier together, so on hardware their first LDS reads come before anything
 * that depends on one. Programs rely on that: llama.cpp's softmax overwrites what others read. */
static void leave_barrier(struct group *group, unsigned first)
{
    group->barrier_opened = false;
    for (unsigned i = 0; i < group->wave_count; i++) {
        struct wave *wave = &group->waves[(first + i) % group->wave_count];
        if (wave->state == WAVE_AT_BARRIER && can_run(wave))
            wave_leave_barrier(wave);
    }
}

/* The order and the lengths of turns vary, the same way in every run, so that races show. */
static void run_group(struct group *group)
{
    for (unsigned turn = 0; turn < TURNS_PER_PASS && group->live; turn++) {
        unsigned first = next_random(group) % group->wave_count;
        struct wave *waiting = NULL;
        bool ran = group->barrier_opened;
        if (group->barrier_opened)
            leave_barrier(group, first);
        for (unsigned i = 0; i < group->wave_count && !group->barrier_opened; i++) {
            struct wave *wave = &group->waves[(first + i) % group->wave_count];
            if (can_run(wave)) {
                wave_run(wave, (int)(next_random(group) % LONGEST_QUANTUM));
                ran = true;
            } else if (wave->state == WAVE_AT_BARRIER) {
                waiting = wave;
            }
        }
        if (!ran)
            wave_fault(waiting, "deadlock: every wavefront waits at a barrier that cannot open");
    }
}

/* A wavefront that spins keeps coming back to the same few states. */
static bool reached_new_state(struct wave *wave)
{
    const struct register_counts *has = &wave->run->kernel.has;
    const size_t row = MAX_LANES * sizeof(uint32_t);
    uint64_t hash = XXH3_64bits_withSeed(wave->s, sizeof wave->s, wave->pc);
    hash ^= XXH3_64bits(vgpr(wave, 0), has->vgprs * row);
    if (has->agprs)
        hash += XXH3_64bits(vgpr(wave, REG_AGPR), has->agprs * row);
    for (unsigned i = 0; i < STATE_HASHES && i < wave->hashed; i++)
        if (wave->state_hashes[i] == hash)
            return false;
    wave->state_hashes[wave->hashed++ % STATE_HASHES] = hash;
    return true;
}

static bool group_progressed(struct group *group)
{
    for (unsigned i = 0; i < group->wave_count; i++)
        if (reached_new_state(&group->waves[i]))
            return true;
    return false;
}

static bool groups_left(const struct team *team)
{
    return team->next_group < team->group_count;
}

/* Starts the next workgroup in `group`, or destroys that if none is left. */
static bool reuse(struct team *team, struct group *group)
{
    uint64_t index = team->next_group++;
    if (index < team->group_count)
        group_start(group, index);
    else
        group_destroy(group);
    return index < team->group_count;
}

/* Doubles the resident workgroups, if it can. */
static bool admit_more(struct scheduler *scheduler)
{
    const size_t count = scheduler->resident.count;
    if (count && count * scheduler->resident.items[0]->wave_count >= MAX_RESIDENT_WAVES)
        return false;
    for (size_t added = 0; (!added || added < count) && groups_left(scheduler->team); added++) {
        struct group *group = group_create(&scheduler->run);
        if (reuse(scheduler->team, group))
            vec_push(&scheduler->resident, group);
    }
    scheduler->passes_unfinished = 0;
    return scheduler->resident.count > count;
}

static void set_busy(struct scheduler *scheduler, bool busy)
{
    if (busy != scheduler->busy)
        scheduler->team->busy += busy ? 1 : -1;
    scheduler->busy = busy;
}

/* Only another thread, another queue or the host can change what the wavefronts wait for. */
static void wait_for_others(struct scheduler *scheduler)
{
    if (scheduler->team->busy)
        scheduler->idle_since = os_seconds();
    if (os_seconds() - scheduler->idle_since > DEADLOCK_SECONDS) {
        struct group *group = scheduler->resident.items[0];
        struct wave *wave = group->waves;
        while (!can_run(wave) && wave + 1 != group->waves + group->wave_count)
            wave++;
        wave_fault(wave, "deadlock: every wavefront spins, and nothing changes");
    }
    set_busy(scheduler, false);
    os_thread_nap();
}

static void run_pass(struct scheduler *scheduler)
{
    bool finished = false, progressed = false;
    for (size_t i = 0; i < scheduler->resident.count; i++) {
        struct group *group = scheduler->resident.items[i];
        run_group(group);
        finished |= !group->live;
        if (group->live)
            progressed = progressed || group_progressed(group);
        else if (!reuse(scheduler->team, group))
            scheduler->resident.items[i--] = scheduler->resident.items[--scheduler->resident.count];
    }
    scheduler->passes_unfinished = finished ? 0 : scheduler->passes_unfinished + 1;
    if (finished || progressed || admit_more(scheduler))
        set_busy(scheduler, true);
    else
        wait_for_others(scheduler);
    if (scheduler->passes_unfinished >= PATIENCE)
        admit_more(scheduler);
}

static bool needs_help(const struct scheduler *scheduler)
{
    const struct team *team = scheduler->team;
    if (scheduler != team->members || team->started == team->size || !groups_left(team))
        return false;
    uint64_t instructions = 0;
    for (size_t i = 0; i < GPU_CLASS_COUNT; i++)
        instructions += scheduler->run.stats.instructions[i];
    return instructions > SOLO_INSTRUCTIONS;
}

static void *run_groups(void *argument);

static void start_helper(struct team *team)
{
    struct scheduler *helper = &team->members[team->started];
    const struct run *run = &team->members->run;
    *helper = (struct scheduler){
        .run = {.gpu = run->gpu, .dispatch = run->dispatch, .kernel = run->kernel}, .team = team};
    if (os_thread_start(&helper->thread, run_groups, helper))
        team->started++;
    else
        team->size = team->started;
}

static void *run_groups(void *argument)
{
    struct scheduler *scheduler = argument;
    struct team *team = scheduler->team;
    set_busy(scheduler, true);
    if (setjmp(scheduler->run.on_fault))
        atomic_compare_exchange_strong(&team->failed, &(struct scheduler *){NULL}, scheduler);
    else
        admit_more(scheduler);
    while (scheduler->resident.count && !team->failed) {
        run_pass(scheduler);
        while (needs_help(scheduler))
            start_helper(team);
    }
    set_busy(scheduler, false);
    vec_each (group, &scheduler->resident)
        group_destroy(*group);
    free(scheduler->resident.items);
    return NULL;
}

static uint64_t count_groups(const struct gpu_dispatch *dispatch)
{
    uint64_t count = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        count *= groups_along(dispatch, axis);
    return count;
}

static bool run_team(const struct run *run, struct gpu_stats *stats, struct buffer *fault)
{
    struct team team = {
        .group_count = count_groups(run->dispatch), .size = os_processor_count(), .started = 1};
    team.members = xrealloc(NULL, team.size * sizeof *team.members);
    *team.members = (struct scheduler){.run = *run, .team = &team};
    run_groups(team.members);
    for (unsigned i = 1; i < team.started; i++)
        os_thread_join(&team.members[i].thread);
    const struct scheduler *failed = team.failed;
    if (failed)
        buffer_append(fault, failed->run.fault.data, failed->run.fault.size);
    for (struct scheduler *member = team.members; member != team.members + team.started; member++) {
        for (size_t i = 0; i < GPU_CLASS_COUNT; i++)
            stats->instructions[i] += member->run.stats.instructions[i];
        stats->wavefronts += member->run.stats.wavefronts;
        buffer_free(&member->run.fault);
    }
    free(team.members);
    return !failed;
}

bool gpu_run(struct gpu *gpu, const struct gpu_dispatch *dispatch, struct gpu_stats *stats,
             struct buffer *fault)
{
    struct run run = {.gpu = gpu, .dispatch = dispatch};
    const char *problem = kernel_read(&run);
    if (problem) {
        buffer_printf(fault, "kernel %s: %s", dispatch->kernel_name, problem);
        return false;
    }
    /* The program may have turned off the host's denormals, or changed its rounding. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    bool completed = run_team(&run, stats, fault);
    fesetenv(&environment);
    return completed;
}
