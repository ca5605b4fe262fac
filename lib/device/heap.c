/* malloc and free: first fit over a list of free blocks in address order, under the GPU's lock.
 * Neighbours merge, so memory that was freed serves any later size. */
#include "device/device.h"

/* Places are offsets in the heap. The block at 0 is the head of the list and has no bytes. */
struct block {
    uint64_t size; /* with this header */
    uint64_t next; /* of a free block; 0 ends the list */
};

INLINE GLOBAL struct block *block_at(uint64_t place)
{
    return (GLOBAL struct block *)(services()->heap + place);
}

INLINE void start_heap(void)
{
    if (block_at(0)->size)
        return;
    block_at(0)->size = 1; /* adjoins nothing */
    block_at(0)->next = sizeof(struct block);
    block_at(sizeof(struct block))->size = services()->heap_size / 16 * 16 - sizeof(struct block);
}

INLINE uint64_t take(uint64_t size)
{
    start_heap();
    for (uint64_t before = 0, place; (place = block_at(before)->next); before = place) {
        GLOBAL struct block *block = block_at(place);
        if (block->size < size)
            continue;
        if (block->size == size) {
            block_at(before)->next = block->next;
        } else {
            block->size -= size;
            block = block_at(place + block->size);
            block->size = size;
        }
        return (uint64_t)(block + 1);
    }
    return 0;
}

INLINE void join(uint64_t place, uint64_t next)
{
    bool adjoins = place + block_at(place)->size == next;
    block_at(place)->size += adjoins ? block_at(next)->size : 0;
    block_at(place)->next = adjoins ? block_at(next)->next : next;
}

INLINE void give_back(uint64_t place)
{
    uint64_t before = 0, next;
    while ((next = block_at(before)->next) && next < place)
        before = next;
    join(place, next);
    join(before, place);
}

__attribute__((noinline)) uint64_t heap_allocate(uint64_t size)
{
    uint64_t address = 0;
    if (services() && size < services()->heap_size && services()->heap_size >= 64)
        each_lane_locked (&services()->lock)
            address = take((size + 15) / 16 * 16 + sizeof(struct block));
    return address;
}

__attribute__((noinline)) void heap_release(uint64_t address)
{
    if (address)
        each_lane_locked (&services()->lock)
            give_back(address - services()->heap - sizeof(struct block));
}
