#include "target/names.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Words that people and drivers put around a card's name, and that tell no two cards apart. */
static const char *const FILLERS[] = {"amd",    "radeon", "instinct", "graphics",
                                      "series", "tm",     "rx",       "pro"};

enum { NAME_SIZE = 48 };

/* A name as written, and the letters and digits that matter in it. */
struct name {
    const char *text;
    int length;
    char essence[NAME_SIZE];
};

struct match {
    struct name name;
    unsigned distance;
};

static size_t filler_length(const char *at, const char *end)
{
    for (size_t i = 0; i < COUNT_OF(FILLERS); i++) {
        size_t length = strlen(FILLERS[i]);
        if (length <= (size_t)(end - at) && strncasecmp(at, FILLERS[i], length) == 0)
            return length;
    }
    return 0;
}

/* Takes the next item of a comma-separated list; the list becomes NULL after its last. */
static struct name take_name(const char **list)
{
    const char *at = *list + strspn(*list, " \t"), *end = at + strcspn(at, ",");
    *list = *end ? end + 1 : NULL;
    struct name name = {.text = at, .length = (int)(end - at)};
    for (size_t used = 0; at < end && *at != ':' && used < NAME_SIZE - 1;) {
        size_t filler = filler_length(at, end);
        if (!filler && isalnum((unsigned char)*at))
            name.essence[used++] = (char)tolower((unsigned char)*at);
        at += filler ? filler : 1;
    }
    return name;
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned edit_distance(const char *a, const char *b)
{
    unsigned row[NAME_SIZE];
    size_t length = strlen(b);
    for (unsigned j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        unsigned diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            unsigned replaced = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static size_t common_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static void consider(struct match *best, const struct name *wanted, const char *names)
{
    while (names && *names) {
        struct name name = take_name(&names);
        unsigned distance = edit_distance(wanted->essence, name.essence);
        if (distance < best->distance ||
            (distance == best->distance && common_start(wanted->essence, name.essence) >
                                               common_start(wanted->essence, best->name.essence)))
            *best = (struct match){name, distance};
    }
}

static struct match closest(const struct name *wanted)
{
    struct match best = {.distance = UINT_MAX};
    consider(&best, wanted, "all, native");
    for (const struct target *t = target_table; t < target_table + TARGET_COUNT; t++) {
        consider(&best, wanted, t->name);
        consider(&best, wanted, target_cards(t));
    }
    return best;
}

static void report_unknown(const struct name *name, struct diag *diag)
{
    struct match match = closest(name);
    char hint[128] = "";
    if (strncmp(name->essence, "sm", 2) == 0 || strncmp(name->essence, "compute", 7) == 0)
        snprintf(hint, sizeof hint, "; a target is an AMD GPU, such as gfx1100");
    else if (match.distance <= (strlen(name->essence) + 2) / 3)
        snprintf(hint, sizeof hint, "; did you mean '%.*s'?", match.name.length, match.name.text);
    diag_error(diag, "ptx2gcn", "unknown target '%.*s'%s ('ptx2gcn targets' lists them)",
               name->length, name->text, hint);
}

static bool is_listed(const struct name *wanted, const char *names)
{
    while (names && *names)
        if (strcmp(take_name(&names).essence, wanted->essence) == 0)
            return true;
    return false;
}

static bool is_called(const struct target *target, const struct name *name)
{
    return is_listed(name, target->name) || is_listed(name, target_cards(target));
}

/* A card that was sold with either of two processors stands for both. */
static bool add_named(struct target_list *list, const struct name *name, target_native_fn *native,
                      struct diag *diag)
{
    if (strcmp(name->essence, "native") == 0)
        return native(list, diag);
    bool all = strcmp(name->essence, "all") == 0;
    bool known = false;
    for (const struct target *t = target_table; t < target_table + TARGET_COUNT; t++) {
        if (all ? target_in_all(t) : is_called(t, name)) {
            target_list_add(list, t);
            known = true;
        }
    }
    if (!known)
        report_unknown(name, diag);
    return known;
}

void target_list_add(struct target_list *list, const struct target *target)
{
    for (size_t i = 0; i < list->count; i++)
        if (target_fit(list->items[i], target) == FIT_EXACT)
            return;
    list->items[list->count++] = target;
}

bool target_list_parse(struct target_list *list, const char *text, target_native_fn *native,
                       struct diag *diag)
{
    bool ok = true;
    while (text) {
        struct name name = take_name(&text);
        ok = add_named(list, &name, native, diag) && ok;
    }
    return ok;
}

bool target_in_all(const struct target *target)
{
    return !target->generic;
}
