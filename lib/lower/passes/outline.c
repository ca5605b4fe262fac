/* Moves a stretch of blocks into a function of its own. LLVM's extractor would return values
 * through memory. */
#include "lower/passes/stretch.h"

/* In registers. More would go through the stack. */
enum { MOST_WORDS = 24, UNIFORM_DEPTH = 8 };

struct outline {
    struct lowering *l;
    const LLVMBasicBlockRef *first, *end;
    LLVMBasicBlockRef exits[MOST_EXITS];
    unsigned exit_count;
    value start;       /* the first instruction that moves */
    struct map inside; /* the blocks and instructions that move */
    struct map renamed;
    values inputs, outputs; /* an output is an instruction that moves, or a phi of an exit */
    values dead;
};

static bool is_inside(struct outline *o, const void *block_or_instruction)
{
    return *map_at(&o->inside, block_or_instruction);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator. */
#define each_moved(item, o)                                                                     \
    for (const LLVMBasicBlockRef *block_ = (o)->first; block_ < (o)->end; block_++)             \
        for (value item = block_ == (o)->first ? (o)->start : LLVMGetFirstInstruction(*block_); \
             item; item = LLVMGetNextInstruction(item))
/* NOLINTEND(bugprone-macro-parentheses) */

static void note_input(struct outline *o, value operand)
{
    if ((!LLVMIsAInstruction(operand) && !LLVMIsAArgument(operand)) || is_inside(o, operand) ||
        *map_at(&o->renamed, operand))
        return;
    *map_at(&o->renamed, operand) = true;
    vec_push(&o->inputs, operand);
}

/* What every edge from the stretch gives a phi of the exit, if that is one value from outside. */
static value passed_through(struct outline *o, value phi)
{
    value only = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        value given = LLVMGetIncomingValue(phi, i);
        if (!is_inside(o, LLVMGetIncomingBlock(phi, i)))
            continue;
        if (is_inside(o, given) || (only && only != given))
            return NULL;
        only = given;
    }
    return only;
}

static bool escapes(struct outline *o, value instruction)
{
    each_use (use, instruction) {
        value user = LLVMGetUser(use);
        if (is_inside(o, user))
            continue;
        if (!LLVMIsAPHINode(user))
            return true;
        for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == instruction &&
                !is_inside(o, LLVMGetIncomingBlock(user, i)))
                return true;
    }
    return false;
}

/* Copies differ in the order of their phis. That of their first uses is the same in all. */
static void order_phis(struct outline *o)
{
    values users = {0};
    for (const LLVMBasicBlockRef *block = o->end; --block > o->first;) {
        users.count = 0;
        each_instruction (instruction, *block)
            vec_push(&users, instruction);
        while (users.count--)
            for (int i = LLVMGetNumOperands(users.items[users.count]); i--;) {
                value phi = LLVMIsAPHINode(LLVMGetOperand(users.items[users.count], i));
                LLVMBasicBlockRef home = phi ? LLVMGetInstructionParent(phi) : NULL;
                if (!phi || !is_inside(o, phi))
                    continue;
                LLVMInstructionRemoveFromParent(phi);
                LLVMPositionBuilder(o->l->builder, home, LLVMGetFirstInstruction(home));
                LLVMInsertIntoBuilder(o->l->builder, phi);
            }
    }
    free(users.items);
}

static void note_phis(struct outline *o, LLVMBasicBlockRef exit)
{
    each_phi (phi, exit) {
        if (passed_through(o, phi))
            continue;
        vec_push(&o->outputs, phi);
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (is_inside(o, LLVMGetIncomingBlock(phi, i)))
                note_input(o, LLVMGetIncomingValue(phi, i));
    }
}

static void find_interface(struct outline *o)
{
    for (const LLVMBasicBlockRef *block = o->first; block < o->end; block++)
        *map_at(&o->inside, *block) = true;
    each_moved (instruction, o)
        *map_at(&o->inside, instruction) = true;
    order_phis(o);
    each_moved (instruction, o) {
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            note_input(o, LLVMGetOperand(instruction, i));
        if (escapes(o, instruction))
            vec_push(&o->outputs, instruction);
    }
    for (unsigned n = 0; n < o->exit_count; n++)
        note_phis(o, o->exits[n]);
}

/* Returns NULL if they need too many registers. */
static LLVMTypeRef *types_of(struct lowering *l, const values *list)
{
    LLVMTypeRef *types = arena_new(&l->arena, LLVMTypeRef, list->count + 1);
    unsigned words = 0;
    for (size_t i = 0; i < list->count; i++) {
        types[i] = LLVMTypeOf(list->items[i]);
        words += words_of(l, list->items[i]);
    }
    return words <= MOST_WORDS ? types : NULL;
}

