/* Exact floating point, whatever mode the kernel runs in. */
#pragma once

#include "lower/ir.h"

struct float_mode {
    enum word type;
    enum word rounding; /* W_NONE: to nearest, and free to fuse */
    bool flush;         /* .ftz */
};

/* Bits of llvm.is.fpclass. */
enum {
    CLASS_NAN = 0x3,
    CLASS_INFINITE = 0x204,
    CLASS_NORMAL = 0x108,
    CLASS_SUBNORMAL = 0x90,
    CLASS_ZERO = 0x60
};

static inline struct float_mode mode_of(const struct insn *insn, enum word type)
{
    return (struct float_mode){type, opcode_find(insn->opcode, W_rn, W_rp), has(insn, W_ftz)};
}

static inline bool is_directed(enum word rounding)
{
    return rounding >= W_rz && rounding <= W_rp;
}

static inline bool is_bf16(enum word type)
{
    return type == W_bf16 || type == W_bf16x2;
}

static inline value float_abs(struct lowering *l, value x)
{
    return ir_call(l, "llvm.fabs", LLVMTypeOf(x), x);
}

static inline value float_is(struct lowering *l, value x, unsigned classes)
{
    return ir_call(l, "llvm.is.fpclass", LLVMTypeOf(x), x, ir_i32(l, classes));
}

static inline value float_is_nan(struct lowering *l, value x)
{
    return ir_fcmp(l, LLVMRealUNO, x, x);
}

/* mode.c */
/* 1 if the instruction wants f32 subnormals flushed, -1 if it needs them kept, else 0. */
int flush_vote(const struct insn *insn);
/* One machine instruction under a mode of its own. */
value in_own_mode(struct lowering *l, const char *mnemonic, struct float_mode mode,
                  LLVMTypeRef result, const value *operands, unsigned count);
value float_flush(struct lowering *l, value x);
/* Between f32 and f64, to nearest, with subnormals kept. */
value f32_to_f64(struct lowering *l, value x);
value f64_to_f32(struct lowering *l, value x);
/* The operand in a type that compares as PTX says. */
value comparable(struct lowering *l, struct float_mode mode, value x);

/* float.c */
value float_arithmetic(struct lowering *l, enum op op, struct float_mode mode,
                       const value *operands);
value float_extreme(struct lowering *l, enum word type, bool is_max, value a, value b);
value float_saturate(struct lowering *l, value x);
/* On the bits of a 16-bit float or of a pair. */
value half_relu(struct lowering *l, value bits, enum word type);
value lower_float_sign(struct lowering *l, const struct insn *insn, const value *in);
value lower_float_extreme(struct lowering *l, const struct insn *insn, const value *in);

/* narrow.c */
value bf16_to_f32(struct lowering *l, value bits);
/* Rounds an f32 or f64 to a narrower type. */
value float_narrow(struct lowering *l, value x, enum word type, enum word rounding);

/* convert.c: two 8-bit floats as the bits of two halves. */
value float8_widen(struct lowering *l, bool is_e4m3, value x);

/* approximate.c */
value approximate_quotient(struct lowering *l, const struct insn *insn, const value *in);
