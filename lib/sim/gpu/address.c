/* Forms the addresses of memory instructions, and checks them. */
#include "sim/gpu/code.h"
#include "sim/gpu/lanes.h"
#include "sim/gpu/memory.h"

#include <inttypes.h>

static const char *verb(const struct memory_form *form)
{
    return form->writes ? "write" : "read";
}

static unsigned natural_alignment(const struct memory_form *form)
{
    return form->size == 12 ? 16 : form->size;
}

/* Compilers widen loads up to their alignment, since that can never reach another page. */
static bool fits(const struct memory_form *form, uint64_t offset, uint64_t limit)
{
    return offset < limit && (form->size <= limit - offset ||
                              (!form->writes && offset % natural_alignment(form) == 0));
}

static const struct gpu_range *find_range(struct run *run, uint64_t address)
{
    for (struct gpu_range *range = run->ranges; range != run->ranges + CACHED_RANGES; range++)
        if (address - range->base < range->size)
            return range;
    struct gpu_range found;
    if (!run->gpu->find_range(run->gpu->context, address, &found))
        return NULL;
    struct gpu_range *slot = &run->ranges[run->ranges_found++ % CACHED_RANGES];
    *slot = found;
    return slot;
}

uint8_t *address_global(struct wave *wave, const struct memory_form *form, uint64_t address)
{
    const struct gpu_range *range = find_range(wave->run, address);
    if (!range || !fits(form, address, range->base + range->size))
        wave_fault(wave, "%s of %u bytes at 0x%" PRIx64 " is outside every allocation", verb(form),
                   form->size, address);
    if (form->writes && !range->writable)
        wave_fault(wave, "write to read-only memory at 0x%" PRIx64, address);
    return (uint8_t *)address;
}

static uint8_t *address_lds(struct wave *wave, const struct memory_form *form, uint32_t offset)
{
    uint32_t size = wave->run->dispatch->lds_size;
    if (!fits(form, offset, size))
        wave_fault(wave, "%s of %u bytes at LDS address %u is outside the workgroup's %u bytes",
                   verb(form), form->size, offset, size);
    if (wave->version < GFX9 && offset % natural_alignment(form) && form->space == SPACE_LDS)
        wave_fault(wave, "LDS address %u is not aligned for %u bytes", offset, form->size);
    if (wave->version < GFX9 && offset >= wave->s[REG_M0] && form->space == SPACE_LDS)
        wave_fault(wave, "LDS address %u is beyond the limit in m0", offset);
    return wave->group->lds + offset;
}

static uint8_t *address_scratch(struct wave *wave, const struct memory_form *form, uint32_t offset,
                                size_t lane)
{
    uint32_t size = wave->run->kernel.scratch_size;
    if (!fits(form, offset, size))
        wave_fault(wave, "%s of %u bytes at scratch address %u is outside the work-item's %u bytes",
                   verb(form), form->size, offset, size);
    return wave->scratch + lane * size + offset;
}

static void check_flat_scratch(struct wave *wave)
{
    uint64_t expected = wave->version >= GFX9 ? SCRATCH_BASE + wave->scratch_offset
                                              : (uint64_t)(wave->scratch_offset >> 8) << 32 |
                                                    wave->run->kernel.scratch_size;
    if (sgpr_pair(wave, REG_FLAT_SCRATCH) != expected)
        wave_fault(wave, "scratch access while flat_scratch is not set up");
}

/* The only buffer that compute code uses is scratch, where a scalar offset counts for all lanes. */
static uint32_t buffer_start(struct wave *wave, const struct inst *inst)
{
    const uint64_t swizzled = UINT64_C(1) << 63;
    const uint64_t descriptor = sgpr_pair(wave, inst->src[SRC_EXTRA].reg);
    uint64_t start = (descriptor & low_bits(48)) + scalar_read(wave, &inst->src[SRC_BASE]) -
                     SCRATCH_BASE - wave->scratch_offset;
    if (!(descriptor & swizzled) || start > UINT32_MAX || start % (4 * wave->lanes))
        wave_fault(wave,
                   "the buffer descriptor and offset do not lead to this wavefront's scratch");
    return start / wave->lanes;
}

