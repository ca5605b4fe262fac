/* Turns a ladder back into the loop that was unrolled into it: a chain of pure blocks that each
 * compute the same from constants that grow by fixed steps, and may leave by the same exit. A third
 * of PyTorch's code is its 25-rung index calculation, of which a launch climbs two or three.
 *
 * Rungs are compared as graphs of values, because nvcc pairs up their parameter loads differently.
 */
#include "lower/passes/passes.h"

enum { MOST_TERMS = 96 };

/* What a value of the first rung stands for in every rung. */
struct term {
    enum { TERM_CONSTANT, TERM_ARGUMENT, TERM_OUTER, TERM_INSTRUCTION } kind;
    value first;
    value latest, pending; /* in the last rung that matched, and in the one being tried */
    uint64_t start, step;  /* a constant, or the offset of a kernel argument */
    struct term *operands[3];
    struct term *source; /* of an outer value that the rung before supplies */
    value built;
};

struct ladder {
    struct lowering *l;
    LLVMBasicBlockRef first, last, exit;
    unsigned exit_side; /* which successor it is */
    unsigned rungs;
    struct term terms[MOST_TERMS], *roots[MOST_TERMS];
    unsigned term_count, root_count;
    value counter;
};

static bool is_in(value any, LLVMBasicBlockRef block)
{
    return LLVMIsAInstruction(any) && LLVMGetInstructionParent(any) == block;
}

/* Whether the value is read from a fixed offset among the kernel's arguments. */
static bool is_argument(value any, uint64_t *offset)
{
    uint64_t index = 0, more;
    value load = any;
    if (LLVMIsAExtractElementInst(any) && ir_known(LLVMGetOperand(any, 1), &index))
        load = LLVMGetOperand(any, 0);
    if (!LLVMIsALoadInst(load) || ir_width(LLVMTypeOf(any)) % 32 || ir_width(LLVMTypeOf(any)) > 64)
        return false;
    *offset = index * ir_width(LLVMTypeOf(any)) / 8;
    value pointer = LLVMGetOperand(load, 0);
    for (; LLVMIsAGetElementPtrInst(pointer) && ir_known(LLVMGetOperand(pointer, 1), &more);
         pointer = LLVMGetOperand(pointer, 0))
        *offset += more;
    return calls_intrinsic(pointer, "kernarg.segment.ptr");
}

static struct term *describe(struct ladder *ladder, value any)
{
    uint64_t start;
    bool is_constant = ir_known(any, &start);
    for (unsigned i = 0; i < ladder->term_count && !is_constant; i++)
        if (ladder->terms[i].first == any)
            return &ladder->terms[i];
    if (ladder->term_count == MOST_TERMS)
        return NULL;
    struct term *term = &ladder->terms[ladder->term_count++];
    *term = (struct term){.first = any, .latest = any};
    term->kind = is_constant                 ? TERM_CONSTANT
                 : is_argument(any, &start)  ? TERM_ARGUMENT
                 : is_in(any, ladder->first) ? TERM_INSTRUCTION
                                             : TERM_OUTER;
    term->start = start;
    if (term->kind != TERM_INSTRUCTION)
        return term;
    if (!is_arithmetic(any))
        return NULL;
    for (int i = 0; i < LLVMGetNumOperands(any); i++)
        if (!(term->operands[i] = describe(ladder, LLVMGetOperand(any, i))))
            return NULL;
    return term;
}

/* The second rung fixes the steps, and which outer values are handed on. */
static bool match(struct ladder *ladder, struct term *term, value other, LLVMBasicBlockRef rung)
{
    if (term->pending || LLVMTypeOf(other) != LLVMTypeOf(term->first))
        return term->pending == other;
    term->pending = other;
    uint64_t number;
    switch (term->kind) {
    case TERM_CONSTANT:
    case TERM_ARGUMENT:
        if (!(term->kind == TERM_CONSTANT ? ir_known : is_argument)(other, &number))
            return false;
        if (ladder->rungs == 1)
            term->step = number - term->start;
        return number == term->start + ladder->rungs * term->step;
    case TERM_OUTER:
        if (ladder->rungs == 1 && other != term->first && is_in(other, ladder->first) &&
            ladder->root_count < MOST_TERMS)
            if ((term->source = describe(ladder, other)))
                ladder->roots[ladder->root_count++] = term->source;
        return other == (term->source ? term->source->latest : term->first);
    case TERM_INSTRUCTION:
        if (!is_in(other, rung) ||
            LLVMGetInstructionOpcode(other) != LLVMGetInstructionOpcode(term->first) ||
            (LLVMIsAICmpInst(other) &&
             LLVMGetICmpPredicate(other) != LLVMGetICmpPredicate(term->first)) ||
            (LLVMCanValueUseFastMathFlags(other) &&
             LLVMGetFastMathFlags(other) != LLVMGetFastMathFlags(term->first)))
            return false;
        for (int i = 0; i < LLVMGetNumOperands(other); i++)
            if (!match(ladder, term->operands[i], LLVMGetOperand(other, i), rung))
                return false;
    }
    return true;
}

