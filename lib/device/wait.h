/* What lib/lower/schedule.c and wait.c share. */
#pragma once

#include <stdint.h>

enum wait_kind {
    WAIT_NOTHING, /* a turn in a spin loop */
    WAIT_EXIT,
    WAIT_BARRIER,
    WAIT_ARRIVAL, /* counts at a barrier, and goes on */
    WAIT_RELEASE, /* has been counted at a software barrier */
    WAIT_OTHERS,  /* before a call: until no other lane could still come to it */
    WAIT_WARP,    /* and above, one for each warp operation: for the lanes in `subject` */
};

/* What one lane waits for. */
struct wait {
    uint32_t kind;
    uint32_t subject; /* a member mask, a barrier's number, or a call's place */
    uint32_t threads; /* that the barrier expects; 0 for all that have not exited */
    uint32_t votes;   /* the lane's own, then the barrier's total */
    uint32_t generation;
};

/* In shared memory, for kernels whose barriers count threads. */
struct barriers {
    uint64_t states[16];
    uint32_t running; /* threads */
};
