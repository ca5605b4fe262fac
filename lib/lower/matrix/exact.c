/* Products that MFMA does not always get right. Such a product is first a call to a slow function
 * that is exact. Each run of those calls then gets the fast instructions in front, and is skipped
 * unless a test fails.
 *
 * MFMA writes the registers of inactive lanes too. Where a warp may be without the other of its
 * wavefront, the test is whether all lanes are there.
 *
 * NVIDIA's products keep subnormals. gfx90a's MFMA flushes those of f16 and bf16, and any MFMA on
 * f32 does so where the kernel flushes:
 *
 * - Subnormal f16 is common in weights. Times 1,024 it is normal, so the fast way scales the
 *   inputs, and then scales the products back. The test is whether an input overflowed.
 * - With bf16 and tf32, the test is whether an input or a product may be subnormal. */
#include "lower/float.h"
#include "lower/matrix/matrix.h"

#include <math.h>
#include <string.h>

enum { INPUT_SCALE = 1024, PRODUCT_SCALE = INPUT_SCALE * INPUT_SCALE };

static bool may_flush(const struct lowering *l, const struct product_kind *kind)
{
    bool is_gfx90a = (l->target->features & (TARGET_CDNA2 | TARGET_CDNA3)) == TARGET_CDNA2;
    return kind->a == W_tf32 ? l->flushes_f32 : is_gfx90a && kind->sum != W_s32 && !kind->is_normal;
}

bool mfma_may_fail(const struct lowering *l, const struct product_kind *kind)
{
    return kind->may_be_alone || may_flush(l, kind);
}

static void define_exact_product(struct lowering *l, value function,
                                 const struct product_kind *kind)
{
    struct lowering inner = outline_begin(l, function);
    set_flag(l, function, "noinline");
    value sums = LLVMGetParam(function, EXACT_SUMS), a = LLVMGetParam(function, EXACT_A),
          b = LLVMGetParam(function, EXACT_B);
    outline_keep_subnormals(&inner, kind, true, &sums, 1);
    sums = mfma(&inner, kind, a, b, sums, kind->may_be_alone ? MFMA_BY_LANES : MFMA_ON_F32);
    outline_keep_subnormals(&inner, kind, false, &sums, 1);
    LLVMBuildRet(inner.builder, sums);
    outline_end(&inner);
}

value exact_product(struct lowering *l, const struct product_kind *kind, value a, value b, value c)
{
    LLVMTypeRef types[] = {LLVMTypeOf(c), LLVMTypeOf(a), LLVMTypeOf(b)};
    LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(c), types, COUNT_OF(types), false);
    value function = outline_find(l, "exact", kind, type);
    if (LLVMIsDeclaration(function))
        define_exact_product(l, function, kind);
    uintptr_t *known = map_at(&l->matrices->exact_kinds, function);
    if (!*known)
        *known = (uintptr_t)memcpy(arena_alloc(&l->arena, sizeof *kind), kind, sizeof *kind);
    return LLVMBuildCall2(l->builder, type, function, (value[]){c, a, b}, COUNT_OF(types), "");
}

/* Which runs must be done again */

/* An infinite input spoils a whole row or column of products. A lane's sums are all in one column,
 * so two of them tell of B. */
static value has_overflowed(struct lowering *l, const struct run_of_products *run,
                            const value *chains)
{
    value total = NULL;
    for (unsigned chain = 0; chain < run->chain_count; chain++)
        for (unsigned i = 0; i < (run->has_new_rows[chain] ? 8 : 2); i += 2) {
            value pair = elements(l, chains[chain], chains[chain], i, 2);
            total = total ? LLVMBuildFAdd(l->builder, total, pair, "") : pair;
        }
    total = LLVMBuildFAdd(l->builder, ir_element(l, total, 0), ir_element(l, total, 1), "");
    return ir_fcmp(l, LLVMRealUGE, float_abs(l, total), ir_real(l->f32, INFINITY));
}

/* Times -2, the bits of a number lose its sign, and are greatest for the least that is not zero.
 * From 2^-53 on, the last bits of two numbers have a normal product. */
