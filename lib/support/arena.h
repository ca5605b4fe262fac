#pragma once

#include <stddef.h>

/* Memory that is released all at once. A zeroed arena is empty. */
struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t left;
};

/* Returns zeroed memory, aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_string(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);

#define arena_new(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
