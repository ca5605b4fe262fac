/* The native form of a fragment. It comes from a product, through a phi node, from arithmetic on
 * native sums, straight from memory, or else by conversion. */
#include "lower/matrix/plan.h"

#include <string.h>

static struct native *find_native(struct plan *plan, const struct fragment *fragment,
                                  LLVMBasicBlockRef block)
{
    struct native *native = (struct native *)*map_at(&plan->natives, fragment->words[0]);
    for (; native; native = native->next)
        if (native->fragment.role == fragment->role && native->fragment.sum == fragment->sum &&
            native->fragment.is_interleaved == fragment->is_interleaved &&
            !memcmp((void *)native->fragment.words, (void *)fragment->words,
                    sizeof fragment->words) &&
            (!native->only_in || native->only_in == block))
            break;
    return native;
}

struct native *add_native(struct plan *plan, const struct fragment *fragment, value vector)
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
    each_use (use, word) {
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

void finish_phis(struct plan *plan)
{
    for (size_t filled = 0, followed = 0;
         filled < plan->phis.count || followed < plan->sums.count;) {
        if (filled < plan->phis.count)
            fill_phi(plan, plan->phis.items[filled++]);
        else
            follow_sums(plan, &plan->sums.items[followed++]->fragment);
    }
}

/* Arithmetic on sums */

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

/* Any fragment */

static value convert(struct lowering *l, const struct fragment *fragment, value before)
{
    LLVMPositionBuilderBefore(l->builder, before);
    return fragment->role == MATRIX_C
               ? native_sums(l, fragment->sum, fragment->words)
               : native_input(l, fragment->role, fragment->words, fragment->is_interleaved, before);
}

value native_of(struct plan *plan, const struct fragment *fragment, value before)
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