static value may_underflow(struct lowering *l, const struct run_of_products *run)
{
    const uint32_t limit = -2U * (127U - 53) << 23;
    bool is_packed = run->kind->a == W_bf16;
    value factor = ir_i32(l, -2), worst = NULL;
    if (is_packed) /* LLVM would shift and subtract */
        factor = ir_as(l, ir_opaque(l, ir_i32(l, 0xfffefffe), "=s,0"), LLVMVectorType(l->i16, 2));
    LLVMTypeRef type = LLVMTypeOf(factor);
    for (unsigned i = 0; i < 4 * run->input_count; i++) {
        value next = ir_mul(l, ir_as(l, ir_element(l, run->inputs[i / 4], i % 4), type), factor);
        worst = worst ? ir_call(l, "llvm.umax", type, worst, next) : next;
    }
    if (!is_packed)
        return ir_ugti(l, worst, limit);
    return ir_ugti(
        l, integer_extreme(l, true, false, ir_element(l, worst, 0), ir_element(l, worst, 1)),
        limit >> 16);
}

static value wave_mask(struct lowering *l, value condition)
{
    return ir_call(l, "llvm.amdgcn.ballot", l->i64, condition);
}

static void branch_rarely(struct lowering *l, value condition, LLVMBasicBlockRef rare,
                          LLVMBasicBlockRef usual)
{
    value branch = LLVMBuildCondBr(l->builder, condition, rare, usual);
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(l->context, "branch_weights", 14),
                                 LLVMValueAsMetadata(ir_i32(l, 1)),
                                 LLVMValueAsMetadata(ir_i32(l, 1000))};
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(l->context, "prof", 4),
                    LLVMMetadataAsValue(l->context, LLVMMDNodeInContext2(l->context, weights, 3)));
}

/* The two ways */

struct ways {
    struct run_of_products run;
    bool is_scaled; /* then a chain starts from zero, and joins its sums afterwards */
    value starts[MAX_CHAINS], scale;
    LLVMBasicBlockRef blocks[2];
    value fast[MAX_RUN]; /* the results */
};

enum { FAST, SLOW };

static value fast_input(struct lowering *l, const struct ways *ways, value call, unsigned which)
{
    value input = LLVMGetOperand(call, which);
    if (!ways->is_scaled)
        return input;
    LLVMTypeRef halves = LLVMVectorType(l->f16, 8);
    return ir_as(
        l, LLVMBuildFMul(l->builder, ir_as(l, input, halves), ir_real(halves, INPUT_SCALE), ""),
        LLVMTypeOf(input));
}

/* Goes on to `after`, or else to the slow way. */
static void multiply_fast(struct lowering *l, struct ways *ways, LLVMBasicBlockRef after)
{
    const struct run_of_products *run = &ways->run;
    value chains[MAX_CHAINS] = {0};
    for (unsigned i = 0; i < run->count; i++) {
        value call = run->calls[i], *chain = &chains[run->chain_of[i]];
        if (!*chain) {
            ways->starts[run->chain_of[i]] = LLVMGetOperand(call, EXACT_SUMS);
            if (ways->is_scaled)
                LLVMSetOperand(call, EXACT_SUMS, LLVMConstNull(LLVMTypeOf(call)));
            *chain = LLVMGetOperand(call, EXACT_SUMS);
        }
        value a = fast_input(l, ways, call, EXACT_A), b = fast_input(l, ways, call, EXACT_B);
        ways->fast[i] = *chain = mfma(l, run->kind, a, b, *chain, MFMA_PLAIN);
    }
    if (!may_flush(l, run->kind)) {
        LLVMBuildBr(l->builder, after);
        return;
    }
    value is_wrong = ways->is_scaled ? has_overflowed(l, run, chains) : may_underflow(l, run);
    branch_rarely(l, ir_nei(l, wave_mask(l, is_wrong), 0), ways->blocks[SLOW], after);
}

/* From each phi whose value is copied to a call, "si-fix-sgpr-copies" would visit all other calls.
 */
static void multiply_slowly(struct lowering *l, value call)
{
    value sums = LLVMGetOperand(call, EXACT_SUMS);
    if (!LLVMIsConstant(sums) && !exact_kind(l, sums))
        LLVMSetOperand(call, EXACT_SUMS, ir_opaque(l, sums, "=v,0"));
    ir_move_here(l, call);
}

