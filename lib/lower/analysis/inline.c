/* Inlines calls in PTX itself, where that is cheap and lets the analyses see a whole kernel. An
 * indirect call becomes a chain of comparisons and direct calls. */
#include "lower/analysis/routine.h"

enum {
    SMALL_FUNCTION = 40, /* statements; about what a call costs */
    MAX_STATEMENTS = 1 << 22,
    MAX_CALL_DEPTH = 4096,
};

struct callee {
    const struct ptx_function *function;
    enum { UNSEEN, OPEN, CLOSED } state;
    unsigned sites;
    uint64_t size, flat_size; /* estimated before inlining is decided, and counted after */
    bool keeps_frame, synchronises, exits;
};

struct inliner {
    const struct unit *unit;
    struct arena *arena;
    struct callee *callees;
    struct map callee_of;
    bool is_too_deep, recurses;
    struct opcode differs, jump, trap;
    VEC(struct insn) insns;
    VEC(uint8_t) register_types;
};

/* One copy of a body within a routine. */
struct instance {
    uint32_t register_base;
    VEC(struct operand *) labels;
};

static struct callee *callee_of(struct inliner *in, const struct ptx_function *function)
{
    uintptr_t index = *map_at(&in->callee_of, function);
    return index ? &in->callees[index - 1] : NULL;
}

/* The next function after `previous` that the call can reach, or NULL. */
static const struct ptx_function *next_target(const struct inliner *in, const struct insn *call,
                                              const struct ptx_function *previous)
{
    const struct operand *callee = &call->operands[CALL_CALLEE];
    if (callee->kind == OPERAND_SYMBOL)
        return previous ? NULL : callee->symbol->definition->function;
    const struct ptx_module *module = in->unit->module;
    for (size_t i = previous ? previous->number + 1 : 0; i < module->functions.count; i++)
        if (ptx_may_call(call, module->functions.items[i]))
            return module->functions.items[i];
    return NULL;
}

static bool is_inlined(const struct callee *callee)
{
    return callee && !callee->keeps_frame &&
           (callee->sites == 1 || callee->size <= SMALL_FUNCTION || callee->synchronises);
}

static bool may_wait(const struct opcode *opcode)
{
    return opcode->traits & ~(EFFECT | BRANCH) || opcode->op == OP_ATOM ||
           opcode->op == OP_MBAR_TEST || opcode->op == OP_MBAR_TRY ||
           (opcode->op == OP_LD && opcode_find(opcode, W_volatile, W_mmio));
}

static void survey(struct inliner *in, struct callee *caller, unsigned depth)
{
    in->is_too_deep |= depth > MAX_CALL_DEPTH;
    if (in->is_too_deep)
        return;
    const struct body *body = &caller->function->body;
    caller->state = OPEN;
    caller->size = body->insn_count;
    each_body_insn (insn, body) {
        caller->synchronises |= may_wait(insn->opcode);
        caller->exits |= insn->opcode->op == OP_EXIT;
        caller->keeps_frame |= insn->opcode->op == OP_ALLOCA;
        if (insn->opcode->op != OP_CALL)
            continue;
        for (const struct ptx_function *target = NULL; (target = next_target(in, insn, target));) {
            struct callee *callee = callee_of(in, target);
            if (!callee)
                continue;
            callee->sites++;
            in->recurses |= callee->state == OPEN;
            callee->keeps_frame |= callee->state == OPEN;
            if (callee->state == UNSEEN)
                survey(in, callee, depth + 1);
            caller->synchronises |= callee->synchronises;
            if (!callee->keeps_frame && caller->size < MAX_STATEMENTS)
                caller->size += callee->size;
        }
    }
    caller->state = CLOSED;
}

/* Counts no further than the limit. */
static uint64_t flat_size(struct inliner *in, struct callee *caller)
{
    if (caller->flat_size)
        return caller->flat_size;
    uint64_t size = caller->function->body.insn_count;
    each_body_insn (insn, &caller->function->body)
        for (const struct ptx_function *target = NULL;
             insn->opcode->op == OP_CALL && (target = next_target(in, insn, target));)
            if (is_inlined(callee_of(in, target)))
                size += flat_size(in, callee_of(in, target));
    return caller->flat_size = size < MAX_STATEMENTS ? size : MAX_STATEMENTS;
}

