/* Memory pools, allocations and locked host memory. */
#include "sim/hsa/ranges.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum segment { SEGMENT_GLOBAL = 0, SEGMENT_GROUP = 3 };
enum { POOL_KERNARG = 1, POOL_FINE_GRAINED = 2, POOL_COARSE_GRAINED = 4 };
enum { PAGE = 4096, POOLS_PER_AGENT = 3 };

struct pool {
    struct agent *agent;
    enum segment segment;
    uint32_t flags;
};

static struct pool pools[COUNT_OF(system_agents)][POOLS_PER_AGENT];

static void create_pools(void)
{
    for (size_t node = 0; node < COUNT_OF(pools); node++) {
        struct agent *agent = &system_agents[node];
        pools[node][0] = (struct pool){agent, SEGMENT_GLOBAL, POOL_COARSE_GRAINED};
        pools[node][1] = (struct pool){agent, SEGMENT_GLOBAL, POOL_FINE_GRAINED};
        pools[node][2] = (struct pool){agent, node ? SEGMENT_GROUP : SEGMENT_GLOBAL,
                                       node ? 0 : POOL_FINE_GRAINED | POOL_KERNARG};
    }
}

HSA_API hsa_status hsa_amd_agent_iterate_memory_pools(struct agent *agent,
                                                      hsa_status (*visit)(struct pool *, void *),
                                                      void *data)
{
    static struct os_once once;
    os_once(&once, create_pools);
    hsa_status status = HSA_SUCCESS;
    for (int i = 0; i < POOLS_PER_AGENT && !status; i++)
        status = visit(&pools[agent->node][i], data);
    return status;
}

static size_t pool_size(const struct pool *pool)
{
    if (pool->segment == SEGMENT_GROUP)
        return GPU_LDS_SIZE;
    return pool->agent->gpu ? AGENT_MEMORY_SIZE : (size_t)sysconf(_SC_PHYS_PAGES) * getpagesize();
}

enum pool_attribute {
    POOL_SEGMENT = 0,
    POOL_FLAGS = 1,
    POOL_SIZE = 2,
    POOL_CAN_ALLOCATE = 5,
    POOL_GRANULE = 6,
    POOL_ALIGNMENT = 7,
    POOL_RECOMMENDED_GRANULE = 18,
};

HSA_API hsa_status hsa_amd_memory_pool_get_info(struct pool *pool, enum pool_attribute attribute,
                                                void *value)
{
    switch (attribute) {
    case POOL_SEGMENT: return ANSWER(value, uint32_t, pool->segment);
    case POOL_FLAGS: return ANSWER(value, uint32_t, pool->flags);
    case POOL_SIZE: return ANSWER(value, size_t, pool_size(pool));
    case POOL_CAN_ALLOCATE: return ANSWER(value, bool, pool->segment == SEGMENT_GLOBAL);
    case POOL_GRANULE:
    case POOL_ALIGNMENT:
    case POOL_RECOMMENDED_GRANULE: return ANSWER(value, size_t, PAGE);
    }
    return HSA_INVALID_ARGUMENT;
}

enum link_attribute { LINK_ACCESS, LINK_HOPS, LINK_INFO };
enum access { ACCESS_NEVER, ACCESS_BY_DEFAULT, ACCESS_ON_REQUEST };
enum { LINK_PCIE = 2 };

struct link_info {
    uint32_t latency[2], bandwidth[2];
    bool atomics32, atomics64, coherent;
    uint32_t type, numa_distance;
};

static enum access access_of(const struct agent *agent, const struct pool *pool)
{
    if (agent == pool->agent)
        return ACCESS_BY_DEFAULT;
    /* As on a card without a large BAR, the CPU has no window on device memory. */
    return agent->gpu && pool->segment == SEGMENT_GLOBAL ? ACCESS_ON_REQUEST : ACCESS_NEVER;
}

HSA_API hsa_status hsa_amd_agent_memory_pool_get_info(struct agent *agent, struct pool *pool,
                                                      enum link_attribute attribute, void *value)
{
    bool atomics = !agent->card.no_pcie_atomics;
    struct link_info link = {.atomics32 = atomics, .atomics64 = atomics, .type = LINK_PCIE};
    switch (attribute) {
    case LINK_ACCESS: return ANSWER(value, uint32_t, access_of(agent, pool));
    case LINK_HOPS: return ANSWER(value, uint32_t, agent != pool->agent);
    case LINK_INFO: return ANSWER(value, struct link_info, link);
    }
    return HSA_INVALID_ARGUMENT;
}

/* A page that no range covers follows each allocation, so an overrun meets no neighbour. */
static size_t mapped_size(size_t size)
{
    return align_up(size, PAGE) + PAGE;
}