/* One outside the call's block, or NULL. */
static value later_reader(value call)
{
    each_use (use, call)
        if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(call))
            return LLVMGetUser(use);
    return NULL;
}

/* Sums in halves are taken one by one, so that one instruction also widens and narrows each. */
static value add_scaled(struct lowering *l, value start, value products, value scale)
{
    value scales[8], sums[8];
    if (!LLVMIsAFPExtInst(start)) {
        for (unsigned i = 0; i < 8; i++)
            scales[i] = scale;
        return ir_call(l, "llvm.fma", LLVMTypeOf(start), products, ir_vector(l, l->f32, scales, 8),
                       start);
    }
    for (unsigned i = 0; i < 8; i++)
        sums[i] = ir_call(l, "llvm.fma", l->f32, ir_element(l, products, i), scale,
                          ir_fcast(l, ir_element(l, LLVMGetOperand(start, 0), i), l->f32));
    return ir_vector(l, l->f32, sums, 8);
}

static void merge_result(struct lowering *l, struct ways *ways, unsigned i, value rest)
{
    value call = ways->run.calls[i];
    LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(LLVMGetInstructionParent(rest)));
    value phi = LLVMBuildPhi(l->builder, LLVMTypeOf(call), ""), sums = phi;
    LLVMPositionBuilderBefore(l->builder, rest);
    if (ways->is_scaled)
        sums = add_scaled(l, ways->starts[ways->run.chain_of[i]], phi, ways->scale);
    for (value reader; (reader = later_reader(call));)
        for (int n = 0; n < LLVMGetNumOperands(reader); n++)
            if (LLVMGetOperand(reader, n) == call)
                LLVMSetOperand(reader, n, sums);
    LLVMAddIncoming(phi, (value[]){ways->fast[i], call}, ways->blocks, 2);
}

/* Returns what was the first instruction of the block, where the ways meet. */
static value merge_results(struct lowering *l, struct ways *ways, LLVMBasicBlockRef block)
{
    value rest = LLVMGetFirstInstruction(block);
    LLVMPositionBuilderBefore(l->builder, rest);
    ways->scale = LLVMBuildPhi(l->builder, l->f32, "");
    LLVMAddIncoming(ways->scale,
                    (value[]){ir_real(l->f32, 1.0 / PRODUCT_SCALE), ir_real(l->f32, 1)},
                    ways->blocks, 2);
    for (unsigned i = 0; i < ways->run.count; i++)
        if (later_reader(ways->run.calls[i]))
            merge_result(l, ways, i, rest);
    return rest;
}

/* Returns the first instruction of what follows the run, which keeps the block. */
static value add_fast_way(struct lowering *l, value first)
{
    struct ways ways;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(first);
    run_gather(l, first, &ways.run);
    const struct product_kind *kind = ways.run.kind;
    ways.is_scaled = kind->a == W_f16 && may_flush(l, kind);
    ways.blocks[SLOW] = new_block(l);
    ways.blocks[FAST] = kind->may_be_alone ? new_block(l) : LLVMGetInsertBlock(l->builder);
    if (kind->may_be_alone)
        branch_rarely(l, ir_nei(l, wave_mask(l, ir_bool(l, true)), UINT64_MAX), ways.blocks[SLOW],
                      ways.blocks[FAST]);
    LLVMPositionBuilderAtEnd(l->builder, ways.blocks[FAST]);
    multiply_fast(l, &ways, block);
    LLVMPositionBuilderAtEnd(l->builder, ways.blocks[SLOW]);
    for (unsigned i = 0; i < ways.run.count; i++)
        multiply_slowly(l, ways.run.calls[i]);
    LLVMBuildBr(l->builder, block);
    return merge_results(l, &ways, block);
}

void bypass_exact_products(struct lowering *l)
{
    for (LLVMBasicBlockRef block = l->entry; block; block = LLVMGetNextBasicBlock(block))
        for (value at = LLVMGetFirstInstruction(block); at;)
            at = exact_kind(l, at) ? add_fast_way(l, at) : LLVMGetNextInstruction(at);
}
