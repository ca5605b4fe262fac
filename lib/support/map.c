#include "support/map.h"

#include "support/memory.h"

static struct map_entry *probe(const struct map *map, const void *key)
{
    size_t i = (uint64_t)(uintptr_t)key * 0x9e3779b97f4a7c15U >> 32;
    while (map->entries[i &= map->capacity - 1].key && map->entries[i].key != key)
        i++;
    return &map->entries[i];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 32;
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uintptr_t *map_at(struct map *map, const void *key)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct map_entry *entry = probe(map, key);
    map->count += !entry->key;
    entry->key = key;
    return &entry->value;
}
