/* Products of 16 by 16 on WMMA and MFMA.
 *
 * A lane holds whole rows of input tiles, and eight sums of one column. The rows and columns are
 * numbered so that the sums differ from NVIDIA's only in two bits of the lane's index. With m0 to
 * m3 the bits of the row and n0 to n3 those of the column:
 *
 *              lane             word
 *     NVIDIA   n1 n2 m0 m1 m2   n0 m3 n3
 *     native   n1 n2 n0 n3 m2   m0 m3 m1
 *
 * MFMA runs as sixteen blocks of 4 by 4, the one shape that keeps a wavefront's warps apart. */
#include "lower/matrix/matrix.h"

#include <string.h>

enum matrix_unit { UNIT_NONE, WMMA_GFX11, WMMA_GFX12, MFMA };

/* What each bit of the lane's index picks: a row of the tile, or one of the four tiles. */
struct input_layout {
    struct lane_map row, slot;
};

static const struct input_layout layouts[][2] = {
    [WMMA_GFX11] = {{{0, {4, 1, 0, 2}}, {0, {0, 0, 1}}}, {{0, {2, 4, 1}}, {0, {0, 0, 0, 1}}}},
    [WMMA_GFX12] = {{{0, {1, 0, 2, 4}}, {0, {0, 1, 0, 0, 2}}},
                    {{0, {2, 4, 1}}, {0, {0, 0, 0, 1, 2}}}},
    [MFMA] = {{{0, {1, 0, 2, 0, 4}}, {0, {0, 1, 0, 2}}}, {{0, {2, 4, 1}}, {0, {0, 0, 0, 1}}}},
};

static enum matrix_unit unit_of(const struct lowering *l)
{
    return l->target->features & TARGET_CDNA1 ? MFMA
           : l->target->generation == 11      ? WMMA_GFX11
           : l->target->generation == 12      ? WMMA_GFX12
                                              : UNIT_NONE;
}

/* Rows of four words that a lane holds: two if no bit of its index picks along k. */
static unsigned rows_held(const struct lowering *l, enum matrix_role role)
{
    return unit_of(l) == WMMA_GFX11 || (unit_of(l) == MFMA && role == MATRIX_B) ? 2 : 1;
}

bool native_exists(const struct lowering *l, const struct product_kind *kind)
{
    if (kind->a == W_f16 || kind->a == W_bf16)
        return unit_of(l);
    if (unit_of(l) == MFMA)
        return kind->a == W_tf32 || (kind->a == W_s8 && kind->b == W_s8);
    return unit_of(l) && kind->sum == W_s32 && kind->a != W_b1;
}

bool native_uses_whole_wave(const struct lowering *l)
{
    return unit_of(l) == MFMA;
}

/* gfx11 keeps each half in a register of its own. */
static unsigned sum_stride(const struct lowering *l, enum word type)
{
    return type == W_f16 && unit_of(l) == WMMA_GFX11 ? 2 : 1;
}

LLVMTypeRef native_type(struct lowering *l, enum matrix_role role, enum word sum)
{
    return matrix_is_sum(role) ? LLVMVectorType(type_of(l, sum), 8 * sum_stride(l, sum))
                               : LLVMVectorType(l->i32, 4 * rows_held(l, role));
}

static bool load_input_rows(struct lowering *l, enum matrix_role role, const value *tiles,
                            value reader, value *words)
{
    struct input_layout layout = layouts[unit_of(l)][role - MATRIX_A];
    if (rows_held(l, role) == 2 && tile_is_transposed(l, tiles[0])) {
        /* That takes many loads, so each half of the warp does one tile's for both. */
        layout.slot.weights[4] = 2;
        if (!load_rows(l, tiles, layout.slot, layout.row, words))
            return false;
        LLVMPositionBuilderBefore(l->builder, reader);
        for (unsigned i = 8; i--;)
            words[i] = warp_swizzle(l, words[i % 4], 15, i / 4 * 16, 0);
        return true;
    }
    for (size_t i = 0; i < rows_held(l, role); i++, layout.slot.base += 2)
        if (!load_rows(l, tiles, layout.slot, layout.row, words + 4 * i))
            return false;
    return true;
}

