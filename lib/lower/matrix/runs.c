/* Gathers neighbouring exact products, so that one branch serves several. */
#include "lower/matrix/matrix.h"

enum { MAX_FOLLOWERS = 256 };

const struct product_kind *exact_kind(struct lowering *l, value instruction)
{
    if (!LLVMIsACallInst(instruction))
        return NULL;
    return (const struct product_kind *)*map_at(&l->matrices->exact_kinds,
                                                LLVMGetCalledValue(instruction));
}

/* `count` if it is not there. */
static unsigned place_of(const value *values, unsigned count, value wanted)
{
    unsigned i = 0;
    while (i < count && values[i] != wanted)
        i++;
    return i;
}

/* `later` holds the run's calls, and the instructions among them that need their results. */
static bool add_call(struct run_of_products *run, struct map *later, value call)
{
    value sums = LLVMGetOperand(call, EXACT_SUMS);
    unsigned chain = place_of(run->ends, run->chain_count, sums), count = run->input_count;
    if (run->count == MAX_RUN || chain == MAX_CHAINS ||
        (chain == run->chain_count && *map_at(later, sums)))
        return false;
    bool has_new_rows = place_of(run->inputs, count, LLVMGetOperand(call, EXACT_A)) == count;
    for (unsigned i = EXACT_A; i <= EXACT_B; i++) {
        value input = LLVMGetOperand(call, i);
        if (place_of(run->inputs, count, input) < count)
            continue;
        if (count == MAX_RUN_INPUTS || *map_at(later, input))
            return false;
        run->inputs[count++] = input;
    }
    run->input_count = count;
    run->chain_count += chain == run->chain_count;
    run->has_new_rows[chain] |= has_new_rows;
    run->chain_of[run->count] = chain;
    run->calls[run->count++] = run->ends[chain] = call;
    return true;
}

static bool reads_any(struct map *values, value instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (*map_at(values, LLVMGetOperand(instruction, i)))
            return true;
    return false;
}

static void find_calls(struct lowering *l, struct run_of_products *run, struct map *later, value at)
{
    for (unsigned followers = 0; at; at = LLVMGetNextInstruction(at)) {
        const struct product_kind *kind = exact_kind(l, at);
        if (!kind && !reads_any(later, at))
            continue;
        if (kind ? kind != run->kind || !add_call(run, later, at)
                 : !has_no_effect(at) || followers++ == MAX_FOLLOWERS)
            return;
        *map_at(later, at) = true;
    }
}

void run_gather(struct lowering *l, value first, struct run_of_products *run)
{
    struct map later = {0};
    *run = (struct run_of_products){.kind = exact_kind(l, first)};
    find_calls(l, run, &later, first);
    LLVMBasicBlockRef block = LLVMGetInstructionParent(first);
    ir_split_before(l, LLVMGetFirstInstruction(block));
    for (value at = LLVMGetFirstInstruction(block), next; at != run->calls[run->count - 1];
         at = next) {
        next = LLVMGetNextInstruction(at);
        if (!*map_at(&later, at))
            ir_move_here(l, at);
    }
    free(later.entries);
}