static const char *limit_exceeded(struct inliner *in)
{
    if (in->is_too_deep)
        return "its calls nest deeper than the limit of 4096";
    for (size_t i = 0; i < in->unit->function_count; i++)
        if (flat_size(in, &in->callees[i]) == MAX_STATEMENTS)
            return "it is over the limit of 4 million statements once its calls are inlined";
    return NULL;
}

static struct operand relocate(struct inliner *in, struct instance *instance,
                               struct operand operand)
{
    if (operand.kind == OPERAND_REGISTER)
        operand.index += instance->register_base;
    if (operand.kind == OPERAND_LIST) {
        operand.items = arena_copy(in->arena, operand.items, operand.index * sizeof operand);
        for (uint32_t i = 0; i < operand.index; i++)
            operand.items[i] = relocate(in, instance, operand.items[i]);
    }
    return operand;
}

/* Returns the copy's operands. */
static struct operand *emit(struct inliner *in, const struct insn *like,
                            const struct opcode *opcode, unsigned count)
{
    struct operand *operands = arena_new(in->arena, struct operand, count);
    vec_push(&in->insns,
             (struct insn){.opcode = opcode, .operands = operands, .at = like->at, .count = count});
    return operands;
}

/* The label is for the caller to place. */
static struct operand *emit_jump(struct inliner *in, const struct insn *like, uint32_t guard,
                                 bool negated)
{
    struct operand *label = emit(in, like, &in->jump, 1);
    label->kind = OPERAND_LABEL;
    in->insns.items[in->insns.count - 1].guard = guard;
    in->insns.items[in->insns.count - 1].guard_negated = negated;
    return label;
}

static void emit_copy(struct inliner *in, const struct insn *call, struct operand to,
                      struct operand from)
{
    struct operand *operands = emit(in, call, call->opcode, 2);
    operands[0] = to;
    operands[1] = from;
    operands[0].written = true;
    operands[1].written = false;
}

static struct instance add_registers(struct inliner *in, const struct body *body)
{
    struct instance instance = {.register_base = in->register_types.count};
    for (uint32_t i = 0; i < body->register_count; i++)
        vec_push(&in->register_types, body->register_types[i]);
    return instance;
}

static void copy_body(struct inliner *in, struct instance *instance, const struct body *body,
                      bool is_outermost);

static void emit_direct_call(struct inliner *in, const struct insn *call,
                             const struct ptx_function *target)
{
    if (!is_inlined(callee_of(in, target))) {
        struct operand *operands = emit(in, call, call->opcode, CALL_OPERANDS);
        operands[CALL_RESULTS] = call->operands[CALL_RESULTS];
        operands[CALL_CALLEE] = (struct operand){.kind = OPERAND_SYMBOL, .symbol = target->symbol};
        operands[CALL_ARGUMENTS] = call->operands[CALL_ARGUMENTS];
        return;
    }
    struct instance inner = add_registers(in, &target->body);
    for (uint32_t i = 0; i < target->param_count; i++)
        emit_copy(in, call, relocate(in, &inner, target->formals[target->result_count + i]),
                  call->operands[CALL_ARGUMENTS].items[i]);
    copy_body(in, &inner, &target->body, false);
    for (uint32_t i = 0; i < target->result_count; i++)
        emit_copy(in, call, call->operands[CALL_RESULTS].items[i],
                  relocate(in, &inner, target->formals[i]));
}

static void emit_indirect_call(struct inliner *in, const struct insn *call)
{
    VEC(struct operand *) ends = {0};
    for (const struct ptx_function *target = NULL; (target = next_target(in, call, target));) {
        struct operand *test = emit(in, call, &in->differs, in->differs.slot_count);
        test[0] = (struct operand){.kind = OPERAND_REGISTER,
                                   .type = W_pred,
                                   .written = true,
                                   .index = in->register_types.count};
        test[2] = call->operands[CALL_CALLEE];
        test[3] = (struct operand){
            .kind = OPERAND_CONSTANT, .type = W_u64, .bits = function_pointer(target)};
        vec_push(&in->register_types, W_pred);
        struct operand *next = emit_jump(in, call, test[0].index, false);
        emit_direct_call(in, call, target);
        vec_push(&ends, emit_jump(in, call, NO_GUARD, false));
        next->index = in->insns.count;
    }
    emit(in, call, &in->trap, 0);
    vec_each (end, &ends)
        (*end)->index = in->insns.count;
    free(ends.items);
}

