/* Stream-ordered allocation. A freed block keeps an event, on which its next user waits. */
#include "cuda/memory.h"
#include "cuda/work.h"

struct idle_block {
    void *memory, *freed; /* a HIP event */
    size_t size;
};

typedef VEC(struct idle_block) idle_blocks;

/* The context's lock guards it. */
struct CUmemPoolHandle_st {
    struct resource resource;
    idle_blocks idle;
    uint64_t values[CU_MEMPOOL_ATTR_USED_MEM_HIGH + 1];
    size_t limit;   /* on the bytes in use */
    bool destroyed; /* it goes with its last allocation */
};

enum {
    THRESHOLD = CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
    RESERVED = CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
    USED = CU_MEMPOOL_ATTR_USED_MEM_CURRENT,
    BLOCK_ALIGNMENT = 4096,
};

/* Each high-water mark follows its current value. */
static void count(CUmemoryPool pool, int current, int64_t change)
{
    if ((pool->values[current] += change) > pool->values[current + 1])
        pool->values[current + 1] = pool->values[current];
}

static bool has_surplus(CUmemoryPool pool, uint64_t keep)
{
    return pool->idle.count && pool->values[RESERVED] > keep;
}

/* With the lock held. */
static void take_surplus(CUmemoryPool pool, uint64_t keep, idle_blocks *surplus)
{
    while (has_surplus(pool, keep)) {
        struct idle_block block = pool->idle.items[--pool->idle.count];
        count(pool, RESERVED, -(int64_t)block.size);
        vec_push(surplus, block);
    }
}

/* hipFree waits for the GPU, and so for the events. */
static void free_blocks(idle_blocks blocks)
{
    vec_each (block, &blocks) {
        hip.Free(block->memory);
        hip.EventDestroy(block->freed);
    }
    free(blocks.items);
}

bool pools_past_threshold(CUcontext context)
{
    bool past = false;
    os_lock(&context->lock);
    vec_each (pool, &context->pools)
        past |= has_surplus(*pool, (*pool)->values[THRESHOLD]);
    os_unlock(&context->lock);
    return past;
}

void pools_trim(CUcontext context, bool everything)
{
    idle_blocks surplus = {0};
    os_lock(&context->lock);
    vec_each (pool, &context->pools)
        take_surplus(*pool, everything ? 0 : (*pool)->values[THRESHOLD], &surplus);
    os_unlock(&context->lock);
    free_blocks(surplus);
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep)
{
    if (!pool)
        return CUDA_ERROR_INVALID_VALUE;
    CUcontext context = pool->resource.context;
    idle_blocks surplus = {0};
    TRY(context_bind(context));
    os_lock(&context->lock);
    take_surplus(pool, keep, &surplus);
    os_unlock(&context->lock);
    free_blocks(surplus);
    return 0;
}

static void release_pool(struct resource *resource)
{
    CUmemoryPool pool = (CUmemoryPool)resource;
    CUcontext context = resource->context;
    cuMemPoolTrimTo(pool, 0);
    os_lock(&context->lock);
    for (size_t i = 0; i < context->pools.count; i++)
        if (context->pools.items[i] == pool)
            context->pools.items[i] = context->pools.items[--context->pools.count];
    os_unlock(&context->lock);
    free(pool->idle.items);
    free(pool);
}

static CUmemoryPool create_pool(CUcontext context, size_t limit)
{
    CUmemoryPool pool = xcalloc(1, sizeof *pool);
    pool->limit = limit ? limit : SIZE_MAX;
    for (int i = 1; i < THRESHOLD; i++)
        pool->values[i] = 1;
    resource_attach(&pool->resource, context, release_pool);
    os_lock(&context->lock);
    vec_push(&context->pools, pool);
    os_unlock(&context->lock);
    return pool;
}

static CUmemoryPool context_pool(CUcontext context, bool chosen)
{
    static struct os_lock creating;
    os_lock(&creating);
    if (!context->default_pool)
        context->default_pool = create_pool(context, 0);
    os_unlock(&creating);
    os_lock(&context->lock);
    CUmemoryPool pool = chosen && context->pool ? context->pool : context->default_pool;
    os_unlock(&context->lock);
    return pool;
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device)
{
    CUcontext context;
    TRY(context_for_device(device, &context));
    return ANSWER(pool, context_pool(context, false));
}

