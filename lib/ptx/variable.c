/* Declarations of registers, variables and parameters (PTX ISA 5.4). */
#include "ptx/parser.h"

static uint32_t parse_alignment(struct parser *p)
{
    const char *at = p->token.text;
    uint64_t alignment = parse_literal(p);
    if (!alignment || alignment & (alignment - 1))
        parser_fail(p, at, "alignment %llu is not a power of two", (unsigned long long)alignment);
    if (alignment > MAX_ALIGNMENT)
        parser_fail(p, at, "alignment is over the limit of %d", MAX_ALIGNMENT);
    return alignment;
}

bool parse_attribute(struct parser *p)
{
    parser_expect(p, '(');
    bool managed = parser_accept_word(p, W_managed);
    if (!managed) { /* an identity across GPUs, which matters only to NVIDIA's loader */
        if (!parser_accept_word(p, W_unified))
            parser_expected(p, "'.managed' or '.unified'");
        parser_expect(p, '(');
        parse_literal(p);
        parser_expect(p, ',');
        parse_literal(p);
        parser_expect(p, ')');
    }
    parser_expect(p, ')');
    return managed;
}

static void parse_type(struct parser *p, struct symbol *shape)
{
    const char *at = p->token.text;
    if (parser_at_name(p, ".texref") || parser_at_name(p, ".surfref") ||
        parser_at_name(p, ".samplerref"))
        parser_fail(p, at, "texture and surface references are not supported; use texture objects");
    shape->type = parser_word(p);
    if (!shape->type || shape->type > W_f16x2)
        parser_expected(p, "a type");
    parser_take(p);
    if (shape->type == W_pred && (shape->space != W_reg || shape->vector > 1))
        parser_fail(p, at, "a predicate must be a scalar register");
    shape->size = shape->vector * type_bits(shape->type) / 8;
    if (shape->size > 16)
        parser_fail(p, at, "a vector cannot be larger than 128 bits");
}

/* All that comes before the name. */
static struct symbol parse_shape(struct parser *p)
{
    struct symbol shape = {.space = parser_word(p), .vector = 1};
    if (shape.space < W_reg || shape.space > W_param)
        parser_expected(p, "a state space");
    parser_take(p);
    shape.kind = shape.space == W_reg ? SYMBOL_REGISTER : SYMBOL_VARIABLE;
    for (;;) {
        if (parser_accept_word(p, W_align))
            shape.alignment = parse_alignment(p);
        else if (parser_accept_word(p, W_attribute))
            shape.managed |= parse_attribute(p);
        else
            break;
    }
    shape.vector = parser_accept_word(p, W_v2) ? 2 : parser_accept_word(p, W_v4) ? 4 : 1;
    parse_type(p, &shape);
    if (shape.alignment < shape.size)
        shape.alignment = shape.size;
    return shape;
}

static struct symbol *instantiate(struct parser *p, const struct symbol *shape,
                                  const struct name *name, const char *at)
{
    struct symbol *symbol = arena_copy(p->arena, shape, sizeof *shape);
    symbol->name = name ? name->text : "_";
    symbol->at = at;
    symbol->definition = symbol;
    return symbol;
}

static unsigned parse_dimensions(struct parser *p, const struct symbol *variable,
                                 uint64_t *dimensions)
{
    unsigned rank = 0;
    for (; parser_accept(p, '['); rank++) {
        if (variable->kind == SYMBOL_REGISTER)
            parser_fail(p, variable->at, "registers cannot form an array");
        if (rank == MAX_DIMENSIONS)
            parser_fail(p, variable->at, "an array has at most %d dimensions", MAX_DIMENSIONS);
        dimensions[rank] = !rank && p->token.kind == ']' ? 0 : parse_integer(p);
        parser_expect(p, ']');
    }
    return rank;
}

static uint64_t array_size(struct parser *p, const struct symbol *variable,
                           const uint64_t *dimensions, unsigned rank)
{
    uint64_t size = variable->size;
    for (unsigned i = 0; i < rank; i++)
        if (__builtin_mul_overflow(size, dimensions[i], &size) || size > MAX_VARIABLE_BYTES)
            parser_fail(p, variable->at, "'%s' is larger than the limit of 64 GiB", variable->name);
    return size;
}

