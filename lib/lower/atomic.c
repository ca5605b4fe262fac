/* atom and red (PTX ISA 9.7.13.5). */
#include "lower/float.h"

struct atomic {
    const struct insn *insn;
    value pointer;
    unsigned scope;
};

/* PTX has no atomics on local memory, so a generic one need not test for it. */
static value never_local(struct lowering *l, struct atomic at, value atomic)
{
    if (pointer_space(at.pointer) == AS_FLAT)
        ir_mark_range(l, atomic, "noalias.addrspace", AS_PRIVATE, AS_PRIVATE + 1);
    return atomic;
}

static value build_rmw(struct lowering *l, struct atomic at, LLVMAtomicRMWBinOp operation,
                       value operand)
{
    return never_local(l, at,
                       LLVMBuildAtomicRMWSyncScope(l->builder, operation, at.pointer, operand,
                                                   LLVMAtomicOrderingMonotonic, at.scope));
}

static value build_cas(struct lowering *l, struct atomic at, value expected, value wanted)
{
    value pair = LLVMBuildAtomicCmpXchgSyncScope(l->builder, at.pointer, expected, wanted,
                                                 LLVMAtomicOrderingMonotonic,
                                                 LLVMAtomicOrderingMonotonic, at.scope);
    return LLVMBuildExtractValue(l->builder, never_local(l, at, pair), 0, "");
}

static value integer_atomic(struct lowering *l, struct atomic at, value operand)
{
    bool is_signed = type_is_signed(at.insn->opcode->types[0]);
    const LLVMAtomicRMWBinOp operations[WORD_COUNT] = {
        [W_and] = LLVMAtomicRMWBinOpAnd,
        [W_or] = LLVMAtomicRMWBinOpOr,
        [W_xor] = LLVMAtomicRMWBinOpXor,
        [W_add] = LLVMAtomicRMWBinOpAdd,
        [W_inc] = LLVMAtomicRMWBinOpUIncWrap,
        [W_dec] = LLVMAtomicRMWBinOpUDecWrap,
        [W_min] = is_signed ? LLVMAtomicRMWBinOpMin : LLVMAtomicRMWBinOpUMin,
        [W_max] = is_signed ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpUMax,
        [W_exch] = LLVMAtomicRMWBinOpXchg,
    };
    value old = build_rmw(l, at, operations[opcode_find(at.insn->opcode, W_and, W_exch)], operand);
    /* On host memory an integer operation that PCIe lacks is still atomic within the GPU. */
    if (!has(at.insn, W_sys))
        ir_mark(l, old, "amdgpu.no.remote.memory");
    return old;
}

/* NVIDIA's f32 addition flushes subnormals in global memory, and keeps them in shared memory. */
static value combine(struct lowering *l, struct atomic at, value old, value operand)
{
    enum word type = at.insn->opcode->types[0];
    if (!has(at.insn, W_add))
        return float_extreme(l, type, has(at.insn, W_max), old, operand);
    value terms[] = {old, operand};
    if (type != W_f32 || pointer_space(at.pointer) != AS_FLAT)
        return float_arithmetic(
            l, OP_ADD,
            (struct float_mode){type, W_rn,
                                type == W_f32 && pointer_space(at.pointer) == AS_GLOBAL},
            terms);
    return ir_select(l, lies_in_aperture(l, generic_address(l, at.pointer), W_shared),
                     float_arithmetic(l, OP_ADD, (struct float_mode){type, W_rn, false}, terms),
                     float_arithmetic(l, OP_ADD, (struct float_mode){type, W_rn, true}, terms));
}

