/* Lays a module's .const and .global variables out in one block. An address in .const is an offset
 * into that block; one in .global is a full address. */
#include "ptx/parser.h"

#include <string.h>

/* Variables without an initialiser come last, where they take no room in a file. */
enum part { PART_CONST, PART_INITIALISED, PART_ZERO, PART_COUNT };

struct layout {
    struct ptx_module *module;
    struct diag *diag;
    VEC(struct symbol *) variables;
    VEC(uint64_t) pointers;
    uint64_t initial_size;
};

static enum part part_of(const struct symbol *variable)
{
    return variable->space == W_const ? PART_CONST
           : variable->initial.size   ? PART_INITIALISED
                                      : PART_ZERO;
}

static void place(struct layout *layout, struct symbol *variable)
{
    struct data_block *block = &layout->module->info.data;
    variable->offset = align_up(block->size, variable->alignment);
    block->size = variable->offset + variable->size;
    if (block->alignment < variable->alignment)
        block->alignment = variable->alignment;
    if (variable->initial.size)
        layout->initial_size = variable->offset + variable->initial.size;
    if (variable->space == W_const)
        layout->module->const_size = block->size;
    vec_push(&layout->variables, variable);
}

/* The loader adds to whole addresses only, so the eight bytes of one must lie in a row. */
static bool continues(const struct address_field *earlier, const struct address_field *later)
{
    return earlier && later && earlier->symbol == later->symbol &&
           earlier->addend == later->addend && earlier->offset + 1 == later->offset &&
           earlier->shift + 8 == later->shift;
}

static void fill_addresses(struct layout *layout, const struct symbol *variable, uint8_t *bytes)
{
    const struct address_field *later = NULL;
    for (const struct address_field *field = variable->fields; field;
         later = field, field = field->next) {
        const struct symbol *symbol = field->symbol->definition;
        if (!ptx_is_defined(symbol))
            layout->module->unresolved_field = field;
        if (symbol->kind == SYMBOL_FUNCTION)
            symbol->function->address_taken = true;
        uint64_t value = (symbol->kind == SYMBOL_FUNCTION ? function_pointer(symbol->function)
                                                          : symbol->offset) +
                         field->addend;
        value >>= field->shift;
        memcpy(bytes + field->offset, &value, field->size);

        if (symbol->space != W_global && (symbol->space != W_const || !field->generic))
            continue;
        if (!field->shift)
            vec_push(&layout->pointers, variable->offset + field->offset);
        if (field->size == 1 && ((field->shift && !continues(field->next, field)) ||
                                 (field->shift < 56 && !continues(field, later))))
            ptx_error(layout->module, layout->diag, field->at, NULL,
                      "an initialiser cannot hold a part of an address");
    }
}

static void fill_block(struct layout *layout)
{
    struct arena *arena = &layout->module->arena;
    struct data_block *block = &layout->module->info.data;
    uint8_t *initial = arena_alloc(arena, layout->initial_size);
    struct variable_info *infos = arena_new(arena, struct variable_info, layout->variables.count);
    for (size_t i = 0; i < layout->variables.count; i++) {
        const struct symbol *variable = layout->variables.items[i];
        enum variable_kind kind = variable->space == W_const ? VARIABLE_CONST
                                  : variable->managed        ? VARIABLE_MANAGED
                                                             : VARIABLE_GLOBAL;
        if (!variable->in_function)
            infos[block->variable_count++] =
                (struct variable_info){variable->name, variable->offset, variable->size, kind};
        if (variable->initial.size) {
            memcpy(initial + variable->offset, variable->initial.data, variable->initial.size);
            fill_addresses(layout, variable, initial + variable->offset);
        }
    }
    block->initial = (struct span){initial, layout->initial_size};
    block->variables = infos;
    block->pointer_count = layout->pointers.count;
    block->pointers =
        arena_copy(arena, layout->pointers.items, layout->pointers.count * sizeof(uint64_t));
}

void lay_out_data(struct ptx_module *module, struct diag *diag)
{
    struct layout layout = {.module = module, .diag = diag};
    module->info.data.alignment = 16;
    for (enum part part = 0; part < PART_COUNT; part++)
        vec_each (entry, &module->symbols) {
            struct symbol *symbol = *entry;
            if (symbol_is_data(symbol) && symbol->definition == symbol && ptx_is_defined(symbol) &&
                part_of(symbol) == part)
                place(&layout, symbol);
        }
    const char *too_much =
        module->const_size > MAX_INITIALISED_BYTES || layout.initial_size > MAX_INITIALISED_BYTES
            ? "256 MiB with initial values or in .const"
        : module->info.data.size > MAX_VARIABLE_BYTES ? "64 GiB"
                                                      : NULL;
    if (too_much)
        ptx_error(module, diag, layout.variables.items[0]->at, NULL,
                  "the module's variables are over the limit of %s", too_much);
    else
        fill_block(&layout);
    free(layout.variables.items);
    free(layout.pointers.items);
}
