/* Decides which wavefront runs next. Workgroups start in order, and one at a time for as long as
 * they finish; more become resident when they seem to wait for each other. */
#include "sim/gpu/wave.h"
#include "support/memory.h"

#include <threads.h>
#include <xxhash.h>

enum {
    TURNS_PER_PASS = 32,       /* of each wavefront, before the next workgroup runs */
    LONGEST_QUANTUM = 512,     /* in instructions */
    PATIENCE = 64,             /* passes with no workgroup finished, before more start anyway */
    MAX_RESIDENT_WAVES = 8192, /* more than a real GPU holds */
    DEADLOCK_MILLISECONDS = 5000
};

struct scheduler {
    struct run run;
    VEC(struct group *) resident;
    size_t resident_limit;
    uint64_t next_group, group_count;
    uint32_t random;
    unsigned passes_unfinished, idle_milliseconds;
};

static uint32_t next_random(struct scheduler *scheduler)
{
    scheduler->random = scheduler->random * 1664525 + 1013904223;
    return scheduler->random >> 16;
}

static bool can_run(const struct wave *wave)
{
    if (wave->state == WAVE_AT_BARRIER)
        return wave->barrier_phase && wave->barrier_phase != wave->group->barrier_phase;
    return wave->state != WAVE_ENDED;
}

/* The order and the lengths of turns vary, the same way in every run, so that races show. */
static void run_group(struct scheduler *scheduler, struct group *group)
{
    for (unsigned turn = 0; turn < TURNS_PER_PASS && group->live; turn++) {
        unsigned first = next_random(scheduler) % group->wave_count;
        struct wave *waiting = NULL;
        bool ran = false;
        for (unsigned i = 0; i < group->wave_count; i++) {
            struct wave *wave = &group->waves[(first + i) % group->wave_count];
            if (can_run(wave)) {
                wave_run(wave, (int)(next_random(scheduler) % LONGEST_QUANTUM));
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

static bool start_next(struct scheduler *scheduler, struct group *group)
{
    if (scheduler->next_group == scheduler->group_count)
        return false;
    group_start(group, scheduler->next_group++);
    return true;
}

static bool admit_more(struct scheduler *scheduler)
{
    size_t count = scheduler->resident.count;
    if (scheduler->next_group == scheduler->group_count ||
        count * scheduler->resident.items[0]->wave_count >= MAX_RESIDENT_WAVES)
        return false;
    scheduler->resident_limit = 2 * count;
    scheduler->passes_unfinished = 0;
    return true;
}

/* Only the host or another queue can still change what the wavefronts wait for. */
static void wait_for_outside(struct scheduler *scheduler)
{
    struct group *group = scheduler->resident.items[0];
    if (++scheduler->idle_milliseconds > DEADLOCK_MILLISECONDS) {
        struct wave *wave = group->waves;
        while (!can_run(wave) && wave + 1 != group->waves + group->wave_count)
            wave++;
        wave_fault(wave, "deadlock: every wavefront spins, and nothing changes");
    }
    thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void run_pass(struct scheduler *scheduler)
{
    bool finished = false, progressed = false;
    for (size_t i = 0; i < scheduler->resident.count; i++) {
        struct group *group = scheduler->resident.items[i];
        run_group(scheduler, group);
        if (group->live) {
            progressed = progressed || group_progressed(group);
            continue;
        }
        finished = true;
        if (!start_next(scheduler, group)) {
            group_destroy(group);
            scheduler->resident.items[i--] = scheduler->resident.items[--scheduler->resident.count];
        }
    }
    scheduler->passes_unfinished = finished ? 0 : scheduler->passes_unfinished + 1;
    if (finished || progressed)
        scheduler->idle_milliseconds = 0;
    else if (!admit_more(scheduler))
        wait_for_outside(scheduler);
    if (scheduler->passes_unfinished >= PATIENCE)
        admit_more(scheduler);
}

static bool run_groups(struct scheduler *scheduler)
{
    if (setjmp(scheduler->run.on_fault))
        return false;
    do {
        while (scheduler->resident.count < scheduler->resident_limit &&
               scheduler->next_group < scheduler->group_count) {
            struct group *group = group_create(&scheduler->run);
            vec_push(&scheduler->resident, group);
            start_next(scheduler, group);
        }
        run_pass(scheduler);
    } while (scheduler->resident.count);
    return true;
}

static uint64_t count_groups(const struct gpu_dispatch *dispatch)
{
    uint64_t count = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        count *= (dispatch->grid[axis] + (uint64_t)dispatch->workgroup[axis] - 1) /
                 dispatch->workgroup[axis];
    return count;
}

bool gpu_run(struct gpu *gpu, const struct gpu_dispatch *dispatch, struct gpu_stats *stats,
             struct buffer *fault)
{
    struct scheduler scheduler = {.run = {.gpu = gpu, .dispatch = dispatch}, .resident_limit = 1};
    struct run *run = &scheduler.run;
    const char *problem = kernel_read(run);
    if (problem) {
        buffer_printf(fault, "kernel %s: %s", dispatch->kernel_name, problem);
        return false;
    }
    scheduler.group_count = count_groups(dispatch);
    bool completed = !scheduler.group_count || run_groups(&scheduler);
    if (!completed)
        buffer_append(fault, run->fault.data, run->fault.size);
    for (size_t i = 0; i < GPU_CLASS_COUNT; i++)
        stats->instructions[i] += run->stats.instructions[i];
    stats->wavefronts += run->stats.wavefronts;
    vec_each (group, &scheduler.resident)
        group_destroy(*group);
    free(scheduler.resident.items);
    buffer_free(&run->fault);
    return completed;
}