/* The pattern is a NaN as f16, bf16 and f32. Only the start is filled: programs reserve gigabytes
 * that they never touch. */
static void fill_with_garbage(uint32_t *memory, size_t size)
{
    enum { LIMIT = 1 << 20 };
    for (size_t i = 0; i < (size < LIMIT ? size : LIMIT) / sizeof *memory; i++)
        memory[i] = 0x7fd57fd5;
}

static bool reserve(const struct pool *pool, size_t size)
{
    uint64_t limit = pool->agent->gpu ? AGENT_MEMORY_SIZE : UINT64_MAX;
    uint64_t used = pool->agent->memory_used;
    do {
        if (size > limit - used)
            return false;
    } while (!atomic_compare_exchange_weak(&pool->agent->memory_used, &used, used + size));
    return true;
}

HSA_API hsa_status hsa_amd_memory_pool_allocate(struct pool *pool, size_t size, uint32_t flags,
                                                void **memory)
{
    (void)flags;
    if (!size)
        return HSA_INVALID_ARGUMENT;
    if (pool->segment != SEGMENT_GLOBAL || size > pool_size(pool))
        return HSA_INVALID_ALLOCATION;
    size = align_up(size, 4); /* the scalar unit loads bytes as whole words */
    if (!reserve(pool, size))
        return HSA_OUT_OF_RESOURCES;
    void *base = mmap(NULL, mapped_size(size), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) {
        pool->agent->memory_used -= size;
        return HSA_OUT_OF_RESOURCES;
    }
    if (pool->agent->gpu)
        fill_with_garbage(base, size);
    ranges_add((struct range){base, size, RANGE_ALLOCATED, pool->agent, .origin = pool});
    return ANSWER(memory, void *, base);
}

HSA_API hsa_status hsa_amd_memory_pool_free(void *memory)
{
    struct range range;
    if (!ranges_remove(memory, RANGE_ALLOCATED, &range))
        return memory ? HSA_INVALID_ALLOCATION : HSA_SUCCESS;
    munmap(memory, mapped_size(range.size));
    range.owner->memory_used -= range.size;
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_agents_allow_access(uint32_t count, struct agent *const *agents,
                                               const uint32_t *flags, const void *memory)
{
    (void)flags;
    uint32_t guests = 0;
    for (uint32_t i = 0; i < count; i++)
        guests |= 1U << agents[i]->node;
    return ranges_set_guests((uintptr_t)memory, guests) ? HSA_SUCCESS : HSA_INVALID_ARGUMENT;
}

HSA_API hsa_status hsa_amd_memory_lock_to_pool(void *memory, size_t size, struct agent **agents,
                                               int count, struct pool *pool, uint32_t flags,
                                               void **device_address)
{
    (void)agents, (void)count, (void)flags;
    if (!memory || !size)
        return HSA_INVALID_ARGUMENT;
    ranges_add((struct range){memory, size, RANGE_LOCKED, pool->agent, .origin = pool});
    return ANSWER(device_address, void *, memory);
}

HSA_API hsa_status hsa_amd_memory_unlock(void *memory)
{
    return ranges_remove(memory, RANGE_LOCKED, NULL) ? HSA_SUCCESS : HSA_INVALID_ARGUMENT;
}

enum pointer_type { POINTER_UNKNOWN, POINTER_HSA, POINTER_LOCKED };

struct pointer_info {
    uint32_t size; /* of the caller's version of this struct */
    enum pointer_type type;
    void *agent_base, *host_base;
    size_t bytes;
    void *user_data;
    struct agent *owner;
    uint32_t flags;
};

HSA_API hsa_status hsa_amd_pointer_info(const void *pointer, struct pointer_info *answer,
                                        void *(*allocate)(size_t), uint32_t *agent_count,
                                        struct agent ***agents)
{
    if (allocate && agent_count && agents)
        return HSA_INVALID_ARGUMENT; /* HIP never asks for the list of agents */
    struct pointer_info info = {.size = answer->size < sizeof info ? answer->size : sizeof info};
    struct range range;
    if (ranges_find((uintptr_t)pointer, &range)) {
        bool pooled = range.kind == RANGE_ALLOCATED || range.kind == RANGE_LOCKED;
        const struct pool *pool = pooled ? range.origin : NULL;
        info.type = range.kind == RANGE_LOCKED ? POINTER_LOCKED : POINTER_HSA;
        info.agent_base = range.base;
        info.host_base = range.owner->gpu ? NULL : range.base;
        info.bytes = range.size;
        info.owner = range.owner;
        info.flags = pool ? pool->flags : POOL_COARSE_GRAINED;
    }
    memcpy(answer, &info, info.size);
    return HSA_SUCCESS;
}
