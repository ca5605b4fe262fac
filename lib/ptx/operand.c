/* The syntax of operands (PTX ISA 6). A constant keeps its literal's type until it is checked. */
#include "ptx/parser.h"

#include <string.h>

struct operand finish_list(struct parser *p, size_t first)
{
    struct operand list = {.kind = OPERAND_LIST, .index = p->operands.count - first};
    list.items = arena_copy(p->arena, list.index ? p->operands.items + first : NULL,
                            list.index * sizeof list);
    p->operands.count = first;
    return list;
}

/* A vector register is a list of scalar ones. */
static struct operand spread(struct parser *p, struct operand scalar, unsigned length)
{
    if (length == 1)
        return scalar;
    size_t first = p->operands.count;
    for (unsigned i = 0; i < length; i++) {
        vec_push(&p->operands, scalar);
        if (scalar.kind == OPERAND_REGISTER)
            scalar.index++;
        else
            scalar.bits++;
    }
    return finish_list(p, first);
}

struct operand register_operand(struct parser *p, struct symbol *symbol, uint32_t number)
{
    uint32_t *index = &symbol->registers[number];
    if (!*index) {
        *index = p->register_types.count;
        for (unsigned i = 0; i < symbol->vector; i++)
            vec_push(&p->register_types, symbol->type);
    }
    return spread(p,
                  (struct operand){.kind = OPERAND_REGISTER, .type = symbol->type, .index = *index},
                  symbol->vector);
}

static bool read_selector(struct operand *operand, const char *text, size_t length)
{
    size_t digits = length - 1;
    if ((*text != 'b' && *text != 'h') || !digits || digits > 4 ||
        strspn(text + 1, "01234567") < digits)
        return false;
    operand->selector_size = *text == 'b' ? 8 : 16;
    for (size_t i = 1; i < length; i++)
        operand->bits = operand->bits << 4 | (text[i] - '0');
    operand->bits |= digits << SELECTOR_COUNT_SHIFT;
    return true;
}

static struct operand apply_suffix(struct parser *p, struct operand operand, const char *text,
                                   const char *end)
{
    static const char components[] = "xyzwrgba";
    const char *component = end - text == 1 ? strchr(components, *text) : NULL;
    if (operand.kind == OPERAND_LIST && component &&
        (uint32_t)(component - components) % 4 < operand.index)
        return operand.items[(component - components) % 4];
    if (operand.kind != OPERAND_REGISTER || !read_selector(&operand, text, end - text))
        parser_fail(p, text, "this operand has no part '.%.*s'", (int)(end - text), text);
    return operand;
}

static struct symbol *resolve(struct parser *p, const char *text, size_t length, uint32_t *number)
{
    struct symbol *symbol = names_resolve(p->names, text, length, number);
    /* Bodies are read after the whole module, but only see what was declared above them. */
    if (symbol && (symbol->kind == SYMBOL_SPECIAL || symbol->at < text))
        return symbol;
    if (*text == '%' && memmem(text, length, "cluster", 7))
        parser_fail(p, text, "cannot translate '%.*s': clusters are not supported", (int)length,
                    text);
    if (length == 19 && !memcmp(text, "%current_graph_exec", length))
        parser_fail(p, text, "cannot translate '%.*s': device-side launch is not supported",
                    (int)length, text);
    parser_fail(p, text, "'%.*s' is not declared", (int)length, text);
}

struct symbol *parse_symbol(struct parser *p, enum symbol_kind kind, const char *what)
{
    if (p->token.kind != TOKEN_NAME)
        parser_expected(p, what);
    struct symbol *symbol = resolve(p, p->token.text, p->token.end - p->token.text, &(uint32_t){0});
    if (symbol->kind != kind)
        parser_expected(p, what);
    parser_take(p);
    return symbol;
}

static bool names_a_value(const struct parser *p)
{
    return p->token.kind == TOKEN_NAME && (*p->token.text != 'W' || !parser_at_name(p, "WARP_SZ"));
}

struct operand address_in_register(struct parser *p, struct operand variable, const char *at)
{
    struct operand address = {
        .kind = OPERAND_REGISTER, .type = W_u64, .index = p->register_types.count};
    vec_push(&p->register_types, W_u64);
    parser_imply(p, "mov.u64", (struct operand[]){address, variable}, at);
    return address;
}

/* `array[register + constant]` becomes a register that holds the element's address. */
static struct operand parse_indexed(struct parser *p, struct operand array, uint64_t stride)
{
    const char *at = p->token.text;
    parser_descend(p);
    struct operand index = parse_operand(p);
    p->nesting--;
    struct operand address = address_in_register(p, array, at);
    struct operand scale = {.kind = OPERAND_CONSTANT, .type = W_u64, .bits = stride};
    parser_imply(p, type_bits(index.type) == 64 ? "mad.lo.s64" : "mad.wide.s32",
                 (struct operand[]){address, index, scale, address}, at);
    address.is_address = true;
    address.symbol = array.symbol;
    address.bits = parser_accept(p, '+') ? parse_integer(p) * stride : 0;
    return address;
}