static unsigned entry_from(value phi, LLVMBasicBlockRef from)
{
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from)
        i++;
    return i;
}

static value incoming(value phi, LLVMBasicBlockRef from)
{
    return LLVMGetIncomingValue(phi, entry_from(phi, from));
}

static bool has_one_predecessor(LLVMBasicBlockRef block)
{
    LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
    return use && !LLVMGetNextUse(use);
}

static bool is_rung(const struct ladder *ladder, LLVMBasicBlockRef block)
{
    value jump = LLVMGetBasicBlockTerminator(block);
    if (!has_one_predecessor(block) || !LLVMIsABranchInst(jump) || !LLVMIsConditional(jump) ||
        LLVMGetSuccessor(jump, ladder->exit_side) != ladder->exit ||
        LLVMGetSuccessor(jump, !ladder->exit_side) == ladder->exit)
        return false;
    each_instruction (instruction, block)
        if (instruction != jump && !is_pure(instruction))
            return false;
    return true;
}

static LLVMBasicBlockRef next_rung(const struct ladder *ladder, LLVMBasicBlockRef rung)
{
    return LLVMGetSuccessor(LLVMGetBasicBlockTerminator(rung), !ladder->exit_side);
}

/* Whether nothing but the rung itself, the exit's phis and the next rung uses its values. */
static bool keeps_to_itself(const struct ladder *ladder, LLVMBasicBlockRef rung)
{
    each_instruction (instruction, rung)
        each_use (use, instruction) {
            value user = LLVMGetUser(use);
            if (is_in(user, rung) || is_in(user, next_rung(ladder, rung)))
                continue;
            if (!is_in(user, ladder->exit) || !LLVMIsAPHINode(user))
                return false;
            for (unsigned i = 0; i < LLVMCountIncoming(user); i++) {
                LLVMBasicBlockRef from = LLVMGetIncomingBlock(user, i);
                if (LLVMGetIncomingValue(user, i) == instruction && from != rung &&
                    from != next_rung(ladder, rung))
                    return false;
            }
        }
    return true;
}

