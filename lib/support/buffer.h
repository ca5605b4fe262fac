#pragma once

#include "support/span.h"

#include <stdarg.h>

/* Growable bytes. A zeroed buffer is empty; once written to, a NUL follows its last byte. */
struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Appends `size` zero bytes and returns their address, which holds until the next append. */
void *buffer_extend(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_align(struct buffer *buffer, size_t alignment);
void buffer_printf(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));
void buffer_free(struct buffer *buffer);

static inline struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->size};
}