static struct operand parse_symbol_address(struct parser *p, struct symbol *symbol)
{
    struct operand operand = {.kind = OPERAND_SYMBOL, .symbol = symbol};
    if (symbol->kind != SYMBOL_VARIABLE || !parser_accept(p, '['))
        return operand;
    uint64_t stride = symbol->vector * type_bits(symbol->type) / 8;
    if (names_a_value(p))
        operand = parse_indexed(p, operand, stride);
    else
        operand.bits = parse_integer(p) * stride;
    parser_expect(p, ']');
    return operand;
}

static struct operand parse_named(struct parser *p)
{
    struct token token = parser_take(p);
    const char *dot = memchr(token.text, '.', token.end - token.text);
    uint32_t number;
    struct symbol *symbol = resolve(p, token.text, (dot ? dot : token.end) - token.text, &number);
    struct operand operand;
    if (symbol->kind == SYMBOL_REGISTER)
        operand = register_operand(p, symbol, number);
    else if (symbol->kind == SYMBOL_SPECIAL)
        operand = spread(p,
                         (struct operand){.kind = OPERAND_SPECIAL,
                                          .type = symbol->type,
                                          .index = symbol->index,
                                          .bits = symbol->offset},
                         symbol->vector);
    else if (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_FUNCTION)
        operand = parse_symbol_address(p, symbol);
    else
        parser_fail(p, token.text, "label '%s' is not a value", symbol->name);
    return dot ? apply_suffix(p, operand, dot + 1, token.end) : operand;
}

static struct operand parse_scalar(struct parser *p)
{
    if (names_a_value(p)) {
        struct operand operand = parse_named(p);
        if (operand.kind == OPERAND_SYMBOL && parser_accept(p, '+'))
            operand.bits += parse_integer(p);
        return operand;
    }
    if (parser_accept(p, '_'))
        return (struct operand){.kind = OPERAND_ABSENT};
    if (p->token.kind == '!' || p->token.kind == '-') {
        struct token sign = parser_take(p);
        if (names_a_value(p)) {
            struct operand operand = parse_named(p);
            if (operand.kind != OPERAND_REGISTER || (operand.type == W_pred) != (sign.kind == '!'))
                parser_fail(p, sign.text, "'%c' cannot be applied to this operand", sign.kind);
            operand.negated = true;
            return operand;
        }
        p->token = sign;
    }
    struct constant constant = parse_constant(p);
    return (struct operand){.kind = OPERAND_CONSTANT, .type = constant.type, .bits = constant.bits};
}

static void push_braced(struct parser *p)
{
    do {
        const char *at = p->token.text;
        struct operand item = parse_scalar(p);
        if (item.kind == OPERAND_LIST)
            parser_fail(p, at, "vectors do not nest");
        vec_push(&p->operands, item);
    } while (parser_accept(p, ','));
    parser_expect(p, '}');
}

/* [texture, {x, y}] becomes one list: the object, then the coordinates. */
static struct operand parse_image_address(struct parser *p, struct operand image)
{
    size_t first = p->operands.count;
    vec_push(&p->operands, image);
    if (parser_accept(p, '{')) {
        push_braced(p);
    } else {
        struct operand coordinates = parse_scalar(p);
        for (uint32_t i = 0; i < operand_length(&coordinates); i++)
            vec_push(&p->operands, *operand_item(&coordinates, i));
    }
    return finish_list(p, first);
}

static struct operand parse_address(struct parser *p)
{
    const char *at = p->token.text;
    struct operand address = parse_scalar(p);
    bool is_register = address.kind == OPERAND_REGISTER && !address.selector_size &&
                       !address.negated && !address.is_address;
    if (!is_register && address.kind != OPERAND_SYMBOL && address.kind != OPERAND_CONSTANT)
        parser_fail(p, at, "expected an address");
    if (is_register && parser_accept(p, '+'))
        address.bits = parse_integer(p);
    else if (parser_accept(p, ','))
        address = parse_image_address(p, address);
    address.is_address = true;
    parser_expect(p, ']');
    parser_accept_word(p, W_unified);
    return address;
}

struct operand parse_operand(struct parser *p)
{
    if (parser_accept(p, '['))
        return parse_address(p);
    if (!parser_accept(p, '{'))
        return parse_scalar(p);
    size_t first = p->operands.count;
    push_braced(p);
    return finish_list(p, first);
}

void parse_label_use(struct parser *p, struct operand *operand)
{
    const char *at = p->token.text;
    struct name *name = parser_identifier(p);
    operand->kind = OPERAND_LABEL;
    vec_push(&p->label_uses, (struct label_use){operand, name, at});
}
