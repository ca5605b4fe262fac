/* From a stream's handle to its object. */
#pragma once

#include "cuda/driver.h"

extern atomic_int capture_count __attribute__((visibility("hidden")));

static inline bool stream_is_default(CUstream stream)
{
    return (uintptr_t)stream <= (uintptr_t)CU_STREAM_PER_THREAD;
}

/* Replaces a default stream's handle by its object, and enters the stream's context. */
int stream_find(CUstream *stream);

int stream_enter_slowly(CUstream *stream);

/* Like stream_find, for a call that queues work or waits, which a capture may forbid. */
static inline int stream_enter(CUstream *stream)
{
    if (!stream_is_default(*stream) && context_ready((*stream)->resource.context))
        return 0;
    if (*stream || this_thread.per_thread || capture_count || !context_ready(this_thread.current))
        return stream_enter_slowly(stream);
    *stream = &this_thread.current->default_stream;
    return 0;
}
