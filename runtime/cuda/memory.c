/* Allocating and freeing. */
#include "cuda/memory.h"

#include <search.h>

enum { PITCH_ALIGNMENT = 256 };

struct record {
    struct resource resource;
    struct allocation allocation;
    ptx2gcn_stream freed_in; /* set on its way back to a pool */
};

static struct os_lock table_lock;
static void *table;

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct allocation *a = &((const struct record *)left)->allocation;
    const struct allocation *b = &((const struct record *)right)->allocation;
    uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    return (a_start >= b_start + b->size) - (b_start >= a_start + a->size);
}

/* With the lock held. */
static struct record *overlapping(const void *start, size_t size)
{
    struct record key = {.allocation = {.start = (uint8_t *)start, .size = size}};
    struct record **node = tfind(&key, &table, compare);
    return node ? *node : NULL;
}

static void give_back(const struct allocation *allocation, ptx2gcn_stream freed_in)
{
    if (allocation->pool)
        pool_take_back(allocation, freed_in);
    else if (allocation->kind == MEMORY_PINNED)
        hip.HostFree(allocation->start);
    else if (allocation->kind == MEMORY_REGISTERED)
        hip.HostUnregister(allocation->start);
    else if (allocation->kind == MEMORY_MAPPED)
        hip.MemUnmap(allocation->start, allocation->size);
    else if (!allocation->in_module)
        hip.Free(allocation->start);
}

static void release_record(struct resource *resource)
{
    struct record *record = (struct record *)resource;
    os_lock(&table_lock);
    tdelete(record, &table, compare);
    os_unlock(&table_lock);
    give_back(&record->allocation, record->freed_in);
    free(record);
}

void allocation_add(CUcontext context, struct allocation allocation)
{
    struct record *record = xcalloc(1, sizeof *record);
    allocation.context = context;
    allocation.id = unique_id();
    allocation.device_start = allocation.device_start ?: allocation.start;
    record->allocation = allocation;
    resource_attach(&record->resource, context, release_record);
    os_lock(&table_lock);
    tsearch(record, &table, compare);
    os_unlock(&table_lock);
}

static bool find_range(const void *start, size_t size, struct allocation *found)
{
    os_lock(&table_lock);
    const struct record *record = overlapping(start, size);
    if (record)
        *found = record->allocation;
    os_unlock(&table_lock);
    return record;
}

bool allocation_find(const void *address, struct allocation *found)
{
    return find_range(address, 1, found);
}

static int remove_record(const void *start, unsigned kinds, bool in_module, ptx2gcn_stream freed_in)
{
    os_lock(&table_lock);
    struct record *record = overlapping(start, 1);
    const struct allocation *found = record ? &record->allocation : NULL;
    bool valid =
        found && found->start == start && kinds >> found->kind & 1 && found->in_module == in_module;
    if (valid)
        record->freed_in = freed_in;
    os_unlock(&table_lock);
    return valid ? resource_destroy(record) : CUDA_ERROR_INVALID_VALUE;
}

int allocation_remove(const void *start, unsigned kinds, ptx2gcn_stream freed_in)
{
    return remove_record(start, kinds, false, freed_in);
}

void allocation_forget(const void *start)
{
    remove_record(start, ~0U, true, NULL);
}

int device_allocate(CUcontext context, size_t size, void **memory)
{
    if (!HIP(Malloc, memory, size))
        return 0;
    pools_trim(context, true);
    return HIP(Malloc, memory, size);
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    CUcontext context;
    void *memory;
    TRY(context_enter(&context));
    if (!address || !size)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(device_allocate(context, size, &memory));
    allocation_add(context,
                   (struct allocation){.kind = MEMORY_DEVICE, .start = memory, .size = size});
    *address = (uintptr_t)memory;
    return 0;
}

CUresult cuMemAllocPitch_v2(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                            unsigned element_bytes)
{
    size_t size;
    if (element_bytes != 4 && element_bytes != 8 && element_bytes != 16)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(ANSWER(pitch, align_up(width, PITCH_ALIGNMENT)));
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &size))
        return CUDA_ERROR_OUT_OF_MEMORY;
    return cuMemAlloc_v2(address, size);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    CUcontext context;
    void *memory;
    TRY(context_enter(&context));
    if (!address || !size)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(HIP(MallocManaged, &memory, size, flags));
    allocation_add(context,
                   (struct allocation){.kind = MEMORY_MANAGED, .start = memory, .size = size});
    *address = (uintptr_t)memory;
    return 0;
}

/* Freeing waits for the GPU, and programs count on that to see their kernels' output. */
static int wait_and_free(const void *start, unsigned kinds)
{
    struct allocation found;
    if (!start || hip.gone)
        return 0;
    if (!allocation_find(start, &found))
        return CUDA_ERROR_INVALID_VALUE;
    int fault = context_wait(found.context, EVERY_STREAM);
    TRY(allocation_remove(start, kinds, NULL));
    return fault;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    return wait_and_free(as_pointer(address), 1 << MEMORY_DEVICE | 1 << MEMORY_MANAGED);
}

CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
    const unsigned known =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    CUcontext context;
    TRY(context_enter(&context));
    TRY(ANSWER(flags & ~known ? NULL : memory, NULL));
    if (!size)
        return 0;
    /* HIP's default is what the flags can ask for at most: portable, mapped and coherent. */
    TRY(HIP(HostMalloc, memory, size, 0));
    allocation_add(
        context,
        (struct allocation){.kind = MEMORY_PINNED, .start = *memory, .size = size, .flags = flags});
    return 0;
}

CUresult cuMemAllocHost_v2(void **memory, size_t size)
{
    return cuMemHostAlloc(memory, size, 0);
}

CUresult cuMemFreeHost(void *memory)
{
    return wait_and_free(memory, 1 << MEMORY_PINNED);
}

CUresult cuMemHostRegister_v2(void *memory, size_t size, unsigned flags)
{
    CUcontext context;
    struct allocation found;
    void *mapped;
    TRY(context_enter(&context));
    if (!memory || !size)
        return CUDA_ERROR_INVALID_VALUE;
    if (find_range(memory, size, &found))
        return found.kind == MEMORY_REGISTERED ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                               : CUDA_ERROR_INVALID_VALUE;
    TRY(HIP(HostRegister, memory, size, 0));
    int error = HIP(HostGetDevicePointer, &mapped, memory, 0);
    if (error)
        hip.HostUnregister(memory);
    else
        allocation_add(context, (struct allocation){.kind = MEMORY_REGISTERED,
                                                    .start = memory,
                                                    .device_start = mapped,
                                                    .size = size,
                                                    .flags = flags});
    return error;
}

CUresult cuMemHostUnregister(void *memory)
{
    struct allocation found;
    if (!memory)
        return CUDA_ERROR_INVALID_VALUE;
    return allocation_find(memory, &found) ? wait_and_free(memory, 1 << MEMORY_REGISTERED)
                                           : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    CUcontext context;
    size_t unused;
    TRY(context_enter(&context));
    return HIP(MemGetInfo, free_bytes ? free_bytes : &unused, total_bytes ? total_bytes : &unused);
}
