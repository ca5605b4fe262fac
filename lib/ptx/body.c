/* Function bodies: scopes, labels and statements. */
#include "ptx/parser.h"

#include <string.h>

/* A label may be used before it is defined, so uses are settled when their scope closes. */
static void resolve_labels(struct parser *p, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < p->label_uses.count; i++) {
        struct label_use use = p->label_uses.items[i];
        struct binding binding = use.name->plain;
        if (binding.symbol && binding.depth == p->names->depth &&
            binding.symbol->kind == SYMBOL_LABEL)
            use.operand->index = binding.symbol->index;
        else
            p->label_uses.items[kept++] = use;
    }
    p->label_uses.count = kept;
}

static struct operand parse_branch_targets(struct parser *p)
{
    size_t first = p->label_uses.count;
    do {
        const char *at = p->token.text;
        struct name *name = parser_identifier(p);
        uint64_t count = parser_range(p);
        for (uint64_t i = 0; i < count || !i; i++) {
            struct label_use use = {NULL, count ? parser_numbered_name(p, name, i) : name, at};
            use.operand = arena_new(p->arena, struct operand, 1); /* in case of an error */
            vec_push(&p->label_uses, use);
        }
    } while (parser_accept(p, ','));
    struct operand list = {.kind = OPERAND_LIST, .index = p->label_uses.count - first};
    list.items = arena_new(p->arena, struct operand, list.index);
    for (uint32_t i = 0; i < list.index; i++) {
        list.items[i].kind = OPERAND_LABEL;
        p->label_uses.items[first + i].operand = &list.items[i];
    }
    return list;
}

static void parse_label(struct parser *p)
{
    const char *at = p->token.text;
    struct name *name = parser_identifier(p);
    parser_expect(p, ':');
    struct symbol *label = parser_new_symbol(p, SYMBOL_LABEL, name, at);
    label->index = p->insns.count;
    if (parser_accept_word(p, W_branchtargets)) {
        label->targets = parse_branch_targets(p);
        label->kind = SYMBOL_BRANCH_TARGETS;
    } else if (parser_accept_word(p, W_callprototype)) {
        label->function = parse_prototype(p);
        label->kind = SYMBOL_CALL_TARGETS;
    } else if (parser_accept_word(p, W_calltargets)) {
        do
            label->function = parse_symbol(p, SYMBOL_FUNCTION, "a function")->function;
        while (parser_accept(p, ','));
        label->kind = SYMBOL_CALL_TARGETS;
    }
    parser_declare(p, &name->plain, label);
    if (label->kind != SYMBOL_LABEL)
        parser_expect(p, ';');
}

static bool at_label(const struct parser *p)
{
    const char *after = p->token.end;
    return p->token.kind == TOKEN_NAME && !memchr(p->token.text, '.', after - p->token.text) &&
           lex(after).kind == ':';
}

static void parse_statements(struct parser *p);

static void parse_scope(struct parser *p)
{
    if (p->names->depth >= MAX_NESTING)
        parser_fail(p, p->token.text, "nesting is deeper than the limit of %d", MAX_NESTING);
    names_enter(p->names);
    parse_statements(p);
    names_leave(p->names);
}

static void parse_statement(struct parser *p)
{
    if (p->token.kind == '{')
        parse_scope(p);
    else if (at_label(p))
        parse_label(p);
    else if (p->token.kind != TOKEN_DIRECTIVE)
        parse_instruction(p);
    else if (parser_accept_word(p, W_target))
        parse_target(p);
    else if (!parser_skip_annotation(p))
        parse_variables(p, parser_accept_word(p, W_extern) ? LINKAGE_EXTERN : LINKAGE_INTERNAL);
}

/* After an error, goes on at the next statement, so that one run reports several. */
static void recover(struct parser *p)
{
    for (size_t depth = 0; p->token.kind != TOKEN_END;) {
        int kind = p->token.kind;
        if (kind == '}' && !depth && !strchr(",;]", *lex(p->token.end).text))
            return;
        depth += (kind == '{') - (kind == '}' && depth);
        parser_take(p);
        if (kind == ';' && !depth)
            return;
    }
}

static void parse_statements(struct parser *p)
{
    volatile size_t first_use = p->label_uses.count;
    jmp_buf here, *outer = p->on_error;
    parser_expect(p, '{');
    if (setjmp(here)) {
        recover(p);
        if (p->token.kind == TOKEN_END || p->diag->errors >= DIAG_MAX_ERRORS)
            longjmp(*outer, 1);
    }
    for (p->on_error = &here; !parser_accept(p, '}'); p->on_error = &here)
        parse_statement(p);
    p->on_error = outer;
    resolve_labels(p, first_use);
}

static void declare_formals(struct parser *p, struct ptx_function *function)
{
    uint32_t count = function->result_count + function->param_count;
    function->formals = arena_new(p->arena, struct operand, count);
    for (uint32_t i = 0; i < count; i++) {
        struct symbol *formal = function->signature[i];
        if (formal->vector > 1 && formal->kind == SYMBOL_REGISTER)
            parser_fail(p, formal->at, "vector registers as parameters are not supported");
        parser_declare(p, &names_intern(p->names, formal->name, strlen(formal->name))->plain,
                       formal);
        function->formals[i] = (struct operand){.kind = OPERAND_SYMBOL, .symbol = formal};
        if (formal->kind == SYMBOL_REGISTER) {
            formal->registers = arena_new(&p->numbering, uint32_t, 1);
            function->formals[i] = register_operand(p, formal, 0);
            if (formal->is_variadic)
                p->variadic_register = function->formals[i].index;
        }
    }
}

static void read_body(struct parser *p, struct ptx_function *function)
{
    jmp_buf on_error;
    p->on_error = &on_error;
    if (setjmp(on_error))
        return;
    while (p->register_types.count < FIRST_REGISTER)
        vec_push(&p->register_types, W_pred);
    names_enter(p->names);
    declare_formals(p, function);
    parse_statements(p);
    if (p->label_uses.count && !p->diag->errors)
        parser_fail(p, p->label_uses.items[0].at, "label '%s' is not defined",
                    p->label_uses.items[0].name->text);

    struct insn end = {.opcode = parser_opcode(p, names_intern(p->names, "ret", 3), function->text),
                       .at = function->text};
    vec_push(&p->insns, end);
    function->body = (struct body){
        .insns = arena_copy(p->arena, p->insns.items, p->insns.count * sizeof end),
        .insn_count = p->insns.count,
        .register_types = arena_copy(p->arena, p->register_types.items, p->register_types.count),
        .register_count = p->register_types.count,
    };
}

bool parse_body(struct ptx_module *module, struct ptx_function *function, struct diag *diag)
{
    if (function->state == BODY_UNREAD) {
        struct diag own = {0};
        struct parser p;
        parser_start(&p, module, function->file, function->text, &own);
        p.function = function;
        read_body(&p, function);
        parser_finish(&p);
        function->state = own.errors ? BODY_INVALID : BODY_VALID;
        if (own.errors)
            function->errors = arena_string(&module->arena, (char *)own.text.data, own.text.size);
        buffer_free(&own.text);
    }
    if (function->state == BODY_INVALID && diag->errors++ < DIAG_MAX_ERRORS)
        buffer_printf(&diag->text, "%s", function->errors);
    return function->state == BODY_VALID;
}
