/* Returns native sums to NVIDIA's layout, for whatever still reads them there. */
#include "lower/matrix/plan.h"

#include <string.h>

void add_stand_in(struct lowering *l, struct native *sums)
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
    each_use (use, word) {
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
void restore_sums(struct plan *plan, const struct native *sums)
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
