#include "sim/gpu/statement.h"

#include "sim/gpu/numeric.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool is_one_of(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) ? NULL : text + length;
}

const char *parse_comparison(const char *text, uint32_t *outcomes)
{
    /* In the order of the hardware's opcodes, whose low bits are the outcomes. */
    static const char *const names[] = {"f_",
                                        "lt_",
                                        "eq_",
                                        "le_",
                                        "gt_",
                                        "lg_",
                                        "ge_",
                                        "o_",
                                        "u_",
                                        "nge_",
                                        "nlg_",
                                        "ngt_",
                                        "nle_",
                                        "neq_",
                                        "nlt_",
                                        "tru_",
                                        [16 + 5] = "ne_",
                                        [16 + 15] = "t_"};
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        if (names[i] && after_prefix(text, names[i])) {
            *outcomes = i % 16;
            return text + strlen(names[i]);
        }
    return NULL;
}

struct operand scalar_operand(unsigned reg, unsigned count)
{
    return (struct operand){.kind = SCALAR, .reg = reg, .count = count};
}

struct operand constant_operand(uint64_t value)
{
    return (struct operand){.kind = CONSTANT, .value = value};
}

static uint64_t real_bits(double value, enum type type)
{
    switch (type) {
    case F16:
    case F16X2: return f16_bits(value);
    case BF16X2: return f32_bits(value) >> 16;
    default: return type >= U64 ? f64_bits(value) : f32_bits(value);
    }
}

struct operand operand_typed(struct operand operand, enum type type)
{
    if (operand.kind == SCALAR && operand.reg == REG_SINK)
        operand.kind = CONSTANT;
    operand.type = type;
    if (operand.kind != CONSTANT)
        return operand;
    /* LLVM prints 1/(2 pi) one bit above the value that the hardware has. */
    if (operand.notation == REAL && operand.value >> 8 == 0x3fc45f306dc9c8)
        operand.value = 0x3fc45f306dc9c882;
    if (operand.notation == REAL)
        operand.value = real_bits(as_f64(operand.value), type);
    else if (operand.notation == LITERAL && type == F64 && operand.value <= UINT32_MAX)
        operand.value <<= 32;
    else if (operand.notation == LITERAL && type == I64)
        operand.value = sign_extend(operand.value, 32);
    if (type != MASK && type < U64)
        operand.value &= UINT32_MAX;
    operand.notation = AS_BITS;
    return operand;
}

static bool parse_named(const char *text, struct operand *operand)
{
    static const struct {
        const char *name;
        struct operand operand;
    } named[] = {
#define REGISTER(name, number, size)                         \
    {                                                        \
        name,                                                \
        {                                                    \
            .kind = SCALAR, .reg = (number), .count = (size) \
        }                                                    \
    }
#define PAIR(name, number)                                      \
    REGISTER(name, number, 2), REGISTER(name "_lo", number, 1), \
        REGISTER(name "_hi", (number) + 1, 1)
        PAIR("vcc", REG_VCC),
        PAIR("exec", REG_EXEC),
        PAIR("flat_scratch", REG_FLAT_SCRATCH),
        PAIR("xnack_mask", REG_XNACK_MASK),
        REGISTER("m0", REG_M0, 1),
        REGISTER("null", REG_SINK, 2),
        REGISTER("src_scc", REG_SCC, 1),
        {"off", {.kind = ABSENT}},
        {"src_shared_base", {.kind = CONSTANT, .value = GPU_SHARED_APERTURE}},
        {"src_shared_limit", {.kind = CONSTANT, .value = GPU_SHARED_APERTURE + UINT32_MAX}},
        {"src_private_base", {.kind = CONSTANT, .value = GPU_PRIVATE_APERTURE}},
        {"src_private_limit", {.kind = CONSTANT, .value = GPU_PRIVATE_APERTURE + UINT32_MAX}},
    };
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (!strcmp(text, named[i].name)) {
            *operand = named[i].operand;
            return true;
        }
    return false;
}

/* v7, v7.h, s[4:5], a[0:15] or ttmp9 */
static bool parse_numbered(const char *text, struct operand *operand)
{
    const char *trap = after_prefix(text, "ttmp"), *number = trap ? trap : text + 1;
    if (!(trap || strchr("sva", *text)) || !(isdigit(*number) || *number == '['))
        return false;
    char *end;
    long first = strtol(number + (*number == '['), &end, 10), last = first;
    if (*end == ':')
        last = strtol(end + 1, &end, 10);
    operand->kind = trap || *text == 's' ? SCALAR : VECTOR;
    operand->reg = first + (trap ? REG_TTMP : *text == 'a' ? REG_AGPR : 0);
    operand->count = last - first + 1;
    if (*end == '.') {
        operand->bits = 16;
        operand->shift = end[1] == 'h' ? 16 : 0;
    }
    return !*end || is_one_of(end, "] .l .h");
}

