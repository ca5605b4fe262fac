/* The copy engines. A copy that waits for nothing is made by the thread that asks for it. */
#include "sim/hsa/signal.h"
#include "support/memory.h"

#include <string.h>

struct pitched {
    uint8_t *base;
    size_t row, slice; /* bytes from one to the next */
};

struct copy {
    struct pitched to, from;
    size_t width, height, depth;
    struct signal *completion;
    VEC(struct signal *) dependencies;
};

static void transfer(const struct copy *copy)
{
    for (size_t z = 0; z < copy->depth; z++)
        for (size_t y = 0; y < copy->height; y++)
            memmove(copy->to.base + z * copy->to.slice + y * copy->to.row,
                    copy->from.base + z * copy->from.slice + y * copy->from.row, copy->width);
}

/* Also the handler that runs when a dependency ends. */
static bool advance(int64_t value, void *argument)
{
    (void)value;
    struct copy *copy = argument;
    while (copy->dependencies.count) {
        struct signal *dependency = copy->dependencies.items[--copy->dependencies.count];
        if (dependency->value != 0) {
            signal_watch(WATCHER_COPIES, (struct watch){dependency, HSA_EQUAL, 0, advance, copy});
            return false;
        }
    }
    uint64_t start_time = system_time();
    transfer(copy);
    signal_complete(copy->completion, start_time);
    free(copy->dependencies.items);
    free(copy);
    return false;
}

static hsa_status submit(struct copy request, uint32_t count, struct signal *const *dependencies)
{
    struct copy *copy = xcalloc(1, sizeof *copy);
    *copy = request;
    for (uint32_t i = 0; i < count; i++)
        vec_push(&copy->dependencies, dependencies[i]);
    advance(0, copy);
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_memory_async_copy(void *to, struct agent *to_agent, void *from,
                                             struct agent *from_agent, size_t size, uint32_t count,
                                             struct signal *const *dependencies,
                                             struct signal *completion)
{
    (void)to_agent, (void)from_agent;
    struct copy copy = {{.base = to}, {.base = from}, size, 1, 1, .completion = completion};
    return submit(copy, count, dependencies);
}

HSA_API hsa_status hsa_amd_memory_async_copy_on_engine(void *to, struct agent *to_agent, void *from,
                                                       struct agent *from_agent, size_t size,
                                                       uint32_t count,
                                                       struct signal *const *dependencies,
                                                       struct signal *completion, int engine,
                                                       bool force_engine)
{
    (void)engine, (void)force_engine;
    return hsa_amd_memory_async_copy(to, to_agent, from, from_agent, size, count, dependencies,
                                     completion);
}

static struct pitched at_offset(struct pitched memory, const uint32_t offset[3])
{
    memory.base += offset[0] + offset[1] * memory.row + offset[2] * memory.slice;
    return memory;
}

HSA_API hsa_status hsa_amd_memory_async_copy_rect(
    const struct pitched *to, const uint32_t to_offset[3], const struct pitched *from,
    const uint32_t from_offset[3], const uint32_t extent[3], struct agent *agent, int direction,
    uint32_t count, struct signal *const *dependencies, struct signal *completion)
{
    (void)agent, (void)direction;
    struct copy copy = {.to = at_offset(*to, to_offset),
                        .from = at_offset(*from, from_offset),
                        .width = extent[0],
                        .height = extent[1],
                        .depth = extent[2],
                        .completion = completion};
    return submit(copy, count, dependencies);
}

HSA_API hsa_status hsa_memory_copy(void *to, const void *from, size_t size)
{
    memmove(to, from, size);
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_memory_copy_engine_status(struct agent *to, struct agent *from,
                                                     uint32_t *free_engines)
{
    (void)to, (void)from;
    return ANSWER(free_engines, uint32_t, 0x3);
}

HSA_API hsa_status hsa_amd_memory_get_preferred_copy_engine(struct agent *to, struct agent *from,
                                                            uint32_t *engines)
{
    return hsa_amd_memory_copy_engine_status(to, from, engines);
}