/* The roots are the branch's condition, what it gives the exit's phis, and what is handed on. */
static bool climb(struct ladder *ladder)
{
    LLVMBasicBlockRef rung = next_rung(ladder, ladder->last);
    if (rung == ladder->first || !is_rung(ladder, rung) ||
        (ladder->rungs > 1 && !keeps_to_itself(ladder, ladder->last)))
        return false;
    for (unsigned i = 0; i < ladder->term_count; i++)
        ladder->terms[i].pending = NULL;
    unsigned n = 0;
    bool same = match(ladder, ladder->roots[n++],
                      LLVMGetCondition(LLVMGetBasicBlockTerminator(rung)), rung);
    for (value phi = LLVMGetFirstInstruction(ladder->exit); same && LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        same = match(ladder, ladder->roots[n++], incoming(phi, rung), rung);
    for (; same && n < ladder->root_count; n++)
        same = ladder->roots[n]->pending;
    if (!same)
        return false;
    for (unsigned i = 0; i < ladder->term_count; i++)
        ladder->terms[i].latest = ladder->terms[i].pending;
    ladder->last = rung;
    ladder->rungs++;
    return true;
}

static bool add_root(struct ladder *ladder, value root)
{
    if (ladder->root_count == MOST_TERMS)
        return false;
    ladder->roots[ladder->root_count] = describe(ladder, root);
    return ladder->roots[ladder->root_count++];
}

static bool start(struct ladder *ladder, LLVMBasicBlockRef first, unsigned exit_side)
{
    value jump = LLVMGetBasicBlockTerminator(first);
    ladder->first = ladder->last = first;
    ladder->exit_side = exit_side;
    ladder->exit = LLVMGetSuccessor(jump, exit_side);
    ladder->rungs = 1;
    ladder->term_count = ladder->root_count = 0;
    if (!is_rung(ladder, next_rung(ladder, first)) || !is_rung(ladder, first))
        return false;
    bool described = add_root(ladder, LLVMGetCondition(jump));
    for (value phi = LLVMGetFirstInstruction(ladder->exit); described && LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        described = add_root(ladder, incoming(phi, first));
    return described;
}

static value stepped(struct ladder *ladder, const struct term *term, LLVMTypeRef type)
{
    struct lowering *l = ladder->l;
    return term->step ? ir_muli(l, ir_zext(l, ladder->counter, type), term->step)
                      : LLVMConstNull(type);
}

static value build(struct ladder *ladder, struct term *term)
{
    struct lowering *l = ladder->l;
    LLVMTypeRef type = LLVMTypeOf(term->first);
    if (term->built)
        return term->built;
    if (term->kind == TERM_CONSTANT)
        return term->built = ir_add(l, stepped(ladder, term, type), term->first);
    if (term->kind == TERM_ARGUMENT) {
        value moving =
            ir_offset(l, kernel_arguments(l),
                      ir_resize(l, stepped(ladder, term, l->i32), l->i64, (int64_t)term->step < 0));
        return term->built =
                   load_invariant(l, type, ir_offset(l, moving, ir_i64(l, term->start)), 4);
    }
    if (term->kind == TERM_OUTER)
        return term->built = term->first;
    value copy = LLVMInstructionClone(term->first);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++)
        LLVMSetOperand(copy, i, build(ladder, term->operands[i]));
    LLVMInsertIntoBuilder(l->builder, copy);
    return term->built = copy;
}

static struct term *term_ending_in(struct ladder *ladder, value latest)
{
    for (struct term *term = ladder->terms; term < ladder->terms + ladder->term_count; term++)
        if (term->latest == latest)
            return term;
    return NULL;
}

/* Whether the loop computes all that later code takes from the last rung. */
static bool covers_last_rung(struct ladder *ladder)
{
    each_instruction (instruction, ladder->last)
        each_use (use, instruction)
            if (!is_in(LLVMGetUser(use), ladder->last) && !term_ending_in(ladder, instruction))
                return false;
    return true;
}

static void build_loop(struct ladder *ladder)
{
    struct lowering *l = ladder->l;
    struct term *end = ladder->terms + ladder->term_count;
    LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(l->context, ladder->last, ""),
                      from[] = {ladder->first, loop};
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(ladder->first), !ladder->exit_side, loop);
    LLVMPositionBuilderAtEnd(l->builder, loop);
    ladder->counter = LLVMBuildPhi(l->builder, l->i32, "");
    for (struct term *term = ladder->terms; term < end; term++)
        term->built = term->source ? LLVMBuildPhi(l->builder, LLVMTypeOf(term->first), "") : NULL;
    for (struct term *term = ladder->terms; term < end; term++)
        build(ladder, term);
    for (struct term *term = ladder->terms; term < end; term++)
        if (term->source)
            LLVMAddIncoming(term->built, (value[]){term->source->first, term->source->built}, from,
                            2);
    value next = ir_addi(l, ladder->counter, 1), condition = ladder->roots[0]->built;
    LLVMAddIncoming(ladder->counter, (value[]){ir_i32(l, 1), next}, from, 2);
    LLVMBuildCondBr(l->builder,
                    ir_or(l, ladder->exit_side ? ir_not(l, condition) : condition,
                          ir_eqi(l, next, ladder->rungs)),
                    ladder->last, loop);
}

/* The first rung stays. The loop leaves through the emptied last one, whose branch tells why it
 * ended. Those between become unreachable. */
static void roll(struct ladder *ladder)
{
    build_loop(ladder);
    value jump = LLVMGetBasicBlockTerminator(ladder->last);
    struct term **root = ladder->roots;
    LLVMSetCondition(jump, (*root++)->built);
    each_phi (phi, ladder->exit)
        LLVMSetOperand(phi, entry_from(phi, ladder->last), (*root++)->built);
    for (value instruction; (instruction = LLVMGetPreviousInstruction(jump));) {
        const struct term *term = term_ending_in(ladder, instruction);
        LLVMReplaceAllUsesWith(instruction,
                               term ? term->built : LLVMGetPoison(LLVMTypeOf(instruction)));
        LLVMInstructionEraseFromParent(instruction);
    }
}

static bool roll_from(struct ladder *ladder, LLVMBasicBlockRef first, unsigned exit_side)
{
    for (unsigned limit = UINT32_MAX, tries = 0; tries < 2 && start(ladder, first, exit_side);
         limit = ladder->rungs - 1, tries++) {
        while (ladder->rungs < limit && climb(ladder))
            ;
        if (ladder->rungs < LEAST_RUNGS)
            return false;
        if (covers_last_rung(ladder)) {
            roll(ladder);
            return true;
        }
    }
    return false;
}

void reroll_ladders(struct lowering *l, value function)
{
    struct ladder *ladder = arena_new(&l->arena, struct ladder, 1);
    ladder->l = l;
    struct map gone = {0};
    each_block (block, function) {
        value jump = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsABranchInst(jump) || !LLVMIsConditional(jump) || *map_at(&gone, block))
            continue;
        LLVMBasicBlockRef sides[] = {LLVMGetSuccessor(jump, 0), LLVMGetSuccessor(jump, 1)};
        if (roll_from(ladder, block, 0) || roll_from(ladder, block, 1))
            for (LLVMBasicBlockRef rung = sides[!ladder->exit_side]; rung != ladder->last;
                 rung = next_rung(ladder, rung))
                *map_at(&gone, rung) = true;
    }
    free(gone.entries);
}