/* A lane can read from any other, but all must read the same register. So each bit of the tile's
 * number that the reading lane picks first changes places with a bit of the word's. */
static void shuffle_input_rows(struct lowering *l, enum matrix_role role, const value *tiles,
                               value *words)
{
    struct input_layout layout = layouts[unit_of(l)][role - MATRIX_A];
    value held[] = {tiles[0], tiles[1], tiles[2], tiles[3]};
    int exchanged = (tiles[0] != tiles[1] || tiles[2] != tiles[3]) |
                    (rows_held(l, role) == 1 && (tiles[0] != tiles[2] || tiles[1] != tiles[3]))
                        << 1;
    for (unsigned bit = 0; bit < 2; bit++)
        if (exchanged >> bit & 1)
            lanes_exchange(l, held, 4, bit, bit);
    struct lane_map from;
    for (unsigned bit = 0; bit < LANE_BITS; bit++)
        from.weights[bit] = 4 * layout.row.weights[bit] + (layout.slot.weights[bit] & exchanged);
    for (int i = 0; i < 4 * (int)rows_held(l, role); i++) {
        from.base = i % 4 & ~exchanged;
        words[i] = lane_read(l, held[(i % 4 & exchanged) | i / 4 * 2], from);
    }
}

value native_input(struct lowering *l, enum matrix_role role, const value *tiles, value reader)
{
    value words[8];
    bool is_loaded = load_input_rows(l, role, tiles, reader, words);
    LLVMPositionBuilderBefore(l->builder, reader);
    if (!is_loaded)
        shuffle_input_rows(l, role, tiles, words);
    return ir_vector(l, l->i32, words, 4 * rows_held(l, role));
}

/* Halves are in pairs, so the lowest bit of their index lies within the word. */
static void exchange_lowest_bit(struct lowering *l, enum word type, value *words, unsigned count)
{
    if (type == W_f16)
        lanes_exchange_halves(l, words, count, 2);
    else
        lanes_exchange(l, words, count, 2, 0);
}

static void exchange_sums(struct lowering *l, enum word type, value *words)
{
    unsigned count = type == W_f16 ? 4 : 8;
    bool are_alike = type == W_f16 ? LLVMIsNull(words[0]) : !!LLVMIsConstant(words[0]);
    for (unsigned i = 0; i < count; i++)
        are_alike &= words[i] == words[0];
    if (are_alike)
        return;
    exchange_lowest_bit(l, type, words, count);
    lanes_exchange(l, words, count, 3, type == W_f16 ? 1 : 2);
}

value native_sums(struct lowering *l, enum word type, const value *words)
{
    unsigned count = type == W_f16 ? 4 : 8;
    value sums[8];
    for (unsigned i = 0; i < count; i++)
        sums[i] = ir_as(l, words[i], l->i32);
    exchange_sums(l, type, sums);
    for (size_t i = 8; sum_stride(l, type) == 2 && i--;)
        sums[i] = i % 2 ? ir_lshri(l, sums[i / 2], 16) : sums[i / 2];
    return ir_as(l, ir_vector(l, l->i32, sums, count * sum_stride(l, type)),
                 native_type(l, MATRIX_C, type));
}

