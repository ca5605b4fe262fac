/* Replaces a routine's placeholders. A native product asks for its operands in native form, and its
 * sums return to NVIDIA's layout only where something else reads them. */
#include "lower/matrix/plan.h"

#include <llvm-c/Transforms/PassBuilder.h>

static void run_passes(struct lowering *l, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(l->routine->code, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
    l->matrices->lane_values.count = 0; /* some may be gone */
}

/* Guards and the like add blocks after the first one of each of the routine's. */
static void number_blocks(struct plan *plan)
{
    struct lowering *l = plan->l;
    uint32_t b = 0;
    for (LLVMBasicBlockRef block = l->entry; block; block = LLVMGetNextBasicBlock(block)) {
        b += b + 1 < l->routine->flow.block_count && block == l->blocks[b + 1];
        *map_at(&plan->block_of, block) = b;
    }
}

static struct fragment input_of(const struct product *product, enum matrix_role role, unsigned k)
{
    const struct product_kind *kind = &product->kind;
    struct fragment fragment = {.role = role, .count = 4};
    for (unsigned i = 0; i < 4; i++) {
        unsigned along = (k + i / 2) % kind->depth;
        fragment.words[i] = role == MATRIX_A ? product->a[along * kind->height + i % kind->height]
                                             : product->b[i % product->width][along];
    }
    return fragment;
}

static struct fragment sums_from(const struct product *product, const value *words)
{
    unsigned each = sums_of(&product->kind);
    struct fragment fragment = {
        .role = MATRIX_C, .sum = product->kind.sum, .count = product->kind.sum == W_f16 ? 4 : 8};
    for (unsigned i = 0, half = fragment.count / 2; i < fragment.count; i++)
        fragment.words[i] = words[i / half % product->width * each + i % each];
    return fragment;
}

/* Gives each result a value, also those that nothing reads. */
static void all_results(struct lowering *l, value call, value *results)
{
    LLVMPositionBuilderBefore(l->builder, LLVMGetNextInstruction(call));
    for (unsigned i = 0, count = opaque_results(call, results); i < count; i++)
        if (!results[i])
            results[i] = LLVMBuildExtractValue(l->builder, call, i, "");
}

static void multiply_natively(struct plan *plan, const struct placeholder *first, value place)
{
    struct lowering *l = plan->l;
    struct product product;
    read_product(first, &product);
    value inputs[2][MAX_DEPTH / 2], results[MAX_FRAGMENT];
    for (unsigned k = 0; k < product.kind.depth; k += 2)
        for (enum matrix_role role = MATRIX_A; role <= MATRIX_B; role++) {
            struct fragment input = input_of(&product, role, k);
            input.is_interleaved = prefers_interleaving(l, &product);
            inputs[role - MATRIX_A][k / 2] = native_of(plan, &input, place);
        }
    struct fragment sums = sums_from(&product, product.c);
    value c = native_of(plan, &sums, place);
    LLVMPositionBuilderBefore(l->builder, place);
    value d = native_product(l, &product.kind, inputs[0], inputs[1], c);
    all_results(l, first->call, results);
    if (first->partner)
        all_results(l, first->partner->call, results + sums_of(&product.kind));
    sums = sums_from(&product, results);
    vec_push(&plan->sums, add_native(plan, &sums, d));
}

static void multiply_block(struct plan *plan, LLVMBasicBlockRef block)
{
    struct lowering *l = plan->l;
    bool has_products = false;
    each_instruction (at, block) {
        struct placeholder *found = placeholder_at(l, at);
        if (!found || !found->is_native || found->place != at)
            continue;
        has_products = true;
        multiply_natively(plan, found->is_second ? found->partner : found, at);
    }
    if (!has_products)
        return;
    /* LLVM lets a short block run with no lane active rather than jump over it, but a matrix unit
     * would still write its results. It never does so with assembly. */
    position_at_start(l, block);
    ir_statement(l, "");
}

/* Leaves only the readers that need NVIDIA's layout. */
static void retire_native_products(struct plan *plan)
{
    struct lowering *l = plan->l;
    vec_each (sums, &plan->sums)
        add_stand_in(l, *sums);
    vec_each (each, &l->matrices->placeholders) {
        value call = (*each)->call;
        if (!(*each)->is_native)
            continue;
        while (LLVMGetFirstUse(call))
            LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(call)));
        LLVMInstructionEraseFromParent(call);
    }
    run_passes(l, "dce");
    vec_each (sums, &plan->sums)
        restore_sums(plan, *sums);
}

static void replace_portable(struct lowering *l, const struct placeholder *placeholder)
{
    value results[MAX_FRAGMENT];
    LLVMPositionBuilderBefore(l->builder, placeholder->place);
    if (placeholder->is_load) {
        load_tiles(l, placeholder, results, opaque_results(placeholder->call, results));
    } else {
        struct product product;
        read_product(placeholder, &product);
        portable_product(l, &product, results);
    }
    /* Casts of the results go where no instruction is about to be erased. */
    value mark = LLVMBuildFreeze(l->builder, ir_i32(l, 0), "");
    LLVMPositionBuilderBefore(l->builder, mark);
    opaque_replace(l, placeholder->call, results);
    if (placeholder->partner)
        opaque_replace(l, placeholder->partner->call, results + sums_of(&placeholder->kind));
    LLVMInstructionEraseFromParent(mark);
}

static bool choose_native_products(struct plan *plan)
{
    struct lowering *l = plan->l;
    bool has_two_warps = unit_of(l) == MFMA && kernel_of(l)->max_threads > 32, any = false;
    const bool *is_apart = has_two_warps ? find_split_blocks(l->routine, true, &l->arena) : NULL;
    vec_each (each, &l->matrices->placeholders) {
        struct placeholder *product = *each;
        uint32_t b = block_of(plan, LLVMGetInstructionParent(product->call));
        any |= product->is_native = !product->is_load && native_exists(l, &product->kind);
        product->kind.may_be_alone =
            product->is_native && is_apart && (is_apart[b] || product->is_guarded);
    }
    return any;
}

static void replace_placeholders(struct plan *plan)
{
    struct lowering *l = plan->l;
    run_passes(l, l->matrices->has_expansions ? "mem2reg,early-cse,dce" : "mem2reg,dce");
    number_blocks(plan);
    bool any_native = choose_native_products(plan);
    if (any_native)
        plan->is_split = find_split_blocks(l->routine, false, &l->arena);
    LLVMBasicBlockRef last = NULL;
    vec_each (each, &l->matrices->placeholders) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent((*each)->call);
        if ((*each)->is_load || block == last)
            continue;
        pair_products(l, last = block);
        multiply_block(plan, block);
    }
    if (any_native) {
        finish_phis(plan);
        retire_native_products(plan);
    }
    vec_each (each, &l->matrices->placeholders)
        if (!(*each)->is_native && !(*each)->is_second)
            replace_portable(l, *each);
    if (l->matrices->exact_kinds.count) {
        run_passes(l, "dce");
        bypass_exact_products(l);
    }
}

void matrices_finish(struct lowering *l)
{
    struct plan plan = {.l = l};
    if (!l->matrices)
        return;
    if (l->matrices->placeholders.count)
        replace_placeholders(&plan);
    free(plan.block_of.entries);
    free(plan.natives.entries);
    free((void *)plan.phis.items);
    free((void *)plan.sums.items);
    free((void *)l->matrices->placeholders.items);
    free(l->matrices->placeholder_of.entries);
    free(l->matrices->exact_kinds.entries);
    free(l->matrices->lane_values.items);
    l->matrices = NULL;
}
