#include "support/buffer.h"

#include "support/memory.h"

#include <stdio.h>
#include <string.h>

static uint8_t *grow(struct buffer *buffer, size_t size)
{
    if (buffer->capacity - buffer->size <= size) {
        buffer->capacity += buffer->capacity / 2 + size + 64;
        buffer->data = xrealloc(buffer->data, buffer->capacity);
    }
    uint8_t *start = buffer->data + buffer->size;
    buffer->size += size;
    start[size] = 0;
    return start;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    return memset(grow(buffer, size), 0, size);
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(grow(buffer, size), data, size);
}

void buffer_align(struct buffer *buffer, size_t alignment)
{
    buffer_extend(buffer, align_up(buffer->size, alignment) - buffer->size);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
    va_list measured;
    va_copy(measured, args);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length >= 0)
        vsnprintf((char *)grow(buffer, length), (size_t)length + 1, format, args);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
