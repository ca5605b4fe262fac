/* The allocations that applications hold. We keep our own table, because what HIP says about a
 * pointer changes between its versions. */
#pragma once

#include "cuda/stream.h"

enum memory_kind { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED, MEMORY_REGISTERED, MEMORY_MAPPED };

struct allocation {
    CUcontext context;
    enum memory_kind kind;
    bool in_module;                /* a variable, which the program cannot free */
    uint8_t *start, *device_start; /* they differ only for registered host memory */
    size_t size;
    unsigned flags;
    uint64_t id;
    CUmemoryPool pool;
    size_t pool_bytes; /* the size of the pool's block */
};

static inline bool allocation_on_device(const struct allocation *allocation)
{
    return allocation->kind == MEMORY_DEVICE || allocation->kind == MEMORY_MAPPED;
}

/* Enters a copy of `allocation` in the table. The context releases the memory, at the latest. */
void allocation_add(CUcontext context, struct allocation allocation);

/* Copies out the allocation that holds `address`. */
bool allocation_find(const void *address, struct allocation *found);

/* Releases the allocation that starts there, if it is of one of the kinds in the bit mask. */
int allocation_remove(const void *start, unsigned kinds, ptx2gcn_stream freed_in);
/* Takes a module's variable out of the table, if it is still there. */
void allocation_forget(const void *start);

/* hipMalloc, which empties the context's pools if need be. */
int device_allocate(CUcontext context, size_t size, void **memory);

/* The block can be used again once the work that is now in `freed_in` is over. */
void pool_take_back(const struct allocation *allocation, ptx2gcn_stream freed_in);
