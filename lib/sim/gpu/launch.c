/* The kernel descriptor, and the state that it gives a new wavefront (LLVM's AMDGPUUsage,
 * "Kernel Descriptor" and "Initial Kernel Execution State"). */
#include "sim/gpu/code.h"
#include "sim/gpu/numeric.h"
#include "sim/gpu/wave.h"
#include "support/memory.h"

struct descriptor {
    uint32_t lds_size, scratch_size, kernarg_size, reserved0;
    int64_t entry_offset;
    uint32_t reserved1[5], rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t reserved2;
};

enum {
    HAS_SCRATCH_BUFFER = 1 << 0,
    HAS_PACKET = 1 << 1,
    HAS_QUEUE = 1 << 2,
    HAS_KERNARG = 1 << 3,
    HAS_DISPATCH_ID = 1 << 4,
    HAS_FLAT_SCRATCH_INIT = 1 << 5,
    HAS_SCRATCH_SIZE = 1 << 6,
    IS_WAVE32 = 1 << 10
};

enum { RSRC2_SCRATCH = 1 << 0, RSRC2_GROUP_ID = 1 << 7, RSRC2_GROUP_INFO = 1 << 10 };
enum { MAX_WORKGROUP = 1024, MAX_SCRATCH = 1 << 18, ROW_BYTES = MAX_LANES * sizeof(uint32_t) };

/* A NaN as f16, f32 and f64, and a wild address. */
enum { GARBAGE = 0x7ffb7e80 };

static uint32_t field(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & low_bits(count);
}

static struct register_counts allocated_registers(const struct descriptor *descriptor,
                                                  unsigned version, unsigned lanes)
{
    unsigned granule = has_unified_registers(version) || lanes == 32 ? 8 : 4;
    unsigned total = (field(descriptor->rsrc1, 0, 6) + 1) * granule;
    struct register_counts has = {.vgprs = total, .agprs = version == GFX908 ? total : 0};
    has.sgprs = version >= GFX10 ? REG_VCC : (field(descriptor->rsrc1, 6, 4) + 1) * 8;
    unsigned first_agpr = (field(descriptor->rsrc3, 0, 6) + 1) * 4;
    if (has_unified_registers(version) && first_agpr < total) {
        has.vgprs = first_agpr;
        has.agprs = total - first_agpr;
    }
    return has;
}

const char *kernel_read(struct run *run)
{
    const struct gpu_dispatch *dispatch = run->dispatch;
    const unsigned version = run->gpu->model->version;
    struct descriptor descriptor;
    struct gpu_range range;
    if (!run->gpu->find_range(run->gpu->context, dispatch->descriptor, &range) ||
        range.base + range.size - dispatch->descriptor < sizeof descriptor)
        return "its descriptor is outside every allocation";
    memcpy(&descriptor, (const void *)dispatch->descriptor, sizeof descriptor);

    struct kernel *kernel = &run->kernel;
    kernel->lanes = version >= GFX10 && descriptor.properties & IS_WAVE32 ? 32 : 64;
    kernel->has = allocated_registers(&descriptor, version, kernel->lanes);
    kernel->rsrc2 = descriptor.rsrc2;
    kernel->properties = descriptor.properties;
    kernel->preload = descriptor.preload;
    /* With preloaded arguments, the first 256 bytes are for firmware that cannot preload. */
    kernel->entry = dispatch->descriptor + descriptor.entry_offset + (descriptor.preload ? 256 : 0);
    kernel->scratch_size =
        descriptor.rsrc2 & RSRC2_SCRATCH ? align_up(dispatch->scratch_size, 4) : 0;
    kernel->mode = field(descriptor.rsrc1, 12, 8);
    if (version >= GFX12 || field(descriptor.rsrc1, 21, 1))
        kernel->mode |= MODE_DX10_CLAMP;
    if (version < GFX12 && field(descriptor.rsrc1, 23, 1))
        kernel->mode |= MODE_IEEE;

    double items = (double)dispatch->workgroup[0] * dispatch->workgroup[1] * dispatch->workgroup[2];
    if (items < 1 || items > MAX_WORKGROUP)
        return "its workgroup must have 1 to 1024 work-items";
    if (dispatch->lds_size > GPU_LDS_SIZE)
        return "it asks for more than 64 KiB of LDS";
    return dispatch->scratch_size > MAX_SCRATCH ? "it asks for more than 256 KiB of scratch" : NULL;
}

