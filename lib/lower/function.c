/* One routine: its blocks, its guards, and the dispatch of its instructions. */
#include "lower/ir.h"

#include <string.h>

/* clang-format off */
static value (*const lowerings[OP_COUNT])(struct lowering *, const struct insn *, const value *) = {
#define OP(identifier, mnemonic, traits, lowering, forms) lowering,
#include "ptx/ops.def"
};
/* clang-format on */

LLVMBasicBlockRef new_block(struct lowering *l)
{
    LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(l->context, "");
    LLVMInsertExistingBasicBlockAfterInsertBlock(l->builder, block);
    return block;
}

LLVMBasicBlockRef begin_if(struct lowering *l, value condition)
{
    LLVMBasicBlockRef after = new_block(l), then = new_block(l);
    LLVMBuildCondBr(l->builder, condition, then, after);
    LLVMPositionBuilderAtEnd(l->builder, then);
    return after;
}

void end_if(struct lowering *l, LLVMBasicBlockRef after)
{
    if (!LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(l->builder)))
        LLVMBuildBr(l->builder, after);
    LLVMPositionBuilderAtEnd(l->builder, after);
}

value new_variable(struct lowering *l, LLVMTypeRef type)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->builder);
    LLVMPositionBuilderAtEnd(l->builder, l->entry);
    value variable = LLVMBuildAlloca(l->builder, type, "");
    LLVMPositionBuilderAtEnd(l->builder, here);
    return variable;
}

value entry_value(struct lowering *l, value (*make)(struct lowering *l))
{
    if (!l->entry)
        return make(l);
    if (!*map_at(&l->entry_values, (void *)make)) {
        LLVMBasicBlockRef here = LLVMGetInsertBlock(l->builder);
        LLVMPositionBuilderAtEnd(l->builder, l->entry);
        value made = make(l);
        *map_at(&l->entry_values, (void *)make) = (uintptr_t)made;
        LLVMPositionBuilderAtEnd(l->builder, here);
    }
    return (value)*map_at(&l->entry_values, (void *)make);
}

/* Where a branch to an instruction goes: into another segment, by way of its scheduler. */
static LLVMBasicBlockRef block_at(struct lowering *l, uint32_t index)
{
    uint32_t block = l->routine->flow.block_at[index],
             segment = l->routine->yields ? l->routine->segments[block] : 0;
    struct scheduler *own = l->scheduler;
    if (!segment || (own && own == l->schedulers[segment]))
        return l->blocks[block];
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->builder), entrance = new_block(l);
    LLVMPositionBuilderAtEnd(l->builder, entrance);
    scheduler_enter(l, &l->schedulers[segment]);
    LLVMBuildBr(l->builder, l->blocks[block]);
    LLVMPositionBuilderAtEnd(l->builder, here);
    l->scheduler = own;
    return entrance;
}

static LLVMBasicBlockRef block_after(struct lowering *l, const struct insn *insn)
{
    return block_at(l, insn + 1 - l->routine->body.insns);
}

static value guard_of(struct lowering *l, const struct insn *insn)
{
    value guard = read_register(l, insn->guard);
    return insn->guard_negated ? ir_not(l, guard) : guard;
}

value lower_bra(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    LLVMBasicBlockRef taken = block_at(l, insn->operands->index);
    if (!insn->guard)
        LLVMBuildBr(l->builder, taken);
    else if (insn->guard_negated)
        LLVMBuildCondBr(l->builder, read_register(l, insn->guard), block_after(l, insn), taken);
    else
        LLVMBuildCondBr(l->builder, read_register(l, insn->guard), taken, block_after(l, insn));
    return NULL;
}

value lower_brx(struct lowering *l, const struct insn *insn, const value *in)
{
    /* An index past the table is undefined, so the last label can be the default. */
    const struct operand *labels = &insn->operands[1];
    uint32_t last = labels->index - 1;
    value jump = LLVMBuildSwitch(l->builder, in[0], block_at(l, labels->items[last].index), last);
    for (uint32_t i = 0; i < last; i++)
        LLVMAddCase(jump, ir_i32(l, i), block_at(l, labels->items[i].index));
    return NULL;
}

value lower_hint(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)l, (void)insn, (void)in;
    return NULL;
}

void lower_operation(struct lowering *l, const struct insn *insn, const value *in)
{
    value result = lowerings[insn->opcode->op](l, insn, in);
    if (result)
        write_operand(l, insn->operands, result);
}

