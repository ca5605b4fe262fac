#include "ptx/parser.h"

#include <string.h>

void ptx_verror(const struct ptx_module *module, struct diag *diag, const char *at,
                const struct ptx_function *within, const char *format, va_list args)
{
    struct source_file *file = module->files;
    while ((uintptr_t)at - (uintptr_t)file->source.text > file->source.size)
        file++;
    struct buffer message = {0};
    buffer_vprintf(&message, format, args);
    if (within)
        buffer_printf(&message, " (in %s '%s')", within->is_kernel ? "kernel" : "function",
                      within->symbol->name);
    diag_error_at(diag, &file->source, at - file->source.text, "%s", (char *)message.data);
    buffer_free(&message);
}

void ptx_error(const struct ptx_module *module, struct diag *diag, const char *at,
               const struct ptx_function *within, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ptx_verror(module, diag, at, within, format, args);
    va_end(args);
}

void parser_start(struct parser *p, struct ptx_module *module, struct source_file *file,
                  const char *text, struct diag *diag)
{
    *p = (struct parser){.module = module,
                         .file = file,
                         .names = file->names,
                         .arena = &module->arena,
                         .diag = diag,
                         .sm = file->sm,
                         .token = lex(text)};
}

void parser_finish(struct parser *p)
{
    while (p->names->depth)
        names_leave(p->names);
    buffer_free(&p->scratch);
    arena_free(&p->numbering);
    free(p->operands.items);
    free(p->signature.items);
    free(p->insns.items);
    free(p->register_types.items);
    free(p->label_uses.items);
}

void parser_fail(struct parser *p, const char *at, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ptx_verror(p->module, p->diag, at, p->function, format, args);
    va_end(args);
    p->nesting = 0;
    longjmp(*p->on_error, 1);
}

void parser_expected(struct parser *p, const char *what)
{
    const char *at = p->token.text;
    if (p->token.kind == TOKEN_END && at < p->file->source.text + p->file->source.size)
        parser_fail(p, at, "expected %s, found a NUL byte", what);
    if (p->token.kind == TOKEN_END)
        parser_fail(p, at, "expected %s, found the end of the file", what);
    if (p->token.kind == TOKEN_INVALID && *at == '/')
        parser_fail(p, at, "this comment is never closed");
    if (p->token.kind == TOKEN_INVALID && (*at < ' ' || *at > '~'))
        parser_fail(p, at, "expected %s, found the byte 0x%02x", what, (unsigned char)*at);
    size_t length = p->token.end - at;
    parser_fail(p, at, "expected %s, found '%.*s'", what, length > 80 ? 80 : (int)length, at);
}

void parser_expect(struct parser *p, int mark)
{
    if (!parser_accept(p, mark))
        parser_expected(p, (char[]){'\'', (char)mark, '\'', 0});
}

void parser_descend(struct parser *p)
{
    if (++p->nesting > MAX_NESTING)
        parser_fail(p, p->token.text, "nesting is deeper than the limit of %d", MAX_NESTING);
}

enum word parser_word(struct parser *p)
{
    if (p->token.kind != TOKEN_DIRECTIVE)
        return W_NONE;
    const struct name *name = names_find(p->names, p->token.text, p->token.end - p->token.text);
    return name ? name->word : W_NONE;
}

bool parser_accept_word(struct parser *p, enum word word)
{
    return parser_word(p) == word && parser_accept(p, TOKEN_DIRECTIVE);
}

bool parser_at_name(const struct parser *p, const char *text)
{
    size_t length = p->token.end - p->token.text;
    return length == strlen(text) && !memcmp(p->token.text, text, length);
}

struct name *parser_identifier(struct parser *p)
{
    size_t length = p->token.end - p->token.text;
    if (p->token.kind != TOKEN_NAME || memchr(p->token.text, '.', length))
        parser_expected(p, "a name");
    return names_intern(p->names, parser_take(p).text, length);
}

struct name *parser_numbered_name(struct parser *p, const struct name *prefix, uint64_t number)
{
    p->scratch.size = 0;
    buffer_printf(&p->scratch, "%s%u", prefix->text, (unsigned)number);
    return names_intern(p->names, (char *)p->scratch.data, p->scratch.size);
}

uint64_t parser_range(struct parser *p)
{
    if (!parser_accept(p, '<'))
        return 0;
    const char *at = p->token.text;
    uint64_t count = parse_literal(p);
    if (!count || count > MAX_NUMBERED_NAMES)
        parser_fail(p, at, "expected from 1 to the limit of %d names", MAX_NUMBERED_NAMES);
    parser_expect(p, '>');
    return count;
}

struct symbol *parser_new_symbol(struct parser *p, enum symbol_kind kind, const struct name *name,
                                 const char *at)
{
    struct symbol *symbol = arena_new(p->arena, struct symbol, 1);
    symbol->kind = kind;
    symbol->name = name ? name->text : "_";
    symbol->at = at;
    symbol->definition = symbol;
    return symbol;
}

void parser_declare(struct parser *p, struct binding *binding, struct symbol *symbol)
{
    if (binding->symbol && binding->depth == p->names->depth)
        parser_fail(p, symbol->at, "'%s' is already defined", symbol->name);
    names_bind(p->names, binding, symbol);
}