struct symbol *parse_parameter(struct parser *p)
{
    const char *at = p->token.text;
    struct symbol shape = parse_shape(p);
    if (shape.space != W_param && shape.space != W_reg)
        parser_fail(p, at, "a parameter is in .param or .reg");
    if (parser_accept_word(p, W_ptr)) { /* describes what it points to */
        enum word space = parser_word(p);
        if (space >= W_global && space <= W_const)
            parser_take(p);
    }
    if (parser_accept_word(p, W_align))
        parse_alignment(p);
    at = p->token.text;
    struct symbol *parameter =
        instantiate(p, &shape, parser_accept(p, '_') ? NULL : parser_identifier(p), at);
    uint64_t dimensions[MAX_DIMENSIONS];
    parameter->size =
        array_size(p, parameter, dimensions, parse_dimensions(p, parameter, dimensions));
    if (parameter->size > MAX_KERNEL_PARAM_BYTES)
        parser_fail(p, at, "'%s' is larger than the limit of %d bytes", parameter->name,
                    MAX_KERNEL_PARAM_BYTES);
    if (!parameter->size && parameter->type != W_pred)
        *parameter = (struct symbol){.kind = SYMBOL_REGISTER,
                                     .name = parameter->name,
                                     .at = at,
                                     .definition = parameter,
                                     .space = W_reg,
                                     .type = W_b64,
                                     .vector = 1,
                                     .size = 8,
                                     .is_variadic = true};
    return parameter;
}

static void declare_registers(struct parser *p, struct name *name, struct symbol *symbol)
{
    if (!p->function)
        parser_fail(p, symbol->at, "registers must be declared inside a function");
    bool is_range = parser_accept(p, '<');
    uint64_t count = is_range ? parse_literal(p) : 1;
    if (is_range)
        parser_expect(p, '>');
    if (count > MAX_REGISTERS || (p->registers_declared += count) > MAX_REGISTERS)
        parser_fail(p, symbol->at, "more registers than the limit of %d in a function",
                    MAX_REGISTERS);
    symbol->index = count;
    symbol->registers = arena_new(&p->numbering, uint32_t, count);
    parser_declare(p, is_range ? &name->range : &name->plain, symbol);
}

/* An .extern declaration and its definition may both appear, in either order. */
static struct symbol *declare_global(struct parser *p, struct name *name, struct symbol *symbol)
{
    struct symbol *earlier = name->plain.symbol;
    bool agree = earlier && earlier->kind == symbol->kind && earlier->space == symbol->space;
    if (agree && symbol->linkage == LINKAGE_EXTERN)
        return symbol;
    if (agree && earlier->linkage == LINKAGE_EXTERN) {
        const char *first = earlier->at;
        *earlier = *symbol;
        earlier->at = first;
        earlier->definition = earlier;
        return earlier;
    }
    parser_declare(p, &name->plain, symbol);
    vec_push(&p->module->symbols, symbol);
    return symbol;
}

static void declare_variable(struct parser *p, struct name *name, struct symbol *variable)
{
    bool in_data_block = symbol_is_data(variable);
    if (!p->function && (variable->space == W_param || variable->space == W_local))
        parser_fail(p, variable->at, "a .%s variable must be declared inside a function",
                    word_infos[variable->space].spelling);
    uint64_t dimensions[MAX_DIMENSIONS + 1];
    unsigned rank = parse_dimensions(p, variable, dimensions);
    bool initialised = p->token.kind == '=';
    if (initialised && (!in_data_block || variable->linkage == LINKAGE_EXTERN))
        parser_fail(p, p->token.text,
                    "only a definition in .global or .const takes an initialiser");
    if (rank && !dimensions[0] && !initialised && variable->linkage != LINKAGE_EXTERN)
        parser_fail(p, variable->at, "array '%s' has no size", variable->name);

    /* Declared first, since an initialiser may hold the variable's own address. */
    if (p->function)
        parser_declare(p, &name->plain, variable);
    else
        variable = declare_global(p, name, variable);
    if (p->function && in_data_block)
        vec_push(&p->module->symbols, variable);
    if (parser_accept(p, '=')) {
        array_size(p, variable, dimensions + 1, rank ? rank - 1 : 0);
        parse_initialiser(p, variable, dimensions, rank);
    }
    variable->size = array_size(p, variable, dimensions, rank);
    if (!in_data_block && variable->space != W_shared && variable->size > MAX_LOCAL_BYTES)
        parser_fail(p, variable->at, "'%s' is larger than the limit of %d KiB for a thread",
                    variable->name, MAX_LOCAL_BYTES >> 10);
}

void parse_variables(struct parser *p, enum linkage linkage)
{
    struct symbol shape = parse_shape(p);
    shape.linkage = linkage;
    shape.in_function = p->function;
    do {
        const char *at = p->token.text;
        struct name *name = parser_identifier(p);
        uint64_t count = shape.kind == SYMBOL_REGISTER ? 0 : parser_range(p);
        for (uint64_t i = 0; i < count; i++) {
            struct name *numbered = parser_numbered_name(p, name, i);
            declare_variable(p, numbered, instantiate(p, &shape, numbered, at));
        }
        if (shape.kind == SYMBOL_REGISTER)
            declare_registers(p, name, instantiate(p, &shape, name, at));
        else if (!count)
            declare_variable(p, name, instantiate(p, &shape, name, at));
    } while (parser_accept(p, ','));
    parser_expect(p, ';');
}
