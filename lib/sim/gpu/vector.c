/* What surrounds a vector operation: source modifiers, denormals, rounding, output modifiers and
 * the masked write. Plain operands of a full wavefront are used where they lie. */
#include "sim/gpu/vector.h"

#include "sim/gpu/lanes.h"

#include <fenv.h>
#include <stdalign.h>

/* Room for one operand. */
struct rows {
    alignas(64) uint32_t words[2 * MAX_LANES];
};

static bool flushes(const struct wave *wave, const struct operand *operand)
{
    return operand->denormal_mode & (~wave->mode | FLUSH_ALWAYS);
}

static void spread_mask(uint32_t *row, uint64_t mask, size_t lanes)
{
    for (size_t first = 0; first < lanes; first += 32, mask >>= 32)
        each_lane (lane, 32)
            row[first + lane] = (uint32_t)mask >> lane & 1;
}

static uint64_t gather_mask(const uint32_t *row, size_t lanes)
{
    uint64_t mask = 0;
    for (size_t first = 0; first < lanes; first += 32) {
        uint32_t half = 0;
#pragma omp simd reduction(| : half)
        for (uint32_t lane = 0; lane < 32; lane++)
            half |= row[first + lane] << lane;
        mask |= (uint64_t)half << first;
    }
    return mask;
}

static void broadcast(uint32_t *row, uint32_t value, size_t lanes)
{
    each_lane (lane, lanes)
        row[lane] = value;
}

static inline uint32_t flush_field(uint32_t value, uint32_t exponent, uint32_t mantissa)
{
    return value & exponent ? value : value & ~mantissa;
}

static void flush(uint32_t *to, const uint32_t *from, enum type type, size_t lanes)
{
    if (type == F32) {
        each_lane (lane, lanes)
            to[lane] = flush_field(from[lane], 0x7f800000, 0x7fffff);
    } else if (type == F64) {
        each_lane (lane, lanes) {
            uint64_t value = float_flush(GET_U64(from, lane), 64);
            to[lane] = value;
            to[lane + MAX_LANES] = value >> 32;
        }
    } else {
        const uint32_t exponent = type == BF16X2 ? 0x7f80 : 0x7c00, mantissa = 0x7fff - exponent;
        each_lane (lane, lanes)
            to[lane] = flush_field(flush_field(from[lane], exponent, mantissa), exponent << 16,
                                   mantissa << 16);
    }
}

static void select_field(uint32_t *to, const uint32_t *from, const struct operand *source,
                         size_t lanes)
{
    const unsigned up = 32 - source->shift - source->bits, down = 32 - source->bits;
    const uint32_t kept = source->fill == FILL_SIGN ? UINT32_MAX : UINT32_MAX >> down;
    each_lane (lane, lanes)
        to[lane] = (int32_t)(from[lane] << up) >> down & kept;
}

static void select_halves(uint32_t *to, const uint32_t *from, unsigned halves, size_t lanes)
{
    const unsigned low = halves & 1 ? 16 : 0, high = halves & 2 ? 0 : 16;
    each_lane (lane, lanes)
        to[lane] = (from[lane] >> low & 0xffff) | from[lane] >> high << 16;
}

static void change_signs(uint32_t *to, const uint32_t *from, const struct operand *source,
                         size_t lanes)
{
    const unsigned bits = type_bits(source->type);
    const size_t top = bits == 64 ? MAX_LANES : 0;
    const uint32_t sign = bits == 16 ? 0x8000 : 0x80000000,
                   kept = source->absolute ? ~sign : UINT32_MAX;
    const uint32_t flipped = (source->negate ? sign : 0) | (source->negate_low ? 0x8000 : 0);
    each_lane (lane, lanes) {
        to[lane] = from[lane];
        to[lane + top] = (from[lane + top] & kept) ^ flipped;
    }
}