/* Loads may run past the end of these by less than their own size. */
static void *allocate(size_t size)
{
    void *memory = aligned_alloc(64, align_up(size, 64) + 64);
    if (!memory)
        abort();
    return memory;
}

static unsigned waves_for(const uint32_t size[3], unsigned lanes)
{
    return (size[0] * size[1] * size[2] + lanes - 1) / lanes;
}

struct group *group_create(struct run *run)
{
    const struct kernel *kernel = &run->kernel;
    unsigned count = waves_for(run->dispatch->workgroup, kernel->lanes);
    /* One more wavefront, with no registers, marks the end. */
    struct group *group = xcalloc(1, sizeof *group + (count + 1) * sizeof *group->waves);
    group->lds = allocate(run->dispatch->lds_size);
    size_t rows = kernel->has.agprs ? REG_AGPR + kernel->has.agprs : kernel->has.vgprs;
    for (struct wave *wave = group->waves; wave != group->waves + count; wave++) {
        wave->v = (uint32_t *)allocate((rows + 1) * ROW_BYTES) + MAX_LANES;
        wave->scratch = allocate((size_t)kernel->scratch_size * kernel->lanes);
        wave->scratch_offset = (wave - group->waves + 1) * MAX_SCRATCH * MAX_LANES;
        wave->lanes = kernel->lanes;
        wave->all_lanes = low_bits(kernel->lanes);
        wave->version = run->gpu->model->version;
        wave->group = group;
        wave->run = run;
    }
    return group;
}

void group_destroy(struct group *group)
{
    for (struct wave *wave = group->waves; wave->v; wave++) {
        free(vgpr(wave, REG_SPARE));
        free(wave->scratch);
    }
    free(group->lds);
    free(group);
}

static void fill_with_garbage(void *memory, size_t size)
{
    uint32_t *words = memory;
    for (uint32_t i = 0; i < (size + 3) / 4; i++)
        words[i] = GARBAGE ^ (i & 0x7f);
}

static void fill_registers(struct wave *wave, int first, int count)
{
    for (int reg = first; reg < first + count; reg++) {
        uint32_t *row = vgpr(wave, reg);
        each_lane (lane, wave->lanes)
            row[lane] = GARBAGE ^ (uint32_t)lane;
    }
}

static uint32_t *put_pair(uint32_t *next, bool enabled, uint64_t value)
{
    if (enabled) {
        *next++ = value;
        *next++ = value >> 32;
    }
    return next;
}

static void set_user_sgprs(struct wave *wave)
{
    const struct gpu_dispatch *dispatch = wave->run->dispatch;
    const struct kernel *kernel = &wave->run->kernel;
    const unsigned has = kernel->properties;
    const uint64_t swizzled = UINT64_C(1) << 63, add_lane_id = UINT64_C(1) << 55;
    const uint64_t index_stride = (uint64_t)(wave->lanes == 64 ? 3 : 2) << 53;
    uint32_t *next = wave->s;
    next = put_pair(next, has & HAS_SCRATCH_BUFFER, SCRATCH_BASE | swizzled);
    next = put_pair(next, has & HAS_SCRATCH_BUFFER, UINT32_MAX | add_lane_id | index_stride);
    next = put_pair(next, has & HAS_PACKET, dispatch->packet);
    next = put_pair(next, has & HAS_QUEUE, dispatch->queue);
    next = put_pair(next, has & HAS_KERNARG, dispatch->kernarg);
    next = put_pair(next, has & HAS_DISPATCH_ID, dispatch->id);
    next = put_pair(next, has & HAS_FLAT_SCRATCH_INIT,
                    wave->version >= GFX9 ? SCRATCH_BASE : (uint64_t)kernel->scratch_size << 32);
    if (has & HAS_SCRATCH_SIZE)
        *next++ = kernel->scratch_size;
    if (kernel->preload)
        memcpy(next, (const uint32_t *)dispatch->kernarg + field(kernel->preload, 7, 9),
               field(kernel->preload, 0, 5) * sizeof *next);
}

