/* AMD keeps rounding and the flushing of subnormals in a mode register, which LLVM does not order
 * arithmetic against. A kernel runs to nearest, flushing f32 if most of its instructions do. Each
 * exception is one piece of assembly that sets the mode, computes, and restores it. */
#include "lower/float.h"

int flush_vote(const struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    enum word type =
        opcode->types[opcode->op == OP_SET || opcode->op == OP_SLCT || opcode->op == OP_CVT];
    switch (opcode->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_MAD:
    case OP_FMA:
    case OP_DIV:
    case OP_MIN:
    case OP_MAX:
    case OP_SETP:
    case OP_SET: return is_bf16(type) ? -1 : type != W_f32 ? 0 : has(insn, W_ftz) ? 1 : -1;
    case OP_RCP:
    case OP_SQRT:
    case OP_RSQRT:
    case OP_LG2:
    case OP_EX2: /* the hardware always flushes these */
        return type == W_f32 && !has(insn, W_ftz) ? -1 : 0;
    case OP_ATOM:
    case OP_RED: return type != W_f32 ? 0 : opcode->space == W_shared ? -1 : 1;
    default: return 0;
    }
}

/* LLVM adds no wait states for what is inside assembly, so it covers the worst that can precede. */
static void wait_for_producers(const struct lowering *l, struct buffer *text, bool changes_flushing)
{
    if (l->target->features & TARGET_CDNA1 && l->has_matrix_operations)
        buffer_printf(text, "s_nop 15\ns_nop 7\n"); /* an MFMA result */
    else if (l->target->generation < 10)
        buffer_printf(text, "s_nop 1\n"); /* another s_setreg, a dot product or a transcendental */
    else if (l->target->generation == 10 && changes_flushing)
        buffer_printf(text, "s_nop 2\n"); /* a float atomic */
    else if (l->target->generation == 11)
        buffer_printf(text, "s_waitcnt_depctr 0xfff\n"); /* a transcendental */
}

static void set_mode(const struct lowering *l, struct buffer *text, enum word rounding, bool flush,
                     struct float_mode changed)
{
    unsigned round = rounding == W_rp ? 0x5 : rounding == W_rm ? 0xa : rounding == W_rz ? 0xf : 0;
    unsigned subnormals = flush ? 0xc : 0xf;
    if (l->target->generation < 10) {
        buffer_printf(text, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), %u\n",
                      subnormals << 4 | round);
        return;
    }
    if (is_directed(changed.rounding))
        buffer_printf(text, "s_round_mode %u\n", round);
    if (changed.flush != l->flushes_f32)
        buffer_printf(text, "s_denorm_mode %u\n", subnormals);
}

value in_own_mode(struct lowering *l, const char *mnemonic, struct float_mode mode,
                  LLVMTypeRef result, const value *operands, unsigned count)
{
    bool needs_gaps = l->target->generation < 10;
    struct buffer text = {0};

    wait_for_producers(l, &text, mode.flush != l->flushes_f32);
    set_mode(l, &text, mode.rounding, mode.flush, mode);
    buffer_printf(&text, "%s%s $0", needs_gaps ? "s_nop 1\n" : "", mnemonic);
    for (unsigned i = 0; i < count; i++)
        buffer_printf(&text, ", $%u", i + 1);
    buffer_printf(&text, "\n");
    set_mode(l, &text, W_rn, l->flushes_f32, mode);
    buffer_printf(&text, "%s", needs_gaps ? "s_nop 1" : "");

    value call = ir_assembly(l, (char *)text.data,
                             count == 1   ? "=v,v"
                             : count == 2 ? "=v,v,v"
                                          : "=v,v,v,v",
                             result, operands, count, false);
    buffer_free(&text);
    return call;
}

value float_flush(struct lowering *l, value x)
{
    LLVMTypeRef type = LLVMTypeOf(x);
    if (type == l->f32 && l->flushes_f32)
        return ir_call(l, "llvm.canonicalize", type, x);
    value zero = ir_call(l, "llvm.copysign", type, LLVMConstNull(type), x);
    double least_normal = type == l->f64                    ? 0x1p-1022
                          : ir_retype(type, l->f32) == type ? 0x1p-126
                                                            : 0x1p-14;
    return ir_select(l, ir_fcmp(l, LLVMRealOLT, float_abs(l, x), ir_real(type, least_normal)), zero,
                     x);
}

value f32_to_f64(struct lowering *l, value x)
{
    if (!l->flushes_f32)
        return ir_fcast(l, x, l->f64);
    return in_own_mode(l, "v_cvt_f64_f32", (struct float_mode){0}, l->f64, &x, 1);
}

value f64_to_f32(struct lowering *l, value x)
{
    if (!l->flushes_f32)
        return ir_fcast(l, x, l->f32);
    return in_own_mode(l, "v_cvt_f32_f64", (struct float_mode){0}, l->f32, &x, 1);
}

value comparable(struct lowering *l, struct float_mode mode, value x)
{
    if (mode.type == W_bf16)
        x = bf16_to_f32(l, x);
    bool is_f32 = LLVMTypeOf(x) == l->f32;
    if (mode.flush)
        return is_f32 && l->flushes_f32 ? x : float_flush(l, x);
    return is_f32 && l->flushes_f32 ? f32_to_f64(l, x) : x;
}
