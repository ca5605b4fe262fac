#include "cuda/memory.h"

#include <search.h>

enum { PITCH_ALIGNMENT = 256 };

static struct os_lock table_lock;
static void *table;

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->start, b_start = (uintptr_t)b->start;
    return (a_start >= b_start + b->size) - (b_start >= a_start + a->size);
}

/* With the lock held. */
static struct allocation *overlapping(const void *start, size_t size)
{
    struct allocation key = {.start = (uint8_t *)start, .size = size};
    struct allocation **node = tfind(&key, &table, compare);
    return node ? *node : NULL;
}

static void release_allocation(struct resource *resource)
{
    struct allocation *allocation = (struct allocation *)resource;
    os_lock(&table_lock);
    tdelete(allocation, &table, compare);
    os_unlock(&table_lock);
    if (allocation->pool)
        pool_take_back(allocation);
    else if (allocation->kind == MEMORY_PINNED)
        hip.HostFree(allocation->start);
    else if (allocation->kind == MEMORY_REGISTERED)
        hip.HostUnregister(allocation->start);
    else if (allocation->kind == MEMORY_MAPPED)
        hip.MemUnmap(allocation->start, allocation->size);
    else
        hip.Free(allocation->start);
    free(allocation);
}

void allocation_add(CUcontext context, struct allocation allocation)
{
    struct allocation *entry = xcalloc(1, sizeof *entry);
    *entry = allocation;
    entry->id = unique_id();
    if (!entry->device_start)
        entry->device_start = entry->start;
    resource_attach(&entry->resource, context, release_allocation);
    os_lock(&table_lock);
    tsearch(entry, &table, compare);
    os_unlock(&table_lock);
}

static bool find_range(const void *start, size_t size, struct allocation *found)
{
    os_lock(&table_lock);
    const struct allocation *entry = overlapping(start, size);
    if (entry) {
        /* The links of `resource` belong to the context's lock. */
        *found = (struct allocation){.resource.context = entry->resource.context,
                                     .kind = entry->kind,
                                     .start = entry->start,
                                     .device_start = entry->device_start,
                                     .size = entry->size,
                                     .flags = entry->flags,
                                     .id = entry->id,
                                     .pool = entry->pool};
    }
    os_unlock(&table_lock);
    return entry;
}

bool allocation_find(const void *address, struct allocation *found)
{
    return find_range(address, 1, found);
}

int allocation_remove(const void *start, unsigned kinds, ptx2gcn_stream freed_in)
{
    os_lock(&table_lock);
    struct allocation *entry = overlapping(start, 1);
    bool valid = entry && entry->start == start && kinds >> entry->kind & 1;
    if (valid)
        entry->freed_in = freed_in;
    os_unlock(&table_lock);
    return valid ? resource_destroy(entry) : CUDA_ERROR_INVALID_VALUE;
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
    (void)element_bytes;
    size_t size;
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
    TRY(context_bind(found.resource.context));
    int fault = context_wait(found.resource.context, EVERY_STREAM);
    TRY(allocation_remove(start, kinds, NULL));
    return fault;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    return wait_and_free(as_pointer(address), 1 << MEMORY_DEVICE | 1 << MEMORY_MANAGED);
}

CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
    CUcontext context;
    TRY(context_enter(&context));
    TRY(ANSWER(memory, NULL));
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
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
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
    int error = memory ? wait_and_free(memory, 1 << MEMORY_REGISTERED) : CUDA_ERROR_INVALID_VALUE;
    return memory && error == CUDA_ERROR_INVALID_VALUE ? CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED
                                                       : error;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    CUcontext context;
    size_t unused;
    TRY(context_enter(&context));
    return HIP(MemGetInfo, free_bytes ? free_bytes : &unused, total_bytes ? total_bytes : &unused);
}
