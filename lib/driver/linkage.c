#include "driver/linkage.h"

#include "driver/parsed.h"

#include <string.h>

struct symbol {
    struct key key; /* of its scope and name */
    size_t module;
};

typedef VEC(struct symbol) symbol_list;
typedef const char *symbol_getter(const struct ptx_module *module, size_t n);

static void list_symbols(symbol_list *list, symbol_getter *get, const struct ptx_module *ptx,
                         size_t module, size_t scope)
{
    const char *name;
    for (size_t n = 0; (name = get(ptx, n)); n++)
        vec_push(list, (struct symbol){key_with(&scope, sizeof scope, name), module});
}

static void read_symbols(const struct inputs *inputs, size_t number, symbol_list *defined,
                         symbol_list *lacking)
{
    const struct module *module = &inputs->modules.items[number];
    struct diag reported_elsewhere = {0};
    struct parsed parsed = {0};
    if (module->source.parts.count && parsed_open(&parsed, module, &reported_elsewhere)) {
        list_symbols(defined, ptx_exported, parsed.ptx, number, module->scope);
        list_symbols(lacking, ptx_unresolved, parsed.ptx, number, module->scope);
    }
    parsed_close(&parsed);
    buffer_free(&reported_elsewhere.text);
}

static int compare_symbols(const void *a, const void *b)
{
    const struct symbol *left = a, *right = b;
    int order = key_compare(a, b);
    return order ? order : (left->module > right->module) - (left->module < right->module);
}

static size_t first_member(size_t *groups, size_t module)
{
    while (groups[module] != module)
        module = groups[module] = groups[groups[module]];
    return module;
}

static void join_groups(size_t *groups, size_t a, size_t b)
{
    a = first_member(groups, a);
    b = first_member(groups, b);
    groups[a > b ? a : b] = a > b ? b : a;
}

/* With every module that defines the symbol, so that the parser sees a clash or the strong one. */
static void join_definers(size_t *groups, const symbol_list *defined, const struct symbol *wanted)
{
    const struct symbol *start = defined->items, *end = start + defined->count;
    const struct symbol *found = bsearch(wanted, start, defined->count, sizeof *start, key_compare);
    while (found && found > start && !key_compare(found - 1, wanted))
        found--;
    for (; found && found < end && !key_compare(found, wanted); found++)
        join_groups(groups, wanted->module, found->module);
}

static bool scope_is_pending(const struct inputs *inputs, const bool *pending, size_t first)
{
    const struct module *modules = inputs->modules.items;
    for (size_t i = first; i < inputs->modules.count && modules[i].scope == modules[first].scope;
         i++)
        if (pending[i])
            return true;
    return false;
}

static void absorb(struct module *group, struct module *member)
{
    vec_each (part, &member->source.parts)
        source_add(&group->source, *part);
    member->source.parts.count = 0;
}

void linkage_join_relocatable(struct inputs *inputs)
{
    struct module *first = NULL;
    vec_each (module, &inputs->modules) {
        if (module->relocatable && first && first->scope == module->scope)
            absorb(first, module);
        else if (module->relocatable)
            first = module;
    }
}

void linkage_join(struct inputs *inputs, bool *pending)
{
    struct module *modules = inputs->modules.items;
    size_t count = inputs->modules.count, *groups = xcalloc(count, sizeof *groups);
    symbol_list defined = {0}, lacking = {0};
    bool needed = false;
    for (size_t i = 0; i < count; i++) {
        groups[i] = i;
        if (!i || modules[i].scope != modules[i - 1].scope)
            needed = scope_is_pending(inputs, pending, i);
        if (needed)
            read_symbols(inputs, i, &defined, &lacking);
    }
    if (defined.count) {
        qsort(defined.items, defined.count, sizeof *defined.items, compare_symbols);
        vec_each (wanted, &lacking)
            join_definers(groups, &defined, wanted);
    }
    for (size_t i = 0; i < count; i++) {
        size_t first = first_member(groups, i);
        if (first == i)
            continue;
        absorb(&modules[first], &modules[i]);
        pending[first] = true;
        pending[i] = false;
    }
    free(defined.items);
    free(lacking.items);
    free(groups);
}