static bool is_uniform(value any, unsigned depth)
{
    if (LLVMIsConstant(any) || calls_intrinsic(any, "kernarg.segment.ptr") ||
        calls_intrinsic(any, "implicitarg.ptr") || calls_intrinsic(any, "workgroup.id"))
        return true;
    if (!depth || !is_pure(any))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(any); i++)
        if (!is_uniform(LLVMGetOperand(any, i), depth - 1))
            return false;
    return true;
}

/* A phi at the builder's place, with the edges of another that come from inside or from outside. */
static value copy_edges(struct outline *o, value phi, bool from_inside)
{
    value copy = LLVMBuildPhi(o->l->builder, LLVMTypeOf(phi), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        if (is_inside(o, from) == from_inside)
            LLVMAddIncoming(copy, (value[]){LLVMGetIncomingValue(phi, i)}, &from, 1);
    }
    return copy;
}

/* An instruction that moves may not have run on the way to every exit, so it waits in a variable.
 */
static value *keep_outputs(struct outline *o)
{
    struct lowering *l = o->l;
    value *variables = arena_new(&l->arena, value, o->outputs.count);
    for (size_t i = 0; i < o->outputs.count && is_inside(o, o->outputs.items[i]); i++) {
        value output = o->outputs.items[i];
        LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(*o->first));
        variables[i] = LLVMBuildAlloca(l->builder, LLVMTypeOf(output), "");
        LLVMPositionBuilderBefore(l->builder, skip_phis(LLVMGetNextInstruction(output)));
        ir_set(l, variables[i], output);
    }
    return variables;
}

/* With several exits, the last result says which one. */
static void build_return(struct outline *o, value function, const value *variables, unsigned n)
{
    struct lowering *l = o->l;
    LLVMBasicBlockRef last = LLVMAppendBasicBlockInContext(l->context, function, "");
    *map_at(&o->renamed, o->exits[n]) = (uintptr_t)last;
    LLVMPositionBuilderAtEnd(l->builder, last);
    value *results = arena_new(&l->arena, value, o->outputs.count),
          all = LLVMGetPoison(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    for (size_t i = 0; i < o->outputs.count; i++)
        if (!variables[i] && LLVMGetInstructionParent(o->outputs.items[i]) == o->exits[n])
            results[i] = copy_edges(o, o->outputs.items[i], true);
    for (unsigned i = 0; i < o->outputs.count; i++)
        if (variables[i] || results[i])
            all = LLVMBuildInsertValue(l->builder, all,
                                       variables[i] ? ir_get(l, variables[i]) : results[i], i, "");
    if (o->exit_count > 1)
        all = LLVMBuildInsertValue(l->builder, all, ir_i32(l, n), o->outputs.count, "");
    LLVMBuildRet(l->builder, all);
}

/* The C API cannot take an edge from a phi, so each is made anew. */
static void rebuild_phis(struct outline *o, LLVMBasicBlockRef exit, LLVMBasicBlockRef site,
                         struct map *results)
{
    values phis = {0};
    each_phi (phi, exit)
        vec_push(&phis, phi);
    vec_each (phi, &phis) {
        value result = (value)*map_at(results, *phi);
        LLVMPositionBuilderBefore(o->l->builder, *phi);
        value shorter = copy_edges(o, *phi, false);
        LLVMAddIncoming(shorter, (value[]){result ? result : passed_through(o, *phi)}, &site, 1);
        uintptr_t parameter = *map_at(&o->renamed, *phi); /* if the exit heads a loop */
        *map_at(&o->renamed, shorter) = parameter;
        LLVMReplaceAllUsesWith(*phi, shorter);
        vec_push(&o->dead, *phi);
    }
    free(phis.items);
}

/* All uses of an output change here. Those inside change back with the inputs. */
static void take_results(struct outline *o, value call)
{
    struct lowering *l = o->l;
    LLVMBasicBlockRef site = LLVMGetInstructionParent(call);
    struct map results = {0};
    LLVMPositionBuilderAtEnd(l->builder, site);
    for (unsigned i = 0; i < o->outputs.count; i++) {
        value output = o->outputs.items[i], result = LLVMBuildExtractValue(l->builder, call, i, "");
        *map_at(&results, output) = (uintptr_t)result;
        if (is_inside(o, output)) {
            LLVMReplaceAllUsesWith(output, result);
            *map_at(&o->renamed, result) = (uintptr_t)output;
        }
    }
    value jump =
        o->exit_count == 1
            ? LLVMBuildBr(l->builder, o->exits[0])
            : LLVMBuildSwitch(l->builder,
                              LLVMBuildExtractValue(l->builder, call, o->outputs.count, ""),
                              o->exits[0], o->exit_count);
    for (unsigned n = 0; n < o->exit_count; n++) {
        if (n)
            LLVMAddCase(jump, ir_i32(l, n), o->exits[n]);
        rebuild_phis(o, o->exits[n], site, &results);
    }
    free(results.entries);
}

/* Arguments arrive in vector registers, since LLVM 22's callers and callees disagree on where
 * `inreg` ones go. Reading one lane tells the back end which are uniform. */
static void receive_inputs(struct outline *o, value function)
{
    struct lowering *l = o->l;
    LLVMPositionBuilderBefore(l->builder, o->start);
    for (unsigned i = 0; i < o->inputs.count; i++) {
        value input = o->inputs.items[i], received = LLVMGetParam(function, i);
        LLVMTypeRef type = LLVMTypeOf(input);
        bool steers = type == l->i16 || type == l->i32 || type == ir_pointer_type(l, AS_CONSTANT);
        if (steers && is_uniform(input, UNIFORM_DEPTH))
            received = ir_call(l, "llvm.amdgcn.readfirstlane", type, received);
        *map_at(&o->renamed, input) = (uintptr_t)received;
    }
}

static void move_blocks(struct outline *o, value function)
{
    for (const LLVMBasicBlockRef *block = o->first; block < o->end; block++) {
        LLVMRemoveBasicBlockFromParent(*block);
        LLVMAppendExistingBasicBlock(function, *block);
    }
}

static void rename_operands(struct outline *o, value function)
{
    each_block (block, function)
        each_instruction (instruction, block)
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
                value other = (value)*map_at(&o->renamed, LLVMGetOperand(instruction, i));
                if (other)
                    LLVMSetOperand(instruction, i, other);
            }
}

