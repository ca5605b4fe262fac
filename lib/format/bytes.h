/* Bounds-checked reading of little-endian data at any alignment, on a little-endian host. */
#pragma once

#include "support/span.h"

#include <string.h>

/* Empty, with NULL data, if the range is not inside. */
static inline struct span span_slice(struct span span, uint64_t offset, uint64_t size)
{
    if (!span.data || !span_holds(span, offset, size))
        return (struct span){0};
    return (struct span){span.data + offset, size};
}

static inline struct span span_from(struct span span, uint64_t offset)
{
    return span_slice(span, offset, span.size - offset);
}

static inline bool span_copy(struct span span, uint64_t offset, void *out, size_t size)
{
    if (!span_holds(span, offset, size))
        return false;
    memcpy(out, span.data + offset, size);
    return true;
}

#define span_read(span, offset, out) span_copy(span, offset, out, sizeof *(out))

static inline bool span_starts(struct span span, const char *prefix)
{
    return span.size >= strlen(prefix) && memcmp(span.data, prefix, strlen(prefix)) == 0;
}

/* NULL unless a terminated string starts there. */
static inline const char *span_string(struct span span, uint64_t offset)
{
    if (offset >= span.size || !memchr(span.data + offset, 0, span.size - offset))
        return NULL;
    return (const char *)span.data + offset;
}