static const uint32_t *modify(const struct wave *wave, const struct operand *source,
                              const uint32_t *from, uint32_t *room)
{
    const size_t lanes = wave->lanes;
    /* 16-bit operations ignore what lies above their bits. */
    if (source->shift || (source->bits && source->bits < type_bits(source->type))) {
        select_field(room, from, source, lanes);
        from = room;
    }
    if (source->halves) {
        select_halves(room, from, source->halves, lanes);
        from = room;
    }
    if (source->negate || source->negate_low || source->absolute) {
        change_signs(room, from, source, lanes);
        from = room;
    }
    if (flushes(wave, source)) {
        flush(room, from, source->type, lanes);
        from = room;
    }
    if (source->widen) {
        each_lane (lane, lanes)
            room[lane] = f32_bits(as_f16(from[lane]));
        from = room;
    }
    return from;
}

static inline const uint32_t *fetch(const struct wave *wave, const struct operand *source,
                                    uint32_t *room)
{
    const uint32_t *from = room;
    if (source->kind == VECTOR) {
        from = vgpr(wave, source->reg);
    } else if (source->type == MASK) {
        spread_mask(room, scalar_read(wave, source), wave->lanes);
    } else {
        uint64_t value = scalar_read(wave, source);
        broadcast(room, value, wave->lanes);
        if (source->type >= U64)
            broadcast(room + MAX_LANES, value >> 32, wave->lanes);
    }
    return source->plain && !flushes(wave, source) ? from : modify(wave, source, from, room);
}

/* Moves the first source between lanes, and returns the lanes that still write. */
static uint64_t apply_dpp(const struct wave *wave, const struct inst *inst, const uint32_t *from,
                          uint32_t *to)
{
    const struct vector_form *form = &inst->vector;
    const uint64_t readable = form->fetch_inactive ? UINT64_MAX : wave_exec(wave);
    uint64_t writing = form->enabled;
    for (size_t lane = 0; lane < wave->lanes; lane++) {
        unsigned source = form->from[lane];
        bool valid = source != NO_LANE && readable >> source & 1;
        to[lane] = valid ? from[source] : 0;
        if (inst->src[0].type >= U64)
            to[lane + MAX_LANES] = valid ? from[source + MAX_LANES] : 0;
        if (!valid && !form->zero_invalid)
            writing &= ~(UINT64_C(1) << lane);
    }
    return writing;
}

static void run_loop(const struct wave *wave, const struct vector_form *form,
                     const struct lanes *lanes)
{
    static const int host_modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    unsigned rounding = wave->mode & form->rounding_mode;
    if (rounding)
        fesetround(host_modes[(rounding | rounding >> 2) & 3]);
    form->loop(lanes);
    if (rounding)
        fesetround(FE_TONEAREST);
}

static double modify_value(const struct wave *wave, const struct inst *inst, double value)
{
    /* omod only works where denormal results are flushed and IEEE mode is off. */
    if (inst->vector.scale && !(wave->mode & MODE_IEEE) && flushes(wave, &inst->dst))
        value = ldexp(value, inst->vector.scale) + 0.0;
    if (!inst->vector.clamp || (isnan(value) && !(wave->mode & MODE_DX10_CLAMP)))
        return value;
    return value > 1 ? 1 : value > 0 ? value : 0;
}

static void modify_result(const struct wave *wave, const struct inst *inst, uint32_t *row)
{
    for (size_t lane = 0; lane < wave->lanes; lane++) {
        if (inst->dst.type == F32) {
            row[lane] = f32_bits(modify_value(wave, inst, GET_F32(row, lane)));
        } else if (inst->dst.type == F64) {
            uint64_t bits = f64_bits(modify_value(wave, inst, GET_F64(row, lane)));
            row[lane] = bits;
            row[lane + MAX_LANES] = bits >> 32;
        } else {
            float low = modify_value(wave, inst, as_f16(row[lane]));
            float high =
                inst->dst.type == F16 ? 0 : modify_value(wave, inst, as_f16(row[lane] >> 16));
            row[lane] = f16_bits(low) | f16_bits(high) << 16;
        }
    }
}

