/* The host's half of printf, assert, trap and malloc; format/services.h has the contract. Nothing
 * is allocated until a kernel needs it. The functions expect the GPU to be HIP's current device. */
#pragma once

#include "core/gpu.h"
#include "format/services.h"

enum { LIMIT_COUNT = PTX2GCN_LIMIT_HEAP + 1 };

/* Stands for all streams of a GPU. */
#define EVERY_STREAM ((ptx2gcn_stream)UINTPTR_MAX)

struct service_host {
    struct gpu *gpu;
    atomic_size_t limits[LIMIT_COUNT];

    struct os_lock lock; /* held while a kernel that needs services is queued */
    struct services *on_device;
    struct services initial;

    /* Launches that may leave something to collect, and how many of them are known to be over. */
    _Atomic uint64_t launched, collected;
    ptx2gcn_stream launch_stream; /* of those that are not over; EVERY_STREAM for several */
    atomic_int kept_error;        /* from services_flush */
};

void services_open(struct service_host *host, struct gpu *gpu);
/* No kernel that uses them may be running or loaded. */
void services_close(struct service_host *host);

int services_set_limit(struct service_host *host, enum ptx2gcn_limit limit, size_t bytes);

/* For a code object's imports. */
int services_address(struct service_host *host, uint64_t *address);

/* With the lock held, before queueing a kernel with these needs. */
int services_provide(struct service_host *host, unsigned needs, ptx2gcn_stream stream);

/* Waits for a stream or for EVERY_STREAM, writes what kernels printed, and reports a fault once. */
int services_synchronize(struct service_host *host, ptx2gcn_stream stream);

/* The same without the waiting, after some other call has seen work finish. */
int services_collect(struct service_host *host);

/* Like services_synchronize for EVERY_STREAM, but keeps a fault for the next call to report. */
void services_flush(struct service_host *host);
