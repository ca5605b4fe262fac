/* Decides which lanes of a wavefront may go on, at the head of the scheduler's loop. */
#include "device/wait.h"
#include "device/device.h"

union state {
    uint64_t word;
    struct {
        uint16_t generation, arrived, votes;
        uint16_t last_votes; /* of the generation before */
    };
};

INLINE void block_barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

ALWAYS_INLINE bool wait_warp_has_met(const PRIVATE struct wait *wait)
{
    if (!wave_ballot(wait->kind >= WAIT_WARP))
        return false;
    uint32_t here = lanes_with_key((uint64_t)wait->kind << 32 | wait->subject);
    uint32_t missing = wait->subject & warp_ballot(wait->kind != WAIT_EXIT) & ~here;
    return wait->kind >= WAIT_WARP && !missing;
}

ALWAYS_INLINE bool wait_is_over(const PRIVATE struct wait *wait)
{
    bool all_at_barrier = !wave_ballot(wait->kind != WAIT_BARRIER);
    if (all_at_barrier)
        block_barrier();
    return all_at_barrier | (wait->kind == WAIT_NOTHING);
}

/* Calls go when no other lane can, the earliest first, since its lanes may come to the later. */
ALWAYS_INLINE bool wait_or_call(const PRIVATE struct wait *wait, bool ready)
{
    uint32_t site = wait->kind == WAIT_OTHERS ? wait->subject : UINT32_MAX;
    if (wave_ballot(ready))
        return ready;
    return (site == __builtin_amdgcn_wave_reduce_min_u32(site, 0)) & (site != UINT32_MAX);
}

ALWAYS_INLINE void wait_start(SHARED struct barriers *barriers, uint32_t threads)
{
    for (int i = 0; i < 16; i++)
        barriers->states[i] = 0;
    barriers->running = threads;
}

/* Adds arrivals and completes the barrier if they are the last. Returns the state before. */
INLINE union state arrive(SHARED struct barriers *barriers, const PRIVATE struct wait *wait,
                          uint32_t threads, uint32_t votes)
{
    SHARED uint64_t *place = &barriers->states[wait->subject % 16];
    union state old = {__scoped_atomic_load_n(place, __ATOMIC_ACQUIRE, BLOCK_SCOPE)}, new;
    do {
        uint32_t expected = wait->threads ? wait->threads
                                          : __scoped_atomic_load_n(&barriers->running,
                                                                   __ATOMIC_ACQUIRE, BLOCK_SCOPE);
        new = old;
        new.arrived += threads;
        new.votes += votes;
        if (new.arrived >= expected && (threads || old.generation == wait->generation))
            new = (union state){.generation = old.generation + 1, .last_votes = new.votes};
    } while (new.word != old.word &&
             !__scoped_atomic_compare_exchange_n(place, &old.word, new.word, false,
                                                 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE, BLOCK_SCOPE));
    return old;
}

/* A warp's first lane speaks for it. While waiting it arrives with no threads, which completes a
 * barrier whose missing threads have exited since. */
ALWAYS_INLINE bool wait_is_over_in_software(PRIVATE struct wait *wait,
                                            SHARED struct barriers *barriers)
{
    uint32_t kind = wait->kind;
    if (kind == WAIT_EXIT)
        __scoped_atomic_fetch_sub(&barriers->running, 1, __ATOMIC_RELEASE, BLOCK_SCOPE);
    uint32_t running = warp_ballot(kind != WAIT_EXIT), leader = __builtin_ctz(running | 1U << 31);
    uint32_t gathered = warp_ballot(kind == WAIT_BARRIER || kind == WAIT_ARRIVAL);
    uint32_t votes = __builtin_popcount(warp_ballot(wait->votes) & running);
    bool arrives = kind != WAIT_EXIT && gathered == running, polls = kind == WAIT_RELEASE;

    union state seen = {0};
    if ((arrives || polls) && wave_lane() % 32 == leader)
        seen = arrive(barriers, wait,
                      polls           ? 0
                      : wait->threads ? 32
                                      : __builtin_popcount(running),
                      polls ? 0 : votes);
    uint32_t generation = warp_read(seen.generation, leader),
             last_votes = warp_read(seen.last_votes, leader);
    bool released = polls && generation != wait->generation;
    if (released)
        wait->votes = last_votes;
    if (arrives && kind == WAIT_BARRIER) {
        wait->kind = WAIT_RELEASE;
        wait->generation = generation;
    }
    return released | (arrives && kind == WAIT_ARRIVAL) | (kind == WAIT_NOTHING);
}

/* bar.red where the hardware's barrier serves. The first one lets the last reduction finish. */
ALWAYS_INLINE uint32_t wait_count_votes(SHARED uint32_t *counter, bool vote)
{
    block_barrier();
    *counter = 0;
    block_barrier();
    uint32_t votes = __builtin_popcountll(wave_ballot(vote));
    if (is_first_active_lane())
        __scoped_atomic_fetch_add(counter, votes, __ATOMIC_RELAXED, BLOCK_SCOPE);
    block_barrier();
    return *counter;
}

/* One unit of s_sleep is 64 cycles: 30 to 60 ns. The manual caps the time at a millisecond. */
void wait_nanoseconds(uint32_t nanoseconds)
{
    for (uint32_t left = wave_first(nanoseconds < 1000000 ? nanoseconds : 1000000); left >= 64;
         left -= 64)
        __builtin_amdgcn_s_sleep(1);
}