static void set_system_sgprs(struct wave *wave, unsigned index)
{
    const uint32_t rsrc2 = wave->run->kernel.rsrc2, *id = wave->group->id;
    uint32_t *next = wave->s + field(rsrc2, 1, 5);
    for (unsigned axis = 0; axis < 3; axis++)
        if (rsrc2 & RSRC2_GROUP_ID << axis)
            *next++ = id[axis];
    if (rsrc2 & RSRC2_GROUP_INFO)
        *next++ = (uint32_t)!index << 31 | index << 20 | wave->group->wave_count;
    if (wave->version >= GFX11 || (wave->version >= GFX942 && wave->version < GFX10))
        put_pair(wave->s + REG_FLAT_SCRATCH, true, SCRATCH_BASE + wave->scratch_offset);
    else if (rsrc2 & RSRC2_SCRATCH)
        *next = wave->scratch_offset;
    if (wave->version >= GFX12) {
        wave->s[REG_TTMP + 7] = id[2] << 16 | (id[1] & 0xffff);
        wave->s[REG_TTMP + 8] = index << 25;
        wave->s[REG_TTMP + 9] = id[0];
    }
}

static void set_work_item_ids(struct wave *wave, const uint32_t size[3], unsigned first)
{
    const bool packed = has_unified_registers(wave->version) || wave->version >= GFX11;
    const unsigned last_axis = field(wave->run->kernel.rsrc2, 11, 2);
    uint32_t x = first % size[0], y = first / size[0] % size[1], z = first / size[0] / size[1];
    uint32_t *rows = vgpr(wave, 0);
    unsigned lane = 0;
    for (; lane < wave->lanes && z < size[2]; lane++) {
        rows[lane] = packed ? x | (last_axis > 0 ? y << 10 : 0) | (last_axis > 1 ? z << 20 : 0) : x;
        if (!packed && last_axis > 0)
            rows[MAX_LANES + lane] = y;
        if (!packed && last_axis > 1)
            rows[2 * MAX_LANES + lane] = z;
        if (++x == size[0]) {
            x = 0;
            y = y + 1 == size[1] ? 0 : y + 1;
            z += !y;
        }
    }
    put_pair(wave->s + REG_EXEC, true, low_bits(lane));
}

static void wave_start(struct wave *wave, unsigned index, const uint32_t size[3])
{
    const struct kernel *kernel = &wave->run->kernel;
    fill_with_garbage(wave->s, sizeof wave->s);
    fill_with_garbage(wave->scratch, (size_t)kernel->scratch_size * wave->lanes);
    fill_registers(wave, 0, kernel->has.vgprs);
    fill_registers(wave, REG_AGPR, kernel->has.agprs);
    wave->s[REG_SCC] = index & 1;
    set_user_sgprs(wave);
    set_system_sgprs(wave, index);
    set_work_item_ids(wave, size, index * wave->lanes);
    wave->pc = kernel->entry;
    wave->mode = kernel->mode;
    wave->state = WAVE_RUNNING;
    wave->watched = WATCH_THIS_INST;
    wave->block = NULL;
    wave->issued = wave->barrier_phase = wave->hashed = wave->shadow = 0;
    for (size_t i = 0; i < QUEUE_COUNT; i++)
        wave->in_flight[i].oldest = wave->in_flight[i].next;
}

void group_start(struct group *group, uint64_t index)
{
    struct run *run = group->waves[0].run;
    const struct gpu_dispatch *dispatch = run->dispatch;
    uint32_t size[3];
    group->random = index * 0x9e3779b9;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t whole = dispatch->workgroup[axis], count = groups_along(dispatch, axis);
        group->id[axis] = index % count;
        index /= count;
        uint64_t left = dispatch->grid[axis] - group->id[axis] * whole;
        size[axis] = left < whole ? left : whole;
    }
    group->wave_count = group->live = waves_for(size, run->kernel.lanes);
    group->arrived = 0;
    group->barrier_phase = 1;
    group->barrier_opened = false;
    fill_with_garbage(group->lds, dispatch->lds_size);
    for (unsigned i = 0; i < group->wave_count; i++)
        wave_start(&group->waves[i], i, size);
    run->stats.wavefronts += group->wave_count;
}
