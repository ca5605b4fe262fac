#include "store/name.h"

#include <stdio.h>
#include <string.h>

#define USED STORE_LAYOUT "/used/"
#define HEX_DIGITS "0123456789abcdef"

enum { KEY_DIGITS = 2 * sizeof(struct key), GENERATOR_DIGITS = 16, MAX_SECTION = 24 };

static void append_key(struct entry_name *name, struct key key)
{
    char *end = name->text + strlen(name->text);
    for (size_t i = 0; i < sizeof key.bytes; i++) {
        *end++ = HEX_DIGITS[key.bytes[i] >> 4];
        *end++ = HEX_DIGITS[key.bytes[i] & 15];
    }
}

static struct entry_name with_kernel(struct entry_name name, const char *kernel)
{
    name.text[strlen(name.text)] = '-';
    append_key(&name, key_of(kernel, strlen(kernel)));
    return name;
}

static struct entry_name in_section(const char *section, struct key key)
{
    struct entry_name name = {0};
    snprintf(name.text, sizeof name.text, STORE_LAYOUT "/%s/%s/", STORE_GENERATOR, section);
    append_key(&name, key);
    return name;
}

struct entry_name name_index(struct key module)
{
    return in_section("index", module);
}

struct entry_name name_kernel(struct key module, const char *kernel, const struct target *target)
{
    return with_kernel(in_section(target->name, module), kernel);
}

struct entry_name name_unit(struct key unit)
{
    return in_section("unit", unit);
}

struct entry_name name_source(struct key module)
{
    struct entry_name name = {USED};
    append_key(&name, module);
    return name;
}

struct entry_name name_use(struct key module, const char *kernel)
{
    return with_kernel(name_source(module), kernel);
}

static bool skip_text(const char **text, const char *prefix)
{
    bool found = !strncmp(*text, prefix, strlen(prefix));
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool skip_digits(const char **text, size_t count)
{
    bool found = strspn(*text, HEX_DIGITS) == count;
    *text += found ? count : 0;
    return found;
}

static bool is_key(const char *text)
{
    return skip_digits(&text, KEY_DIGITS) && !*text;
}

static bool is_key_pair(const char *text)
{
    return skip_digits(&text, KEY_DIGITS) && skip_text(&text, "-") && is_key(text);
}

static enum entry_kind kind_in(const char *section, const char *file)
{
    if (!strcmp(section, "index") && is_key(file))
        return ENTRY_INDEX;
    if (!strcmp(section, "unit") && is_key(file))
        return ENTRY_UNIT;
    return skip_text(&section, "gfx") && is_key_pair(file) ? ENTRY_KERNEL : ENTRY_NONE;
}

struct entry_facts name_parse(const char *text)
{
    struct entry_facts facts = {0};
    if (skip_text(&text, USED)) {
        facts.kind = is_key(text) ? ENTRY_SOURCE : is_key_pair(text) ? ENTRY_USE : ENTRY_NONE;
        return facts;
    }
    if (!skip_text(&text, STORE_LAYOUT "/"))
        return facts;
    facts.outdated = strncmp(text, STORE_GENERATOR, GENERATOR_DIGITS) != 0;
    if (!skip_digits(&text, GENERATOR_DIGITS) || !skip_text(&text, "/"))
        return facts;

    char section[MAX_SECTION] = {0};
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-");
    if (length >= sizeof section || text[length] != '/')
        return facts;
    memcpy(section, text, length);
    facts.kind = kind_in(section, text + length + 1);
    facts.target = target_find(section);
    if (facts.kind == ENTRY_INDEX || facts.kind == ENTRY_KERNEL)
        snprintf(facts.use.text, sizeof facts.use.text, USED "%s", text + length + 1);
    return facts;
}
