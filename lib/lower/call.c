/* Calls, returns, and the functions that CUDA's runtime supplies. */
#include "lower/ir.h"

/* Whatever PTX declares, a value travels as an integer or as an array of words. */
static LLVMTypeRef carrier_type(struct lowering *l, uint64_t size)
{
    if (size <= 8 && !(size & (size - 1)))
        return LLVMIntTypeInContext(l->context, size ? 8 * size : 1);
    return LLVMArrayType2(l->i32, (size + 3) / 4);
}

static uint64_t size_of(const struct operand *operand)
{
    return operand->kind == OPERAND_SYMBOL ? operand->symbol->size : type_bits(operand->type) / 8;
}

static value fetch(struct lowering *l, const struct operand *operand, uint64_t size)
{
    LLVMTypeRef type = carrier_type(l, size);
    if (operand->kind == OPERAND_SYMBOL)
        return ir_load(l, type, frame_variable(l, operand->symbol), 4);
    if (operand->kind == OPERAND_CONSTANT && LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return ir_constant(type, operand->bits);
    value scalar = read_operand(l, operand);
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return ir_as(l, scalar, type);
    value room = new_variable(l, LLVMVectorType(l->i32, 4));
    l->has_frames = true;
    ir_store(l, scalar, room, 4);
    return ir_load(l, type, room, 4);
}

static void deliver(struct lowering *l, const struct operand *operand, value carried)
{
    if (operand->kind == OPERAND_SYMBOL) {
        ir_store(l, carried, frame_variable(l, operand->symbol), 4);
    } else if (LLVMGetTypeKind(LLVMTypeOf(carried)) == LLVMIntegerTypeKind) {
        write_operand(l, operand, carried);
    } else {
        value room = new_variable(l, LLVMTypeOf(carried));
        l->has_frames = true;
        ir_store(l, carried, room, 4);
        write_operand(l, operand, ir_load(l, type_of(l, operand->type), room, 4));
    }
}

/* Several results form a structure, with the flag of `may_exit` last. */
LLVMTypeRef routine_type(struct lowering *l, const struct routine *routine)
{
    const struct ptx_function *function = routine->function;
    uint32_t results = function->result_count;
    LLVMTypeRef *types = arena_new(&l->arena, LLVMTypeRef, results + 1 + function->param_count);
    for (uint32_t i = 0; i < results + function->param_count; i++)
        types[i + (i >= results)] = carrier_type(l, function->signature[i]->size);
    types[results] = l->i1;
    uint32_t count = results + routine->may_exit;
    LLVMTypeRef result = count > 1 ? LLVMStructTypeInContext(l->context, types, count, false)
                         : count   ? types[0]
                                   : LLVMVoidTypeInContext(l->context);
    return LLVMFunctionType(result, types + results + 1, function->param_count, false);
}

void receive_parameters(struct lowering *l)
{
    const struct ptx_function *function = l->routine->function;
    for (uint32_t i = 0; i < function->param_count; i++)
        deliver(l, &function->formals[function->result_count + i],
                LLVMGetParam(l->routine->code, i));
}

void leave_routine(struct lowering *l, value exits)
{
    const struct ptx_function *function = l->routine->function;
    value *results = arena_new(&l->arena, value, function->result_count + 1);
    for (uint32_t i = 0; i < function->result_count; i++)
        results[i] = fetch(l, &function->formals[i], function->signature[i]->size);
    results[function->result_count] = exits;
    uint32_t count = function->result_count + l->routine->may_exit;
    if (count > 1)
        LLVMBuildAggregateRet(l->builder, results, count);
    else if (count)
        LLVMBuildRet(l->builder, results[0]);
    else
        LLVMBuildRetVoid(l->builder);
}

static void leave(struct lowering *l, bool exits)
{
    (l->scheduler ? scheduler_leave : leave_routine)(l, ir_bool(l, exits));
}

value lower_return(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    leave(l, insn->opcode->op == OP_EXIT);
    return NULL;
}

value lower_trap(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn, (void)in;
    call_helper_with(l, "fault_trap", NULL, 0);
    leave(l, true);
    return NULL;
}

static value call_builtin(struct lowering *l, enum builtin builtin, const value *arguments)
{
    switch (builtin) {
    case BUILTIN_VPRINTF: return call_helper(l, "print_record", arguments[0], arguments[1]);
    case BUILTIN_ASSERTFAIL:
        return call_helper(l, "fault_assertion", arguments[0], arguments[1], arguments[2],
                           arguments[3]);
    case BUILTIN_MALLOC: return call_helper(l, "heap_allocate", arguments[0]);
    default: return call_helper(l, "heap_release", arguments[0]);
    }
}

static value result_of(struct lowering *l, value call, unsigned n)
{
    return LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMStructTypeKind
               ? LLVMBuildExtractValue(l->builder, call, n, "")
               : call;
}

value lower_call(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    if (insn_is_copy(insn)) {
        deliver(l, &insn->operands[0], fetch(l, &insn->operands[1], size_of(&insn->operands[0])));
        return NULL;
    }
    const struct ptx_function *callee = insn->operands[CALL_CALLEE].symbol->function;
    const struct operand *results = insn->operands[CALL_RESULTS].items;
    value *arguments = arena_new(&l->arena, value, callee->param_count);
    for (uint32_t i = 0; i < callee->param_count; i++)
        arguments[i] = fetch(l, &insn->operands[CALL_ARGUMENTS].items[i],
                             callee->signature[callee->result_count + i]->size);
    if (callee->builtin) {
        value result = call_builtin(l, callee->builtin, arguments);
        if (callee->result_count)
            deliver(l, results, result);
        return NULL;
    }

    const struct routine *routine = (struct routine *)*map_at(&l->program.routine_of, callee);
    value call = LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(routine->code), routine->code,
                                arguments, callee->param_count, "");
    if (routine->may_exit) {
        LLVMBasicBlockRef after = begin_if(l, result_of(l, call, callee->result_count));
        leave(l, true);
        end_if(l, after);
    }
    for (uint32_t i = 0; i < callee->result_count; i++)
        deliver(l, &results[i], result_of(l, call, i));
    return NULL;
}
