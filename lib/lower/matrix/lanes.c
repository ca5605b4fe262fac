/* The moves between lanes that matrix layouts are made of. */
#include "lower/matrix/matrix.h"

#include <string.h>

enum {
    ROW_SHL = 0x100,
    ROW_SHR = 0x110,
    ROW_BROADCAST = 0x150,
    ALL_BANKS = 15
}; /* of data-parallel primitives */

value elements(struct lowering *l, value low, value high, unsigned first, unsigned count)
{
    value indices[8];
    if (count == 1)
        return ir_element(l, low, first);
    for (unsigned i = 0; i < count; i++)
        indices[i] = ir_i32(l, first + i);
    return LLVMBuildShuffleVector(l->builder, low, high, LLVMConstVector(indices, count), "");
}

value swizzle_row(struct lowering *l, value row, unsigned keep, unsigned set, unsigned flip)
{
    value words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = warp_swizzle(l, ir_element(l, row, i), keep, set, flip);
    return ir_vector(l, l->i32, words, 4);
}

/* With the mask last, the back end can merge it into the sum. */
static value weigh_field(struct lowering *l, value lane, unsigned mask, unsigned first, int weight)
{
    if (weight < 0 || weight & (weight - 1))
        return ir_muli(l, ir_lshri(l, ir_andi(l, lane, mask), first), weight);
    unsigned place = __builtin_ctz(weight);
    value moved =
        place > first ? ir_shli(l, lane, place - first) : ir_lshri(l, lane, first - place);
    return ir_andi(l, moved, mask >> first << place);
}

/* Bits whose weights double from one to the next are taken together. */
static value weigh_lane_bits(struct lowering *l, const int *weights)
{
    value lane = wave_lane(l), sum = NULL;
    unsigned bits = target_wave_size(l->target) == 64 ? 6 : 5, done = 0;
    if (weights[TWISTED_BIT])
        sum = weigh_field(l, ir_xor(l, lane, ir_lshri(l, lane, 1)), 8, 3, weights[TWISTED_BIT]);
    for (unsigned first = 0; first < bits; first++) {
        if (!weights[first] || done >> first & 1)
            continue;
        unsigned mask = 0;
        for (unsigned bit = first; bit < bits; bit++)
            mask |= (unsigned)(weights[bit] == weights[first] * (1 << (bit - first))) << bit;
        done |= mask;
        value term = weigh_field(l, lane, mask, first, weights[first]);
        sum = sum ? ir_add(l, sum, term) : term;
    }
    return sum ? sum : ir_i32(l, 0);
}

/* Made once, at the start of the function. */
static value weighed_lane(struct lowering *l, struct lane_map map)
{
    vec_each (known, &matrices_of(l)->lane_values)
        if (!memcmp(known->map.weights, map.weights, sizeof map.weights))
            return known->number;
    LLVMBuilderRef builder = l->builder;
    LLVMBasicBlockRef entry =
        LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    l->builder = LLVMCreateBuilderInContext(l->context);
    LLVMPositionBuilder(l->builder, entry, LLVMGetFirstInstruction(entry));
    value number = weigh_lane_bits(l, map.weights);
    LLVMDisposeBuilder(l->builder);
    l->builder = builder;
    vec_push(&l->matrices->lane_values, (struct lane_value){map, number});
    return number;
}

value lane_number(struct lowering *l, struct lane_map map)
{
    value number = weighed_lane(l, map);
    return map.base ? ir_addi(l, number, map.base) : number;
}

value lane_has_bit(struct lowering *l, unsigned bit)
{
    struct lane_map map = {0};
    map.weights[bit] = 1 << bit;
    return ir_nei(l, lane_number(l, map), 0);
}

value lane_read(struct lowering *l, value word, struct lane_map map)
{
    static const int within_quad[LANE_BITS] = {0, 0, 4, 8, 16};
    word = ir_as(l, word, l->i32);
    if (LLVMIsConstant(word))
        return word;
    if (!memcmp(map.weights, within_quad, sizeof within_quad) && map.base < 4)
        return warp_swizzle(l, word, 28, map.base, 0);
    map.weights[WARP_BIT] = 32;
    map.base *= 4;
    for (unsigned bit = 0; bit < LANE_BITS; bit++)
        map.weights[bit] *= 4;
    return ir_call(l, "llvm.amdgcn.ds.bpermute", NULL, lane_number(l, map), word);
}

/* Only the lanes in the given banks of four take a word. */
static value move_in_row(struct lowering *l, value kept, value word, unsigned control,
                         unsigned banks)
{
    return ir_call(l, "llvm.amdgcn.update.dpp", l->i32, kept, word, ir_i32(l, control),
                   ir_i32(l, ALL_BANKS), ir_i32(l, banks), ir_bool(l, banks == ALL_BANKS));
}

value lane_of_sixteen(struct lowering *l, value word, unsigned lane)
{
    if (l->target->features & TARGET_CDNA2)
        return move_in_row(l, LLVMGetPoison(l->i32), word, ROW_BROADCAST + lane, ALL_BANKS);
    return warp_swizzle(l, word, 16, lane, 0);
}

/* Lanes whose bit equals `set` take the word from across it. */
static value take_across(struct lowering *l, value own, value offered, unsigned bit, bool set)
{
    if (bit < 2) {
        value taken = warp_swizzle(l, offered, 31, 0, 1U << bit);
        return ir_select(l, lane_has_bit(l, bit), set ? taken : own, set ? own : taken);
    }
    unsigned banks = bit == 2 ? 0xa : 0xc;
    return move_in_row(l, own, offered, (set ? ROW_SHR : ROW_SHL) + (1U << bit),
                       set ? banks : banks ^ ALL_BANKS);
}

void lanes_exchange(struct lowering *l, value *words, unsigned count, unsigned lane_bit,
                    unsigned word_bit)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned j = i | 1U << word_bit;
        if (i == j)
            continue;
        value low = ir_as(l, words[i], l->i32), high = ir_as(l, words[j], l->i32);
        words[i] = take_across(l, low, high, lane_bit, true);
        words[j] = take_across(l, high, low, lane_bit, false);
    }
}

void lanes_exchange_halves(struct lowering *l, value *words, unsigned count, unsigned lane_bit)
{
    value bytes =
        ir_select(l, lane_has_bit(l, lane_bit), ir_i32(l, 0x03020706), ir_i32(l, 0x05040100));
    for (unsigned i = 0; i < count; i++)
        words[i] = ir_call(l, "llvm.amdgcn.perm", NULL,
                           warp_swizzle(l, words[i], 31, 0, 1U << lane_bit), words[i], bytes);
}

value lower_movmatrix(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    struct lane_map even = {0, {8, 16, 0, 1, 2}}, odd = even;
    odd.base = 4;
    value bytes = ir_select(l, lane_has_bit(l, 2), ir_i32(l, 0x07060302), ir_i32(l, 0x05040100));
    return ir_call(l, "llvm.amdgcn.perm", NULL, lane_read(l, in[1], odd), lane_read(l, in[1], even),
                   bytes);
}
