/* Operations across a warp (PTX ISA 9.7.9.6, 9.7.13). A warp is 32 lanes: on wave64 each half of
 * the wavefront keeps to itself. */
#include "lower/ir.h"

/* Controls of the data-parallel primitives, which move values within rows of 16 lanes. */
enum {
    DPP_ROW_SHL = 0x100,
    DPP_ROW_SHR = 0x110,
    DPP_ROW_ROR = 0x120,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_SHARE = 0x150,
    DPP_ROW_XMASK = 0x160,
    DPP_WAVE_SHL1 = 0x130,
    DPP_WAVE_SHR1 = 0x138
};

static bool is_wave64(const struct lowering *l)
{
    return target_wave_size(l->target) == 64;
}

static value warp_start(struct lowering *l)
{
    return is_wave64(l) ? ir_andi(l, entry_value(l, wave_lane), 32) : ir_i32(l, 0);
}

value warp_ballot(struct lowering *l, value condition)
{
    if (!is_wave64(l))
        return ir_call(l, "llvm.amdgcn.ballot", l->i32, condition);
    value both = ir_call(l, "llvm.amdgcn.ballot", l->i64, condition);
    return ir_trunc(l, ir_lshr(l, both, ir_zext(l, entry_value(l, warp_start), l->i64)), l->i32);
}

value warp_read(struct lowering *l, value word, value lane)
{
    if (is_wave64(l))
        lane = ir_or(l, lane, entry_value(l, warp_start));
    return ir_call(l, "llvm.amdgcn.ds.bpermute", NULL, ir_shli(l, lane, 2), word);
}

/* A lane whose source lies outside its row gets `otherwise`; NULL says that there is none. */
static value dpp(struct lowering *l, value word, unsigned control, value otherwise)
{
    return ir_call(l, "llvm.amdgcn.update.dpp", l->i32,
                   otherwise ? otherwise : LLVMGetPoison(l->i32), word, ir_i32(l, control),
                   ir_i32(l, 15), ir_i32(l, 15), ir_bool(l, !otherwise));
}

/* Lane i reads lane ((i + add) ^ flip) % 16 of the other row. */
static value other_row(struct lowering *l, value word, unsigned add, unsigned flip)
{
    uint64_t selectors = 0;
    for (unsigned i = 0; i < 16; i++)
        selectors |= (uint64_t)(((i + add) ^ flip) % 16) << 4 * i;
    return ir_call(l, "llvm.amdgcn.permlanex16", l->i32, LLVMGetPoison(l->i32), word,
                   ir_i32(l, selectors), ir_i32(l, selectors >> 32), ir_bool(l, true),
                   ir_bool(l, false));
}

value warp_swizzle(struct lowering *l, value word, unsigned keep, unsigned set, unsigned flip)
{
    bool has_row_controls = l->target->generation >= 10;
    if (keep >> 2 == 7 && (set | flip) < 4) {
        unsigned quad = 0;
        for (unsigned i = 0; i < 4; i++)
            quad |= (((i & keep) | set) ^ flip) << 2 * i;
        return dpp(l, word, quad, NULL);
    }
    if (keep == 31 && has_row_controls)
        return flip < 16 ? dpp(l, word, DPP_ROW_XMASK + flip, NULL) : other_row(l, word, 0, flip);
    if (keep == 31 && (flip == 7 || flip == 8 || flip == 15))
        return dpp(l, word,
                   flip == 7   ? DPP_ROW_HALF_MIRROR
                   : flip == 8 ? DPP_ROW_ROR + 8
                               : DPP_ROW_MIRROR,
                   NULL);
    if (keep == 16 && has_row_controls)
        return dpp(l, word, DPP_ROW_SHARE + set, NULL);
    if (!keep && !is_wave64(l))
        return ir_call(l, "llvm.amdgcn.readlane", l->i32, word, ir_i32(l, set));
    return ir_call(l, "llvm.amdgcn.ds.swizzle", NULL, word,
                   ir_i32(l, keep | set << 5 | flip << 10));
}

/* Right for the lanes whose source is in their segment. NULL if there is no direct way. */
static value shift_lanes(struct lowering *l, value word, bool down, unsigned distance,
                         bool within_rows)
{
    unsigned control = (down ? DPP_ROW_SHL : DPP_ROW_SHR) + distance;
    if (!distance || (within_rows && distance >= 16))
        return word;
    if (within_rows)
        return dpp(l, word, control, NULL);
    if (l->target->generation < 10)
        return distance == 1    ? dpp(l, word, down ? DPP_WAVE_SHL1 : DPP_WAVE_SHR1, NULL)
               : distance == 16 ? warp_swizzle(l, word, 31, 0, 16)
                                : NULL;
    value across = other_row(l, word, down ? distance : -distance, 0);
    return distance >= 16 ? across : dpp(l, word, control, across);
}

static value shuffle_by_constants(struct lowering *l, enum word mode, value word, unsigned b,
                                  unsigned segment)
{
    if (mode == W_bfly)
        return warp_swizzle(l, word, 31, 0, b);
    if (mode == W_idx)
        return warp_swizzle(l, word, segment, b & ~segment, 0);
    return shift_lanes(l, word, mode == W_down, b, segment & 16);
}

