/* Products of 16 by 16 on WMMA and MFMA, in the layouts of layouts.c. */
#include "lower/matrix/matrix.h"

enum matrix_unit unit_of(const struct lowering *l)
{
    return l->target->features & TARGET_CDNA1 ? MFMA
           : l->target->generation == 11      ? WMMA_GFX11
           : l->target->generation == 12      ? WMMA_GFX12
                                              : UNIT_NONE;
}

bool native_exists(const struct lowering *l, const struct product_kind *kind)
{
    if (kind->a == W_f16 || kind->a == W_bf16)
        return unit_of(l);
    if (unit_of(l) == MFMA)
        return kind->a == W_tf32 || (kind->a == W_s8 && kind->b == W_s8);
    return unit_of(l) && kind->sum == W_s32 && kind->a != W_b1;
}

/* Some words of an input, as the type that the instruction takes. */
static value input_part(struct lowering *l, enum word type, value input, unsigned first,
                        unsigned count)
{
    value words = elements(l, input, input, first, count);
    return type_bits(type) == 16 ? ir_as(l, words, LLVMVectorType(type_of(l, type), 2 * count))
                                 : words;
}

static value without_second_tile(struct lowering *l, value input)
{
    value zero = LLVMConstNull(LLVMTypeOf(input));
    if (unit_of(l) == WMMA_GFX12)
        return ir_select(l, lane_has_bit(l, 4), zero, input);
    return elements(l, elements(l, input, input, 0, 4), elements(l, zero, zero, 0, 4), 0, 8);
}

static value wmma_on_floats(struct lowering *l, const struct product_kind *kind, value a, value b,
                            value c)
{
    unsigned words = LLVMGetVectorSize(LLVMTypeOf(a));
    a = input_part(l, kind->a, kind->depth == 1 ? without_second_tile(l, a) : a, 0, words);
    b = input_part(l, kind->b, kind->depth == 1 ? without_second_tile(l, b) : b, 0, words);
    if (kind->sum == W_f16)
        return ir_call2(l, "llvm.amdgcn.wmma.f16.16x16x16.f16", LLVMTypeOf(c), LLVMTypeOf(a), a, b,
                        c, ir_bool(l, false));
    return ir_call2(l,
                    kind->a == W_f16 ? "llvm.amdgcn.wmma.f32.16x16x16.f16"
                                     : "llvm.amdgcn.wmma.f32.16x16x16.bf16",
                    LLVMTypeOf(c), LLVMTypeOf(a), a, b, c);
}

static value wmma_on_integers(struct lowering *l, const struct product_kind *kind, value a, value b,
                              value c)
{
    bool is_gfx12 = unit_of(l) == WMMA_GFX12, bytes = type_bits(kind->a) == 8;
    const char *name = bytes      ? "llvm.amdgcn.wmma.i32.16x16x16.iu8"
                       : is_gfx12 ? "llvm.amdgcn.wmma.i32.16x16x32.iu4"
                                  : "llvm.amdgcn.wmma.i32.16x16x16.iu4";
    unsigned step = bytes && !is_gfx12 ? 4 : 2, words = is_gfx12 || kind->depth == 1 ? 4 : 8;
    if (is_gfx12 && kind->depth == 1)
        a = without_second_tile(l, a);
    for (unsigned first = 0; first < words; first += step)
        c = ir_call2(l, name, LLVMTypeOf(c), LLVMVectorType(l->i32, step),
                     ir_bool(l, type_is_signed(kind->a)), elements(l, a, a, first, step),
                     ir_bool(l, type_is_signed(kind->b)), elements(l, b, b, first, step), c,
                     ir_bool(l, false));
    return c;
}

static const char *mfma_name(const struct lowering *l, enum word type)
{
    return type == W_f16                        ? "llvm.amdgcn.mfma.f32.4x4x4f16"
           : type == W_tf32                     ? "llvm.amdgcn.mfma.f32.4x4x1f32"
           : type == W_s8                       ? "llvm.amdgcn.mfma.i32.4x4x4i8"
           : l->target->features & TARGET_CDNA2 ? "llvm.amdgcn.mfma.f32.4x4x4bf16.1k"
                                                : "llvm.amdgcn.mfma.f32.4x4x2bf16";
}