static void emit_call(struct inliner *in, const struct insn *call)
{
    struct operand *skip =
        call->guard ? emit_jump(in, call, call->guard, !call->guard_negated) : NULL;
    if (call->operands[CALL_CALLEE].kind == OPERAND_SYMBOL)
        emit_direct_call(in, call, next_target(in, call, NULL));
    else
        emit_indirect_call(in, call);
    if (skip)
        skip->index = in->insns.count;
}

static void copy_body(struct inliner *in, struct instance *instance, const struct body *body,
                      bool is_outermost)
{
    uint32_t *positions = xcalloc(body->insn_count + 1, sizeof *positions);
    for (uint32_t i = 0; i < body->insn_count && in->insns.count < MAX_STATEMENTS; i++) {
        struct insn insn = body->insns[i];
        positions[i] = in->insns.count;
        insn.guard += insn.guard ? instance->register_base : 0;
        insn.operands =
            relocate(
                in, instance,
                (struct operand){.kind = OPERAND_LIST, .index = insn.count, .items = insn.operands})
                .items;
        if (insn.opcode->op == OP_CALL) {
            emit_call(in, &insn);
        } else if (insn.opcode->op == OP_RET && !is_outermost) {
            struct operand *label = emit_jump(in, &insn, insn.guard, insn.guard_negated);
            label->index = body->insn_count;
            vec_push(&instance->labels, label);
        } else {
            vec_push(&in->insns, insn);
            each_operand (operand, &insn)
                if (operand->kind == OPERAND_LABEL)
                    vec_push(&instance->labels, (struct operand *)operand);
        }
    }
    positions[body->insn_count] = in->insns.count;
    vec_each (label, &instance->labels)
        (*label)->index = positions[(*label)->index];
    free(instance->labels.items);
    free(positions);
}

static bool has_calls(const struct body *body)
{
    for (uint32_t i = 0; i < body->insn_count; i++)
        if (body->insns[i].opcode->op == OP_CALL)
            return true;
    return false;
}

static struct body flatten(struct inliner *in, const struct body *body)
{
    in->insns.count = in->register_types.count = 0;
    struct instance instance = add_registers(in, body);
    copy_body(in, &instance, body, true);
    return (struct body){
        .insns = arena_copy(in->arena, in->insns.items, in->insns.count * sizeof(struct insn)),
        .insn_count = in->insns.count,
        .register_types = arena_copy(in->arena, in->register_types.items, in->register_types.count),
        .register_count = in->register_types.count,
    };
}

const char *program_build(struct program *program, const struct unit *unit, struct arena *arena)
{
    struct inliner *in = arena_new(arena, struct inliner, 1); /* its opcodes outlive this call */
    *in = (struct inliner){.unit = unit,
                           .arena = arena,
                           .callees = arena_new(arena, struct callee, unit->function_count)};
    for (size_t i = 0; i < unit->function_count; i++) {
        in->callees[i].function = unit->functions[i];
        *map_at(&in->callee_of, unit->functions[i]) = i + 1;
    }
    survey(in, in->callees, 0);
    const char *refusal = limit_exceeded(in);
    opcode_decode("setp.ne.u64", &in->differs, NULL);
    opcode_decode("bra", &in->jump, NULL);
    opcode_decode("trap", &in->trap, NULL);

    program->recurses = in->recurses;
    bool callees_exit = false;
    for (size_t i = 1; i < unit->function_count; i++)
        callees_exit |= in->callees[i].exits;
    program->routines = arena_new(arena, struct routine, unit->function_count);
    for (size_t i = 0; i < unit->function_count && !refusal; i++) {
        if (i && is_inlined(&in->callees[i]))
            continue;
        const struct ptx_function *function = unit->functions[i];
        struct routine *routine = &program->routines[program->routine_count++];
        *routine = (struct routine){
            .function = function,
            .may_exit = i && callees_exit,
            .body = has_calls(&function->body) ? flatten(in, &function->body) : function->body};
        *map_at(&program->routine_of, function) = (uintptr_t)routine;
    }
    free(in->callee_of.entries);
    free(in->insns.items);
    free(in->register_types.items);
    return refusal;
}
