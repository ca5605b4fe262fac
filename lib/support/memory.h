/* Allocation that does not return on exhaustion, and growable arrays on top of it. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

void *xcalloc(size_t count, size_t size);
void *xrealloc(void *memory, size_t size);
char *xformat(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A zeroed VEC is empty. Release it with free(vec.items). */
#define VEC(type)               \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

void *vec_grow(void *items, size_t *capacity, size_t item_size);

#define vec_push(vec, ...)                                                                 \
    do {                                                                                   \
        if ((vec)->count == (vec)->capacity)                                               \
            (vec)->items = vec_grow((vec)->items, &(vec)->capacity, sizeof *(vec)->items); \
        (vec)->items[(vec)->count] = __VA_ARGS__;                                          \
        (vec)->count++;                                                                    \
    } while (0)

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator. */
#define vec_each(item, vec)                                \
    for (__typeof__((vec)->items + 0) item = (vec)->items; \
         item && item != (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */
