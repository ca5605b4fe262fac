/* Replaces a routine's placeholders. A native product asks for its operands in native form, and
 * gets them from another product, straight from memory, through a phi node, or else by conversion.
 * Sums return to NVIDIA's layout only where something else reads them. */
#include "lower/matrix/matrix.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Words that have one native form together. Those of a missing tile repeat their neighbours. */
struct fragment {
    enum matrix_role role; /* A, B or C */
    enum word sum;
    unsigned count;
    value words[MAX_FRAGMENT];
};

struct native {
    struct fragment fragment;
    value vector;
    LLVMBasicBlockRef only_in; /* unless it is a product or a phi node */
    value stand_in;            /* for sums: gives the words back */
    struct native *next;       /* with the same first word */
};

struct plan {
    struct lowering *l;
    struct map block_of;  /* by LLVM block: the routine's block that it is part of */
    const bool *is_split; /* by the routine's block */
    struct map natives;   /* by first word */
    VEC(struct native *) phis, sums;
};

static void run_passes(struct lowering *l, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(l->routine->code, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
    l->matrices->lane_values.count = 0; /* some may be gone */
}

static uint32_t block_of(struct plan *plan, LLVMBasicBlockRef block)
{
    return *map_at(&plan->block_of, block);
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

static void position_at_start(struct lowering *l, LLVMBasicBlockRef block)
{
    value first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(l->builder, first);
}

static struct native *find_native(struct plan *plan, const struct fragment *fragment,
                                  LLVMBasicBlockRef block)
{
    struct native *native = (struct native *)*map_at(&plan->natives, fragment->words[0]);
    for (; native; native = native->next)
        if (native->fragment.role == fragment->role && native->fragment.sum == fragment->sum &&
            !memcmp((void *)native->fragment.words, (void *)fragment->words,
                    sizeof fragment->words) &&
            (!native->only_in || native->only_in == block))
            break;
    return native;
}

static struct native *add_native(struct plan *plan, const struct fragment *fragment, value vector)
{
    struct native *native = arena_new(&plan->l->arena, struct native, 1);
    uintptr_t *first = map_at(&plan->natives, fragment->words[0]);
    *native = (struct native){*fragment, vector, .next = (struct native *)*first};
    *first = (uintptr_t)native;
    return native;
}

/* Phi nodes */

static struct fragment incoming(struct fragment fragment, LLVMBasicBlockRef from)
{
    for (unsigned i = 0; i < fragment.count; i++) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(fragment.words[i], edge) != from)
            edge++;
        fragment.words[i] = without_casts(LLVMGetIncomingValue(fragment.words[i], edge));
    }
    return fragment;
}

/* Whether the words are phi nodes of one block, which a warp reaches as a whole by any edge. */
static bool is_merged(struct plan *plan, const struct fragment *fragment)
{
    value phi = fragment->words[0];
    for (unsigned i = 0; i < fragment->count; i++)
        if (!LLVMIsAPHINode(fragment->words[i]) ||
            LLVMGetInstructionParent(fragment->words[i]) != LLVMGetInstructionParent(phi))
            return false;
    uint32_t b = block_of(plan, LLVMGetInstructionParent(phi));
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++)
        if (plan->is_split[block_of(plan, LLVMGetIncomingBlock(phi, edge))])
            return false;
    return !plan->is_split[b] && LLVMGetInstructionParent(phi) == plan->l->blocks[b];
}

/* How many edges bring a constant, and how many what may well be native already. */
struct edges {
    unsigned constant, promising;
};

static struct edges count_edges(struct plan *plan, value phi)
{
    struct edges edges = {0};
    for (unsigned edge = 0, index; edge < LLVMCountIncoming(phi); edge++) {
        value word = without_casts(LLVMGetIncomingValue(phi, edge));
        edges.constant += !!LLVMIsConstant(word);
        edges.promising += LLVMIsAPHINode(word) || placeholder_giving(plan->l, word, &index);
    }
    return edges;
}

static struct native *add_phi(struct plan *plan, const struct fragment *fragment)
{
    struct lowering *l = plan->l;
    LLVMPositionBuilderBefore(l->builder, fragment->words[0]);
    struct native *native =
        add_native(plan, fragment,
                   LLVMBuildPhi(l->builder, native_type(l, fragment->role, fragment->sum), ""));
    vec_push(&plan->phis, native);
    if (fragment->role == MATRIX_C)
        vec_push(&plan->sums, native);
    return native;
}

static bool wants_phi(struct plan *plan, const struct fragment *fragment)
{
    return is_merged(plan, fragment) && count_edges(plan, fragment->words[0]).promising;
}