/* Broadcasts one quad's A to its group of four quads, for each half of the sums. */
static void mfma_step(struct lowering *l, enum word type, value a, value b, unsigned tile,
                      value *sums)
{
    enum { GROUPS_OF_FOUR = 2 };
    for (unsigned i = 0; i < 2; i++)
        sums[i] = ir_call(l, mfma_name(l, type), NULL, a, b, sums[i], ir_i32(l, GROUPS_OF_FOUR),
                          ir_i32(l, 2 * tile + i), ir_i32(l, 0));
}

static void tile_on_mfma(struct lowering *l, enum word type, value a, value b, unsigned tile,
                         value *sums)
{
    unsigned step = type == W_f16 || (type == W_bf16 && l->target->features & TARGET_CDNA2) ? 2 : 1;
    for (unsigned word = 0; word < 4; word += step)
        mfma_step(l, type, input_part(l, type, a, word, step), input_part(l, type, b, word, step),
                  tile, sums);
}

static void tile_on_f32(struct lowering *l, enum word type, value a, value b, unsigned tile,
                        value *sums)
{
    for (unsigned k = 0, each = 32 / type_bits(type); k < 4 * each; k++)
        mfma_step(l, W_tf32, element_of(l, ir_element(l, a, k / each), type, k % each),
                  element_of(l, ir_element(l, b, k / each), type, k % each), tile, sums);
}

static void tile_by_lanes(struct lowering *l, const struct product_kind *kind, value a, value b,
                          unsigned tile, value *sums)
{
    for (unsigned i = 0; i < 8; i++) {
        value sum = ir_element(l, sums[i / 4], i % 4);
        for (unsigned word = 0; word < 4; word++)
            sum = add_products(l, kind, lane_of_sixteen(l, ir_element(l, a, word), 8 * tile + i),
                               ir_element(l, b, word), sum);
        sums[i / 4] = ir_insert(l, sums[i / 4], i % 4, sum);
    }
}

value mfma(struct lowering *l, const struct product_kind *kind, value a, value b, value c,
           enum mfma_method method)
{
    value sums[] = {elements(l, c, c, 0, 4), elements(l, c, c, 4, 4)};
    for (unsigned tile = 0; tile < 2 && tile < kind->depth; tile++) {
        value columns = tile ? swizzle_row(l, b, 31, 0, 16) : b;
        if (method == MFMA_BY_LANES)
            tile_by_lanes(l, kind, a, columns, tile, sums);
        else if (method == MFMA_ON_F32 || kind->a == W_tf32)
            tile_on_f32(l, kind->a, a, columns, tile, sums);
        else
            tile_on_mfma(l, kind->a, a, columns, tile, sums);
    }
    return elements(l, sums[0], sums[1], 0, 8);
}

/* f16 sums that go straight from one product to the next are not rounded between. */
static value on_mfma(struct lowering *l, const struct product_kind *kind, value a, value b, value c)
{
    LLVMTypeRef type = LLVMTypeOf(c);
    if (kind->sum == W_f16)
        c = LLVMIsAFPTruncInst(c) ? LLVMGetOperand(c, 0) : ir_fcast(l, c, ir_retype(type, l->f32));
    c = mfma_may_fail(l, kind) ? exact_product(l, kind, a, b, c)
                               : mfma(l, kind, a, b, c, MFMA_PLAIN);
    return kind->sum == W_f16 ? ir_fcast(l, c, type) : c;
}

value native_product(struct lowering *l, const struct product_kind *kind, const value *a,
                     const value *b, value c)
{
    bool saturates = kind->modifier == W_satfinite;
    value sums = saturates ? LLVMConstNull(LLVMTypeOf(c)) : c;
    for (unsigned i = 0; 2 * i < kind->depth; i++)
        sums = unit_of(l) == MFMA   ? on_mfma(l, kind, a[i], b[i], sums)
               : kind->sum == W_s32 ? wmma_on_integers(l, kind, a[i], b[i], sums)
                                    : wmma_on_floats(l, kind, a[i], b[i], sums);
    return saturates ? ir_call(l, "llvm.sadd.sat", LLVMTypeOf(c), sums, c) : sums;
}