static void write_masked(const struct wave *wave, const struct operand *dst, const uint32_t *result,
                         uint64_t exec)
{
    const unsigned bits = dst->bits ? dst->bits : 32, down = 32 - bits, shift = dst->shift;
    const uint32_t field = UINT32_MAX >> down << shift;
    const uint32_t kept = dst->fill == FILL_SIGN ? UINT32_MAX : field;
    const uint32_t replaced = dst->fill == FILL_PRESERVE ? field : UINT32_MAX;
    struct rows active;
    spread_mask(active.words, exec, wave->lanes);
    for (int i = 0; i < dst->count; i++, result += MAX_LANES) {
        uint32_t *row = vgpr(wave, dst->reg + i);
        each_lane (lane, wave->lanes) {
            uint32_t value = (uint32_t)((int32_t)(result[lane] << down) >> down) << shift & kept;
            row[lane] ^= (row[lane] ^ value) & replaced & -active.words[lane];
        }
    }
}

/* Leaves the result at lanes->dst, and returns the lanes that DPP lets write. */
static inline uint64_t compute(const struct wave *wave, const struct inst *inst,
                               struct lanes *lanes)
{
    const struct vector_form *form = &inst->vector;
    struct rows room[COUNT_OF(inst->src)], moved;
    uint64_t writing = UINT64_MAX;
    lanes->count = wave->lanes;
    lanes->immediate = inst->immediate;
    lanes->ieee = wave->mode & MODE_IEEE;
    for (size_t i = 0; i < form->sources; i++)
        lanes->src[i] = fetch(wave, &inst->src[i], room[i].words);
    if (form->has_dpp) {
        writing = apply_dpp(wave, inst, vgpr(wave, inst->src[0].reg), moved.words);
        lanes->src[0] = modify(wave, &inst->src[0], moved.words, moved.words);
    }
    run_loop(wave, form, lanes);
    if (form->clamp || form->scale)
        modify_result(wave, inst, lanes->dst);
    if (flushes(wave, &inst->dst))
        flush(lanes->dst, lanes->dst, inst->dst.type, wave->lanes);
    return writing;
}

void vector_run(struct wave *wave, const struct inst *inst)
{
    uint64_t exec = wave_exec(wave);
    const bool in_place = inst->dst.plain && exec == wave->all_lanes;
    struct rows result, flag;
    struct lanes lanes;
    lanes.dst = in_place ? vgpr(wave, inst->dst.reg) : result.words;
    lanes.flag = flag.words;
    if (exec)
        exec &= compute(wave, inst, &lanes);
    if (inst->dst.type == MASK)
        scalar_write(wave, &inst->dst, exec ? gather_mask(result.words, wave->lanes) & exec : 0);
    else if (!in_place && exec)
        write_masked(wave, &inst->dst, result.words, exec);
    if (inst->vector.writes_exec)
        scalar_write(wave, &inst->flag, scalar_read(wave, &inst->dst));
    else if (inst->flag.kind && inst->flag.reg != REG_SINK)
        scalar_write(wave, &inst->flag, exec ? gather_mask(flag.words, wave->lanes) & exec : 0);
}

void vector_run_scalar(struct wave *wave, const struct inst *inst)
{
    struct rows result;
    compute(wave, inst, &(struct lanes){.dst = result.words});
    scalar_write(wave, &inst->dst, result.words[0]);
}

/* An index out of range reads v0, and writes nothing. */
static void add_index(const struct wave *wave, struct operand *operand, uint32_t index,
                      int fallback)
{
    uint64_t reg = (uint64_t)operand->reg + index;
    if (operand->kind == VECTOR)
        operand->reg = reg + operand->count <= wave->run->kernel.has.vgprs ? (int)reg : fallback;
}

void vector_run_indexed(struct wave *wave, const struct inst *inst, unsigned operands,
                        uint32_t index)
{
    struct inst indexed = *inst;
    for (unsigned i = 0; i < 3; i++)
        if (operands & INDEX_SRC0 << i)
            add_index(wave, &indexed.src[i], index, 0);
    if (operands & INDEX_DST)
        add_index(wave, &indexed.dst, index, REG_SPARE);
    (inst->vector.loop ? vector_run : inst->run)(wave, &indexed);
}