void native_to_sums(struct lowering *l, enum word type, value native, bool is_repeated,
                    value *words)
{
    enum { LOW_HALVES = 0x05040100 };
    unsigned count = type == W_f16 ? 4 : 8, stride = sum_stride(l, type);
    native = ir_as(l, native, LLVMVectorType(l->i32, count * stride));
    for (unsigned i = 0; i < count; i++) {
        words[i] = ir_element(l, native, i * stride);
        if (stride == 2)
            words[i] = ir_call(l, "llvm.amdgcn.perm", NULL, ir_element(l, native, 2 * i + 1),
                               words[i], ir_i32(l, LOW_HALVES));
    }
    if (!is_repeated) {
        exchange_sums(l, type, words);
        return;
    }
    /* The lane across n3 holds the same sums as this one. */
    for (unsigned i = 0; i < count / 2; i++)
        words[i] = ir_select(l, lane_has_bit(l, 3), words[i + count / 2], words[i]);
    exchange_lowest_bit(l, type, words, count / 2);
    memcpy((void *)(words + count / 2), (void *)words, count / 2 * sizeof *words);
}

/* Elements past the first vector's come from the second. */
static value elements(struct lowering *l, value low, value high, unsigned first, unsigned count)
{
    value indices[8];
    if (count == 1)
        return ir_element(l, low, first);
    for (unsigned i = 0; i < count; i++)
        indices[i] = ir_i32(l, first + i);
    return LLVMBuildShuffleVector(l->builder, low, high, LLVMConstVector(indices, count), "");
}

/* Some words of an input, as the type that the instruction takes. */
static value input_part(struct lowering *l, enum word type, value input, unsigned first,
                        unsigned count)
{
    value words = elements(l, input, input, first, count);
    if (type == W_tf32)
        return ir_as(l, ir_andi(l, words, TF32_MASK), l->f32);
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

/* Each step broadcasts one quad's A to its group of four quads. */
static value mfma(struct lowering *l, const struct product_kind *kind, value a, value b, value c)
{
    enum { GROUPS_OF_FOUR = 2 };
    bool has_long_bf16 = l->target->features & TARGET_CDNA2;
    unsigned step = kind->a == W_f16 || (kind->a == W_bf16 && has_long_bf16) ? 2 : 1;
    const char *name = kind->a == W_f16    ? "llvm.amdgcn.mfma.f32.4x4x4f16"
                       : kind->a == W_tf32 ? "llvm.amdgcn.mfma.f32.4x4x1f32"
                       : kind->a == W_s8   ? "llvm.amdgcn.mfma.i32.4x4x4i8"
                       : has_long_bf16     ? "llvm.amdgcn.mfma.f32.4x4x4bf16.1k"
                                           : "llvm.amdgcn.mfma.f32.4x4x2bf16";
    LLVMTypeRef type = LLVMTypeOf(c);
    if (kind->sum == W_f16)
        c = ir_fcast(l, c, ir_retype(type, l->f32));
    value sums[] = {elements(l, c, c, 0, 4), elements(l, c, c, 4, 4)};
    for (unsigned word = 0; word < (kind->depth == 1 ? 4 : 8); word += step) {
        value x = input_part(l, kind->a, a, word % 4, step),
              y = input_part(l, kind->b, b, word, step);
        for (unsigned i = 0; i < 2; i++)
            sums[i] = ir_call(l, name, NULL, x, y, sums[i], ir_i32(l, GROUPS_OF_FOUR),
                              ir_i32(l, i + word / 4 * 2), ir_i32(l, 0));
    }
    c = elements(l, sums[0], sums[1], 0, 8);
    return kind->sum == W_f16 ? ir_fcast(l, c, type) : c;
}

value native_product(struct lowering *l, const struct product_kind *kind, const value *a,
                     const value *b, value c)
{
    bool saturates = kind->modifier == W_satfinite;
    value sums = saturates ? LLVMConstNull(LLVMTypeOf(c)) : c;
    for (unsigned i = 0; 2 * i < kind->depth; i++)
        sums = unit_of(l) == MFMA   ? mfma(l, kind, a[i], b[i], sums)
               : kind->sum == W_s32 ? wmma_on_integers(l, kind, a[i], b[i], sums)
                                    : wmma_on_floats(l, kind, a[i], b[i], sums);
    return saturates ? ir_call(l, "llvm.sadd.sat", LLVMTypeOf(c), sums, c) : sums;
}
