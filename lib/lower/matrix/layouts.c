/* The layouts of WMMA and MFMA, and the ways into and out of them.
 *
 * A lane holds whole rows of input tiles, and eight sums of one column. The rows and columns are
 * numbered so that the sums differ from NVIDIA's only in two bits of the lane's index. With m0 to
 * m3 the bits of the row and n0 to n3 those of the column:
 *
 *              lane             word
 *     NVIDIA   n1 n2 m0 m1 m2   n0 m3 n3
 *     native   n1 n2 n0 n3 m2   m0 m3 m1
 *
 * The order along k is free if A and B agree on it. In the interleaved order, bits 2 and 3 of k
 * have changed places, which saves an exchange for each input that comes from registers.
 *
 * MFMA runs as sixteen blocks of 4 by 4, the one shape that keeps a wavefront's warps apart. Each
 * half of a warp holds one of B's tiles along k and starts with that, so the halves hold A's tiles
 * in opposite orders. */
#include "lower/matrix/matrix.h"

#include <string.h>

/* What each bit of the lane's index picks: a row of the tile, or one of the four tiles. */
struct input_layout {
    struct lane_map row, slot;
};

static const struct input_layout layouts[][2] = {
    [WMMA_GFX11] = {{{0, {4, 1, 0, 2}}, {0, {0, 0, 1}}}, {{0, {2, 4, 1}}, {0, {0, 0, 0, 1}}}},
    [WMMA_GFX12] = {{{0, {1, 0, 2, 4}}, {0, {0, 1, 0, 0, 2}}},
                    {{0, {2, 4, 1}}, {0, {0, 0, 0, 1, 2}}}},
    [MFMA] = {{{0, {1, 0, 2, 0, 4}}, {0, {0, 1, [TWISTED_BIT] = 2}}},
              {{0, {2, 4, 1}}, {0, {0, 0, 0, 1, 2}}}},
};

/* Rows of four words that a lane holds: two if no bit of its index picks along k. */
static unsigned rows_held(const struct lowering *l)
{
    return unit_of(l) == WMMA_GFX11 ? 2 : 1;
}

/* gfx11 keeps each half in a register of its own. */
static unsigned sum_stride(const struct lowering *l, enum word type)
{
    return type == W_f16 && unit_of(l) == WMMA_GFX11 ? 2 : 1;
}

LLVMTypeRef native_type(struct lowering *l, enum matrix_role role, enum word sum)
{
    return matrix_is_sum(role) ? LLVMVectorType(type_of(l, sum), 8 * sum_stride(l, sum))
                               : LLVMVectorType(l->i32, 4 * rows_held(l));
}

/* NULL unless the tiles come straight from memory. */
static value load_both_tiles(struct lowering *l, struct input_layout layout, const value *tiles,
                             value reader)
{
    const struct tile_source *source = tile_source_of(l, tiles[0]);
    /* A transposed row takes many loads, so each half of the warp does one tile's for both. */
    bool is_shared = source && source->transposed;
    if (is_shared)
        layout.slot.weights[4] = 2;
    value first = load_rows(l, tiles, layout.slot, layout.row, false);
    layout.slot.base = 2;
    value second =
        is_shared || !first ? first : load_rows(l, tiles, layout.slot, layout.row, false);
    if (!second)
        return NULL;
    LLVMPositionBuilderBefore(l->builder, reader);
    if (is_shared) {
        first = swizzle_row(l, first, 15, 0, 0);
        second = swizzle_row(l, second, 15, 16, 0);
    }
    return elements(l, first, second, 0, 8);
}

/* A lane can read from any other, but all must read the same register. So each bit of the tile's
 * number that the reading lane picks first changes places with a bit of the word's. */
static value shuffle_input(struct lowering *l, enum matrix_role role, const value *tiles,
                           bool is_interleaved)
{
    struct input_layout layout = layouts[unit_of(l)][role - MATRIX_A];
    value held[] = {tiles[0], tiles[1], tiles[2], tiles[3]};
    bool picks_rows = tiles[0] != tiles[1] || tiles[2] != tiles[3],
         picks_k = is_interleaved ||
                   (rows_held(l) == 1 && (tiles[0] != tiles[2] || tiles[1] != tiles[3]));
    if (picks_rows)
        lanes_exchange(l, held, 4, 0, 0);
    if (picks_k && !is_interleaved)
        lanes_exchange(l, held, 4, 1, 1);
    int picked = picks_rows | picks_k << 1;
    struct lane_map from;
    value words[8];
    for (unsigned bit = 0; bit < LANE_BITS; bit++)
        from.weights[bit] = 4 * layout.row.weights[bit] + (layout.slot.weights[bit] & picked);
    for (int i = 0; i < 4 * (int)rows_held(l); i++) {
        from.base = i % 4 & ~picked;
        words[i] = lane_read(l, held[(i % 4 & picked) | i / 4 * 2], from);
    }
    return ir_vector(l, l->i32, words, 4 * rows_held(l));
}

/* ldmatrix.trans has an address for each k. */
static bool loads_in_any_order(const struct tile_source *source)
{
    return source && source->by_lane && source->transposed;
}

bool prefers_interleaving(struct lowering *l, const struct product *product)
{
    value a = product->a[0], b = product->b[0][0];
    const struct tile_source *columns = tile_source_of(l, b);
    return rows_held(l) == 1 && product->kind.depth > 1 && !LLVMIsAPHINode(a) &&
           !tile_source_of(l, a) && (columns ? loads_in_any_order(columns) : !LLVMIsAPHINode(b));
}

value native_input(struct lowering *l, enum matrix_role role, const value *tiles,
                   bool is_interleaved, value reader)
{
    struct input_layout layout = layouts[unit_of(l)][role - MATRIX_A];
    value loaded = NULL;
    if (rows_held(l) == 2)
        loaded = load_both_tiles(l, layout, tiles, reader);
    else if (!is_interleaved ||
             (role == MATRIX_B && loads_in_any_order(tile_source_of(l, tiles[0]))))
        loaded = load_rows(l, tiles, layout.slot, layout.row, is_interleaved);
    LLVMPositionBuilderBefore(l->builder, reader);
    return loaded ? loaded : shuffle_input(l, role, tiles, is_interleaved);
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

bool sums_are_by_row(enum word type, const value *words)
{
    for (unsigned i = 0; i < (type == W_f16 ? 4 : 8); i++)
        if (words[i] != words[i & (type == W_f16 ? 1 : 2)])
            return false;
    return true;
}

value native_sums(struct lowering *l, enum word type, const value *words)
{
    unsigned count = type == W_f16 ? 4 : 8;
    value sums[8];
    for (unsigned i = 0; i < count; i++)
        sums[i] = ir_as(l, words[i], l->i32);
    if (type != W_f16 && sums_are_by_row(type, words) && !LLVMIsConstant(words[0]))
        for (unsigned i = 0; i < count; i++) /* what the exchanges come to */
            sums[i] = warp_swizzle(l, sums[i], 19, (i & 1) << 2 | (i & 4) << 1, 0);
    else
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
