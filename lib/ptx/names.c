#include "ptx/names.h"

#include <stdio.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static struct name **probe(const struct names *names, const char *text, size_t length,
                           uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct name **slot = &names->table[i & (names->capacity - 1)], *name = *slot;
        if (!name ||
            (name->hash == hash && name->length == length && !memcmp(name->text, text, length)))
            return slot;
    }
}

static void grow(struct names *names)
{
    struct name **old = names->table;
    size_t old_capacity = names->capacity;
    names->capacity = old ? 4 * old_capacity : 2048;
    names->table = xcalloc(names->capacity, sizeof *names->table);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            *probe(names, old[i]->text, old[i]->length, old[i]->hash) = old[i];
    free(old);
}

struct name *names_find(const struct names *names, const char *text, size_t length)
{
    return *probe(names, text, length, XXH3_64bits(text, length));
}

struct name *names_intern(struct names *names, const char *text, size_t length)
{
    if (2 * names->count >= names->capacity)
        grow(names);
    uint32_t hash = XXH3_64bits(text, length);
    struct name **slot = probe(names, text, length, hash);
    if (!*slot) {
        *slot = arena_alloc(names->arena, sizeof **slot + length + 1);
        (*slot)->hash = hash;
        (*slot)->length = length;
        memcpy((*slot)->text, text, length);
        names->count++;
    }
    return *slot;
}

static struct symbol *add_special(struct names *names, const char *text, enum special special,
                                  unsigned bits, bool is_vector)
{
    struct name *name = names_intern(names, text, strlen(text));
    struct symbol symbol = {.kind = SYMBOL_SPECIAL,
                            .name = name->text,
                            .index = special,
                            .type = bits == 64 ? W_u64 : W_u32,
                            .vector = is_vector ? 4 : 1};
    return name->plain.symbol = arena_copy(names->arena, &symbol, sizeof symbol);
}

static void add_specials(struct names *names)
{
#define SPECIAL(name, bits, is_vector)   \
    if (SPECIAL_##name < SPECIAL_envreg) \
        add_special(names, "%" #name, SPECIAL_##name, bits, is_vector);
#include "ptx/specials.def"
    char text[16];
    for (unsigned i = 0; i < 32; i++) {
        snprintf(text, sizeof text, "%%envreg%u", i);
        add_special(names, text, SPECIAL_envreg, 32, false)->offset = i;
    }
    for (unsigned i = 0; i < 16; i++) {
        snprintf(text, sizeof text, "%%pm%u%s", i % 8, i < 8 ? "" : "_64");
        add_special(names, text, i < 8 ? SPECIAL_pm : SPECIAL_pm_64, i < 8 ? 32 : 64, false);
    }
}

struct names *names_create(struct arena *arena)
{
    struct names *names = arena_new(arena, struct names, 1);
    names->arena = arena;
    for (unsigned word = 1; word < WORD_COUNT; word++) {
        char text[32] = ".";
        names_intern(names, text, stpcpy(text + 1, word_infos[word].spelling) - text)->word = word;
    }
    add_specials(names);
    return names;
}

void names_free(struct names *names)
{
    free(names->table);
    free(names->shadows.items);
}

void names_bind(struct names *names, struct binding *binding, struct symbol *symbol)
{
    if (names->depth)
        vec_push(&names->shadows, (struct shadow){binding, *binding});
    *binding = (struct binding){symbol, names->depth};
}

void names_enter(struct names *names)
{
    names->depth++;
}

void names_leave(struct names *names)
{
    while (names->shadows.count) {
        struct shadow *last = &names->shadows.items[names->shadows.count - 1];
        if (last->binding->depth < names->depth)
            break;
        *last->binding = last->hidden;
        names->shadows.count--;
    }
    names->depth--;
}

/* The innermost range of that name which is long enough. */
static const struct binding *find_range(const struct names *names, const struct name *name,
                                        uint32_t number)
{
    if (!name || !name->range.symbol)
        return NULL;
    if (number < name->range.symbol->index)
        return &name->range;
    for (size_t i = names->shadows.count; i--;) {
        const struct shadow *shadow = &names->shadows.items[i];
        if (shadow->binding == &name->range && shadow->hidden.symbol &&
            number < shadow->hidden.symbol->index)
            return &shadow->hidden;
    }
    return NULL;
}

struct symbol *names_resolve(const struct names *names, const char *text, size_t length,
                             uint32_t *number)
{
    size_t stem = length;
    uint32_t suffix = 0;
    for (uint32_t scale = 1; length - stem < 9 && text[stem - 1] >= '0' && text[stem - 1] <= '9';
         scale *= 10)
        suffix += scale * (text[--stem] - '0');

    const struct name *name = names_find(names, text, length);
    const struct binding *plain = name && name->plain.symbol ? &name->plain : NULL;
    const struct binding *range =
        stem < length ? find_range(names, names_find(names, text, stem), suffix) : NULL;
    if (range && (!plain || range->depth > plain->depth)) {
        *number = suffix;
        return range->symbol;
    }
    *number = 0;
    return plain ? plain->symbol : NULL;
}