static value retry_until_swapped(struct lowering *l, struct atomic at, value operand)
{
    unsigned bits = ir_width(LLVMTypeOf(operand));
    LLVMTypeRef integer = LLVMIntTypeInContext(l->context, bits);
    value first = LLVMBuildFreeze(l->builder, ir_load(l, integer, at.pointer, bits / 8), "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(l->builder), after = new_block(l),
                      loop = new_block(l);
    LLVMBuildBr(l->builder, loop);
    LLVMPositionBuilderAtEnd(l->builder, loop);
    value expected = LLVMBuildPhi(l->builder, integer, "");
    value wanted = combine(l, at, ir_as(l, expected, LLVMTypeOf(operand)), operand);
    value old = build_cas(l, at, expected, ir_as(l, wanted, integer));
    LLVMAddIncoming(expected, (value[]){first, old}, (LLVMBasicBlockRef[]){before, loop}, 2);
    LLVMBuildCondBr(l->builder, ir_eq(l, old, expected), after, loop);
    LLVMPositionBuilderAtEnd(l->builder, after);
    return ir_as(l, old, LLVMTypeOf(operand));
}

/* gfx942 and gfx12 add floats in any memory, but keep subnormals. An addend this large neither
 * notices a subnormal nor can leave one. */
static value add_f32_mostly_in_hardware(struct lowering *l, struct atomic at, value operand)
{
    value old = new_variable(l, l->f32);
    value is_large = ir_fcmp(l, LLVMRealOGE, float_abs(l, operand), ir_real(l->f32, 0x1p-100));
    LLVMBasicBlockRef after = begin_if(l, is_large);
    ir_set(l, old, build_rmw(l, at, LLVMAtomicRMWBinOpFAdd, operand));
    end_if(l, after);
    after = begin_if(l, ir_not(l, is_large));
    ir_set(l, old, retry_until_swapped(l, at, operand));
    end_if(l, after);
    return ir_get(l, old);
}

/* Told nothing about the memory, LLVM picks a float instruction only where host memory has it. */
static value float_atomic(struct lowering *l, struct atomic at, value operand)
{
    enum word type = at.insn->opcode->types[0];
    bool in_shared = pointer_space(at.pointer) == AS_SHARED;
    bool adds_anywhere = l->target->features & TARGET_CDNA3 || l->target->generation >= 12;
    if (type == W_f32 && !in_shared && adds_anywhere && !has(at.insn, W_sys))
        return add_f32_mostly_in_hardware(l, at, operand);
    bool llvm_agrees =
        type == W_f32 ? in_shared && !l->flushes_f32 : type != W_bf16 && type != W_bf16x2;
    return llvm_agrees && has(at.insn, W_add) ? build_rmw(l, at, LLVMAtomicRMWBinOpFAdd, operand)
                                              : retry_until_swapped(l, at, operand);
}

static value wide_atomic(struct lowering *l, struct atomic at, const value *in)
{
    bool compares = has(at.insn, W_cas);
    return call_helper(l, "atomic_swap128", generic_address(l, at.pointer), ir_bool(l, compares),
                       in[2], in[2 + compares]);
}

value lower_atomic(struct lowering *l, const struct insn *insn, const value *in)
{
    bool returns = insn->opcode->op == OP_ATOM;
    const char *scope = scope_name(insn, "agent");
    struct atomic at = {insn, operand_pointer(l, &insn->operands[returns], insn->opcode->space),
                        sync_scope(l, scope)};
    if (pointer_space(at.pointer) == AS_CONSTANT) {
        lower_error(l, insn, "this memory is read-only");
        at.pointer = LLVMGetPoison(ir_pointer_type(l, AS_GLOBAL));
    }
    if (has(insn, W_release) || has(insn, W_acq_rel))
        build_fence(l, LLVMAtomicOrderingRelease, scope);

    /* A vector is atomic element by element. */
    enum word type = insn->opcode->types[0];
    value operands[8];
    for (unsigned i = 0; i < insn->opcode->vector; i++)
        operands[i] = read_operand(l, operand_item(&insn->operands[returns + 1], i));
    for (unsigned i = 0; i < insn->opcode->vector; i++) {
        value old = type == W_b128        ? wide_atomic(l, at, in)
                    : has(insn, W_cas)    ? build_cas(l, at, in[2], in[3])
                    : type_is_float(type) ? float_atomic(l, at, operands[i])
                                          : integer_atomic(l, at, operands[i]);
        if (returns)
            write_operand(l, operand_item(insn->operands, i), old);
        at.pointer = ir_offset(l, at.pointer, ir_i32(l, type_bits(type) / 8));
    }
    if (has(insn, W_acquire) || has(insn, W_acq_rel))
        build_fence(l, LLVMAtomicOrderingAcquire, scope);
    return NULL;
}
