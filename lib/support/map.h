#pragma once

#include "support/span.h"

/* A hash map from addresses to words. A zeroed map is empty. Release it with free(map.entries). */
struct map {
    struct map_entry {
        const void *key;
        uintptr_t value;
    } *entries;
    size_t count, capacity;
};

/* The key's value, added as 0 if it is new. The pointer holds until the next call. */
uintptr_t *map_at(struct map *map, const void *key);