/* in[2] is the word, in[3] the lane or distance, and in[4] the shape. */
static value shuffle(struct lowering *l, enum word mode, const value *in, value *was_in_range)
{
    value lane = warp_lane(l), b = ir_andi(l, in[3], 31),
          segment = ir_andi(l, ir_lshri(l, in[4], 8), 31);
    value inside = ir_xori(l, segment, 31), first = ir_and(l, lane, segment),
          limit = ir_and(l, in[4], inside);
    value source = mode == W_up     ? ir_sub(l, lane, b)
                   : mode == W_down ? ir_add(l, lane, b)
                   : mode == W_bfly ? ir_xor(l, lane, b)
                                    : ir_or(l, first, ir_and(l, b, inside));
    value bound = ir_or(l, first, limit);
    value in_range = ir_not(l, mode == W_up ? ir_slt(l, source, bound) : ir_slt(l, bound, source));

    uint64_t known_b, known_segment, known_limit = 0;
    bool constant_shape = ir_known(segment, &known_segment) && ir_known(limit, &known_limit);
    bool constant = ir_known(b, &known_b) && constant_shape;
    bool to_the_end = constant_shape && (known_limit | known_segment) == 31;
    if (to_the_end &&
        (mode == W_idx ||
         (mode == W_bfly && (!known_segment || (constant && !(known_b & known_segment))))))
        in_range = ir_bool(l, true);

    value moved = constant ? shuffle_by_constants(l, mode, in[2], known_b, known_segment) : NULL;
    value result = moved ? ir_select(l, in_range, moved, in[2])
                         : warp_read(l, in[2], ir_select(l, in_range, source, lane));
    *was_in_range = in_range;
    return result;
}

static const char pending_shuffle[] = "pending.shuffle";

/* nvcc does not unroll a loop that starts from WARP_SZ. Its shuffle waits until LLVM has. */
static value postpone_shuffle(struct lowering *l, enum word mode, const value *in)
{
    LLVMTypeRef type =
        LLVMFunctionType(l->i32, (LLVMTypeRef[]){l->i32, l->i32, l->i32, l->i32}, 4, false);
    value pending =
        LLVMGetOrInsertFunction(l->module, pending_shuffle, sizeof pending_shuffle - 1, type);
    set_flag(l, pending, "convergent");
    set_flag(l, pending, "nounwind");
    l->has_pending_shuffles = true;
    return LLVMBuildCall2(l->builder, type, pending,
                          (value[]){ir_i32(l, mode), in[2], in[3], in[4]}, 4, "");
}

void finish_shuffles(struct lowering *l)
{
    value pending = LLVMGetNamedFunction(l->module, pending_shuffle), in_range;
    for (LLVMUseRef use; pending && (use = LLVMGetFirstUse(pending));) {
        value call = LLVMGetUser(use), in[5] = {0};
        for (unsigned i = 0; i < 4; i++)
            in[i + 1] = LLVMGetOperand(call, i);
        LLVMPositionBuilderBefore(l->builder, call);
        LLVMReplaceAllUsesWith(call, shuffle(l, LLVMConstIntGetZExtValue(in[1]), in, &in_range));
        LLVMInstructionEraseFromParent(call);
    }
}

value lower_shfl(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word mode = opcode_find(insn->opcode, W_up, W_idx);
    value in_range, result = shuffle(l, mode, in, &in_range);
    write_operand(l, &insn->operands[1], in_range);
    bool may_unroll = l->reads_warp_size && !l->scheduler && !LLVMIsConstant(in[3]);
    return may_unroll ? postpone_shuffle(l, mode, in) : result;
}

static value members_where(struct lowering *l, value condition, value mask)
{
    value ballot = warp_ballot(l, condition);
    return mask ? ir_and(l, ballot, mask) : ballot;
}

value lower_vote(struct lowering *l, const struct insn *insn, const value *in)
{
    if (has(insn, W_ballot))
        return members_where(l, in[1], in[2]);
    if (has(insn, W_any))
        return ir_nei(l, members_where(l, in[1], in[2]), 0);
    value all = ir_eqi(l, members_where(l, ir_not(l, in[1]), in[2]), 0);
    return has(insn, W_all) ? all : ir_or(l, all, ir_eqi(l, members_where(l, in[1], in[2]), 0));
}

value lower_activemask(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn, (void)in;
    return warp_ballot(l, ir_bool(l, true));
}

value lower_match(struct lowering *l, const struct insn *insn, const value *in)
{
    value mask = in[insn->count - 1];
    value equal = ir_and(l, call_helper(l, "warp_match", in[insn->count - 2]), mask);
    if (has(insn, W_any))
        return equal;
    value members = members_where(l, ir_bool(l, true), mask), all = ir_eq(l, equal, members);
    write_operand(l, &insn->operands[1], all);
    return ir_select(l, all, members, ir_i32(l, 0));
}

value lower_redux(struct lowering *l, const struct insn *insn, const value *in)
{
    static const char *const helpers[WORD_COUNT] = {[W_and] = "warp_and", [W_or] = "warp_or",
                                                    [W_xor] = "warp_xor", [W_add] = "warp_add",
                                                    [W_min] = "warp_min", [W_max] = "warp_max"};
    enum word operation = opcode_find(insn->opcode, W_and, W_max);
    /* With the sign bit flipped, signed numbers order as unsigned ones. */
    uint32_t flip = operation >= W_min && type_is_signed(insn->opcode->types[0]) ? 1U << 31 : 0;
    return ir_xori(l, call_helper(l, helpers[operation], ir_xori(l, in[1], flip), in[2]), flip);
}

value lower_elect(struct lowering *l, const struct insn *insn, const value *in)
{
    value leader = ir_call(l, "llvm.cttz", l->i32, members_where(l, ir_bool(l, true), in[2]),
                           ir_bool(l, false));
    write_operand(l, &insn->operands[1], ir_eq(l, leader, warp_lane(l)));
    return leader;
}

/* The lanes are in step already; only their memory accesses must not be reordered. */
value lower_warp_sync(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn, (void)in;
    build_fence(l, LLVMAtomicOrderingRelease, "wavefront");
    ir_call0(l, "llvm.amdgcn.wave.barrier");
    build_fence(l, LLVMAtomicOrderingAcquire, "wavefront");
    return NULL;
}