static void build_function(struct outline *o, value function)
{
    ir_split_before(o->l, o->start);
    value call = LLVMBuildCall2(o->l->builder, LLVMGlobalGetValueType(function), function,
                                o->inputs.items, o->inputs.count, "");
    move_blocks(o, function);
    receive_inputs(o, function);
    value *variables = keep_outputs(o);
    for (unsigned n = 0; n < o->exit_count; n++)
        build_return(o, function, variables, n);
    take_results(o, call);
    rename_operands(o, function);
    vec_each (phi, &o->dead)
        LLVMInstructionEraseFromParent(*phi);
}

/* A branch takes its comparison along, which would otherwise arrive as a number. */
static value start_of(struct lowering *l, LLVMBasicBlockRef block, bool only_branch)
{
    if (!only_branch)
        return skip_phis(LLVMGetFirstInstruction(block));
    value jump = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsACmpInst(LLVMGetOperand(jump, 0)))
        return jump;
    value comparison = LLVMInstructionClone(LLVMGetOperand(jump, 0));
    LLVMPositionBuilderBefore(l->builder, jump);
    LLVMInsertIntoBuilder(l->builder, comparison);
    LLVMSetOperand(jump, 0, comparison);
    return comparison;
}

value outline(struct lowering *l, const struct layout *layout, const struct stretch *stretch)
{
    struct outline o = {
        .l = l, .first = layout->blocks + stretch->first, .end = layout->blocks + stretch->end};
    for (; o.exit_count < stretch->exit_count; o.exit_count++)
        o.exits[o.exit_count] = layout->blocks[stretch->exits[o.exit_count]];
    o.start = start_of(l, *o.first, stretch->only_branch);
    find_interface(&o);
    LLVMTypeRef *inputs = types_of(l, &o.inputs), *outputs = types_of(l, &o.outputs);
    value function = NULL;
    if (inputs && outputs) {
        outputs[o.outputs.count] = l->i32;
        LLVMTypeRef result = LLVMStructTypeInContext(l->context, outputs,
                                                     o.outputs.count + (o.exit_count > 1), false);
        function = add_function(l, "part", LLVMFunctionType(result, inputs, o.inputs.count, false));
        build_function(&o, function);
    }
    free(o.inside.entries);
    free(o.renamed.entries);
    free(o.inputs.items);
    free(o.outputs.items);
    free(o.dead.items);
    return function;
}
