/* Resolves .extern, .weak and aliased symbols, within one file or across several. */
#include "ptx/parser.h"

#include <string.h>

static const struct {
    const char *name;
    uint32_t result_count;
    const char *sizes; /* a digit for each result and parameter */
} builtins[] = {
    [BUILTIN_VPRINTF] = {"vprintf", 1, "488"},
    [BUILTIN_ASSERTFAIL] = {"__assertfail", 0, "88488"},
    [BUILTIN_MALLOC] = {"malloc", 1, "88"},
    [BUILTIN_FREE] = {"free", 0, "8"},
};

bool ptx_is_defined(const struct symbol *symbol)
{
    if (symbol->kind == SYMBOL_FUNCTION)
        return symbol->function->text || symbol->function->builtin;
    return symbol->linkage != LINKAGE_EXTERN || symbol_is_dynamic_shared(symbol);
}

static bool is_exported(const struct symbol *symbol)
{
    return symbol->linkage >= LINKAGE_WEAK && ptx_is_defined(symbol->definition);
}

static struct binding *binding_of(struct names *names, const struct symbol *symbol)
{
    return &names_intern(names, symbol->name, strlen(symbol->name))->plain;
}

static void export_symbol(struct ptx_module *module, struct binding *binding, struct symbol *symbol,
                          struct diag *diag)
{
    if (!binding->symbol)
        vec_push(&module->exported, symbol->name);
    else if (binding->symbol->linkage == LINKAGE_VISIBLE && symbol->linkage == LINKAGE_VISIBLE)
        ptx_error(module, diag, symbol->at, NULL, "'%s' is defined in more than one module",
                  symbol->name);
    if (!binding->symbol || binding->symbol->linkage < symbol->linkage)
        binding->symbol = symbol;
}

static void recognise_builtin(struct ptx_function *function)
{
    char sizes[8] = "";
    for (uint32_t i = 0; i < function->result_count + function->param_count && i + 1 < sizeof sizes;
         i++)
        sizes[i] = function->signature[i]->size <= 8 ? '0' + function->signature[i]->size : '?';
    for (unsigned i = BUILTIN_NONE + 1; i < COUNT_OF(builtins); i++)
        if (!strcmp(function->symbol->name, builtins[i].name) &&
            function->result_count == builtins[i].result_count && !strcmp(sizes, builtins[i].sizes))
            function->builtin = i;
}

static void resolve(struct ptx_module *module, struct symbol *symbol, struct symbol *export,
                    struct diag *diag)
{
    if (!export) {
        if (symbol->kind == SYMBOL_FUNCTION)
            recognise_builtin(symbol->function);
        if (!ptx_is_defined(symbol->definition))
            vec_push(&module->unresolved, symbol->name);
    } else if (export->kind != symbol->kind || export->space != symbol->space) {
        ptx_error(module, diag, symbol->at, NULL, "'%s' is something else in another module",
                  symbol->name);
    } else if (export != symbol) {
        symbol->definition = export;
    }
}

/* Private symbols of different files may share a name, but a code object's symbols cannot. */
static void rename_clashes(struct ptx_module *module, struct names *names)
{
    for (size_t i = 0; i < module->symbols.count; i++) {
        struct symbol *symbol = module->symbols.items[i];
        if (symbol->linkage != LINKAGE_INTERNAL)
            continue;
        struct binding *binding = binding_of(names, symbol);
        if (binding->symbol) {
            char *name = xformat("%s.%zu", symbol->name, i);
            symbol->name = arena_string(&module->arena, name, strlen(name));
            free(name);
        } else {
            binding->symbol = symbol;
        }
    }
}

void link_files(struct ptx_module *module, struct diag *diag)
{
    struct names names = {.arena = &module->arena};
    vec_each (symbol, &module->symbols)
        if (is_exported(*symbol))
            export_symbol(module, binding_of(&names, *symbol), *symbol, diag);
    vec_each (symbol, &module->symbols)
        if ((*symbol)->linkage != LINKAGE_INTERNAL)
            resolve(module, *symbol, binding_of(&names, *symbol)->symbol, diag);
    /* An alias may name a weak function, and an import an alias. */
    for (int step = 0; step < 2; step++)
        vec_each (symbol, &module->symbols)
            (*symbol)->definition = (*symbol)->definition->definition;
    if (module->file_count > 1)
        rename_clashes(module, &names);
    names_free(&names);
}

const char *ptx_unresolved(const struct ptx_module *module, size_t n)
{
    return n < module->unresolved.count ? module->unresolved.items[n] : NULL;
}

const char *ptx_exported(const struct ptx_module *module, size_t n)
{
    return n < module->exported.count ? module->exported.items[n] : NULL;
}