static void lower_unguarded(struct lowering *l, const struct insn *insn)
{
    value in[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < insn->count && insn->opcode->op != OP_CALL; i++) {
        const struct operand *operand = &insn->operands[i];
        if (operand->kind != OPERAND_ABSENT && operand->kind < OPERAND_LABEL && !operand->written &&
            !operand->is_address)
            in[i] = read_operand(l, operand);
    }
    if (l->routine->yields && l->routine->yields[insn - l->routine->body.insns])
        scheduler_yield(l, insn, in);
    else
        lower_operation(l, insn, in);
}

static void lower_instruction(struct lowering *l, const struct insn *insn)
{
    if (!insn->guard || insn->opcode->op == OP_BRA) {
        lower_unguarded(l, insn);
    } else if (insn->opcode->traits) {
        LLVMBasicBlockRef after = begin_if(l, guard_of(l, insn));
        lower_unguarded(l, insn);
        end_if(l, after);
    } else {
        l->guard = guard_of(l, insn);
        lower_unguarded(l, insn);
        l->guard = NULL;
    }
}

static void analyse(struct lowering *l, struct routine *routine)
{
    struct body *body = &routine->body;
    routine->in_memory = flow_find_merged_registers(routine, &l->arena);
    const struct ptx_function *function = routine->function;
    for (uint32_t i = 0; i < function->result_count + function->param_count; i++)
        if (function->formals[i].kind == OPERAND_REGISTER)
            routine->in_memory[function->formals[i].index] = true;
    if (function->is_kernel) /* a function's formals are in use outside its instructions */
        routine->owners = sharing_find_owners(routine, &l->arena);
    if (!routine->yields)
        return;

    uint32_t count = body->register_count + SCHEDULER_REGISTERS;
    routine->in_memory = memcpy(memset(arena_alloc(&l->arena, count), true, count),
                                routine->in_memory, body->register_count);
    body->register_types =
        memcpy(arena_alloc(&l->arena, count), body->register_types, body->register_count);
    memcpy(body->register_types + body->register_count,
           (uint8_t[SCHEDULER_REGISTERS]){W_b32, W_pred, W_pred}, SCHEDULER_REGISTERS);
}

void lower_routine(struct lowering *l, struct routine *routine)
{
    analyse(l, routine);
    const struct flow *flow = &routine->flow;
    l->routine = routine;
    l->registers = arena_new(&l->arena, value, routine->body.register_count + SCHEDULER_REGISTERS);
    l->blocks = arena_new(&l->arena, LLVMBasicBlockRef, flow->block_count);
    l->entry = LLVMAppendBasicBlockInContext(l->context, routine->code, "");
    LLVMBasicBlockRef prologue = LLVMAppendBasicBlockInContext(l->context, routine->code, "");
    for (uint32_t b = 0; b < flow->block_count; b++)
        l->blocks[b] = LLVMAppendBasicBlockInContext(l->context, routine->code, "");

    LLVMPositionBuilderAtEnd(l->builder, prologue);
    if (!routine->function->is_kernel)
        receive_parameters(l);
    else if (l->software_barriers)
        start_software_barriers(l);
    l->scheduler = NULL;
    l->schedulers =
        routine->yields ? arena_new(&l->arena, struct scheduler *, flow->block_count + 1) : NULL;
    LLVMBuildBr(l->builder, block_at(l, 0));
    for (uint32_t b = 0; b < flow->block_count; b++) {
        LLVMPositionBuilderAtEnd(l->builder, l->blocks[b]);
        l->scheduler = routine->yields ? l->schedulers[routine->segments[b]] : NULL;
        each_insn (insn, routine, b)
            lower_instruction(l, insn);
        if (!LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(l->builder)))
            LLVMBuildBr(l->builder, block_at(l, flow->blocks[b].end));
    }
    for (uint32_t segment = 1; routine->yields && segment <= flow->block_count; segment++)
        if ((l->scheduler = l->schedulers[segment]))
            scheduler_finish(l);
    LLVMPositionBuilderAtEnd(l->builder, l->entry);
    LLVMBuildBr(l->builder, prologue);
    matrices_finish(l);

    free(l->frame.entries);
    free(l->entry_values.entries);
    l->frame = l->entry_values = (struct map){0};
    l->entry = NULL;
}
