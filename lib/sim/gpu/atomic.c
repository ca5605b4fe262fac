/* What atomic instructions compute. Their float arithmetic always rounds to nearest. */
#include "sim/gpu/memory.h"
#include "sim/gpu/numeric.h"
#include "sim/gpu/wave.h"

/* LDS follows the denormal mode. Before gfx942, the memory's own adder has no f32 denormals. */
static bool flushes_f32(const struct wave *wave, const struct memory_form *form)
{
    if (form->space == SPACE_LDS)
        return !(wave->mode & MODE_DENORMAL_OUT_32);
    return wave->version < GFX942;
}

static uint64_t add(const struct wave *wave, const struct memory_form *form, uint64_t a, uint64_t b)
{
    switch (form->type) {
    case F64: return f64_bits(as_f64(a) + as_f64(b));
    case F32:
        if (!flushes_f32(wave, form))
            return f32_bits(as_f32(a) + as_f32(b));
        return float_flush(f32_bits(as_f32(float_flush(a, 32)) + as_f32(float_flush(b, 32))), 32);
    case F16X2:
        return f16_bits(as_f16(a) + as_f16(b)) | f16_bits(as_f16(a >> 16) + as_f16(b >> 16)) << 16;
    case BF16X2:
        return bf16_bits(as_bf16(a) + as_bf16(b)) | bf16_bits(as_bf16(a >> 16) + as_bf16(b >> 16))
                                                        << 16;
    default: return a + b;
    }
}

static uint64_t choose(const struct memory_form *form, uint64_t a, uint64_t b, bool greater)
{
    const unsigned bits = 8 * form->size;
    if (form->is_float_atomic)
        return float_select(a, b, bits, greater, false);
    return (form->is_signed ? sign_extend(a, bits) > sign_extend(b, bits) : a > b) == greater ? a
                                                                                              : b;
}

static uint64_t combine(const struct wave *wave, const struct memory_form *form, uint64_t old,
                        uint64_t data, uint64_t extra)
{
    switch ((enum atomic)form->atomic) {
    case ATOMIC_SWAP: break;
    case ATOMIC_COMPARE_SWAP: return old == extra ? data : old;
    case ATOMIC_ADD: return add(wave, form, old, data);
    case ATOMIC_SUB: return old - data;
    case ATOMIC_REVERSE_SUB: return data - old;
    case ATOMIC_SUB_CLAMP: return old < data ? 0 : old - data;
    case ATOMIC_CONDITIONAL_SUB: return old < data ? old : old - data;
    case ATOMIC_MIN: return choose(form, old, data, false);
    case ATOMIC_MAX: return choose(form, old, data, true);
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_MASK_OR: return (old & ~data) | extra;
    case ATOMIC_INC: return old >= data ? 0 : old + 1;
    case ATOMIC_DEC: return !old || old > data ? data : old - 1;
    }
    return data;
}

#define UPDATE(type)                                                                             \
    __auto_type word = (type *)place;                                                            \
    type old = __atomic_load_n(word, __ATOMIC_RELAXED);                                          \
    while (!__atomic_compare_exchange_n(word, &old, combine(wave, form, old, data, extra), true, \
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))                     \
        ;                                                                                        \
    return old

uint64_t atomic_apply(const struct wave *wave, const struct memory_form *form, uint8_t *place,
                      uint64_t data, uint64_t extra)
{
    if (form->size == 8) {
        UPDATE(uint64_t);
    }
    UPDATE(uint32_t);
}
