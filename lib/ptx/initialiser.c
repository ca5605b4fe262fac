/* Initialisers (PTX ISA 5.4.4). Addresses in them wait for the layout of the data block. */
#include "ptx/parser.h"

#include <string.h>

static void store(struct parser *p, const struct symbol *variable, uint64_t offset, uint64_t bits)
{
    size_t size = type_bits(variable->type) / 8;
    if (offset + size > MAX_INITIALISED_BYTES)
        parser_fail(p, p->token.text, "initial data is over the limit of %d MiB",
                    MAX_INITIALISED_BYTES >> 20);
    if (p->scratch.size < offset + size)
        buffer_extend(&p->scratch, offset + size - p->scratch.size);
    memcpy(p->scratch.data + offset, &bits, size < sizeof bits ? size : sizeof bits);
}

static void parse_address(struct parser *p, struct symbol *variable, uint64_t offset,
                          unsigned shift)
{
    struct address_field *field = arena_new(p->arena, struct address_field, 1);
    *field = (struct address_field){.next = variable->fields,
                                    .at = p->token.text,
                                    .offset = offset,
                                    .size = type_bits(variable->type) / 8,
                                    .shift = shift};
    variable->fields = field;
    field->generic = parser_at_name(p, "generic") && lex(p->token.end).kind == '(';
    if (field->generic) {
        parser_take(p);
        parser_take(p);
    }
    const struct name *name = parser_identifier(p);
    struct symbol *symbol = field->symbol = name->plain.symbol;
    if (!symbol || (symbol->kind != SYMBOL_FUNCTION && !symbol_is_data(symbol)))
        parser_fail(p, field->at, "'%s' is not a function or a variable in .global or .const",
                    name->text);
    if (field->generic)
        parser_expect(p, ')');
    if (parser_accept(p, '+'))
        field->addend = parse_integer(p);
    store(p, variable, offset, 0);
}

static bool at_address(const struct parser *p)
{
    return p->token.kind == TOKEN_NAME && !parser_at_name(p, "WARP_SZ");
}

/* 0xff00(x) is the second byte of x: how compilers write an address in a packed structure. */
static void parse_masked(struct parser *p, struct symbol *variable, uint64_t offset)
{
    const char *at = p->token.text;
    uint64_t mask = parse_literal(p);
    unsigned shift = mask ? __builtin_ctzll(mask) : 0;
    if (mask >> shift != 0xff || shift % 8 || type_bits(variable->type) != 8)
        parser_fail(p, at, "a mask selects one byte, for a variable of bytes");
    parser_expect(p, '(');
    if (at_address(p))
        parse_address(p, variable, offset, shift);
    else
        store(p, variable, offset, parse_integer(p) >> shift);
    parser_expect(p, ')');
}

static void parse_scalar(struct parser *p, struct symbol *variable, uint64_t offset)
{
    const char *at = p->token.text;
    uint64_t bits;
    if (at_address(p)) {
        if (!type_is_integer(variable->type) || type_bits(variable->type) != 64)
            parser_fail(p, at, "an address needs a 64-bit integer variable");
        parse_address(p, variable, offset, 0);
    } else if (p->token.kind == TOKEN_INTEGER && *p->token.end == '(') {
        parse_masked(p, variable, offset);
    } else if (constant_convert(parse_constant(p), variable->type, &bits)) {
        store(p, variable, offset, bits);
    } else {
        parser_fail(p, at, "this constant cannot initialise a .%s",
                    word_infos[variable->type].spelling);
    }
}

/* Despite the manual, ptxas does not pad an inner list that is short: the next one follows it. */
static void parse_level(struct parser *p, struct symbol *variable, uint64_t *dimensions,
                        unsigned rank)
{
    if (!rank) {
        parse_scalar(p, variable, p->scratch.size);
        return;
    }
    if (rank > 1 && !dimensions[1])
        parser_fail(p, variable->at, "array '%s' has no size", variable->name);
    uint64_t count = 0;
    parser_expect(p, '{');
    if (p->token.kind != '}')
        do {
            if (count && count == dimensions[0])
                parser_fail(p, p->token.text, "too many elements for '%s'", variable->name);
            parse_level(p, variable, dimensions + 1, rank - 1);
            count++;
        } while (parser_accept(p, ','));
    parser_expect(p, '}');
    if (!dimensions[0])
        dimensions[0] = count;
}

void parse_initialiser(struct parser *p, struct symbol *variable, uint64_t *dimensions,
                       unsigned rank)
{
    if (variable->vector > 1)
        dimensions[rank++] = variable->vector;
    p->scratch.size = 0;
    parse_level(p, variable, dimensions, rank);
    variable->initial =
        (struct span){arena_copy(p->arena, p->scratch.data, p->scratch.size), p->scratch.size};
}
