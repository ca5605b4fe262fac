#include "support/arena.h"

#include "support/memory.h"
#include "support/span.h"

#include <string.h>

enum { CHUNK_SIZE = 32 << 10 };

struct arena_chunk {
    struct arena_chunk *next;
    char bytes[];
};

static char *add_chunk(struct arena *arena, size_t size)
{
    struct arena_chunk *chunk = xcalloc(1, sizeof *chunk + size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = align_up(size, 8);
    if (size > CHUNK_SIZE / 4)
        return add_chunk(arena, size);
    if (size >= arena->left) {
        arena->next = add_chunk(arena, CHUNK_SIZE);
        arena->left = CHUNK_SIZE;
    }
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free(chunk);
    }
    *arena = (struct arena){0};
}