/* Arithmetic on sums */

static value native_of(struct plan *plan, const struct fragment *fragment, value before);

/* False unless all the words are sums, differences or products alike. */
static bool find_operands(struct lowering *l, const struct fragment *sums,
                          struct fragment *operands)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(sums->words[0]);
    if (opcode != LLVMFMul && opcode != LLVMFAdd && opcode != LLVMFSub)
        return false;
    LLVMTypeRef type = type_of(l, sums->sum == W_f16 ? W_f16x2 : sums->sum);
    operands[0] = operands[1] = *sums;
    for (unsigned i = 0; i < sums->count; i++) {
        if (LLVMGetInstructionOpcode(sums->words[i]) != opcode ||
            LLVMTypeOf(sums->words[i]) != type)
            return false;
        for (unsigned n = 0; n < 2; n++)
            operands[n].words[i] = without_casts(LLVMGetOperand(sums->words[i], n));
    }
    return true;
}

/* Attention scales each row of its sums between products. The factors are few and serve many sums,
 * so they change their layout instead. NULL if the words are anything else. */
static value compute_natively(struct plan *plan, const struct fragment *sums, value before)
{
    struct lowering *l = plan->l;
    struct fragment operands[2];
    if (sums->role != MATRIX_C || sums->sum == W_s32 || !find_operands(l, sums, operands))
        return NULL;
    bool is_second = sums_are_by_row(sums->sum, operands[0].words);
    const struct fragment *scaled = &operands[is_second];
    if (!sums_are_by_row(sums->sum, operands[!is_second].words) ||
        !(find_native(plan, scaled, NULL) || wants_phi(plan, scaled)))
        return NULL;
    value x = native_of(plan, &operands[0], before), y = native_of(plan, &operands[1], before);
    LLVMPositionBuilderBefore(l->builder, before);
    return LLVMBuildBinOp(l->builder, LLVMGetInstructionOpcode(sums->words[0]), x, y, "");
}

static value convert(struct lowering *l, const struct fragment *fragment, value before)
{
    LLVMPositionBuilderBefore(l->builder, before);
    return fragment->role == MATRIX_C ? native_sums(l, fragment->sum, fragment->words)
                                      : native_input(l, fragment->role, fragment->words, before);
}

static value native_of(struct plan *plan, const struct fragment *fragment, value before)
{
    struct lowering *l = plan->l;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(before);
    struct native *native = find_native(plan, fragment, block);
    if (native)
        return native->vector;
    if (wants_phi(plan, fragment))
        return add_phi(plan, fragment)->vector;
    value vector = compute_natively(plan, fragment, before);
    if (!vector)
        vector = convert(l, fragment, before);
    if (!LLVMIsConstant(vector))
        add_native(plan, fragment, vector)->only_in = block;
    return vector;
}

static void fill_phi(struct plan *plan, const struct native *native)
{
    value model = native->fragment.words[0];
    for (unsigned edge = 0; edge < LLVMCountIncoming(model); edge++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(model, edge);
        struct fragment fragment = incoming(native->fragment, from);
        value vector = native_of(plan, &fragment, LLVMGetBasicBlockTerminator(from));
        LLVMAddIncoming(native->vector, &vector, &from, 1);
    }
}

/* A phi node in the block that takes the word, perhaps through a cast. NULL: in any block. */
static value phi_taking(value word, LLVMBasicBlockRef block, unsigned *skipped)
{
    for (LLVMUseRef use = LLVMGetFirstUse(word); use; use = LLVMGetNextUse(use)) {
        value user = LLVMGetUser(use);
        value phi = LLVMIsABitCastInst(user) ? phi_taking(user, block, skipped) : NULL;
        if (phi)
            return phi;
        if (LLVMIsAPHINode(user) && (!block || LLVMGetInstructionParent(user) == block) &&
            !(*skipped)--)
            return user;
    }
    return NULL;
}

/* Sums that leave a loop stay native, or they would be converted in each round. */
static void follow_sums(struct plan *plan, const struct fragment *sums)
{
    value phi;
    for (unsigned i = 0; (phi = phi_taking(sums->words[0], NULL, &(unsigned){i})); i++) {
        struct fragment merged = *sums;
        bool complete = true;
        for (unsigned w = 0; w < sums->count; w++) {
            merged.words[w] =
                phi_taking(sums->words[w], LLVMGetInstructionParent(phi), &(unsigned){0});
            complete &= !!merged.words[w];
        }
        struct edges edges = count_edges(plan, phi);
        if (complete && edges.constant + edges.promising == LLVMCountIncoming(phi) &&
            is_merged(plan, &merged) && !find_native(plan, &merged, NULL))
            add_phi(plan, &merged);
    }
}

