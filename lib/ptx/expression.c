/* Constant expressions (PTX ISA 4.5). */
#include "ptx/parser.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

static bool is_float(struct constant constant)
{
    return type_is_float(constant.type);
}

static struct constant from_double(double value)
{
    struct constant constant = {W_f64, 0};
    memcpy(&constant.bits, &value, sizeof value);
    return constant;
}

static double to_double(struct constant constant)
{
    union {
        uint64_t bits;
        double f64;
        float f32;
    } value = {constant.bits};
    return constant.type == W_f32 ? value.f32 : value.f64;
}

static struct constant truth(bool value)
{
    return (struct constant){W_s64, value};
}

static struct constant take_integer(struct parser *p)
{
    if (p->token.kind != TOKEN_INTEGER)
        parser_expected(p, "an integer");
    struct token token = parser_take(p);
    bool binary = token.text[0] == '0' && (token.text[1] | ' ') == 'b';
    if (token.text[0] == '0' && strspn(token.text, "01234567") != strspn(token.text, "0123456789"))
        parser_fail(p, token.text, "an integer that starts with 0 is octal");
    errno = 0;
    uint64_t value = binary ? strtoull(token.text + 2, NULL, 2) : strtoull(token.text, NULL, 0);
    if (errno)
        parser_fail(p, token.text, "this integer does not fit in 64 bits");
    return (struct constant){token.end[-1] == 'U' || value > INT64_MAX ? W_u64 : W_s64, value};
}

uint64_t parse_literal(struct parser *p)
{
    return take_integer(p).bits;
}

static struct constant take_decimal(struct parser *p)
{
    /* The program that embeds us may have chosen a decimal comma. */
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    double value = strtod_l(parser_take(p).text, NULL, plain);
    freelocale(plain);
    return from_double(value);
}

static struct constant take_hex_float(struct parser *p, enum word type)
{
    return (struct constant){type, strtoull(parser_take(p).text + 2, NULL, 16)};
}

static struct constant parse_unary(struct parser *p);

static struct constant parse_integer_unary(struct parser *p)
{
    const char *at = p->token.text;
    struct constant value = parse_unary(p);
    if (is_float(value))
        parser_fail(p, at, "expected an integer");
    return value;
}

static struct constant parse_parenthesised(struct parser *p)
{
    enum word cast = parser_word(p);
    if (cast == W_s64 || cast == W_u64) {
        parser_take(p);
        parser_expect(p, ')');
        return (struct constant){cast, parse_integer_unary(p).bits};
    }
    struct constant value = parse_constant(p);
    parser_expect(p, ')');
    return value;
}

static struct constant parse_prefixed(struct parser *p)
{
    if (parser_accept(p, '('))
        return parse_parenthesised(p);
    if (parser_accept(p, '+'))
        return parse_unary(p);
    if (parser_accept(p, '!'))
        return truth(!parse_integer_unary(p).bits);
    if (parser_accept(p, '~'))
        return (struct constant){W_u64, ~parse_integer_unary(p).bits};
    if (parser_accept(p, '-')) {
        struct constant value = parse_unary(p);
        value.bits =
            is_float(value) ? value.bits ^ 1ULL << (type_bits(value.type) - 1) : -value.bits;
        return value;
    }
    if (!parser_at_name(p, "WARP_SZ"))
        parser_expected(p, "a constant");
    parser_take(p);
    if (p->function)
        p->function->reads_warp_size = true;
    return (struct constant){W_s64, 32};
}

static struct constant parse_unary(struct parser *p)
{
    switch (p->token.kind) {
    case TOKEN_INTEGER: return take_integer(p);
    case TOKEN_DECIMAL: return take_decimal(p);
    case TOKEN_F32: return take_hex_float(p, W_f32);
    case TOKEN_F64: return take_hex_float(p, W_f64);
    }
    parser_descend(p);
    struct constant value = parse_prefixed(p);
    p->nesting--;
    return value;
}

static int precedence(int kind)
{
    switch (kind) {
    case '*':
    case '/':
    case '%': return 10;
    case '+':
    case '-': return 9;
    case TOKEN_SHL:
    case TOKEN_SHR: return 8;
    case '<':
    case '>':
    case TOKEN_LE:
    case TOKEN_GE: return 7;
    case TOKEN_EQ:
    case TOKEN_NE: return 6;
    case '&': return 5;
    case '^': return 4;
    case '|': return 3;
    case TOKEN_AND: return 2;
    case TOKEN_OR: return 1;
    }
    return 0;
}

