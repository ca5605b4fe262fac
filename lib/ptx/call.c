/* The call instruction (PTX ISA 9.7.12.5). */
#include "ptx/parser.h"

static struct operand parse_actuals(struct parser *p, bool written)
{
    size_t first = p->operands.count;
    parser_expect(p, '(');
    if (p->token.kind != ')')
        do {
            const char *at = p->token.text;
            struct operand actual = parse_operand(p);
            bool is_param = actual.kind == OPERAND_SYMBOL && actual.symbol->space == W_param &&
                            !actual.symbol->is_kernel_param && !actual.bits;
            bool is_value =
                actual.kind == OPERAND_REGISTER || (actual.kind == OPERAND_CONSTANT && !written);
            if ((!is_param && !is_value) || actual.is_address || actual.negated ||
                actual.selector_size)
                parser_fail(p, at, "expected a register, a constant or a .param variable");
            actual.written = written;
            vec_push(&p->operands, actual);
        } while (parser_accept(p, ','));
    parser_expect(p, ')');
    return finish_list(p, first);
}

static bool list_fits(const struct operand *list, struct symbol *const *formals, uint32_t count)
{
    if (list->index != count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const struct operand *actual = &list->items[i];
        uint64_t size =
            actual->kind == OPERAND_SYMBOL ? actual->symbol->size : type_bits(actual->type) / 8;
        if (actual->kind == OPERAND_CONSTANT ? formals[i]->size > 8 : size != formals[i]->size)
            return false;
    }
    return true;
}

bool ptx_call_fits(const struct insn *call, const struct ptx_function *callee)
{
    return !callee->is_kernel &&
           list_fits(&call->operands[CALL_RESULTS], callee->signature, callee->result_count) &&
           list_fits(&call->operands[CALL_ARGUMENTS], callee->signature + callee->result_count,
                     callee->param_count);
}

/* The prototype or first target that an indirect call names, or NULL for a table of pointers. */
static const struct ptx_function *parse_call_targets(struct parser *p)
{
    parser_expect(p, ',');
    const struct name *name = names_find(p->names, p->token.text, p->token.end - p->token.text);
    bool is_table = name && name->plain.symbol && name->plain.symbol->kind == SYMBOL_VARIABLE;
    return parse_symbol(p, is_table ? SYMBOL_VARIABLE : SYMBOL_CALL_TARGETS,
                        "a prototype or a list of targets")
        ->function;
}

/* Variable arguments stay in the caller's frame, and may be left out. */
static void pass_variadic(struct parser *p, const struct insn *call, uint32_t count)
{
    struct operand *list = &call->operands[CALL_ARGUMENTS];
    if (list->index == count && list->items[count - 1].kind == OPERAND_SYMBOL) {
        list->items[count - 1] = address_in_register(p, list->items[count - 1], call->at);
    } else if (list->index == count - 1) {
        size_t first = p->operands.count;
        for (uint32_t i = 0; i < list->index; i++)
            vec_push(&p->operands, list->items[i]);
        vec_push(&p->operands, (struct operand){.kind = OPERAND_CONSTANT, .type = W_u64});
        *list = finish_list(p, first);
    }
}

static void check_call(struct parser *p, const struct insn *call, const struct ptx_function *callee)
{
    if (callee->param_count &&
        callee->signature[callee->result_count + callee->param_count - 1]->is_variadic)
        pass_variadic(p, call, callee->param_count);
    if (!ptx_call_fits(call, callee))
        parser_fail(p, call->at, "the call does not match the callee's parameters");
    const struct operand *arguments = &call->operands[CALL_ARGUMENTS];
    for (uint32_t i = 0; i < arguments->index; i++) {
        const struct symbol *formal = callee->signature[callee->result_count + i];
        enum word type = formal->size == 8 && type_bits(formal->type) < 64 ? W_b64
                         : formal->size * 8 > type_bits(formal->type)      ? W_b32
                                                                           : formal->type;
        if (arguments->items[i].kind == OPERAND_CONSTANT)
            check_operand(p, call, &arguments->items[i], (struct slot){0, type}, call->at);
    }
}

void parse_call(struct parser *p, struct insn *insn)
{
    struct operand *operands = insn->operands = arena_new(p->arena, struct operand, CALL_OPERANDS);
    insn->count = CALL_OPERANDS;
    operands[CALL_RESULTS] = operands[CALL_ARGUMENTS] = finish_list(p, p->operands.count);
    if (p->token.kind == '(') {
        operands[CALL_RESULTS] = parse_actuals(p, true);
        parser_expect(p, ',');
    }
    const char *at = p->token.text;
    struct operand *callee = &operands[CALL_CALLEE];
    *callee = parse_operand(p);
    bool direct =
        callee->kind == OPERAND_SYMBOL && callee->symbol->kind == SYMBOL_FUNCTION && !callee->bits;
    if (callee->is_address || (!direct && callee->kind != OPERAND_REGISTER))
        parser_fail(p, at, "expected a function or a register");
    if (p->token.kind == ',' && lex(p->token.end).kind == '(') {
        parser_take(p);
        operands[CALL_ARGUMENTS] = parse_actuals(p, false);
    }
    if (!direct)
        check_operand(p, insn, callee, (struct slot){0, W_u64}, at);
    const struct ptx_function *prototype =
        direct ? callee->symbol->function : parse_call_targets(p);
    if (prototype)
        check_call(p, insn, prototype);
}