static void finish_phis(struct plan *plan)
{
    for (size_t filled = 0, followed = 0;
         filled < plan->phis.count || followed < plan->sums.count;) {
        if (filled < plan->phis.count)
            fill_phi(plan, plan->phis.items[filled++]);
        else
            follow_sums(plan, &plan->sums.items[followed++]->fragment);
    }
}

/* Products */

static struct fragment input_of(const struct product *product, enum matrix_role role, unsigned k)
{
    const struct product_kind *kind = &product->kind;
    struct fragment fragment = {role, W_NONE, 4, {0}};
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
        MATRIX_C, product->kind.sum, product->kind.sum == W_f16 ? 4 : 8, {0}};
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
    for (value at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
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

/* Back to NVIDIA's layout */

static void add_stand_in(struct lowering *l, struct native *sums)
{
    const struct fragment *fragment = &sums->fragment;
    LLVMTypeRef types[MAX_FRAGMENT];
    value words[MAX_FRAGMENT];
    for (unsigned i = 0; i < fragment->count; i++)
        types[i] = LLVMTypeOf(fragment->words[i]);
    if (LLVMIsAPHINode(sums->vector))
        position_at_start(l, LLVMGetInstructionParent(sums->vector));
    else
        LLVMPositionBuilderBefore(l->builder, LLVMGetNextInstruction(sums->vector));
    sums->stand_in = opaque_call(l, &sums->vector, 1, types, words, fragment->count);
    for (unsigned i = 0; i < fragment->count; i++)
        LLVMReplaceAllUsesWith(fragment->words[i], words[i]);
}

static uint32_t common_dominator(const struct flow *flow, uint32_t a, uint32_t b)
{
    while (a != NO_BLOCK && a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = flow->blocks[*later].dominator;
    }
    return b;
}

static uint32_t dominate_readers(struct plan *plan, value word, uint32_t common)
{
    const struct flow *flow = &plan->l->routine->flow;
    for (LLVMUseRef use = LLVMGetFirstUse(word); use; use = LLVMGetNextUse(use)) {
        value user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user))
            common = common_dominator(flow, common, block_of(plan, LLVMGetInstructionParent(user)));
        else
            for (unsigned edge = 0; edge < LLVMCountIncoming(user); edge++)
                if (LLVMGetIncomingValue(user, edge) == word)
                    common = common_dominator(flow, common,
                                              block_of(plan, LLVMGetIncomingBlock(user, edge)));
    }
    return common;
}

static bool is_repeated(const struct fragment *sums)
{
    unsigned half = sums->count / 2;
    return !memcmp((void *)sums->words, (void *)(sums->words + half), half * sizeof(value));
}

/* Converts in the last block that comes before all readers and still has the whole warp. */
static void convert_sums(struct plan *plan, const struct native *sums)
{
    struct lowering *l = plan->l;
    const struct fragment *fragment = &sums->fragment;
    value words[MAX_FRAGMENT];
    uint32_t home = block_of(plan, LLVMGetInstructionParent(sums->stand_in)), b = NO_BLOCK;
    for (unsigned i = 0, count = opaque_results(sums->stand_in, words); i < count; i++)
        if (words[i])
            b = dominate_readers(plan, words[i], b);
    while (b != NO_BLOCK && b > home && plan->is_split[b])
        b = l->routine->flow.blocks[b].dominator;
    if (b == NO_BLOCK || b <= home)
        LLVMPositionBuilderBefore(l->builder, sums->stand_in);
    else
        position_at_start(l, l->blocks[b]);
    if (b != NO_BLOCK)
        native_to_sums(l, fragment->sum, sums->vector, is_repeated(fragment), words);
    opaque_replace(l, sums->stand_in, words);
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
        convert_sums(plan, *sums);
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

/* MFMA writes the registers of inactive lanes too, so both warps must be there, or be gone. */
static bool choose_native_products(struct plan *plan)
{
    struct lowering *l = plan->l;
    bool has_two_warps = unit_of(l) == MFMA && kernel_of(l)->max_threads > 32;
    const bool *is_barred = has_two_warps ? find_split_blocks(l->routine, true, &l->arena) : NULL;
    bool any = false;
    vec_each (each, &l->matrices->placeholders) {
        struct placeholder *product = *each;
        uint32_t b = block_of(plan, LLVMGetInstructionParent(product->call));
        any |= product->is_native = !product->is_load && native_exists(l, &product->kind) &&
                                    !(is_barred && (is_barred[b] || product->is_guarded));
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