static struct constant compare(int operation, bool less, bool equal, bool greater)
{
    switch (operation) {
    case '<': return truth(less);
    case '>': return truth(greater);
    case TOKEN_LE: return truth(less || equal);
    case TOKEN_GE: return truth(greater || equal);
    }
    return truth(equal == (operation == TOKEN_EQ));
}

static bool is_comparison(int operation)
{
    return precedence(operation) == precedence('<') ||
           precedence(operation) == precedence(TOKEN_EQ);
}

static struct constant apply_to_floats(struct parser *p, struct token operation, double a, double b)
{
    switch (operation.kind) {
    case '+': return from_double(a + b);
    case '-': return from_double(a - b);
    case '*': return from_double(a * b);
    case '/': return from_double(a / b);
    }
    if (!is_comparison(operation.kind))
        parser_fail(p, operation.text, "this operator takes integers");
    return compare(operation.kind, a < b, a == b, b < a);
}

static struct constant apply(struct parser *p, struct token operation, struct constant left,
                             struct constant right)
{
    if (is_float(left) != is_float(right))
        parser_fail(p, operation.text, "a constant expression cannot mix integers and floats");
    if (is_float(left))
        return apply_to_floats(p, operation, to_double(left), to_double(right));

    uint64_t a = left.bits, b = right.bits;
    bool is_signed = left.type == W_s64 && right.type == W_s64;
    enum word type = is_signed ? W_s64 : W_u64;
    if ((operation.kind == '/' || operation.kind == '%') && !b)
        parser_fail(p, operation.text, "division by zero in a constant expression");
    switch (operation.kind) {
    case '+': return (struct constant){type, a + b};
    case '-': return (struct constant){type, a - b};
    case '*': return (struct constant){type, a * b};
    case '/':
        return (struct constant){type, !is_signed        ? a / b
                                       : b == UINT64_MAX ? -a
                                                         : (uint64_t)((int64_t)a / (int64_t)b)};
    case '%': return (struct constant){W_s64, a % b};
    case '&': return (struct constant){W_u64, a & b};
    case '^': return (struct constant){W_u64, a ^ b};
    case '|': return (struct constant){W_u64, a | b};
    case TOKEN_SHL: return (struct constant){left.type, a << b % 64};
    case TOKEN_SHR:
        return (struct constant){left.type, left.type == W_s64 ? (uint64_t)((int64_t)a >> b % 64)
                                                               : a >> b % 64};
    case TOKEN_AND: return truth(a && b);
    case TOKEN_OR: return truth(a || b);
    }
    bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    return compare(operation.kind, less, a == b, !less && a != b);
}

static struct constant parse_binary(struct parser *p, int above)
{
    struct constant left = parse_unary(p);
    for (int level; (level = precedence(p->token.kind)) > above;) {
        struct token operation = parser_take(p);
        left = apply(p, operation, left, parse_binary(p, level));
    }
    return left;
}

struct constant parse_constant(struct parser *p)
{
    struct constant condition = parse_binary(p, 0);
    if (!parser_accept(p, '?'))
        return condition;
    parser_descend(p);
    struct constant yes = parse_constant(p);
    parser_expect(p, ':');
    struct constant no = parse_constant(p);
    p->nesting--;
    return condition.bits ? yes : no;
}

uint64_t parse_integer(struct parser *p)
{
    const char *at = p->token.text;
    struct constant value = parse_constant(p);
    if (is_float(value))
        parser_fail(p, at, "expected an integer");
    return value.bits;
}

bool constant_convert(struct constant constant, enum word type, uint64_t *bits)
{
    if (!is_float(constant)) {
        *bits = type == W_pred ? constant.bits != 0 : constant.bits;
        return type == W_pred || type_is_integer(type);
    }
    if (type == W_f32 && constant.type == W_f64) {
        union {
            float f32;
            uint32_t bits;
        } value = {(float)to_double(constant)};
        *bits = value.bits;
        return true;
    }
    *bits = type == W_f64 ? from_double(to_double(constant)).bits : constant.bits;
    return type == W_f64 || type == constant.type ||
           (word_infos[type].class == CLASS_BITS && type_bits(type) == type_bits(constant.type));
}
