/* Short names for LLVM's builder. Those that end in `i` take a constant second operand. */
#pragma once

#include "lower/lowering.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator. */
#define each_function(item, module) \
    for (value item = LLVMGetFirstFunction(module); item; item = LLVMGetNextFunction(item))
#define each_block(item, function)                                        \
    for (LLVMBasicBlockRef item = LLVMGetFirstBasicBlock(function); item; \
         item = LLVMGetNextBasicBlock(item))
#define each_instruction(item, block) \
    for (value item = LLVMGetFirstInstruction(block); item; item = LLVMGetNextInstruction(item))
#define each_phi(item, block)                                               \
    for (value item = LLVMGetFirstInstruction(block); LLVMIsAPHINode(item); \
         item = LLVMGetNextInstruction(item))
#define each_use(item, used) \
    for (LLVMUseRef item = LLVMGetFirstUse(used); item; item = LLVMGetNextUse(item))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Constants repeat across a vector. */
value ir_constant(LLVMTypeRef type, uint64_t bits);
value ir_real(LLVMTypeRef type, double real);
unsigned ir_width(LLVMTypeRef type);
/* The type with other elements, and as many. */
LLVMTypeRef ir_retype(LLVMTypeRef type, LLVMTypeRef element);
/* The same bits as an integer, or as a vector of integers. */
value ir_bits(struct lowering *l, value any);
value ir_pair(struct lowering *l, value low, value high);
/* Each item is taken as the type of an element. */
value ir_vector(struct lowering *l, LLVMTypeRef element, const value *items, unsigned count);

/* Calls an intrinsic. `first` and `second` are the types that it is overloaded on, or NULL. */
value ir_call_with(struct lowering *l, const char *name, LLVMTypeRef first, LLVMTypeRef second,
                   const value *arguments, size_t count);
#define ir_call2(l, name, first, second, ...)                    \
    ir_call_with(l, name, first, second, (value[]){__VA_ARGS__}, \
                 sizeof((value[]){__VA_ARGS__}) / sizeof(value))
#define ir_call(l, name, type, ...) ir_call2(l, name, type, NULL, __VA_ARGS__)
#define ir_call0(l, name) ir_call_with(l, name, NULL, NULL, NULL, 0)
/* Assembly without operands, which no memory access moves across. */
void ir_statement(struct lowering *l, const char *assembly);
/* At most three operands. `result` is NULL for none. */
value ir_assembly(struct lowering *l, const char *text, const char *constraints, LLVMTypeRef result,
                  const value *operands, unsigned count, bool has_effect);
/* The same value, of which LLVM knows nothing. */
value ir_opaque(struct lowering *l, value any, const char *constraints);
void ir_move_here(struct lowering *l, value instruction);
/* Moves what precedes the instruction to a new block, where all jumps then go and the builder
 * stands. The phis of later blocks stay right. */
void ir_split_before(struct lowering *l, value instruction);
/* These attach metadata, and return the instruction. */
value ir_mark(struct lowering *l, value instruction, const char *kind);
value ir_mark_range(struct lowering *l, value instruction, const char *kind, uint32_t least,
                    uint32_t limit);

static inline value ir_like(value model, uint64_t bits)
{
    return ir_constant(LLVMTypeOf(model), bits);
}
static inline value ir_i32(struct lowering *l, uint32_t bits)
{
    return LLVMConstInt(l->i32, bits, false);
}
static inline value ir_i64(struct lowering *l, uint64_t bits)
{
    return LLVMConstInt(l->i64, bits, false);
}
static inline value ir_bool(struct lowering *l, bool truth)
{
    return LLVMConstInt(l->i1, truth, false);
}

/* Whether the value is a known scalar integer, and then which. */
static inline bool ir_known(value any, uint64_t *bits)
{
    bool known = LLVMIsAConstantInt(any) && LLVMGetIntTypeWidth(LLVMTypeOf(any)) <= 64;
    *bits = known ? LLVMConstIntGetZExtValue(any) : 0;
    return known;
}

#define IR_BINARY(name, build)                                                \
    static inline value ir_##name(struct lowering *l, value a, value b)       \
    {                                                                         \
        return build(l->builder, a, b, "");                                   \
    }                                                                         \
    static inline value ir_##name##i(struct lowering *l, value a, uint64_t b) \
    {                                                                         \
        return ir_##name(l, a, ir_like(a, b));                                \
    }
