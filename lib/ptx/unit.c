/* Gathers all that a kernel can call, and fingerprints it without its names. */
#include "ptx/parser.h"
#include "support/map.h"

#include <string.h>
#include <xxhash.h>

struct walk {
    struct ptx_module *module;
    struct diag *diag;
    struct unit *unit;
    VEC(struct ptx_function *) functions;
    struct map ordinals; /* symbols, in order of first use */
    VEC(uint64_t) print; /* everything that code generation can see */
    bool failed;
};

static void note(struct walk *walk, uint64_t value)
{
    vec_push(&walk->print, value);
}

static void report_undefined(struct walk *walk, const char *at, const struct symbol *symbol)
{
    bool launches = !strncmp(symbol->name, "cuda", 4) || !strncmp(symbol->name, "__cudaCDP", 9);
    ptx_error(walk->module, walk->diag, at, walk->functions.items[0],
              launches
                  ? "cannot translate '%s': device-side launch and its runtime are not supported"
                  : "'%s' is not defined; compile the module that defines it in the same command",
              symbol->name);
    walk->failed = true;
}

static void note_symbol(struct walk *walk, const struct symbol *symbol, const char *at)
{
    uintptr_t *ordinal = map_at(&walk->ordinals, symbol);
    bool is_new = !*ordinal;
    if (is_new)
        *ordinal = walk->ordinals.count;
    note(walk, *ordinal);
    if (!is_new)
        return;
    if (!ptx_is_defined(symbol))
        report_undefined(walk, at, symbol);
    note(walk, symbol->space | symbol->is_kernel_param << 16 |
                   symbol_is_dynamic_shared(symbol) << 17 | (uint64_t)symbol->alignment << 32);
    note(walk, symbol_is_data(symbol) ? 0 : symbol->size);
    note(walk, symbol->offset);
    if (symbol_is_data(symbol))
        walk->unit->needs |= NEED_DATA;
}

static void reach(struct walk *walk, struct ptx_function *callee, const char *at)
{
    static const uint32_t needs[] = {[BUILTIN_VPRINTF] = NEED_PRINTF,
                                     [BUILTIN_ASSERTFAIL] = NEED_FAULT,
                                     [BUILTIN_MALLOC] = NEED_HEAP,
                                     [BUILTIN_FREE] = NEED_HEAP};
    uintptr_t *ordinal = map_at(&walk->ordinals, callee);
    if (!*ordinal) {
        *ordinal = walk->ordinals.count;
        callee->reached = true;
        if (callee->text)
            vec_push(&walk->functions, callee);
        else if (!callee->builtin)
            report_undefined(walk, at, callee->symbol);
    }
    note(walk, *ordinal << 8 | callee->builtin);
    walk->unit->needs |= needs[callee->builtin];
}

static void reach_indirectly(struct walk *walk, const struct insn *call)
{
    /* Any body may take an address. Those with errors are reported with their own kernels. */
    struct diag ignored = {0};
    vec_each (function, &walk->module->functions)
        if ((*function)->text)
            parse_body(walk->module, *function, &ignored);
    buffer_free(&ignored.text);

    walk->unit->needs |= NEED_FAULT; /* for a pointer to none of them */
    vec_each (function, &walk->module->functions)
        if (ptx_may_call(call, *function)) {
            note(walk, function_pointer(*function));
            reach(walk, *function, call->at);
        }
}

static void note_operand(struct walk *walk, const struct operand *operand, const char *at)
{
    note(walk, operand->kind | operand->type << 8 | operand->negated << 16 |
                   operand->is_address << 17 | operand->selector_size << 24 |
                   (uint64_t)operand->index << 32);
    if (operand->kind == OPERAND_LIST) {
        for (uint32_t i = 0; i < operand->index; i++)
            note_operand(walk, &operand->items[i], at);
        return;
    }
    note(walk, operand->bits);
    if (operand->kind == OPERAND_SPECIAL && operand->index == SPECIAL_envreg)
        walk->unit->needs |= NEED_FAULT;
    if (operand->kind != OPERAND_SYMBOL)
        return;
    const struct symbol *symbol = operand->symbol->definition;
    note_symbol(walk, symbol, at);
    if (symbol->kind == SYMBOL_FUNCTION)
        note(walk, function_pointer(symbol->function));
}