static bool parse_number(const char *text, struct operand *operand)
{
    if (!isdigit(text[*text == '-']))
        return false;
    *operand = constant_operand(strtoull(text, NULL, 0));
    const char *point = strchr(text, '.');
    if (point) {
        /* Not strtod, which follows the program's locale. */
        const char *digits = point + 1;
        double value =
            labs(strtol(text, NULL, 10)) + strtoll(digits, NULL, 10) / pow(10, strlen(digits));
        operand->value = f64_bits(*text == '-' ? -value : value);
        operand->notation = REAL;
    } else if (after_prefix(text, "0x")) {
        operand->notation = LITERAL;
    }
    return true;
}

/* Removes `opening` and the character that closes it. */
static bool unwrap(char **text, const char *opening)
{
    if (!after_prefix(*text, opening))
        return false;
    *text += strlen(opening);
    (*text)[strlen(*text) - 1] = '\0';
    return true;
}

static bool parse_operand(char *text, struct operand *operand)
{
    bool negate = unwrap(&text, "neg(");
    if (*text == '-' && !isdigit(text[1])) {
        negate = true;
        text++;
    }
    bool absolute = unwrap(&text, "|"), extend = unwrap(&text, "sext(");
    unwrap(&text, "lit(");
    *operand = (struct operand){0};
    if (!parse_numbered(text, operand) && !parse_number(text, operand) &&
        !parse_named(text, operand))
        return false;
    operand->negate = negate;
    operand->absolute = absolute;
    operand->fill = extend ? FILL_SIGN : FILL_ZERO;
    return true;
}

/* Cuts off the next word; spaces and commas inside brackets belong to it. */
static char *next_word(char **text)
{
    char *word = *text + strspn(*text, " \t,"), *end = word;
    for (int depth = 0; *end && (depth || !strchr(" ,", *end)); end++)
        depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
    *text = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

/* Drops the parts of a mnemonic that name an encoding, or that only some generations write. */
static void set_name(struct statement *statement, char *mnemonic)
{
    char *name = statement->name, *rest;
    for (char *part = strtok_r(mnemonic, "_", &rest); part; part = strtok_r(NULL, "_", &rest)) {
        if (is_one_of(part, "e32 e64 dpp sdwa dual nc num"))
            continue;
        if (name != statement->name)
            *name++ = '_';
        name = stpcpy(name, part);
    }
}

bool statement_parse(struct statement *statement, char *text)
{
    statement->operand_count = statement->modifier_count = 0;
    memset(statement->operands, 0, sizeof statement->operands);
    /* LLVM marks what it cannot encode with a comment. */
    char *mnemonic = strstr(text, "/*") ? NULL : next_word(&text);
    if (!mnemonic || strlen(mnemonic) >= MAX_NAME)
        return false;
    set_name(statement, mnemonic);
    if (is_one_of(statement->name, "s_delay_alu s_waitcnt_depctr s_wait_alu s_version"))
        return true; /* hints, with a syntax of their own */
    for (char *word; (word = next_word(&text));) {
        struct operand operand;
        if (statement->operand_count == MAX_OPERANDS || statement->modifier_count == MAX_MODIFIERS)
            return false;
        if (parse_operand(word, &operand)) {
            statement->operands[statement->operand_count++] = operand;
            continue;
        }
        char *value = word + strcspn(word, ":(");
        if (*value)
            *value++ = '\0';
        statement->modifiers[statement->modifier_count++] = (struct modifier){word, value, false};
    }
    return true;
}

bool statement_understood(const struct statement *statement)
{
    /* Cache policies, as there are no caches, and fields that are read from the encoding. */
    static const char ignored[] =
        "glc slc dlc scc sc0 sc1 nt nv th scope expcnt hwreg sendmsg gpr_idx";
    for (unsigned i = 0; i < statement->modifier_count; i++)
        if (!statement->modifiers[i].understood &&
            !is_one_of(statement->modifiers[i].name, ignored))
            return false;
    return true;
}

const char *modifier_text(struct statement *statement, const char *name)
{
    for (unsigned i = 0; i < statement->modifier_count; i++)
        if (!strcmp(statement->modifiers[i].name, name)) {
            statement->modifiers[i].understood = true;
            return statement->modifiers[i].value;
        }
    return NULL;
}

long modifier_number(struct statement *statement, const char *name, long absent)
{
    const char *text = modifier_text(statement, name);
    return text ? strtol(text, NULL, 0) : absent;
}

unsigned modifier_bits(struct statement *statement, const char *name, unsigned absent)
{
    const char *text = modifier_text(statement, name);
    for (unsigned bit = 1; text && *text; text++)
        if (isdigit(*text)) {
            absent = *text == '0' ? absent & ~bit : absent | bit;
            bit <<= 1;
        }
    return absent;
}