#define IR_COMPARE(name, predicate)                                           \
    static inline value ir_##name(struct lowering *l, value a, value b)       \
    {                                                                         \
        return LLVMBuildICmp(l->builder, predicate, a, b, "");                \
    }                                                                         \
    static inline value ir_##name##i(struct lowering *l, value a, uint64_t b) \
    {                                                                         \
        return ir_##name(l, a, ir_like(a, b));                                \
    }
#define IR_CAST(name, build)                                                     \
    static inline value ir_##name(struct lowering *l, value a, LLVMTypeRef type) \
    {                                                                            \
        return build(l->builder, a, type, "");                                   \
    }

IR_BINARY(add, LLVMBuildAdd)
IR_BINARY(sub, LLVMBuildSub)
IR_BINARY(mul, LLVMBuildMul)
IR_BINARY(and, LLVMBuildAnd)
IR_BINARY(or, LLVMBuildOr)
IR_BINARY(xor, LLVMBuildXor)
IR_BINARY(shl, LLVMBuildShl)
IR_BINARY(lshr, LLVMBuildLShr)
IR_BINARY(ashr, LLVMBuildAShr)
IR_COMPARE(eq, LLVMIntEQ)
IR_COMPARE(ne, LLVMIntNE)
IR_COMPARE(ult, LLVMIntULT)
IR_COMPARE(ugt, LLVMIntUGT)
IR_COMPARE(slt, LLVMIntSLT)
IR_CAST(as, LLVMBuildBitCast)
IR_CAST(to_pointer, LLVMBuildIntToPtr)
IR_CAST(to_integer, LLVMBuildPtrToInt)
IR_CAST(fcast, LLVMBuildFPCast)

/* Extends or truncates. */
static inline value ir_resize(struct lowering *l, value a, LLVMTypeRef type, bool is_signed)
{
    return LLVMBuildIntCast2(l->builder, a, type, is_signed, "");
}
static inline value ir_zext(struct lowering *l, value a, LLVMTypeRef type)
{
    return ir_resize(l, a, type, false);
}
static inline value ir_trunc(struct lowering *l, value a, LLVMTypeRef type)
{
    return ir_resize(l, a, type, false);
}
static inline value ir_not(struct lowering *l, value a)
{
    return LLVMBuildNot(l->builder, a, "");
}
static inline value ir_fcmp(struct lowering *l, LLVMRealPredicate predicate, value a, value b)
{
    return LLVMBuildFCmp(l->builder, predicate, a, b, "");
}

static inline value ir_select(struct lowering *l, value condition, value yes, value no)
{
    uint64_t known;
    return ir_known(condition, &known) ? (known ? yes : no)
                                       : LLVMBuildSelect(l->builder, condition, yes, no, "");
}

static inline value ir_element(struct lowering *l, value vector, unsigned i)
{
    return LLVMBuildExtractElement(l->builder, vector, ir_i32(l, i), "");
}
static inline value ir_insert(struct lowering *l, value vector, unsigned i, value element)
{
    return LLVMBuildInsertElement(l->builder, vector, element, ir_i32(l, i), "");
}
static inline LLVMTypeRef ir_pointer_type(struct lowering *l, unsigned space)
{
    return LLVMPointerTypeInContext(l->context, space);
}
static inline value ir_offset(struct lowering *l, value pointer, value bytes)
{
    return LLVMIsNull(bytes) ? pointer : LLVMBuildGEP2(l->builder, l->i8, pointer, &bytes, 1, "");
}

static inline value ir_load(struct lowering *l, LLVMTypeRef type, value pointer, unsigned alignment)
{
    value load = LLVMBuildLoad2(l->builder, type, pointer, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

static inline value ir_store(struct lowering *l, value stored, value pointer, unsigned alignment)
{
    value store = LLVMBuildStore(l->builder, stored, pointer);
    LLVMSetAlignment(store, alignment);
    return store;
}

/* Variables from new_variable. */
static inline value ir_get(struct lowering *l, value variable)
{
    return LLVMBuildLoad2(l->builder, LLVMGetAllocatedType(variable), variable, "");
}
static inline void ir_set(struct lowering *l, value variable, value stored)
{
    LLVMBuildStore(l->builder, ir_as(l, stored, LLVMGetAllocatedType(variable)), variable);
}