CUresult cuDeviceGetMemPool(CUmemoryPool *pool, CUdevice device)
{
    CUcontext context;
    TRY(context_for_device(device, &context));
    return ANSWER(pool, context_pool(context, true));
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool)
{
    if (!pool || pool->resource.context->device != device)
        return CUDA_ERROR_INVALID_VALUE;
    os_lock(&pool->resource.context->lock);
    pool->resource.context->pool = pool;
    os_unlock(&pool->resource.context->lock);
    return 0;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const struct pool_properties *properties)
{
    CUcontext context;
    if (!properties)
        return CUDA_ERROR_INVALID_VALUE;
    if (properties->handleTypes || properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return LACKS("a memory pool that is shared or on the host");
    TRY(context_for_device(properties->location.id, &context));
    return ANSWER(pool, create_pool(context, properties->maxSize));
}

CUresult cuMemPoolDestroy(CUmemoryPool pool)
{
    if (!pool || pool == context_pool(pool->resource.context, false))
        return CUDA_ERROR_INVALID_VALUE;
    CUcontext context = pool->resource.context;
    os_lock(&context->lock);
    bool unused = !pool->values[USED];
    pool->destroyed = true;
    if (context->pool == pool)
        context->pool = NULL;
    os_unlock(&context->lock);
    return unused ? resource_destroy(pool) : 0;
}

static int access_value(CUmemoryPool pool, int attribute, void *value, bool write)
{
    if (!pool || !value || attribute < 1 || attribute > CU_MEMPOOL_ATTR_USED_MEM_HIGH ||
        (write && (attribute == RESERVED || attribute == USED)))
        return CUDA_ERROR_INVALID_VALUE;
    /* A high-water mark can only be reset. */
    if (write && attribute > RESERVED && *(uint64_t *)value)
        return CUDA_ERROR_INVALID_VALUE;
    uint64_t *held = &pool->values[attribute];
    bool narrow = attribute < THRESHOLD;
    os_lock(&pool->resource.context->lock);
    if (write)
        *held = narrow ? *(unsigned *)value : attribute > RESERVED ? held[-1] : *(uint64_t *)value;
    else if (narrow)
        *(unsigned *)value = *held;
    else
        *(uint64_t *)value = *held;
    os_unlock(&pool->resource.context->lock);
    return 0;
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, int attribute, void *value)
{
    return access_value(pool, attribute, value, false);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, int attribute, void *value)
{
    return access_value(pool, attribute, value, true);
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc *peers, size_t peer_count)
{
    if (!pool || !peers)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < peer_count; i++) {
        CUcontext peer;
        TRY(context_for_device(peers[i].location.id, &peer));
        if (peers[i].flags && peer->gpu != pool->resource.context->gpu)
            TRY(peer_open(peer, pool->resource.context->gpu));
    }
    return 0;
}

/* The smallest idle block that fits without wasting half of itself. */
static bool take_fitting(CUmemoryPool pool, size_t size, struct idle_block *block)
{
    struct idle_block *best = NULL;
    os_lock(&pool->resource.context->lock);
    vec_each (idle, &pool->idle)
        if (idle->size >= size && idle->size / 2 < size && (!best || idle->size < best->size))
            best = idle;
    if (best) {
        *block = *best;
        *best = pool->idle.items[--pool->idle.count];
    }
    os_unlock(&pool->resource.context->lock);
    return best;
}

static int enter_uncaptured(CUstream *stream)
{
    TRY(stream_enter(stream));
    return capture_forbid(*stream) ? LACKS("allocating or freeing memory in a graph") : 0;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool,
                                 CUstream stream)
{
    TRY(enter_uncaptured(&stream));
    TRY(ANSWER(pool ? address : NULL, 0));
    if (!size)
        return 0;
    CUcontext context = pool->resource.context;
    os_lock(&context->lock);
    bool fits = size <= SIZE_MAX / 2 && pool->values[USED] + size <= pool->limit;
    os_unlock(&context->lock);
    if (!fits)
        return CUDA_ERROR_OUT_OF_MEMORY;
    struct idle_block block = {.size = align_up(size, BLOCK_ALIGNMENT)};
    bool reused = take_fitting(pool, block.size, &block);
    if (reused) {
        if (hip.StreamWaitEvent(stream->hip, block.freed, 0))
            hip.EventSynchronize(block.freed);
        hip.EventDestroy(block.freed);
    } else {
        TRY(context_bind(context));
        TRY(device_allocate(context, block.size, &block.memory));
    }
    os_lock(&context->lock);
    count(pool, RESERVED, reused ? 0 : block.size);
    count(pool, USED, size);
    os_unlock(&context->lock);
    allocation_add(context, (struct allocation){.kind = MEMORY_DEVICE,
                                                .start = block.memory,
                                                .size = size,
                                                .pool = pool,
                                                .pool_bytes = block.size});
    *address = (uintptr_t)block.memory;
    return 0;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream)
{
    CUstream entered = stream;
    TRY(stream_find(&entered));
    return cuMemAllocFromPoolAsync(address, size, context_pool(entered->resource.context, true),
                                   stream);
}

void pool_take_back(const struct allocation *allocation, ptx2gcn_stream freed_in)
{
    CUmemoryPool pool = allocation->pool;
    struct idle_block block = {allocation->start, NULL, allocation->pool_bytes};
    if (hip.EventCreateWithFlags(&block.freed, HIP_EVENT_NO_TIMING) ||
        hip.EventRecord(block.freed, freed_in))
        hip.StreamSynchronize(freed_in);
    os_lock(&pool->resource.context->lock);
    vec_push(&pool->idle, block);
    count(pool, USED, -(int64_t)allocation->size);
    bool last = pool->destroyed && !pool->values[USED];
    os_unlock(&pool->resource.context->lock);
    if (last)
        resource_destroy(pool);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    if (!address || hip.gone)
        return 0;
    TRY(enter_uncaptured(&stream));
    return allocation_remove(as_pointer(address), 1 << MEMORY_DEVICE, stream->hip);
}
