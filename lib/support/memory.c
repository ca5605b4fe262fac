#include "support/memory.h"

#include <stdarg.h>
#include <stdio.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("ptx2gcn: error: out of memory\n", stderr);
        _Exit(1);
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *xrealloc(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

char *xformat(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

void *vec_grow(void *items, size_t *capacity, size_t item_size)
{
    *capacity = *capacity ? 2 * *capacity : 8;
    return xrealloc(items, *capacity * item_size);
}
