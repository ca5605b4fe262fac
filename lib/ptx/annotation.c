/* Directives that do not change code: .pragma, and debugging information (PTX ISA 11.5). */
#include "ptx/parser.h"

static void expect_string(struct parser *p)
{
    if (!parser_accept(p, TOKEN_STRING))
        parser_expected(p, "a string");
}

static void skip_position(struct parser *p)
{
    for (int i = 0; i < 3; i++)
        parse_literal(p);
}

static void skip_loc(struct parser *p)
{
    skip_position(p);
    if (!parser_accept(p, ','))
        return;
    if (!parser_at_name(p, "function_name"))
        parser_expected(p, "'function_name'");
    parser_take(p);
    if (!parser_accept(p, TOKEN_DIRECTIVE))
        parser_identifier(p);
    if (parser_accept(p, '+'))
        parse_literal(p);
    parser_expect(p, ',');
    if (!parser_at_name(p, "inlined_at"))
        parser_expected(p, "'inlined_at'");
    parser_take(p);
    skip_position(p);
}

/* A number, or the address of a label, variable or section, plus a number or less another label. */
static void skip_datum(struct parser *p)
{
    bool is_section = p->token.kind == TOKEN_DIRECTIVE && !parser_word(p);
    if (p->token.kind != TOKEN_NAME && !is_section) {
        do {
            parser_accept(p, '-');
            parse_literal(p);
        } while (parser_accept(p, ','));
        return;
    }
    parser_take(p);
    if ((parser_accept(p, '+') || parser_accept(p, '-')) && !parser_accept(p, TOKEN_NAME))
        parse_literal(p);
}

static void skip_section(struct parser *p)
{
    if (!parser_accept(p, TOKEN_DIRECTIVE))
        parser_expected(p, "a section name");
    parser_expect(p, '{');
    while (!parser_accept(p, '}')) {
        if (parser_accept(p, TOKEN_NAME)) {
            parser_expect(p, ':');
            continue;
        }
        enum word type = parser_word(p);
        if (type < W_b8 || type > W_b64)
            parser_expected(p, "a label, data such as '.b8 1', or '}'");
        parser_take(p);
        skip_datum(p);
    }
}

bool parser_skip_annotation(struct parser *p)
{
    enum word word = parser_word(p);
    if (word < W_pragma || word > W_section)
        return false;
    if (p->function && (word == W_file || word == W_section))
        parser_fail(p, p->token.text, ".%s belongs outside functions", word_infos[word].spelling);
    parser_take(p);
    if (word == W_pragma) {
        do
            expect_string(p);
        while (parser_accept(p, ','));
        parser_expect(p, ';');
    } else if (word == W_file) {
        parse_literal(p);
        expect_string(p);
        parser_accept(p, TOKEN_STRING); /* clang may give the folder apart */
        while (parser_accept(p, ','))
            parse_literal(p);
    } else if (word == W_loc) {
        skip_loc(p);
    } else {
        skip_section(p);
    }
    return true;
}
