/* AQL queues. Each has a thread that takes its packets in order. */
#include "sim/hsa/image.h"
#include "sim/hsa/ranges.h"
#include "sim/hsa/signal.h"
#include "support/memory.h"

#include <inttypes.h>
#include <sched.h>

struct queue {
    struct amd_queue amd;
    struct agent *agent;
    struct signal *progress; /* counts the packets taken, for a producer that finds the ring full */
    pthread_t thread;
    atomic_bool closing;
};

static const char *kernel_at(const struct agent *agent, uint64_t descriptor)
{
    struct range range;
    const char *name = NULL;
    if (ranges_find(descriptor, &range) && range.kind == RANGE_CODE && range.owner == agent)
        name = image_kernel_at(range.origin, descriptor);
    if (!name)
        system_fail("launch of 0x%" PRIx64 ", which is not a kernel loaded on this GPU",
                    descriptor);
    return name;
}

static void check_limits(const struct gpu_dispatch *dispatch)
{
    const uint32_t *size = dispatch->workgroup;
    uint64_t items = (uint64_t)size[0] * size[1] * size[2];
    if (items == 0 || items > 1024)
        system_fail("kernel %s: a workgroup of %u x %u x %u work-items", dispatch->kernel_name,
                    size[0], size[1], size[2]);
    if (dispatch->lds_size > GPU_LDS_SIZE)
        system_fail("kernel %s: %u bytes of LDS, and the GPU has %d", dispatch->kernel_name,
                    dispatch->lds_size, GPU_LDS_SIZE);
}

static void run_kernel(struct queue *queue, const struct packet *packet)
{
    const uint32_t *grid = packet->dispatch.grid;
    struct gpu_dispatch dispatch = {
        .kernel_name = kernel_at(queue->agent, packet->dispatch.descriptor),
        .descriptor = packet->dispatch.descriptor,
        .kernarg = packet->dispatch.kernarg,
        .packet = (uintptr_t)packet,
        .queue = (uintptr_t)&queue->amd,
        .id = queue->amd.read_index,
        .grid = {grid[0], grid[1], grid[2]},
        .workgroup = {packet->workgroup_xy[0], packet->workgroup_xy[1],
                      packet->dispatch.workgroup_z},
        .lds_size = packet->dispatch.group_size,
        .scratch_size = packet->dispatch.private_size,
    };
    check_limits(&dispatch);
    struct gpu_stats stats = {0};
    struct buffer fault = {0};
    if (!system_engine->run(queue->agent->gpu, &dispatch, &stats, &fault))
        system_fail("%s", (const char *)fault.data);
}

static void execute(struct queue *queue, const struct packet *packet)
{
    unsigned type = packet->header & 0xff;
    if (type == PACKET_DISPATCH) {
        run_kernel(queue, packet);
    } else if (type == PACKET_BARRIER_AND) {
        for (size_t i = 0; i < COUNT_OF(packet->dependencies); i++)
            if (packet->dependencies[i])
                signal_wait(packet->dependencies[i], -1, HSA_EQUAL, 0, FOREVER);
    } else if (type == PACKET_VENDOR && (packet->setup & 0xff) == VENDOR_BARRIER_VALUE) {
        if (packet->barrier_value.signal)
            signal_wait(packet->barrier_value.signal, packet->barrier_value.mask,
                        packet->barrier_value.condition, packet->barrier_value.value, FOREVER);
    } else {
        system_fail("an AQL packet of unknown type %u, format %u", type, packet->setup & 0xffU);
    }
}

/* NULL once the queue closes. */
static struct packet *next_packet(struct queue *queue)
{
    uint64_t index = queue->amd.read_index;
    struct packet *packet = &queue->amd.ring[index % queue->amd.size];
    signal_wait(queue->amd.doorbell, -1, HSA_GREATER_OR_EQUAL, (int64_t)index, FOREVER);
    /* Another producer may have rung for a later packet while this one is being written. */
    while (!queue->closing && (packet->header & 0xff) == PACKET_INVALID)
        sched_yield();
    return queue->closing ? NULL : packet;
}

static void *run_queue(void *argument)
{
    struct queue *queue = argument;
    for (struct packet *packet; (packet = next_packet(queue));) {
        uint64_t start_time = system_time();
        execute(queue, packet);
        struct signal *completion = packet->completion;
        packet->header = PACKET_INVALID;
        signal_store(queue->progress, (int64_t)++queue->amd.read_index);
        signal_complete(completion, start_time);
    }
    return NULL;
}

HSA_API hsa_status hsa_queue_create(struct agent *agent, uint32_t size, uint32_t type,
                                    void (*on_error)(void), void *data, uint32_t private_size,
                                    uint32_t group_size, struct queue **created)
{
    (void)on_error, (void)data, (void)private_size, (void)group_size;
    if (!agent->gpu || !size || (size & (size - 1)))
        return HSA_INVALID_QUEUE_CREATION;
    static _Atomic uint64_t next_id;
    struct queue *queue = xcalloc(1, sizeof *queue);
    struct amd_queue *amd = &queue->amd;
    amd->type = type;
    amd->features = 1; /* kernel dispatch */
    amd->ring = xcalloc(size, sizeof *amd->ring);
    amd->doorbell = signal_create(SIGNAL_DOORBELL, -1);
    amd->size = size;
    amd->id = next_id++;
    amd->shared_aperture_high = GPU_SHARED_APERTURE >> 32;
    amd->private_aperture_high = GPU_PRIVATE_APERTURE >> 32;
    for (uint32_t i = 0; i < size; i++)
        atomic_init(&amd->ring[i].header, PACKET_INVALID);
    ranges_add((struct range){(uint8_t *)amd, sizeof *amd, RANGE_QUEUE, .owner = agent});
    ranges_add((struct range){(uint8_t *)amd->ring, size * sizeof *amd->ring, RANGE_QUEUE,
                              .owner = agent});
    queue->agent = agent;
    queue->progress = signal_create(SIGNAL_USER, 0);
    queue->thread = system_start_thread(run_queue, queue);
    return ANSWER(created, struct queue *, queue);
}

HSA_API hsa_status hsa_queue_destroy(struct queue *queue)
{
    queue->closing = true;
    signal_store(queue->amd.doorbell, INT64_MAX);
    pthread_join(queue->thread, NULL);
    ranges_remove(&queue->amd, RANGE_QUEUE, NULL);
    ranges_remove(queue->amd.ring, RANGE_QUEUE, NULL);
    signal_destroy(queue->amd.doorbell);
    signal_destroy(queue->progress);
    free(queue->amd.ring);
    free(queue);
    return HSA_SUCCESS;
}

HSA_API uint64_t hsa_queue_add_write_index_screlease(struct queue *queue, uint64_t count)
{
    return atomic_fetch_add(&queue->amd.write_index, count);
}

HSA_API uint64_t hsa_queue_load_write_index_relaxed(struct queue *queue)
{
    return queue->amd.write_index;
}

HSA_API uint64_t hsa_queue_load_read_index_relaxed(struct queue *queue)
{
    return queue->amd.read_index;
}

/* HIP spins on this while the ring is full, so then it sleeps until a packet is taken. */
HSA_API uint64_t hsa_queue_load_read_index_scacquire(struct queue *queue)
{
    uint64_t index = queue->amd.read_index;
    if (queue->amd.write_index - index >= queue->amd.size)
        signal_wait(queue->progress, -1, HSA_GREATER_OR_EQUAL, (int64_t)index + 1, FOREVER);
    return queue->amd.read_index;
}
