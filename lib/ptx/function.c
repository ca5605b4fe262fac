/* The heads of kernels and functions (PTX ISA 11.2, 11.4). Bodies are only skimmed here. */
#include "ptx/parser.h"

#include <string.h>

static uint32_t parse_parameters(struct parser *p)
{
    size_t before = p->signature.count;
    if (parser_accept(p, '(') && !parser_accept(p, ')')) {
        do {
            struct symbol *parameter = parse_parameter(p);
            vec_push(&p->signature, parameter);
            if (parameter->is_variadic && p->token.kind == ',')
                parser_fail(p, parameter->at, "only the last parameter may lack a size");
        } while (parser_accept(p, ','));
        parser_expect(p, ')');
    }
    return p->signature.count - before;
}

static void finish_signature(struct parser *p, struct ptx_function *function)
{
    function->param_count = parse_parameters(p);
    function->signature =
        arena_copy(p->arena, p->signature.items, p->signature.count * sizeof(struct symbol *));
}

/* These describe NVIDIA's calling convention. */
static void skip_conventions(struct parser *p)
{
    for (enum word word; (word = parser_word(p)) >= W_noreturn && word <= W_abi_preserve_control;) {
        parser_take(p);
        if (word != W_noreturn)
            parse_literal(p);
    }
}

struct ptx_function *parse_prototype(struct parser *p)
{
    struct ptx_function *prototype = arena_new(p->arena, struct ptx_function, 1);
    p->signature.count = 0;
    prototype->result_count = parse_parameters(p);
    parser_expect(p, '_');
    finish_signature(p, prototype);
    skip_conventions(p);
    return prototype;
}

static void place_kernel_params(struct parser *p, struct ptx_function *kernel)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i < kernel->param_count; i++) {
        struct symbol *param = kernel->signature[i];
        if (param->space != W_param)
            parser_fail(p, param->at, "a kernel's parameters are in .param, and have a size");
        param->is_kernel_param = true;
        param->offset = align_up(offset, param->alignment);
        offset = param->offset + param->size;
        if (offset > MAX_KERNEL_PARAM_BYTES)
            parser_fail(p, param->at, "the parameters are over the limit of %d bytes",
                        MAX_KERNEL_PARAM_BYTES);
    }
}

/* Returns the number of threads, up to what a block can have. */
static uint32_t parse_block_shape(struct parser *p, uint32_t shape[3])
{
    uint64_t threads = 1;
    for (int i = 0; i < 3; i++) {
        const char *at = p->token.text;
        uint64_t extent = !i || parser_accept(p, ',') ? parse_literal(p) : 1;
        if (!extent || extent > UINT32_MAX)
            parser_fail(p, at, "a block's extent must be a positive 32-bit number");
        shape[i] = extent;
        threads = threads * extent < 1024 ? threads * extent : 1024;
    }
    return threads;
}

static void parse_tuning(struct parser *p, struct ptx_function *function)
{
    function->max_threads = 1024;
    while (p->token.kind == TOKEN_DIRECTIVE) {
        enum word word = parser_word(p);
        if (word == W_pragma) {
            parser_skip_annotation(p);
            continue;
        }
        struct token directive = p->token;
        if (memmem(directive.text, directive.end - directive.text, "cluster", 7))
            parser_fail(p, directive.text, "cannot translate '%s': clusters are not supported",
                        function->symbol->name);
        if (word < W_maxntid || word > W_maxnreg)
            return;
        parser_take(p);
        function->is_tuned = true;
        if (word == W_reqntid)
            function->max_threads = parse_block_shape(p, function->required_block);
        else if (word == W_maxntid)
            function->max_threads = parse_block_shape(p, (uint32_t[3]){0});
        else /* advice about NVIDIA's register file */
            parse_literal(p);
    }
}

static bool same_signature(const struct ptx_function *a, const struct ptx_function *b)
{
    if (a->is_kernel != b->is_kernel || a->result_count != b->result_count ||
        a->param_count != b->param_count)
        return false;
    for (uint32_t i = 0; i < a->result_count + a->param_count; i++)
        if (a->signature[i]->size != b->signature[i]->size)
            return false;
    return true;
}

/* The module keeps one record of a function, which its definition completes. */
static void declare_function(struct parser *p, struct name *name, struct ptx_function *function)
{
    struct symbol *earlier = name->plain.symbol, *symbol = function->symbol;
    if (!earlier || earlier->kind != SYMBOL_FUNCTION ||
        (earlier->function->text && function->text)) {
        parser_declare(p, &name->plain, symbol);
        function->number = p->module->functions.count;
        vec_push(&p->module->symbols, symbol);
        vec_push(&p->module->functions, function);
        return;
    }
    if (!same_signature(earlier->function, function))
        parser_fail(p, symbol->at, "'%s' was declared with other parameters", symbol->name);
    if (function->text) {
        function->symbol = earlier;
        function->number = earlier->function->number;
        *earlier->function = *function;
        earlier->linkage = symbol->linkage;
    }
}

/* Whether the word starts a statement in the text, rather than modifying an instruction. */
static bool declares(const char *text, const char *end, const char *space)
{
    for (size_t length = strlen(space); (text = memmem(text, end - text, space, length));
         text += length)
        if (strchr(" \t\r\n;{}/", text[-1]))
            return true;
    return false;
}

/* Most bodies declare nothing, and this test for `.g` or `.c` after no letter is vectorised. */
static bool may_declare(const char *text, const char *end)
{
    uint8_t found = 0;
    for (const char *c = text + 1; c < end - 1; c++)
        found |= (c[0] == '.') & ((c[1] == 'g') | (c[1] == 'c')) & ((c[-1] < 'a') | (c[-1] > 'z'));
    return found;
}

void parse_function(struct parser *p, enum linkage linkage)
{
    struct ptx_function *function = arena_new(p->arena, struct ptx_function, 1);
    function->file = p->file;
    function->is_kernel = parser_word(p) == W_entry;
    parser_take(p);
    if (!function->is_kernel && parser_accept_word(p, W_attribute))
        parse_attribute(p);
    p->signature.count = 0;
    if (!function->is_kernel)
        function->result_count = parse_parameters(p);

    const char *at = p->token.text;
    struct name *name = parser_identifier(p);
    function->symbol = parser_new_symbol(p, SYMBOL_FUNCTION, name, at);
    function->symbol->function = function;
    function->symbol->linkage = linkage;
    finish_signature(p, function);
    if (function->is_kernel) {
        place_kernel_params(p, function);
        parse_tuning(p, function);
    } else {
        skip_conventions(p);
    }

    if (p->token.kind == '{') {
        if (linkage == LINKAGE_EXTERN)
            parser_fail(p, at, "'%s' is .extern, so it cannot have a body", name->text);
        function->text = p->token.text;
        const char *end = lex_skip_block(function->text);
        if (!end)
            parser_fail(p, function->text, "the body of '%s' is never closed", name->text);
        function->defines_data =
            may_declare(function->text, end) &&
            (declares(function->text, end, ".global") || declares(function->text, end, ".const"));
        p->token = lex(end);
    } else if (!parser_accept(p, ';') &&
               (function->is_kernel || p->token.kind != TOKEN_DIRECTIVE)) {
        parser_expected(p, "'{' or ';'");
    }
    declare_function(p, name, function);
}
