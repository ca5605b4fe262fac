/* The host's half of printf, assert, trap and malloc; format/services.h has the contract. Nothing
 * is allocated until a kernel needs it. The functions expect the GPU to be HIP's current device. */
#pragma once

#include "core/gpu.h"
#include "format/services.h"

enum { LIMIT_COUNT = PTX2GCN_LIMIT_HEAP + 1 };

/* These stand for all streams of a GPU, and for none. */
#define EVERY_STREAM ((ptx2gcn_stream)UINTPTR_MAX)
#define NO_STREAM ((ptx2gcn_stream)(UINTPTR_MAX - 1))

struct service_host {
    struct gpu *gpu;
    atomic_size_t limits[LIMIT_COUNT];

    struct os_lock lock; /* held while a kernel that prints or allocates is queued */
    struct services *on_device;
    struct services initial;

    /* The stream of the launches that may leave something to collect; EVERY_STREAM for several. A
     * thread that is about to wait for them all takes them over, and counts as a collector. */
    _Atomic(ptx2gcn_stream) pending;
    atomic_int collectors;
    atomic_int kept_error; /* from services_flush */
};

void services_open(struct service_host *host, struct gpu *gpu);
/* No kernel that uses them may be running or loaded. */
void services_close(struct service_host *host);

int services_set_limit(struct service_host *host, enum ptx2gcn_limit limit, size_t bytes);

/* For a code object's imports. */
int services_address(struct service_host *host, uint64_t *address);

/* With the lock held, before queueing a kernel with these needs. */
int services_provide(struct service_host *host, unsigned needs);

/* After queueing a kernel that may print or fail. */
static inline void services_note_launch(struct service_host *host, ptx2gcn_stream stream)
{
    ptx2gcn_stream seen = host->pending;
    while (seen != stream && seen != EVERY_STREAM &&
           !atomic_compare_exchange_weak(&host->pending, &seen,
                                         seen == NO_STREAM ? stream : EVERY_STREAM))
        ;
}

/* Waits for a stream or for EVERY_STREAM, writes what kernels printed, and reports a fault once. */
int services_synchronize(struct service_host *host, ptx2gcn_stream stream);

/* The same without the waiting, after some other call has seen work finish. */
int services_collect(struct service_host *host);

/* Like services_synchronize for EVERY_STREAM, but keeps a fault for the next call to report. */
void services_flush(struct service_host *host);
