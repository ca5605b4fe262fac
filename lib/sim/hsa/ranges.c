#include "sim/hsa/ranges.h"

#include "support/memory.h"

#include <string.h>

typedef VEC(struct range) sorted_ranges;

static struct os_lock lock;
static sorted_ranges disjoint, locked;

static sorted_ranges *list_of(enum range_kind kind)
{
    return kind == RANGE_LOCKED ? &locked : &disjoint;
}

/* How many ranges start at or before `address`. */
static size_t count_up_to(const sorted_ranges *list, uint64_t address)
{
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)list->items[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool holds(const struct range *range, uint64_t address)
{
    return address - (uintptr_t)range->base < range->size;
}

static struct range *find(uint64_t address)
{
    size_t before = count_up_to(&disjoint, address);
    if (before && holds(&disjoint.items[before - 1], address))
        return &disjoint.items[before - 1];
    struct range *longest = NULL;
    vec_each (range, &locked)
        if (holds(range, address) &&
            (!longest || range->base + range->size > longest->base + longest->size))
            longest = range;
    return longest;
}

void ranges_add(struct range range)
{
    sorted_ranges *list = list_of(range.kind);
    os_lock(&lock);
    size_t place = count_up_to(list, (uintptr_t)range.base);
    vec_push(list, range);
    memmove(&list->items[place + 1], &list->items[place], (list->count - 1 - place) * sizeof range);
    list->items[place] = range;
    os_unlock(&lock);
}

bool ranges_remove(const void *base, enum range_kind kind, struct range *removed)
{
    sorted_ranges *list = list_of(kind);
    os_lock(&lock);
    size_t next = count_up_to(list, (uintptr_t)base);
    struct range *range = next ? &list->items[next - 1] : NULL;
    bool found = range && range->base == base && range->kind == kind;
    if (found) {
        if (removed)
            *removed = *range;
        memmove(range, range + 1, (list->count-- - next) * sizeof *range);
    }
    os_unlock(&lock);
    return found;
}

bool ranges_find(uint64_t address, struct range *found)
{
    os_lock(&lock);
    const struct range *range = find(address);
    if (range)
        *found = *range;
    os_unlock(&lock);
    return range;
}

bool ranges_set_guests(uint64_t address, uint32_t guests)
{
    os_lock(&lock);
    struct range *range = find(address);
    if (range)
        range->guests = guests;
    os_unlock(&lock);
    return range;
}

bool ranges_find_for_gpu(void *context, uint64_t address, struct gpu_range *found)
{
    const struct agent *agent = context;
    struct range range;
    if (!ranges_find(address, &range))
        return false;
    *found = (struct gpu_range){(uintptr_t)range.base, range.size, range.kind != RANGE_QUEUE};
    return range.owner == agent || !range.owner->gpu || (range.guests >> agent->node & 1);
}