static void locate_scratch(struct wave *wave, const struct inst *inst, struct places *places)
{
    const struct memory_form *form = &inst->memory;
    uint32_t start = form->offsets[0];
    if (form->space == SPACE_BUFFER) {
        start += buffer_start(wave, inst);
    } else {
        check_flat_scratch(wave);
        start += scalar_read(wave, &inst->src[SRC_BASE]);
    }
    each_active_lane (lane, wave_exec(wave))
        places->at[lane] = address_scratch(
            wave, form, start + lane_read(wave, &inst->src[SRC_ADDRESS], lane), lane);
    places->in_memory = true;
}

static void locate_lds(struct wave *wave, const struct inst *inst, unsigned part,
                       struct places *places)
{
    const struct memory_form *form = &inst->memory;
    const uint32_t *row = vgpr(wave, inst->src[SRC_ADDRESS].reg), start = form->offsets[part];
    const uint32_t size = wave->run->dispatch->lds_size;
    const uintptr_t lds = (uintptr_t)wave->group->lds;
    const size_t lanes = wave->lanes;
    uint32_t highest = 0, all_bits = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        const uint32_t offset = row[lane] + start;
        highest = offset > highest ? offset : highest;
        all_bits |= offset;
    }
    each_lane (lane, lanes)
        places->at[lane] = (uint8_t *)(lds + (uint32_t)(row[lane] + start));
    /* Inactive lanes count here, so this can only prove that all is well. */
    if (highest + (uint64_t)form->size > size ||
        (wave->version < GFX9 &&
         (all_bits % natural_alignment(form) || highest >= wave->s[REG_M0])))
        each_active_lane (lane, wave_exec(wave))
            address_lds(wave, form, row[lane] + start);
    places->in_lds = true;
}

/* The hardware chooses the aperture before it adds the instruction's offset. */
static uint8_t *address_flat(struct wave *wave, const struct memory_form *form, uint64_t address,
                             size_t lane, struct places *places)
{
    const uint64_t aperture =
        form->space == SPACE_FLAT ? (address - form->offsets[0]) >> 32 << 32 : 0;
    if (aperture == GPU_SHARED_APERTURE) {
        places->in_lds = true;
        return address_lds(wave, form, address);
    }
    places->in_memory = true;
    if (aperture != GPU_PRIVATE_APERTURE)
        return address_global(wave, form, address);
    check_flat_scratch(wave);
    return address_scratch(wave, form, address, lane);
}

/* Mostly, one allocation holds what all the lanes touch. */
static bool all_in_one_range(struct wave *wave, const struct memory_form *form,
                             const struct places *places)
{
    const uint64_t exec = wave_exec(wave), first = (uintptr_t)places->at[__builtin_ctzll(exec)];
    const struct gpu_range *range =
        first < GPU_SHARED_APERTURE ? find_range(wave->run, first) : NULL;
    if (!range || range->size < form->size || (form->writes && !range->writable))
        return false;
    const uint64_t base = range->base, last = range->size - form->size;
    uint64_t outside = 0;
    for (size_t lane = 0, lanes = wave->lanes; lane < lanes; lane++)
        outside |= (uint64_t)((uintptr_t)places->at[lane] - base > last) << lane;
    return !(outside & exec);
}

static void locate_flat(struct wave *wave, const struct inst *inst, struct places *places)
{
    const struct memory_form *form = &inst->memory;
    const uint32_t *row = vgpr(wave, inst->src[SRC_ADDRESS].reg);
    const uint64_t start = scalar_read(wave, &inst->src[SRC_BASE]) + form->offsets[0];
    if (inst->src[SRC_ADDRESS].count == 2) {
        each_lane (lane, wave->lanes)
            places->at[lane] = (uint8_t *)(start + GET_U64(row, lane));
    } else {
        each_lane (lane, wave->lanes)
            places->at[lane] = (uint8_t *)(start + row[lane]);
    }
    places->in_memory = all_in_one_range(wave, form, places);
    if (!places->in_memory)
        each_active_lane (lane, wave_exec(wave))
            places->at[lane] = address_flat(wave, form, (uintptr_t)places->at[lane], lane, places);
}

void address_lanes(struct wave *wave, const struct inst *inst, unsigned part, struct places *places)
{
    places->in_lds = places->in_memory = false;
    if (!wave_exec(wave))
        return;
    switch (inst->memory.space) {
    case SPACE_LDS: locate_lds(wave, inst, part, places); break;
    case SPACE_SCRATCH:
    case SPACE_BUFFER: locate_scratch(wave, inst, places); break;
    default: locate_flat(wave, inst, places);
    }
}