static void note_call(struct walk *walk, const struct insn *call)
{
    const struct operand *callee = &call->operands[CALL_CALLEE];
    note_operand(walk, &call->operands[CALL_RESULTS], call->at);
    note_operand(walk, &call->operands[CALL_ARGUMENTS], call->at);
    if (callee->kind != OPERAND_SYMBOL) {
        note_operand(walk, callee, call->at);
        reach_indirectly(walk, call);
    } else if (ptx_call_fits(call, callee->symbol->definition->function)) {
        reach(walk, callee->symbol->definition->function, call->at);
    } else {
        ptx_error(walk->module, walk->diag, call->at, walk->functions.items[0],
                  "'%s' is defined with other parameters", callee->symbol->name);
        walk->failed = true;
    }
}

static void note_instruction(struct walk *walk, const struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    note(walk, opcode->hash);
    note(walk, (uint64_t)insn->guard << 1 | insn->guard_negated);
    if (opcode->op == OP_CALL)
        note_call(walk, insn);
    else
        for (unsigned i = 0; i < insn->count; i++)
            note_operand(walk, &insn->operands[i], insn->at);

    if (opcode->op == OP_TRAP || opcode_has(opcode, W_trap) || opcode->op == OP_BRKPT ||
        (opcode->op == OP_ATOM && opcode->types[0] == W_b128))
        walk->unit->needs |= NEED_FAULT;
    if (opcode->op == OP_ISSPACEP || opcode->space == W_const) {
        note(walk, walk->module->const_size);
        walk->unit->needs |= walk->module->info.data.size ? NEED_DATA : 0;
    }
}

static void note_function(struct walk *walk, const struct ptx_function *function)
{
    const struct body *body = &function->body;
    note(walk, (uint64_t)function->result_count << 32 | function->param_count);
    note(walk, (uint64_t)body->insn_count << 32 | body->register_count);
    for (uint32_t i = 0; i < function->result_count + function->param_count; i++)
        note_operand(walk, &function->formals[i], function->text);
    note(walk, function->reads_warp_size);
    note(walk, XXH3_64bits(body->register_types, body->register_count));
    for (uint32_t i = 0; i < body->insn_count; i++)
        note_instruction(walk, &body->insns[i]);
    walk->unit->cost += body->insn_count;
}

bool ptx_unit(struct ptx_module *module, size_t kernel, struct diag *diag, struct unit *unit)
{
    *unit = (struct unit){.module = module, .kernel = kernel};
    struct walk walk = {.module = module, .diag = diag, .unit = unit};
    struct ptx_function *entry = module->kernels.items[kernel];
    reach(&walk, entry, entry->text);
    note(&walk, entry->max_threads);
    note(&walk, entry->is_tuned);
    for (int i = 0; i < 3; i++)
        note(&walk, entry->required_block[i]);
    for (size_t i = 0; i < walk.functions.count; i++) {
        if (parse_body(module, walk.functions.items[i], diag)) {
            note_function(&walk, walk.functions.items[i]);
            continue;
        }
        if (i)
            ptx_unit_error(unit, diag, "it calls a function with errors");
        walk.failed = true;
    }
    if (module->unresolved_field && unit->needs & NEED_DATA)
        report_undefined(&walk, module->unresolved_field->at, module->unresolved_field->symbol);

    XXH128_hash_t key = XXH3_128bits(walk.print.items, walk.print.count * sizeof(uint64_t));
    memcpy(unit->key, &key, sizeof unit->key);
    unit->function_count = walk.functions.count;
    unit->functions =
        arena_copy(&module->arena, walk.functions.items, walk.functions.count * sizeof entry);
    free(walk.functions.items);
    free(walk.ordinals.entries);
    free(walk.print.items);
    return !walk.failed;
}

bool ptx_check_rest(struct ptx_module *module, struct diag *diag)
{
    bool valid = true;
    vec_each (function, &module->functions)
        if ((*function)->text && !(*function)->reached)
            valid &= parse_body(module, *function, diag);
    return valid;
}

void ptx_unit_error(const struct unit *unit, struct diag *diag, const char *reason)
{
    const struct symbol *kernel = unit->module->kernels.items[unit->kernel]->symbol;
    ptx_error(unit->module, diag, kernel->at, NULL, "cannot compile kernel '%s': %s", kernel->name,
              reason);
}
